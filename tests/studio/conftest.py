import threading

import pytest

from sayagain.studio.server import StudioServer
from sayagain.task.examples import copy_example


@pytest.fixture
def server(tmp_path):
    """The studio on a copy of `clinic`, in a folder of its own."""
    with StudioServer(copy_example("clinic", tmp_path / "task")) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def task_file(server):
    return server.studio.folder.task_file

"""The real `serve` command, for tests."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager

import httpx


def environment(folder, **variables):
    """A home of its own, with no secret or token but those given."""
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("SAYAGAIN_")}
    return inherited | {"XDG_STATE_HOME": str(folder), "XDG_CACHE_HOME": str(folder)} | variables


@contextmanager
def serving(folder, *arguments, **variables):
    """Run it on a free port, and give a client with the server's `process`. Its errors go to `errors.txt`."""
    command = [sys.executable, "-m", "sayagain", "serve", *(arguments or ["policy.json"]), "--port", "0"]
    with (
        (folder / "errors.txt").open("a") as errors,
        subprocess.Popen(
            command,
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
            cwd=folder,
            env=environment(folder, **variables),
        ) as server,
    ):
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())[0]
            with httpx.Client(base_url=address, timeout=60, trust_env=False) as client:
                client.process = server
                yield client
        finally:
            server.kill()

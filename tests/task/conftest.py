import pytest

from sayagain.errors import InputError
from sayagain.task.load import load_task


@pytest.fixture
def load(write):
    return lambda text: load_task(write("task.yaml", text))


@pytest.fixture
def refusal(load):
    def error(text):
        with pytest.raises(InputError) as caught:
            load(text)
        return caught.value

    return error

import pytest

from sayagain.task.load import task_from


@pytest.fixture(scope="session")
def small():
    values = ["Boston", "Seattle", {"value": "New York", "synonyms": ["the big apple"]}, "=1+1"]
    return task_from({"slots": {"city": {"values": values}}})


@pytest.fixture(scope="session")
def mixed():
    """Every type of slot, and every act of a form."""
    towns = ["Leeds", "York", "St Albans", "Bath"]
    return task_from(
        {
            "slots": {
                "origin": {"values": towns},
                "destination": {"values": towns, "allow_any": True},
                "pin": {"type": "digits", "length": 4},
                "seat": {"type": "code", "pattern": "A9"},
                "date": {"type": "date", "range": ["today", "today+400"]},
                "time": {"type": "time", "step": 15},
            },
            "actions": "greet ask ask_open confirm ask_confirm read_back choose spell keypad".split(),
            "asr": {"error_rate": 0.3},
            "user": {"unlisted": 0},
            "nlu": {"unmarked": 0},
        }
    )

"""Stricter than `test_saved_calls.py`: a resumed call stands exactly where the release left it.

The exceptions are listed here. Each is an open prompt whose values the saved call cannot show, and becomes
a question. No finished call is reopened. The default wordings have changed, so a prompt's
text need only name the same values.
"""

import re

import pytest

from .caller import give, shown
from .stored import POLICIES, calls, policy, resumed

# By policy, call and turn. In a `choose`, the two values and their order were the tracker's own choice.
CHOICES = {
    ("neural", 0, 2): "destination",
    ("neural", 3, 4): "destination",
    ("max_wrong", 0, 2): "destination",
    ("search", 4, 3): "area",
    ("numbers", 0, 2): "surname",
    ("numbers", 5, 2): "surname",
    ("numbers", 8, 1): "surname",
}
# A reply that was no answer left Reed and Reid nearly level, and the one or the other was then read out.
# The yes that followed is left out.
NEAR_TIES = {("pieces", 1, 2): "surname"}
ASKED_AGAIN = CHOICES | NEAR_TIES


def named_in(text, anywhere=False):
    """The figures other than years, and the words with a capital that do not open a sentence."""
    return set(
        re.findall(r"\d+|[A-Z][a-z]*" if anywhere else r"\b\d{1,3}\b|(?<=[a-z,] )(?!I\b)[A-Z][a-z]*", text)
    )


@pytest.mark.parametrize("name", POLICIES)
@pytest.mark.usefixtures("turns_remembered")
def test_the_resumed_prompt_is_the_recorded_one_or_a_listed_question(name):
    for place, _, turn, call in resumed(name):
        if place in ASKED_AGAIN:
            assert (call.prompt.act, call.prompt.asks) == ("ask", (ASKED_AGAIN[place],)), place
            assert turn["prompt"]["act"] == ("choose" if place in CHOICES else "confirm"), place
        else:
            assert shown(call)["prompt"] == turn["prompt"] | {"text": call.prompt.text}, place
            assert named_in(turn["prompt"]["text"]) <= named_in(call.prompt.text, anywhere=True), place
        left_out = [
            slot for (*of, after), slot in NEAR_TIES.items() if place[:2] == tuple(of) and place[2] > after
        ]
        values = {slot: value for slot, value in turn["values"].items() if slot not in left_out}
        assert (call.outcome, call.values, call.records) == (turn["outcome"], values, turn["records"]), place


@pytest.mark.parametrize("text", ["yes", "the first one", "the second one", "five two"])
@pytest.mark.parametrize(("name", "number", "position"), ASKED_AGAIN)
def test_an_answer_to_the_prompt_that_was_replaced_settles_nothing(name, number, position, text):
    turn = calls(name)[number]["turns"][position]
    call = policy(name).resume(turn["state"])
    give(call, ["hear", text, 0.95])
    assert call.outcome is None
    assert call.values.items() <= turn["values"].items()

"""Waiting, starting over, cancelling, questions, greetings, and objections to known values."""

import pytest

from .callers import TOWNS, agreeing, talk

TRIP = {"slots": {"origin": {"values": TOWNS}, "destination": {"values": TOWNS}, "day": {"type": "date"}}}
PLAIN = TRIP | {"actions": ["ask", "confirm"], "max_turns": 8}


def test_waiting_spends_no_turn_and_no_miss():
    call = talk(PLAIN, *["hold on a second"] * 12)
    assert (call.prompt.text, call.prompt.asks) == ("Of course, take your time.", ("origin",))
    assert agreeing(call, origin="Leeds", destination="York", day="tomorrow").outcome == "completed"


def test_but_not_for_ever():
    call = talk(PLAIN)
    for _ in range(201):
        call.hear_values(request="wait")
    assert call.outcome == "transferred"


def test_starting_over_forgets_all_but_the_known_values_and_takes_what_comes_with_it():
    call = agreeing(talk(TRIP | {"actions": ["ask", "confirm"]}, known={"day": "2027-03-12"}), origin="Leeds")
    call.hear("let's start over, to Hull")
    assert call.prompt.text.startswith("All right, let's start over.")
    assert (call.values, call.beliefs["origin"]) == ({"day": "2027-03-12"}, [])
    assert agreeing(call, origin="York").values == {
        "origin": "York",
        "destination": "Hull",
        "day": "2027-03-12",
    }


def test_a_cancelled_call_has_closing_words():
    call = talk(TRIP, "from Leeds", "never mind, cancel it")
    assert (call.outcome, call.prompt.text) == ("abandoned", "All right, I'll stop there. Goodbye.")


def test_a_question_changes_no_value():
    call = talk(PLAIN, "Leeds")
    before = call.prompt, call.beliefs
    assert call.hear("Is there parking in York?").request == "question"
    assert (call.prompt, call.beliefs) == before


@pytest.mark.parametrize(
    "words", ["Hi, I'd like to book a ticket, please.", "Hello?", "Can I book a ticket?"]
)
def test_a_greeting_with_no_value_gets_the_first_question_and_no_apology(words):
    assert talk(TRIP).prompt.act == "greet"
    assert talk(TRIP, words).prompt.text == "What is the origin?"


@pytest.mark.parametrize(
    ("words", "changes"),
    [
        ("actually I'm leaving from York", {"origin": "York"}),
        ("actually it's March 15th", {"day": "2027-03-15"}),
        ("not from Leeds", {"origin": None}),
        ("from Leeds to Hull", {}),
        ("York", {}),
    ],
)
def test_a_change_to_a_known_value_is_reported_and_not_made(words, changes):
    call = talk(PLAIN, words, known={"origin": "Leeds", "day": "2027-03-12"})
    assert (call.changes, call.values["origin"], call.values["day"]) == (changes, "Leeds", "2027-03-12")


def test_the_host_lets_the_change_through_by_rejecting_the_known_value():
    call = talk(
        PLAIN, "no, from York", lambda call: call.reject("origin", "Of course."), known={"origin": "Leeds"}
    )
    assert agreeing(call, origin="York", destination="Hull", day="tomorrow").values["origin"] == "York"
    assert call.changes == {}


def test_a_name_that_is_only_partly_said_can_be_ruled_out():
    call = talk({"slots": {"doctor": {"values": ["Dr. Lind", "Dr. Patel", "Dr. Chen"]}}}, "Not Patel")
    assert call.prompt.confirms == {}

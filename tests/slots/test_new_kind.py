"""A kind of slot that is defined here, and nowhere in the package, works from task file to report."""

import json
from functools import cached_property

import pytest
from jsonschema import validate
from pydantic import Field

import sayagain
from sayagain.inputs.problems import Problem
from sayagain.language.meaning import Move
from sayagain.report.training import training_page
from sayagain.simulation.words import WordLine
from sayagain.slots.kinds import KINDS
from sayagain.slots.part import Part
from sayagain.slots.slot import Slot
from sayagain.talk.prompts import Phrasebook
from sayagain.task.editor_schema import editor_schema
from sayagain.task.load import task_from
from sayagain.task.save import save_task


class SeatSlot(Slot):
    rows: int = Field(default=30, ge=1, le=99)
    """Seat: how many rows there are."""
    front_rows: int = Field(default=0, ge=0)
    """Seat: how many of the first rows have only the seats A to D."""

    @cached_property
    def parts(self):
        rows = tuple(str(row) for row in range(1, self.rows + 1))
        return Part(rows, "row"), Part(tuple("ABCDEF"), "letter")

    def check_keys(self):
        if self.front_rows > self.rows:
            raise Problem("there are not that many rows", "front_rows")

    def follow(self, state, position, piece, today):
        if position == 0:
            return "ABCD" if int(piece) <= self.front_rows else "ABCDEF"
        return () if piece in state else None


class DieSlot(Slot):
    sides: int = 6

    @cached_property
    def parts(self):
        return (Part(tuple(str(side) for side in range(1, self.sides + 1))),)


TASK = {
    "slots": {
        "seat": {"type": "seat", "rows": 20, "front_rows": 10},
        "roll": {"type": "die", "sides": 12},
        "meal": {"values": ["fish", "pasta", "chicken"]},
    },
    "actions": ["greet", "ask", "confirm", "read_back", "spell", "keypad"],
}
SEATS = {f"{row}{letter}" for row in range(1, 21) for letter in ("ABCD" if row <= 10 else "ABCDEF")}


@pytest.fixture(scope="module", autouse=True)
def registered():
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(KINDS, "seat", f"{__name__}:SeatSlot")
        patch.setitem(KINDS, "die", f"{__name__}:DieSlot")
        yield


@pytest.fixture(scope="module")
def task(registered):
    return task_from(TASK)


@pytest.fixture(scope="module")
def policy(task):
    return sayagain.evaluate(task, "always-confirm", dialogs=1).policy


def test_its_keys_are_loaded_and_saved(task, tmp_path):
    save_task(task, tmp_path / "task.yaml")
    assert "seat: {type: seat, rows: 20, front_rows: 10}" in (tmp_path / "task.yaml").read_text()
    assert sayagain.load_task(tmp_path) == task


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ("{type: seat, front_rows: 40}", "slots.a.front_rows: there are not that many rows"),
        ("{type: seat, row: 4}", "did you mean 'rows'?"),
        ("{type: date, rows: 4}", "this is for slots of `type` seat, not date"),
        ("{type: seat, values: [1A]}", "this is for slots of `type` list or name, not seat"),
        ("{type: saet}", "did you mean 'seat'?"),
    ],
)
def test_its_faults_are_named_with_their_line(write, keys, cause):
    with pytest.raises(sayagain.InputError) as caught:
        sayagain.load_task(write("task.yaml", f"slots:\n  a: {keys}"))
    assert cause in caught.value.cause and caught.value.line == 2


def test_the_editors_schema_knows_it():
    validate(TASK, editor_schema())


def test_prompts_say_its_values_and_name_its_parts(task):
    prompt = Phrasebook(task).prompt
    assert prompt(Move("confirm", reads={"seat": ("12", "C")})) == "Did you say 12 C for the seat?"
    assert prompt(Move("ask", ("seat",), piece=range(1))) == "What is the row?"
    assert prompt(Move("ask", ("roll",), piece=range(1))) == "What is the roll?"


def asked_for(policy, name):
    known = {"seat": "3a", "roll": 4, "meal": "fish"}
    return policy.start({other: value for other, value in known.items() if other != name})


@pytest.mark.parametrize(
    ("name", "text", "pieces"),
    [
        ("seat", "12C", {0: "12", 1: "C"}),
        ("seat", "it's a twelve charlie please", {0: "12", 1: "C"}),
        ("seat", "row twelve, um, and the letter is A", {0: "12", 1: "A"}),
        ("seat", "the letter is B as in bravo", {1: "B"}),
        ("seat", "that would be twelve see", {0: "12", 1: "C"}),
        ("seat", "what a lovely day it has been", {}),
        ("roll", "eleven", {0: "11"}),
        ("roll", "thirteen", {}),
    ],
)
def test_its_parts_are_found_as_words(policy, name, text, pieces):
    mentions = asked_for(policy, name).understand(text).mentions
    assert {each.part: each.hypotheses[0][0] for each in mentions if each.slot == name} == pieces


def test_a_live_call_takes_words_and_keys_and_can_be_saved(policy, tmp_path):
    call = policy.start({"meal": "fish"})
    call.hear("seat twelve C")
    policy.save(tmp_path / "policy.json")
    call = sayagain.load_policy(tmp_path / "policy.json").resume(json.dumps(call.save()))
    while call.outcome is None:
        call.press("11" if "roll" in call.prompt.asks else "1")
    assert call.values == {"seat": "12C", "roll": "11", "meal": "fish"}


@pytest.mark.parametrize("line", [None, WordLine()], ids=["meanings", "words"])
def test_simulated_callers_want_valid_values_and_get_them(task, policy, line):
    calls = list(sayagain.simulate(task, policy, line=line, dialogs=60))
    assert {call.goal["seat"] for call in calls} <= SEATS
    assert sum(call.values == call.goal for call in calls) >= 48


def test_it_is_fitted(task, write):
    log = write("log.csv", "slot,said,heard\n" + "seat,12B,12D\nseat,12B,12B\nroll,4,4\n" * 20)
    heard = sayagain.fit(task, log).task.slots["seat"].measured.heard
    assert set(heard["B"]) == {"B", "D"} and set(heard["12"]) == {"12"}


def test_it_is_trained_and_reported(task):
    assert "seat (letter)" in training_page(sayagain.train(task, dialogs=2000)).html()

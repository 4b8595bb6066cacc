"""The EVI calls (Spithourakis and others, 2022), in which people give a name, a postcode and a birth date.

This reads either layout in docs/data.md, and lets the recorded callers answer an agent's prompts.
"""

import csv
import gzip
import hashlib
import json
from ast import literal_eval
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from random import Random
from typing import Any

import sayagain

FOLDER_HELP = "the folder of EVI's English calls; see docs/data.md"
TODAY = date(2022, 1, 1)
ATTEMPTS, SPELLED_ATTEMPT = 3, 2
"""Callers give each item three times, and spell their name at the last."""
TURNS_A_SLOT = 10
ANSWER_ERRORS = {"lost": 0.094, "flipped": 0.012}
"""EVI has no checks, so yes and no are simulated, with the errors that they have in DSTC2."""
SLOTS = {
    "name": {"type": "name", "label": "full name"},
    "birth_date": {"type": "date", "range": ["1900-01-01", "2021-12-31"], "label": "date of birth"},
    "postcode": {
        "type": "code",
        "pattern": [f"{area}{district} 9AA" for area in ("A", "AA") for district in ("9", "99", "9A")],
    },
}

Recording = dict[str, Any]
"""One call: its `speaker`, the `id` of its profile, the `truth` by slot, and the `attempts` by slot."""


def people_in(folder: Path) -> list[dict[str, str]]:
    if (extract := folder / "people.jsonl.gz").exists():
        return _lines(extract)
    return [
        {
            "id": row["scenario_id"],
            "name": f"{row['name_first']} {row['name_last']}",
            "birth_date": row["dob"],
            "postcode": f"{row['postcode'][:-3].strip()} {row['postcode'][-3:]}",
        }
        for row in _rows(folder / "records.en.csv", ",")
    ]


def calls_in(folder: Path) -> list[Recording]:
    if (extract := folder / "calls.jsonl.gz").exists():
        return _lines(extract)
    people, calls = {person.pop("id"): person for person in people_in(folder)}, {}
    for row in _rows(folder / "dialogues.en.tsv", "\t"):
        if (profile := row["scenario_id"]) not in people:  # a call with no profile, or with several
            continue
        unheard = {slot: [[] for _ in range(ATTEMPTS)] for slot in SLOTS}
        new = {"speaker": row["speaker_id"], "id": profile, "truth": people[profile], "attempts": unheard}
        attempts = calls.setdefault(row["dialogue_id"], new)["attempts"]
        n_best = [text for text in literal_eval(row["nbest"] or "[]") if text]
        attempts[row["item"].replace("dob", "birth_date")][int(row["attempt_num"])] = n_best
    return list(calls.values())


def listed_in(folder: Path, slot: str) -> list[str]:
    """Give every value that the 10,000 profiles have for a slot."""
    return sorted({person[slot] for person in people_in(folder)})


def is_held_out(speaker: str) -> bool:
    """Tell whether a speaker is in the third that nothing in the package was fitted to."""
    return int(hashlib.sha1(speaker.encode()).hexdigest(), 16) % 3 == 0


def task_of(slots: dict[str, Any]) -> dict[str, Any]:
    """Describe these callers, who can only give what is asked for, or answer a check."""
    never = "volunteers corrects restates picks_by_name agrees_wrongly silent hangs_up unlisted".split()
    return {
        "slots": slots,
        "language": "en-gb",
        "user": dict.fromkeys(never, 0),
        "asr": {"answers": {f"said_{word}": ANSWER_ERRORS for word in ("yes", "no")}},
        "actions": ["ask", "confirm", "choose", "spell"],
        "max_turns": TURNS_A_SLOT * len(slots),
    }


class RecordedCaller:
    """Answers a question with the next recorded attempt, and begins again once all three are used."""

    def __init__(self, recording: Recording, seed: int) -> None:
        self.truth, self._attempts = recording["truth"], recording["attempts"]
        self._luck, self._used = Random(seed), {slot: set[int]() for slot in SLOTS}

    def attempt(self, slot: str, spelled: bool = False) -> list[str]:
        used = self._used[slot]
        if len(used) == ATTEMPTS:
            used.clear()
        pick = max if spelled and slot == "name" and SPELLED_ATTEMPT not in used else min
        used.add(number := pick(set(range(ATTEMPTS)) - used))
        return self._attempts[slot][number]

    def heard_as(self, meant: str, flipped: str) -> str:
        """Give what the recognizer makes of an answer to a check."""
        draw = self._luck.random() - ANSWER_ERRORS["lost"]
        if draw < 0:
            return "hm"
        return flipped if draw < ANSWER_ERRORS["flipped"] else meant

    def checks(self, values: dict[str, str]) -> str:
        is_right = values.items() <= self.truth.items()
        return self.heard_as("yes", "no") if is_right else self.heard_as("no", "yes")

    def talk(self, call: sayagain.Call) -> int:
        """Reply until the call is over, and count the turns."""
        turns = 0
        while call.outcome is None:
            call.hear(self._reply(call))
            turns += 1
        return turns

    def _reply(self, call: sayagain.Call) -> str | list[str]:
        prompt = call.prompt
        if not prompt.asks:
            return self.checks(dict(prompt.confirms))
        slot = prompt.asks[0]
        if prompt.act != "choose":
            return self.attempt(slot, spelled=prompt.act == "spell")
        pick = "neither"
        if self.truth[slot] in prompt.options:
            pick = f"the {('first', 'second')[prompt.options.index(self.truth[slot])]} one"
        return self.heard_as(pick, pick)


def _lines(path: Path) -> list[dict[str, Any]]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return list(map(json.loads, file))


def _rows(path: Path, delimiter: str) -> Iterator[dict[str, str]]:
    with path.open(newline="", encoding="utf-8") as file:
        yield from csv.DictReader(file, delimiter=delimiter)

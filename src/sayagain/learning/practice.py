"""Random tasks for the ready-made scorer to practice on, and worlds that differ from what each task says.

Every setting stays at its default now and then, since most users leave it there. A new kind of slot needs
an entry in `_structured_slot` or `_open_slot`.
"""

import math
from functools import cache
from random import Random
from typing import Any

from sayagain.inputs.fields import CLARITIES
from sayagain.models.channel import TYPICAL_NAMES
from sayagain.task.load import load_task, task_from
from sayagain.task.schema import FORM_ACTS, SEARCH_ACTS, Task

_LISTS = {"trains": "origin", "pharmacy": "drug", "tickets": "origin"}
"""The examples lend their words, and nothing else."""


class _Draws(Random):
    def between(self, least: float, most: float) -> float:
        """Draw a positive number whose logarithm is uniform."""
        return math.exp(self.uniform(math.log(least), math.log(most)))

    def some_of(self, chance: float, **settings: Any) -> dict[str, Any]:
        return {key: value for key, value in settings.items() if self.random() < chance}


def practice_task(seed: int) -> Task:
    """Draw a form or a search, with its recognizer, callers and costs."""
    draws = _Draws(f"task {seed}")
    count = draws.choice([1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 6, 8, 12])
    task = _search(draws, max(count, 3)) if draws.random() < 0.15 else _form(draws, count)
    usual: tuple[str, ...] = SEARCH_ACTS if "database" in task else FORM_ACTS
    actions = (
        [act for act in usual if act == "ask" or draws.random() < 0.6]
        if draws.random() < 0.3
        else list(usual)
    )
    actions += ["confirm"] if {"confirm", "read_back"}.isdisjoint(actions) else []
    has_numbers = "database" not in task and any("type" in slot for slot in task["slots"].values())
    actions += draws.some_of(0.6 if has_numbers else 0.3, spell=True, keypad=True)
    actions += draws.some_of(0.1, ask_open=True, ground=True)
    task |= {"actions": actions, "asr": _recognizer(draws), "user": _callers(draws), "reward": _reward(draws)}
    task["nlg"] = draws.some_of(0.07, ambiguity=draws.uniform(0, 0.2), misheard=draws.uniform(0, 0.05))
    task["nlu"] = draws.some_of(0.2, unmarked=draws.uniform(0, 0.6))
    return task_from(task | draws.some_of(0.2, max_turns=round(len(task["slots"]) * draws.between(2, 6)) + 3))


def mistaken_world(task: Task, seed: int) -> Task:
    """Draw what the callers and the recognizer are really like, where the task has them wrong."""
    draws, written = _Draws(f"world {seed}"), task.model_dump()
    odds = task.asr.error_rate / (1 - task.asr.error_rate) * draws.between(0.5, 2.5)
    differences = _recognizer(draws) | draws.some_of(0.3, channel="flat")  # flat errors ignore sound
    asr = written["asr"] | differences | {"error_rate": odds / (1 + odds), "confidence": task.asr.confidence}
    return task_from(written | {"asr": asr, "user": written["user"] | _callers(draws)})


def _form(draws: _Draws, count: int) -> dict[str, Any]:
    slots: list[dict[str, Any]] = []
    structured = draws.choice([0.0, 0.0, 0.4, 0.7]) if count < 8 else 0.0
    opened = draws.choice([0.0, 0.0, 0.0, 0.5, 1.0])
    is_transcribed = draws.random() < 0.25
    for position in range(count):
        lists = [slot["values"] for slot in slots if "values" in slot]
        if draws.random() < opened:
            slot = _open_slot(draws)
        elif draws.random() < structured:
            slot = _structured_slot(draws)
        else:
            slot = {"values": draws.choice(lists) if lists and draws.random() < 0.2 else _values(draws)}
            slot |= {"clarity": _clarity(draws), "lost": draws.uniform(0.5, 0.95)} if is_transcribed else {}
        slot |= draws.some_of(
            0.1, must_confirm=True, wrong_cost=draws.between(20, 1000), error_rate=draws.between(0.01, 0.4)
        )
        slots.append(slot | draws.some_of(0.05 if position else 0.0, optional=True))
    return {"slots": {f"slot {position}": slot for position, slot in enumerate(slots)}}


def _clarity(draws: _Draws) -> list[float]:
    """Draw how clear a list's transcripts are, from mostly exact to mostly near matches."""
    weights = [*(draws.between(0.1, 1) for _ in CLARITIES[:-1]), draws.between(0.5, 20), draws.between(3, 20)]
    return [weight / sum(weights) for weight in weights]


def _structured_slot(draws: _Draws) -> dict[str, Any]:
    length = draws.choice([3, 4, 5, 6, 7, 8, 10])
    pattern = "".join(draws.choices("AA99X", k=draws.randint(3, 7)))
    return draws.choice(
        [
            {"type": "digits", "length": length},
            {"type": "digits", "length": [length, length + draws.randint(0, 3)]},
            {"type": "digits", "length": length + draws.randint(0, 6), "check": "luhn"},
            {"type": "code", "pattern": pattern},
            {"type": "date", "range": ["1920-01-01", "2025-12-31"]},
            {"type": "date", "range": ["2030-01-10", f"2030-{draws.randint(2, 12):02}-20"]},
            {"type": "time", "range": ["08:00", "20:00"], "step": draws.choice([1, 5, 15, 30])},
        ]
    )


def _open_slot(draws: _Draws) -> dict[str, Any]:
    slot: dict[str, Any] = draws.choice(
        [
            {"type": "name"},
            {"type": "name", "part": "last"},
            {"type": "postcode", "region": draws.choice(["US", "GB"])},
            {"type": "code", "pattern": ["AAA 9999", "9999999"]},
            {"type": "phone"},
            {"type": "email"},
            {"type": "address"},
            {"type": "number", "range": [1, draws.choice([6, 20, 500])]},
            {"type": "money", "range": [1, 5000]},
            {"values": draws.sample(_words(), draws.randint(3, 12)), "multiple": True},
            {"type": "boolean"},
            {"type": "text"},
        ]
    )
    if slot.get("type") in ("boolean", "text"):
        return slot
    fitted = {
        "clarity": _clarity(draws),
        "lost": draws.uniform(0.5, 0.95),
        "error_rate": draws.between(0.05, 0.45),
    }
    return slot | (fitted | {"never_heard": draws.between(0.005, 0.2)} if draws.random() < 0.4 else {})


def _values(draws: _Draws) -> list[dict[str, Any]]:
    words = _words()
    if draws.random() < 0.1:  # a long list, in which many values differ by one word
        pairs = (draws.sample(words[:60], 2) for _ in range(round(draws.between(200, 1500))))
        chosen = list(dict.fromkeys(map(" ".join, pairs)))
    else:
        chosen = draws.sample(words, round(draws.between(2, len(words))))
    skew = draws.choice([0.0, 0.0, 0.5, 1.0])
    return [{"value": word, "weight": rank**-skew} for rank, word in enumerate(chosen, 1)]


@cache
def _words() -> list[str]:
    lent = (
        value.value for example, slot in _LISTS.items() for value in load_task(example).slots[slot].values
    )
    return list(dict.fromkeys([*TYPICAL_NAMES, *lent]))


def _search(draws: _Draws, count: int) -> dict[str, Any]:
    columns = {
        f"slot {column}": draws.sample(_words(), round(draws.between(2, 30)))
        for column in range(min(count, 8))
    }
    records = [
        {name: words[int(len(words) * draws.random() ** 2)] for name, words in columns.items()}
        for _ in range(round(draws.between(30, 2000)))
    ]
    settings = draws.some_of(0.3, results=draws.randint(1, 10), no_match=draws.uniform(0, 0.3))
    return {"slots": list(columns), "database": {"records": records} | settings}


def _recognizer(draws: _Draws) -> dict[str, Any]:
    def answer() -> dict[str, float]:
        return {"flipped": draws.between(0.002, 0.1), "lost": draws.between(0.005, 0.2)}

    return (
        {"error_rate": draws.between(0.03, 0.45), "confidence": draws.random() < 0.6}
        | draws.some_of(
            0.3,
            lost=draws.uniform(0.05, 0.8),
            inserted=draws.between(0.001, 0.08),
            repeat=draws.uniform(0.0, 0.8),
            repeat_memory=draws.choice([1, 6]),
            caller_spread=draws.uniform(0.0, 1.8),
            auc=draws.uniform(0.6, 0.97),
            n_best=draws.randint(1, 5),
            n_best_filled=draws.between(0.05, 1),
            answers={"said_yes": answer(), "said_no": answer()},
        )
        | draws.some_of(
            0.1,
            spell={"error_rate": draws.between(0.003, 0.08), "clarity": _clarity(draws)},
            keypad={"error_rate": draws.between(0.002, 0.03)},
        )
    )


def _callers(draws: _Draws) -> dict[str, Any]:
    return draws.some_of(
        0.25,
        gives_after_greeting=draws.uniform(0.05, 0.9),
        corrects=draws.uniform(0.0, 0.95),
        restates=draws.uniform(0.0, 0.4),
        agrees_wrongly=draws.between(0.005, 0.2),
        catches_implicit=draws.uniform(0.2, 0.95),
        silent=draws.between(0.005, 0.1),
        hangs_up=[0.0] * draws.randint(1, 5) + [draws.choice([0.0, draws.between(0.01, 0.25)])],
        unlisted=draws.choice([0.0, draws.between(0.005, 0.1)]),
    ) | draws.some_of(0.05, changes_mind=draws.between(0.002, 0.02), loses_place=draws.between(0.01, 0.1))


def _reward(draws: _Draws) -> dict[str, Any]:
    costs = draws.some_of(0.5, wrong=draws.choice([0.0, *(-draws.between(30, 1500) for _ in range(5))]))
    costs |= draws.some_of(0.35, turn=-draws.between(0.2, 6))
    costs |= draws.some_of(0.3, second=-draws.between(0.02, 0.4), transfer=draws.uniform(-30, 60))
    return costs | draws.some_of(
        0.1, abandoned=-draws.uniform(0, 60), spell=-draws.between(0.5, 5), keypad=-draws.between(0.5, 5)
    )

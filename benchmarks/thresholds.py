"""A fitted and trained policy against tuned thresholds on the score, on a recognizer's logged results.

python benchmarks/thresholds.py TABLES [LIST ...] [--wrong-cost 100] [--calls 2000]

Both are set up on half of the speakers and phoned by the other half, and then the halves swap. Both may only
ask and confirm. Each utterance is drawn, with replacement, from that speaker's results for those words.
"""

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Callable
from itertools import product
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
from figures import losses, mean
from fitting import Row, read, write

import sayagain
from sayagain.task.load import task_from

LISTS = ("uk_stations", "us_cities", "first_names", "drugs", "months", "cuisines", "human_digits")
MAX_TURNS, TUNING_CALLS = 8, 2000
ADDS_VALUE = {"no": 0.5, "yes": 0.15}
"""The chance that a caller says their value after each answer."""

Result = tuple[str, float] | None


class Speakers:
    def __init__(self, values: list[Row], answers: list[Row]) -> None:
        self.wishes = sorted({(row["speaker"], row["said"]) for row in values})
        self.results: dict[str, dict[str, list[Result]]] = defaultdict(lambda: defaultdict(list))
        """By what was said, and then by speaker."""
        for row in (*values, *answers):
            result = (row["heard"], float(row["confidence"] or 0)) if row["heard"] else None
            self.results[row["said"]][row["speaker"]].append(result)


class Caller:
    def __init__(self, speakers: Speakers, luck: Random) -> None:
        self._speaker, self.wish = luck.choice(speakers.wishes)
        self._results, self._luck, self.turns = speakers.results, luck, 0

    def reply(self, checked: str | None) -> tuple[Result, Result]:
        """Give the answer and the value that are heard after a check, or with None after a question."""
        self.turns += 1
        if checked is None:
            return None, self._say(self.wish)
        answer = "yes" if checked == self.wish else "no"
        return self._say(answer), self._say(self.wish) if self._luck.random() < ADDS_VALUE[answer] else None

    def _say(self, words: str) -> Result:
        """Another voice stands in for a speaker who never said yes or no."""
        by_speaker = self._results[words]
        return self._luck.choice(by_speaker.get(self._speaker) or self._luck.choice([*by_speaker.values()]))


class Thresholds(NamedTuple):
    """The rule that an engineer writes: ask again, confirm or accept, by the score."""

    confirm_from: float
    accept_from: float
    believe_answer_from: float
    drops_refused: bool
    """A value that was refused is never checked again."""
    new_value_is_no: bool

    def __call__(self, caller: Caller) -> str | None:
        checked, refused = None, []
        while caller.turns < MAX_TURNS:
            answer, value = caller.reply(checked)
            word = answer[0] if answer and answer[1] >= self.believe_answer_from else None
            if word == "no" or (self.new_value_is_no and checked and value and value[0] != checked):
                refused.append(checked)
                checked = None
            elif word == "yes":
                return checked
            if value is None or value[1] < self.confirm_from:
                continue
            if value[0] not in refused and value[1] >= self.accept_from:
                return value[0]
            if value[0] not in refused or not self.drops_refused:
                checked = value[0]
        return None


SETTINGS = (0, 0.3, 0.5, 0.7), (0.7, 0.9, 0.99, 0.999, np.inf), (0, 0.6, 0.9, 0.99), *[(False, True)] * 2
Agent = Callable[[Caller], str | None]


def trained(values: list[str], rows: list[Row], wrong_cost: float) -> Agent:
    limits = {"actions": ["ask", "confirm"], "max_turns": MAX_TURNS, "reward": {"wrong": -wrong_cost}}
    task = task_from({"slots": {"item": {"values": values}}, **limits})
    with tempfile.TemporaryDirectory() as folder:
        policy = sayagain.train(sayagain.fit(task, write(Path(folder, "log.csv"), rows)).task).policy

    def take_call(caller: Caller) -> str | None:
        call = policy.start()
        while call.outcome is None:
            answer, value = caller.reply(call.prompt.confirms.get("item"))
            call.hear_values({"item": [value]} if value else {}, answer=answer)
        return call.values["item"] if call.outcome == "completed" else None

    return take_call


def play(agent: Agent, speakers: Speakers, calls: int, seed: str) -> np.ndarray:
    """[call, (right, wrong, turns)] Every agent meets the same callers."""
    rows = []
    for number in range(calls):
        value = agent(caller := Caller(speakers, Random(f"{seed} {number}")))
        rows.append((value == caller.wish, value not in (caller.wish, None), caller.turns))
    return np.array(rows, float)


def tuned(speakers: Speakers, wrong_cost: float) -> Agent:
    rules = (Thresholds(*each) for each in product(*SETTINGS))
    return min(rules, key=lambda rule: losses(play(rule, speakers, TUNING_CALLS, "tune"), wrong_cost).mean())


def compared(values: list[Row], answers: list[Row], calls: int, wrong_cost: float) -> np.ndarray:
    """[(ours, the rule), call, (right, wrong, turns)]"""
    names, others = ({row["speaker"] for row in rows} for rows in (values, answers))
    half_of = {name: n % 2 for group in (names, others - names) for n, name in enumerate(sorted(group))}
    listed, folds = sorted({row["said"] for row in values}), []

    def half(number: int) -> list[list[Row]]:
        return [[row for row in rows if half_of[row["speaker"]] == number] for rows in (values, answers)]

    for number in (0, 1):
        seen, unseen = half(number), Speakers(*half(1 - number))
        agents = trained(listed, [*seen[0], *seen[1]], wrong_cost), tuned(Speakers(*seen), wrong_cost)
        folds.append([play(agent, unseen, calls, f"score {number}") for agent in agents])
    return np.concatenate(folds, axis=1)


def report(name: str, both: np.ndarray, wrong_cost: float) -> None:
    ours, theirs = (losses(calls, wrong_cost) for calls in both)
    print(f"{name}: ratio {ours.mean() / theirs.mean():.2f}, the rule behind by {mean(theirs - ours)}")
    for agent, calls in zip(("sayagain", "thresholds"), both, strict=True):
        _, wrong, turns = calls.mean(axis=0)
        print(f"  {agent}: loss {mean(losses(calls, wrong_cost))}, wrong {wrong:.1%}, {turns:.2f} turns")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path, help="one recognizer's utterance tables, with yes_no.csv")
    parser.add_argument("lists", nargs="*", default=LISTS, help="the tables' names, without .csv")
    parser.add_argument("--wrong-cost", type=float, default=100)
    parser.add_argument("--calls", type=int, default=2000, help="for each list and each half")
    arguments = parser.parse_args()
    answers, results = read(arguments.tables / "yes_no.csv"), []
    for name in arguments.lists:
        values = read(arguments.tables / f"{name}.csv")
        results.append(compared(values, answers, arguments.calls, arguments.wrong_cost))
        report(name, results[-1], arguments.wrong_cost)
    report("all lists", np.concatenate(results, axis=1), arguments.wrong_cost)


if __name__ == "__main__":
    main()

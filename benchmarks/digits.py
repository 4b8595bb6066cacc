"""A seven-digit number from real speakers, leaving out one speaker at a time.

python benchmarks/digits.py TABLES [--keypad]

Each digit is a result that PocketSphinx gave for that speaker and digit. Yes and no are its results on
synthetic voices. Loss is 100 minus the reward: +100 right, -100 wrong, 0 transferred and -1 a turn.
"""

import argparse
import csv
import random
import tempfile
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable
from functools import partial
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

import sayagain
from sayagain.evaluation.scores import Z95, mean_interval, share_interval
from sayagain.runtime.call import Call
from sayagain.runtime.policy import Policy
from sayagain.task.schema import FORM_ACTS, Task

WORDS = "zero one two three four five six seven eight nine".split()
LENGTH = 7
CORRECTS, RESTATES = 0.5, 0.15
"""The chance that a caller adds their number to a no, and to a yes."""
KEY_ERRORS = 0.005

Row = dict[str, str]
Result = tuple[str, float] | None


class Question(NamedTuple):
    offered: str | None = None
    piece: range = range(LENGTH)
    keypad: bool = False


Agent = Generator[Question, tuple[Result, dict[int, Result]], str | None]
"""Is sent the answer and the digits by position, and returns the number that it commits."""


class Speaker:
    """Each word is one of these rows' results for it, drawn with replacement."""

    def __init__(self, rows: Iterable[Row]) -> None:
        self.results: dict[str, list[Result]] = defaultdict(list)
        for row in rows:
            self.results[row["said"]].append(
                (row["heard"], float(row["confidence"])) if row["heard"] else None
            )

    def say(self, rng: random.Random, word: str) -> Result:
        return rng.choice(self.results[word])


def speakers_in(rows: list[Row]) -> list[Speaker]:
    names = sorted({row["speaker"] for row in rows})
    return [Speaker(row for row in rows if row["speaker"] == name) for name in names]


def phone(agent: Agent, speaker: Speaker, voice: Speaker, rng: random.Random) -> tuple[bool, bool, int]:
    """Right, wrong and turns."""
    goal, reply, turns = "".join(rng.choices("0123456789", k=LENGTH)), None, 0
    while True:
        try:
            offered, piece, keypad = agent.send(reply)
        except StopIteration as end:
            return end.value == goal, end.value not in (goal, None), turns
        answer = offered and voice.say(rng, "yes" if offered == goal else "no")
        speaks = offered is None or rng.random() < (RESTATES if offered == goal else CORRECTS)
        digits = {}
        for position in piece if speaks else ():
            word = WORDS[int(goal[position])]
            slipped = keypad and rng.random() < KEY_ERRORS
            digits[position] = (
                (rng.choice(WORDS) if slipped else word, 1.0) if keypad else speaker.say(rng, word)
            )
        reply, turns = (answer, digits), turns + 1


def figures_of(digits: Iterable[Result]) -> str:
    return "".join(str(WORDS.index(result[0])) if result else "?" for result in digits)


def start_again(patience: int, sure_yes: float, yeses: int) -> Agent:
    """Read it all back, and start again on no. A number that comes with the no is read back at once."""
    held, agreed = None, 0
    for _ in range(patience):
        answer, digits = yield Question(held)
        if (
            held
            and answer
            and answer[0] == "yes"
            and answer[1] >= sure_yes
            and (agreed := agreed + 1) >= yeses
        ):
            return held
        if held is None or (answer and answer[0] == "no"):
            heard = figures_of(digits.values())
            held, agreed = heard if heard and "?" not in heard else None, 0
    return None


def with_positions(policy: Policy) -> Agent:
    """The host knows which digits were lost, and has a score for each of the others."""
    call = policy.start()
    while call.outcome is None:
        answer, digits = yield _question(call)
        results = [digits.get(position) for position in range(LENGTH)]
        if call.prompt.expects == "keypad":
            call.press(figures_of(digits.values()))
        else:
            heard = figures_of(results), [result and result[1] for result in results]
            call.hear_values({"number": [heard]} if any(results) else {}, answer=answer)
    return call.values["number"] if call.outcome == "completed" else None


def as_transcript(policy: Policy) -> Agent:
    """Lost digits leave no trace in the text, and the whole has one score: the lowest."""
    call = policy.start()
    while call.outcome is None:
        answer, digits = yield _question(call)
        if call.prompt.expects == "keypad":
            call.press(figures_of(digits.values()))
            continue
        results = [result for result in (answer, *digits.values()) if result]
        text = " ".join(word for word, _ in results)
        call.hear(text or "uh", min((score for _, score in results), default=None))
    return call.values["number"] if call.outcome == "completed" else None


def _question(call: Call) -> Question:
    prompt = call.prompt
    return Question(
        prompt.confirms.get("number"), call.move.piece or range(LENGTH), prompt.expects == "keypad"
    )


def play(
    new_agent: Callable[[], Agent], speakers: list[Speaker], voices: Speaker, calls: int, seed: str
) -> np.ndarray:
    """[call, (loss, right, wrong, turns)] Every agent meets the same callers with the same numbers."""
    rows = []
    for number in range(calls):
        rng = random.Random(f"{seed} {number}")
        right, wrong, turns = phone(new_agent(), rng.choice(speakers), voices, rng)
        rows.append((100 - 100 * right + 100 * wrong + turns, right, wrong, turns))
    return np.array(rows, float)


def tuned_start_again(speakers: list[Speaker], voices: Speaker, max_turns: int) -> Callable[[], Agent]:
    patience = sorted({min(turns, max_turns) for turns in (6, 10, 16, 30)})
    rules = [partial(start_again, *each) for each in product(patience, (0.0, 0.6, 0.9, 0.99), (1, 2))]
    return min(rules, key=lambda rule: play(rule, speakers, voices, 1000, "tuning")[:, 0].mean())


def trained_on(rows: list[Row], keypad: bool, max_turns: int) -> Policy:
    task = Task.model_validate(
        {
            "slots": {"number": {"type": "digits", "length": LENGTH}},
            "actions": (*FORM_ACTS, "keypad") if keypad else FORM_ACTS,
            "max_turns": max_turns,
        }
    )
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "log.csv")
        with log.open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, ["said", "heard", "confidence", "speaker"], extrasaction="ignore")
            writer.writeheader()
            writer.writerows(rows)
        return sayagain.train(sayagain.fit(task, log).task, dialogs=1000).policy


def read(path: Path) -> list[Row]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def summary(calls: np.ndarray, rival: np.ndarray) -> str:
    loss = mean_interval(calls[:, 0].sum(), calls[:, 0] @ calls[:, 0], len(calls))
    wrong = share_interval(calls[:, 2].sum(), len(calls))
    ratio = loss.mean / rival[:, 0].mean()
    margin = Z95 * (calls[:, 0] - ratio * rival[:, 0]).std() / np.sqrt(len(calls)) / rival[:, 0].mean()
    return (
        f"loss {loss.mean:.1f} ({loss.low:.1f} to {loss.high:.1f}), ratio {ratio:.2f} ± {margin:.2f}, "
        f"right {calls[:, 1].mean():.1%}, wrong {wrong.mean:.1%} ({wrong.low:.1%} to {wrong.high:.1%}), "
        f"turns {calls[:, 3].mean():.1f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tables", type=Path, help="a folder with human_digits.csv and yes_no.csv")
    parser.add_argument("--keypad", action="store_true", help="allow the keypad")
    parser.add_argument("--calls", type=int, default=100, help="for each speaker")
    parser.add_argument("--max-turns", type=int, default=30)
    arguments = parser.parse_args()
    folder = arguments.tables
    digits, answers = read(folder / "human_digits.csv"), read(folder / "yes_no.csv")
    voices, results = Speaker(answers), defaultdict(list)
    for name in sorted({row["speaker"] for row in digits}):
        others = [row for row in digits if row["speaker"] != name]
        left_out = Speaker(row for row in digits if row["speaker"] == name)
        policy = trained_on(others + answers, arguments.keypad, arguments.max_turns)
        agents = {
            "start again": tuned_start_again(speakers_in(others), voices, arguments.max_turns),
            "with positions": partial(with_positions, policy),
            "as a transcript": partial(as_transcript, policy),
        }
        for kind, agent in agents.items():
            results[kind].append(play(agent, [left_out], voices, arguments.calls, name))
        losses = (f"{kind} {each[-1][:, 0].mean():.0f}" for kind, each in results.items())
        print(f"loss for {name}: {', '.join(losses)}", flush=True)
    for kind, each in results.items():
        print(f"{kind}: {summary(np.concatenate(each), np.concatenate(results['start again']))}")


if __name__ == "__main__":
    main()

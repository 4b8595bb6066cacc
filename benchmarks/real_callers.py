"""Real callers' names, postcodes and birth dates, on speakers that nothing was fitted to.

python benchmarks/real_callers.py EVI [ITEM ...]

This fits on two thirds of the speakers, from whom the built-in edit model also comes, and scores the other
third. Intervals are 95%, over calls.
"""

import argparse
import json
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import evi
import numpy as np
from evi import RecordedCaller, Recording
from figures import losses, mean, share
from rapidfuzz import fuzz, process

import sayagain

ITEMS = ("listed_name", "listed_postcode", "birth_date", "name", "postcode")
MARGINS = (0.05, 0.1, 0.15, 0.2, 0.3, np.inf)
ASKING = "holds: likeliest\ndefault: {reject_below: 1, accept_from: never, give_up_after: never}\n"
NATO = """alpha bravo charlie delta echo foxtrot golf hotel india juliet kilo lima mike november oscar papa
    quebec romeo sierra tango uniform victor whiskey x-ray yankee zulu""".split()
DIGITS = "zero one two three four five six seven eight nine".split()
SYMBOLS = dict(zip(NATO + DIGITS, "abcdefghijklmnopqrstuvwxyz0123456789", strict=True))

Agent = Callable[[RecordedCaller], tuple[str | None, int]]
"""Takes a call, and gives the value that it commits and the turns that it took."""


class NearestValue:
    """The rival on a list. It adds up edit similarity over attempts, and checks a leader that is close."""

    TRANSCRIPTS, RANK_COST, REFUSAL_COST = 5, 0.01, 0.5

    def __init__(self, slot: str, values: list[str]) -> None:
        self._slot, self._values = slot, values
        self._keys = ["".join(filter(str.isalnum, value.lower())) for value in values]
        self._known: dict[tuple[str, ...], np.ndarray] = {}

    def take_call(self, margin: float, caller: RecordedCaller) -> tuple[str | None, int]:
        points, turns = np.zeros(len(self._values)), 0
        while turns < evi.TURNS_A_SLOT:
            turns += 1
            if not (n_best := caller.attempt(self._slot)):
                continue
            points += self._similarity(tuple(n_best[: self.TRANSCRIPTS]))
            leader, (second, first) = points.argmax(), np.sort(points)[-2:]
            answer = "yes" if first - second >= margin else None
            while answer not in ("yes", "no") and turns < evi.TURNS_A_SLOT:
                answer, turns = caller.checks({self._slot: self._values[leader]}), turns + 1
            if answer == "yes":
                return self._values[leader], turns
            points[leader] -= self.REFUSAL_COST
        return None, turns

    def _similarity(self, n_best: tuple[str, ...]) -> np.ndarray:
        if n_best not in self._known:
            by_rank = process.cdist(list(map(self._key, n_best)), self._keys, scorer=fuzz.ratio) / 100
            self._known[n_best] = np.max([row - self.RANK_COST * rank for rank, row in enumerate(by_rank)], 0)
        return self._known[n_best]

    def _key(self, transcript: str) -> str:
        words = transcript.lower().split()
        if self._slot == "postcode" or len(words) > 3:  # it is being spelled
            words = [SYMBOLS.get(word, word) for word in words]
        return "".join(filter(str.isalnum, "".join(words)))


def with_policy(policy: sayagain.Policy, caller: RecordedCaller) -> tuple[str | None, int]:
    turns = caller.talk(call := policy.start(today=evi.TODAY))
    return next(iter(call.values.values())) if call.outcome == "completed" else None, turns


def play(agent: Agent, slot: str, calls: list[Recording]) -> np.ndarray:
    """[call, (right, wrong, turns)] Every agent meets the same luck."""
    rows = []
    for seed, recording in enumerate(calls):
        value, turns = agent(RecordedCaller(recording, seed))
        is_right = value == recording["truth"][slot]
        rows.append((is_right, value is not None and not is_right, turns))
    return np.array(rows, float)


def transcript_line(recording: Recording, slot: str) -> str:
    turns = [{"act": "ask", "asks": [slot], "caller": n_best} for n_best in recording["attempts"][slot]]
    if slot == "name":
        turns[evi.SPELLED_ATTEMPT]["act"] = "spell"
    about = {"speaker": recording["speaker"], "today": evi.TODAY.isoformat()}
    return json.dumps(about | {"truth": {slot: recording["truth"][slot]}, "turns": turns}) + "\n"


def report_beliefs(policy: sayagain.Policy, slot: str, calls: list[Recording]) -> None:
    tops = []
    for each in calls:
        call = policy.start(today=evi.TODAY)
        for n_best in each["attempts"][slot]:
            call.hear(n_best)
            value, chance = next(iter(call.beliefs[slot]), (None, 0.0))
            tops.append((value == each["truth"][slot], chance))
    right, chance = np.array(tops).T
    gaps = np.bincount((chance * 10).astype(int).clip(max=9), right - chance)
    print(f"  right after one attempt {share(right[::3])}, and after three {share(right[2::3])}")
    print(f"  sure and wrong {share((chance[2::3] >= 0.9) & (right[2::3] == 0))}")
    print(f"  calibration error {np.abs(gaps).sum() / len(right):.3f}")


def report(data: Path, item: str, seen: list[Recording], unseen: list[Recording], folder: Path) -> None:
    slot = item.removeprefix("listed_")
    listed = evi.listed_in(data, slot) if slot != item else None
    ready_made = sayagain.policy_for(evi.task_of({slot: {"values": listed} if listed else evi.SLOTS[slot]}))
    (folder / "calls.jsonl").write_text("".join(transcript_line(each, slot) for each in seen), "utf-8")
    fitted = sayagain.fit(ready_made.task, folder / "calls.jsonl").task
    (folder / "asking.yaml").write_text(ASKING, encoding="utf-8")
    print(f"{item}, {len(unseen)} calls")
    report_beliefs(sayagain.evaluate(fitted, folder / "asking.yaml", dialogs=1).policy, slot, unseen)

    training = sayagain.train(fitted, dialogs=20_000)
    agents = {
        "fitted and trained": partial(with_policy, training.policy),
        "ready-made, with no fit": partial(with_policy, ready_made),
        "always-confirm": partial(with_policy, training.baselines["always-confirm"].policy),
    }
    if listed:
        rival = NearestValue(slot, listed)
        settings = (partial(rival.take_call, margin) for margin in MARGINS)
        agents["nearest value"] = min(settings, key=lambda agent: losses(play(agent, slot, seen)).mean())
    rows = {name: play(agent, slot, unseen) for name, agent in agents.items()}
    for name, own in rows.items():
        behind = losses(own) - losses(rows["fitted and trained"])
        print(
            f"  {name}: loss {mean(losses(own))}, behind ours by {mean(behind)}; right {share(own[:, 0])}, "
            f"wrong {share(own[:, 1])}, {own[:, 2].mean():.2f} turns"
        )
    print(f"  success predicted {training.scores.success.mean:.1%}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("evi", type=Path, help=evi.FOLDER_HELP)
    parser.add_argument("items", nargs="*", default=ITEMS, help=", ".join(ITEMS))
    arguments = parser.parse_args()
    calls = evi.calls_in(arguments.evi)
    seen, unseen = (
        [call for call in calls if evi.is_held_out(call["speaker"]) == side] for side in (False, True)
    )
    for item in arguments.items:
        with tempfile.TemporaryDirectory() as folder:
            report(arguments.evi, item, seen, unseen, Path(folder))


if __name__ == "__main__":
    main()

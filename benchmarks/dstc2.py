"""Fit to one split of DSTC2's real calls, then test the simulator and the tracker on another.

python benchmarks/dstc2.py ONTOLOGY TRAIN_ARCHIVE TEST_ARCHIVE
"""

import argparse
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from pathlib import Path

import numpy as np

import sayagain
from sayagain.dialog.exchange import FAINT
from sayagain.evaluation.simulate import simulate
from sayagain.fitting.calls import values_in
from sayagain.fitting.dstc2 import Dstc2Archive, Dstc2Call
from sayagain.fitting.following import Follower
from sayagain.fitting.naming import Naming
from sayagain.language.listener import Context, Listener
from sayagain.runtime.beliefs import slot_belief
from sayagain.runtime.records import LoggedTurn
from sayagain.task.load import task_from
from sayagain.task.parts import UNHEARD
from sayagain.task.schema import Task

# Model-written, as a designer would write them.
SYNONYMS = {"centre": ["center", "central"], "moderate": ["moderately"], "barbeque": ["barbecue"]}
SYNONYMS |= {"panasian": ["pan asian"], "gastropub": ["gastro pub"], "seafood": ["sea food"]}
SYNONYMS |= {"steakhouse": ["steak house"], "asian oriental": ["asian", "oriental"]}
CUES = {"food": ["food", "cuisine"], "area": ["area", "part", "town"], "pricerange": ["price", "priced"]}
SIMULATED_CALLS = 2000


def restaurant_task(ontology: Path) -> Task:
    lists = json.loads(ontology.read_bytes())["informable"]
    slots = {
        name: {
            "values": [{"value": value, "synonyms": SYNONYMS.get(value, [])} for value in values],
            "cues": CUES.get(name, []),
            "allow_any": name != "name",
            "optional": name == "name",
        }
        for name, values in lists.items()
    }
    return task_from({"name": "restaurants", "language": "en-us", "slots": slots})


def rates(calls: Iterable[Sequence[LoggedTurn]]) -> dict[str, float]:
    """Counted in the same way for real and simulated calls."""
    count: Counter[str] = Counter()
    for turns in calls:
        failed: dict[object, bool] = {}
        for turn in turns:
            assert turn.said is not None
            said, heard = (
                {slot: each.hypotheses[0][0] for (slot, _), each in values_in(reply).items()}
                for reply in (turn.said, turn.heard)
            )
            count["inserted"] += len(heard.keys() - said.keys())
            for slot, value in said.items():
                wrong = heard.get(slot, UNHEARD) != value or value == UNHEARD
                count.update(spoken=1, substituted=wrong and slot in heard, deleted=slot not in heard)
                if (slot, value) not in failed:
                    count.update(first_tries=1, first_failures=wrong)
                elif failed[slot, value]:
                    count.update(retries=1, retry_failures=wrong)
                failed[slot, value] = wrong
            if len(turn.move.asks) == 1 and turn.move.act != "choose" and turn.move.asks[0] in said:
                count.update(answers=1, extras=bool(said.keys() - {*turn.move.asks, *turn.move.reads}))
    return {kind: count[kind] / count["spoken"] for kind in ("substituted", "deleted", "inserted")} | {
        "first try fails": count["first_failures"] / count["first_tries"],
        "retry fails": count["retry_failures"] / count["retries"],
        "extra slot": count["extras"] / count["answers"],
    }


def tracked(task: Task, calls: Iterable[Dstc2Call]) -> dict[str, list[tuple[bool, float]]]:
    """By caller, for each turn: whether the joint goal is right, and the tracker's chance that it is."""
    follower, listener, turns = Follower(task), Listener(task), defaultdict(list)
    names = follower.names
    for each in calls:
        engine, heard_values = follower.start(), set()
        for turn, goal in zip(each.call.turns, each.goals, strict=True):
            held = {name: names.held(engine.belief, name) for name in names.slots_in(engine.belief.call.held)}
            words = [(text, None) for text, _ in turn.heard.transcripts if text]
            reply = listener.understand(words, Context(turn.move, held, date.today()))
            follower.follow(engine, turn.move, reply)
            heard_values |= {
                (mention.slot, (value,))
                for mention in reply.mentions
                if mention.trust >= FAINT
                for value, _ in mention.hypotheses
            }
            heard_values |= turn.move.reads.items() if reply.answer else set()
            right, chance = True, 1.0
            for name in names.slots:
                # The labels have no goal until it is stated. The values never heard stand for that.
                belief = {
                    value: p for value, p in slot_belief(engine, names, name) if (name, value) in heard_values
                }
                options = [*belief.items(), (None, 1 - sum(belief.values()))]
                best, probability = max(options, key=lambda option: option[1])
                right, chance = right and best == goal.get(name), chance * probability
            turns[each.caller].append((right, chance))
    return turns


def calibration_error(right: np.ndarray, chance: np.ndarray) -> float:
    """Over ten bins of equal width."""
    return float(
        np.abs(np.bincount((chance * 10).astype(int).clip(max=9), right - chance)).sum() / len(right)
    )


def interval(by_caller: Sequence[Sequence[tuple[bool, float]]]) -> np.ndarray:
    """Of the accuracy, by resampling callers."""
    hits, turns = np.array([(sum(right for right, _ in own), len(own)) for own in by_caller]).T
    picks = np.random.default_rng(0).integers(len(hits), size=(2000, len(hits)))
    return np.quantile(hits[picks].sum(axis=1) / turns[picks].sum(axis=1), [0.025, 0.975])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("ontology", "train", "test"):
        parser.add_argument(name, type=Path)
    paths = parser.parse_args()
    task = restaurant_task(paths.ontology)
    fitted = sayagain.fit(task, paths.train).task

    real = rates(each.call.turns for each in Dstc2Archive(paths.train, Naming(task)).records())
    simulated = rates(call.turns for call in simulate(fitted, "tuned-belief", dialogs=SIMULATED_CALLS))
    print(f"{'':16} {'real':>6} simulated")
    for kind in real:
        print(f"{kind:16} {real[kind]:6.1%} {simulated[kind]:9.1%}")

    for name, each in (("defaults", task), ("fitted", fitted)):
        held_out = sayagain.fit(each.model_copy(update={"fitted": None}), paths.test).held_out
        assert held_out is not None
        print(f"{name}: {held_out.before.bits:.3f} bits of surprise a value in the test split")

    by_caller = list(tracked(fitted, Dstc2Archive(paths.test, Naming(task)).records()).values())
    right, chance = np.array([turn for own in by_caller for turn in own]).T
    low, high = interval(by_caller)
    print(f"joint goal accuracy {right.mean():.1%} ({low:.1%} to {high:.1%}) over {len(right):,} turns")
    print(f"expected calibration error {calibration_error(right, chance):.3f}")


if __name__ == "__main__":
    main()

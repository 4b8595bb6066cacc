"""Fit to one split of DSTC2's real calls, then test the simulator and the tracker on another.

python benchmarks/dstc2.py ONTOLOGY TRAIN_ARCHIVE TEST_ARCHIVE
"""

import argparse
import json
import tarfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from pathlib import Path

import numpy as np

import sayagain
from sayagain.dialog.translate import Names
from sayagain.evaluation.simulate import simulate
from sayagain.fitting.calls import values_in
from sayagain.fitting.dstc2 import Dstc2Archive, Dstc2Call
from sayagain.fitting.naming import Naming
from sayagain.language.meaning import UNHEARD, Move
from sayagain.language.utterance import Context
from sayagain.models.build import build_model
from sayagain.policy.strategy import Rule, Strategy
from sayagain.runtime.beliefs import slot_belief
from sayagain.runtime.engine import Engine
from sayagain.runtime.records import TurnRecord
from sayagain.talk.listener import Listener
from sayagain.task.load import task_from
from sayagain.task.schema import Task
from sayagain.task.settings import with_settings

# Model-written, as a designer would write them.
SYNONYMS = {"centre": ["center", "central"], "moderate": ["moderately"], "barbeque": ["barbecue"]}
SYNONYMS |= {"panasian": ["pan asian"], "gastropub": ["gastro pub"], "seafood": ["sea food"]}
SYNONYMS |= {"steakhouse": ["steak house"], "asian oriental": ["asian", "oriental"]}
CUES = {"food": ["food", "cuisine"], "area": ["area", "part", "town"], "pricerange": ["price", "priced"]}
SIMULATED_CALLS = 2000
UNSTATED = 0.5
"""Of the belief in values never heard, the share that means a mention was spurious, not substituted."""


def restaurant_task(ontology: Path, without: str = "") -> Task:
    lists = json.loads(ontology.read_bytes())["informable"]
    slots = {
        name: {
            "values": [{"value": value, "synonyms": SYNONYMS.get(value, [])} for value in values],
            "cues": CUES.get(name, []),
            "allow_any": True,
        }
        for name, values in lists.items()
        if name != without
    }
    return task_from({"name": "restaurants", "language": "en-us", "slots": slots})


def rates(calls: Iterable[Sequence[TurnRecord]]) -> dict[str, float]:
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


def changes_after_offers(calls: Iterable[Dstc2Call]) -> float:
    """The chance, for each wish, of a new one after a search's results. The simulator has no such turn."""
    changed = [
        after.get(name) != value
        for each in calls
        for turn, before, after in zip(each.call.turns[1:], each.goals, each.goals[1:], strict=False)
        if turn.move.act == "ground"
        for name, value in before.items()
    ]
    return float(np.mean(changed))


def never_stated(task: Task, name: str) -> float:
    """The chance that a slot which was not heard after the greeting was not given either."""
    slot, gives = task.slots[name], task.user.gives_after_greeting * (1 - task.user.dont_care)
    return (1 - gives) / (1 - gives + gives * (slot.error_rate or 0) * (slot.lost or 0))


def tracked(
    task: Task, calls: Iterable[Dstc2Call], after_offers: float
) -> dict[str, list[tuple[bool, float]]]:
    """By caller, for each turn: whether the joint goal is right, and the tracker's chance that it is."""
    model, names, listener, turns = build_model(task), Names(task), Listener(task), defaultdict(list)
    controller = Strategy(name="", rule=Rule(holds="likeliest")).controller(task)
    slots = set(task.slots)
    for each in calls:
        engine, named = Engine(task, model, controller, names), set()
        for turn, goal in zip(each.call.turns, each.goals, strict=True):
            move = turn.move if {*turn.move.asks, *turn.move.reads} <= slots else Move("ground")
            held = {
                name: parts for name in task.slots if (parts := names.held(engine.belief, name)) != (UNHEARD,)
            }
            reply = listener.understand(turn.heard.transcripts, Context(move, held, date.today()))
            model.user.changes_mind = after_offers if move.act == "ground" else task.user.changes_mind
            engine.follow(move)
            engine.take(reply)
            named |= {(slot, (mention.hypotheses[0][0],)) for (slot, _), mention in values_in(reply).items()}
            named |= move.reads.items() if reply.answer else set()
            right, chance = goal.keys() <= slots, 1.0
            for name in task.slots:
                # The labels have no goal until it is stated. The values never heard stand for that.
                belief = [each for each in slot_belief(engine, name) if (name, each[0]) in named]
                unstated = (
                    None,
                    (1 - sum(probability for _, probability in belief))
                    * (UNSTATED if belief else never_stated(task, name)),
                )
                best, probability = max([*belief, unstated], key=lambda option: option[1])
                right, chance = right and best == goal.get(name), chance * probability
            turns[each.caller].append((right, chance))
    return turns


def focus_tracked(archive: Path) -> list[bool]:
    """For each turn, whether the challenge's "focus" tracker has the joint goal, from the parser's output."""
    calls: dict[Path, dict[str, list[dict]]] = defaultdict(dict)
    with tarfile.open(archive, "r|*") as members:
        for member in members:
            if (path := Path(member.name)).name in ("log.json", "label.json"):
                calls[path.parent][path.stem] = json.load(members.extractfile(member))["turns"]
    right = []
    for call in calls.values():
        beliefs: dict[str, dict[str | None, float]] = {}
        for turn, label in zip(call["log"], call["label"], strict=True):
            for slot, heard in parsed_values(turn).items():
                kept = max(1 - sum(heard.values()), 0)
                before = beliefs.get(slot, {None: 1.0})
                beliefs[slot] = {each: kept * before.get(each, 0) + heard[each] for each in (*before, *heard)}
            best = {slot: max(belief, key=belief.get) for slot, belief in beliefs.items()}
            right.append({slot: value for slot, value in best.items() if value} == label["goal-labels"])
    return right


def parsed_values(turn: dict) -> dict[str, Counter]:
    """By slot, the summed scores of the readings that give a value or agree to it."""
    prompt = [(act["act"], *pair) for act in turn["output"]["dialog-acts"] for pair in act["slots"]]
    checked = [(slot, value) for act, slot, value in prompt if act == "expl-conf"]
    asked = [
        value if act == "request" else slot
        for act, slot, value in prompt
        if act in ("request", "select", "expl-conf")
    ]
    scores: dict[str, Counter] = defaultdict(Counter)
    for reading in turn["input"]["live"]["slu-hyps"]:
        for act in reading["slu-hyp"]:
            for slot, value in {"inform": act["slots"], "affirm": checked}.get(act["act"], ()):
                for name in asked[-1:] if slot == "this" else [slot]:
                    scores[name][value] += reading["score"]
    return scores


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
    # Callers almost never ask by name. The agent has no such slot, and is wrong at each turn where they did.
    task, labels = restaurant_task(paths.ontology, without="name"), Naming(restaurant_task(paths.ontology))
    fitted = sayagain.fit(task, paths.train).task

    train, test = (list(Dstc2Archive(path, labels).records()) for path in (paths.train, paths.test))
    real = rates(each.call.turns for each in train)
    simulated = rates(call.turns for call in simulate(fitted, "tuned-belief", dialogs=SIMULATED_CALLS))
    print(f"{'':16} {'real':>6} simulated")
    for kind in real:
        print(f"{kind:16} {real[kind]:6.1%} {simulated[kind]:9.1%}")

    # The archive's own parser lost most bare noes, which says nothing about how we read the words.
    fitted = with_settings(fitted, {"asr.answers": task.asr.answers})
    by_caller = list(tracked(fitted, test, changes_after_offers(train)).values())
    right, chance = np.array([turn for own in by_caller for turn in own]).T
    low, high = interval(by_caller)
    print(f"joint goal accuracy {right.mean():.1%} ({low:.1%} to {high:.1%}) over {len(right):,} turns")
    print(f"expected calibration error {calibration_error(right, chance):.3f}")
    print(f"the focus tracker's joint goal accuracy {np.mean(focus_tracked(paths.test)):.1%}")


if __name__ == "__main__":
    main()

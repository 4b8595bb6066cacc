"""Young's model of a task: from `asr.levels`, or else from the models that the simulator goes by."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from sayagain.acts import SPEECH
from sayagain.errors import InputError
from sayagain.kernels import Array
from sayagain.mdp.boundaries import cut
from sayagain.mdp.form import Check, Form, FormSlot, check_size
from sayagain.models.build import build_model
from sayagain.models.recognizer import Channels, predict_channels
from sayagain.models.scores import score_model, uses_scores
from sayagain.models.tables import Model
from sayagain.slots.slot import Slot
from sayagain.task.schema import Task

_ACTS = {"ask", "confirm", "ask_confirm", "accept", "finish", "transfer"}
_ALL_MEDIUM = (0, 1)
"""Cuts for one bin: a value with no score is of medium confidence."""


class Rewards(NamedTuple):
    """A task's rewards, as far as the number of turns and success tell them."""

    success: float
    wrong: float
    turn: float


@dataclass(frozen=True)
class Statistics:
    form: Form
    """With `joints`, its levels are still to be cut."""
    channels: Channels
    joints: list[Array]
    """For each slot, P(bin of score, right or wrong | a value is heard). Empty if no cut is to be made."""
    bounds: Array
    """The scores at the ends of the bins."""

    def cut_at(self, scores: list[tuple[float, float]]) -> Form:
        """Return the form with each slot's own boundaries."""
        cuts = np.interp(scores, self.bounds, np.arange(len(self.bounds)))
        slots = (cut(*each) for each in zip(self.form.slots, self.joints, cuts, strict=True))
        return replace(self.form, slots=tuple(slots))


def required_slots(task: Task) -> dict[str, Slot]:
    """Return the slots that the model holds. Optional ones are never asked for, so it leaves them out."""
    return {name: slot for name, slot in task.slots.items() if not slot.optional}


def rewards_of(task: Task) -> Rewards:
    """Reduce a task's rewards to the model's.

    A wrong call counts as having one wrong value, the costliest.
    """
    reward, slots = task.reward, len(required_slots(task))
    return Rewards(
        success=reward.success + reward.completion,
        wrong=min(_wrong_rewards(task)) + reward.completion * (slots - 1) / slots,
        turn=reward.turn + reward.action + reward.second * task.nlg.seconds_per_turn,
    )


def _wrong_rewards(task: Task) -> set[float]:
    costs = (slot.wrong_cost for slot in required_slots(task).values())
    return {task.reward.wrong if cost is None else -cost for cost in costs}


def left_out(task: Task) -> list[str]:
    """List what this task says that the model cannot hold exactly."""
    reward, optional = task.reward, [name for name, slot in task.slots.items() if slot.optional]
    notes = {
        f"the acts {', '.join(sorted(task.acts - _ACTS))}": task.acts - _ACTS,
        f"the optional slots {', '.join(optional)}": optional,
        f"which value is wrong: any counts as the costliest, {min(_wrong_rewards(task)):g}": (
            len(_wrong_rewards(task)) > 1
        ),
        "the seconds that values take to say, beyond nlg.seconds_per_turn": reward.second,
        "reward.completion beyond a call's first wrong value": reward.completion,
        "when, skippable, order and distinct": task.distinct
        or task.order == "fixed"
        or any(slot.when or slot.skippable for slot in task.slots.values()),
        "reward.correction": reward.correction,
        "reward.confidence": reward.confidence,
    }
    return [note for note, applies in notes.items() if applies]


def statistics_of(task: Task) -> Statistics:
    """Derive Young's model from a task. Raises `InputError` for a search or too many slots."""
    if task.database:
        raise InputError("solve handles forms, not searches; use `sayagain train`")
    required = required_slots(task)
    check_size(len(required))

    def form(slots: list[FormSlot]) -> Form:
        return Form(tuple(slots), *rewards_of(task), acts=task.acts)

    if (levels := task.asr.levels) is not None:
        stated = form(
            [FormSlot.from_levels(name, levels, slot.must_confirm) for name, slot in required.items()]
        )
        return Statistics(stated, predict_channels(task) if task.has_values else {}, [], np.zeros(0))
    channels = predict_channels(task)
    model, names = build_model(task, channels), list(task.slots)
    bounds = score_model(task.asr, task.asr.scores).bounds if uses_scores(task.asr) else np.zeros(2)
    joints = [_joint(model, names.index(name), len(bounds) - 1) for name in required]
    slots = [_slot(task, model, name, joint) for name, joint in zip(required, joints, strict=True)]
    return Statistics(form(slots), channels, joints if len(bounds) > 2 else [], bounds)


def _joint(model: Model, slot: int, bins: int) -> Array:
    """Return P(bin, right or wrong) for a first try; what remains is lost.

    A value scores as its worst part.
    """
    right_from, heard_from = np.ones((2, bins + 1))
    for part in model.parts[model.slots[slot].first_part : model.slots[slot].end_part]:
        vocabulary = model.vocabularies[part.vocabulary[SPEECH]]
        values = model.values[vocabulary.first : vocabulary.first + vocabulary.count]
        wrong, right = vocabulary.score_chance[:, :bins] if vocabulary.scored else np.ones((2, 1))
        # A homophone comes back under another's spelling, with the score of a right result.
        spelled_right = values["sound"] == np.arange(len(values))
        right_share = values["prior"] @ ((1 - values["error"]) * spelled_right)
        heard = (1 - vocabulary.error) * right + (vocabulary.error - vocabulary.loss) * wrong
        right_from *= _from_each_bin(right_share * right)
        heard_from *= _from_each_bin(heard)
    return np.maximum(-np.diff([right_from, heard_from - right_from]).T, 0.0)


def _from_each_bin(shares: Array) -> Array:
    return np.append(shares[::-1].cumsum()[::-1], 0.0)


def _slot(task: Task, model: Model, name: str, joint: Array) -> FormSlot:
    """Return a slot's statistics with every value at medium confidence.

    The caller's tables are read at their first entry, since the model does not count prompts.
    """
    user, yes, no = model.user, task.asr.answers.said_yes, task.asr.answers.said_no
    speaks, heard = 1 - user.silent[0], min(float(joint.sum()), 1.0)
    yes_as = np.array([1 - yes.flipped - yes.lost, yes.flipped])
    no_as = np.array([no.flipped, 1 - no.flipped - no.lost])
    if_wrong = user.agrees_wrongly[0] * yes_as + (1 - user.agrees_wrongly[0]) * no_as
    corrected = user.corrects[0] * heard
    objects = user.catches_implicit[0] * (1 - (1 - no_as[1]) * (1 - corrected))
    unlevelled = FormSlot(
        name, (), (), (), (),
        explicit=Check(*(speaks * np.concatenate([yes_as, if_wrong])).tolist()),
        implicit=Check(*(speaks * np.array([1.0, 0.0, 1 - objects, objects])).tolist()),
        must_confirm=task.slots[name].must_confirm,
        lost=float(1 - speaks * heard),
        corrected=float(corrected),
    )  # fmt: skip
    return cut(unlevelled, joint.sum(axis=0, keepdims=True) + np.finfo(float).tiny, _ALL_MEDIUM)

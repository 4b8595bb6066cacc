"""A table policy in a few lines: what it does with each slot at each level, weighted by how often."""

from dataclasses import dataclass

import numpy as np

from sayagain.kernels import Array
from sayagain.mdp.form import HELD, LEVEL_NAMES, UNKNOWN, Form
from sayagain.mdp.moves import moves_of
from sayagain.mdp.table import Table, chain_of, checked_choice, visits_by_key

_WORDS = {
    "ask": "ask again",
    "confirm": "confirm",
    "ask_confirm": "confirm while asking for the next slot",
    "accept": "accept",
}
_RARE = 0.05
"""An act with a smaller share goes unmentioned."""


@dataclass(frozen=True)
class SlotSummary:
    """What is done with some slots at each level of confidence."""

    slots: tuple[str, ...]
    low: str
    medium: str
    high: str


@dataclass(frozen=True)
class Summary:
    """What a table usually does. Only the table itself is the policy."""

    order: tuple[str, ...]
    """The slots in the order in which they are usually first asked for."""
    asks_ahead: float
    """The share of plain first questions, after the opening one, put while another value is unsettled."""
    rules: tuple[SlotSummary, ...]

    def lines(self, has_scores: bool = True) -> list[str]:
        opening = f"Ask for {', then '.join(self.order)}."
        if self.asks_ahead >= _RARE:
            opening += " A doubtful value may wait until later slots are heard."
        lines = [opening]
        for rule in self.rules:
            if not has_scores:
                lines.append(f"For {', '.join(rule.slots)}, with no scores: {rule.medium}")
                continue
            lines.append(f"For {', '.join(rule.slots)}, when confidence is")
            lines += [f"  {LEVEL_NAMES[level]}: {getattr(rule, LEVEL_NAMES[level])}" for level in HELD]
        return lines


def describe(form: Form, table: Table) -> Summary:
    """Summarize a table by what it does in the keys that dialogs reach most."""
    moves = moves_of(form)
    choice = checked_choice(form, moves, table)
    visits = visits_by_key(moves, *chain_of(moves, choice)).sum(axis=1)
    keys = np.flatnonzero(visits)
    visits, levels, actions = visits[keys], moves.levels[keys], choice[keys]
    acts = np.array([action.act for action in form.actions])[actions]
    slots, others = moves.slot[actions], moves.other[actions]
    level = levels[np.arange(len(keys)), slots]
    unknown = (levels == UNKNOWN).sum(axis=1)

    asked = np.where(level == UNKNOWN, slots, others)
    earliness = [_mean(unknown, visits * (asked == slot)) for slot in range(len(form.slots))]
    order = np.argsort(np.negative(earliness), kind="stable")
    asks_ahead = _mean(np.isin(levels, HELD).sum(axis=1) > 0, visits * ((level == UNKNOWN) & (keys > 0)))

    groups: dict[tuple[tuple[str, ...], ...], list[int]] = {}
    for slot in order:
        usual = (tuple(_shares(acts, visits * ((slots == slot) & (level == held)))) for held in HELD)
        groups.setdefault(tuple(tuple(sorted(each)) for each in usual), []).append(slot)
    rules = [
        SlotSummary(
            tuple(form.slots[slot].name for slot in group),
            *(
                _phrase(acts, visits * (np.isin(slots, group) & (level == held)), unknown == 0)
                for held in HELD
            ),
        )
        for group in groups.values()
    ]
    return Summary(tuple(form.slots[slot].name for slot in order), asks_ahead, tuple(rules))


def _mean(figures: Array, weights: Array) -> float:
    return float(np.average(figures, weights=weights)) if weights.any() else 0.0


def _shares(acts: Array, weights: Array) -> dict[str, float]:
    shares = {act: _mean(acts == act, weights) for act in _WORDS}
    return {act: share for act, share in sorted(shares.items(), key=lambda item: -item[1]) if share >= _RARE}


def _phrase(acts: Array, weights: Array, all_asked: Array) -> str:
    shares = _shares(acts, weights)
    if len(shares) <= 1:
        return _WORDS[next(iter(shares))] if shares else "never acted on"
    early, late = _shares(acts, weights * ~all_asked), _shares(acts, weights * all_asked)
    if len(early) == len(late) == 1:
        return f"{_WORDS[next(iter(early))]}; with nothing left to ask, {_WORDS[next(iter(late))]}"
    return " or ".join(f"{_WORDS[act]} ({share:.0%})" for act, share in shares.items())

"""Tuning the two threshold rules, so that a learned policy is compared with the best that they can do.

Coordinate search: first settings shared by all slots, then each slot's own. Rival settings race on
the same callers, and one drops out once it is clearly behind.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from sayagain.models.scores import score_model, uses_scores
from sayagain.policy.strategy import Rule, SlotRule, Strategy
from sayagain.progress import Progress, quiet
from sayagain.simulation.simulator import Simulator, derived_seed
from sayagain.task.schema import Task

Grids = dict[str, Sequence[Any]]

_FIRST_HEAT = 1500
_HEATS = 4
"""Each has twice the callers of the one before."""
_CLEARLY = 1.5
"""Standard errors."""
_GIVING_UP = [3, 4, 6, 8, 11, 15, None]
_SURE = [0.5, 0.7, 0.8, 0.85, 0.9, 0.93, 0.95, 0.96, 0.97, 0.98, 0.985, 0.99, 0.995, 0.998, 0.999, "never"]


def tuned_rule(simulator: Simulator, name: str, progress: Progress = quiet, effort: int = 1) -> Strategy:
    """The same task always gives the same rule. `effort` multiplies the callers in each race."""
    task = simulator.task
    rule, grids = _belief_rule(task) if name == "tuned-belief" else _bands_rule(task)
    if task.acts & {"spell", "keypad"}:
        grids["switch_after"] = [0, 1, 2, 3, 4, None]
    race = _Race(simulator, name, effort)
    stages = 2 * (len(grids) + 1) + len(task.slots)
    done = iter(np.arange(stages) / stages)
    for reach in (len(_SURE), 2):
        for key, grid in grids.items():
            progress(f"Tuning {name}", next(done))
            settings = _near(rule.default, key, grid, reach)
            rule = race.winner(rule, [rule.model_copy(update={"default": each}) for each in settings])
        progress(f"Tuning {name}", next(done))
        if "greet" in task.acts:
            rule = race.winner(rule, [rule.model_copy(update={"greet": not rule.greet})])
    for slot in task.slots if len(task.slots) > 1 else ():
        progress(f"Tuning {name}", next(done))
        for key in sorted(grids.keys() - {"give_up_after"}):
            settings = _near(
                rule.slots.get(slot, rule.default), key, grids[key], 2 if key == "accept_from" else 1
            )
            rule = race.winner(
                rule, [rule.model_copy(update={"slots": rule.slots | {slot: each}}) for each in settings]
            )
    return Strategy(name=name, rule=rule)


def starting_rule(task: Task) -> Rule:
    """A fair guess at `tuned-belief`."""
    greets = "greet" in task.acts and len(task.slots) > 2
    return Rule(
        holds="likeliest",
        greet=greets,
        default=SlotRule(reject_below=0.5, accept_from=0.98, give_up_after=11),
    )


def _belief_rule(task: Task) -> tuple[Rule, Grids]:
    grids: Grids = {"accept_from": _SURE, "reject_below": [None, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.95]}
    if "ask_confirm" in task.acts and len(task.slots) > 1:
        grids["implicit_from"] = _SURE
    return starting_rule(task), grids | {"give_up_after": _GIVING_UP}


def _bands_rule(task: Task) -> tuple[Rule, Grids]:
    edges = score_model(task.asr, task.asr.scores, 0.5).bounds[1:-1].tolist() if uses_scores(task.asr) else []
    grids: Grids = {
        "accept_from": ["always", *edges, "never"],
        "reject_below": [None, *edges],
        "give_up_after": _GIVING_UP,
    }
    return Rule(
        holds="last_not_refused", greet=starting_rule(task).greet, default=SlotRule(give_up_after=11)
    ), grids


def _near(rule: SlotRule, key: str, grid: Sequence[Any], reach: int) -> Iterator[SlotRule]:
    here = grid.index(getattr(rule, key))
    for position, value in enumerate(grid):
        if 0 < abs(position - here) <= reach:
            yield rule.model_copy(update={key: value})


class _Race:
    def __init__(self, simulator: Simulator, name: str, effort: int) -> None:
        self.simulator, self.seed = simulator, derived_seed(0, name)
        self.first_heat = round(_FIRST_HEAT * effort * simulator.thrift)
        # Where the tracker decides, its expectation has the outcome's mean and far less noise.
        self.reward = "believed_reward" if name == "tuned-belief" else "reward"
        self.known: dict[tuple[str, int], np.ndarray] = {}

    def winner(self, holder: Rule, rivals: list[Rule]) -> Rule:
        """The holder stays unless a rival is ahead by more than a standard error."""
        rules = [holder, *rivals]
        rewards = np.zeros((len(rules), 0))
        for heat in range(_HEATS):
            if len(rules) == 1:
                return holder
            rewards = np.hstack([rewards, self._rewards(rules, heat)])
            behind = rewards[rewards.mean(axis=1).argmax()] - rewards
            alive = behind.mean(axis=1) <= _CLEARLY * behind.std(axis=1) / np.sqrt(rewards.shape[1])
            # A rival that acts as the holder does, or as one before it does, need not run.
            alive &= np.isin(np.arange(len(rules)), np.unique(rewards.sum(axis=1), return_index=True)[1])
            if alive.sum() == 1 and not alive[0]:
                return rules[int(alive.argmax())]
            alive[0] = True
            rules, rewards = [rule for rule, kept in zip(rules, alive, strict=True) if kept], rewards[alive]
        gains = rewards - rewards[0]
        return rules[int((gains.mean(axis=1) - gains.std(axis=1) / np.sqrt(gains.shape[1])).argmax())]

    def _rewards(self, rules: list[Rule], heat: int) -> np.ndarray:
        keys = [(rule.model_dump_json(), heat) for rule in rules]
        new = {key: rule for key, rule in zip(keys, rules, strict=True) if key not in self.known}
        players = [self.simulator.player(Strategy(name="", rule=rule)) for rule in new.values()]
        count = self.first_heat << heat
        chunks = list(self.simulator.run(players, count, self.seed, first=count - self.first_heat, stay=True))
        for position, key in enumerate(new):
            self.known[key] = np.concatenate(
                [each[position].results[self.reward] for each in chunks], dtype=np.float32
            )
        return np.array([self.known[key] for key in keys])

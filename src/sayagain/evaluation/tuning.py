"""Tunes the two threshold rules, so that a learned policy is compared with the best that they can do.

The search changes one setting at a time: first those that all slots share, then each slot's own.
It cannot get from confirming each value to accepting them all and reading back, since every step
between the two loses. So `tuned-bands` is tuned roughly from several starts, and the best goes on.
"""

import math
from typing import Any

from sayagain.evaluation.racing import HEATS, Race
from sayagain.evaluation.rule_settings import nearby, other_habits, setting_grids, slot_rule
from sayagain.policy.strategy import FIXED_RULES, Rule, SlotRule, Strategy
from sayagain.progress import Progress, quiet
from sayagain.simulation.simulator import Simulator, derived_seed
from sayagain.task.schema import Task

USUAL_GIVE_UP_AFTER = 11
"""How many prompts about a slot a rule allows before it has been tuned."""
_ROUGH_HEATS = 3
_SCREENING_HEATS = 5
"""A rule on scores has noisy rewards, so a slot's settings get this many heats, and then only the best."""
_FINE_PASSES = 3
"""A pass that changes nothing ends the search sooner."""
_NEAR = 2
"""How many places along its grid a fine pass may move a setting."""


def tuned_rule(simulator: Simulator, name: str, progress: Progress = quiet, effort: int = 1) -> Strategy:
    """Tune `tuned-bands` or `tuned-belief` for the simulator's task, which always gives the same rule.

    `effort` multiplies the callers in each race.
    """
    task, stage = simulator.task, f"Tuning {name}"
    starts = _starts_by_score(task) if name == "tuned-bands" else [starting_rule(task)]
    race = Race(simulator, starts[0], derived_seed(0, name), effort)
    progress(stage, 0.0)
    first, *others = (_tune_shared(race, task, start, math.inf, _ROUGH_HEATS) for start in starts)
    rule = race.winner(first, others)
    for done in range(_FINE_PASSES):
        progress(stage, 0.2 + 0.4 * done / _FINE_PASSES)
        before, rule = rule, _tune_shared(race, task, rule, _NEAR, HEATS)
        if rule == before:
            break
    for done, slot in enumerate(task.slots if len(task.slots) > 1 else ()):
        progress(stage, 0.6 + 0.4 * done / len(task.slots))
        rule = _tune_slot(race, task, rule, slot)
    if name == "tuned-bands":
        fixed = [each for each in FIXED_RULES.values() if "read_back" in task.acts or not each.read_back]
        rule = race.winner(rule, fixed)
    return Strategy(name=name, rule=rule)


def starting_rule(task: Task) -> Rule:
    """Return a fair guess at `tuned-belief`."""
    greets = "greet" in task.acts and len(task.slots) > 2
    return Rule(
        holds="likeliest",
        greet=greets,
        default=SlotRule(reject_below=0.5, accept_from=0.98, give_up_after=USUAL_GIVE_UP_AFTER),
    )


def _starts_by_score(task: Task) -> list[Rule]:
    """Return a rule for each way to check values that the task allows: outright, in passing, at the end."""

    def start(read_back: bool = False, **thresholds: Any) -> Rule:
        default = SlotRule(give_up_after=USUAL_GIVE_UP_AFTER, **thresholds)
        return Rule(greet=starting_rule(task).greet, read_back=read_back, default=default)

    starts, may_read_back = [start()], "read_back" in task.acts
    if "implicit_from" in setting_grids(task, starts[0]):
        starts.append(start(read_back=may_read_back, implicit_from="always"))
    if may_read_back:
        starts.append(start(read_back=True, accept_from="always"))
    return starts


def _tune_shared(race: Race, task: Task, rule: Rule, reach: float, heats: int) -> Rule:
    """Try each setting that all slots share, and then each habit."""
    for key, grid in setting_grids(task, rule).items():
        rivals = [
            rule.model_copy(update={"default": each}) for each in nearby(rule.default, key, grid, reach)
        ]
        rule = race.winner(rule, rivals, heats=heats)
    for key, other in other_habits(task, rule).items():
        if (key, rule.holds) != ("read_back", "likeliest"):  # `tuned-belief` is defined without one
            rule = race.winner(rule, [rule.model_copy(update={key: other})], heats=heats)
    return rule


def _tune_slot(race: Race, task: Task, rule: Rule, slot: str) -> Rule:
    """Try each setting of one slot, but for when to give up, which too few calls bear on."""
    heats = HEATS if rule.holds == "likeliest" else _SCREENING_HEATS
    for key, grid in setting_grids(task, rule).items():
        if key != "give_up_after":
            settings = nearby(slot_rule(rule, slot), key, grid, _NEAR if key == "accept_from" else 1)
            rivals = [rule.model_copy(update={"slots": rule.slots | {slot: each}}) for each in settings]
            rule = race.winner(rule, [race.winner(rule, rivals, heats)])
    return rule

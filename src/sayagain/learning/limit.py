"""The best policy under a limit on wrong values, and the trade between wrong values and call length.

A limit is met by a penalty on each wrong call, on top of the task's own cost (a Lagrange multiplier).
The strategy carries the penalty, so the task, and every reward reported, stay the user's.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from sayagain.errors import InputError
from sayagain.evaluation.contenders import RULES, contender
from sayagain.inputs.text import number, quoted
from sayagain.learning.learned import Learned
from sayagain.policy.strategy import Strategy
from sayagain.progress import Progress, meanwhile, quiet
from sayagain.runtime.policy import Policy
from sayagain.simulation.outcome import SUCCESS, WRONG
from sayagain.simulation.simulator import Simulator, derived_seed
from sayagain.task.schema import Task

LEAST_LIMIT = 2e-5
"""The most callers that are simulated for a check cannot show that a lower one holds."""
_TRAININGS = 4
_NEARBY = (0.5, 0.7, 1.0, 1.4, 2.0, 3.0, 5.0)
"""The factors of caution that each trained strategy is tried with."""
_MOST_STEP = 30.0
"""From one training to the next, the cost of a wrong value rises by at most this factor."""
_AIM = 0.8
"""The next training aims at this share of the limit, to leave room for the margin."""
_MARGIN = 3.5
"""A strategy must clear the limit by this many standard errors, since the luckiest of several is kept."""
_WRONG_CALLS = 500
"""A check takes as many callers as would give this many wrong calls at the limit."""
_FEWEST_CALLERS, _MOST_CALLERS = 100_000, 2_000_000
_SERVED = 0.5
"""A policy must keep this share of the successes that there are without a limit."""
_AMBIGUOUS_FROM = 0.25
"""A limit this high with no % sign is refused, since it may have been meant as a percentage."""


class _Check(NamedTuple):
    wrong: float
    success: float
    reward: float
    holds: bool


def as_limit(given: float | str) -> float:
    """Read a limit such as 0.005 or "0.5%" as a share of calls."""
    share = given
    if isinstance(given, str):
        found = next((each for mark in ".," if (each := number(given, mark)) is not None), math.nan)
        if "%" not in given and _AMBIGUOUS_FROM <= found < 100:
            raise InputError(
                f"the limit {quoted(given)} may be a share or a percentage; write it with a % sign"
            )
        share = found
    if not 0 <= float(share) <= 1:
        raise InputError(f"the limit on wrong values is a share such as 0.5% or 0.005, not {quoted(given)}")
    if float(share) < LEAST_LIMIT:
        raise InputError(
            f"no policy exists that can be shown to keep wrong values to {_percent(float(share))} of calls; "
            f"the lowest limit that simulation can check is {_percent(LEAST_LIMIT)}"
        )
    return float(share)


def with_caution(task: Task, strategy: Strategy, caution: float) -> Strategy:
    """Return the strategy with a penalty that makes a wrong value seem `caution` times as costly."""
    stake = _least_stake(task)
    return strategy.model_copy(update={"penalty": caution * (stake + strategy.penalty) - stake})


def penalized(simulator: Simulator, penalty: float) -> Simulator:
    """Return a simulator of the same callers, in which every wrong call costs `penalty` more."""
    if penalty == 0:
        return simulator
    task = simulator.task
    slots = {
        name: slot
        if slot.wrong_cost is None
        else slot.model_copy(update={"wrong_cost": slot.wrong_cost + penalty})
        for name, slot in task.slots.items()
    }
    reward = task.reward.model_copy(update={"wrong": task.reward.wrong - penalty})
    return Simulator(
        task.model_copy(update={"slots": slots, "reward": reward}), simulator.channels, simulator.workers
    )


def rules_under(simulator: Simulator, penalty: float, progress: Progress = quiet) -> dict[str, Policy]:
    """Give the built-in rules for the simulator's task, tuned and run with the penalty."""
    wary, quicker = penalized(simulator, penalty), "tuned-belief"
    with meanwhile(partial(contender, wary, quicker)) as tuning:  # either search alone leaves cores idle
        strategies = {
            name: (tuning.result() if name == quicker else contender(wary, name, progress)).strategy
            for name in RULES
        }
    return {
        name: Policy(simulator.task, simulator.channels, strategy.model_copy(update={"penalty": penalty}))
        for name, strategy in strategies.items()
    }


def learn_within(
    simulator: Simulator,
    learn: Callable[[Simulator], Learned],
    limit: float,
    seed: int,
    progress: Progress = quiet,
) -> Learned:
    """Train at a few penalties, vary each result, and keep the best that clears the limit by a margin."""
    task, stake, penalty = simulator.task, _least_stake(simulator.task), 0.0
    passed: list[tuple[float, Learned]] = []
    fewest_wrong, usual_success = 1.0, None
    for _ in range(_TRAININGS):
        learned = learn(penalized(simulator, penalty))
        trained = learned.strategy.model_copy(update={"penalty": penalty})
        progress("Checking the limit", 0.0)
        plain = _check(simulator, trained, limit, seed)
        if usual_success is None:
            if plain.holds:
                return learned
            usual_success = plain.success
        cautions = [each for each in _NEARBY if each == 1 or (each < 1) == plain.holds]
        cleared = math.inf
        for caution in cautions:
            strategy = with_caution(task, trained, caution)
            if strategy.penalty < 0:
                continue
            check = plain if caution == 1 else _check(simulator, strategy, limit, seed)
            if check.success < _SERVED * usual_success:
                break
            fewest_wrong = min(fewest_wrong, check.wrong)
            if check.holds:
                passed.append((check.reward, learned._replace(strategy=strategy)))
                cleared = caution
                break
        if penalty > 0 and _NEARBY[0] < cleared <= 2:
            break
        # Wrong values fall about as fast as the stake rises.
        step = float(np.clip(plain.wrong / (_AIM * limit), 1 / 3, _MOST_STEP))
        if plain.success < _SERVED * usual_success:
            step = 1 / 3
        penalty = max((stake + penalty) * step - stake, penalty / 3)
    if not passed:
        raise InputError(
            f"no policy exists, as far as training can tell, that keeps wrong values to {_percent(limit)} of "
            f"calls and still serves most callers; the fewest reached was {_percent(fewest_wrong)}, and a "
            "limit needs a margin above that. Raise the limit, or allow `spell`, `keypad` or more turns"
        )
    return max(passed, key=lambda pair: pair[0])[1]


def _check(simulator: Simulator, strategy: Strategy, limit: float, seed: int) -> _Check:
    """Test a strategy against the limit on callers of its own, and stop early once it has plainly failed."""
    callers = int(np.clip(_WRONG_CALLS / limit, _FEWEST_CALLERS, _MOST_CALLERS))
    count, wrong, success, reward = 0, 0, 0, 0.0
    for (chunk,) in simulator.run([simulator.player(strategy)], callers, derived_seed(seed, "limit")):
        outcomes = chunk.results["outcome"]
        count, reward = count + len(outcomes), reward + float(chunk.results["reward"].sum())
        wrong, success = wrong + int((outcomes == WRONG).sum()), success + int((outcomes == SUCCESS).sum())
        if wrong > limit * count + _MARGIN * math.sqrt(limit * count) and wrong >= 30:
            break
    holds = wrong <= limit * count - _MARGIN * math.sqrt(limit * (1 - limit) * count)
    return _Check(wrong / count, success / count, reward / count, holds)


def _least_stake(task: Task) -> float:
    """Give what the cheapest wrong value loses against a success."""
    costs = [
        -task.reward.wrong if slot.wrong_cost is None else slot.wrong_cost for slot in task.slots.values()
    ]
    return max(task.reward.success + task.reward.completion + min(costs), abs(task.reward.turn), 1e-6)


def _percent(share: float) -> str:
    return f"{100 * share:.3g}%"

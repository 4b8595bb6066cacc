"""Finds the best of several rules with few simulated calls.

The rules meet the same callers in heats, each of which doubles the callers met so far. A rule drops
out once it is clearly behind, so most of the calls go to the few that are hard to tell apart.
"""

from collections.abc import Sequence

import numpy as np

from sayagain.kernels import Array
from sayagain.policy.strategy import Rule, Strategy
from sayagain.simulation.simulator import Simulator

HEATS = 7
_TURNS_IN_FIRST_HEAT = 3_000
"""A budget in turns, so that long calls cost no more, and not in seconds, so that results repeat."""
_PILOT_CALLERS = 100
_FEWEST_TURNS = 3.0
"""Starting and ending a call take time too, so none counts as shorter than this."""
_CLEARLY, _SURELY = 1.5, 3.0
"""A rival drops out at the first of these many standard errors behind, and the holder at the second."""
_NEGLIGIBLE = 0.002
"""A gain below this share of the standard deviation of a call's reward is not worth more callers."""


class Race:
    """Callers for rules of one kind to compete on. No rule's call is simulated twice."""

    def __init__(self, simulator: Simulator, usual: Rule, seed: int, effort: int = 1) -> None:
        """Size the heats by how long calls are under the `usual` rule."""
        self._simulator, self._seed = simulator, seed
        pilot = simulator.play(simulator.player(Strategy(name="", rule=usual)), _PILOT_CALLERS, seed=seed)
        turns = max(float(pilot.results["turns"].mean()), _FEWEST_TURNS)
        self._first_heat = round(effort * _TURNS_IN_FIRST_HEAT / turns)
        # Where the tracker decides, its expectation has the outcome's mean and far less noise.
        self._reward = "believed_reward" if usual.holds == "likeliest" else "reward"
        self._known: dict[tuple[str, int], Array] = {}

    def winner(self, holder: Rule, rivals: Sequence[Rule], heats: int = HEATS) -> Rule:
        """Return the best rule. `holder`, the best so far, stays unless a rival leads by a standard error."""
        rules = [holder, *(each for each in rivals if each != holder)]
        rewards = np.zeros((len(rules), 0))
        for heat in range(heats):
            if len(rules) == 1:
                return holder
            rewards = np.hstack([rewards, self._heat(rules, heat)])
            running = _still_running(rewards)
            if running.sum() == 1:
                return rules[int(running.argmax())]
            running[0] = True
            rules, rewards = [rules[each] for each in np.flatnonzero(running)], rewards[running]
        return rules[_surest_lead(rewards)]

    def _heat(self, rules: list[Rule], heat: int) -> Array:
        """Return the rewards in one heat, as [rule, caller]."""
        keys = [(rule.model_dump_json(), heat) for rule in rules]
        new = {key: rule for key, rule in zip(keys, rules, strict=True) if key not in self._known}
        players = [self._simulator.player(Strategy(name="", rule=rule)) for rule in new.values()]
        end = self._first_heat << heat
        first = end // 2 if heat else 0
        groups = self._simulator.run(players, end - first, self._seed, first=first, stay=True)
        for key, own in zip(new, zip(*groups, strict=True), strict=True):
            self._known[key] = np.concatenate([each.results[self._reward] for each in own], dtype=np.float32)
        return np.array([self._known[key] for key in keys])


def _surest_lead(rewards: Array) -> int:
    """Return the row whose lead over the first row is greatest once a standard error is taken off."""
    lead, error = _leads(rewards, over=0)
    return int((lead - error).argmax())


def _still_running(rewards: Array) -> Array:
    """Mark the rules that may yet prove the best. The first row is the holder's."""
    lead, error = _leads(rewards, over=int(rewards.mean(axis=1).argmax()))
    gain, gain_error = _leads(rewards, over=0)
    # Rules that have acted alike so far may yet differ on a rare call, so allow for one.
    best_case = gain + _CLEARLY * gain_error + np.ptp(rewards[0]) / rewards.shape[1]
    running = (lead + _CLEARLY * error >= 0) & (best_case > _NEGLIGIBLE * rewards[0].std())
    running[0] = lead[0] + _SURELY * error[0] >= 0 or not running[1:].any()
    return running


def _leads(rewards: Array, over: int) -> tuple[Array, Array]:
    """Return each row's mean lead over one of them, and its standard error."""
    differences = rewards - rewards[over]
    return differences.mean(axis=1), differences.std(axis=1) / np.sqrt(rewards.shape[1])

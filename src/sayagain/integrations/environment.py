"""The simulator as Gymnasium environments, single and vector. See docs/research.md."""

from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import Env, spaces
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from sayagain.evaluation.functions import outside_stepper
from sayagain.kernels import Array
from sayagain.policy.actions import label
from sayagain.policy.observation import observation_names
from sayagain.simulation.outcome import ONGOING, SIMULATED_OUTCOMES
from sayagain.simulation.simulator import Simulator
from sayagain.simulation.stepping import BEGIN, WAIT, Stepper
from sayagain.task.load import as_task
from sayagain.task.schema import Task

Info = dict[str, Any]
_OUTCOME_NAMES = np.array([*SIMULATED_OUTCOMES, ""], dtype=object)
"""Indexed by outcome. The last is for a call that is still going on."""


class DialogVectorEnv(VectorEnv):
    """Many calls in one compiled step. The step after a call's end ignores its action and begins another.

    An action that the mask forbids changes nothing, costs a turn's reward and sets `info["illegal"]`.
    A call is truncated after `max_episode_steps`, which by default only such actions can reach.
    """

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP, "render_modes": []}  # noqa: RUF012

    def __init__(
        self,
        task: Task | str | Path,
        num_envs: int = 1,
        max_episode_steps: int | None = None,
        render_mode: str | None = None,
    ) -> None:
        if render_mode is not None:
            raise ValueError("a call cannot be rendered, so render_mode must be None")
        if num_envs < 1:
            raise ValueError("num_envs must be at least 1")
        self.task, self.num_envs = as_task(task), num_envs
        self._stepper: Stepper = outside_stepper(Simulator(self.task), num_envs)
        self.action_names = tuple(map(label, self._stepper.steps))
        self.observation_names = observation_names(self.task.slots)
        self.single_action_space: spaces.Discrete = spaces.Discrete(len(self.action_names))
        self.single_observation_space = spaces.Box(0.0, 1.0, (len(self.observation_names),), np.float32)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        # Between two turns, each slot can be accepted once and the database queried once.
        self._most_steps = max_episode_steps or (self.task.turn_limit + 1) * (len(self.task.slots) + 2)
        self._steps, self._over = np.zeros(num_envs, np.int64), np.zeros(num_envs, bool)
        self._callers_seed: int | None = None
        self._begun, self._everywhere = 0, np.broadcast_to(True, num_envs)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        """Begin a new call in every row, or only in those that `options["reset_mask"]` marks."""
        mask = np.asarray((options or {}).get("reset_mask", self._everywhere))
        if mask.shape != (self.num_envs,) or mask.dtype != bool or not mask.any():
            raise ValueError(f"reset_mask must be {self.num_envs} booleans, of which at least one is true")
        if self._callers_seed is None and not mask.all():
            raise ResetNeeded("call reset with no reset_mask first")
        super().reset(seed=seed)
        # Drawn, so that training with a seed does not meet the callers that `evaluate` has for it.
        self._callers_seed, self._begun = int(self.np_random.integers(2**63)), 0
        self._advance(np.full(self.num_envs, WAIT), np.flatnonzero(mask), self._callers_seed)
        self._over[mask] = self._stepper.board.ended[mask]
        return self._stepper.board.observations.copy(), self._info(mask.copy())

    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, Info]:
        if self._callers_seed is None:
            raise ResetNeeded("call reset before step")
        board, actions = self._stepper.board, np.asarray(actions)
        if actions.shape != board.actions.shape or actions.dtype.kind not in "iu":
            raise ValueError(f"expected {self.num_envs} whole numbers as actions")
        if actions.min() < 0 or actions.max() >= len(self.action_names):
            raise ValueError(f"actions are numbers from 0 to {len(self.action_names) - 1}")
        self._steps += 1
        self._advance(actions, np.flatnonzero(self._over), self._callers_seed)
        truncated = (self._steps >= self._most_steps) & ~board.ended
        self._over = board.ended | truncated
        rewards = board.rewards + board.illegal * (self.task.reward.turn + self.task.reward.action)
        return board.observations.copy(), rewards, board.ended.copy(), truncated, self._info(self._everywhere)

    def _advance(self, actions: Array, fresh: Array, seed: int) -> None:
        """Begin a call in each of the `fresh` rows, and take the actions in the others."""
        board = self._stepper.board
        board.actions[:] = actions
        board.actions[fresh], board.callers[fresh] = BEGIN, self._begun + np.arange(len(fresh))
        self._begun += len(fresh)
        self._steps[fresh] = 0
        self._stepper.step(seed)

    def _info(self, rows: Array) -> Info:
        board, outcomes = self._stepper.board, self._stepper.calls.results["outcome"]
        info = {"action_mask": board.masks.view(np.int8).copy(), "illegal": board.illegal.copy()}
        if len(board.states):
            info["state"] = board.states.copy()
        info |= {f"_{key}": rows for key in info}
        return info | {"outcome": _OUTCOME_NAMES[outcomes], "_outcome": rows & (outcomes != ONGOING)}


class DialogEnv(Env):
    """One call at a time, with the same rules as the vector environment."""

    def __init__(self, task: Task | str | Path, render_mode: str | None = None) -> None:
        self._calls = DialogVectorEnv(task, render_mode=render_mode)
        self.task = self._calls.task
        self.action_names, self.observation_names = self._calls.action_names, self._calls.observation_names
        self.action_space = self._calls.single_action_space
        self.observation_space = self._calls.single_observation_space
        self._is_over = True

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        super().reset(seed=seed)
        self._calls.np_random, self._is_over = self.np_random, False
        observations, info = self._calls.reset()
        return observations[0], _single(info)

    def step(self, action: Any) -> tuple[Array, float, bool, bool, Info]:
        if self._is_over:
            raise ResetNeeded("no call is in progress; call reset")
        observations, rewards, terminated, truncated, info = self._calls.step([action])
        self._is_over = bool(terminated[0] or truncated[0])
        return observations[0], float(rewards[0]), bool(terminated[0]), bool(truncated[0]), _single(info)


def _single(info: Info) -> Info:
    return {
        key: rows[0] if rows.ndim > 1 else rows.item(0)
        for key, rows in info.items()
        if not key.startswith("_") and info[f"_{key}"][0]
    }

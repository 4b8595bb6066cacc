"""Finished dialogs as learners see them, whether a simulator, a model or live calls supplied them."""

from typing import NamedTuple

import numpy as np

from sayagain.kernels import Array


class Episodes(NamedTuple):
    """The steps of many episodes, end to end. An episode's last step is followed by nothing."""

    state: Array
    """Each step's row of the Q table (int32)."""
    action: Array
    """Its column (int32)."""
    reward: Array
    """What followed it (float64). The last step's includes the reward for the outcome."""
    greedy: Array
    """Whether no allowed action had a higher Q when it was chosen (bool)."""
    starts: Array
    """Where each episode's steps begin, and at last where they end (int64)."""

    def totals(self) -> Array:
        """Return each episode's whole reward."""
        return np.diff(np.concatenate([[0.0], self.reward.cumsum()])[self.starts])

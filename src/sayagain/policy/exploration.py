"""Choosing among the allowed actions from one row of Q, given a uniform number below 1.

`allowed` marks at least one action, and every action that it marks has a finite Q.
"""

import math
from typing import NamedTuple

from sayagain.kernels import Array, kernel


class Exploration(NamedTuple):
    """Softmax if `temperature` is above 0, and otherwise ε-soft. The default is greedy."""

    epsilon: float = 0.0
    temperature: float = 0.0


@kernel
def greedy(q_row: Array, allowed: Array) -> int:
    """Pick the first allowed action with the highest Q."""
    best = -1
    for action in range(len(q_row)):
        if allowed[action] and (best < 0 or q_row[action] > q_row[best]):
            best = action
    return best


@kernel
def epsilon_soft(q_row: Array, allowed: Array, epsilon: float, draw: float) -> int:
    """Pick any allowed action with probability ε, and otherwise the greedy one (Young's eq. 5.2)."""
    if draw < epsilon:
        count = 0
        for action in range(len(q_row)):
            count += int(allowed[action])
        remaining = draw / epsilon * count
        for action in range(len(q_row)):
            remaining -= int(allowed[action])
            if remaining < 0:
                return action
    return greedy(q_row, allowed)


@kernel
def softmax(q_row: Array, allowed: Array, temperature: float, draw: float) -> int:
    """Pick each allowed action in proportion to exp(Q / temperature)."""
    best = greedy(q_row, allowed)
    total = 0.0
    for action in range(len(q_row)):
        if allowed[action]:
            total += math.exp((q_row[action] - q_row[best]) / temperature)
    remaining = draw * total
    for action in range(len(q_row)):
        if allowed[action]:
            remaining -= math.exp((q_row[action] - q_row[best]) / temperature)
            if remaining < 0:
                return action
    return best


@kernel
def explore(q_row: Array, allowed: Array, exploration: Exploration, draw: float) -> tuple[int, bool]:
    """Pick an action, and tell whether it is as good as the greedy one."""
    if exploration.temperature > 0:
        action = softmax(q_row, allowed, exploration.temperature, draw)
    else:
        action = epsilon_soft(q_row, allowed, exploration.epsilon, draw)
    return action, q_row[action] >= q_row[greedy(q_row, allowed)]

"""The agent's acts, as the numbers that kernels use."""

from collections.abc import Iterable
from typing import Literal

ActName = Literal[
    "greet", "ask", "confirm", "ask_confirm", "read_back", "choose", "spell", "keypad", "ask_open",
    "ground", "query", "relax", "accept", "finish", "transfer",
]  # fmt: skip

# fmt: off
NAMES: tuple[ActName, ...] = (
    "greet", "ask", "ask", "ask_open", "spell", "keypad", "confirm", "ask_confirm", "read_back",
    "choose", "ground", "relax", "query", "accept", "finish", "transfer",
)
(
    GREET, ASK, ASK_PIECE, ASK_OPEN, ASK_SPELLING, ASK_KEYPAD, CONFIRM, ASK_CONFIRM, READ_BACK,
    CHOOSE, GROUND, RELAX, QUERY, ACCEPT, FINISH, TRANSFER,
) = range(len(NAMES))
# fmt: on
ACTS = len(NAMES)
FIRST_SILENT = QUERY
"""Acts from this one on take no turn."""


def act_set(acts: Iterable[int]) -> int:
    return sum(1 << act for act in set(acts))


def acts_named(names: Iterable[str]) -> int:
    wanted = set(names)
    return act_set(act for act, name in enumerate(NAMES) if name in wanted)

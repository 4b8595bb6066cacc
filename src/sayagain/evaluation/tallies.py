"""What can be counted in a call without knowing what the caller wanted, in logged and in simulated calls."""

from collections.abc import Sequence
from typing import NamedTuple, get_args

import numpy as np

from sayagain.acts import CHOOSE, GREET
from sayagain.dialog.exchange import Reply
from sayagain.evaluation.contenders import player_for
from sayagain.kernels import Array
from sayagain.language.meaning import FAINT
from sayagain.progress import Progress
from sayagain.runtime.policy import Policy
from sayagain.runtime.records import CallRecord, Outcome
from sayagain.simulation.loop import ENDED
from sayagain.simulation.outcome import ABANDONED, SUCCESS, TRANSFERRED, WRONG
from sayagain.simulation.simulator import Chunk, Simulator, derived_seed
from sayagain.task.schema import Task

OUTCOMES: tuple[str, ...] = get_args(Outcome)
OF_A_CALL = (*OUTCOMES, "turns")
OF_A_SLOT = ("prompts", "corrections", "misses")
"""Prompts about it that got a reply; noes to its value; and questions about it that brought no value."""
_CHUNKS, _CALLS_A_CHUNK = 96, 500


class Figure(NamedTuple):
    name: str
    slot: str | None = None


def figures_of(task: Task) -> list[Figure]:
    """List the columns of a table of tallies, which has a row for each call."""
    return [*map(Figure, OF_A_CALL), *(Figure(name, slot) for slot in task.slots for name in OF_A_SLOT)]


def logged_tallies(call: CallRecord, slots: Sequence[str]) -> list[float]:
    turns = [turn for turn in call.turns if _is_simulated(turn.heard)]
    counts = {name: [0.0] * len(OF_A_SLOT) for name in slots}
    for turn in turns:
        move, is_no = turn.move, turn.heard.answer is False
        named = {each.slot for each in turn.heard.mentions if not each.denied and each.trust >= FAINT}
        named |= {each.slot for each in turn.heard.unavailable}
        denied = {mention.slot for mention in turn.heard.mentions if mention.denied}
        for name in {*move.asks, *move.reads} & counts.keys():
            is_refused = is_no and name in move.reads and (len(move.reads) == 1 or name in named | denied)
            own = 1, is_refused, name in move.asks and name not in named and move.act != "choose"
            counts[name] = [count + more for count, more in zip(counts[name], own, strict=True)]
    outcomes = (float(call.outcome == outcome) for outcome in OUTCOMES)
    return [*outcomes, len(turns), *(count for own in counts.values() for count in own)]


def _is_simulated(reply: Reply) -> bool:
    """Tell whether a reply is one that simulated callers give. They never wait, or need narrowing down."""
    is_waiting = reply.request == "wait" and reply.is_only_a_request
    return not is_waiting and (bool(reply.mentions) or all(each.is_definite for each in reply.unavailable))


def simulated_tallies(policy: Policy, seed: int, progress: Progress) -> Array:
    """Simulate the callers and the recognizer that a policy expects, and count as `logged_tallies` does."""
    simulator = Simulator(policy.task, policy.channels)
    simulator.warm_up(progress)
    player, slots = player_for(simulator, policy), len(policy.task.slots)
    room = _CALLS_A_CHUNK * (policy.task.turn_limit + 1) * slots

    def play(number: int) -> Array:
        keys = {"seed": derived_seed(seed, "monitoring"), "first": number * _CALLS_A_CHUNK}
        return _tallies_of(simulator.play(player, _CALLS_A_CHUNK, visits=room, **keys), slots)

    chunks = []
    for number, rows in enumerate(simulator.map(play, range(_CHUNKS))):
        progress("Simulating calls", number / _CHUNKS)
        chunks.append(rows)
    return np.concatenate(chunks)


def _tallies_of(chunk: Chunk, slots: int) -> Array:
    outcome, visits = chunk.results["outcome"], chunk.visits
    visits = visits[visits["is_answered"] & ~np.isin(visits["act"], (GREET, ENDED))]
    is_missed = visits["is_asked"] & ~visits["is_named"] & (visits["act"] != CHOOSE)
    cells, size = visits["call"] * slots + visits["slot"], len(outcome) * slots
    by_slot = [np.bincount(cells, counted, size) for counted in (None, visits["is_refused"], is_missed)]
    by_call = np.isin(outcome, (SUCCESS, WRONG)), outcome == TRANSFERRED, outcome == ABANDONED
    return np.column_stack(
        [*by_call, chunk.results["turns"], np.stack(by_slot, axis=1).reshape(len(outcome), -1)]
    ).astype(np.float32)

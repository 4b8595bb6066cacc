"""Carrying a policy over to an edited task, with no training."""

from functools import lru_cache
from pathlib import Path

from sayagain.errors import InputError
from sayagain.models.recognizer import predict_channels
from sayagain.policy.file import Lineage, parse_policy
from sayagain.policy.strategy import Strategy
from sayagain.runtime.policy import Policy, as_policy
from sayagain.task.load import TaskSource, as_task
from sayagain.task.schema import Task

_REMEMBERED = 1000
"""A call that was saved more updates ago than this no longer resumes."""


def update(policy: Policy | str | Path, task: TaskSource) -> Policy:
    """Return a policy that acts as `policy` does, for an edited `task`, and that resumes its saved calls.

    Raises `InputError` if either cannot be read, or if the policy is a table and the slots have changed.
    """
    earlier, task = as_policy(policy), as_task(task)
    if earlier.strategy.table and not task.asr.boundaries:  # a table's levels mean nothing without them
        asr = task.asr.model_copy(update={"boundaries": earlier.task.asr.boundaries})
        task = task.model_copy(update={"asr": asr})
    lineage = Lineage(
        replaces=(*earlier.lineage.replaces, earlier.fingerprint)[-_REMEMBERED:],
        numbering=_without_other_columns(earlier).file_text() if earlier.version == 1 else "",
    )
    return Policy(task, predict_channels(task), _suited(earlier.strategy, task), lineage=lineage).prepare()


@lru_cache(2)
def predecessor_of(policy: Policy) -> Policy:
    """Return the policy of version 1 that one was updated from."""
    return Policy(*parse_policy(policy.lineage.numbering.encode(), Path("lineage.numbering")))


def _suited(strategy: Strategy, task: Task) -> Strategy:
    if strategy.table and list(strategy.table.slots) != list(task.slots):
        slots = ", ".join(strategy.table.slots)
        raise InputError(
            f"the policy is a table for the slots {slots}, so with others it must be trained again"
        )
    slots_rules = {name: rule for name, rule in strategy.rule.slots.items() if name in task.slots}
    return strategy.model_copy(update={"rule": strategy.rule.model_copy(update={"slots": slots_rules})})


def _without_other_columns(policy: Policy) -> Policy:
    """Leave out the columns of a database that are no slots, which the edited task may no longer show."""
    task = policy.task
    if task.database:
        records = tuple({name: record[name] for name in task.slots} for record in task.database.records)
        task = task.model_copy(update={"database": task.database.model_copy(update={"records": records})})
    return Policy(task, policy.channels, policy.strategy)

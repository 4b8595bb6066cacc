"""`sayagain update`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sayagain.cli.options import PolicyArgument, TaskArgument

if TYPE_CHECKING:
    from sayagain.task.schema import Task


def update(
    policy: PolicyArgument,
    task: TaskArgument,
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="FILE", help="The policy file to write. It may be POLICY."),
    ],
) -> None:
    """Carry a policy over to an edited task, with no training."""
    from sayagain.cli.terminal import say
    from sayagain.files import check_replaceable, check_writable
    from sayagain.policy.file import read_policy
    from sayagain.runtime.policy import load_policy
    from sayagain.runtime.updating import update as update_policy

    check_writable([output])
    check_replaceable(output, "valid policy file", read_policy)
    earlier = load_policy(policy)
    updated = update_policy(earlier, task)
    updated.save(output)
    for change in _changes(earlier.task, updated.task):
        say(change)
    say(f"Wrote {output}. It resumes the calls that the old policy saved.")


def _changes(old: "Task", new: "Task") -> Iterator[str]:
    yield from (f"{name}: removed" for name in old.slots if name not in new.slots)
    for name, slot in new.slots.items():
        if name not in old.slots:
            yield f"{name}: added"
        elif slot.model_dump() != old.slots[name].model_dump():
            now, before = ({each.value for each in one.values} for one in (slot, old.slots[name]))
            counts = f"values: {len(now - before):,} added, {len(before - now):,} removed"
            yield f"{name}: {counts if now != before else 'changed'}"
    if old.fitted and not new.fitted:
        yield "The old policy's task was fitted and this one is not. To keep the fit, edit the fitted task."

"""The exact strategy for a task under Young's model."""

from dataclasses import dataclass
from pathlib import Path

from sayagain.errors import InputError
from sayagain.jit import Array
from sayagain.mdp.explicit import IterationLimitError
from sayagain.mdp.form import Form, FormSlot
from sayagain.mdp.sweep import optimize
from sayagain.mdp.table import Table, lengths, score
from sayagain.mdp.words import Strategy, describe
from sayagain.progress import Progress, quiet
from sayagain.task.load import as_task, task_path
from sayagain.task.schema import Task

# Nothing in the model hangs up, transfers, spells or queries, so those rewards are never due.
_REWARDS_NOT_MODELED = ("second", "correction", "completion", "confidence")


@dataclass(frozen=True)
class Solution:
    """All but `bound` describe `table`, a policy that can be deployed."""

    reward: float
    success: float
    turns: float
    bound: float
    """The best reward if the agent could see which closed slots are wrong. No policy does better."""
    bound_error: float
    lengths: Array
    """The chance that a dialog takes exactly 0, 1, 2... turns."""
    strategy: Strategy
    table: Table
    form: Form
    """The model that was solved. The table numbers slots as `form.slots` does."""


def solve(task: Task | str | Path, progress: Progress = quiet) -> Solution:
    """Solve a task that has `asr.levels`. The model has no transfer and no turn limit."""
    loaded = as_task(task)
    try:
        return solve_form(form_of(loaded), progress)
    except (InputError, IterationLimitError) as error:
        raise InputError(str(error), None if isinstance(task, Task) else task_path(task)) from None


def solve_form(form: Form, progress: Progress = quiet) -> Solution:
    optimum = optimize(form, progress)
    table = optimum.table
    exact = score(form, table)
    return Solution(
        reward=exact.reward,
        success=exact.success,
        turns=exact.turns,
        bound=max(optimum.bound, exact.reward),  # where they are equal, rounding could cross them
        bound_error=optimum.error,
        lengths=lengths(form, table),
        strategy=describe(form, table),
        table=table,
        form=form,
    )


def form_of(task: Task) -> Form:
    """Young's model of a task. Optional slots are never asked for, so it leaves them out."""
    if task.database:
        raise InputError("solve handles forms, not searches; use `sayagain train`")
    required = {name: slot for name, slot in task.slots.items() if not slot.optional}
    unmodeled = [f"reward.{term}" for term in _REWARDS_NOT_MODELED if getattr(task.reward, term)]
    unmodeled += [
        f"slots.{name}.wrong_cost" for name, slot in required.items() if slot.wrong_cost is not None
    ]
    if unmodeled:
        raise InputError(f"solve cannot account for {', '.join(unmodeled)}; use `sayagain train`")
    if (levels := task.asr.levels) is None:
        raise InputError("solve needs the recognizer's statistics under asr.levels")
    return Form(
        tuple(FormSlot.from_levels(name, levels, slot.must_confirm) for name, slot in required.items()),
        success=task.reward.success,
        wrong=task.reward.wrong,
        turn=task.reward.turn + task.reward.action,
        acts=task.acts,
    )

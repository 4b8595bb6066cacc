"""The exact strategy for a task under Young's model."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from sayagain.errors import InputError
from sayagain.evaluation.contenders import PolicySource, read_source
from sayagain.evaluation.tuning import tuned_rule
from sayagain.kernels import Array
from sayagain.mdp.boundaries import best_boundaries
from sayagain.mdp.chain import Score
from sayagain.mdp.derive import Statistics, left_out, statistics_of
from sayagain.mdp.explicit import IterationLimitError
from sayagain.mdp.form import Form
from sayagain.mdp.matrix_free import optimize
from sayagain.mdp.strategies import in_youngs_model, strategy_of
from sayagain.mdp.table import Table, lengths, score
from sayagain.mdp.words import Summary, describe
from sayagain.models.recognizer import Channels
from sayagain.policy.strategy import Strategy
from sayagain.progress import Progress, quiet
from sayagain.runtime.policy import Policy
from sayagain.simulation.simulator import Simulator
from sayagain.task.load import load_task, task_path
from sayagain.task.schema import Task


@dataclass(frozen=True)
class FormSolution:
    """A solved form. All but `bound` describe `table`, a policy that can be deployed."""

    reward: float
    success: float
    turns: float
    bound: float
    """The best reward if the agent could see which closed slots are wrong. No policy does better."""
    bound_error: float
    lengths: Array
    """The chance that a dialog takes exactly 0, 1, 2... turns."""
    strategy: Summary
    table: Table
    form: Form
    """The model that was solved. The table numbers slots as `form.slots` does."""


@dataclass(frozen=True)
class Solution(FormSolution):
    task: Task
    """With `state: levels`, and any boundaries that were chosen."""
    channels: Channels
    worth_of_scores: float | None
    """The reward over that with no scores. None if there are none, or `asr.levels` gave the statistics."""
    left_out: list[str]
    given: Score | None
    """The exact figures of the policy that `solve` was given."""

    @cached_property
    def policy(self) -> Policy:
        return Policy(self.task, self.channels, strategy_of(self.task, self.form, self.table))


def solve(
    task: Task | str | Path, policy: PolicySource | None = None, progress: Progress = quiet
) -> Solution:
    """Find a task's best strategy exactly, under Young's model, which has no transfer and no turn limit.

    `task` is a task, its file or an example's name. `policy` is a rule, a rule file or a solved policy to
    score in the same model. The result has the strategy's exact figures, its table and its words, and as
    `policy` one that can take calls.

    Raises `InputError` for a search, for more than eight required slots, and for a `policy` that the model
    cannot hold.
    """
    loaded = task if isinstance(task, Task) else load_task(task)
    source = None if policy is None else read_source(policy, loaded)
    try:
        statistics = statistics_of(loaded)
        given = None if source is None else _score_of(loaded, statistics, source, progress)
        form, between, unscored = _with_boundaries(loaded, statistics, progress)
        solved = solve_form(form, progress)
    except (InputError, IterationLimitError) as error:
        raise InputError(str(error), None if isinstance(task, Task) else task_path(task)) from None
    asr = loaded.asr.model_copy(update={"boundaries": between})
    return Solution(
        **vars(solved),
        task=loaded.model_copy(update={"state": "levels", "asr": asr}),
        channels=statistics.channels,
        worth_of_scores=None if unscored is None else max(solved.reward - unscored, 0.0),
        left_out=left_out(loaded),
        given=given,
    )


def solve_form(form: Form, progress: Progress = quiet) -> FormSolution:
    """Solve a form, and score and summarize the table found."""
    optimum = optimize(form, progress)
    table = optimum.table
    exact = score(form, table)
    return FormSolution(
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


def _with_boundaries(
    task: Task, statistics: Statistics, progress: Progress
) -> tuple[Form, tuple[float, float] | None, float | None]:
    """Return the form, its boundaries (the task's own if it has any) and the best reward without scores."""
    form, joints, between = statistics.form, statistics.joints, task.asr.boundaries
    if not joints:
        return form, between, None
    if between is not None:
        return statistics.cut_at([between] * len(joints)), between, score(form, optimize(form).table).reward
    best = best_boundaries(form, joints, progress)
    low, high = statistics.bounds[list(best.cuts)].tolist()
    return best.form, (low, high), best.reward_without_scores


def _score_of(
    task: Task, statistics: Statistics, source: Policy | Strategy | str, progress: Progress
) -> Score:
    if isinstance(source, str):
        # Young's model has no read-back, and its three levels leave no room for a fourth band.
        acts = tuple(sorted(task.acts - {"read_back", "ask_confirm"}))
        simulator = Simulator(task.model_copy(update={"actions": acts}), statistics.channels)
        source = tuned_rule(simulator, source, progress)
    exact = score(*in_youngs_model(task, statistics, source))
    if exact.endless:
        raise InputError(f"under that policy {exact.endless:.1%} of dialogs never end")
    return exact

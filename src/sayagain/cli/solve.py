"""`sayagain solve`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sayagain.cli.options import JsonOption, SeedOption, TaskArgument

if TYPE_CHECKING:
    from sayagain.evaluation.evaluate import Evaluation
    from sayagain.mdp.solve import Solution

_WHY_THEY_DIFFER = (
    "The columns differ because simulated callers vary, repeat errors, hang up, offer values unasked and "
    "want unlisted ones, and calls have a turn limit. Young's model has none of these, so expect the "
    "simulated figures (95% intervals); `sayagain train` learns with all of them."
)


def solve(
    task: TaskArgument,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="DIR", help="Write DIR/policy.json.")
    ] = None,
    policy: Annotated[
        str | None, typer.Option(metavar="P", help="A rule, rule file or solved policy to score exactly.")
    ] = None,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Find the best strategy exactly, under Young's model of confidence levels."""
    from sayagain.cli.terminal import print_json, progress_bar, say
    from sayagain.evaluation.evaluate import evaluate
    from sayagain.mdp.solve import solve as solve_task
    from sayagain.report.output import check_writable

    check_writable([output / "policy.json"] if output else [])
    with progress_bar() as progress:
        solution, simulated = solve_task(task, policy, progress), None
        if solution.task.has_values:
            simulated = evaluate(task, solution.policy, against=policy, seed=seed, progress=progress)
    if output:
        solution.policy.save(output / "policy.json")
    if as_json:
        print_json(_as_json(solution, simulated))
        return
    _print_strategy(solution)
    _print_figures(solution, simulated, policy)
    if output:
        say(f"Wrote {output / 'policy.json'}.")


def _as_json(solution: "Solution", simulated: "Evaluation | None") -> dict[str, Any]:
    keys = ("reward", "success", "turns", "bound", "bound_error", "worth_of_scores", "left_out")
    best = {key: getattr(solution, key) for key in keys} | {
        "boundaries": solution.task.asr.boundaries,
        "lengths": solution.lengths.tolist(),
        "strategy": asdict(solution.strategy),
        "simulated": simulated and {key: asdict(getattr(simulated, key)) for key in keys[:3]},
    }
    if solution.given is None:
        return best
    rival = simulated and simulated.rival
    return {key: getattr(solution.given, key) for key in keys[:3]} | {
        "bound": solution.bound,
        "simulated": rival and {key: asdict(getattr(rival, key)) for key in keys[:3]},
        "best": best,
    }


def _print_strategy(solution: "Solution") -> None:
    from sayagain.cli.terminal import say

    has_scores = solution.task.asr.levels is not None or solution.worth_of_scores is not None
    for line in solution.strategy.lines(has_scores):
        say(line)
    if solution.worth_of_scores is not None and (between := solution.task.asr.boundaries):
        say(f"A score is low below {between[0]:.3g} and high from {between[1]:.3g}.")
        say(f"In the model, having scores is worth {solution.worth_of_scores:.2f} a call.")
    say()


def _print_figures(solution: "Solution", simulated: "Evaluation | None", policy: str | None) -> None:
    from sayagain.cli.terminal import print_table, say
    from sayagain.report.figures import number, percent

    header, columns = [""], [["Success", "Turns", "Reward"]]
    pairs = [("solved", solution, simulated), (policy, solution.given, simulated and simulated.rival)]
    for name, exact, sampled in pairs:
        if exact:
            header.append(f"{name}, exact")
            columns.append([f"{exact.success:.2%}", f"{exact.turns:.2f}", f"{exact.reward:.3f}"])
        if sampled:
            header.append(f"{name}, simulated")
            columns.append([percent(sampled.success), number(sampled.turns, 2), number(sampled.reward)])
    print_table(header, zip(*columns, strict=True))
    say(f"\nIn the model, 95% of dialogs take {solution.lengths.cumsum().searchsorted(0.95)} turns or fewer.")
    say(f"If wrongly closed slots could be seen, the best reward would be {solution.bound:.3f}.")
    if solution.left_out:
        say(f"The model leaves out: {'; '.join(solution.left_out)}.")
    say(_WHY_THEY_DIFFER if simulated else "The task lists no values, so nothing was simulated.")

"""`sayagain solve`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sayagain.cli.options import JsonOption, SeedOption, TaskArgument

if TYPE_CHECKING:
    from sayagain.evaluation.evaluate import Evaluation
    from sayagain.mdp.solve import Solution


def solve(
    task: TaskArgument,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="DIR", help="Write DIR/policy.json and DIR/report.html."),
    ] = None,
    policy: Annotated[
        str | None, typer.Option(metavar="P", help="A rule, rule file or solved policy to score exactly.")
    ] = None,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Find the best strategy exactly, under Young's model of confidence levels."""
    from sayagain.cli.terminal import print_json, print_table, progress_bar, say
    from sayagain.evaluation.evaluate import evaluate
    from sayagain.files import check_writable
    from sayagain.mdp.solve import solve as solve_task
    from sayagain.report.output import policy_and_report, write_results
    from sayagain.report.solve import figures_table, remarks, solve_page, strategy_lines

    written = policy_and_report(output) if output else ()
    check_writable(written)
    with progress_bar() as progress:
        solution, simulated = solve_task(task, policy, progress), None
        if solution.task.has_values:
            simulated = evaluate(task, solution.policy, against=policy, seed=seed, progress=progress)
        if output:
            progress("Writing the report", 0.0)
            write_results(output, solution.policy, solve_page(solution, simulated, policy, seed))
    if as_json:
        print_json(_as_json(solution, simulated))
        return
    say("\n".join(strategy_lines(solution)) + "\n")
    table = figures_table(solution, simulated, policy)
    print_table(table.header, table.rows)
    say("\n" + "\n".join(remarks(solution, simulated)))
    for path in written:
        say(f"Wrote {path}")


def _as_json(solution: "Solution", simulated: "Evaluation | None") -> dict[str, Any]:
    figures = ("reward", "success", "turns")
    keys = (*figures, "bound", "bound_error", "worth_of_scores", "left_out")
    best = {key: getattr(solution, key) for key in keys} | {
        "boundaries": solution.task.asr.boundaries,
        "lengths": solution.lengths.tolist(),
        "strategy": asdict(solution.strategy),
        "simulated": simulated and {key: asdict(getattr(simulated, key)) for key in figures},
    }
    if solution.given is None:
        return best
    rival = simulated and simulated.rival
    return {key: getattr(solution.given, key) for key in figures} | {
        "bound": solution.bound,
        "simulated": rival and {key: asdict(getattr(rival, key)) for key in figures},
        "best": best,
    }

from dataclasses import asdict

from sayagain.cli.options import JsonOption, TaskArgument


def solve(task: TaskArgument, as_json: JsonOption = False) -> None:
    """Find the best strategy exactly, under Young's model of confidence levels."""
    from sayagain.cli.terminal import print_json, print_table, progress_bar, say
    from sayagain.mdp.solve import solve as solve_task

    with progress_bar() as progress:
        solution = solve_task(task, progress)
    if as_json:
        figures = {
            key: getattr(solution, key) for key in ("reward", "success", "turns", "bound", "bound_error")
        }
        print_json({**figures, "lengths": solution.lengths.tolist(), "strategy": asdict(solution.strategy)})
        return
    for line in solution.strategy.lines():
        say(line)
    say()
    usual_most = int(solution.lengths.cumsum().searchsorted(0.95))
    rows = [
        ("Success", f"{solution.success:.2%}", ""),
        ("Turns", f"{solution.turns:.2f}", f"95% of dialogs take {usual_most} or fewer"),
        ("Reward", f"{solution.reward:.3f}", ""),
        ("Bound", f"{solution.bound:.3f}", "the best reward if wrongly closed slots could be seen"),
    ]
    print_table(("Young's model", "Exact", ""), rows)

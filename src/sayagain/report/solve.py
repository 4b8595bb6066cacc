"""What `solve` found, for the terminal and the page."""

from sayagain.evaluation.evaluate import Evaluation
from sayagain.evaluation.paths import count_paths
from sayagain.evaluation.study import Study
from sayagain.mdp.solve import Solution
from sayagain.report.charts import Histogram
from sayagain.report.figures import number, percent, score_text
from sayagain.report.flow import flow_blocks
from sayagain.report.inputs import inputs_block
from sayagain.report.page import Block, Bullets, Code, Page, PageSection, Table

_WHY_THEY_DIFFER = (
    "The columns differ because simulated callers vary, repeat errors, hang up, offer values unasked and "
    "want unlisted ones, and calls have a turn limit. Young's model has none of these, so expect the "
    "simulated figures (95% intervals); `sayagain train` learns with all of them."
)


def strategy_lines(solution: Solution) -> list[str]:
    has_scores = solution.task.asr.levels is not None or solution.worth_of_scores is not None
    lines = solution.strategy.lines(has_scores)
    if solution.worth_of_scores is not None and (between := solution.task.asr.boundaries):
        low, high = map(score_text, between)
        lines.append(f"A score is low below {low} and high from {high}.")
        lines.append(f"In the model, having scores is worth {solution.worth_of_scores:.2f} a call.")
    return lines


def figures_table(solution: Solution, simulated: Evaluation | None, given: str | None) -> Table:
    """Tabulate exact and simulated figures. `given` names any policy scored beside the solved one."""
    header, columns = [""], [["Success", "Turns", "Reward"]]
    pairs = [("solved", solution, simulated), (given, solution.given, simulated and simulated.rival)]
    for name, exact, sampled in pairs:
        if exact:
            header.append(f"{name}, exact")
            columns.append([f"{exact.success:.2%}", f"{exact.turns:.2f}", f"{exact.reward:.3f}"])
        if sampled:
            header.append(f"{name}, simulated")
            columns.append([percent(sampled.success), number(sampled.turns, 2), number(sampled.reward)])
    return Table(header, list(zip(*columns, strict=True)))


def remarks(solution: Solution, simulated: Evaluation | None) -> list[str]:
    lines = [
        f"In the model, 95% of dialogs take {solution.lengths.cumsum().searchsorted(0.95)} turns or fewer.",
        f"If wrongly closed slots could be seen, the best reward would be {solution.bound:.3f}.",
    ]
    if solution.left_out:
        lines.append(f"The model leaves out: {'; '.join(solution.left_out)}.")
    return [*lines, _WHY_THEY_DIFFER if simulated else "The task lists no values, so nothing was simulated."]


def solve_page(solution: Solution, simulated: Evaluation | None, given: str | None, seed: int = 0) -> Page:
    lead = (
        f"In Young's model, the solved strategy succeeds in {solution.success:.1%} of dialogs "
        f"and takes {solution.turns:.1f} turns."
    )
    opening: list[Block] = [figures_table(solution, simulated, given), Bullets(remarks(solution, simulated))]
    strategy: list[Block] = [Code("\n".join(strategy_lines(solution)))]
    if simulated:
        lead += f" With simulated callers: {simulated.success.mean:.1%} and {simulated.turns.mean:.1f}."
        opening.append(inputs_block(solution.task))
        strategy += flow_blocks(count_paths(Study(solution.policy, simulated.turns.mean, seed)))
    lengths = Histogram(
        "In Young's model", "turns", "share of dialogs", {"solved": solution.lengths.tolist()}
    )
    return Page(
        f"{solution.task.name}, solved",
        lead,
        [PageSection("The strategy", strategy), PageSection("Call length", [lengths])],
        opening,
    )

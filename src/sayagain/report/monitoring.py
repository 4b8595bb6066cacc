"""What `monitor` found, in the same words in the terminal and on a page."""

from sayagain.evaluation.monitoring import FEWEST_CALLS, FigureComparison, Monitoring
from sayagain.evaluation.scores import Estimate
from sayagain.evaluation.tallies import OF_A_CALL, OUTCOMES
from sayagain.inputs.text import count_of
from sayagain.report.page import Table, Verdict

METHOD = "Counts are for a call in which the slot came up, with 95% intervals. Predictions are simulated."


def drift_verdict(result: Monitoring) -> Verdict:
    calls = count_of(result.calls, "call")
    if all(each.verdict == "not tested" for each in result.comparisons):
        return Verdict(f"No verdict on {calls}: that needs {FEWEST_CALLS}.", "")
    if not result.drifted:
        return Verdict(f"No drift in {calls}.", "", "win")
    sides = {
        side: [_label(each) for each in result.comparisons if each.verdict == side]
        for side in ("worse", "better")
    }
    findings = (
        f"{side.capitalize()} than predicted: {', '.join(names)}." for side, names in sides.items() if names
    )
    return Verdict(f"Drift in {calls}.", " ".join(findings), "loss" if sides["worse"] else "level")


def drift_tables(result: Monitoring) -> list[Table]:
    """Tabulate the figures and, where there are any, the policies and the replies that were no match."""
    figures = [
        [
            _label(each),
            *(_text(each.figure, estimate) for estimate in (each.observed, each.predicted)),
            "" if each.verdict in ("as predicted", "no worse") else each.verdict,
        ]
        for each in result.comparisons
    ]
    policies = [
        [
            arm.policy + " (this one)" * arm.is_monitored,
            f"{arm.calls:,}",
            *(_text(name, getattr(arm, name)) for name in OF_A_CALL),
        ]
        for arm in result.policies
    ]
    unmatched = [[each.text, each.about, f"{each.count:,}"] for each in result.not_understood]
    tables = [
        Table(["", "Logged", "Predicted", ""], figures),
        Table(["Policy", "Calls", *map(str.capitalize, OF_A_CALL)], policies),
        Table(["Not understood", "Asked about", "Times"], unmatched),
    ]
    return [table for table in tables if table.rows]


def _label(comparison: FigureComparison) -> str:
    return f"{comparison.slot} {comparison.figure}" if comparison.slot else comparison.figure


def _text(figure: str, estimate: Estimate) -> str:
    return format(estimate, ".1%" if figure in OUTCOMES else ".2f")

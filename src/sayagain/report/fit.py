"""What `fit` found, for the terminal and the page."""

from itertools import accumulate

from sayagain.fitting.fit import Fit
from sayagain.fitting.held_out import HeldOut
from sayagain.inputs.text import count_of
from sayagain.models.build import build_model
from sayagain.models.recognizer import predict_channels
from sayagain.report.charts import Axis, Plot, PlotSeries, Point
from sayagain.report.confusion_map import confusion_blocks
from sayagain.report.inputs import basis
from sayagain.report.page import Block, Bullets, Page, PageSection, Table
from sayagain.task.schema import Scores


def logs_used(fit: Fit) -> list[str]:
    lines = []
    for log in fit.used:
        origin = f" ({' and '.join(log.sources)})" if log.sources else ""
        callers = count_of(log.callers, "caller")
        lines.append(f"Used {log.name}: {log.utterances:,} utterances by {callers}{origin}.")
    return lines + [f"{remark}." for remark in fit.skipped]


def input_tables(fit: Fit) -> list[Table]:
    """Tabulate the measured inputs, and those still assumed."""
    return [
        Table(
            (title, "Value", "From"),
            [(each.name, each.value, each.source) for each in fit.inputs if each.measured == measured],
        )
        for title, measured in (("Measured", True), ("Still assumed", False))
    ]


def held_out_check(held_out: HeldOut) -> tuple[str, Table]:
    rows = [
        (
            name,
            f"{each.error_rate:.1%}",
            f"{each.bits:.2f}",
            "" if each.top_three is None else f"{each.top_three:.0%}",
        )
        for name, each in (("Before", held_out.before), ("Fitted", held_out.after))
    ]
    return (
        f"On callers held out in turn, whose error rate was {held_out.error_rate:.1%}:",
        Table(("", "Predicted error", "Bits of surprise", "Wrong value in top 3"), rows),
    )


def fit_page(fit: Fit) -> Page:
    task, channels = fit.task, predict_channels(fit.task)
    scores: list[Block] = [fit.scores]
    if task.asr.scores and task.asr.scores.edges:
        scores.append(_scores(task.asr.scores))
    sections = [
        PageSection("Scores", scores),
        PageSection(
            "Confusions", confusion_blocks(task, channels, build_model(task, channels), list(task.slots))
        ),
        PageSection("Inputs", [table for table in input_tables(fit) if table.rows]),
    ]
    if fit.held_out:
        sections.insert(0, PageSection("Does it predict other callers?", held_out_check(fit.held_out)))
    return Page(f"{task.name}, fitted to logs", basis(fit.inputs), sections, [Bullets(logs_used(fit))])


def _scores(scores: Scores) -> Plot:
    curves = [
        PlotSeries(name, list(map(Point, scores.edges, accumulate(shares))))
        for name, shares in (("right results", scores.right), ("wrong results", scores.wrong))
    ]
    return Plot("What a threshold would reject", Axis("score"), Axis("share below it", percent=True), curves)

"""The page that `sweep` writes: reward against the first setting, a line for each learner."""

from collections import defaultdict
from itertools import islice

from sayagain.evaluation.scores import Estimate
from sayagain.experiments.findings import over_seeds
from sayagain.experiments.sweep import Run, Sweep, number_or_text
from sayagain.report.charts import Axis, Plot, PlotSeries, Point
from sayagain.report.figures import number, percent
from sayagain.report.page import Block, Columns, Note, Page, PageSection, Table

_MOST_SERIES = 6
_MOST_PLOTS = 24

Cells = dict[tuple[str, ...], list[Run]]
"""Under each setting's value and then the learner, the runs of all seeds."""


def sweep_table(sweep: Sweep) -> Table:
    rows = [
        [
            *key,
            number(_over(runs, "reward")),
            percent(_over(runs, "success")),
            number(_over(runs, "turns"), 2),
        ]
        for key, runs in _cells(sweep).items()
    ]
    return Table([*sweep.runs[0].settings, "learner", "reward", "success", "turns"], rows)


def method(sweep: Sweep) -> str:
    seeds = len({run.seed for run in sweep.runs})
    over = f"{seeds} seeds" if seeds > 1 else "callers, for one seed"
    return f"{sweep.dialogs:,} simulated calls a run. Intervals are 95%, over {over}."


def sweep_page(sweep: Sweep) -> Page:
    sections = [PageSection("Reward", _charts(sweep)), PageSection("Figures", [sweep_table(sweep)])]
    return Page(f"Sweep of {sweep.name}", method(sweep), sections)


def _cells(sweep: Sweep) -> Cells:
    cells: Cells = defaultdict(list)
    for run in sweep.runs:
        cells[*run.settings.values(), run.learner].append(run)
    return cells


def _over(runs: list[Run], figure: str) -> Estimate:
    estimates = [getattr(run.scores, figure) for run in runs]
    return estimates[0] if len(runs) == 1 else over_seeds([each.mean for each in estimates])


def _charts(sweep: Sweep) -> list[Block]:
    """Plot reward against the first setting. With no settings, the learners lie along the axis."""
    names, cells = [*sweep.runs[0].settings, "learner"], _cells(sweep)
    texts = list(dict.fromkeys(key[0] for key in cells))
    places = {text: read for text in texts if not isinstance(read := number_or_text(text), str)}
    is_numeric, notes = len(places) == len(texts), []
    if not is_numeric:
        places = {text: place for place, text in enumerate(texts, 1)}
        notes.append(
            Note("Along the axis: " + "; ".join(f"{at} is {text}" for text, at in places.items()) + ".")
        )
    panels: dict[str, dict[str, list[Point]]] = defaultdict(lambda: defaultdict(list))
    for key, runs in cells.items():
        title = ", ".join(f"{name} = {text}" for name, text in zip(names[1:-1], key[1:-1], strict=True))
        reward = _over(runs, "reward")
        panels[title or "Reward a call"][key[-1]].append(
            Point(places[key[0]], reward.mean, reward.low, reward.high)
        )
    plots = (
        Plot(title, Axis(names[0]), Axis("reward"), series[first : first + _MOST_SERIES])
        for title, lines in panels.items()
        for series in [[PlotSeries(name, sorted(points), line=is_numeric) for name, points in lines.items()]]
        for first in range(0, len(series), _MOST_SERIES)
    )
    shown = list(islice(plots, _MOST_PLOTS))
    if next(plots, None):
        notes.append(Note(f"Only the first {_MOST_PLOTS} charts are drawn; the table has every run."))
    return [Columns(shown), *notes]

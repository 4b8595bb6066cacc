"""Where things go in a chart. `templates/charts.html` draws it, so that it reads without color too."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

LEFT, RIGHT, TOP, BOTTOM = 48, 366, 10, 200
"""The plotting area, in a picture as wide as a phone."""
_MOST_TICKS = 6
_COVERED = 0.995


@dataclass(frozen=True)
class Axis:
    title: str
    percent: bool = False
    """The figures are shares."""
    log: bool = False
    """Figures of zero or less are drawn at the low end."""


class Point(NamedTuple):
    x: float
    y: float
    low: float | None = None
    high: float | None = None
    """The interval of y."""


@dataclass(frozen=True)
class PlotSeries:
    name: str
    points: Sequence[Point]
    line: bool = True
    markers: bool = True


class Scale:
    """Maps figures to positions, over a range that ends on round figures."""

    def __init__(self, axis: Axis, figures: Sequence[float], start: float, end: float) -> None:
        self.axis, self.start, self.end = axis, start, end
        self._ticks = _log_ticks(figures) if axis.log else _even_ticks(figures)

    def __call__(self, figure: float) -> float:
        first, last = self._ticks[0], self._ticks[-1]
        figure = min(max(figure, first), last)
        if self.axis.log:
            figure, first, last = math.log(figure), math.log(first), math.log(last)
        return round(self.start + (self.end - self.start) * (figure - first) / (last - first), 1)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        stride = math.ceil(len(self._ticks) / (_MOST_TICKS + 1))
        return [(self(tick), self._label(tick)) for tick in self._ticks[::stride]]

    def _label(self, figure: float) -> str:
        if self.axis.percent:
            return f"{100 * figure:g}%"
        size, suffix = next((each for each in ((1e6, "M"), (1e3, "k")) if abs(figure) >= each[0]), (1.0, ""))
        return f"{figure / size:g}{suffix}"


@dataclass(frozen=True)
class Plot:
    """A chart of lines and points, for up to six series."""

    title: str
    x: Axis
    y: Axis
    series: Sequence[PlotSeries]

    def scales(self) -> tuple[Scale, Scale]:
        points = [point for series in self.series for point in series.points]
        heights = [figure for point in points for figure in point[1:] if figure is not None]
        return Scale(self.x, [point.x for point in points], LEFT, RIGHT), Scale(self.y, heights, BOTTOM, TOP)


@dataclass(frozen=True)
class Histogram:
    """A chart of each series' shares at exactly 0, 1, 2... The first is filled, the rest outlined."""

    title: str
    x_title: str
    y_title: str
    shares: Mapping[str, Sequence[float]]

    @property
    def bars(self) -> int:
        """How many are drawn, which leaves out a thin tail."""
        return 1 + max(sum(total < _COVERED for total in accumulate(each)) for each in self.shares.values())

    def scales(self) -> tuple[Scale, Scale]:
        most = max(self.bars, _MOST_TICKS)
        heights = [0.0, *(share for shares in self.shares.values() for share in shares)]
        return (
            Scale(Axis(self.x_title), [0, most], LEFT, RIGHT),
            Scale(Axis(self.y_title, percent=True), heights, BOTTOM, TOP),
        )


def _even_ticks(figures: Sequence[float]) -> list[float]:
    low, high = min(figures, default=0.0), max(figures, default=1.0)
    if math.isclose(low, high, abs_tol=1e-9):
        high = low + (abs(low) or 1.0) / 10
    power = 10.0 ** math.floor(math.log10((high - low) / _MOST_TICKS))
    step = next(power * each for each in (1, 2, 5, 10, 20) if (high - low) / (power * each) < _MOST_TICKS)
    return [step * count for count in range(math.floor(low / step), math.ceil(high / step) + 1)]


def _log_ticks(figures: Sequence[float]) -> list[float]:
    powers = [math.log10(figure) for figure in figures if figure > 0] or [0.0]
    low = math.floor(min(powers))
    return [10.0**power for power in range(low, max(math.ceil(max(powers)), low + 1) + 1)]

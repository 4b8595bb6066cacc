"""Estimates with their uncertainty, folded into those of an earlier fit.

An estimate is an array whose first row is the fit itself. Each later row is the fit with the callers
weighted at random: Rubin's Bayesian bootstrap.
"""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from sayagain.kernels import Array
from sayagain.task.fitted import DRAWS, Figure, Measurement, Source
from sayagain.task.schema import Task
from sayagain.task.settings import measurements, setting

ALIKE = 0.1
"""The correlation between two observations of one caller, when they are weighed against a prior."""
_GROUPS = 2000
"""More callers than this are weighted in groups."""
_DECIMALS = 6


class Bootstrap(NamedTuple):
    draws: Array
    """The fit itself, and then a row for each draw."""
    worth: float
    """How many independent observations it rests on."""


def independent_worth(by_caller: Array) -> float:
    """Return how many independent observations these are worth, given how many each caller made."""
    return float((by_caller / (1 + ALIKE * np.maximum(by_caller - 1, 0))).sum())


class Ledger:
    """The settings that a fit writes, and which of them it measured."""

    def __init__(self, task: Task, callers: int, seed: int) -> None:
        self.task, self.earlier = task, measurements(task)
        self.measurements = dict(self.earlier)
        self.settings: dict[str, Any] = {}
        self._random = np.random.default_rng(seed)
        groups = min(max(callers, 1), _GROUPS)
        # Below 1, the shape makes up for how little a few callers seem to differ from their own mean.
        shape = max(1 - 2 / groups, 0.3)
        self._weights = np.vstack([np.ones(groups), self._random.gamma(shape, 1 / shape, (DRAWS, groups))])

    def total(self, callers: Array, amounts: Array) -> Array:
        """Sum amounts that each belong to a caller, once for the fit and once for each draw."""
        groups = self._weights.shape[1]
        return self._weights @ np.bincount(callers % groups, amounts, groups)

    def shares(self, callers: Array, counts: Array, prior: Array, prior_worth: float) -> Bootstrap:
        """Estimate how observations divide among kinds.

        `counts` is [kind, observation]; `prior` is [..., kind].
        """
        own = np.bincount(callers, counts.sum(axis=0))
        worth = independent_worth(own)
        totals = np.stack([self.total(callers, row) for row in counts], axis=1).clip(min=0)
        assumed = np.broadcast_to(prior * prior_worth, totals.shape).copy()
        assumed[1:] = self._random.gamma(assumed[1:])
        totals = totals * worth / max(own.sum(), 1e-9) + assumed + 1e-12
        return Bootstrap(totals / totals.sum(axis=1, keepdims=True), worth)

    def rate(self, callers: Array, hits: Array, tries: Array, prior: Any, prior_worth: float) -> Bootstrap:
        counts = np.array([hits, np.subtract(tries, hits, dtype=float)])
        shares = self.shares(callers, counts, np.stack([prior, 1 - prior], axis=-1), prior_worth)
        return Bootstrap(shares.draws[:, 0], shares.worth)

    def current(self, name: str, otherwise: Any = None) -> Any:
        value = self.settings.get(name, setting(self.task, name))
        return otherwise if value is None else value

    def enter(self, name: str, estimate: Bootstrap, sources: Collection[Source]) -> Array:
        """Write a setting, averaged with its earlier fit by what each is worth. Returns its draws."""
        draws, worth = estimate
        earlier = self.earlier.get(name)
        if earlier and len(earlier.draws) == DRAWS and earlier.count > 0:
            before = np.array([earlier.value, *earlier.draws], float).reshape(1 + DRAWS, -1)
            if before.size == draws.size:
                draws = (earlier.count * before.reshape(draws.shape) + worth * draws) / (
                    earlier.count + worth
                )
        value, *rest = map(_figure, draws)
        self.note(name, value, worth, sources)
        self.measurements[name] = self.measurements[name].model_copy(
            update={"value": value, "draws": tuple(rest)}
        )
        return draws

    def note(self, name: str, value: Any, worth: float, sources: Collection[Source]) -> None:
        """Write a setting that the logs decided, and that has no draws."""
        earlier = self.earlier.get(name, Measurement(count=0, sources=()))
        self.settings[name] = value
        self.measurements[name] = Measurement(
            value=float(value) if isinstance(value, int) else None,
            count=round(earlier.count + worth, 1),
            sources=tuple(sorted({*earlier.sources, *sources})),
        )

    def assume(self, name: str, value: Any) -> None:
        """Write a setting that suits the kind of log but that no observation decided."""
        self.settings[name] = value


def _figure(draw: Array) -> Figure:
    rounded = np.round(draw, _DECIMALS).tolist()
    return tuple(rounded) if isinstance(rounded, list) else rounded

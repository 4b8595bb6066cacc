"""The settings that are plain counts: the tables of the caller's network, and how often values are wanted."""

from collections import defaultdict

import numpy as np
from scipy.special import chdtrc, gammaln

from sayagain.fitting.ledger import Bootstrap, Ledger
from sayagain.fitting.observations import Observations, Tally
from sayagain.task.schema import Task

_PRIOR = 5.0
"""In observations: what an assumed probability is worth."""
_FEWEST = 10
"""With fewer observations than this, a setting is left as it was."""
_TABLE_LENGTH = 4
"""The entries in a table by the number of earlier prompts."""
_FEWEST_TO_TEST, _SIGNIFICANCE = 50, 1e-4
"""For the test of whether a rate varies: the tries that an entry needs, and the p-value to pass."""


def fit_tallies(seen: Observations, ledger: Ledger) -> None:
    """Fit each setting that is a share of chances, if it had enough of them."""
    by_name: dict[str, dict[int, Tally]] = defaultdict(dict)
    for (name, prompts), tally in sorted(seen.tallies.items()):
        by_name[name][prompts] = tally
    for name, tallies in by_name.items():
        if name.startswith("asr.n_best_") and seen.longest_list == 1:
            continue
        if sum(sum(tally.tries) for tally in tallies.values()) >= _FEWEST:
            ledger.enter(
                name, _table(ledger, np.atleast_1d(ledger.current(name)), tallies), seen.sources[name]
            )


def _table(ledger: Ledger, before: np.ndarray, tallies: dict[int, Tally]) -> Bootstrap:
    """Fit a probability for each number of earlier prompts. The last is for all later ones too.

    A single probability becomes such a table only if it clearly varies.
    """
    if len(before) == 1 and _varies(tallies):
        before = before.repeat(_TABLE_LENGTH)
    entries = []
    for position, prior in enumerate(before):
        own = [tally for prompts, tally in tallies.items() if min(prompts, len(before) - 1) == position]
        callers, hits, tries = (
            np.concatenate([np.array(getattr(tally, key)) for tally in own or [Tally()]])
            for key in ("callers", "hits", "tries")
        )
        entries.append(ledger.rate(callers, hits, tries, prior, _PRIOR))
    draws = np.stack([entry.draws for entry in entries], axis=1)
    return Bootstrap(draws if len(before) > 1 else draws[:, 0], sum(entry.worth for entry in entries))


def _varies(tallies: dict[int, Tally]) -> bool:
    """Tell whether a rate clearly varies with the number of prompts, by Pearson's test."""
    hits, tries = np.zeros((2, _TABLE_LENGTH))
    for prompts, tally in tallies.items():
        hits[min(prompts, _TABLE_LENGTH - 1)] += sum(tally.hits)
        tries[min(prompts, _TABLE_LENGTH - 1)] += sum(tally.tries)
    rate, hits, tries = (
        hits.sum() / tries.sum(),
        hits[tries >= _FEWEST_TO_TEST],
        tries[tries >= _FEWEST_TO_TEST],
    )
    if len(tries) < 2 or not 0 < rate < 1:
        return False
    return bool(
        chdtrc(len(tries) - 1, ((hits - rate * tries) ** 2 / (rate * (1 - rate) * tries)).sum())
        < _SIGNIFICANCE
    )


def fit_weights(task: Task, seen: Observations, ledger: Ledger) -> None:
    """Fit how often each value is wanted.

    The weights so far are a Dirichlet prior, as strong as best explains the counts.
    """
    for name, wanted in seen.wanted.items():
        values, key = task.slots[name].values, f"slots.{name}.values"
        counts = np.array([wanted[value.value] for value in values])
        if counts.sum() < _FEWEST:
            continue
        weights = np.array([value.weight for value in values])
        prior = (
            (weights / weights.sum() + 1e-6 / len(values))[:, None]
            * np.geomspace(0.25, 256, 11)
            * len(values)
        )
        strength = prior.sum(axis=0)
        fits = (gammaln(prior + counts[:, None]) - gammaln(prior)).sum(axis=0)
        best = (fits + gammaln(strength) - gammaln(strength + counts.sum())).argmax()
        earlier = ledger.earlier[key].count if key in ledger.earlier else 0
        posterior = prior[:, best] * (1 + earlier / strength[best]) + counts
        updated = tuple(
            value.model_copy(update={"weight": float(f"{weight:.4g}")})
            for value, weight in zip(values, posterior / posterior.mean(), strict=True)
        )
        ledger.note(key, updated, int(counts.sum()), seen.sources[f"slots.{name}"])

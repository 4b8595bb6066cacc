"""A channel and a prior as the rows that kernels read: confusions both ways over a flat remainder."""

from functools import cache

import numpy as np

from sayagain.kernels import Array
from sayagain.models.channel import Channel
from sayagain.models.numerics import expit, logit
from sayagain.models.scores import ScoreModel
from sayagain.models.tables import BINS, NEIGHBORS, ValueModel, Vocabulary
from sayagain.phonetics.search import rank_in_group
from sayagain.sets import NONE

_COMMON = 0.02
"""A value with this prior is worth raising whatever was heard."""
_CERTAIN = 1e-9


def value_rows(channel: Channel, prior: Array, seconds: Array, caller_spread: float) -> Array:
    """Make a `ValueModel` for each value of a channel."""
    size = len(prior)
    rows = ValueModel.zeros(size)
    rows["prior"], rows["seconds"], rows["sound"] = prior, seconds, channel.sound
    rows["alias_below"], rows["alias"] = _alias_table(prior)
    rows["error"], rows["lost"] = channel.error, channel.lost
    rows["odds"] = middling_odds(channel.error, caller_spread)
    rows["heard_as"], rows["share"] = channel.heard_as, channel.share
    rows["share_up_to"] = np.cumsum(channel.share, axis=1)
    rows["other_share"] = np.maximum(1 - channel.share.sum(axis=1), 0) / max(size - 1, 1)
    _fill_sources(rows, channel, prior)
    return rows


def vocabulary_row(
    rows: Array, scores: ScoreModel | None, *, repeat: float, n_best: int, varies: bool, memory: int = 1
) -> Vocabulary:
    """Sum up some `value_rows`, with the meaning of their scores."""
    error, loss = rows["prior"] @ rows["error"], rows["prior"] @ (rows["error"] * rows["lost"])
    vocabulary = Vocabulary.new(
        count=len(rows),
        error=error,
        loss=loss,
        lost=rows["prior"] @ rows["lost"],
        repeats=repeat,
        memory=memory,
        n_best=min(n_best, len(rows)),
        varies=varies,
        edges=np.inf,
        right_up_to=1.0,
        wrong_up_to=1.0,
    )
    if scores is not None:
        bins = len(scores.right)
        vocabulary.scored = True
        # Unmeasured, 0 is what frameworks send for "no score".
        vocabulary.lowest_score, vocabulary.highest_score = (
            (-1e300, 1e300) if scores.measured else (1e-300, 1.0)
        )
        vocabulary.edges[: bins - 1] = scores.bounds[1:-1]
        vocabulary.bounds[:] = np.pad(scores.bounds, (0, BINS - bins), mode="edge")
        vocabulary.score_chance[:, :bins] = scores.wrong, scores.right
        vocabulary.right_up_to[: bins - 1] = np.cumsum(scores.right[:-1])
        vocabulary.wrong_up_to[: bins - 1] = np.cumsum(scores.wrong[:-1])
        vocabulary.score_odds[:bins] = scores.right / scores.wrong
        vocabulary.score_odds_up_to[:bins] = np.cumsum(scores.right) / np.cumsum(scores.wrong)
    return vocabulary


@cache
def _callers() -> tuple[Array, Array]:
    """Return the points and weights of a quadrature over standard normal callers."""
    points, weights = np.polynomial.hermite_e.hermegauss(31)
    return points, weights / weights.sum()


def middling_odds(error: Array, caller_spread: float) -> Array:
    """Return the odds of error that, spread over callers, average to `error`."""
    points, weights = _callers()
    log_odds = np.linspace(-30, 30, 1201)
    average = expit(log_odds[:, None] + caller_spread * points) @ weights
    wanted, reached = (logit(np.clip(each, _CERTAIN, 1 - _CERTAIN)) for each in (error, average))
    return np.where(error > 0, np.exp(np.interp(wanted, reached, log_odds)), 0.0)


def steadiness(error: float, caller_spread: float) -> float:
    """Return the shape of the gamma distribution that spreads error rates as widely as callers do."""
    points, weights = _callers()
    rates = expit(np.log(middling_odds(np.clip([error], 0.01, 0.9), caller_spread)) + caller_spread * points)
    mean = rates @ weights
    return float(mean**2 / max((rates - mean) ** 2 @ weights, _CERTAIN))


def _alias_table(prior: Array) -> tuple[list[float], list[int]]:
    """Build Walker's alias table, which draws from the prior in constant time."""
    below: list[float] = (prior * len(prior)).tolist()
    alias = list(range(len(prior)))
    short = [value for value, height in enumerate(below) if height < 1]
    tall = [value for value, height in enumerate(below) if height >= 1]
    while short and tall:
        value = short.pop()
        alias[value] = tall[-1]
        below[tall[-1]] -= 1 - below[value]
        if below[tall[-1]] < 1:
            short.append(tall.pop())
    return below, alias


def _fill_sources(rows: Array, channel: Channel, prior: Array) -> None:
    """Turn said → heard into heard → said, keeping the sources that explain most of each hearing."""
    size, values = len(prior), np.arange(len(prior))
    substituted = channel.error * (1 - channel.lost)
    flat = substituted * rows["other_share"]
    spellings = np.bincount(channel.sound, minlength=size)

    listed = channel.heard_as != NONE
    said, heard = np.nonzero(listed)[0], channel.heard_as[listed]
    pull = (substituted[:, None] * channel.share)[listed]
    mass = np.bincount(heard, prior[said] * pull, size) + spellings * (
        prior @ flat - np.bincount(channel.sound, prior * flat, size)
    )

    common = np.argsort(-prior, kind="stable")[: NEIGHBORS + 1]
    common = common[prior[common] >= _COMMON]
    said = np.concatenate([said, values, np.tile(common, size)])
    heard = np.concatenate([heard, channel.sound, np.repeat(values, len(common))])
    pairs, pair_of = np.unique(heard.astype(np.int64) * size + said, return_inverse=True)
    heard, said = np.divmod(pairs, size)
    chance = np.bincount(pair_of[: len(pull)], pull, len(pairs)) + flat[said] * spellings[heard]
    alike = channel.sound[said] == heard

    useful = np.flatnonzero((said != heard) & (prior[said] > 0) & (spellings[heard] > 0))
    # By the value heard, homophones first, and then the strongest. One key sorts far quicker than three.
    weakness = -np.log(np.maximum(prior[said] * np.where(alike, 1, chance), 1e-40))  # below 100
    order = useful[np.argsort((200 * heard + 100 * ~alike + weakness)[useful], kind="stable")]
    rank = rank_in_group(heard[order])
    kept, rank = order[rank < NEIGHBORS], rank[rank < NEIGHBORS]
    said, heard, chance, alike = said[kept], heard[kept], chance[kept], alike[kept]

    rows["source"][heard, rank], rows["source_prior"][heard, rank] = said, prior[said]
    rows["source_chance"][heard, rank] = chance
    rows["sources"], rows["homophones"] = np.bincount(heard, minlength=size), np.bincount(heard, alike, size)
    other_mass = mass - np.bincount(heard, prior[said] * chance * ~alike, size)
    other_prior = 1 - prior - np.bincount(heard, prior[said], size)
    rows["other_chance"] = np.where(
        other_prior > 1e-6, np.maximum(other_mass, 0) / np.maximum(other_prior, 1e-6), 0
    )

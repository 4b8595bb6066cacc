"""How the figures move: with more or less caution, and with a better or worse recognizer."""

from collections.abc import Mapping
from dataclasses import dataclass

from sayagain.evaluation.rule_settings import score_edges, with_slot_setting
from sayagain.evaluation.scores import Scores
from sayagain.evaluation.study import Study
from sayagain.evaluation.worlds import misheard, with_error_odds, with_stakes
from sayagain.policy.strategy import Rule, Strategy, Threshold

_STAKES = (0.5, 1.0, 3.0, 10.0)
_BELIEFS = (0.8, 0.95, 0.99, 0.998)
_ODDS_FACTORS = (0.25, 0.5, 1.0, 2.0, 4.0)


@dataclass(frozen=True)
class Setting:
    """One point of the trade between wrong values and call length."""

    setting: Threshold
    scores: Scores


@dataclass(frozen=True)
class Recognizer:
    odds_factor: float
    misheard: float
    """The mean over slots of the chance of an error on a first try."""
    scores: dict[str, Scores]
    """The policy's scores, and then each rival's."""
    leads: dict[str, Scores]
    """The policy's figures minus each rival's."""


def by_stakes(study: Study) -> list[Setting]:
    """Score the policy as it acts if a wrong value costs more or less. Only a network's acts change."""
    if study.policy.strategy.network is None:
        return []
    agents = {factor: with_stakes(study.world, factor) for factor in _STAKES}
    # Nobody would rather book a wrong value than transfer the call.
    factors = [
        factor
        for factor, agent in agents.items()
        if factor >= 1 or agent.slots["wrong_reward"].max() <= agent.reward.transfer
    ]
    players = [study.player(agent=agents[factor]) for factor in factors]
    return list(map(Setting, factors, study.compare(players, study.calls).scores))


def by_threshold(study: Study, rule: Rule) -> list[Setting]:
    """Score a rule at several thresholds for accepting, each shared by all slots."""
    thresholds = list[Threshold](_BELIEFS)
    if rule.holds != "likeliest":
        edges = score_edges(study.task)
        thresholds = ["always", *(edges if len(edges) < 4 else edges[len(edges) // 2 :: 2]), "never"]
    rules = (with_slot_setting(rule, list(study.task.slots), "accept_from", each) for each in thresholds)
    players = [study.player(Strategy(name="", rule=each)) for each in rules]
    return list(map(Setting, thresholds, study.compare(players, study.calls // 2).scores))


def by_recognizer(study: Study, rivals: Mapping[str, Strategy]) -> list[Recognizer]:
    """Score the policy and its rivals with better and worse recognizers, without telling them."""
    found = []
    for factor in _ODDS_FACTORS:
        world = with_error_odds(study.world, factor)
        players = [study.player(each, world=world) for each in (None, *rivals.values())]
        compared = study.compare(players, study.calls // 3)
        found.append(
            Recognizer(
                factor,
                misheard(world),
                dict(zip((study.name, *rivals), compared.scores, strict=True)),
                dict(zip(rivals, compared.differences, strict=True)),
            )
        )
    return found

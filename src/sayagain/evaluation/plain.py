"""The nearest that another platform can come to a policy: rules on the recognizer's score and on counts."""

from dataclasses import dataclass

from sayagain.evaluation.scores import Scores
from sayagain.evaluation.study import Study
from sayagain.policy.strategy import FIXED_RULES, Rule, SlotRule, Strategy

NAME = "plain rules"


@dataclass(frozen=True)
class PlainRules:
    strategy: Strategy
    scores: Scores
    policy_scores: Scores
    """On the same callers."""
    given_up: Scores
    """The policy's figures minus the rules'."""


def plain_rules(study: Study, bands: Rule) -> PlainRules:
    """`tuned-bands`, with those of a policy's habits that pay: confirming in passing, and reading back."""
    acts, slots = (
        study.task.acts,
        {name: _ordered(bands.slots.get(name, bands.default)) for name in study.task.slots},
    )
    variants = [slots]
    if "ask_confirm" in acts and len(slots) > 1:
        variants.append({name: _in_passing(own) for name, own in slots.items()})
    rules = [bands.model_copy(update={"slots": each}) for each in variants]
    if "read_back" in acts:
        variants.append({name: _left_to_read_back(own) for name, own in slots.items()})
        rules += [bands.model_copy(update={"slots": each, "read_back": True}) for each in variants]
        rules.append(FIXED_RULES["read-back"])
    strategies = [Strategy(name=NAME, rule=rule) for rule in rules]
    best = strategies[study.best([study.player(each) for each in strategies], study.calls // 2, by="reward")]
    compared = study.compare([study.player(), study.player(best)], study.calls)
    return PlainRules(best, compared.scores[1], compared.scores[0], compared.differences[0])


def _ordered(rule: SlotRule) -> SlotRule:
    """Accepting comes first, so this changes nothing; but a rule file's bands may not overlap."""
    if isinstance(rule.accept_from, str) or rule.reject_below is None:
        return rule
    return rule.model_copy(update={"reject_below": min(rule.reject_below, rule.accept_from)})


def _in_passing(rule: SlotRule) -> SlotRule:
    return rule.model_copy(update={"implicit_from": rule.reject_below or "always"})


def _left_to_read_back(rule: SlotRule) -> SlotRule:
    return rule.model_copy(update={"accept_from": rule.reject_below or "always"})

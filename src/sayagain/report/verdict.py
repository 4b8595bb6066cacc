"""What a training came to, in the same words on the page and in the terminal."""

from sayagain.evaluation.scores import Scores
from sayagain.evaluation.study import POLICY
from sayagain.learning.train import CURRENT, Training
from sayagain.report.figures import number


def all_scores(training: Training) -> dict[str, Scores]:
    """Give the scores of the policy, and then those of the rules from the best down."""
    rules = sorted(training.baselines.items(), key=lambda item: -item[1].scores.reward.mean)
    return {POLICY: training.scores} | {name: each.scores for name, each in rules}


def labeled_scores(training: Training) -> dict[str, Scores]:
    """Give a table's rows. Where a rule became the policy, `learned` is what was set aside."""
    scores = all_scores(training)
    if training.set_aside is None:
        return scores
    winner = training.policy.strategy.name
    rules = {name: each for name, each in scores.items() if name not in (POLICY, winner)}
    return {winner: training.scores, POLICY: training.set_aside.scores} | rules


def verdict(training: Training) -> str:
    best = training.baselines[training.best_rule]
    ours, theirs, lead = training.scores, best.scores, best.difference.reward
    standing = "beats" if lead.low > 0 else "falls short of" if lead.high < 0 else "ties with"
    if training.set_aside is not None:
        lead = training.set_aside.difference.reward
        return (
            f"In simulation the rule {training.policy.strategy.name} beats what was learned "
            f"(reward {number(lead, 1 if abs(lead.mean) >= 1 else 2, signed=True)}), so the policy is that "
            f"rule: {ours.success.mean:.1%} of calls succeed, {ours.wrong.mean:.2%} end with a wrong value, "
            f"and a call takes {ours.turns.mean:.1f} turns."
        )
    text = (
        f"In simulation the learned policy {standing} the best hand-written rule, {training.best_rule} "
        f"(reward {number(lead, 1 if abs(lead.mean) >= 1 else 2, signed=True)}): "
        f"{ours.success.mean:.1%} of calls succeed against {theirs.success.mean:.1%}, "
        f"{ours.wrong.mean:.2%} end with a wrong value against {theirs.wrong.mean:.2%}, "
        f"and a call takes {ours.turns.mean:.1f} turns against {theirs.turns.mean:.1f}."
    )
    if CURRENT in training.baselines and training.best_rule != CURRENT:
        lead = training.baselines[CURRENT].difference.reward
        text += f" Against the rule in use, its reward is {number(lead, signed=True)}."
    return text

"""What a training came to, in the same words on the page and in the terminal."""

from sayagain.evaluation.scores import Estimate, Scores
from sayagain.evaluation.study import POLICY
from sayagain.learning.train import CURRENT, Training
from sayagain.report.figures import number, scaled
from sayagain.report.page import Tone, Verdict
from sayagain.task.schema import Task

_TOO_FEW_SUCCEED = 0.5
_TOO_MANY_UNCHECKED = 0.01
_CHECKS = ("confirm", "ask_confirm", "read_back")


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


def verdict(training: Training) -> Verdict:
    """Say what to ship, and why."""
    ours, name = training.scores, training.best_rule
    if ours.success.mean < _TOO_FEW_SUCCEED:
        return Verdict(
            "Do not ship this yet",
            f"Most calls fail, even under the best policy found. {_outcomes(ours)}",
            "loss",
        )
    if ours.wrong.mean > _TOO_MANY_UNCHECKED and (caution := cautions(training.policy.task)):
        return Verdict(
            "Let the agent check values before you ship", f"{caution[0]} {_outcomes(ours)}", "loss"
        )
    if training.set_aside is not None:
        rule, margin = training.policy.strategy.name, _points(training, training.set_aside.difference.reward)
        text = f"In simulation the rule beats what was learned by {margin}. So policy.json holds the rule."
        return Verdict(f"Ship the rule {rule}: training did not beat it", f"{text} {_outcomes(ours)}", "loss")
    best = training.baselines[name]
    lead, outcomes = best.difference.reward, _outcomes(ours, best.scores)
    rival = "what you run now" if name == CURRENT else f"the best hand-written rule ({name})"
    if CURRENT in training.baselines and name != CURRENT:
        over_current = training.baselines[CURRENT].difference.reward
        outcomes += f" Against the rule in use, its reward is {number(over_current, signed=True)}."
    if training.merit(ours)[0] > training.merit(best.scores)[0]:
        text = "In simulation no hand-written rule keeps to your limit on wrong values."
        return Verdict("Ship the learned policy", f"{text} {outcomes}", "win")
    if lead.low > 0:
        text = f"In simulation it beats {rival} by {_points(training, lead)}."
        return Verdict("Ship the learned policy", f"{text} {outcomes}", "win")
    if lead.high < 0:
        margin = _points(training, scaled(lead, -1))
        text = f"In simulation the learned policy falls short of {rival} by {margin}."
        return Verdict("Keep what you run now", f"{text} {outcomes}", "loss")
    text = f"In simulation the learned policy ties with {rival}, so take whichever is easier to run."
    return Verdict("Ship either: training gained nothing clear", f"{text} {outcomes}", "level")


def cautions(task: Task) -> list[str]:
    """Point out what a task's author may not have meant."""
    if not task.acts.isdisjoint(_CHECKS):
        return []
    return [
        "The agent never checks a value, since the task's actions replace the usual ones and have no "
        "confirm, ask_confirm or read_back."
    ]


def tone(gain: Estimate) -> Tone:
    return "win" if gain.low > 0 else "loss" if gain.high < 0 else "level"


def _points(training: Training, lead: Estimate) -> str:
    scale = f"where a success earns {training.policy.task.reward.success:g}"
    return f"{number(lead, 1 if abs(lead.mean) >= 1 else 2)} points a call, {scale}"


def _outcomes(ours: Scores, theirs: Scores | None = None) -> str:
    text = (
        f"Of 1,000 calls, {1000 * ours.success.mean:,.0f} end with every value right and "
        f"{1000 * ours.wrong.mean:,.0f} with a wrong one"
    )
    if theirs is None:
        return f"{text}. A call takes {ours.turns.mean:.1f} turns."
    return (
        f"{text}, against {1000 * theirs.success.mean:,.0f} and {1000 * theirs.wrong.mean:,.0f}. "
        f"A call takes {ours.turns.mean:.1f} turns, against {theirs.turns.mean:.1f}."
    )

"""Training a policy for a task, and scoring it beside the built-in rules."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from sayagain.errors import InputError
from sayagain.evaluation.contenders import PolicySource, player_for, policy_for, read_source
from sayagain.evaluation.evaluate import DIALOGS, compare
from sayagain.evaluation.scores import Scores
from sayagain.evaluation.tuning import starting_rule
from sayagain.inputs.text import suggestion
from sayagain.learning.improving import Improvement, improvements
from sayagain.learning.learned import Learned
from sayagain.learning.limit import as_limit, learn_within, rules_under
from sayagain.learning.neural import learn_scorer
from sayagain.learning.q_table import check_fits
from sayagain.learning.tables import TABULAR, plain_rule, tabular_learner
from sayagain.policy.strategy import Strategy
from sayagain.progress import Progress, meanwhile, quiet
from sayagain.runtime.policy import Policy
from sayagain.simulation.simulator import Simulator
from sayagain.task.load import as_task
from sayagain.task.schema import Task

CURRENT = "current"
LEARNERS = {"neural": learn_scorer} | {name: tabular_learner(name) for name in TABULAR}


@dataclass(frozen=True)
class Baseline:
    policy: Policy
    scores: Scores
    difference: Scores
    """The trained policy's figures minus this rule's, on the same callers."""


@dataclass(frozen=True)
class Training:
    policy: Policy
    scores: Scores
    """On callers that played no part in training or tuning."""
    baselines: dict[str, Baseline]
    curve: list[tuple[int, float]]
    """Simulated calls so far, and the mean reward then."""
    dialogs: int
    seed: int
    changes: list[Improvement] | None = None
    """To the rule that training started from, if it was given one."""
    max_wrong: float | None = None

    @property
    def best_rule(self) -> str:
        """Under a limit on wrong values, the best of those that keep to it, if any does."""
        scores = {name: each.scores for name, each in self.baselines.items()}
        limit = self.max_wrong or 1.0
        return max(scores, key=lambda name: (scores[name].wrong.mean <= limit, scores[name].reward.mean))


def train(
    task: Task | str | Path,
    *,
    learner: str | None = None,
    start: PolicySource | None = None,
    max_wrong: float | str | None = None,
    seed: int = 0,
    dialogs: int = DIALOGS,
    workers: int | None = None,
    progress: Progress = quiet,
) -> Training:
    """Learn a policy, then score it and the rules on `dialogs` fresh callers.

    `start` is the rule or policy in use now. Learning begins from it, and it joins the rules as `current`.
    `max_wrong` limits the share of calls that finish with a wrong value: 0.005, or "0.5%".
    """
    limit = None if max_wrong is None else as_limit(max_wrong)
    if learner is not None and learner not in LEARNERS:
        raise InputError(f"no learner {learner!r}; {suggestion(learner, LEARNERS, 'learners')}")
    task = as_task(task)
    learner = learner or default_learner(task)
    if learner in TABULAR:
        check_fits(task)
    source = None if start is None else read_source(start, task)
    progress("Predicting confusions", 0.0)
    simulator = Simulator(task, workers=workers)
    simulator.warm_up(progress)
    first, changes = default_start(task, learner), None
    if source is not None:
        current = policy_for(simulator, source, progress)
        first = current.strategy
        if not first.network and not first.table:
            changes = improvements(simulator, first.rule, dialogs, seed, progress)

    def learn(simulator: Simulator) -> Learned:
        return LEARNERS[learner](simulator, first, seed, progress)

    if limit is None and simulator.workers > 1:
        # Each leaves cores idle now and then, which the other takes up.
        with meanwhile(partial(rules_under, simulator, 0.0)) as tuning:
            learned = learn(simulator)
            progress("Tuning the rules", 0.5)
            rules = tuning.result()
    else:
        learned = learn(simulator) if limit is None else learn_within(simulator, learn, limit, seed, progress)
        rules = rules_under(simulator, learned.strategy.penalty, progress)
    if source is not None:
        rules[CURRENT] = current
    policy = Policy(task, simulator.channels, learned.strategy)
    players = [player_for(simulator, each) for each in (policy, *rules.values())]
    compared = compare(simulator.run(players, dialogs, seed), dialogs, progress)
    baselines = {
        name: Baseline(rule, scores, difference)
        for (name, rule), scores, difference in zip(
            rules.items(), compared.scores[1:], compared.differences, strict=True
        )
    }
    return Training(policy, compared.scores[0], baselines, learned.curve, dialogs, seed, changes, limit)


def default_learner(task: Task) -> str:
    return "neural" if task.state == "belief" else "q-lambda"


def default_start(task: Task, learner: str) -> Strategy:
    return Strategy(name="start", rule=plain_rule(task) if learner in TABULAR else starting_rule(task))

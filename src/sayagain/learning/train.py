"""Training a policy for a task, and scoring it beside the built-in rules."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from sayagain.errors import InputError
from sayagain.evaluation.contenders import RULES, PolicySource, contender, player_for, read_source
from sayagain.evaluation.evaluate import DIALOGS, compare
from sayagain.evaluation.identification import Crowd, IdentityRates, identity_rates
from sayagain.evaluation.scores import Scores
from sayagain.inputs.document import Document, read_document
from sayagain.inputs.text import suggestion
from sayagain.learning.improving import Improvement, improvements
from sayagain.learning.learned import Learned
from sayagain.learning.limit import as_limit, learn_within, rules_under
from sayagain.learning.neural import learn_scorer
from sayagain.learning.q_table import check_fits
from sayagain.learning.tables import TABULAR, plain_rule, tabular_learner
from sayagain.policy.ready_made import ready_made_strategy
from sayagain.policy.strategy import Strategy
from sayagain.progress import Progress, meanwhile, quiet
from sayagain.runtime.policy import Policy
from sayagain.simulation.simulator import Simulator
from sayagain.task.load import TaskSource, as_task, task_in, task_path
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
    set_aside: Baseline | None = None
    """What the learner made, if a rule did better and so became the policy."""
    identification: IdentityRates | None = None
    """For a task with a file of people to identify. The other figures are then of new callers."""
    task_file: Document | None = None
    """As it was when training began, if the task came from a file."""

    @property
    def best_rule(self) -> str:
        """Name the best baseline, which under a limit on wrong values keeps to it if any does."""
        return self.best_of(self.baselines)

    def best_of(self, names: Iterable[str]) -> str:
        return max(names, key=lambda name: self.merit(self.baselines[name].scores))

    def merit(self, scores: Scores) -> tuple[bool, float]:
        """Rank scores by whether they keep to the limit on wrong values, and then by reward."""
        return scores.wrong.mean <= (self.max_wrong or 1.0), scores.reward.mean


def train(
    task: TaskSource,
    *,
    learner: str | None = None,
    start: PolicySource | None = None,
    max_wrong: float | str | None = None,
    seed: int = 0,
    dialogs: int = DIALOGS,
    workers: int | None = None,
    progress: Progress = quiet,
) -> Training:
    """Learn a policy, score it and the built-in rules on `dialogs` fresh callers, and return all that.

    If a rule scores higher, it becomes the policy, and what was learned is returned as `set_aside`.
    `start` is the rule or policy in use now. Learning begins from it, and it joins the rules as `current`.
    `max_wrong` limits the share of calls that finish with a wrong value: 0.005, or "0.5%".
    Raises `InputError` for a bad task, learner or start, and for a limit that cannot be met.
    """
    limit = None if max_wrong is None else as_limit(max_wrong)
    if learner is not None and learner not in LEARNERS:
        raise InputError(f"no learner {learner!r}; {suggestion(learner, LEARNERS, 'learners')}")
    task_file = read_document(task_path(task)) if isinstance(task, str | Path) else None
    task = task_in(task_file, needs_values=True) if task_file else as_task(task)
    learner = learner or default_learner(task)
    if learner in TABULAR:
        check_fits(task)
    source = None if start is None else read_source(start, task)
    crowd = Crowd(task, seed) if task.identify and task.identify.file else None
    progress("Predicting confusions", 0.0)
    simulator = Simulator(task, workers=workers)
    simulator.warm_up(progress)
    first, changes = default_start(task, learner), None
    if source is not None:
        current = contender(simulator, source, progress)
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

    def scored(policy: Policy, rivals: list[Policy]) -> tuple[Scores, list[Baseline]]:
        players = [player_for(simulator, each) for each in (policy, *rivals)]
        compared = compare(simulator.run(players, dialogs, seed), dialogs, progress)
        return compared.scores[0], list(map(Baseline, rivals, compared.scores[1:], compared.differences))

    policy = Policy(task, simulator.channels, learned.strategy)
    scores, baselines = scored(policy, list(rules.values()))
    named = dict(zip(rules, baselines, strict=True))
    training = Training(policy, scores, named, learned.curve, dialogs, seed, changes, limit)
    best = named[training.best_of(RULES if changes is None else (*RULES, CURRENT))]
    if training.merit(best.scores) > training.merit(scores):
        # An empty table changes no decision, and lets the policy be adapted in service as a table can.
        table = policy.strategy.table and policy.strategy.table.model_copy(update={"states": (), "taken": ()})
        winner = Policy(task, simulator.channels, best.policy.strategy.model_copy(update={"table": table}))
        # The differences are paired call by call, so they need another run with the winner first.
        scores, (*baselines, set_aside) = scored(winner, [*rules.values(), policy])
        named = dict(zip(rules, baselines, strict=True))
        training = replace(training, policy=winner, scores=scores, baselines=named, set_aside=set_aside)
    rates = identity_rates(training.policy, simulator.world, crowd, seed, progress) if crowd else None
    return replace(training, identification=rates, task_file=task_file)


def default_learner(task: Task) -> str:
    return "neural" if task.state == "belief" else "q-lambda"


def default_start(task: Task, learner: str) -> Strategy:
    return Strategy(name="start", rule=plain_rule(task)) if learner in TABULAR else ready_made_strategy()

"""The experiments of Young's paper, on its own model. Parameters are in the example `young`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from sayagain.evaluation.scores import Estimate
from sayagain.experiments.findings import SEEDS, YOUNG, Finding, over_seeds, run_seeds
from sayagain.kernels import Array
from sayagain.learning.adaptation import Adapter
from sayagain.learning.monte_carlo import monte_carlo
from sayagain.learning.q_lambda import q_lambda
from sayagain.learning.sarsa import sarsa
from sayagain.learning.tabular import BATCH, Learner, LearningRun, learn
from sayagain.mdp.derive import statistics_of
from sayagain.mdp.form import CLOSED, HIGH, LOW, MEDIUM, UNKNOWN, Form, FormSlot
from sayagain.mdp.matrix import explicit_model
from sayagain.mdp.optimal import sweeps
from sayagain.mdp.sampler import FormSampler
from sayagain.mdp.solve import FormSolution, solve_form
from sayagain.mdp.table import key_of, score
from sayagain.task.examples import examples
from sayagain.task.load import load_task

RECOGNIZERS = {"near_perfect": "near_perfect.yaml", "good": "task.yaml", "degraded": "degraded.yaml"}
EPISODES = 100_000
NEAR = 1.0
"""A policy within this much reward of the exact one counts as found."""
_SWEEPS = 40
# Close together at first, where the curves change fastest.
_CHECKPOINTS = frozenset((np.geomspace(1, EPISODES // BATCH, 50).round().astype(int) * BATCH).tolist())
_SERVICE_WINDOW = 10_000


@dataclass(frozen=True)
class Figures:
    value: float
    success: float
    turns: float

    def __str__(self) -> str:
        return f"value {self.value:.1f}, success {self.success:.0%}, {self.turns:.2f} turns"


PUBLISHED = {"near_perfect": Figures(98, 0.99, 2), "good": Figures(82.5, 0.83, 4.94)}


@dataclass(frozen=True)
class Curve:
    """One method's progress. Where it was sampled, `x` is a mean over seeds and `y` has an interval."""

    name: str
    x: tuple[float, ...]
    y: tuple[Estimate, ...]


@dataclass(frozen=True)
class Figure3:
    solutions: dict[str, FormSolution]
    """By recognizer, as is `published`."""
    published: dict[str, Figures]
    findings: list[Finding]


@dataclass(frozen=True)
class Figure4:
    values: list[Curve]
    """Each method's own estimate of the start's value, against states visited: what the paper plots."""
    rewards: list[Curve]
    """The exact reward of each learner's greedy policy, against states visited."""
    exact: FormSolution
    findings: list[Finding]


@dataclass(frozen=True)
class Adaptation:
    served: Curve
    """The mean reward of the calls served, exploration included, against calls so far."""
    change_at: int
    frozen: Estimate
    """The exact reward after the change, as are the next two."""
    adapted: Estimate
    retrained: float
    """Solved exactly for the new error rates."""
    recovered: Estimate
    """The share of the gap from frozen to retrained."""
    while_relearning: Estimate
    """The mean reward of the calls served until the policy settles."""
    noticed_after: Estimate
    findings: list[Finding]


def paper_form(recognizer: str, slots: int, error_factor: float = 1.0) -> Form:
    """Return a form of like slots, with one of the three recognizers and P(err|l) scaled."""
    task = load_task(examples()["young"] / RECOGNIZERS[recognizer])
    assert task.asr.levels
    error = tuple(error_factor * error for error in task.asr.levels.error)
    levels = task.asr.levels.model_copy(update={"error": error})
    return replace(
        statistics_of(task).form, slots=tuple(FormSlot.from_levels(f"x{n + 1}", levels) for n in range(slots))
    )


def figure_3() -> Figure3:
    """Solve the paper's two-slot form for its three recognizers, and judge the strategies."""
    solutions = {name: solve_form(paper_form(name, 2)) for name in RECOGNIZERS}

    def acts(name: str, second_slot: int) -> list[str]:
        """Return what is done with the first slot at low, medium and high."""
        return [solutions[name].table[key_of((level, second_slot))].act for level in (LOW, MEDIUM, HIGH)]

    def strategy_finding(name: str, claim: str, published: str, holds: bool) -> Finding:
        first, last = (", ".join(acts(name, second_slot)) for second_slot in (UNKNOWN, CLOSED))
        return Finding(YOUNG, claim, published, f"at low, medium, high: first {first}; last {last}", holds)

    used = {name: {*acts(name, UNKNOWN), *acts(name, CLOSED)} for name in RECOGNIZERS}
    findings = [
        strategy_finding(
            "near_perfect",
            "With a near perfect recognizer nothing is confirmed (Figure 3a)",
            "ask again at low, otherwise accept",
            acts("near_perfect", UNKNOWN) == acts("near_perfect", CLOSED) == ["ask", "accept", "accept"],
        ),
        strategy_finding(
            "good",
            "With a good recognizer both values are confirmed, the first implicitly at high (Figure 3b)",
            "both confirmed; ask_confirm for the first at high",
            "accept" not in used["good"] and acts("good", UNKNOWN)[1:] == ["confirm", "ask_confirm"],
        ),
        strategy_finding(
            "degraded",
            "With a worse recognizer, explicit confirmation replaces implicit",
            "confirm in place of ask_confirm",
            used["degraded"] == {"ask", "confirm"},
        ),
    ]
    for name, published in PUBLISHED.items():
        ours = Figures(solutions[name].reward, solutions[name].success, solutions[name].turns)
        close = np.allclose(
            (ours.value, ours.success, ours.turns),
            (published.value, published.success, published.turns),
            rtol=0.02,
        )
        claim = f"The {name.replace('_', ' ')} recognizer's figures, to 2% (the paper gives no parameters)"
        findings.append(Finding(YOUNG, claim, str(published), str(ours), close))
    return Figure3(solutions, PUBLISHED, findings)


def figure_4(seed: int = 0) -> Figure4:
    """Learn a three-slot form by dynamic programming and by each sampling learner.

    Returns their curves and findings over five runs, which `seed` fixes.
    """
    form = paper_form("good", 3)
    exact = solve_form(form)
    mdp = explicit_model(form)[0]
    from_zero = sweeps(mdp, np.zeros(mdp.states), mdp.first_pair[:-1][~mdp.ending])
    swept = np.array([values[mdp.start] for values, _ in islice(from_zero, _SWEEPS)])
    sweep_visits = np.arange(1, _SWEEPS + 1) * int((~mdp.ending).sum())
    values = [
        Curve(
            "Dynamic programming",
            tuple(sweep_visits.tolist()),
            tuple(Estimate(*[v] * 3) for v in swept.tolist()),
        )
    ]
    rewards, findings = [], []
    for name, learner in (("Monte Carlo", monte_carlo()), ("SARSA(λ)", sarsa()), ("Q(λ)", q_lambda())):
        runs = [_learning_run(form, learner, each) for each in run_seeds(seed)]
        visits, estimates, achieved = np.array(runs).transpose(2, 0, 1)
        values.append(_curve(name, visits.mean(axis=0), estimates))
        rewards.append(_curve(name, visits.mean(axis=0), achieved))
        final = achieved[:, -1]
        findings.append(
            Finding(
                YOUNG,
                f"{name} comes within one point of the exact reward in {EPISODES:,} episodes",
                "sampling finds the optimal policy",
                f"{over_seeds(final):.2f}, at worst {final.min():.2f}, against {exact.reward:.2f}",
                bool(final.min() >= exact.reward - NEAR),
            )
        )
        if name == "Monte Carlo":
            sweeps_needed = 1 + int(np.argmax(swept >= exact.bound - NEAR))
            sampled = [_first(*run) for run in zip(visits, achieved >= exact.reward - NEAR, strict=True)]
            findings.append(
                _sooner(sampled, sweep_visits[sweeps_needed - 1], sweeps_needed * mdp.transition.nnz)
            )
    return Figure4(values, rewards, exact, findings)


def _learning_run(form: Form, learner: Learner, seed: int) -> list[tuple[int, float, float]]:
    """Return the states visited, the start's estimated value and the exact reward at each checkpoint."""
    sampler = FormSampler(form, seed)
    run = LearningRun(learner, sampler.new_q(), EPISODES)
    visits, points = 0, []
    for batch in run.batches(sampler):
        visits += len(batch.state)
        if run.played in _CHECKPOINTS:
            points.append((visits, run.q[0].max(), score(form, sampler.greedy_table(run.q)).reward))
    return points


def _first(visits: Array, found: Array) -> float:
    """Return the visits by which a run found the policy. One that never did gets its last, in its favor."""
    return float(visits[found.argmax() if found.any() else -1])


def _sooner(sampled: Sequence[float], swept: int, transitions_read: int) -> Finding:
    # The counts are skewed, so the interval is taken on their logarithms.
    logs = over_seeds(np.log(sampled))
    visits = Estimate(*np.exp([logs.mean, logs.low, logs.high]).tolist())
    return Finding(
        YOUNG,
        "Monte Carlo finds the optimal policy sooner than dynamic programming (Figure 4)",
        "in a half to a third of the states visited",
        f"within one point after {visits:,.0f} states, against {swept:,} for dynamic programming, "
        f"which reads {transitions_read:,} transitions",
        bool(2 * visits.mean <= swept),
    )


def adaptation(seed: int = 0) -> Adaptation:
    """Train with the good recognizer, serve calls, double P(err|l), and go on serving.

    Returns the rewards of the frozen and the adapted policy over five runs, which `seed` fixes.
    """
    before, after = paper_form("good", 3), paper_form("good", 3, error_factor=2)
    retrained = solve_form(after).reward
    change_at, calls = 3 * _SERVICE_WINDOW, EPISODES + 6 * _SERVICE_WINDOW
    runs = []
    for each in run_seeds(seed):
        steady, worse = FormSampler(before, each), FormSampler(after, each)
        q = steady.new_q()
        learn(monte_carlo(), steady, q, EPISODES)
        adapter, served, relearning = Adapter(q.copy()), [], []
        for call in range(0, calls, BATCH):
            source = steady if call < change_at else worse
            batch = source(adapter.q, adapter.exploration, BATCH, EPISODES + call)
            served.append(batch.totals().mean())
            relearning.append(adapter.relearning)
            adapter.learn(batch)
        frozen, adapted = (score(after, worse.greedy_table(table)).reward for table in (q, adapter.q))
        runs.append((np.array(served), np.array(relearning), frozen, adapted))
    served_by_seed, relearning_by_seed, frozen_by_seed, adapted_by_seed = map(
        np.array, zip(*runs, strict=True)
    )
    shares = (adapted_by_seed - frozen_by_seed) / (retrained - frozen_by_seed)
    recovered = over_seeds(shares)
    finding = Finding(
        YOUNG,
        "A sampling learner follows a recognizer whose error rate doubles, recovering 80% of the gap",
        "it can be adapted to track change; no figure",
        f"recovers {recovered:.0%}, at worst {shares.min():.0%}, of the gap from "
        f"{frozen_by_seed.mean():.1f} frozen to {retrained:.1f} retrained",
        bool(shares.min() >= 0.8),
    )
    windows = served_by_seed.reshape(SEEDS, calls // _SERVICE_WINDOW, -1).mean(axis=2)
    return Adaptation(
        served=_curve("Adapting", np.arange(_SERVICE_WINDOW, calls + 1, _SERVICE_WINDOW), windows),
        change_at=change_at,
        frozen=over_seeds(frozen_by_seed),
        adapted=over_seeds(adapted_by_seed),
        retrained=retrained,
        recovered=recovered,
        while_relearning=over_seeds(served_by_seed.mean(axis=1, where=relearning_by_seed)),
        noticed_after=over_seeds(relearning_by_seed.argmax(axis=1) * BATCH - change_at),
        findings=[finding],
    )


def _curve(name: str, x: Array, runs: Array) -> Curve:
    return Curve(name, tuple(x.tolist()), tuple(over_seeds(column) for column in runs.T))

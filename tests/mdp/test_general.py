"""Explicit processes against closed forms, enumeration of policies, and Storm."""

from itertools import product

import numpy as np
import pytest
import stormpy
from scipy import stats
from scipy.sparse import csr_array

from sayagain.experiments.young import paper_form
from sayagain.mdp.chain import Chain
from sayagain.mdp.explicit import EndlessError, IterationLimitError, Mdp
from sayagain.mdp.matrix import explicit_model
from sayagain.mdp.matrix_free import optimize
from sayagain.mdp.optimal import policy_iteration, value_iteration


def process(state, rows, reward, takes_turn=None):
    """The last state is the successful ending."""
    rows = np.array(rows, dtype=float)
    takes_turn = np.ones(len(rows), dtype=bool) if takes_turn is None else np.array(takes_turn)
    success = np.arange(rows.shape[1]) == rows.shape[1] - 1
    return Mdp(np.array(state), csr_array(rows), np.array(reward, dtype=float), takes_turn, success)


def random_process(seed, rewards):
    """Four states with two actions each, and two endings. Rows are sparse, so loops are common."""
    random = np.random.default_rng(seed)
    rows = np.zeros((8, 6))
    for row in rows:
        np.add.at(row, random.choice(6, 4, p=[0.2] * 4 + [0.1] * 2)[: random.choice([1, 1, 2, 4])], 1)
    rows /= rows.sum(axis=1, keepdims=True)
    return process(np.repeat(range(4), 2), rows, random.choice(rewards, 8), random.random(8) < 0.7)


def long_run(mdp, policy):
    """By dense powers: where each state leads in the end, and the reward of 2^20 steps."""
    mixing = (np.arange(mdp.states)[:, None] == mdp.state) * policy
    steps, total = mixing @ mdp.transition.toarray() + np.diag(mdp.ending), mixing @ mdp.reward
    for _ in range(20):
        total, steps = total + steps @ total, steps @ steps
    return steps, total


def storm(mdp, costs, formula, folder):
    lines = ["@type: MDP", "@parameters", "", "@reward_models", "cost", "@nr_states", str(mdp.states)]
    lines += ["@nr_choices", str(len(costs) + mdp.ending.sum()), "@model"]
    matrix = mdp.transition
    for state in range(mdp.states):
        labels = (
            "init " * (state == mdp.start) + "end " * int(mdp.ending[state]) + "won" * int(mdp.success[state])
        )
        lines.append(f"state {state} [0] {labels}".strip())
        if mdp.ending[state]:
            lines += ["\taction 0 [0]", f"\t\t{state} : 1"]
        for number, pair in enumerate(range(*mdp.first_pair[state : state + 2])):
            row = slice(*matrix.indptr[pair : pair + 2])
            lines.append(f"\taction {number} [{costs[pair]:.17f}]")
            lines += [
                f"\t\t{to} : {p:.17f}"
                for to, p in sorted(zip(matrix.indices[row], matrix.data[row], strict=True))
            ]
    (folder / "model.drn").write_text("\n".join(lines) + "\n")
    model = stormpy.build_model_from_drn(str(folder / "model.drn"))
    query = stormpy.parse_properties(formula)[0]
    environment = stormpy.environments.sound()
    environment.solver().min_max().precision = stormpy.Rational(1e-10)
    environment.solver().native().precision = stormpy.Rational(1e-10)
    return float(stormpy.model_checking(model, query, environment=environment)[mdp.start])


def test_two_geometric_stages_give_a_negative_binomial():
    # This matrix has no eigenbasis. The middle step takes no turn.
    mdp = process(
        [0, 1, 2], [[0.7, 0.3, 0, 0], [0, 0, 1, 0], [0, 0, 0.7, 0.3]], [-1, 0, -1], [True, False, True]
    )
    chain = Chain(mdp, np.ones(3))
    lengths = chain.lengths()
    np.testing.assert_allclose(lengths, stats.nbinom.pmf(np.arange(len(lengths)) - 2, 2, 0.3), atol=1e-14)
    assert (chain.score().turns, chain.score().reward) == pytest.approx((2 / 0.3, -2 / 0.3))


def test_a_slow_leak_does_not_pass_for_convergence():
    # Each sweep gains less than the tolerance long before the value is near 10.
    mdp = process([0, 0], [[0, 1], [0.995, 0.005]], [0, 0.05])
    optimum = value_iteration(mdp, tolerance=0.1)
    assert abs(optimum.values[0] - 10) == pytest.approx(optimum.error)
    assert optimum.error <= 0.1


def test_reaching_a_cap_is_an_error():
    mdp = process([0, 0], [[0, 1], [0.995, 0.005]], [0, 0.05])
    with pytest.raises(IterationLimitError):
        value_iteration(mdp, max_sweeps=50)
    with pytest.raises(IterationLimitError):
        policy_iteration(mdp, max_rounds=1)
    with pytest.raises(IterationLimitError):
        Chain(mdp, np.array([0.0, 1.0])).lengths(max_turns=50)
    with pytest.raises(IterationLimitError):
        optimize(paper_form("good", 2), max_sweeps=3)


def test_malformed_processes_and_policies_are_refused():
    with pytest.raises(ValueError, match="sum to 1"):
        process([0], [[0.5, 0.4]], [0])
    with pytest.raises(ValueError, match="in order"):
        process([1, 0], [[0, 0, 1]] * 2, [0, 0])
    with pytest.raises(ValueError, match="sum to 1"):
        Chain(process([0, 0], [[0, 1]] * 2, [0, 0]), np.array([0.5, 0.4]))


def test_random_policies_agree_with_matrix_powers():
    endless = 0
    for seed in range(80):
        mdp = random_process(seed, [-2, 0, 3])
        first = np.random.default_rng(seed).choice([0, 0.3, 1], 4)
        policy = np.column_stack([first, 1 - first]).ravel()
        chain, (limit, total) = Chain(mdp, policy), long_run(mdp, policy)
        never = limit[:, :4].sum(axis=1)
        exact, lengths = chain.score(), chain.lengths()
        assert (exact.success, exact.endless) == pytest.approx((limit[0, 5], never[0]), abs=1e-8)
        assert lengths.sum() == pytest.approx(1 - never[0], abs=1e-8)
        np.testing.assert_allclose(chain.values(), np.where(never > 1e-9, -np.inf, total), atol=1e-7)
        if never[0] > 1e-9:
            endless += 1
            assert (exact.reward, exact.turns) == (-np.inf, np.inf)
        else:
            assert (exact.reward, exact.turns) == pytest.approx((total[0], lengths @ range(len(lengths))))
    assert 10 < endless < 70


@pytest.mark.parametrize("method", [value_iteration, policy_iteration])
def test_the_optimum_is_the_best_of_all_policies_that_end(method):
    solved = 0
    for seed in range(50):
        mdp = random_process(seed, [-3, -1, 0, 0, 1])
        runs = [
            long_run(mdp, mdp.deterministic(np.arange(0, 8, 2) + picks))
            for picks in product((0, 1), repeat=4)
        ]
        ending = [total for limit, total in runs if limit[:, :4].max() < 1e-9]
        if not ending or max(total.max() for _, total in runs) > 1e4:
            with pytest.raises(EndlessError):
                method(mdp)
            continue
        solved += 1
        optimum, best = method(mdp), np.max(ending, axis=0)
        assert abs(optimum.values - best).max() <= optimum.error + 1e-10
        np.testing.assert_allclose(optimum.q, mdp.reward + mdp.transition @ best, atol=1e-8)
        np.testing.assert_allclose(Chain(mdp, optimum.policy).values(), best, atol=1e-8)
    assert 10 < solved < 45


def test_storm_agrees_on_random_processes(tmp_path):
    for seed in range(25):
        mdp = random_process(seed, [-3, -1, 0])
        if Chain(mdp, np.full(8, 0.5)).trapped.any():
            continue
        cost = storm(mdp, abs(mdp.reward), 'Rmin=? [F "end"]', tmp_path)
        assert value_iteration(mdp).values[0] == pytest.approx(-cost, abs=1e-6)


@pytest.mark.parametrize("recognizer", ["near_perfect", "good", "degraded"])
def test_storm_agrees_on_youngs_model(recognizer, tmp_path):
    form = paper_form(recognizer, 3)
    mdp, keys, actions = explicit_model(form)
    # Storm takes costs: a turn is 1, and a wrong ending 100.
    costs = mdp.takes_turn + 100 * (mdp.transition @ (mdp.ending & ~mdp.success))
    bound = 100 - storm(mdp, costs, 'Rmin=? [F "end"]', tmp_path)
    optimum = optimize(form)
    assert (optimum.bound, value_iteration(mdp).values[0]) == pytest.approx((bound, bound), abs=1e-6)

    taken = optimum.table.choice[keys] == actions
    exact = Chain(mdp, taken.astype(float)).score()
    fixed = Mdp(
        mdp.state[taken], mdp.transition[taken], mdp.reward[taken], mdp.takes_turn[taken], mdp.success
    )
    turns = fixed.takes_turn.astype(float)
    assert exact.success == pytest.approx(storm(fixed, turns, 'Pmax=? [F "won"]', tmp_path), abs=1e-6)
    assert exact.turns == pytest.approx(storm(fixed, turns, 'Rmin=? [F "end"]', tmp_path), abs=1e-6)

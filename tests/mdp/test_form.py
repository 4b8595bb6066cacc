"""The compiled solver, the matrix and the sampler are three views of one model."""

import json
from dataclasses import astuple, replace

import numpy as np
import pytest
from scipy import stats

from sayagain.errors import InputError
from sayagain.experiments.young import paper_form
from sayagain.mdp.chain import Chain
from sayagain.mdp.form import CLOSED, UNKNOWN, Action, Form, FormSlot
from sayagain.mdp.matrix import explicit_model
from sayagain.mdp.matrix_free import optimize
from sayagain.mdp.optimal import policy_iteration
from sayagain.mdp.sampler import FormSampler
from sayagain.mdp.solve import solve_form
from sayagain.mdp.table import Table, key_of, lengths, score
from sayagain.policy.exploration import Exploration
from sayagain.task.schema import Levels


def one_slot_at_a_time(slots, act):
    def rule(levels):
        slot = next(slot for slot, level in enumerate(levels) if level != CLOSED)
        return Action("ask" if levels[slot] == UNKNOWN else act, slot)

    return Table.from_rule(slots, rule)


def test_reference_values_and_strategies(shared):
    for recognizer in json.loads((shared / "reference/young.json").read_text())["recognizers"].values():
        slot = FormSlot.from_levels("x", Levels(**recognizer["levels"]))
        for count, expected in recognizer["variables"].items():
            solution = solve_form(Form((slot,) * int(count)))
            assert solution.bound == pytest.approx(expected["bound"], abs=1e-6)
            assert solution.reward >= expected["reward"] - 1e-6
        table = optimize(Form((slot, slot))).table
        for state, act in recognizer["strategy_for_two"].items():
            key = key_of([["uk", "lo", "md", "hi", "cc"].index(level) for level in state.split()])
            assert table[key].act == act.removesuffix("_again")


@pytest.mark.parametrize("seed", range(15))
def test_the_sweep_agrees_with_the_matrix(random_form, seed):
    form = random_form(seed, slots=1 + seed % 4)
    mdp, keys, actions = explicit_model(form)
    optimum, in_view = optimize(form), policy_iteration(mdp)
    assert abs(optimum.bound - in_view.values[0]) <= optimum.error + 1e-11
    assert optimum.error < 1e-6

    exact = score(form, optimum.table)
    on_matrix = Chain(mdp, (optimum.table.choice[keys] == actions).astype(float))
    assert astuple(exact) == pytest.approx(astuple(on_matrix.score()))
    assert lengths(form, optimum.table)[:10] == pytest.approx(on_matrix.lengths()[:10])

    # Of the states that share a key, the first has no wrong slot.
    chosen = in_view.policy > 0
    cf_as_cc = actions[chosen][np.unique(keys[chosen], return_index=True)[1]]
    assert score(form, Table(form.actions, cf_as_cc)).reward - 0.05 <= exact.reward <= optimum.bound + 1e-8


@pytest.mark.parametrize("error", [(0, 0, 0), (1, 1, 1), (1, 1, 0), (0, 0.5, 1)])
@pytest.mark.parametrize("ask", [(1, 0, 0), (0, 0, 1), (0.49, 0.49, 0.02)])
def test_certain_and_hopeless_recognizers(error, ask):
    form = Form((FormSlot.from_levels("x", Levels(error=error, ask=ask)),) * 2, success=1000)
    solution = solve_form(form)
    assert solution.bound == pytest.approx(policy_iteration(explicit_model(form)[0]).values[0], abs=1e-6)
    assert solution.reward == pytest.approx(1000 * solution.success - solution.turns)


def test_never_confirming_has_a_closed_form():
    exact = score(paper_form("good", 3), one_slot_at_a_time(3, "accept"))
    right = 1 - (0.2 * 0.5 + 0.3 * 0.2 + 0.5 * 0.05)
    assert astuple(exact) == pytest.approx((100 * right**3 - 3, right**3, 3, 0))


def test_asking_for_ever_is_reported():
    assert astuple(score(paper_form("good", 2), one_slot_at_a_time(2, "ask"))) == (-np.inf, 0, np.inf, 1)


def test_a_table_may_not_break_the_rules():
    form = paper_form("good", 2)
    strict = replace(form, slots=(form.slots[0], replace(form.slots[1], must_confirm=True)))
    with pytest.raises(InputError, match=r"accept\(x2\) is not allowed when x1 is closed, x2 is low"):
        score(strict, one_slot_at_a_time(2, "accept"))
    with pytest.raises(InputError, match=r"confirm\(x1\) is not allowed when x1 is unknown"):
        score(form, Table.from_rule(2, lambda levels: Action("confirm", 0)))
    with pytest.raises(InputError, match="needs 24 choices"):
        score(form, one_slot_at_a_time(3, "accept"))


def test_sampling_agrees_with_the_exact_figures_of_a_soft_policy(random_form):
    form, count, epsilon = replace(random_form(1, 3), success=1000.0, wrong=0.0, turn=-1.0), 20_000, 0.3
    sampler = FormSampler(form, seed=5, steps_per_slot=50)
    q = sampler.new_q()
    choice = optimize(form).table.choice
    q[np.arange(len(q)), choice] += 1
    episodes = sampler(q, Exploration(epsilon=epsilon), count, 0)

    mdp, keys, actions = explicit_model(form)
    chain = Chain(
        mdp, (1 - epsilon) * (choice[keys] == actions) + epsilon / np.bincount(mdp.state)[mdp.state]
    )
    won = episodes.totals() > 0
    assert stats.binomtest(won.sum(), count, chain.score().success).pvalue > 0.01
    seen = np.bincount((1000 * won - episodes.totals()).round().astype(int)).cumsum() / count
    assert abs(seen - chain.lengths().cumsum()[: len(seen)]).max() < 1.63 / count**0.5  # Kolmogorov, 1%
    assert (episodes.greedy == (episodes.action == choice[episodes.state])).all()


def test_an_episode_depends_only_on_the_seed_and_its_number():
    sampler, exploration = FormSampler(paper_form("good", 2), seed=3), Exploration(epsilon=1.0)
    whole, tail = sampler(sampler.new_q(), exploration, 30, 0), sampler(sampler.new_q(), exploration, 10, 20)
    np.testing.assert_array_equal(whole.state[whole.starts[20] :], tail.state)


def test_a_q_that_only_asks_is_cut_off_and_its_table_still_ends():
    form = paper_form("good", 2)
    sampler = FormSampler(form, seed=0)
    q = sampler.new_q() + [action.act == "ask" for action in form.actions]
    assert sampler(q, Exploration(), 3, 0).totals().tolist() == [-sampler.max_steps] * 3
    assert score(form, sampler.greedy_table(q)).endless == 0

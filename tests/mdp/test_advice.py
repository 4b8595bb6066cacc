"""Changes to a policy, and boundaries of confidence, against brute force."""

from dataclasses import replace
from itertools import combinations_with_replacement

import numpy as np
import pytest
from scipy.stats import norm

from sayagain.errors import InputError
from sayagain.experiments.young import paper_form
from sayagain.mdp import boundaries, changes
from sayagain.mdp.boundaries import best_boundaries, with_cuts
from sayagain.mdp.changes import best_changes
from sayagain.mdp.form import CLOSED, Action
from sayagain.mdp.sampler import FormSampler
from sayagain.mdp.solve import solve_form
from sayagain.mdp.table import Table, key_of, score


def joint(error, separation):
    edges = np.array([-np.inf, 0, 0.8, 1.6, np.inf])
    return np.column_stack(
        [(1 - error) * np.diff(norm.cdf(edges - separation)), error * np.diff(norm.cdf(edges))]
    )


@pytest.mark.parametrize("seed", range(4))
def test_gains_are_those_of_rescoring_each_change(random_form, seed, monkeypatch):
    monkeypatch.setattr(changes, "_COLUMNS_AT_ONCE", 2)
    form = random_form(seed, 2)
    sampler = FormSampler(form, 0)
    table = sampler.greedy_table(sampler.new_q() + np.random.default_rng(seed).random(sampler.allowed.shape))
    before = score(form, table).reward
    gains = np.zeros(sampler.allowed.shape)
    for key, action in np.argwhere(sampler.allowed):
        choice = table.choice.copy()
        choice[key] = action
        gains[key, action] = score(form, Table(form.actions, choice)).reward - before
    expected = sorted((gain for gain in gains.max(axis=1) if gain > 1e-7), reverse=True)
    found = best_changes(form, table, count=100)
    assert expected and [change.gain for change in found] == pytest.approx(expected)
    for change in found:
        assert gains[key_of(change.levels), form.actions.index(change.new)] == pytest.approx(change.gain)


def test_the_solved_policy_needs_no_change_and_an_endless_one_is_refused():
    form = paper_form("good", 2)
    assert best_changes(form, solve_form(form).table) == []
    asking = Table.from_rule(2, lambda levels: Action("ask", int(levels[0] == CLOSED)))
    with pytest.raises(InputError, match="never ends once x1 is high"):
        best_changes(form, asking)


def test_levels_come_from_the_joint():
    slot = with_cuts(paper_form("good", 1), [np.array([[5, 5], [5, 5], [27, 3], [49, 1]])], (2, 3)).slots[0]
    assert (*slot.ask, *slot.error) == pytest.approx((0.2, 0.3, 0.5, 0.5, 0.1, 0.02))


def test_the_best_cuts_beat_all_others_even_when_screened(monkeypatch):
    form, joints = paper_form("good", 3), [joint(0.15, 1.5), joint(0.05, 2), joint(0.3, 1)]
    every_cut = combinations_with_replacement(range(1, 5), 2)
    rewards = {cuts: solve_form(with_cuts(form, joints, cuts)).reward for cuts in every_cut}
    best = best_boundaries(form, joints)
    assert best.reward == pytest.approx(max(rewards.values())) == rewards[best.cuts]
    assert best.worth == pytest.approx(best.reward - rewards[4, 4]) and best.worth > 1
    monkeypatch.setattr(boundaries, "EXHAUSTIVE_SLOTS", 2)
    assert best_boundaries(form, joints).cuts == best.cuts


def test_useless_scores_are_worth_nothing_and_perfect_ones_have_a_closed_form():
    form = replace(paper_form("good", 1), acts=frozenset({"ask"}))
    assert best_boundaries(form, [joint(0.2, 0)]).worth == 0
    perfect = best_boundaries(form, [np.array([[0, 0.2], [0.8, 0]])])
    assert (perfect.reward, perfect.reward_without_scores) == pytest.approx((100 - 1 / 0.8, 80 - 1))


@pytest.mark.parametrize(
    "table", [np.zeros((3, 2)), np.ones((3, 3)), np.ones((99, 2)), np.full((3, 2), np.nan)]
)
def test_a_bad_joint_is_refused(table):
    with pytest.raises(InputError):
        best_boundaries(paper_form("good", 1), [table])

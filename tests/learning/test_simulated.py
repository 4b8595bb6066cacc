"""The stepping entry, and what learns from it."""

import numpy as np
import pytest

import sayagain
from sayagain.evaluation.tuning import starting_rule
from sayagain.learning.improving import improvements
from sayagain.learning.tables import TABULAR, learn_table, plain_rule, view_for
from sayagain.policy.actions import label, steps_of
from sayagain.policy.strategy import FIXED_RULES, Strategy
from sayagain.simulation.simulator import Simulator
from sayagain.simulation.stepping import WAIT, Stepper
from sayagain.task.load import load_task, task_from


@pytest.fixture(scope="module")
def young():
    return Simulator(load_task("young"), workers=1)


@pytest.mark.parametrize("name", ["pharmacy", "tickets", "computers"])
def test_following_the_advice_gives_the_batch_loops_results(name):
    simulator = Simulator(task := load_task(name))
    strategy = Strategy(name="rule", rule=plain_rule(task).model_copy(update={"greet": True}))
    stepper = Stepper(simulator, strategy, steps_of(task, simulator.world), 300, advises=True)
    board, totals = stepper.board, np.zeros(300)
    stepper.step(7)
    while (going := ~board.ended).any():
        assert board.masks[going, board.advice[going]].all()
        board.actions[:] = np.where(going, board.advice, WAIT)
        stepper.step(7)
        totals += board.rewards * going
    assert totals == pytest.approx(simulator.play(simulator.player(strategy), 300, seed=7).results["reward"])


@pytest.mark.parametrize(("slots", "open_questions"), [(4, 6 + 4), (7, 1)])
def test_open_questions_are_pairs_and_triples_in_a_small_form(slots, open_questions):
    digit = {"type": "digits", "length": 1}
    task = task_from({"slots": dict.fromkeys("abcdefg"[:slots], digit), "actions": ["ask", "ask_open"]})
    assert sum(step.act == "ask_open" for step in steps_of(task, Simulator(task).world)) == open_questions
    assert view_for(task) == ("levels" if slots == 4 else "flags")


@pytest.mark.parametrize("learner", TABULAR)
def test_each_learner_beats_the_rule_that_it_starts_from(young, learner):
    learned = learn_table(young, learner, episodes=60_000)
    start = Strategy(name="start", rule=plain_rule(young.task))
    assert (
        sayagain.evaluate(young.task, learned.strategy, against=start, dialogs=30_000).difference.reward.low
        > 0.5
    )
    chances = {
        label(step): chance for step, chance in learned.q.probabilities(learned.first_state, 5).items()
    }
    assert chances["ask(day)"] + chances["ask(city)"] == pytest.approx(1, abs=0.001)


def test_a_table_that_loses_to_its_start_is_not_handed_back(young, monkeypatch):
    start = Strategy(name="start", rule=starting_rule(young.task))
    monkeypatch.setattr("sayagain.learning.train.RULES", ("never-confirm",))  # so that the start is the best
    training = sayagain.train(young.task, learner="sarsa", start=start, dialogs=50_000)
    assert max(reward for _, reward in training.curve[1:]) < training.curve[0][1]
    lead = sayagain.evaluate(young.task, training.policy, against=start, dialogs=5000).difference
    assert lead.reward.mean == 0 and training.policy.strategy.table is not None
    assert training.set_aside.difference.reward.low > 0


def test_more_slots_than_a_view_holds_are_refused():
    slots = {f"s{number}": {"type": "digits", "length": 1} for number in range(26)}
    with pytest.raises(sayagain.InputError, match="at most 25 slots"):
        sayagain.train(task_from({"slots": slots}), learner="sarsa")


def test_the_gains_of_changes_to_a_rule_hold_on_other_callers(young):
    changes = improvements(young, FIXED_RULES["never-confirm"], 20_000, 0)
    best = changes[0]
    assert (best.key, best.old) == ("every slot's accept_from", "always")
    again = sayagain.evaluate(young.task, Strategy(name="", rule=best.rule), against="never-confirm", seed=1)
    assert best.gain.low - 0.3 < again.difference.reward.mean < best.gain.high + 0.3
    assert len({change.key for change in changes}) == len(changes) > 2

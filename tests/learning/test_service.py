from dataclasses import replace

import numpy as np
import pytest

import sayagain
from sayagain.learning.replay import replay
from sayagain.learning.service import first_visits
from sayagain.policy.actions import label
from sayagain.policy.decide import state_number
from sayagain.runtime.log import LogReader, replace_log
from sayagain.simulation.episodes import Episodes
from sayagain.task.load import task_path


@pytest.fixture(scope="module")
def solved():
    return sayagain.solve("young").policy


def test_a_logged_call_replays_to_its_own_reward_and_to_the_tables_states(solved, tmp_path):
    replace_log(tmp_path / "calls.jsonl", sayagain.simulate("young", solved, dialogs=60))
    for call in LogReader(tmp_path / "calls.jsonl"):
        steps = replay(solved, call, None)
        assert sum(reward for *_, reward in steps) == pytest.approx(call.reward)
        assert (steps[0][0], label(steps[0][1])) == (0, "ask(day)")
    with pytest.raises(sayagain.InputError, match="not those of the policy's task"):
        replay(sayagain.solve("young").policy, replace(call, known=("town",)), None)


def test_a_return_to_a_state_counts_toward_its_first_visit():
    states = np.array([0, 1, 0, 1, 2, 1, 1], np.int32)
    folded = first_visits(Episodes(states, states, 2.0 ** np.arange(7), states > 0, np.array([0, 5, 7])))
    assert folded.state.tolist() == [0, 1, 2, 1] and folded.starts.tolist() == [0, 3, 4]
    assert folded.reward.tolist() == [1, 2 + 4 + 8, 16, 32 + 64]


def test_live_calls_teach_it_to_confirm_what_keeps_being_wrong_and_it_survives_a_restart(tmp_path):
    task = sayagain.load_task("young")
    hurried = task.model_copy(update={"reward": task.reward.model_copy(update={"turn": -8})})
    policy = sayagain.solve(hurried).policy
    adaptive = sayagain.AdaptivePolicy(policy, calls=400)

    def phone(agent):
        """Every score is high, but only a call with a confirmation turns out right."""
        call, confirmed = agent.start(), False
        while call.outcome is None:
            confirmed |= call.prompt.act == "confirm"
            values = {name: [(task.slots[name].values[0].value, 0.9)] for name in call.prompt.asks}
            call.hear_values(values, ("yes", 0.9) if call.prompt.act == "confirm" else None)
        return call, confirmed

    call, confirmed = phone(adaptive)
    assert not confirmed and adaptive.policy is policy
    with pytest.raises(sayagain.InputError, match="success=True or False"):
        adaptive.learn(call)
    adaptive.relearn()
    while adaptive.relearning:
        adaptive.learn(*phone(adaptive))
    assert phone(adaptive)[1] and phone(adaptive.policy)[1]

    adaptive.save(tmp_path / "state.json")
    assert (
        sayagain.AdaptivePolicy(policy, tmp_path / "state.json").policy.strategy == adaptive.policy.strategy
    )
    with pytest.raises(sayagain.InputError, match="another policy"):
        sayagain.AdaptivePolicy(adaptive.policy, tmp_path / "state.json")


def test_it_takes_a_policy_file_or_solves_a_task(solved, tmp_path):
    solved.save(tmp_path / "policy.json")
    sayagain.AdaptivePolicy("young").save(tmp_path / "state.json")
    for source in (task_path("young"), sayagain.load_task("young"), tmp_path / "policy.json"):
        assert sayagain.AdaptivePolicy(source, tmp_path / "state.json").policy.strategy == solved.strategy
    with pytest.raises(sayagain.InputError, match="not searches"):
        sayagain.AdaptivePolicy("computers")


def test_what_the_caller_asks_for_is_not_replayed_as_the_policys_choice(solved):
    call = solved.start()
    call.hear("say that again")
    call.hear("operator")
    ((state, step, reward),) = replay(solved, call.record(), None)
    assert (state, label(step)) == (0, "ask(day)")
    assert reward == 2 * solved.task.reward.turn + solved.task.reward.transfer


def test_a_narrowed_call_replays_to_the_states_that_it_met(solved):
    days = [each.value for each in solved.task.slots["day"].values]
    for candidates in (days[-1:], days[-2:]):
        call, met = solved.start(candidates={"day": candidates}), []
        for score in (0.5, None):
            engine = call.engine
            met.append(state_number(engine.model, engine.belief, solved.controller.settings.table_view))
            if score:
                call.hear("say that again")
                call.hear_values({"day": [(days[-1], score)]})
        call.hang_up()
        assert [state for state, *_ in replay(solved, call.record(), None)] == met

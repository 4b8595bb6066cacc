"""Values that share a name."""

import json

import pytest

import sayagain
from sayagain.runtime.log import CallLog, LogReader
from sayagain.simulation.conversation import converse
from sayagain.simulation.words import WordLine
from sayagain.task.load import load_task, task_from
from sayagain.task.save import save_task

STOPS = """id,name,county
1,Ashford,Kent
2,Ashford,Surrey
3,Kent Bank,Cumbria
4,Durham,Durham
5,Whitchurch,Devon
6,Whitchurch,Durham
7,Whitchurch,Hampshire
8,Whitchurch,North Yorkshire
9,Whitchurch,Yorkshire
"""
WHICH_ASHFORD = "There is more than one Ashford. Which county is it for the stop: Kent or Surrey?"


@pytest.fixture(scope="module")
def policy_with(tmp_path_factory):
    (path := tmp_path_factory.mktemp("stops") / "stops.csv").write_text(STOPS)
    values = {"file": str(path), "id_column": "id", "tell_apart_by": "county"}

    def policy(slots=("stop",), keys=None, **settings):
        slots = {name: {"values": values, **(keys or {}).get(name, {})} for name in slots}
        return sayagain.policy_for(task_from({"slots": slots, **settings}))

    return policy


@pytest.fixture(scope="module")
def policy(policy_with):
    return policy_with()


def after(policy, *turns, log=None, **start):
    """Take a call through some turns, saving and resuming it after each."""
    call = policy.start(**start, log=log)
    for turn in turns:
        call.hear(turn)
        prompt, call = call.prompt, policy.resume(json.dumps(call.save()), log=log)
        assert call.prompt == prompt
    return call


def agreed(call):
    while call.outcome is None and call.prompt.confirms:
        call.hear("yes")
    return call.values


@pytest.mark.parametrize(
    "name",
    [
        "Ashford",
        "to Ashford please",
        "Ashferd",
        "Ashford Middlesex",
        "Ashford in Derbyshire",
        "Ashford in Kent or Surrey",
    ],
)
def test_a_shared_name_is_asked_about_by_the_column(policy, name):
    prompt = after(policy, name).prompt
    assert (prompt.text, prompt.options) == (WHICH_ASHFORD, ("Ashford, Kent", "Ashford, Surrey"))


def test_many_namesakes_are_not_read_out(policy):
    assert after(policy, "Whitchurch").prompt.text.endswith("Which county is it for the stop?")


@pytest.mark.parametrize(
    ("turns", "stop"),
    [
        (["Ashford", "Surrey"], "2"),
        (["Ashford", "it's the one in Surrey"], "2"),
        (["Ashford", "Ashford in Surrey"], "2"),
        (["Ashford", "Surry"], "2"),
        (["Ashford", "the second one"], "2"),
        (["Ashford", "not Kent"], "2"),
        (["Ashford", "", "say that again", "Surrey"], "2"),
        (["Ashford", "neither", "Kent Bank"], "3"),
        (["Whitchurch in Durham", "no, Durham", "Durham"], "4"),
        (["Ashford", "no, Kent Bank"], "3"),
        (["Ashford Surrey"], "2"),
        (["Ashford in Surrey"], "2"),
        (["Ashford in Kent", "no, Surrey"], "2"),
        (["Ashford in Surrey", "yes, Ashford"], "2"),
        (["Whitchurch in Durham"], "6"),
        (["Whitchurch, the one in North Yorkshire"], "8"),
        (["Ashford Surry"], "2"),
        (["Whitchurch in Devon", "no, in Durham"], "6"),
        (["Ashford", "Kent Bank in Surrey"], "3"),
        (["Ashford in Kent", "no, the other one"], "2"),
        (["Ashford in Kent", "the other Ashford"], "2"),
        (["Ashford in Kent", "not that one, the other one"], "2"),
        (["Ashford in Kent", "yes, not the other one"], "1"),
        (["Whitchurch in Devon", "no, the other one", "Hampshire"], "7"),
        (["Whitchurch", "Durham"], "6"),
        (["Whitchurch", "North Yorkshire"], "8"),
        (["Whitchurch", "Yorkshire"], "9"),
    ],
)
def test_the_caller_gets_the_one_that_they_mean(policy, turns, stop):
    assert agreed(after(policy, *turns)) == {"stop": stop}


@pytest.mark.parametrize("reply", ["Ashford", "I don't know"])
def test_a_caller_who_never_says_which_gets_neither(policy, reply):
    call = after(policy, "Ashford")
    while call.outcome is None:
        call.hear(reply)
    assert (call.outcome, call.values) == ("transferred", {})


@pytest.mark.parametrize("settings", [{}, {"order": "fixed"}, {"keys": {"destination": {"optional": True}}}])
@pytest.mark.parametrize(
    ("turns", "destination"),
    [
        (["from Ashford to Whitchurch", "Surrey", "Devon"], "5"),
        (["from Ashford to Kent Bank", "Surrey"], "3"),
        (["from Ashford to Durham in Kent", "Surrey"], "4"),
        (["to Durham in Kent from Ashford", "Surrey"], "4"),
        (["from Ashford in Surrey to Whitchurch in Durham"], "6"),
        (["to Whitchurch from Ashford in Surrey", "Devon"], "5"),
    ],
)
def test_each_slot_is_asked_about_in_turn(policy_with, settings, turns, destination):
    call = after(policy_with(("origin", "destination"), **settings), *turns)
    assert agreed(call) == {"origin": "2", "destination": destination}


@pytest.mark.parametrize("narrowing", ["candidates", "options"])
def test_only_available_namesakes_count(policy, narrowing):
    assert agreed(after(policy, "Ashford", **{narrowing: {"stop": ["2", "3"]}})) == {"stop": "2"}
    call = after(policy, "Whitchurch", **{narrowing: {"stop": ["3", "5", "7"]}})
    assert call.prompt.text.endswith("Devon or Hampshire?")


def test_a_host_cannot_give_a_shared_name_as_if_it_were_one_value(policy):
    with pytest.raises(ValueError, match="not a value"):
        policy.start(known={"stop": "Ashford"})
    (call := policy.start()).hear_values({"stop": [("Ashford", 0.9)]})
    assert call.prompt.text == WHICH_ASHFORD


@pytest.mark.parametrize(("language", "answer"), [("fr", "celui du Surrey"), ("es", "el de Surrey")])
def test_other_languages_ask_too(policy_with, language, answer):
    policy = policy_with(language=language, keys={"stop": {"tell_apart_by": "zone"}})
    assert "zone" in after(policy, "Ashford").prompt.text
    assert after(policy, "Ashford", answer).beliefs["stop"][0][0] == "Ashford, Surrey"


@pytest.mark.parametrize(
    ("language", "turns"),
    [("fr", ["Ashford dans le Kent", "non, l'autre"]), ("es", ["Ashford en Kent", "no, el otro"])],
)
def test_other_languages_have_the_other_one(policy_with, language, turns):
    assert after(policy_with(language=language), *turns).prompt.confirms == {"stop": "Ashford, Surrey"}


def test_it_survives_storing_logging_and_fitting(policy, tmp_path):
    policy.save(tmp_path / "policy.json")
    save_task(policy.task, tmp_path / "task.yaml")
    assert load_task(tmp_path / "task.yaml") == policy.task
    log = CallLog(tmp_path / "calls.jsonl")
    agreed(after(sayagain.load_policy(tmp_path / "policy.json"), "Ashford", "Surrey", log=log))
    [record] = LogReader(log.path)
    assert (record.turns[1].prompt, record.values) == (WHICH_ASHFORD, {"stop": "Ashford, Surrey"})
    assert sayagain.fit(policy.task, log.path).used[0].records == 1


def test_simulated_callers_answer_the_question(policy):
    world = policy.model_for(policy.start().today)
    calls = [converse(world, policy, 0, number, WordLine(errors=False)) for number in range(40)]
    asked = [call for call in calls if any(exchange.move.offered for exchange in call.exchanges)]
    assert len(asked) >= 5 and sum(call.outcome == "success" for call in asked) >= 0.9 * len(asked)

import json
import pickle
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sayagain
from sayagain.models.build import build_model
from sayagain.policy.strategy import FIXED_RULES, Strategy
from sayagain.runtime.policy import Policy
from sayagain.simulation.conversation import converse
from sayagain.simulation.words import WordLine


def with_rule(policy, name):
    return Policy(policy.task, policy.channels, Strategy(name=name, rule=FIXED_RULES[name]))


def view(call):
    return call.prompt, call.reason, call.outcome, call.values, call.beliefs


def test_understand_spends_no_turn(field):
    call = field.start()
    before = call.save(), view(call)
    kinds = [
        call.understand(text).kind
        for text in ("from Leeds", "what's the weather like in the mountains", "", None)
    ]
    assert kinds == ["understood", "no_match", "silence", "silence"]
    assert (call.save(), view(call)) == before


def test_a_repeat_changes_nothing_but_counts_toward_the_limit(field):
    call, turns = field.start(), 1
    call.hear("from Dalton", 0.4)
    prompt, beliefs = call.prompt, call.beliefs
    while call.outcome is None:
        assert (call.prompt, call.beliefs) == (prompt, beliefs)
        call.hear("could you repeat that")
        turns += 1
    assert (call.outcome, turns) == ("transferred", field.task.turn_limit)


def test_a_no_before_asking_for_a_person_is_heard(field):
    call = with_rule(field, "always-confirm").start()
    for text in ("Leeds", "yes", "York", "yes, and put me through to an operator"):
        call.hear(text)
    assert (call.outcome, call.values) == ("transferred", {"origin": "Leeds", "destination": "York"})


def test_a_faint_guess_is_weighed_but_no_rule_takes_it(field, asking):
    call = asking("origin")
    while call.prompt.act != "ask":
        call.hear(None)
    reply = call.hear("thank your uncle")
    assert reply.kind == "no_match" and call.beliefs["origin"][0][0] == reply.mentions[0].hypotheses[0][0]
    careless = with_rule(field, "never-confirm").start()
    assert careless.hear("thank your uncle").mentions and careless.prompt.asks == ("origin",)


def test_input_after_the_end(field):
    call = field.start(known={"class": "premium"})
    call.hear("from Leeds")
    call.hang_up()
    assert (call.outcome, call.values) == ("abandoned", {"class": "F1"})
    for action in (lambda: call.hear("yes"), lambda: call.press("1"), call.hear_values, call.hang_up):
        with pytest.raises(sayagain.CallEnded):
            action()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"known": {"drug": "tea"}}, "not a value"),
        ({"known": {"drugs": "insulin"}}, "did you mean"),
        ({"known": {"birth_date": "1990-02-30"}}, "not a value"),
        ({"known": {"prescription": "12"}}, "not a value"),
        ({"candidates": {"drug": []}}, "no candidates"),
        ({"candidates": {"drug": ["tea"]}}, "not a value"),
        ({"candidates": {"drug": "metformin"}}, "as a list"),
        ({"candidates": {"prescription": ["1234567"]}}, "no list"),
    ],
)
def test_a_bad_start(learned, options, cause):
    with pytest.raises(ValueError, match=cause):
        learned("pharmacy").start(**options)


@pytest.mark.parametrize("rule", [None, "never-confirm", "always-confirm"])
@pytest.mark.parametrize("candidates", [["hydralazine"], ["Warfarin", "hydralazine", "insulin"]])
def test_another_value_is_not_forced_onto_a_candidate(field, asking, rule, candidates):
    known = asking("drug").values
    policy = with_rule(field, rule) if rule else field
    call = policy.start(known, {"drug": candidates})
    while call.outcome is None:
        assert call.hear("hydroxyzine", 0.95).kind == "no_match"
    assert call.outcome == "transferred"
    call = policy.start(known, {"drug": candidates})
    call.hear("hydralazine", 0.95)
    if call.outcome is None:
        call.hear("yes")
    assert call.values["drug"] == "hydralazine"


def test_yes_with_another_value_confirms_no_candidate(field, asking):
    call = with_rule(field, "always-confirm").start(asking("drug").values, {"drug": ["warfarin", "insulin"]})
    call.hear("warfarin")
    call.hear("yes, metformin")
    assert "drug" not in call.values


def test_narrowing_one_slot_leaves_the_others_as_they_were(field):
    plain, narrowed = field.start(), field.start(candidates={"origin": ["York", "Bolton"]})
    for call in (plain, narrowed):
        call.hear_values({"destination": [("Dalton", 0.5)], "drug": [("insulin", 0.7)]})
    assert all(narrowed.beliefs[name] == plain.beliefs[name] for name in ("destination", "drug"))


def test_another_day_gives_the_model_that_a_full_build_would(learned):
    policy, day = learned("pharmacy"), date.today() - timedelta(days=4000)
    quick, full = policy.model_for(day), build_model(policy.task, policy.channels, day)
    assert (quick.slots == full.slots).all()
    for ours, theirs in zip(quick.parts["vocabulary"].ravel(), full.parts["vocabulary"].ravel(), strict=True):
        one, other = quick.vocabularies[ours], full.vocabularies[theirs]
        assert (quick.values[one.first :][: one.count] == full.values[other.first :][: other.count]).all()


def test_beliefs_of_a_number(learned):
    call = learned("pharmacy").start()
    call.hear_values({"prescription": [("4170522", 0.6), ("4170529", 0.5)]})
    values, chances = zip(*call.beliefs["prescription"], strict=True)
    assert values[:2] == ("4170522", "4170529") and sum(chances) <= 1 + 1e-9
    # The tracker's total is itself an estimate, since its search leaves out negligible combinations.
    assert chances[1] == pytest.approx(call.engine.belief.slots[0].runner_up_probability, rel=5e-3)


def test_records_are_every_match_in_the_databases_order(learned):
    policy = learned("computers")
    world, completed = policy.model_for(date.today()), 0
    for number in range(30):
        call = converse(world, policy, 1, number).caller.call
        wishes = {name: value for name, value in call.values.items() if value is not None}
        expected = [record for record in policy.task.database.records if wishes.items() <= record.items()]
        assert call.records == (expected if call.outcome == "completed" else [])
        completed += bool(call.records)
    assert completed > 10


def test_candidates_narrow_a_search(learned):
    policy = learned("computers")
    record, name = policy.task.database.records[-1], next(iter(policy.task.slots))
    call = policy.start(candidates={name: [record[name]]})
    while call.outcome is None:
        prompt = call.prompt
        values = {slot: [(record.get(slot) or None, 0.95)] for slot in prompt.asks}
        call.hear_values(values, "yes" if prompt.confirms else None)
    assert record in call.records and {each[name] for each in call.records} == {record[name]}


def test_one_policy_serves_many_threads(learned):
    policy = learned("trains")
    world = policy.model_for(date.today())

    def phone(number):
        return converse(world, policy, 3, number, WordLine()).record()

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(phone, range(32))) == list(map(phone, range(32)))


@pytest.mark.parametrize("name", ["trains", "voyage.yaml"])
def test_sentences_with_no_recognition_errors_succeed(learned, name):
    policy = learned(name)
    task = policy.task.model_copy(update={"user": policy.task.user.model_copy(update={"unlisted": 0.0})})
    result = sayagain.evaluate(task, policy, line=WordLine(errors=False), dialogs=150, workers=1)
    assert result.success.mean >= 0.98


@pytest.mark.parametrize("slot", ["processor", "kind"])
def test_a_label_names_its_slot_though_part_of_another_or_a_small_word(learned, slot):
    reply = learned("computers").start().understand(f"I don't care about the {slot}")
    assert [(each.slot, each.hypotheses[0][0]) for each in reply.mentions] == [(slot, None)]


def test_a_second_thought_goes_to_the_slot_that_held_the_first(field):
    call = with_rule(field, "never-confirm").start()
    for text in ("Dalton", "Perth"):
        call.hear(text)
    assert [(each.slot, each.marked) for each in call.understand("Dalton? No, Bolton").mentions] == [
        ("origin", True)
    ]


SCORES = st.none() | st.floats() | st.integers()
WORDS = st.sampled_from(
    ["yes", "no", "4170522", "four one seven", "March third 1984", "metformin", "hydroxyzine",
     "the first one", "say again", "no, it ends in nine six", "", "🙂", "{value}", "\ud800\0", "la " * 3000]
) | st.text(max_size=30)  # fmt: skip
INPUTS = st.one_of(
    st.tuples(st.just("hear"), WORDS | st.none(), SCORES),
    st.tuples(st.just("hear"), st.lists(st.tuples(WORDS | st.none(), SCORES), max_size=7)),
    st.tuples(st.just("press"), WORDS),
    st.tuples(
        st.just("hear_values"),
        st.dictionaries(
            st.sampled_from(["prescription", "birth_date", "drug"]),
            st.lists(st.tuples(WORDS | st.just("1984-03-03") | st.none(), SCORES), max_size=7),
        ),
        st.none() | st.tuples(st.sampled_from(["yes", "no"]), SCORES),
    ),
)


@given(st.lists(INPUTS, min_size=1, max_size=12), st.sampled_from([None, *FIXED_RULES]))
def test_any_inputs_end_in_time_and_respect_must_confirm(learned, inputs, rule):
    policy = with_rule(learned("pharmacy"), rule) if rule else learned("pharmacy")
    call, agreed = policy.start(), set()
    for turn in range(policy.task.turn_limit):
        if call.outcome is None:
            prompt, (method, *arguments) = call.prompt, inputs[turn % len(inputs)]
            if getattr(call, method)(*arguments).answer and prompt.act in ("confirm", "read_back"):
                agreed.add(prompt.confirms.get("prescription"))
    assert call.outcome is not None
    assert "prescription" not in call.values or call.values["prescription"] in agreed
    assert all(np.isfinite(chance) for entries in call.beliefs.values() for _, chance in entries)
    state = json.dumps(call.save(), allow_nan=False)
    assert len(state) < 10_000 and view(policy.resume(json.loads(state))) == view(call)


def test_a_policy_can_be_sent_to_another_process(trained):
    call = trained.policy.start()
    call.hear("from Leeds to York", 0.7)
    assert view(pickle.loads(pickle.dumps(trained.policy)).resume(call.save())) == view(call)


def test_a_reason_never_calls_a_value_accepted_while_asking_about_it(trained):
    call = trained.policy.start()
    call.hear("from Leeds to York on Monday, first class", 0.7)
    assert call.prompt.confirms
    assert not any(f"{name} (" in call.reason for name in call.prompt.confirms)

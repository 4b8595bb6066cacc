import pytest

import sayagain
from sayagain.models.recognizer import predict_channels
from sayagain.policy.rule_file import read_rule
from sayagain.policy.strategy import SlotRule
from sayagain.runtime.policy import Policy
from sayagain.task.load import task_from


@pytest.fixture
def read(tmp_path):
    def rule(text, confidence=True):
        (path := tmp_path / "rules.yaml").write_text(text)
        slots = {name: {"values": ["one", "two"]} for name in "ab"}
        task = task_from({"slots": slots, "asr": {"confidence": confidence, "boundaries": [0.4, 0.8]}})
        return read_rule(path, task).rule

    return rule


def test_levels_become_thresholds_and_a_slot_goes_over_the_default(read):
    rule = read("""
        default: {low: Ask again, medium: confirm, high: ACCEPT, give_up_after: 4}
        slots:
          a: {high: implicit, give_up_after: never}
          b: {accept_from: 0.9}
    """)
    assert rule.default == SlotRule(reject_below=0.4, accept_from=0.8, give_up_after=4)
    assert rule.slots["a"] == SlotRule(reject_below=0.4, implicit_from=0.8)
    assert rule.slots["b"] == SlotRule(reject_below=0.4, accept_from=0.9, give_up_after=4)


def test_one_word_serves_for_all_levels_and_no_score_is_medium(read):
    assert read("slots: {a: accept}").slots["a"] == SlotRule(accept_from="always")
    unscored = read("default: {low: ask, medium: accept, high: accept}", confidence=False)
    assert unscored.default == SlotRule(accept_from="always")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("slots:\n  aa: accept", "no such slot"),
        ("default:\n  acept_from: 0.5", "accept_from"),
        ("slots:\n  a: {low: accept, medium: ask, high: accept}", "in the order"),
        ("slots:\n  a: {low: ask}", "at medium and high too"),
        ("slots:\n  a: ask", "for ever"),
        ("slots:\n  a: maybe", "not known"),
        ("default:\n  {accept_from: 0.5, low: ask}", "not both"),
        ("default:\n  {accept_from: 0.5, reject_below: 0.7}", "both rejected and taken"),
        ("holds: likeliest\ndefault: {accept_from: 80}", "from 0 to 1"),
        ("greet: yes\nlow: ask", "under `default`"),
    ],
)
def test_a_fault_is_named_with_its_line(read, text, cause):
    with pytest.raises(sayagain.InputError, match=f"line 2: .*{cause}"):
        read(text)


def test_a_threshold_on_scores_that_the_task_lacks_is_refused(read):
    with pytest.raises(sayagain.InputError, match="has no scores"):
        read("default: {accept_from: 0.8}", confidence=False)


def test_a_rule_that_never_accepts_on_probability_accepts_after_one_yes(write):
    task = task_from(
        {"slots": {"size": {"values": ["small", "large"]}, "pin": {"type": "digits", "length": 3}}}
    )
    strategy = read_rule(write("rules.yaml", "holds: likeliest\ndefault: {accept_from: never}\n"), task)
    call, acts = Policy(task, predict_channels(task), strategy).start(), []
    for text in ("large", "yes", "four one seven", "yes"):
        acts.append(call.prompt.act)
        call.hear(text)
    assert acts == ["ask", "confirm", "ask", "confirm"]
    assert (call.outcome, call.values) == ("completed", {"size": "large", "pin": "417"})

import io
import json
import tarfile
from dataclasses import replace

import pytest

import sayagain
from sayagain.errors import InputError
from sayagain.evaluation.simulate import simulate
from sayagain.policy.strategy import Rule, SlotRule, Strategy
from sayagain.runtime.log import log_line
from sayagain.runtime.masking import masked
from sayagain.task.load import task_from
from sayagain.task.settings import setting, with_settings

SLOTS = {
    "city": {"values": ["Boston", "Austin", "Dallas", "Denver", "Dover", "Houston", "Miami", "Reno"]},
    "fruit": {"values": ["apple", "lemon", "melon", "mango", "pear", "peach"]},
    "color": {"values": ["red", "green", "grey", "blue", "black"]},
}
TRUTH = {
    "slots.city.error_rate": (0.4, 0.05),
    "slots.fruit.error_rate": (0.2, 0.04),
    "slots.color.error_rate": (0.3, 0.05),
    "asr.lost": (0.25, 0.05),
    "asr.repeat": (0.55, 0.08),
    "asr.caller_spread": (0.7, 0.35),
    "asr.answers.said_yes.lost": (0.1, 0.03),
    "user.gives_after_greeting": (0.7, 0.04),
    "user.silent": (0.06, 0.015),
    "user.corrects": (0.8, 0.12),
    "user.restates": (0.3, 0.05),
}
"""Each with its tolerance."""
ONLY_WITH_THE_TRUTH = {"user.agrees_wrongly": (0.1, 0.05), "asr.inserted": (0.05, 0.02)}


@pytest.fixture(scope="module")
def task():
    return task_from({"slots": SLOTS})


@pytest.fixture(scope="module")
def calls(task):
    truth = {name: value for name, (value, _) in (TRUTH | ONLY_WITH_THE_TRUTH).items()}
    # It accepts clear values unconfirmed and gives up on hard ones, which biases confirmed values both ways.
    rule = Rule(holds="likeliest", greet=True, default=SlotRule(accept_from=0.95, give_up_after=5))
    world = with_settings(task, truth | {"asr.confidence": True})
    return list(simulate(world, Strategy(name="rule", rule=rule), dialogs=700))


def saved(calls, path):
    path.write_text("".join(map(log_line, calls)))
    return path


def as_live(call):
    return replace(
        call, goal=None, success=None, turns=tuple(replace(turn, said=None) for turn in call.turns)
    )


def misses(task, truth):
    found = {name: setting(task, name) for name in truth}
    return {
        name: found[name]
        for name, (value, within) in truth.items()
        if found[name] != pytest.approx(value, abs=within)
    }


def test_simulated_calls_give_back_the_settings_that_made_them(task, calls, tmp_path):
    result = sayagain.fit(task, saved(calls, tmp_path / "calls.jsonl"))
    assert not misses(result.task, TRUTH | ONLY_WITH_THE_TRUTH)
    assert (result.task.asr.n_best, result.task.asr.repeat_memory, result.task.asr.confidence) == (3, 1, True)
    assert result.used[0].sources == ("simulation",)


@pytest.mark.long
def test_live_calls_give_them_back_without_the_truth(task, calls, tmp_path):
    result = sayagain.fit(task, saved(map(as_live, calls), tmp_path / "calls.jsonl"))
    assert not misses(result.task, TRUTH)
    assert result.task.user.agrees_wrongly == task.user.agrees_wrongly


def test_live_calls_that_confirm_nothing_are_refused(task, calls, tmp_path):
    log = saved((replace(as_live(call), confirmed=()) for call in calls[:20]), tmp_path / "calls.jsonl")
    with pytest.raises(InputError, match="no live call confirms a value"):
        sayagain.fit(task, log)


def test_masked_slots_and_a_cut_off_line_leave_the_rest(task, calls, tmp_path):
    log = saved((masked(call, ["city"]) for call in calls[:60]), tmp_path / "calls.jsonl")
    log.write_text(log.read_text()[:-50])
    result = sayagain.fit(task, log)
    assert result.task.slots["city"].measured is None and result.task.slots["fruit"].measured
    assert any("line 60" in remark.example for remark in result.skipped)


def archive(path, files):
    with tarfile.open(path, "w:gz") as packed:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text := json.dumps(data).encode())
            packed.addfile(member, io.BytesIO(text))
    return path


def test_a_dstc2_archive_is_read_and_a_damaged_one_refused(task, tmp_path):
    def informs(city):
        return [{"act": "inform", "slots": [["city", city]]}]

    turn = {
        "output": {"dialog-acts": [{"act": "request", "slots": [["slot", "city"]]}]},
        "input": {"live": {"asr-hyps": [], "slu-hyps": [{"slu-hyp": informs("austin"), "score": 0.6}]}},
    }
    label = {
        "transcription": "boston",
        "semantics": {"json": informs("boston")},
        "goal-labels": {"city": "boston"},
    }
    files = {
        "a/log.json": {"session-id": "a", "caller-id": "b", "turns": [turn]},
        "a/label.json": {"turns": [label]},
    }
    whole = archive(tmp_path / "calls.tar.gz", files)
    assert sayagain.fit(task, whole).task.slots["city"].measured.heard == {"Boston": {"Austin": 1}}
    with pytest.raises(InputError, match="not in DSTC2's format"):
        sayagain.fit(task, archive(tmp_path / "odd.tar.gz", files | {"a/label.json": {"turns": [{}]}}))
    whole.write_bytes(whole.read_bytes()[:60])
    with pytest.raises(InputError, match="not a whole tar archive"):
        sayagain.fit(task, whole)

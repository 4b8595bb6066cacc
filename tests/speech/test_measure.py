import sys
from collections import Counter
from itertools import groupby

import pytest

import sayagain
from sayagain.errors import InputError
from sayagain.inputs.tables import read_table
from sayagain.speech.line import AudioLine
from sayagain.speech.lists import spoken_lists
from sayagain.speech.recognizer import load_recognizer, transcribe
from sayagain.speech.trials import synthetic_trials
from sayagain.speech.voices import load_voices
from sayagain.task.load import task_from


class ByChecksum:
    """Its result changes with any sample of the audio. It may be stopped part of the way."""

    def __init__(self, stops_after=None):
        self.calls, self.stops_after = 0, stops_after

    def __call__(self, audio, grammar):
        if self.calls == self.stops_after:
            raise KeyboardInterrupt
        self.calls += 1
        checksum = int(audio.view("uint32").sum())
        return grammar.phrases[checksum % len(grammar.phrases)], checksum % 1000 / 1000


def test_a_stopped_run_resumes_and_gives_the_same_table(small, tmp_path):
    whole, parts = tmp_path / "whole.csv", tmp_path / "parts.csv"
    sayagain.measure(small, whole, recognizer=ByChecksum(), voices=["m1"])
    with pytest.raises(KeyboardInterrupt):
        sayagain.measure(small, parts, recognizer=ByChecksum(stops_after=21), voices=["m1"])
    assert not parts.exists()
    journal = tmp_path / "parts.csv.unfinished"
    journal.write_bytes(journal.read_bytes()[:-9])
    result = sayagain.measure(small, parts, recognizer=(rest := ByChecksum()), voices=["m1"])
    assert (result.resumed, rest.calls) == (20, 12)
    assert parts.read_bytes() == whole.read_bytes()
    assert not journal.exists()


def test_other_settings_do_not_resume(small, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        sayagain.measure(small, tmp_path / "log.csv", recognizer=ByChecksum(5), voices=["m1"])
    assert not sayagain.measure(
        small, tmp_path / "log.csv", recognizer=ByChecksum(), voices=["m1"], snr=9
    ).resumed


def test_the_table_is_labelled_and_fits(small, tmp_path):
    log = tmp_path / "log.csv"
    sayagain.measure(small, log, recognizer=lambda audio, grammar: "The Big Apple.", voices=["m1"])
    assert "\n=1+1" not in log.read_text(encoding="utf-8")
    rows = Counter(
        tuple(row) for _, row in read_table(log, ["said"]).select("said", "heard", "slot", "source")
    )
    assert rows["=1+1", "New York", "city", "synthetic"] == 4
    assert rows["yes", "", "", "synthetic"] == 8
    fit = sayagain.fit(small, log)
    assert fit.task.slots["city"].measured.heard["=1+1"] == {"New York": pytest.approx(4, abs=3)}


def test_other_files_are_never_overwritten(small, tmp_path):
    (log := tmp_path / "calls.csv").write_text("said,heard\nBoston,Austin\n")
    with pytest.raises(InputError, match="not written by `measure`"):
        sayagain.measure(small, log)
    assert "Austin" in log.read_text()


def test_parts_are_said_alone_and_read_however_they_are_written(mixed):
    lists = {(each.slot, each.values[-1].value): each for each in spoken_lists(mixed)}
    for key, text, value in [
        (("pin", "9"), "Seven.", "7"),
        (("pin", "9"), "for", "4"),
        (("seat", "Z"), "Bee", "B"),
        (("date", "December"), "march", "March"),
        (("date", "31"), "twenty one", "21"),
        (("time", "45"), "45", "45"),
        (("destination", "don't care"), "I don't care", "don't care"),
    ]:
        assert lists[key].heard([(text, None)]) == value
    for each in lists.values():
        assert [each.heard([(words, None)]) for words in each.words.values()] == list(each.words)


def test_long_lists_are_sampled_by_weight():
    values = [{"value": f"town {number}", "weight": 1e6 if number == 7 else 1} for number in range(300)]
    lists = list(spoken_lists(task_from({"slots": {"town": {"values": values}}})))[1:]
    said = Counter(trial.said for trial in synthetic_trials(lists, load_voices(["m1,f1"], "en"), 10, 25, 0))
    assert said.total() == 2 * 10 * 2
    assert said["town 7"] == 4 and len(said) > 15


@pytest.mark.parametrize(
    ("result", "n_best"),
    [
        (None, []),
        (" ", []),
        (" York\n", [("York", None)]),
        (("York", 1), [("York", 1.0)]),
        (("York", float("nan")), [("York", None)]),
        (["York", "Cork"], [("York", None), ("Cork", None)]),
        ([("York", 0.7), ("Cork", None)], [("York", 0.7), ("Cork", None)]),
    ],
)
def test_what_a_recognizer_may_return(result, n_best):
    assert transcribe(lambda audio, grammar: result, None, None) == n_best


def test_a_recognizer_is_found_in_the_working_folder(tmp_path, monkeypatch):
    (tmp_path / "my_ears.py").write_text("def hear(audio, grammar):\n    return {'text': 'York'}\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    with pytest.raises(InputError, match="expected text"):
        transcribe(load_recognizer("my_ears:hear", "fr"), None, None)
    for name, cause in [("my_ears:listen", "no function"), ("my_eyes:hear", "imported"), ("ears", "module:")]:
        with pytest.raises(InputError, match=cause):
            load_recognizer(name, "en")


def test_a_missing_extra_or_model_is_explained(monkeypatch):
    with pytest.raises(InputError, match="English only"):
        load_recognizer("pocketsphinx", "fr")
    monkeypatch.setitem(sys.modules, "pocketsphinx", None)
    with pytest.raises(InputError, match=r"pip install 'sayagain\[speech\]'"):
        load_recognizer("pocketsphinx", "en-gb")


def test_each_caller_keeps_a_voice_and_two_policies_share_the_audio(small, monkeypatch):
    line, spoken = AudioLine(small, voices=["m2", "f2"], recognizer=(recognizer := ByChecksum())), []
    for voice in line.voices:
        monkeypatch.setattr(
            voice, "say", lambda *given, say=voice.say, name=voice.name: spoken.append(name) or say(*given)
        )
    result = sayagain.evaluate(small, "always-confirm", against="always-confirm", line=line, dialogs=4)
    assert [name for name, _ in groupby(spoken)] == ["m2", "f2", "m2", "f2"]
    assert result.difference.turns.high == 0
    assert 4 < recognizer.calls <= 4 * result.turns.mean


def test_an_answer_may_come_back_with_a_stray_word():
    answers = next(spoken_lists(task_from({"slots": {"town": {"values": ["Leeds", "York"]}}})))
    assert answers.heard([("no way jose", 0.9)]) == "no"

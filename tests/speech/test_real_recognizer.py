import json

import numpy as np
import pytest

import sayagain
from sayagain.errors import InputError
from sayagain.language.meaning import Move
from sayagain.speech.recordings import find_recordings
from sayagain.speech.sphinx import Sphinx
from sayagain.speech.voices import Voice, random_for
from sayagain.speech.wording import Wording
from sayagain.task.load import task_from

pytestmark = pytest.mark.extras


def record(path, text, channels=1):
    import soundfile

    path.parent.mkdir(exist_ok=True, parents=True)
    audio = Voice("f2", "en-us").say(text, 30, random_for(0))
    soundfile.write(path, np.tile(audio[:, None], channels), 16_000)


def test_noise_makes_errors(small, tmp_path):
    clear, noisy = (
        sayagain.measure(small, tmp_path / "log.csv", voices=["f2"], snr=snr).by_slot["city"]
        for snr in (30, -10)
    )
    assert clear.lost + clear.substituted <= 2
    assert noisy.lost + noisy.substituted >= 8


def test_a_result_does_not_depend_on_earlier_ones():
    values = [
        "Brindlewick",
        {"value": "Xq", "pronunciation": "banana"},
        "a|b <c>;",
        "---",
        "Austin",
        "Boston",
    ]
    grammar = Wording(task_from({"slots": {"town": {"values": values}}})).grammar(Move("ask", ("town",)))
    voice = Voice("m1", "en-us")
    audio = [voice.say(text, 25, random_for(0)) for text in ("Brindlewick", "banana", "Austin")]
    forwards, backwards = (
        [sphinx(each, grammar) for each in audio[::step]] for step in (1, -1) for sphinx in [Sphinx("en")]
    )
    assert forwards == backwards[::-1]
    assert [text for text, _ in forwards[:2]] == ["Brindlewick", "Xq"]


def test_recordings_are_named_for_their_value_and_speaker(small, tmp_path):
    record(tmp_path / "audio/new_york_ann_1.wav", "New York")
    record(tmp_path / "audio/bo/SEATTLE_2.FLAC", "Seattle", channels=2)
    record(tmp_path / "audio/bo/yes.wav", "yes")
    record(tmp_path / "audio/bo/Paris.wav", "Paris")
    (tmp_path / "audio/._yes.wav").write_text("left by another system")
    result = sayagain.measure(small, tmp_path / "log.csv", recordings=tmp_path / "audio")
    assert {(row.said, row.heard, row.speaker, row.source) for row in result.utterances} == {
        ("New York", "New York", "ann", "recorded"),
        ("Seattle", "Seattle", "bo", "recorded"),
        ("yes", "yes", "bo", "recorded"),
    }
    assert [path.name for path in result.skipped] == ["Paris.wav"]


def test_an_index_names_recordings_and_bad_ones_are_reported(small, tmp_path):
    (tmp_path / "1.wav").write_text("not audio")
    (tmp_path / "index.csv").write_text("Batch one\n\nFile;Said;Speaker\n1.wav;Boston;ann\n")
    assert [(each.said, each.speaker) for each in find_recordings(tmp_path)] == [("Boston", "ann")]
    with pytest.raises(InputError, match=r"1\.wav: this cannot be read as audio"):
        sayagain.measure(small, tmp_path / "log.csv", recordings=tmp_path)
    (tmp_path / "index.csv").write_text("file,said\n2.wav,Boston\n")
    with pytest.raises(InputError, match="line 2: there is no file"):
        find_recordings(tmp_path)


def test_calls_through_audio_say_that_the_speech_is_synthetic(run, tmp_path):
    (tmp_path / "task.yaml").write_text("slots: {city: {values: [Boston, Seattle, Miami]}}")
    finished = run("evaluate", "task.yaml", "--policy", "always-confirm", "--audio", "--dialogs", 8, "--json")
    result = json.loads(finished.stdout)
    assert (result["speech"], result["dialogs"]) == ("synthetic", 8)
    assert result["success"]["mean"] >= 0.75

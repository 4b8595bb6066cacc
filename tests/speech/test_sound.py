import numpy as np
import pytest

from sayagain.errors import InputError
from sayagain.phonetics.espeak import to_ipa
from sayagain.phonetics.pronounce import pronounce
from sayagain.speech.arpabet import arpabet
from sayagain.speech.telephone import RATE, narrowband, transmit
from sayagain.speech.voices import CALLING_VOICES, MEASURING_VOICES, Voice, load_voices, random_for


def tone(hertz, rate):
    return np.sin(2 * np.pi * hertz * np.arange(rate) / rate).astype(np.float32)


def power(audio):
    return np.mean(audio**2)


@pytest.mark.parametrize("rate", [16_000, 22_050, 44_100])
def test_the_line_passes_only_the_telephone_band(rate):
    assert power(narrowband(tone(1000, rate), rate)) == pytest.approx(0.5, rel=0.02)
    assert power(narrowband(tone(100, rate), rate)) < 0.001
    assert power(narrowband(tone(6000, rate), rate)) < 0.001


def test_noise_is_as_far_below_speech_as_asked():
    audio = transmit(tone(1000, 8000), 20.0, random_for(0))
    noise, speech = audio[: RATE // 5], audio[RATE // 2 : RATE]
    assert 10 * np.log10(power(speech) / power(noise)) == pytest.approx(20, abs=1)


def test_the_same_seed_gives_the_same_sound_whatever_was_said_before():
    first = Voice("m1", "en-us").say("Boston", 25, random_for(1))
    voice = Voice("m1", "en-us")
    voice.say("something else", 25, random_for(1))
    assert np.array_equal(voice.say("Boston", 25, random_for(1)), first)
    assert not np.array_equal(voice.say("Boston", 25, random_for(2)), first)
    assert not np.array_equal(Voice("f1", "en-us").say("Boston", 25, random_for(1)), first)


def test_speaking_leaves_pronunciation_alone():
    before = to_ipa("bath water", "en-gb")
    Voice("fr+f2", "fr").say("bonjour", 25, random_for(0))
    assert to_ipa("bath water", "en-gb") == before


def test_calls_meet_other_voices_than_were_measured():
    assert len(load_voices([*MEASURING_VOICES, ",".join(CALLING_VOICES)], "en-us")) == 16


def test_an_unknown_voice_is_refused():
    with pytest.raises(InputError, match="did you mean 'klatt2'"):
        Voice("klat2", "en-us")


@pytest.mark.parametrize(
    ("word", "cmudict"),
    [("Thursday", "TH ER Z D EY"), ("church", "CH ER CH"), ("water", "W AO T ER"), ("voice", "V OY S")],
)
def test_phonemes_agree_with_cmudict(word, cmudict):
    assert arpabet(pronounce(word, "en-us")) == cmudict

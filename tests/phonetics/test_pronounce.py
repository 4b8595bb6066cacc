import unicodedata
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayagain.errors import InputError
from sayagain.inputs.listed import Value
from sayagain.phonetics import espeak
from sayagain.phonetics.features import PHONEMES
from sayagain.phonetics.pronounce import LONGEST, pronounce, pronunciations, read_ipa, unstressed


@pytest.mark.parametrize(
    ("text", "language", "phonemes"),
    [
        ("church", "en-gb", "tʃ ˈɜː tʃ"),
        ("fighter", "en-us", "f ˈaɪ ɾ ə ɹ"),
        ("fighter", "EN_gb", "f ˈaɪ t ə"),
        ("feinte", "fr-FR", "f ˈɛ̃ t"),
        ("weekend", "fr", "w iː k ˈɛ n d"),  # eSpeak marks this as English
        ("red, green", "en-us", "ɹ ˈɛ d ɡ ɹ ˈiː n"),
        ("red\0green", "en-us", "ɹ ˈɛ d ɡ ɹ ˈiː n"),
        ("", "en-us", ""),
    ],
)
def test_phonemes(text, language, phonemes):
    assert pronounce(text, language) == tuple(phonemes.split())


@given(st.text(st.characters(), max_size=30), st.sampled_from([1, 1000]))
def test_any_text_gives_known_phonemes(text, times):
    phonemes = unstressed(pronounce(f"{text}😀\ud800" * times, "en-us"))
    assert len(phonemes) <= LONGEST
    assert set(phonemes) <= set(PHONEMES)


def test_an_unknown_voice_is_refused_with_its_kin():
    with pytest.raises(InputError, match=r"no voice 'fr-CA'; try fr\b"):
        pronounce("oui", "fr-CA")


def test_threads_do_not_mix_voices():
    jobs = [(str(number), language) for number in range(40) for language in ("en-us", "fr")]
    expected = [espeak.to_ipa(*job) for job in jobs]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda job: espeak.to_ipa(*job), jobs)) == expected


def test_a_voice_chosen_by_another_user_of_the_library_is_noticed():
    before = espeak.to_ipa("table", "en-us")
    with espeak.LOCK:
        espeak.library().espeak_SetVoiceByName(b"fr")
    assert espeak.to_ipa("table", "en-us") == before


def test_overrides_replace_the_spelling_and_synonyms_add_to_it():
    value = Value(value="Reading", pronunciations=("redding", "/ˈɹɛd.ɪŋ/", "/'gi:/"), synonyms=("town", "?"))
    assert pronunciations(value, "en-gb") == (("ɹ", "ˈɛ", "d", "ɪ", "ŋ"), ("ɡ", "ˈiː"), ("t", "ˈaʊ", "n"))


@pytest.mark.parametrize(("override", "cause"), [("/rEdIN/", "'E', which is not IPA"), ("//", "no sounds")])
def test_a_bad_override_is_refused(override, cause):
    with pytest.raises(InputError, match=cause):
        pronunciations(Value(value="Reading", pronunciations=(override,)), "en-gb")


def test_other_languages_keep_their_contrasts():
    assert len({read_ipa(ipa) for ipa in ("ka", "kʰa", "kʲa", "kːa", "kaː", "kã", "ka2", "ça", "ca")}) == 9


@pytest.mark.parametrize("language", ["en-us", "en-gb", "en-gb-scotland", "fr"])
def test_no_sound_that_espeak_emits_is_dropped(shared, language):
    lines = (shared / "data/us_names/dist.all.last").read_text().splitlines()[::60]
    emitted = set(espeak.to_ipa(", ".join(line.split()[0] for line in lines), language))
    assert [
        sign for sign in emitted if unicodedata.category(sign) in ("Ll", "Lo") and not read_ipa(sign)
    ] == []

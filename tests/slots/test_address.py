"""Addresses, as callers give, finish and correct them."""

from functools import cache
from random import Random

import pytest

import sayagain
from sayagain.language.speaking import Speaker
from sayagain.slots.kinds import slot_from
from sayagain.slots.open import EXAMPLES
from sayagain.task.word_lists import check_word_lists
from sayagain.wordlists import built_in

SAID = "It's forty two Elm Street, apartment 3 B, Springfield, Illinois 62704"
WRITTEN = "42 Elm Street, Apt 3B, Springfield, IL 62704"
VOICES = [("en-us", None), ("en-gb", None), ("fr", None), ("es", None), ("es", "MX"), ("en-us", "CA")]


@cache
def policy(language, region=None, needs=None):
    slot = {"type": "address", "must_confirm": True, "region": region, "needs": needs}
    task = {"name": "home", "language": language, "slots": {"home": slot}, "actions": ["ask", "confirm"]}
    return sayagain.policy_for(task)


@cache
def form():
    slots = {
        "home": {"type": "address", "needs": ["house_number", "street"]},
        "zip": {"type": "postcode"},
        "name": {"type": "name"},
        "birth_date": {"type": "date", "range": ["today-110y", "today"]},
    }
    return sayagain.policy_for({"name": "form", "language": "en-us", "slots": slots})


def after(*turns, language="en-us", **keys):
    call = policy(language, **keys).start()
    for turn in turns:
        call.hear(turn)
    return call


def understood(reply):
    return {each.slot: each.hypotheses[0][0] for each in reply.mentions if not each.denied}


def slot_in(language, region=None):
    return slot_from({"type": "address", "region": region}).in_language(language, None)


ADDRESSES = {
    "en-us": {
        SAID: WRITTEN,
        "forty two elm street apartment three b springfield illinois six two seven oh four": WRITTEN,
        "twelve thirty four north fifth avenue suite two hundred": "1234 North 5th Avenue, Suite 200",
        "one oh five main street st louis missouri": "105 Main Street, St Louis, MO",
        "P.O. Box 12, Austin, TX 78701.": "PO Box 12, Austin, TX 78701",
        "12 broadway new york new york": "12 Broadway, New York, NY",
        "12345 N. Main St. Apt. 4, Portland, OR 97201": "12345 North Main Street, Apt 4, Portland, OR 97201",
        "42 elm street south bend indiana": "42 Elm Street, South Bend, IN",
        "I live at 350 5th Ave in New York": "350 5th Avenue, New York",
        "42 Elm Street #3, Oak Park IL": "42 Elm Street, Apt 3, Oak Park, IL",
        "42 Elk, E L M, Street, Springfield": "42 Elm Street, Springfield",
        "42 Elk Street, that's E-L-M, Springfield": "42 Elm Street, Springfield",
        "42 Elm Street, sorry, 44 Elm Street, Springfield": "44 Elm Street, Springfield",
        "42 Elm Street, it's urgent": "42 Elm Street",
    },
    "en-gb": {
        "221B Baker Street, London NW1 6XE": "221B Baker Street, London NW1 6XE",
        "two two one b baker street london n w one six x e": "221B Baker Street, London NW1 6XE",
        "flat two fourteen high street leeds ls1 4ap": "14 High Street, Flat 2, Leeds LS1 4AP",
        "Rose Cottage, Mill Lane, Ambridge": "Rose Cottage, Mill Lane, Ambridge",
        "12 The Avenue, Newcastle upon Tyne": "12 The Avenue, Newcastle upon Tyne",
    },
    "fr": {
        "douze bis rue de la paix soixante quinze zéro zéro deux paris": "12 bis rue de la Paix, 75002 Paris",
        "3, avenue du 8 Mai 1945, appartement 4, à Nancy": "3 avenue du 8 Mai 1945, Appt 4, Nancy",
        "5 place de l'Église 3e étage 76600 Le Havre": "5 place de l'Église, Étage 3, 76600 Le Havre",
    },
    "es": {
        "calle Mayor número 5, tercero B, 28013 Madrid": "Calle Mayor 5, 3º B, 28013 Madrid",
        "calle mayor cinco tercero b veintiocho cero trece madrid": "Calle Mayor 5, 3º B, 28013 Madrid",
        "Avenida Insurgentes 300, colonia Roma": "Avenida Insurgentes 300, Colonia Roma",
        "vivo en la calle 5 de Mayo 12 en Puebla": "Calle 5 de Mayo 12, Puebla",
        "Serrano 21, 28001 Madrid": "Serrano 21, 28001 Madrid",
    },
}


@pytest.mark.parametrize(
    ("language", "said", "written"),
    [(language, *pair) for language, pairs in ADDRESSES.items() for pair in pairs.items()],
)
def test_an_address_is_written_on_one_line(language, said, written):
    assert understood(policy(language).start().hear(said)) == {"home": written}


def test_the_prompt_says_everything_in_full():
    assert "42 Elm Street, apartment 3B, Springfield, Illinois, 6 2 7, 0 4" in after(SAID).prompt.text


@pytest.mark.parametrize(
    ("correction", "old", "new"),
    [
        ("no, forty four", "42", "44"),
        ("no, 44 not 42", "42", "44"),
        ("no, not 42, 44", "42", "44"),
        ("no, 44 Elm Street", "42", "44"),
        ("it's apartment 4", "3B", "4"),
        ("no, 3 D", "3B", "3D"),
        ("there's no apartment", "Apt 3B, ", ""),
        ("Elk, E L K", "Elm", "Elk"),
        ("no, the street is Oak", "Elm", "Oak"),
        ("no, Elm Avenue", "Street", "Avenue"),
        ("no, it's Avenue, not Street", "Street", "Avenue"),
        ("no, Springdale", "Springfield", "Springdale"),
        ("the zip is 62705", "62704", "62705"),
        ("no, it's 9 Oak Road, Dayton, Ohio", WRITTEN, "9 Oak Road, Dayton, OH"),
    ],
)
def test_a_correction_changes_only_its_piece(correction, old, new):
    assert after(SAID, correction).prompt.confirms == {"home": WRITTEN.replace(old, new)}


@pytest.mark.parametrize(
    ("language", "turns", "written"),
    [
        ("en-us", ["Elm Street", "there's no number", "Springfield"], "Elm Street, Springfield"),
        ("en-us", ["42 Elm Street", "62704"], "42 Elm Street, 62704"),
        (
            "en-us",
            ["42", "Broadway", "Dayton, Ohio", "no, 44", "no, unit 2"],
            "44 Broadway, Unit 2, Dayton, OH",
        ),
        ("en-gb", ["Mill Lane, Ambridge", "It's Dunroamin"], "Dunroamin, Mill Lane, Ambridge"),
        ("en-gb", ["Rose Cottage", "Mill Lane", "in Bath"], "Rose Cottage, Mill Lane, Bath"),
        ("fr", ["rue des Lilas", "au douze", "à Lyon", "non, le quatorze"], "14 rue des Lilas, Lyon"),
        ("es", ["calle Mayor", "el cinco", "en Soria", "no, es el número seis"], "Calle Mayor 6, Soria"),
    ],
)
def test_an_address_can_be_given_piece_by_piece(language, turns, written):
    assert after(*turns, language=language).prompt.confirms == {"home": written}


def test_only_what_is_needed_is_asked_for():
    assert after("42 Elm Street").prompt.text == "So far I have 42 Elm Street. What is the town?"
    assert after("42 Elm Street", needs=("house_number", "street")).prompt.confirms
    assert "ZIP code" in after("42 Elm Street, Dayton", needs=("street", "postcode")).prompt.text


@pytest.mark.parametrize(
    ("said", "piece"),
    [("14 Elm Street, Springfield", "house number"), ("42 Elm Street, Springfield, Illinois 92704", "ZIP")],
)
def test_a_bare_no_leads_to_the_doubtful_piece(said, piece):
    assert piece in after(said, "no").prompt.text


def test_transcripts_add_up():
    heard = ["42 Helm Street, Dayton", *(f"42 Elm Street, {town}" for town in ("Dayton", "Daytona"))]
    call = after([(text, score) for text, score in zip(heard, (-1.0, -1.1, -1.2), strict=True)])
    assert call.prompt.confirms == {"home": "42 Elm Street, Dayton"}


@pytest.mark.parametrize("before", [(), ("42 Elm Street",), (SAID,)])
@pytest.mark.parametrize(
    "talk",
    [
        "my dog is barking",
        "what's the weather like",
        "it's a five minute drive",
        "two tickets please",
        "hold on one second",
        "can you repeat that",
        "I don't know",
        "Why do you need that?",
    ],
)
def test_other_talk_is_no_address(before, talk):
    assert not understood(after(*before).hear(talk))


def test_a_remark_after_a_no_is_no_town():
    assert not understood(after(SAID).hear("no that's rubbish"))


def test_an_address_leaves_other_slots_their_words():
    said = "My name is Maria Garcia, I live at 12 March Road and I was born on May 3rd 1980"
    found = understood(form().start().hear(said))
    assert (found["home"], found["name"]) == ("12 March Road", "Maria Garcia")
    assert "birth_date" in found


def test_a_whole_form():
    values = {"home": "42 Elm Street", "zip": "62704", "name": "Maria Lane", "birth_date": "1980-05-03"}
    answers = values | {"zip": "the zip is 62704", "birth_date": "May 3rd 1980"}
    call = form().start()
    for _ in range(14):
        if not call.outcome:
            call.hear(answers[call.prompt.asks[0]] if call.prompt.asks else "yes")
    assert call.values == values


@pytest.mark.parametrize(("language", "region"), VOICES)
def test_a_value_comes_back_from_our_own_wording(language, region):
    slot, rng = slot_in(language, region), Random(1)
    assert len(slot.parts[0].values) == EXAMPLES
    assert all(slot.standard(value) == value for value in slot.parts[0].values)
    for value in (slot.example(rng) for _ in range(30)):
        for word in (slot.say_value, slot.spell_value):
            reply = policy(language, region).start().hear(word(value, Speaker(slot.lexicon)))
            assert understood(reply) == {"home": value}


@pytest.mark.parametrize("language", ["en-us", "fr", "es"])
def test_junk_never_becomes_an_invalid_value(language):
    slot, rng = slot_in(language), Random(2)
    words = " ".join([*ADDRESSES[language], "no not # , . - ' ½ ² 0 999999999 E L M & ß 北"]).split()
    yes = slot.lexicon.caller_wordings["yes"][0]
    for _ in range(60):
        call = policy(language).start()
        for turn in range(6):
            if not call.outcome:
                call.hear(yes if turn > 2 else " ".join(rng.choices(words, k=rng.randint(1, 9))))
        if value := call.outcome == "completed" and call.values["home"]:
            assert slot.standard(value) == value


@pytest.mark.parametrize("language", ["en", "fr", "es"])
def test_the_lists_would_pass_as_a_users_own(language):
    check_word_lists(built_in(language), language)


@pytest.mark.parametrize(
    ("turns", "value"),
    [
        (["670 Shubut SCHU-B-E-R-T Drive, Akron"], "670 Schubert Drive, Akron"),
        (["76 Lakes BLA, KE Avenue, Akron"], "76 Blake Avenue, Akron"),
        (["271 Ling Street, Akron", "no", "L-I-M-K Street", "no"], "271 Link Street, Akron"),
        (["271 Link Street, Akron, Ohio, 4405.", "44305"], "271 Link Street, Akron, OH 44305"),
        (["271 Link Street, Akron, Ohio, 4405.", "4405"], "271 Link Street, Akron, OH"),
        (
            ["37 Morris and Dry, Fresno, California, 93706.", "37 Morrison Drive"],
            "37 Morrison Drive, Fresno, CA 93706",
        ),
    ],
)
def test_what_a_recognizer_garbled_is_mended_or_asked_for(turns, value):
    call = policy("en-us").start()
    for turn in turns:
        call.hear(turn)
    assert call.beliefs["home"][0][0] == value

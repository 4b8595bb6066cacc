import random
import re
from itertools import product

import numpy as np
import pytest

import sayagain
from sayagain.language.edit_counts import default_edits
from sayagain.language.edits import EditTable
from sayagain.language.speaking import Speaker

from .calls import likeliest, talk

MEMBER = {"type": "code", "pattern": ["AA 9999", "9999999"]}
POSTCODE = {"type": "postcode"}


def test_ratios_by_position_are_the_sums_over_every_string():
    table, symbols, heard = EditTable(default_edits().spelling, {}), "sf58", ["f", "v", "and", "8"]
    shapes = [("sf", "58", "58"), ("sf58", "58")]
    chances = np.zeros((3, 2, 4))
    for number, shape in enumerate(shapes):
        for position, allowed in enumerate(shape):
            chances[position, number, [symbols.index(one) for one in allowed]] = 1 / len(allowed)
    totals, ratios = table.position_ratios(heard, symbols, chances)
    for number, shape in enumerate(shapes):
        strings = ["".join(each) for each in product(*shape)]
        exact = np.exp(table.log_ratios(heard, strings))
        assert totals[number] == pytest.approx(exact.mean())
        # Only the chance of a dropped character is averaged over the position's characters.
        with_f = exact[[string[0] == "f" for string in strings]].mean()
        assert ratios[0, number, 1] == pytest.approx(with_f, rel=0.05)


@pytest.mark.parametrize(
    ("slot", "language", "turns", "value"),
    [
        (POSTCODE, "en-us", ["nine oh two one oh"], "90210"),
        (POSTCODE, "en-us", ["my zip code is 60614 thanks"], "60614"),
        (POSTCODE, "en-us", ["60614-1234"], "60614-1234"),
        (POSTCODE, "en-us", ["6 0 6", "1 4"], "60614"),
        (POSTCODE, "en-us", ["60614", "no it ends in 9"], "60619"),
        (POSTCODE, "en-us", ["#01234"], "01234"),
        (POSTCODE, "en-gb", ["it's EC1V 9BP"], "EC1V 9BP"),
        (POSTCODE, "en-gb", ["L for London S 1", "4 double B"], "LS1 4BB"),
        (POSTCODE, "en-gb", ["and w 1 v b p"], "NW1 5BP"),
        (POSTCODE, "en-gb", ["F K 1 2 3 A", "no", "F K 1 2 3 A B"], "FK12 3AB"),
        (POSTCODE | {"region": "ca"}, "en-us", ["K 1 A 0 B 1"], "K1A 0B1"),
        (POSTCODE | {"region": "NL"}, "en-us", ["twelve thirty four alpha bravo"], "1234 AB"),
        (POSTCODE, "fr", ["soixante-quinze zéro zéro deux"], "75002"),
        (POSTCODE, "es", ["veintiocho cero trece"], "28013"),
        (MEMBER, "en-us", ["kilo tango 4821"], "KT 4821"),
        (MEMBER, "en-us", ["482 1107"], "4821107"),
    ],
)
def test_values_as_people_give_them(slot, language, turns, value):
    assert likeliest(talk(slot, *turns, language=language)) == value


def test_attempts_add_up_to_a_value_that_neither_gave():
    call = talk(MEMBER, [("4 8 2 1 1", None)], "no", language="en-gb")
    assert likeliest(call) != "4821107"
    call = talk(MEMBER, "K T 4 8 2 blah", "no", "blah T 4 8 2 1", language="en-gb")
    assert likeliest(call) == "KT 4821"


@pytest.mark.parametrize("text", ["I don't know", "one moment", "is it ok", "can you say that again", "no"])
def test_other_talk_is_no_postcode(text):
    assert talk(POSTCODE, language="en-gb").understand(text).mentions == ()


@pytest.mark.parametrize(
    ("slot", "language"),
    [(POSTCODE, each) for each in ("en-us", "en-gb", "fr", "es")]
    + [(MEMBER, each) for each in ("en-us", "fr", "es")],
)
def test_any_value_comes_back_as_itself_and_junk_as_nothing_invalid(slot, language):
    rng, task = random.Random(language), talk(slot, language=language).policy.task
    kind, speaker = task.slots["item"], Speaker(task.lexicon)
    for value in (kind.example(rng) for _ in range(40)):
        for text in (value, kind.say_value(value, speaker)):
            assert likeliest(talk(slot, text, language=language)) == value, text
    shape = (
        r"[A-Z]{2} \d{4}|\d{7}"
        if slot is MEMBER
        else r"\d{5}(-\d{4})?|[A-Z]{1,4} ?\d[A-Z\d]?( \d[A-Z]{2})?|GIR 0AA"
    )
    words = [*"0123456789ABS", *"double oh for ends in , - ٣ é 1st hundred".split()]
    for _ in range(40):
        call = talk(slot, language=language)
        for turn in (" ".join(rng.choices(words, k=rng.randint(1, 9))), "#1") * 2:
            if call.outcome is None:
                call.press("1") if turn == "#1" else call.hear(turn)
        assert call.outcome != "completed" or re.fullmatch(shape, call.values["item"])


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        (POSTCODE | {"region": "Britain"}, "no country's code"),
        (POSTCODE | {"region": "AE"}, "no postcodes"),
        (POSTCODE | {"spell": True}, "cannot be spelled"),
        ({"type": "code", "pattern": ["AA99", "B9"]}, "'B' has no meaning"),
        ({"type": "code", "pattern": []}, "needs a `pattern`"),
    ],
)
def test_faults_are_named(keys, cause):
    with pytest.raises(sayagain.InputError, match=cause):
        sayagain.policy_for({"slots": {"item": keys}})

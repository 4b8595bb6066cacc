import random
import string
from functools import partial

import pytest

from sayagain.language.speaking import Speaker

from . import calls

FULL, LAST = {"type": "name"}, {"type": "name", "part": "last"}
talk, likeliest = partial(calls.talk, name="name"), partial(calls.likeliest, name="name")


@pytest.mark.parametrize(
    ("slot", "turns", "name"),
    [
        (FULL, ["Hello, this is Ines Moreau-Tanaka."], "Ines Moreau-Tanaka"),
        (FULL, ["my name's Tunde Adeyemi, spelled A D E Y E M I"], "Tunde Adeyemi"),
        (FULL, ["Stephen with a PH, Green"], "Stephen Green"),
        (FULL, ["Anne Clark with an E"], "Anne Clarke"),
        (FULL, ["Mary", "Jones"], "Mary Jones"),
        (FULL, ["will young"], "Will Young"),
        (FULL, ["john smith", "no, the last name is spelled S M Y T H"], "John Smyth"),
        (FULL, ["first name Priya last name Raghunathan"], "Priya Raghunathan"),
        (FULL, ["Siobhan O'Brien"], "Siobhan O'Brien"),
        (FULL, ["Ludwig van der Berg"], "Ludwig van der Berg"),
        (FULL, ["Z B I G N I E W, S Z C Z E P A N S K I"], "Zbigniew Szczepanski"),
        (FULL, ["J O H N F M I T H"], "John Smith"),
        (FULL, ["Mike, M I K E, Jones"], "Mike Jones"),
        (FULL, ["Smith, John"], "John Smith"),
        (FULL, ["it's José García"], "José García"),
        (FULL, ["John Smith", "no", "Mary Jones"], "Mary Jones"),
        (FULL, ["John Smith and I need a refill"], "John Smith"),
        (FULL, ["Cher", "I don't have a last name"], "Cher"),
        (FULL, [[("Dylan car", None), ("Dylan Carr", None)]], "Dylan Carr"),
        (LAST, ["Brown", "no, B R A U N"], "Braun"),
        (LAST, ["Smith with a Y"], "Smyth"),
        (LAST, ["Smith", "no, with a Y"], "Smyth"),
        (LAST, ["O apostrophe B R I E N"], "O'Brien"),
        (LAST, ["sierra mike india tango hotel alpha"], "Smitha"),
        (LAST, ["F M I T H"], "Smith"),
        (LAST, ["F M I T H", "no, F M I T H"], "Fmith"),
        (LAST, ["double L O Y D"], "Lloyd"),
        (LAST, ["my name is John Smith"], "Smith"),
        (LAST | {"values": ["Smythe", "Okafor"]}, ["smyth"], "Smythe"),
        (LAST | {"values": ["Smythe", "Okafor"]}, ["Lindqvist"], "Lindqvist"),
    ],
)
def test_names_as_people_give_them(slot, turns, name):
    assert likeliest(talk(slot, *turns)) == name


@pytest.mark.parametrize(
    ("language", "text", "name"),
    [
        ("fr", "Bonjour, je m'appelle Hélène Lefèvre.", "Hélène Lefèvre"),
        ("fr", "c'est Jean-Luc Dupond, ça s'écrit D U P O N D", "Jean-Luc Dupond"),
        ("es", "Me llamo María García López.", "María García López"),
        ("es", "a nombre de Íñigo de la Torre", "Íñigo de la Torre"),
    ],
)
def test_other_languages(language, text, name):
    assert likeliest(talk(FULL, text, language=language)) == name


@pytest.mark.parametrize(
    "text",
    [
        "I'm not sure",
        "I need an appointment",
        "what's the weather like",
        "um",
        "I'm calling about my bill",
        "yes",
    ],
)
def test_other_talk_is_no_name(text):
    assert talk(FULL).understand(text).mentions == ()


def test_only_the_missing_or_doubtful_name_is_asked_for():
    assert talk(FULL, "Mary").prompt.text == "So far I have Mary. What is the last name?"
    assert "last name" in talk(FULL, "Barbara Reed", "no").prompt.text


def test_a_name_is_spelled_out_only_if_its_sound_leaves_doubt():
    assert "R E E D" in talk(LAST, "Reed").prompt.text
    assert "spelled" not in talk(LAST, "Washington").prompt.text


def invented(rng):
    syllables = (rng.choice("bdfgklmnprstvz") + rng.choice("aeiou") for _ in range(rng.randint(3, 5)))
    return "".join(syllables).capitalize()


@pytest.mark.parametrize("language", ["en-us", "fr", "es"])
@pytest.mark.parametrize("slot", [FULL, LAST], ids=["full", "last"])
def test_any_name_comes_back_as_itself(slot, language):
    rng, task = random.Random(language), talk(slot, language=language).policy.task
    kind, speaker = task.slots["name"], Speaker(task.lexicon)
    unlisted = [" ".join(invented(rng) for _ in range(1 if slot is LAST else 2)) for _ in range(15)]
    for name in [*(kind.example(rng) for _ in range(25)), *unlisted]:
        for text in (kind.say_value(name, speaker), kind.spell_value(name, speaker)):
            assert likeliest(talk(slot, text, language=language)) == name, text


@pytest.mark.parametrize("language", ["en-us", "fr", "es"])
def test_junk_never_gives_an_invalid_name(language):
    rng, yes = random.Random(0), {"en-us": "yes", "fr": "oui", "es": "sí"}[language]
    words = [
        *string.ascii_uppercase,
        *"with an double hyphen de name is no 7 42nd , - ' ? é 张 ß Smith".split(),
        "",
    ]
    for _ in range(80):
        call = talk(FULL, language=language)
        for _ in range(4):
            if call.outcome is None:
                call.hear(yes if rng.random() < 0.3 else " ".join(rng.choices(words, k=rng.randint(1, 9))))
        name = call.values.get("name", "Nobody")
        assert name == name.strip() and all(one.isalpha() or one in " -'" for one in name)

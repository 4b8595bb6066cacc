import pytest

import sayagain
from sayagain.phonetics.abbreviations import spoken_forms
from sayagain.phonetics.pronounce import pronounce


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en-us", "Dr. Lee", "doctor Lee"),
        ("en-us", "Oak Dr.", "Oak drive"),
        ("en-us", "Oak Dr West", "Oak drive West"),
        ("en-us", "St Mark St", "saint Mark street"),
        ("en-us", "Bury St Edmunds", "Bury saint Edmunds"),
        ("en-us", "High St Kensington", "High street Kensington"),
        ("en-us", "E 9th St", "east 9th street"),
        ("en-us", "Ft. Myers Ave", "fort Myers avenue"),
        ("en-us", "Edward VII Sq", "Edward the seventh square"),
        ("en-us", "King George V Dock", "King George the fifth Dock"),
        ("en-us", "John XXIII", "John the twenty third"),
        ("en-us", "Phase III", "Phase 3"),
        ("en-us", "Malcolm X", "Malcolm X"),
        ("en-us", "John V. Smith", "John V. Smith"),
        ("en-us", "IV fluids", "IV fluids"),
        ("en-us", "Vitamin E", "Vitamin E"),
        ("fr-fr", "Bd Henri IV", "boulevard Henri 4"),
        ("fr-fr", "Rue François Ier", "Rue François premier"),
        ("fr-fr", "Ste Anne", "sainte Anne"),
    ],
)
def test_spoken_forms(language, text, expected):
    assert spoken_forms(text, language)[0] == expected


def test_a_value_is_pronounced_as_it_is_said():
    assert pronounce("Mt Edward VII Dr", "en-us") == pronounce("mount Edward the seventh drive", "en-us")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("edward the seventh road", "Edward VII Rd"),
        ("Edward 7th Road", "Edward VII Rd"),
        ("edward seven road", "Edward VII Rd"),
        ("oak drive", "Oak Dr"),
        ("Ash Blvd", "Ash Boulevard"),
        ("east ninth street", "E 9th St"),
    ],
)
def test_a_value_is_heard_as_it_is_said(text, expected):
    streets = ["Edward VII Rd", "Seventh Street", "Oak Dr", "Ash Boulevard", "E 9th St"]
    reply = sayagain.policy_for({"slots": {"street": {"values": streets}}}).start().understand(text)
    assert [(one.hypotheses[0][0], one.trust > 0.9) for one in reply.mentions] == [(expected, True)]

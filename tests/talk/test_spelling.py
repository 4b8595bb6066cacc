import pytest

NAMES = ["Reed", "Reid", "Bell", "Smith", "Smyth", "O'Brien", "Mike", "Lee", "Wood", "Abbott"]
ASK, SPELL, READ = {"ask": "name"}, {"ask": "name", "act": "spell"}, {"reads": {"name": "Reed"}}


@pytest.fixture(scope="module")
def names(line):
    return line(name=NAMES)


@pytest.mark.parametrize(
    ("prompt", "text", "expected"),
    [
        (ASK, "R E I D", "name=Reid"),
        (ASK, "it's r-e-i-d.", "name=Reid"),
        (ASK, "Reed, R E I D", "name=Reid"),
        (ASK, "Reed with an I", "name=Reid"),
        (ASK, "Reid with two Es", "name=Reed"),
        (ASK, "Reid with a double E", "name=Reed"),
        (ASK, "Smith with a Y", "name=Smyth"),
        (ASK, "Mike, M I K E", "name=Mike"),
        (SPELL, "B as in bravo, E, double L", "name=Bell"),
        (SPELL, "D as in boy E L L", "name=Bell"),
        (SPELL, "romeo echo india delta", "name=Reid"),
        (SPELL, "are ee eye dee", "name=Reid"),
        (SPELL, "double you oh oh dee", "name=Wood"),
        (SPELL, "REID", "name=Reid"),
        (SPELL, "re id", "name=Reid"),
        (SPELL, "O apostrophe B R I E N", "name=O'Brien"),
        (SPELL, "a b b o t t", "name=Abbott"),
        (SPELL, "S N I T H", "name~Smith"),
        (SPELL, "A B B", "name~Abbott"),
        (READ, "no, R E I D", "no, name=Reid"),
        (READ, "no, with an I", "no, name=Reid"),
    ],
)
def test_spelled(names, prompt, text, expected):
    assert names.hears(text, **prompt) == expected
    assert names.reply(text, **prompt).mentions[0].method == "spell"


def test_letters_that_spell_nothing_listed_are_no_match(names):
    assert names.hears("K O W A L S K I", **SPELL) == ""


def test_the_recognizers_spelling_does_not_settle_homophones(names):
    (mention,) = names.reply("Reid", **ASK).mentions
    assert [value for value, _ in mention.hypotheses] == ["Reid", "Reed"]
    assert mention.trust < 0.9 and mention.method == "speech"
    assert names.hears("Reid", **ASK, candidates={"name": ["Reed", "Bell"]}) == "name=Reed"
    assert names.hears("no, Reed", **READ) == "no, name~Reid"


def test_words_around_a_name_are_not_part_of_it(line):
    people = line(surname=["Lock", "Block", "Last", "Young"])
    assert people.hears("that would be L O C K", "surname") == "surname=Lock"
    assert people.hears("my last name is Young", "surname") == "surname=Young"


def test_french(line):
    noms = line("fr-fr", nom=["Dupont", "Dupond", "Vallée", "Roy"])
    assert noms.hears("D comme Denis, U, P, O, N, D", "nom") == "nom=Dupond"
    assert noms.hears("Dupont avec un D à la fin", "nom") == "nom=Dupond"
    assert noms.hears("V A deux L E accent aigu E", "nom") == "nom=Vallée"
    assert noms.hears("erre o i grec", "nom") == "nom=Roy"

import pytest

SLOTS = {
    "number": {"type": "digits", "length": 7},
    "account": {"type": "digits", "length": (4, 6)},
    "code": {"type": "code", "pattern": "AA99-9X"},
    "birth_date": {"type": "date", "range": ("today-120y", "today")},
    "visit": {"type": "date"},
    "time": {"type": "time"},
    "slot": {"type": "time", "range": ("08:00", "18:00"), "step": 15},
}
NUMBER, READ = {"ask": "number"}, {"reads": {"number": "4170522"}}
BIRTH, VISIT, TIME = {"ask": "birth_date"}, {"ask": "visit"}, {"ask": "time"}
BORN = {"reads": {"birth_date": "1984-03-03"}}


@pytest.fixture(scope="module")
def english(line):
    return line("en-us", **SLOTS)


@pytest.fixture(scope="module")
def french(line):
    return line("fr-fr", **SLOTS)


@pytest.mark.parametrize(
    ("prompt", "text", "expected"),
    [
        (NUMBER, "four one 7:05 double two", "number=4170522"),
        (NUMBER, "it's 417-0522.", "number=4170522"),
        (NUMBER, "four seventeen, um, oh five twenty two", "number=4170522"),
        (NUMBER, "oh oh seven triple one nine", "number=0071119"),
        (NUMBER, "eight to five six one nine four", "number=8256194"),
        (NUMBER, "eight two five six one nine for", "number~8256194"),
        (NUMBER, "eight two five", "number=825????"),
        (NUMBER | {"held": {"number": "825????"}}, "six one nine four", "number=???6194"),
        (NUMBER | {"held": {"number": "825????"}}, "sixty one", "number=???61??"),
        (NUMBER | {"held": {"number": "825????"}}, "8256194", "number=8256194"),
        (NUMBER | {"piece": range(3, 7)}, "oh five two two", "number=???0522"),
        (NUMBER, "four one seven zero five two two nine", ""),
        (NUMBER, "four one seven five two two", "number~417522?"),
        (NUMBER | {"held": {"number": "4170522"}}, "four one seven five two two", "number~417?522"),
        (NUMBER, "4170522, sorry, 4170523", "number=4170523"),
        (NUMBER, "I need to look for it", ""),
        (NUMBER, "four million one hundred seventy thousand five hundred twenty two", "number=4170522"),
        (BIRTH, "March third, no, fourth 1984", "birth_date=1984-03-04"),
        (BIRTH, "March three one nine eight four", "birth_date=1984-03-03"),
        (READ, "No, it ends in nine six", "no, number=?????96"),
        (READ, "no the last two digits are nine six", "no, number=?????96"),
        (READ, "no, the last one is a nine", "no, number=??????9"),
        (READ, "no, nine six at the end", "no, number=?????96"),
        (READ, "no it starts with five one", "no, number=51?????"),
        (READ, "the third digit is eight", "number=??8????"),
        (READ, "no, nine, not five", "no, number=????9??"),
        (READ, "no, oh five nine two", "no, number~???0592"),
        (READ, "not 4170522", "no"),
        (READ, "oh yes", "yes"),
        ({"ask": "account"}, "0042", "account=0042"),
        ({"ask": "account"}, "twelve hundred and five", "account=1205"),
        ({"ask": "account"}, "123456789", ""),
        ({"ask": "account"}, "1234567", "number~1234567"),
        ({"ask": "code"}, "AB12-3C", "code=AB12-3C"),
        ({"ask": "code"}, "ab 12 3c", "code=AB12-3C"),
        ({"ask": "code"}, "it's alpha B as in bravo oh one dash two zulu", "code=AB01-2Z"),
        ({"ask": "code"}, "oh kay double seven one nine", "code=OK77-19"),
        (BIRTH, "March third nineteen eighty 4", "birth_date=1984-03-03"),
        (BIRTH, "March 3rd, 1980 4", "birth_date=1984-03-03"),
        (BIRTH, "the twenty first of June two thousand and five", "birth_date=2005-06-21"),
        (BIRTH, "May twenty nineteen oh nine", "birth_date=1909-05-20"),
        (BIRTH, "4/5/62", "birth_date=1962-04-05"),
        (BIRTH, "four five sixty two", "birth_date=1962-04-05"),
        (BIRTH, "25/12/1990", "birth_date=1990-12-25"),
        (BIRTH, "1990-02-01", "birth_date=1990-02-01"),
        (BIRTH, "04051962", "birth_date=1962-04-05"),
        (BIRTH, "March third", "birth_date=?-03-03"),
        (BIRTH, "February thirtieth 1990", "birth_date~1990-02-?"),
        (BIRTH | {"piece": range(1)}, "oh five", "birth_date=2005-?-?"),
        (BORN, "no, the fourth", "no, birth_date=?-?-04"),
        (BORN, "no, eighty five", "no, birth_date=1985-?-?"),
        (BORN, "no, nineteen eighty five", "no, birth_date=1985-?-?"),
        (BORN, "not March, May", "no, birth_date=?-05-?"),
        (VISIT, "tomorrow", "visit=2026-03-11"),
        (VISIT, "the day after tomorrow", "visit=2026-03-12"),
        (VISIT, "on Friday", "visit=2026-03-13"),
        (VISIT, "Monday next week", "visit=2026-03-16"),
        (VISIT, "in two weeks", "visit=2026-03-24"),
        (VISIT, "Wednesday, March 3", "visit=2027-03-03"),
        (VISIT, "April 2nd at 3 pm", "visit~2026-04-02, *time=15:00"),
        (VISIT, "April 2nd at 10:30 am", "visit~2026-04-02, *time=10:30"),
        (VISIT, "may I ask something", "question"),
        (TIME, "7:05 p.m.", "time=19:05"),
        (TIME, "half past three in the afternoon", "time=15:30"),
        (TIME, "quarter to twelve am", "time=23:45"),
        (TIME, "twelve am", "time=00:00"),
        (TIME, "noon", "time=12:00"),
        (TIME, "oh nine hundred", "time=09:00"),
        (TIME, "seventeen forty five", "time=17:45"),
        (TIME, "three thirty", "time~15:30"),
        ({"ask": "slot"}, "three thirty", "slot=15:30"),
        ({"ask": "slot"}, "three ten", "slot=15:?"),
        ({"reads": {"time": "09:30"}}, "no, in the evening", "no, time=21:?"),
        (TIME | {"piece": range(1, 2)}, "fifteen", "time=?:15"),
        ({}, "number 4170522, date of birth March 3 1984", "number=4170522, birth_date=1984-03-03"),
    ],
)
def test_english(english, prompt, text, expected):
    assert english.hears(text, **prompt) == expected


@pytest.mark.parametrize(
    ("prompt", "text", "expected"),
    [
        (NUMBER, "quarante et un soixante-dix cinq cent vingt-deux", "number=4170522"),
        (NUMBER, "zéro six quatre-vingt-dix-sept soixante et onze huit", "number=0697718"),
        (NUMBER, "c'est le quatre un sept zéro cinq deux deux", "number=4170522"),
        (NUMBER, "quatre vingt un deux trois quatre", "number~4201234"),
        (NUMBER, "quatre un 7h05 deux deux", "number=4170522"),
        (READ, "non, ça finit par quatre-vingt-seize", "no, number=?????96"),
        (READ, "non, les deux derniers chiffres sont neuf six", "no, number=?????96"),
        (READ, "le troisième chiffre est un huit", "number=??8????"),
        (BIRTH, "le trois mars mille neuf cent quatre-vingt-quatre", "birth_date=1984-03-03"),
        (BIRTH, "premier août dix-neuf cent soixante-douze", "birth_date=1972-08-01"),
        (BIRTH, "le 1er février 2001", "birth_date=2001-02-01"),
        (BIRTH, "4/5/62", "birth_date=1962-05-04"),
        (VISIT, "après-demain", "visit=2026-03-12"),
        (VISIT, "dans trois jours", "visit=2026-03-13"),
        (TIME, "quinze heures trente", "time=15:30"),
        (TIME, "15h30", "time=15:30"),
        (TIME, "huit heures moins le quart du soir", "time=19:45"),
        (TIME, "midi et demi", "time=12:30"),
        (TIME, "à neuf heures cinq", "time=09:05"),
    ],
)
def test_french(french, prompt, text, expected):
    assert french.hears(text, **prompt) == expected


def test_british_dates_put_the_day_first(line):
    assert line("en-gb", birth_date=SLOTS["birth_date"]).hears("4/5/62", **BIRTH) == "birth_date=1962-05-04"


def test_digits_after_a_possible_gap_are_trusted_less(english):
    trusts = [mention.trust for mention in english.reply("417522", **NUMBER).mentions]
    assert trusts == sorted(set(trusts), reverse=True)


@pytest.mark.parametrize(
    ("prompt", "keys", "expected"),
    [
        (NUMBER, "0170522#", "number=0170522"),
        (NUMBER, "41705229", ""),
        (NUMBER, "abc", ""),
        (NUMBER | {"piece": range(3, 7)}, "0522", "number=???0522"),
        ({}, "4170522", "number=4170522"),
        (READ, "1", "yes"),
        (READ, "2#", "no"),
        (READ, "4170523", "number=4170523"),
        (BIRTH, "04*05*1962", "birth_date=1962-04-05"),
        (BIRTH, "13131962", ""),
        (TIME, "0930", "time=09:30"),
        (TIME, "2575", ""),
    ],
)
def test_keys(english, prompt, keys, expected):
    assert english.keys(keys, **prompt) == expected

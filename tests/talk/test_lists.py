import pytest

STATIONS = ["Dalton", "Bolton", "Leeds", "York", "Perth", "Reading", "Kings Cross", "St Albans", "Andover",
            "Manchester Piccadilly", "Manchester Victoria", "London Paddington"]  # fmt: skip
ASK, CONFIRM = {"ask": "origin"}, {"reads": {"origin": "Dalton"}}
BOTH = {"reads": {"origin": "Dalton", "destination": "York"}, "act": "read_back"}
IMPLICIT = {"reads": {"origin": "Dalton"}, "ask": "destination"}
CHOOSE = {"ask": "origin", "options": ("Dalton", "Bolton")}


@pytest.fixture(scope="module")
def trains(line):
    return line(
        "en-gb",
        origin=STATIONS,
        destination=STATIONS,
        hour=["one", "two", "fifteen", "fifty"],
        day={"values": ["Monday", "Friday"], "allow_any": True},
        **{"class": ["standard", {"value": "first", "synonyms": ["first class", "premium"], "id": "F1"}]},
    )


@pytest.mark.parametrize(
    ("prompt", "text", "expected"),
    [
        (ASK, "Perth", "origin=Perth"),
        (ASK, "um, it's PERTH please", "origin=Perth"),
        (ASK, "to Perth", "destination=Perth"),
        (ASK, "I want to leave Perth", "origin=Perth"),
        (ASK, "Leeds to York", "origin=Leeds, destination=York"),
        (ASK, "King's Cross.", "origin=Kings Cross"),
        (ASK, "saint albans", "origin=St Albans"),
        (ASK, "Reading", "origin=Reading"),
        (ASK, "I'm visiting my sister in Leeds", "origin~Leeds"),
        (ASK, "and over", "origin~Andover"),
        (ASK, "Paddington", "origin~London Paddington"),
        (ASK, "Manchester", "origin~Manchester Piccadilly"),
        (ASK, "New York", "origin~York"),
        (ASK, "Leeds or York", "origin~Leeds"),
        (ASK, "Leeds, sorry, York", "origin=York"),
        (ASK, "not Leeds, York", "!origin=Leeds, origin=York"),
        (ASK, "not leeds york", "!origin=Leeds, origin=York"),
        (ASK, "York not Leeds", "origin=York, !origin=Leeds"),
        (ASK, "I was just reading the paper", "origin~Reading"),
        (ASK, "one moment please", "wait"),
        (ASK, "first of all what does it cost", "question"),
        (ASK, "what's the weather like today", "question"),
        (ASK, "I don't care", ""),
        (ASK, "yes", ""),
        (ASK, "I'm flying out of Bolton tomorrow", "origin=Bolton"),
        (ASK, "the agent told me Leeds", "origin=Leeds"),
        (ASK, "let me speak to somebody about this", "person"),
        (ASK, "somebody is at the door", ""),
        (CONFIRM, "it isn't", "no"),
        (CONFIRM, "I'm not entirely sure", ""),
        (CONFIRM, "are you sure", "question"),
        (CONFIRM, "no that's fine", ""),
        (CONFIRM, "Dalton? I said Bolton", "no, !origin=Dalton, origin=Bolton"),
        (CONFIRM, "Dalton?", "origin~Dalton"),
        (CHOOSE, "first class", "class=first"),
        (CHOOSE, "two", "origin=Bolton"),
        (CHOOSE, "the Bolton one", "origin=Bolton"),
        ({"ask": "destination"}, "Perth", "destination=Perth"),
        ({}, "Perth", "*origin=Perth"),
        (
            {},
            "from Leeds to York on Friday, first class",
            "origin=Leeds, destination=York, day=Friday, class=first",
        ),
        ({}, "to York from Leeds", "destination=York, origin=Leeds"),
        ({}, "from Leads to Yorke", "origin~Leeds, destination~York"),
        ({}, "York is my destination", "destination=York"),
        ({}, "I only ever travel on Mondays", "day~Monday"),
        ({}, "any day", "day=any"),
        ({"ask": "day"}, "it doesn't matter", "day=any"),
        ({"ask": "class"}, "um, first class please", "class=first"),
        ({"ask": "class"}, "Premium", "class=first"),
        ({"ask": "class"}, "F1", "class=first"),
        ({"ask": "hour"}, "15", "hour=fifteen"),
        ({"ask": "hour"}, "one please", "hour=one"),
        (CONFIRM, "Yes.", "yes"),
        (CONFIRM, "yeah that's the one", "yes"),
        (CONFIRM, "that one is fine", "yes"),
        (CONFIRM, "yes, lovely, thanks", "yes"),
        (CONFIRM, "yes, no problem", "yes"),
        (CONFIRM, "yes, Dalton", "yes, origin=Dalton"),
        (CONFIRM, "nope", "no"),
        (CONFIRM, "that's not right", "no"),
        (CONFIRM, "I don't think that's right", "no"),
        (CONFIRM, "yes, no, wait", "no"),
        (CONFIRM, "Bolton", "origin=Bolton"),
        (CONFIRM, "no, Bolton", "no, origin=Bolton"),
        (CONFIRM, "no, change it to Bolton", "no, origin=Bolton"),
        (CONFIRM, "Dalton? No, Bolton", "no, !origin=Dalton, origin=Bolton"),
        (CONFIRM, "dalton no bolton", "no, !origin=Dalton, origin=Bolton"),
        (CONFIRM, "no, Glasgow", "no, !origin=Dalton"),
        (BOTH, "no, Glasgow", "no"),
        (CONFIRM, "yeah daltun", "origin~Dalton"),
        (CONFIRM, "not Dalton", "no, !origin=Dalton"),
        (CONFIRM, "No, I said Dalton", "origin~Dalton"),
        (CONFIRM, "no, I didn't say Dalton", "no, !origin=Dalton"),
        (CONFIRM, "I'm not sure", ""),
        (CONFIRM, "I have no idea", ""),
        (CONFIRM, "no problem", ""),
        (CONFIRM, "there is no parking there", ""),
        (CONFIRM, "turn right after the bridge", ""),
        (CONFIRM, "could you repeat that", "repeat"),
        (CONFIRM, "Sorry?", "repeat"),
        (CONFIRM, "agent", "person"),
        (ASK, "can I talk to a real person", "person"),
        (ASK, "I don't want an operator", ""),
        (CONFIRM, "I wouldn't say yes", "no"),
        (CONFIRM, "that can't be right", "no"),
        (CONFIRM, "I can't hear you", "repeat"),
        (ASK, "I won't be leaving from Leeds", "!origin=Leeds"),
        (ASK, "I wouldn't mind Leeds", "origin=Leeds"),
        (CONFIRM, "yeah but it's Glasgow", ""),
        (CONFIRM, "yes, can you make it Glasgow", ""),
        (CONFIRM, "but of course", "yes"),
        (CONFIRM, "yes but first class", "yes, class=first"),
        (BOTH, "no", "no"),
        (BOTH, "No, I said Dalton", "no"),
        (BOTH, "no, to Perth", "no, destination=Perth"),
        (BOTH, "no, Perth", "no, *origin=Perth"),
        (BOTH, "not York, Perth", "no, !destination=York, destination=Perth"),
        (BOTH, "the destination is wrong", "no, !destination=York"),
        (IMPLICIT, "York", "destination=York"),
        (IMPLICIT, "no, Bolton", "no, origin=Bolton"),
        (CHOOSE, "the first one", "origin=Dalton"),
        (CHOOSE, "second", "origin=Bolton"),
        (CHOOSE, "neither", "no"),
        (CHOOSE, "neither, York", "no, origin=York"),
        (CHOOSE, "yes", ""),
        ({"ask": "class", "options": ("standard", "first")}, "first", "class=first"),
        ({"ask": "class", "options": ("standard", "first")}, "the first one", "class=standard"),
        ({"reads": {"day": "Friday"}, "act": "relax"}, "any day is fine", "yes"),
    ],
)
def test_english(trains, prompt, text, expected):
    assert trains.hears(text, **prompt) == expected


@pytest.fixture(scope="module")
def gares(line):
    towns = ["Paris", "Lyon", "Orléans", "Saint-Étienne", "Le Havre", "L'Isle-Adam"]
    return line(
        "fr-fr", départ=towns, arrivée=towns, classe={"values": ["première", "seconde"], "allow_any": True}
    )


@pytest.mark.parametrize(
    ("prompt", "text", "expected"),
    [
        ({}, "je voudrais aller de Paris à Lyon", "départ=Paris, arrivée=Lyon"),
        ({}, "je pars d’Orleans", "départ=Orléans"),
        ({"ask": "départ"}, "euh, st etienne s'il vous plaît", "départ=Saint-Étienne"),
        ({"ask": "départ"}, "l'isle adam", "départ=L'Isle-Adam"),
        ({"ask": "départ"}, "pas Lyon, Paris", "!départ=Lyon, départ=Paris"),
        ({"ask": "départ"}, "je veux parler à un conseiller", "person"),
        ({"ask": "classe"}, "ça m'est égal", "classe=any"),
        ({"reads": {"départ": "Lyon"}}, "oui c'est ça", "yes"),
        ({"reads": {"départ": "Lyon"}}, "ce n'est pas correct", "no"),
        ({"reads": {"départ": "Lyon"}}, "non, Le Havre", "no, départ=Le Havre"),
        ({"reads": {"départ": "Lyon"}}, "pas de problème", ""),
        ({"reads": {"départ": "Lyon"}}, "je ne suis pas sûr", ""),
        ({"ask": "départ", "options": ("Lyon", "Paris")}, "le deuxième", "départ=Paris"),
        ({"ask": "départ", "options": ("Lyon", "Paris")}, "ni l'un ni l'autre", "no"),
    ],
)
def test_french(gares, prompt, text, expected):
    assert gares.hears(text, **prompt) == expected


def test_a_near_match_is_a_candidate_and_an_unlisted_value_is_not(line):
    contact = line(channel=["chat", "email", "other"])
    assert contact.hears("mother", "channel") == "channel~other"
    assert contact.hears("carrier pigeon", "channel") == ""


def test_a_short_value_inside_a_misheard_longer_one(line):
    stations = line(station=["Brighton", "New Brighton", "Burnham", "Burnham-on-Crouch"])
    assert stations.hears("knew Brighton", "station") == "station~New Brighton"
    assert stations.hears("Burnham and Crouch", "station") == "station~Burnham-on-Crouch"


def test_a_near_tie_gives_both_values(line):
    (mention,) = line(drug=["hydralazine", "hydroxyzine", "warfarin"]).reply("hydrolyzine", "drug").mentions
    assert {value for value, _ in mention.hypotheses[:2]} == {"hydralazine", "hydroxyzine"}
    assert mention.shares[1] > 0.05 and sum(mention.shares[:2]) > 0.99


def test_candidates_are_preferred_but_do_not_hide_a_clear_value(line):
    drugs = line(drug=["hydralazine", "hydroxyzine", "warfarin"])
    for wanted in ("hydralazine", "hydroxyzine"):
        assert drugs.hears("hydrolyzine", "drug", candidates={"drug": [wanted]}) == f"drug~{wanted}"
    assert drugs.hears("warfarin", "drug", candidates={"drug": ["hydralazine"]}) == "drug=warfarin"


def test_a_garbled_reply_is_no_match_but_still_a_faint_guess(line):
    reply = line(word=["alpha", "yankee", "zulu"]).reply("Thank you.", "word")
    assert reply.kind == "no_match" and reply.mentions[0].hypotheses[0][0] == "yankee"


def test_an_id_counts_only_as_typed(trains):
    assert "class=first" not in trains.hears("f1", "class")


def test_lower_transcripts_add_hypotheses_with_their_own_scores(trains):
    reply = trains.reply([("no Bolton", 412.0), ("no Bolton please", -3.0), ("yes Leeds", None)], **CONFIRM)
    assert (reply.answer, reply.answer_score) == (False, 412.0)
    assert reply.mentions[0].hypotheses == (("Bolton", 412.0), ("Leeds", None))


@pytest.mark.parametrize(
    ("prompt", "text"),
    [
        (CONFIRM, "yes Glasgow"),
        (CONFIRM, "yes glasgow"),
        (CONFIRM, "YES GLASGOW"),
        (CONFIRM, "glasgow yeah"),
        (CONFIRM, "yeah that's right, milton keynes please"),
        (CONFIRM, "yes lovely stoke on trent"),
        (CONFIRM, "yes i'm leaving from glasgow"),
        (CONFIRM, "yes from glasgow to visit relatives"),
        (CONFIRM, "Yes, my daughter is meeting me in Glasgow."),
        (CONFIRM, "yes bath"),
        (CONFIRM, "yes south bank"),
        (CONFIRM, "yes manchester"),
        (CONFIRM, "yes, cancel that"),
        (CONFIRM, "yes, start over"),
        (BOTH, "yes dalton to glasgow"),
        ({"reads": {"class": "standard"}}, "yes business class"),
        ({"reads": {"day": "Monday"}}, "yes sunday"),
    ],
)
def test_a_yes_with_what_may_be_an_unlisted_value_confirms_nothing(trains, prompt, text):
    assert trains.reply(text, **prompt).answer is None


@pytest.mark.parametrize(
    ("prompt", "text"),
    [
        (CONFIRM, "yes please"),
        (CONFIRM, "yes that's the one thanks"),
        (CONFIRM, "Yes. Brilliant, thanks a lot."),
        (CONFIRM, "yeah Dalton"),
        (CONFIRM, "yes dalton as usual"),
        (CONFIRM, "yes that's what I'm after"),
        (CONFIRM, "yes I appreciate it"),
        (CONFIRM, "yes my daughter lives there"),
        (CONFIRM, "yes how much will it cost me today"),
        (CONFIRM, "yes [noise]"),
        (CONFIRM, "yes and first class"),
        (CONFIRM, "yes a first class return"),
        (IMPLICIT, "yes, Glasgow"),
        ({"reads": {"origin": "Leeds"}}, "yes leads"),
        ({"reads": {"origin": "London Paddington"}}, "yes Paddington"),
        ({"reads": {"day": "Friday"}, "act": "relax"}, "yes, drop it"),
    ],
)
def test_a_yes_with_chatter_or_the_same_value_stands(trains, prompt, text):
    assert trains.reply(text, **prompt).answer is True


def test_a_yes_with_an_unlisted_value_in_french(gares):
    read = {"reads": {"départ": "Lyon"}}
    assert gares.hears("oui marseille", **read) == gares.hears("oui, aix en provence", **read) == ""
    assert gares.hears("oui, génial, merci madame", **read) == "yes"


def test_a_lower_transcript_never_supplies_the_yes(trains):
    assert trains.hears([("hmm", 0.5), ("yes", 0.4)], **CONFIRM) == ""
    assert trains.hears([("hmm", 0.5), ("Perth", 0.4)], **ASK) == "origin~Perth"


def test_values_that_are_also_phrases(line):
    odd = line(insured=["yes", "no"], team=["operator", "sales"], skill=["C", "C#", "C++"])
    assert odd.hears("yeah", "insured") == "insured=yes"
    assert odd.hears("yes", reads={"insured": "no"}) == "yes"
    assert odd.hears("operator", "team") == "team=operator"
    assert odd.hears("operator", "insured") == "person"
    assert [odd.hears(text, "skill") for text in ("C#", "c plus plus")] == ["skill=C#", "skill=C++"]


@pytest.mark.parametrize(("word", "value"), [("time", "Thyme"), ("um, leak", "Leek"), ("pair", "Pear")])
def test_a_homophone_said_alone_is_the_likeliest_value_but_needs_confirming(line, word, value):
    form = line(food=["Thyme", "Leek", "Pear", "Lime", "Basil", "Onion", "Carrot"], size=["small", "large"])
    (mention,) = form.reply(word, "food").mentions
    assert mention.hypotheses[0][0] == value and 0.7 <= mention.trust <= 0.9
    assert all(each.trust < 0.5 for each in form.reply(f"I have no {word} today", "food").mentions)
    assert all(each.trust < 0.5 for each in form.reply(word, "size").mentions)

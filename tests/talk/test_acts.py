"""What a reply does. The sentences are model-written."""

import pytest

TOWNS = ["Leeds", "York", "Bolton", "Dalton"]
ASK, CONFIRM = {"ask": "town"}, {"reads": {"town": "Dalton"}}
LU = {"reads": {"ville": "Lyon"}}


def each(sentences):
    return pytest.mark.parametrize("text", [text.strip() for text in sentences.split("|")])


def offered(reply):
    return {one.hypotheses[0][0] for one in reply.mentions if not one.denied and one.trust >= 0.1}


@pytest.fixture(scope="module")
def form(line):
    doctor = {"values": ["Dr. Patel", "Dr. Lind"], "allow_any": True}
    return line(town=TOWNS, drug=["warfarin", "insulin"], doctor=doctor, day={"type": "date"})


@pytest.fixture(scope="module")
def french(line):
    return line("fr-fr", ville=["Lyon", "Paris"], jour={"type": "date"})


@each("""Mm-hmm | uh huh | go ahead and book it | sounds about right | nothing to change
    | No changes. | it sure is
    | yes ma'am | sure, why not | that'll be fine thanks | Yes, that's perfect. He will be so relieved.""")
def test_agreeing(form, text):
    assert form.hears(text, **CONFIRM) == "yes"


@each("""yes is there a lift | correct and what time do you close | Okay, can I bring my dog?
    | yes but how much is it | Great. Tell me the address. | Right. Wheelchair access?""")
def test_a_yes_with_a_question_is_a_yes(form, text):
    assert form.hears(text, **CONFIRM) == "yes, question"


@each("""could you correct that | I hope that's right | I wish that was right | that's almost right | ok but
    | right, so what I need is | okay let me ask my wife | yes, hang on | is that correct | okay what
    | that would be fine if it was closer | yes I'm still here | yes that's the old one | good question
    | okay I'm confused | yes I moved | sure, but not today | okay can I go to Glasgow | yes, no sugar
    | Bolton is fine | what if I say yes | okay, what are the other options? | exactly the opposite
    | I want the correct town | good to know | okay um let me see | that's correct? | it's right next to it
    | yes okay I'll have to ask my husband first""")
def test_objecting_and_stalling_are_no_yes(form, text):
    assert form.reply(text, **CONFIRM).answer is not True


@each(
    "correct it please | can you fix that | that doesn't work | no good | it is not | I need to change that"
)
def test_refusing_without_a_no(form, text):
    assert form.hears(text, **CONFIRM) == "no"


@pytest.mark.parametrize(
    ("slot", "text"),
    [
        ("drug", "no insulin"),
        ("drug", "I'm allergic to insulin"),
        ("drug", "I stopped taking insulin"),
        ("drug", "does warfarin cause bleeding"),
        ("doctor", "anybody but Dr. Lind"),
        ("doctor", "I'd rather not see Dr. Lind again"),
        ("doctor", "Is Dr. Lind any good?"),
        ("town", "not York or Leeds"),
        ("town", "how much is it to York"),
        ("day", "every day except Monday"),
        ("day", "Monday won't be possible"),
        ("day", "I don't think I can come on Monday"),
        ("day", "I can't make it on Monday"),
        ("day", "Monday, I can't"),
        ("day", "Monday's no good"),
        ("day", "I'm busy on Monday"),
        ("day", "not until Monday"),
        ("day", "after Monday"),
        ("day", "Monday is a no"),
        ("day", "skip Monday"),
        ("drug", "I quit warfarin"),
        ("day", "are you open on Monday"),
    ],
)
def test_a_value_that_is_ruled_out_asked_about_or_a_bound_is_not_offered(form, slot, text):
    assert offered(form.reply(text, slot)) == set()


@each("""could I go to York? | is York available | how about York | what I want is York | hold on, it's York
    | leeds doesn't work how about york | I don't want Leeds I want York | York. Is there a lift?
    | a hotel room in York if possible | do you have anything in York | York is not a problem""")
def test_a_value_that_is_wanted_has_full_trust(form, text):
    (mention,) = (one for one in form.reply(text, **ASK).mentions if not one.denied)
    assert (mention.hypotheses[0][0], mention.trust) == ("York", 1.0)


@each(
    "my ex lives in York | York, hold on | York not Glasgow | I have a flight to York | York gives me hives"
)
def test_a_value_beside_words_that_are_not_accounted_for_needs_a_yes(form, text):
    (mention,) = form.reply(text, **ASK).mentions
    assert mention.hypotheses[0][0] == "York" and 0.5 < mention.trust <= 0.9


@each("is it York? | I was in York | cancel York")
def test_a_value_that_is_guessed_at_or_recounted_needs_a_yes(form, text):
    (mention,) = form.reply(text, **ASK).mentions
    assert mention.hypotheses[0][0] == "York" and 0.5 < mention.trust <= 0.9


def test_values_inside_an_ordinary_sentence(line):
    search = line(food=["thai", "greek"], area=["north", "south"], price=["cheap", "dear"])
    heard = search.hears("i need a cheap restaurant in the south that serves greek food")
    assert heard == "price=cheap, area=south, food=greek"


@pytest.mark.parametrize(
    ("wanted", "sentences"),
    [
        ("person", "get me a human | I need a person | is there someone I can talk to"),
        ("wait", "wait | give me a second | hang on a minute | let me check"),
        ("question", "why do you need that | are you a real person? | how do I cancel"),
        ("options", "what are my choices | which towns are there | what have you got?"),
        ("skip", "can we skip this one? | I'd rather not say"),
        ("restart", "let's start again | can we go back to the beginning"),
        ("cancel", "cancel | forget it | please cancel the call | I'll call back later"),
        (None, "no operator | I need to talk to my manager first | repeat prescription"),
        (None, "just one person | twenty pounds a person | my manager booked it | I'm a travel agent"),
        (
            None,
            "I want to cancel my appointment | I'd like to cancel | don't cancel | bye | don't start over",
        ),
    ],
)
def test_requests(form, wanted, sentences):
    texts = sentences.split(" | ")
    assert [form.reply(text, **ASK).request for text in texts] == [wanted] * len(texts)


def test_a_tasks_own_business_is_no_request_and_no_refusal(line):
    desk = line(reason=["new booking", "cancellation"], allergy=["penicillin", "latex"])
    assert desk.reply("cancel", "reason").request is None
    assert desk.hears("I'm allergic to latex", "allergy") == "allergy=latex"
    assert line(action=["book", "cancel"], town=TOWNS).hears("cancel", "town") == "action~cancel"


@pytest.mark.parametrize(
    ("prompt", "text", "expected"),
    [
        (LU, "tout est bon", "yes"),
        (LU, "oui c'est combien", "yes, question"),
        (LU, "d'accord, attendez", "wait"),
        (LU, "j'en doute", ""),
        (LU, "corrigez ça", "no"),
        (LU, "ça ne me convient pas", "no"),
        (LU, "oui mais plutôt Paris", "no, ville=Paris"),
        ({"ask": "ville"}, "Lyon ne me convient pas", "!ville=Lyon"),
        ({"ask": "ville"}, "est-ce que Lyon est loin", "question"),
        ({"ask": "ville"}, "est-ce que je peux aller à Lyon", "ville=Lyon"),
        ({"ask": "ville"}, "pour une personne", ""),
        ({"ask": "ville"}, "laissez tomber", "cancel"),
        ({"ask": "ville"}, "qu'est-ce que vous avez", "options"),
        ({"ask": "jour"}, "lundi je ne peux pas", ""),
        ({"ask": "jour"}, "pas avant lundi", ""),
    ],
)
def test_french(french, prompt, text, expected):
    assert french.hears(text, **prompt) == expected


@each("""no need for insulin | never mind the insulin | don't worry about the insulin | insulin not yet
    | insulin, never mind | is insulin the best | is my insulin ready | Is Dr. Patel in today
    | never mind Friday | the weekend after the 15th""")
def test_a_value_that_is_dismissed_or_asked_about_without_punctuation_is_not_offered(form, text):
    assert offered(form.reply(text, ("drug", "doctor", "day"))) == set()


@each("""Dr. Patel is on leave | I was taking warfarin | I still have insulin | it's like insulin
    | insulin free | is insulin free | I have one on Friday | any day from Monday | they said insulin
    | insulin what is that | if I take insulin | insulin I can buy myself | insulin but | at first insulin""")
def test_small_words_that_make_no_wish_leave_a_value_in_need_of_a_yes(form, text):
    mentions = form.reply(text, "day" if "day" in text else "drug").mentions
    assert mentions and all(one.trust <= 0.9 for one in mentions)


@each("""I'd like to see Dr. Patel please | Dr. Patel is my doctor | I was hoping to see Dr. Patel
    | Dr. Patel would be best | can I have Dr. Patel | good morning, Dr. Patel please | I'd like Dr. Patel""")
def test_the_same_small_words_can_make_a_wish(form, text):
    assert form.hears(text, "doctor") == "doctor=Dr. Patel"


@each("""one second | just one second | wait one second | give me one second | a second | two seconds
    | one minute | just a minute | give me five minutes""")
def test_asking_for_time_gives_no_value(line, text):
    born, pin = {"type": "date", "range": ("today-110y", "today")}, {"type": "digits", "length": 4}
    desk = line(day={"type": "date"}, born=born, time={"type": "time"}, pin=pin, seat=["first", "second"])
    assert {desk.hears(text, slot) for slot in desk.task.slots} == {"wait"}
    assert desk.hears(text, reads={"day": "2026-03-13"}) == "wait"


@each("""yeah can I think about it | yes can you give me a few minutes | yes can I call you back
    | yes I'm on the phone | yes which town | yeah what town was that | yeah can you spell that | yeah who
    | yes hello | yes who's calling | Yeah, why Dalton? | yes can we go back | yeah you wish | do it again
    | I did say | I do want a ticket | yes is there anything earlier | yes I'm at work""")
def test_a_caller_who_has_not_heard_or_decided_gives_no_yes(form, text):
    assert form.reply(text, **CONFIRM).answer is None


@each("ah bon | oui allô | oui, vous pouvez épeler ? | oui quelle ville | oui je peux vous rappeler")
def test_a_french_caller_who_has_not_heard_or_decided_gives_no_yes(french, text):
    assert french.reply(text, **LU).answer is None


@each("""sorry I'm talking to someone | I was talking to someone else | there's someone at the door
    | I need to speak to someone at home first | hang on I need to talk to someone""")
def test_someone_on_the_callers_side_is_no_request_for_a_person(form, text):
    assert form.reply(text, **ASK).request != "person"


def test_french_remarks_are_no_request_and_no_wish(french):
    assert french.hears("il n'y a personne", "ville") == ""
    assert french.hears("Lyon c'est où", "ville") == "question, ville~Lyon"
    assert french.hears("je veux parler à une personne", "ville") == "person"


def test_the_today_of_a_thank_you_is_no_date(form):
    assert form.hears("yes thanks for your help today", reads={"day": "2026-03-13"}) == "yes"

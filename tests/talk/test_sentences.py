"""Whatever a simulated caller says, the listener must take the same meaning from it."""

from datetime import date, timedelta
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sayagain
from sayagain.dialog.exchange import Reply
from sayagain.language.meaning import Mention
from sayagain.talk.sentences import caller_sentence

TOWNS = ["Leeds", "York", "Le Havre", "Saint-Étienne", "Reading", "Orléans"]
SLOTS = {
    "origin": TOWNS,
    "destination": TOWNS,
    "seats": {"values": ["one", "two", "12"], "allow_any": True},
    "card": {"type": "digits", "length": 7},
    "account": {"type": "digits", "length": (3, 5)},
    "reference": {"type": "code", "pattern": "AA-99X"},
    "birth": {"type": "date", "range": ("today-100y", "today")},
    "pickup": {"type": "time"},
}


@pytest.fixture(scope="module", params=["en-us", "en-gb", "fr-fr"])
def form(request, line):
    return line(request.param, **SLOTS)


def drawn(slot, rng):
    if slot.type == "date":
        return slot.split(str(date(1930, 1, 1) + timedelta(rng.randrange(34_000))))
    if slot.type == "digits" and slot.length == (3, 5):
        return slot.split("".join(rng.choices("0123456789", k=rng.randint(3, 5))))
    return [None] if slot.allow_any and rng.random() < 0.3 else [rng.choice(one.values) for one in slot.parts]


def meaning(reply):
    return reply.answer, {(one.slot, one.part, one.hypotheses[0][0]) for one in reply.mentions if one.marked}


def test_sentences_are_understood_as_meant(form):
    rng, wrong = Random(1), []
    for _ in range(400):
        names = rng.sample(list(SLOTS), rng.choice([1, 1, 2]))
        mentions = [
            Mention(name, ((value, None),), index)
            for name in names
            for index, value in enumerate(drawn(form.task.slots[name], rng))
        ]
        context, reply = form.context(rng.choice([names[0], ()])), Reply(mentions=tuple(mentions))
        text = caller_sentence(form.task, context.move, reply, rng)
        if meaning(heard := form.listener.understand([(text, None)], context)) != meaning(reply):
            wrong.append((context.move.asks, text, form.show(heard)))
    assert len(wrong) <= 1, wrong  # a code that ends in "zéro H" is also midnight


@pytest.mark.parametrize(
    ("prompt", "reply"),
    [
        ({"reads": {"origin": "Leeds"}}, Reply(answer=True)),
        (
            {"reads": {"origin": "Leeds"}},
            Reply(answer=False, mentions=(Mention("origin", (("York", None),)),)),
        ),
        ({"reads": {"card": "4170522"}}, Reply(answer=False, mentions=(Mention("card", (("9", None),), 6),))),
        ({"reads": {"card": "4170522"}}, Reply(answer=False, mentions=(Mention("card", (("9", None),), 2),))),
        (
            {"reads": {"birth": "1984-03-03"}},
            Reply(answer=False, mentions=(Mention("birth", (("09", None),), 2),)),
        ),
        ({"ask": "origin", "options": ("Leeds", "York")}, Reply(answer=False)),
        (
            {"ask": "origin", "act": "spell"},
            Reply(mentions=(Mention("origin", (("Orléans", None),), method="spell"),)),
        ),
        ({"ask": "origin"}, Reply(request="repeat")),
        ({"ask": "origin"}, Reply(request="person")),
    ],
)
def test_answers_corrections_and_requests(form, prompt, reply):
    context, rng = form.context(**prompt), Random(2)
    texts = {caller_sentence(form.task, context.move, reply, rng) for _ in range(40)}
    assert len(texts) > 1
    for text in texts:
        heard = form.listener.understand([(text, None)], context)
        assert (meaning(heard), heard.request) == (meaning(reply), reply.request), text


PIECES = (
    "no yes not from to or Leeds one two twenty hundred oh double 7:05 4/5/62 March third mars quatre vingt "
    "deux heures pm half past with an I R e as in ends last digit is the first any , ? 0 00 31st "
    "99999999999999 ½ ٣ ² İ ß 🙂 \0 \ud800"
).split()
TEXTS = st.text() | st.lists(st.sampled_from(PIECES), max_size=9).map(" ".join)


@given(
    texts=st.lists(TEXTS, min_size=1, max_size=3), name=st.sampled_from(list(SLOTS)), seed=st.integers(0, 99)
)
def test_any_text_gives_only_values_that_the_parts_have(form, texts, name, seed):
    context = form.context(name, act=Random(seed).choice(["ask", "spell", "keypad"]))
    heard = form.listener.understand([(text, float("nan")) for text in texts], context)
    for mention in (*heard.mentions, *form.listener.read_keys(texts[0], context).mentions):
        allowed = {*form.task.slots[mention.slot].parts[mention.part].values, None}
        assert {value for value, _ in mention.hypotheses} <= allowed and 0 < mention.trust <= 1


def test_a_transcript_past_the_limit_is_no_match(form):
    assert form.reply("Leeds " * 1_000_000, "origin").kind == "no_match"


@pytest.mark.parametrize("language", ["en", "fr", "es"])
def test_words_that_stand_for_a_lost_reply_ask_for_nothing(language):
    call = sayagain.policy_for(
        {"language": language, "slots": {"town": {"values": ["Leeds", "York"]}}}
    ).start()
    replies = map(call.understand, call.policy.task.lexicon.caller_wordings["no_match"])
    assert {(reply.kind, reply.request) for reply in replies} == {("no_match", None)}

import pytest

import sayagain

from .calls import likeliest, policy_of, talk

PARTY = {"type": "number", "range": [1, 20], "label": "number of people"}
AMOUNT = {"type": "money", "range": [1, 5000]}
INSURED = {"type": "boolean", "label": "insurance", "ask": "Do you have insurance?"}


@pytest.mark.parametrize(
    ("slot", "language", "text", "value"),
    [
        (PARTY, "en-us", "just me", "1"),
        (PARTY, "en-us", "two adults and three kids", "5"),
        (PARTY, "en-us", "me, my wife and our two kids", "4"),
        (PARTY, "en-us", "me and my five cousins", "6"),
        (PARTY, "en-us", "six people including two kids", "6"),
        (PARTY, "en-us", "a table for 2 at 7", "2"),
        (PARTY, "en-us", "4 plus a baby", "5"),
        (PARTY, "en-us", "4 plus 1", "5"),
        (PARTY, "en-us", "half a dozen", "6"),
        (PARTY, "en-us", "four, no, five", "5"),
        (PARTY, "en-us", "for", "4"),
        (PARTY, "en-us", "at seven", None),
        (PARTY, "en-us", "March 5", None),
        (PARTY, "en-us", "2.5", None),
        (PARTY, "fr", "moi et mes deux enfants", "3"),
        (PARTY, "fr", "nous serons quatre", "4"),
        (PARTY, "es", "una persona", "1"),
        (PARTY, "es", "una mesa para dos", "2"),
        (AMOUNT, "en-us", "two grand", "2000.00"),
        (AMOUNT, "en-us", "a dollar fifty", "1.50"),
        (AMOUNT, "en-us", "$1,234.56", "1234.56"),
        (AMOUNT, "en-us", "forty five point five", "45.50"),
        (AMOUNT, "en-us", "#45*50", "45.50"),
        (AMOUNT, "en-us", "-45", None),
        (AMOUNT, "fr", "quarante-cinq euros cinquante", "45.50"),
        (AMOUNT, "fr", "1 500 euros", "1500.00"),
        (AMOUNT, "es", "1.234,56 €", "1234.56"),
        (AMOUNT, "es", "cuarenta y cinco con cincuenta", "45.50"),
        ({"type": "money"}, "es", "medio millón", "500000.00"),
        ({"type": "money", "currency": "JPY"}, "en-us", "three thousand yen", "3000"),
        (INSURED, "en-us", "I do", "yes"),
        (INSURED, "en-us", "I don't", "no"),
        (INSURED, "en-us", "I don't have one", "no"),
        (INSURED, "en-us", "no, that's okay", "no"),
        (INSURED, "en-us", "not anymore", "no"),
        (INSURED, "en-us", "#2", "no"),
        (INSURED, "fr", "je n'en ai pas", "no"),
        (INSURED, "es", "sí", "yes"),
    ],
)
def test_values_as_people_give_them(slot, language, text, value):
    assert likeliest(talk(slot, text, language=language)) == value


@pytest.mark.parametrize("text", ["forty five fifty", "one fifty", "about 40", "45 euros"])
def test_an_unclear_amount_is_never_accepted_unread(text):
    call = policy_of({"item": AMOUNT | {"wrong_cost": 0}}).start()
    call.hear(text)
    assert call.outcome is None and (call.prompt.confirms or call.prompt.options)


def test_both_readings_of_an_amount_are_kept():
    assert {value for value, _ in talk(AMOUNT, "forty five fifty").beliefs["item"][:2]} == {
        "45.50",
        "4550.00",
    }


@pytest.mark.parametrize(
    ("slot", "text", "ends"),
    [
        (PARTY, "forty", "1 and 20"),
        (PARTY, "#40", "1 and 20"),
        (AMOUNT, "nine thousand", "1 dollar and 5000"),
    ],
)
def test_a_value_out_of_range_is_answered_with_the_range(slot, text, ends):
    call = talk(slot, text)
    assert f"between {ends}" in call.prompt.text and likeliest(call) is None


def test_counts_go_to_what_they_count():
    counts = {name: {"type": "number", "range": [0, 9]} for name in ("adults", "children", "nights")}
    call = policy_of(counts).start()
    call.hear("two adults and no kids for four nights")
    assert [likeliest(call, name) for name in counts] == ["2", "0", "4"]
    call = talk(counts["children"], name="children")
    assert call.prompt.text == "How many children?"
    call.hear("none")
    assert likeliest(call, "children") == "0"


@pytest.mark.parametrize("text", ["not sure", "why do you ask?", "I used to", "cash is fine"])
def test_other_talk_answers_no_question(text):
    call = talk(INSURED, text)
    assert call.prompt.asks == ("item",) and not call.prompt.confirms


@pytest.mark.parametrize("check", ["yes", "that's right", "no, I don't", "no, I said no"])
def test_a_no_is_confirmed_by_agreeing_or_by_saying_it_again(check):
    assert talk(INSURED | {"must_confirm": True}, "no", check).values == {"item": "no"}


def test_a_yes_or_no_question_is_never_put_together_with_a_check():
    policy = policy_of({"town": {"values": ["Leeds", "York"]}, "insured": INSURED, "people": PARTY})
    rules = [policy, sayagain.evaluate(policy.task, "tuned-bands", dialogs=1).policy]
    for each in rules:
        call = each.start()
        while call.outcome is None:
            asks = call.prompt.asks
            assert "insured" not in asks or (asks == ("insured",) and not call.prompt.confirms)
            answers = {
                ("insured",): "no",
                ("people",): "four",
                (): "yes" if call.prompt.confirms else "Leeds",
            }
            call.hear(answers.get(asks, "Leeds"))
        assert call.values == {"town": "Leeds", "insured": "no", "people": "4"}

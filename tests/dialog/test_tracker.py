"""The tracker against Bayes' rule worked by hand."""

import numpy as np
import pytest

from sayagain.dialog.belief import CANDIDATES
from sayagain.dialog.tracker import MAY_CHANGE_MIND
from sayagain.language.meaning import Mention
from sayagain.models.recognizer import Way

COLORS = ["red", "green", "blue", "black"]
ERROR, LOST, UNLISTED, REPEAT = 0.3, 0.5, 0.01, 0.35
SUBSTITUTED = ERROR * (1 - LOST) / 3


def flat(slots=None, **asr):
    """Every caller is alike and every wrong value as likely, so the posterior has a closed form."""
    settings = {"channel": "flat", "error_rate": ERROR, "caller_spread": 0, "inserted": 0} | asr
    return {"slots": slots or {"color": {"values": COLORS}}, "asr": settings}


def posterior(likelihoods, unlisted, prior=(0.25,) * 4):
    weights = (1 - UNLISTED) * np.array(prior) * likelihoods
    return weights / (weights.sum() + UNLISTED * unlisted)


def assert_believes(call, expected, slot="color"):
    np.testing.assert_allclose([call.chances(slot)[color] for color in COLORS], expected, rtol=0.01)


HEARD_RED = np.array([1 - ERROR, *[SUBSTITUTED] * 3])


def test_one_hearing(tracked):
    assert_believes(tracked(flat()).turn("ask", "color", "red"), posterior(HEARD_RED, (1 - LOST) / 4))


def test_weights_are_the_prior(tracked):
    values = [{"value": color, "weight": weight} for color, weight in zip(COLORS, (1, 8, 2, 2), strict=True)]
    call = tracked(flat({"color": {"values": values}})).turn("ask", "color", "red")
    assert_believes(call, posterior(HEARD_RED, (1 - LOST) / 4, np.array([1, 8, 2, 2]) / 13))


@pytest.mark.parametrize("weight", [20, 10_000])
def test_a_value_that_is_plainly_named_leads_however_rare_it_is_until_it_is_refused(tracked, weight):
    values = [{"value": color, "weight": weight if color == "green" else 1} for color in COLORS]
    call = tracked(flat({"color": {"values": values}})).turn("ask", "color", "red")
    assert call.call.beliefs["color"][0][0] == "red" and call.chances("color")["red"] < 0.7
    call.turn("confirm", "color", answer=False)
    assert call.call.beliefs["color"][0][0] == "green"


def test_a_repeat_counts_for_less_than_a_second_opinion(tracked):
    call = tracked(flat()).turn("ask", "color", "red").turn("ask", "color", "red")
    first = posterior(HEARD_RED, (1 - LOST) / 4)
    again, again_unlisted = REPEAT + (1 - REPEAT) * HEARD_RED, REPEAT + (1 - REPEAT) * (1 - LOST) / 4
    weights = first * again + MAY_CHANGE_MIND / 4 * (again - REPEAT)
    assert_believes(call, weights / (weights.sum() + (1 - first.sum()) * again_unlisted))
    independent = tracked(flat(repeat=0)).turn("ask", "color", "red").turn("ask", "color", "red")
    assert 1 - call.chances("color")["red"] > 3 * (1 - independent.chances("color")["red"])


@pytest.mark.parametrize("answer", [True, False])
def test_a_bare_answer(tracked, answer):
    said_yes, said_no = (0.94, 0.02) if answer else (0.02, 0.94)

    def if_wrong(lost):
        return 0.05 * said_yes + 0.95 * said_no * (0.5 + 0.5 * lost)

    lost = ERROR * LOST
    answered = np.array([said_yes * (0.85 + 0.15 * lost), *[if_wrong(lost)] * 3])
    call = tracked(flat()).turn("ask", "color", "red").turn("confirm", "color", answer=answer)
    assert_believes(call, posterior(HEARD_RED * answered, (1 - LOST) / 4 * if_wrong(LOST)))


def test_a_second_no_rules_out_even_the_commonest_value(tracked):
    values = [{"value": "red", "weight": 10_000}, *COLORS[1:]]
    call, odds = tracked(flat({"color": {"values": values}})).turn("ask", "color", "red"), []
    for _ in range(2):
        odds.append(call.chances("color")["red"] / (1 - call.chances("color")["red"]))
        call.turn("confirm", "color", answer=False)
    assert odds[0] / odds[1] > 20 and odds[1] > 1
    assert call.chances("color")["red"] < 1e-6


def test_scores_weigh_as_their_table_says(tracked):
    scores = {"edges": [0.5], "right": [0.2, 0.8], "wrong": [0.9, 0.1]}
    call = tracked(flat(confidence=True, scores=scores))
    call.turn("ask", "color", Mention("color", (("red", 0.7),)))
    assert_believes(call, posterior(HEARD_RED * [0.8, 0.1, 0.1, 0.1], 0.1 * (1 - LOST) / 4))


@pytest.mark.parametrize(("confidence", "score"), [(False, 0.99), (True, 0.0), (True, 350.0), (True, -4.2)])
def test_unusable_scores_count_as_absent(tracked, confidence, score):
    call = tracked(flat(confidence=confidence)).turn("ask", "color", Mention("color", (("red", score),)))
    assert_believes(call, posterior(HEARD_RED, (1 - LOST) / 4))


def test_a_slot_of_two_parts_multiplies_them_and_remembers_a_refusal(tracked):
    call = tracked(flat({"pin": {"type": "digits", "length": 2}}, repeat=0))
    digits = [Mention("pin", ((digit, None),), part=part) for part, digit in enumerate("42")]
    each = (1 - ERROR) / (1 - ERROR * LOST)
    assert call.turn("ask", "pin", *digits).chances("pin")["42"] == pytest.approx(each**2, rel=0.01)
    call.turn("confirm", "pin", answer=False).turn("ask", "pin", Mention("pin", (("7", None),), part=1))
    assert call.call.beliefs["pin"][0][0] == "47"


def test_hearing_a_value_raises_those_misheard_as_it(tracked):
    names = ["Dalton", "Bolton", "Aberystwyth", "Inverness", "Plymouth", "Sheffield"]
    call = tracked({"slots": {"town": {"values": names}}}).turn("ask", "town", "Dalton")
    call.turn("confirm", "town", answer=False)
    chances = call.chances("town")
    assert chances["Bolton"] > 3 * max(chances[name] for name in names[2:])


def test_refusals_raise_none_of_these(tracked):
    call = tracked(flat())
    for color in COLORS:
        call.turn("ask", "color", color).turn("confirm", "color", answer=False)
        call.turn("confirm", "color", answer=False)
    assert call.belief.slots[0].unlisted_probability > 0.5


def test_a_no_to_a_read_back_blames_the_doubtful_value_and_bars_finishing(tracked):
    slots = {"sure": {"values": COLORS, "error_rate": 0.01}, "unsure": {"values": COLORS, "error_rate": 0.4}}
    call = tracked(flat(slots)).turn("ask", "sure", "red").turn("ask", "unsure", "red")
    call.turn("read_back", None, answer=False)
    assert call.chances("sure")["red"] > 0.9 > 0.3 > call.chances("unsure")["red"]
    assert call.call.beliefs["unsure"][0][0] != "red"
    assert call.belief.call.disputed == 0b10
    call = tracked(flat(dict.fromkeys(slots, slots["sure"])))
    call.turn("ask", "sure", "red").turn("ask", "unsure", "red").turn("read_back", None, answer=False)
    assert call.belief.call.disputed == 0b11


def test_a_confirmed_value_gives_way_when_the_caller_names_another(tracked):
    slots = {"color": {"values": COLORS}, "size": {"values": ["small", "large"]}}
    call = tracked({"slots": slots}).turn("ask", "color", "red").turn("confirm", "color", answer=True)
    assert call.call.values == {"color": "red"}
    call.turn("ask", "size", Mention("color", (("blue", None),)))
    assert call.call.values == {}
    assert call.chances("color")["blue"] > 0.2


def test_the_list_of_candidates_stays_short_and_keeps_refusals(tracked):
    values = [f"room {number}" for number in range(300)]
    call = tracked({"slots": {"room": {"values": values}}, "max_turns": 100})
    call.turn("ask", "room", values[0]).turn("confirm", "room", answer=False)
    for value in values[20:260:20]:
        call.turn("ask", "room", value)
        assert len(call.chances("room")) <= CANDIDATES
        assert sum(call.chances("room").values()) < 1 + 1e-9
    assert values[0] in call.chances("room")


def test_the_sparse_tables_give_the_posterior_of_the_whole_matrix(tracked):
    values = [f"{size} {color}" for size in ("big", "small", "light", "dark", "pale") for color in COLORS]
    call = tracked({"slots": {"paint": {"values": values}}, "asr": {"inserted": 0}, "user": {"unlisted": 0}})
    channel = call.call.policy.channels[Way("paint", 0, 0)]
    matrix = np.repeat((1 - channel.share.sum(axis=1, keepdims=True)) / 19, 20, axis=1)
    np.add.at(matrix, (np.arange(20)[:, None], channel.heard_as), channel.share)
    matrix *= (channel.error * (1 - channel.lost))[:, None]
    np.fill_diagonal(matrix, 1 - channel.error)
    expected = matrix[:, 5] / matrix[:, 5].sum()
    chances = call.turn("ask", "paint", values[5]).chances("paint")
    assert len(chances) == 9
    assert list(chances)[:4] == [values[index] for index in np.argsort(-expected)[:4]]
    np.testing.assert_allclose(
        list(chances.values()), expected[[values.index(each) for each in chances]], rtol=0.02
    )


def test_a_no_never_counts_for_the_value_whatever_came_between(tracked):
    values = [{"value": "red", "weight": 10_000}, *COLORS[1:]]
    call = tracked(flat({"color": {"values": values}}, confidence=True)).turn("ask", "color", "red")
    call.turn("confirm", "color", answer=False, score=0.85).turn("confirm", "color", "red")
    before = call.chances("color")["red"]
    assert call.turn("confirm", "color", answer=False, score=0.85).chances("color")["red"] < before

import numpy as np
import pytest

from sayagain.inputs.listed import Value
from sayagain.models.channel import TYPICAL_NAMES, flat_channel, speech_channel, spelling_channel
from sayagain.phonetics.costs import WEIGHTS
from sayagain.phonetics.distance import distance
from sayagain.phonetics.pronounce import pronounce
from sayagain.slots.slot import Measured
from sayagain.task.schema import Asr, EntryErrors

CHANNELS = ["phonetic", "clusters", "perplexity", "flat"]
RHYMES = "bat cat fat hat mat pat rat sat bit fit hit kit pit sit elephant"


def values(text):
    return [Value(value=word) for word in text.split()]


def substitutes(channel, said):
    """Where the substitutions of one value go."""
    different = channel.sound != channel.sound[said]
    shares = different / different.sum() * (1 - channel.share[said].sum())
    np.add.at(shares, channel.heard_as[said], channel.share[said])
    return shares


@pytest.mark.parametrize("kind", CHANNELS)
@pytest.mark.parametrize("rate", [0, 0.15, 0.9, 1])
def test_the_typical_list_has_the_stated_rate(kind, rate):
    channel = speech_channel(values(" ".join(TYPICAL_NAMES)), "en-us", Asr(channel=kind, error_rate=rate))
    assert channel.error.mean() == pytest.approx(rate)
    assert channel.closeness == pytest.approx(0.5)


@pytest.mark.parametrize("kind", CHANNELS)
@pytest.mark.parametrize("text", ["one", "yes no", "Reid Reed", "? ! ok", f"{RHYMES} knight night"])
def test_any_list_gives_a_sound_channel_at_the_pinned_rate(kind, text):
    listed = [Value(value=word, weight=place) for place, word in enumerate(text.split())]
    channel = speech_channel(listed, "en-us", Asr(channel=kind), error_rate=0.4, lost=0.2)
    weights = np.arange(len(listed)) if len(listed) > 1 else None
    assert np.average(channel.error, weights=weights) == pytest.approx(0.4)
    assert channel.share.min() >= 0 and channel.share.sum(axis=1).max() <= 1 + 1e-9
    assert np.all(np.diff(channel.share) <= 0) and not channel.share[channel.heard_as < 0].any()
    assert not (channel.heard_as == channel.sound[:, None]).any()
    assert set(channel.heard_as.flat) <= {-1, *channel.sound}
    assert set(channel.lost) <= ({1} if len(set(channel.sound)) == 1 else {0.2, 1})


def test_substitutions_follow_equation_24():
    words = ["fifteen", "fifty", "sixteen", "banana"]
    said = pronounce("fifteen", "en-us")
    likeness = np.exp([-WEIGHTS.sharpness * distance(said, pronounce(word, "en-us")) for word in words[1:]])
    expected = (1 - WEIGHTS.stray) * likeness / likeness.sum() + WEIGHTS.stray / 3
    channel = speech_channel(values(" ".join(words)), "en-us", Asr())
    assert substitutes(channel, 0) == pytest.approx([0, *expected])


def test_crowded_lists_and_values_are_harder():
    rhymes, fruit = (speech_channel(values(text), "en-us", Asr()) for text in (RHYMES, "apple banana cherry"))
    assert rhymes.error.argmin() == RHYMES.split().index("elephant")
    assert fruit.error.max() < 0.15 < rhymes.error.mean()
    assert fruit.closeness < 0.5 < rhymes.closeness


def test_a_cluster_shares_the_errors_evenly_and_sets_their_odds():
    channel = speech_channel(values("bat cat pat elephant"), "en-us", Asr(channel="clusters"))
    odds = channel.error / (1 - channel.error)
    assert substitutes(channel, 0) == pytest.approx([0, 0.5, 0.5, 0])
    assert odds[0] / odds[3] == pytest.approx(3)
    assert channel.lost[3] == 1


def test_the_perplexity_channel_favors_heavy_values():
    listed = [Value(value="bat"), Value(value="pat"), Value(value="cat", weight=20)]
    heard = [speech_channel(listed, "en-us", Asr(channel=kind)).heard_as[0, 0] for kind in CHANNELS[::2]]
    assert heard == [1, 2]


def test_homophones_are_one_sound_led_by_the_heaviest():
    listed = [Value(value="Reid"), Value(value="Reed", weight=2), Value(value="Reeve")]
    channel = speech_channel(listed, "en-us", Asr())
    assert channel.sound.tolist() == [1, 1, 2]
    assert channel.heard_as[:, :2].tolist() == [[2, -1], [2, -1], [1, -1]]


@pytest.mark.parametrize("change", [{"synonyms": ("Austen",)}, {"pronunciations": ("/ˈɔːstən/",)}])
def test_synonyms_and_overrides_change_the_confusions(change):
    others = values("Austin Bristol")
    before = speech_channel([Value(value="Crystal"), *others], "en-us", Asr())
    after = speech_channel([Value(value="Crystal", **change), *others], "en-us", Asr())
    assert (before.heard_as[0, 0], after.heard_as[0, 0]) == (2, 1)


def test_measurements_update_the_prediction_as_a_prior():
    listed = values(RHYMES)
    counts = {"bat": {"bat": 6, "": 2, "elephant": 4}, "gone": {"bat": 9}}
    before = speech_channel(listed, "en-us", Asr())
    after = speech_channel(listed, "en-us", Asr(), measured=Measured(heard=counts))
    assert after.error[0] == pytest.approx((8 * before.error[0] + 6) / 20)
    assert after.lost[0] == pytest.approx((8 * 0.5 + 2) / 14)
    assert after.heard_as[0, :2].tolist() == [14, before.heard_as[0, 0]]
    assert after.share[0, :2] == pytest.approx([4 / 7, 3 / 7 * before.share[0, 0]], abs=0.03)
    assert np.array_equal(after.error[1:], before.error[1:])


def test_a_value_that_draws_substitutions_draws_them_from_unmeasured_values_too():
    counts = {said: {"elephant": 20} for said in RHYMES.split()[:4]}
    before = speech_channel(values(RHYMES), "en-us", Asr())
    after = speech_channel(values(RHYMES), "en-us", Asr(), measured=Measured(heard=counts))
    assert 14 not in before.heard_as[5, :3] and 14 in after.heard_as[5, :3]
    assert (after.heard_as != np.arange(len(after.error))[:, None]).all()


def test_a_homophone_heard_is_no_error_and_its_counts_are_pooled():
    measured = Measured(heard={"Reid": {"Reed": 1000}})
    channel = speech_channel(values("Reid Reed Reeve"), "en-us", Asr(), measured=measured)
    assert channel.error[0] == channel.error[1] < 0.002


def test_spelling_tells_homophones_apart_and_errs_with_length():
    channel = spelling_channel(values("Reid Reed O'Sullivan"), EntryErrors(error_rate=0.1, seconds=1))
    assert channel.error == pytest.approx([1 - 0.9**4, 1 - 0.9**4, 1 - 0.9**9])
    assert channel.sound.tolist() == [0, 1, 2]
    assert substitutes(channel, 0)[1] > 0.99


def test_a_flat_channel_spreads_errors_evenly():
    assert substitutes(flat_channel(5, 0.1, 0.5), 1) == pytest.approx([0.25, 0, 0.25, 0.25, 0.25])

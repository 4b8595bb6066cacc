import csv
import json

import pytest
from scipy.stats import spearmanr

import sayagain
from sayagain.errors import InputError
from sayagain.inputs.listed import Value
from sayagain.models.confusion_report import corpus_confusions

# The words of Pietquin and Dutoit's Table 1.
NEAR_BARRE = """bal balle dard gare par berre car jars tard parle dalle gale pal beurre bord bore gère guerre
    père char phare sar""".split()
NEAR_FEINTE = (
    "faite sainte fente teinte peinte quinte tinte pinte geinte fonte fête sente vente chante faute".split()
)
NUMBERS = "thirteen thirty fourteen forty fifteen fifty sixteen sixty".split()


def by_value(report):
    return {entry.value: entry for entry in report.values}


def test_table_1():
    words = ["barre", "feinte", "express", *NEAR_BARRE, *NEAR_FEINTE]
    barre, feinte, express = map(by_value(sayagain.confusions(words, language="fr")).get, words[:3])
    assert barre.cluster_size > feinte.cluster_size > express.cluster_size == 1
    assert barre.error_rate > feinte.error_rate > express.error_rate
    assert set(barre.cluster) <= set(NEAR_BARRE) and set(feinte.cluster) <= set(NEAR_FEINTE)


def test_homophones_are_errors_in_proportion_to_weight():
    report = sayagain.confusions([Value(value="Reed", weight=3), "Reid", "Smith"], error_rate=0)
    assert report.homophones == (("Reed", "Reid"),)
    assert [entry.error_rate for entry in report.values] == pytest.approx([0.75, 0.25, 0])
    assert report.values[0].confused_with == (("Reed", pytest.approx(0.75)),)
    assert report.error_rate == pytest.approx(0.3)


def test_in_a_short_list_the_wrong_values_add_up_to_the_substitutions():
    for entry in sayagain.confusions(NUMBERS).values:
        chances = [other.probability for other in entry.confused_with]
        assert chances == sorted(chances, reverse=True)
        assert sum(chances) == pytest.approx(entry.error_rate / 2)


def test_the_order_of_a_list_changes_nothing():
    words = [*NUMBERS, "Reid", "Reed"]
    assert sayagain.confusions(words).values == sayagain.confusions(words[::-1]).values


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"values": []}, "empty"),
        ({"values": "absent.txt"}, "no such file"),
        ({"values": NUMBERS, "language": "klingonese"}, "no voice"),
        ({"values": NUMBERS, "error_rate": 15}, "at most 1"),
        ({"values": NUMBERS, "channel": "magic"}, "'clusters'"),
    ],
)
def test_bad_input_is_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        sayagain.confusions(**arguments)


def test_context_lowers_a_corpus_s_perplexity(tmp_path):
    (tmp_path / "calls.txt").write_text("Gate fifteen. Pay fifty.\n" * 20)
    alone, in_context = (corpus_confusions(tmp_path / "calls.txt", order=order) for order in (1, 2))
    assert alone.lexical_perplexity == pytest.approx(4)
    assert 1 < in_context.acoustic_perplexity < alone.acoustic_perplexity


def test_the_command_names_fifteen_and_fifty(run, tmp_path):
    (tmp_path / "numbers.csv").write_text("id;Number\n" + "".join(f"1;{word}\n" for word in NUMBERS))
    shown = run("confusions", "numbers.csv", "--column", "number", "--top", 3).stdout
    assert ["fifteen", "/fˈɪftiːn/", "fifty", "/fˈɪfti/"] in [line.split()[:4] for line in shown.splitlines()]
    data = json.loads(run("confusions", "numbers.csv", "--column", "number", "--json").stdout)
    rates = [entry["error_rate"] for entry in data["values"]]
    assert rates == sorted(rates, reverse=True) and data["error_rate"] == pytest.approx(sum(rates) / 8)
    assert data["acoustic_perplexity"] > 1
    assert {entry["value"]: entry["confused_with"][0]["value"] for entry in data["values"]}[
        "fifteen"
    ] == "fifty"


@pytest.mark.parametrize(
    ("recognizer", "least_spearman", "least_named"),
    [("pocketsphinx", 0.75, 0.33), ("wav2vec2", 0.85, 0.32), ("whisper_tiny", 0.78, 0.21)],
)
def test_predictions_follow_real_recognizers(shared, recognizer, least_spearman, least_named):
    """The costs were fitted on these lists. `benchmarks/fit_costs.py` scores them held out."""
    folder, rates, named = shared / "data/recognizers", [], []
    for name in (path.name for path in (folder / "wav2vec2").glob("*.csv")):
        rows = list(csv.DictReader((folder / recognizer / name).read_text().splitlines()))
        wrong = [row for row in rows if row["heard"] != row["said"]]
        report = sayagain.confusions(folder / recognizer / name, "said")
        rates.append((report.error_rate, len(wrong) / len(rows)))
        likeliest = {entry.value: dict(entry.confused_with[:3]) for entry in report.values}
        if len(likeliest) >= 10:
            named += [row["heard"] in likeliest[row["said"]] for row in wrong if row["heard"]]
    assert spearmanr(rates).statistic >= least_spearman
    assert sum(named) / len(named) >= least_named


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("task.yaml", "slots:\n  city:\n    values: [Leeds, York]\n"),
        ("list.YML", "- Leeds\n- York\n"),
        ("task.json", '{"slots": {"city": {"values": ["Leeds", "York"]}}, "actions": ["ask", "confirm"]}'),
    ],
)
def test_a_task_file_is_not_read_as_a_list(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    with pytest.raises(sayagain.InputError, match=f"{name}: this is a task file"):
        sayagain.confusions(tmp_path / name)

import json

import numpy as np
import pytest

from sayagain import InputError, reproduce
from sayagain.experiments import learned, recognition
from sayagain.report.papers import papers_page

LISTS = {
    "rhymes": "bat cat hat mat pat sat",
    "teens": "thirteen thirty fourteen forty",
    "days": "Monday Tuesday Sunday",
    "fruit": "banana kiwi pomegranate",
    "pair": "yellow hippopotamus",
}


def write_tables(folder, errors):
    """Each word is said 100 times, and heard as the next in its list on `errors(words)` of them."""
    for name, text in LISTS.items():
        words, rows = text.split(), ["Said;Heard;Confidence"]
        for said, wrong in zip(words, [*words[1:], words[0]], strict=True):
            rows += [f"{said};{wrong};0,9"] * errors(words) + [f"{said};{said.upper()};0,99"] * (
                100 - errors(words)
            )
        (folder / f"{name}.csv").write_text("\n".join(rows))


@pytest.mark.parametrize("rising", [True, False])
def test_verdicts_follow_the_data(tmp_path, rising):
    def errors(words):
        place = list(LISTS.values()).index(" ".join(words))
        return 50 - 10 * place if rising else 10 + 10 * place

    write_tables(tmp_path, errors)
    reproduction = reproduce("recognizers", recognizer_data=tmp_path)
    (recognizer,) = reproduction.results["recognizers"].measured
    measured = {each.name: each.error_rate for each in recognizer.vocabularies}
    assert measured == pytest.approx({name: errors(text.split()) / 100 for name, text in LISTS.items()})
    # Wrong results that all score 0.9 are no falling exponential.
    assert [finding.holds for finding in reproduction.findings] == [rising, False]
    assert "Figure 4" in papers_page(reproduction).html()


def test_transcripts_stand_in_for_values_heard(tmp_path):
    (tmp_path / "towns.csv").write_text(
        "said,text\nLeeds,to leeds please\nYork,um leeds\nYork,york\nYork,\n,york\n"
    )
    (recognizer,) = reproduce("recognizers", recognizer_data=tmp_path).results["recognizers"].measured
    assert recognizer.vocabularies[0].error_rate == 0.5


def test_tables_are_read_in_the_code_page_of_their_language(tmp_path):
    (tmp_path / "towns.csv").write_bytes("said,heard\nŁódź,Płock\n".encode("cp1250"))
    ((row,),) = recognition.read_utterances(tmp_path, "pl")[tmp_path.name].values()
    assert (row.said, row.heard) == ("Łódź", "Płock")


def test_two_exponentials_are_recovered():
    bounds = np.linspace(0, 1, 13)
    slow, fast = (-np.diff(np.exp(-rate * bounds)) / (1 - np.exp(-rate)) for rate in (1.5, 12))
    shares = 0.3 * slow + 0.7 * fast
    assert recognition.two_exponentials(shares) == pytest.approx(shares, abs=2e-3)


@pytest.mark.parametrize("experiment", ["computers", "tickets"])
def test_a_short_run_fills_the_tables(monkeypatch, experiment):
    monkeypatch.setattr(learned, "EPISODES", 2_000)
    monkeypatch.setattr(learned, "DIALOGS", 500)
    monkeypatch.setattr(learned, "RUNS", 2)
    reproduction = reproduce(experiment)
    means, chances = list(vars(reproduction.results[experiment]).values())[:2]
    for length, _, *counts in means.values():
        assert length.mean == pytest.approx(sum(count.mean for count in counts))
        assert counts[-1].mean == 1
    for row in chances.values():
        assert sum(each.mean for each in (row.values() if experiment == "tickets" else row)) == pytest.approx(
            1
        )
    assert "Sim2" in papers_page(reproduction).html()


def test_bad_requests_are_refused_before_any_work(tmp_path):
    with pytest.raises(InputError, match="'tickets'"):
        reproduce("ticket")
    with pytest.raises(InputError, match="no CSV"):
        reproduce(recognizer_data=tmp_path)


def test_the_command_prints_findings_and_writes_a_page(run, tmp_path):
    findings = json.loads(run("reproduce", "clusters", "--json").stdout)["findings"]
    assert [list(finding) for finding in findings] == [
        ["paper", "claim", "published", "measured", "holds"]
    ] * 2
    assert all(finding["holds"] for finding in findings)
    assert "Figure 3" in (tmp_path / "out/papers.html").read_text(encoding="utf-8")

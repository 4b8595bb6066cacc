import json
import math

import pytest

import sayagain
from sayagain.errors import InputError
from sayagain.fitting.provenance import inputs
from sayagain.task.load import load_task, task_from
from sayagain.task.settings import with_settings


def scored(rows, change):
    return [row | {"confidence": change(row["confidence"]) if row["heard"] else ""} for row in rows]


def test_rates_and_confusions_are_those_that_made_the_table(cities, rows, table):
    result = sayagain.fit(cities, table(rows))
    slot = result.task.slots["city"]
    assert slot.error_rate == pytest.approx(0.2, abs=0.02)
    assert slot.lost == pytest.approx(0.25, abs=0.04)
    assert result.task.asr.caller_spread < 0.3
    assert set(slot.measured.heard["Reno"]) == {"Reno", "Tulsa", ""}
    assert result.task.asr.confidence
    assert result.held_out.after.bits < result.held_out.before.bits


@pytest.mark.parametrize("score", [1.0, 0.0])
def test_constant_scores_carry_nothing(cities, rows, table, score):
    result = sayagain.fit(
        with_settings(cities, {"asr.confidence": True}), table(scored(rows, lambda _: score))
    )
    assert not result.task.asr.confidence
    assert "no information" in result.scores


def test_scores_unrelated_to_errors_carry_nothing(cities, rows, table):
    shuffled = [row | {"confidence": number * 0.618 % 1} for number, row in enumerate(rows)]
    assert not sayagain.fit(cities, table(shuffled)).task.asr.confidence


@pytest.mark.parametrize("change", [lambda score: 50 + 450 * score, math.log])
def test_scores_are_fitted_by_rank(cities, rows, table, change):
    plain, other = (
        sayagain.fit(cities, table(each)).task.asr.scores for each in (rows, scored(rows, change))
    )
    assert (other.right, other.wrong) == (plain.right, plain.wrong)
    assert other.edges == pytest.approx([change(edge) for edge in plain.edges])


def test_constant_scores_of_answers_do_not_borrow_the_values_meaning(cities, rows, table):
    answers = [{"said": word, "heard": word, "confidence": 0, "speaker": "s1"} for word in ["yes", "no"] * 20]
    asr = sayagain.fit(cities, table(rows + answers)).task.asr
    assert asr.confidence and asr.answers.scores.edges == ()


def test_yes_and_no_have_their_own_errors(cities, table):
    answers = [
        {"said": said, "heard": heard}
        for said, heard, count in [
            ("Yes", "yes", 990),
            ("Yes", "", 10),
            ("no", "no", 800),
            ("no", "YES", 200),
        ]
        for _ in range(count)
    ]
    fitted = sayagain.fit(cities, table(answers)).task.asr.answers
    assert (fitted.said_yes.flipped, fitted.said_yes.lost) == pytest.approx((0, 0.01), abs=0.003)
    assert (fitted.said_no.flipped, fitted.said_no.lost) == pytest.approx((0.2, 0), abs=0.005)


def test_a_spreadsheets_copy_fits_the_same(cities, rows, table, tmp_path):
    lines = ["Recognizer test;;;", "", "Said;Heard;Confidence;Speaker"] + [
        ";".join(
            [
                row["said"].upper(),
                row["heard"],
                f"{row['confidence'] * 100:.2f}%".replace(".", ",") if row["heard"] else "",
                row["speaker"],
            ]
        )
        for row in rows
    ]
    (tmp_path / "sheet.csv").write_text("\r\n".join(lines), encoding="utf-8-sig")
    clean, saved = (sayagain.fit(cities, log).task for log in (table(rows), tmp_path / "sheet.csv"))
    assert (saved.asr, saved.slots) == (clean.asr, clean.slots)
    assert not sayagain.fit(clean, tmp_path / "sheet.csv").used


def test_what_is_skipped_is_reported(cities, rows, table):
    log = table([*rows[:50], rows[0] | {"said": ""}, rows[0] | {"said": "Paris"}])
    log.write_text(log.read_text() + "Boston,Bos")
    result = sayagain.fit(cities, log)
    assert result.used[0].utterances == 50
    report = "\n".join(map(str, result.skipped))
    assert "cut off (log.csv, line 54)" in report and "'Paris'" in report and "unknown" in report


def test_a_log_with_nothing_usable_is_refused(cities, table):
    with pytest.raises(InputError, match=r"log\.csv: nothing can be fitted.*Paris"):
        sayagain.fit(cities, table([{"said": "Paris", "heard": "Paris"}]))
    with pytest.raises(InputError, match="empty in every row"):
        sayagain.fit(cities, table([{"said": "Reno", "heard": ""}] * 30))
    with pytest.raises(InputError, match="no column 'heard' or 'text'"):
        sayagain.fit(cities, table([{"said": "Reno", "result": "Reno"}]))


def test_refitting_a_grown_log_counts_each_row_once(cities, rows, table, tmp_path):
    sayagain.fit(cities, table(rows[:1000])).save(tmp_path / "first.yaml")
    second, at_once = (sayagain.fit(task, table(rows)) for task in (tmp_path / "first.yaml", cities))
    assert second.used[0].records == 2000
    assert second.task.slots["city"].measured.heard == at_once.task.slots["city"].measured.heard
    assert second.task.slots["city"].error_rate == pytest.approx(
        at_once.task.slots["city"].error_rate, abs=0.005
    )
    assert sayagain.fit(second.task, table(rows)).task == second.task


def test_digits_alone_and_whole_numbers_fit_a_number(table):
    task = task_from({"slots": {"code": {"type": "digits", "length": 4}}})
    pairs = [("nine", "five"), ("1234", "1284"), ("5 6 7 8", "578")]
    heard = (
        sayagain.fit(task, table([{"said": said, "heard": heard} for said, heard in pairs]))
        .task.slots["code"]
        .measured.heard
    )
    assert (heard["9"], heard["3"], heard["6"], heard["7"]) == ({"5": 1}, {"8": 1}, {"": 1}, {"7": 1})


def test_transcripts_are_read_as_in_a_call(cities, table):
    pairs = [("Reno", "um, reno please"), ("Reno", "to dover"), ("Reno", "")]
    task = sayagain.fit(cities, table([{"said": said, "text": text} for said, text in pairs])).task
    assert task.slots["city"].measured.heard == {"Reno": {"Reno": 1, "Dover": 1, "": 1}}


def test_only_calls_tell_how_often_values_are_wanted(cities, rows, table):
    skewed = rows[:300] + [rows[0]] * 300
    assert sayagain.fit(cities, table(skewed)).task.slots["city"].values == cities.slots["city"].values
    calls = [row | {"call": number} for number, row in enumerate(skewed)]
    weights = [value.weight for value in sayagain.fit(cities, table(calls)).task.slots["city"].values]
    assert weights[0] / sum(weights) == pytest.approx(0.55, abs=0.02)


def test_inputs_say_what_was_measured_until_it_is_edited(cities, rows, table):
    assert not any(each.measured for each in inputs(cities))
    task = sayagain.fit(cities, table([row | {"source": "synthetic"} for row in rows])).task
    found = {each.name: each[2:] for each in inputs(with_settings(task, {"asr.lost": 0.9}))}
    assert found["asr.error_rate"] == (True, "synthetic speech")
    assert (found["asr.lost"], found["user.silent"]) == ((False, "task file"), (False, "default"))


def test_the_command_writes_a_task_and_spares_the_log(rows, table, run, tmp_path):
    (tmp_path / "task.yaml").write_text("slots: {city: {values: [Boston, Austin]}}")
    table(rows)
    assert (
        json.loads(run("fit", "task.yaml", "log.csv", "-o", "out.yaml", "--json").stdout)["used"][0][
            "utterances"
        ]
        == 600
    )
    assert load_task(tmp_path / "out.yaml").fitted.logs[0].name == "log.csv"
    assert run("fit", "task.yaml", "log.csv", "-o", "log.csv").returncode == 2
    (tmp_path / "names.csv").write_text("name\nLeeds\n")
    assert run("fit", "task.yaml", "log.csv", "-o", "names.csv").returncode == 2
    assert (tmp_path / "names.csv").read_text() == "name\nLeeds\n"

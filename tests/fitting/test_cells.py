import pytest

import sayagain
from sayagain.fitting.logs import open_log, read_log
from sayagain.fitting.naming import Naming
from sayagain.fitting.observations import Observations
from sayagain.task.load import task_from

SLOTS = {
    "city": {"values": ["Leeds", "Washington D.C."]},
    "day": {"type": "date", "range": ["2030-01-01", "2030-12-31"]},
    "hour": {"type": "time"},
}


def results(folder, cell, language="en"):
    (path := folder / "log.csv").write_text(f'said,heard\n"{cell}","{cell}"\n', encoding="utf-8")
    naming = Naming(task_from({"language": language, "slots": SLOTS}))
    read_log(open_log(path, naming), seen := Observations(), ())
    assert not seen.remarks
    return [(result.said, result.heard) for result in seen.utterances().results]


@pytest.mark.parametrize(
    ("cell", "parts"),
    [
        ("Leeds.", ["Leeds"]),
        ("Washington D.C.", ["Washington D.C."]),
        ("14/03/2030", ["2030", "March", "14"]),
        ("3/14/2030", ["2030", "March", "14"]),
        ("04.03.2030", ["2030", "March", "4"]),
        ("4 Mar 2030", ["2030", "March", "4"]),
        ("19:30:00", ["19", "30"]),
        ("7:30 PM", ["19", "30"]),
    ],
)
def test_values_as_spreadsheets_write_them(tmp_path, cell, parts):
    assert results(tmp_path, cell) == [(part, part) for part in parts]


def test_a_date_with_two_meanings_is_refused(tmp_path):
    with pytest.raises(sayagain.InputError, match=r"line 2: in the column 'said', .* the month first"):
        results(tmp_path, "04/03/2030")


@pytest.mark.parametrize(
    ("language", "cell", "answer"),
    [
        ("es", "Sí", "yes"),
        ("es", "si", "yes"),
        ("es", "yes", "yes"),
        ("fr", "oui", "yes"),
        ("fr", "Non", "no"),
    ],
)
def test_yes_and_no_may_be_in_the_tasks_language(tmp_path, language, cell, answer):
    assert results(tmp_path, cell, language) == [(answer, answer)]

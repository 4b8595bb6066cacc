import csv
import json
from html import unescape

import pytest

from sayagain.cli.confusions import confusions
from sayagain.cli.fit import fit
from sayagain.cli.solve import solve
from sayagain.errors import InputError

VALUES = ["<script>", 'a"b', "{x}", "[red]", "=1+1", "bread"]


def test_confusions_writes_a_page_and_a_sheet_that_keep_text_as_text(tmp_path, capsys):
    (tmp_path / "list.json").write_text(json.dumps(VALUES))
    confusions(tmp_path / "list.json", output=tmp_path / "out")
    html, printed = (tmp_path / "out/confusions.html").read_text(encoding="utf-8"), capsys.readouterr().out
    assert "<script" not in html and all(value in unescape(html) and value in printed for value in VALUES)
    with (tmp_path / "out/confusions.csv").open(encoding="utf-8-sig", newline="") as file:
        _, *rows = csv.reader(file)
    assert {row[0] for row in rows} == set(VALUES) - {"=1+1"} | {"'=1+1"}
    assert not any(cell.startswith("=") for row in rows for cell in row)


def test_confusions_does_not_write_over_its_list(tmp_path):
    (listed := tmp_path / "confusions.csv").write_text("name\nred\nbread\n")
    with pytest.raises(InputError, match="one of the inputs"):
        confusions(listed, output=tmp_path)
    assert listed.read_text() == "name\nred\nbread\n"


def test_the_page_of_a_fit_shows_what_was_measured(tmp_path):
    (task := tmp_path / "task.json").write_text(json.dumps({"slots": {"word": {"values": VALUES}}}))
    with (log := tmp_path / "log.csv").open("w", newline="") as file:
        rows = [("bread", "<script>", 0.2 + number / 1000, number % 8) for number in range(160)]
        rows += [("{x}", "{x}", 0.7 + number / 1000, number % 8) for number in range(160)]
        csv.writer(file).writerows([("said", "heard", "confidence", "speaker"), *rows])
    with pytest.raises(InputError, match="one of the inputs"):
        fit(str(task), [log], tmp_path / "fitted.yaml", report=task)
    fit(str(task), [log], tmp_path / "fitted.yaml", report=tmp_path / "fit.html")
    html = (tmp_path / "fit.html").read_text(encoding="utf-8")
    for expected in ("320 utterances by 8 callers", "inputs were measured", "50.0%", "bread → <script>"):
        assert expected in unescape(html)
    assert "<script" not in html


@pytest.mark.parametrize("has_values", [True, False])
def test_solve_writes_its_page_beside_the_policy(tmp_path, capsys, has_values):
    slots = {name: {"values": VALUES} if has_values else {} for name in ("<script>", "y")}
    levels = {"error": [0.5, 0.2, 0.05], "ask": [0.2, 0.3, 0.5]}
    (task := tmp_path / "task.json").write_text(json.dumps({"slots": slots, "asr": {"levels": levels}}))
    solve(str(task), output=tmp_path / "out", as_json=True)
    html = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert f"{json.loads(capsys.readouterr().out)['reward']:.3f}" in html and "<script" not in html
    assert ("What happens to a slot" in html) == has_values and (tmp_path / "out/policy.json").is_file()

import csv

from sayagain.inputs.export import write_csv
from sayagain.inputs.tables import read_table

TEXTS = ["=1+1", "+44", "-x", "@home", "'=1+1", "'tis", "a;=1+1", '=HYPERLINK("x","y")', "Besançon", "007"]
TEXTS += ["'007", "''007", "'90s"]


def test_no_cell_is_a_formula_and_numbers_stay_numbers(tmp_path):
    write_csv(tmp_path / "table.csv", ["text", "number"], [(text, -1.5) for text in TEXTS])
    lines = (tmp_path / "table.csv").read_text(encoding="utf-8-sig").splitlines()
    assert [number for _, number in csv.reader(lines[1:])] == ["-1.5"] * len(TEXTS)
    assert not [text for text, _ in csv.reader(lines) if text.startswith(tuple("=+-@"))]
    assert not [
        cell for row in csv.reader(lines, delimiter=";") for cell in row if cell.startswith(tuple("=+-@"))
    ]


def test_text_reads_back_as_itself(tmp_path):
    write_csv(tmp_path / "table.csv", ["text", "nothing"], [(text, None) for text in TEXTS])
    rows = read_table(tmp_path / "table.csv", ["text"]).select("text", "nothing")
    assert [cells for _, cells in rows] == [[text, ""] for text in TEXTS]

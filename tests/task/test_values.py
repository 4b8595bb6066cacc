import pytest

from sayagain.errors import InputError
from sayagain.inputs import limits
from sayagain.inputs.listed import Value
from sayagain.task.load import load_task, task_from
from sayagain.task.values import ValuesFile, read_values

FROM_TABLE = "slots: {station: {values: {file: list.csv, %s}}}"


def test_one_value_a_line(write, load):
    write("list.txt", "007\n\n no \nParis,  Nord\nNO\n")
    task = load("slots: {a: {values: {file: list.txt}}}")
    assert task.slots["a"].values == (Value(value="007"), Value(value="no"), Value(value="Paris, Nord"))


def test_ids_synonyms_and_weights(write, load):
    write("list.csv", 'Station,code,aka,calls\nAyr,007,"Air, Ayre",3\nEly,,"a, b; c",\nAYR ,007,Air|Eyre,2\n')
    task = load(FROM_TABLE % "id_column: code, synonyms_column: aka, weight_column: calls")
    assert task.slots["station"].values == (
        Value(value="Ayr", id="007", synonyms=("Air", "Ayre", "Eyre"), weight=5),
        Value(value="Ely", synonyms=("a, b", "c")),
    )


@pytest.mark.parametrize(
    ("written", "weights"),
    [
        (["0,5", "1.200"], [0.5, 1200]),
        (["0.5", "1,200"], [0.5, 1200]),
        (["1,200,000", "1,200"], [1_200_000, 1200]),
        (["1 200", "50%"], [1200, 0.5]),
        (["1e-05", "2"], [1e-5, 2]),
    ],
)
def test_a_column_of_weights_settles_its_own_notation(write, load, written, weights):
    write("list.csv", "station;calls\nAyr;{}\nEly;{}\n".format(*written))
    values = load(FROM_TABLE % "weight_column: calls").slots["station"].values
    assert [value.weight for value in values] == weights


@pytest.mark.parametrize(
    ("rows", "line", "cause"),
    [
        ("Ayr;A;1\nayr;B;1", 3, "listed twice, with the IDs 'A' and 'B'"),
        ("Ayr;A;1\nEly;B;many", 3, "'many' is not a number"),
        ("Ayr;A;-1", 2, "at least 0"),
        ("Ayr;A;5\nEly;B;1,200", 3, "may be 1200 or 1.2"),
        ("Ayr;A;0.5\nEly;B;0,5", 3, "decimal comma"),
        ("x" * 201 + ";A;1", 2, "limit of 200 characters"),
        ("", None, "the list is empty"),
    ],
)
def test_a_fault_in_a_list_names_that_file_and_line(write, refusal, rows, line, cause):
    path = write("list.csv", f"station;code;calls\n{rows}\n")
    error = refusal(FROM_TABLE % "id_column: code, weight_column: calls")
    assert (error.file, error.line) == (path, line)
    assert cause in error.cause


@pytest.mark.parametrize(
    ("content", "cause"), [("Ayr\nEly\n", "may be a header or a value"), ("a,b\n1,2\n", "'a', 'b'")]
)
def test_a_column_is_not_guessed(write, refusal, content, cause):
    write("list.csv", content)
    assert cause in refusal(FROM_TABLE % "").cause


def test_a_json_list_needs_no_column(write, load):
    write("list.json", '["Ayr", 7]')
    assert [value.value for value in load("slots: {a: {values: {file: list.json}}}").slots["a"].values] == [
        "Ayr",
        "7",
    ]


def test_a_list_past_the_limit_is_refused_at_that_line(write, refusal, monkeypatch):
    monkeypatch.setattr(limits, "VALUES", 2)
    write("list.txt", "a\nb\nc\nd\n")
    assert refusal("slots: {a: {values: {file: list.txt}}}").line == 3


@pytest.mark.parametrize("gap", ["          ", " "])
def test_columns_with_only_spaces_between_them_are_refused(tmp_path, gap):
    (tmp_path / "names").write_text(
        f"SMITH{gap}1.006 1.006 1\nJOHNSON{gap}0.810 1.816 2\nLEE{gap}0.220 2.036 3\n"
    )
    with pytest.raises(InputError, match="several columns with only spaces"):
        read_values(ValuesFile(file="names"), tmp_path)


def test_values_may_hold_spaces_and_numbers(tmp_path):
    (tmp_path / "names.txt").write_text("Gate  12\nAndroid 4.4\nRoom 1 2\n")
    assert len(read_values(ValuesFile(file="names.txt"), tmp_path)) == 3


def names(task):
    return [value.value for value in next(iter(task.slots.values())).values]


@pytest.mark.parametrize(
    "content",
    [
        "stop_id,stop_name\nA1,Ayr\nB2,Ely\n",
        "stop_id, stop_name\nA1, Ayr\nB2, Ely\n",
        "town, people\nAyr, 46000\nEly, 20000\n",
        "Stops\n1;Ayr\n2;Ely\n",
        "1|Ayr\n2|Ely\n",
        '"Ayr","AYR"\n"Ely","ELY"\n',
    ],
)
def test_a_text_file_with_columns_is_not_taken_for_a_list(write, refusal, content):
    write("list.txt", content)
    assert "name the `column`" in refusal("slots: {a: {values: {file: list.txt}}}").cause


@pytest.mark.parametrize("content", ["Sales | UK\nSales | US\nSupport | UK\n", "Smith,John\nDoe,Jane\n"])
def test_a_first_line_can_say_that_each_line_is_one_value(write, load, refusal, content):
    write("list.txt", content)
    assert "add a first line that says `value`" in refusal("slots: {a: {values: {file: list.txt}}}").cause
    write("list.txt", f"value\n{content}")
    assert names(load("slots: {a: {values: {file: list.txt}}}")) == content.splitlines()


def test_a_row_of_units_gives_no_value(write, load):
    write("list.csv", "brand,memory\n,GB\nDell,8\nHP,16\n")
    assert names(load("slots: {memory: {values: {file: list.csv}}}")) == ["8", "16"]


def test_such_a_file_gives_the_column_named_like_the_slot(write, load):
    write("list.txt", "code,station\nA1,Ayr\nB2,Ely\n")
    assert names(load("slots: {station: {values: {file: list.txt}}}")) == ["Ayr", "Ely"]


@pytest.mark.parametrize(
    "content", ["Paris, TX\nAustin, TX\n", "1,000 mg\n2,000 mg\n", "Ayr\nEly\nBath;Spa\n", '"Ayr\nEly\n']
)
def test_the_values_of_a_text_file_may_hold_punctuation(write, load, content):
    write("list.txt", content)
    assert names(load("slots: {a: {values: {file: list.txt}}}")) == content.splitlines()


@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ("{kind: 1}", ["Ayr", "Ely"]),
        ("{Kind: 1, open: 'YES'}", ["Ayr"]),
        ("{kind: [0, '']}", ["Ayr West", "Bath"]),
        ("{kind: }", ["Bath"]),
    ],
)
def test_where_keeps_only_some_rows(write, load, where, kept):
    write("list.csv", "station,kind,open\nAyr,1,yes\nAyr West,0,yes\nEly,1.0,no\nBath,,yes\n")
    assert names(load(FROM_TABLE % f"where: {where}")) == kept


def test_slots_that_share_a_file_each_have_their_own_rows(write, load):
    write("list.csv", "name,kind\nAyr,a\nEly,b\n")
    task = load(
        "slots:\n  x: {values: {file: list.csv, column: name, where: {kind: a}}}\n"
        "  y: {values: {file: list.csv, column: name, where: {kind: b}}}"
    )
    assert [slot.values for slot in task.slots.values()] == [(Value(value="Ayr"),), (Value(value="Ely"),)]


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ("where: {kind: 2}", "no row has what `where` asks for in 'kind'"),
        ("where: {county: [Kent, Knet]}", "in 'county': 'Knet'; did you mean 'kent'?"),
        ("where: {kind: [1, 7]}", "in 'kind': '7'; correct it or remove it"),
        ("where: {kinds: 1}", "no column 'kinds'; did you mean 'kind'?"),
        ("id_column: code", "or a column to `tell_apart_by`"),
        ("id_column: code, tell_apart_by: kind", "listed twice"),
        ("id_column: code, tell_apart_by: county", "the column 'county' is empty"),
        ("tell_apart_by: code}, multiple: true, prompts: {", "picks one value"),
    ],
)
def test_rows_that_cannot_be_chosen_or_told_apart_are_refused(write, refusal, keys, cause):
    write("list.csv", "station,code,kind,county\nAyr,A,1,Kent\nAyr,B,1,\n")
    assert cause in refusal(FROM_TABLE % keys).cause


def test_only_different_things_of_one_name_get_a_detail(write, load):
    write(
        "list.csv",
        "station,code,line\nAyr,A,red\nＡYR.,B,blue\nAyr,A,green\nEly,E,red\nEly,E,blue\nBath,C,\n",
    )
    task = load(FROM_TABLE % "id_column: code, tell_apart_by: line")
    assert names(task) == ["Ayr, red", "Ayr, blue", "Ely", "Bath"]


def test_a_task_and_its_tables_are_in_the_code_page_of_its_language(write):
    write("list.csv", "miasto\nŁódź\n".encode("cp1250"))
    text = "language: pl\nslots: {miasto: {values: {file: list.csv}, ask: Skąd?}}\ndatabase: {file: list.csv}"
    task = load_task(write("task.yaml", text.encode("cp1250")))
    assert (task.slots["miasto"].ask, task.database.records) == ("Skąd?", ({"miasto": "Łódź"},))


def test_the_folder_may_be_text(write, tmp_path):
    write("list.txt", "Ayr\n")
    assert names(task_from({"slots": {"a": {"values": {"file": "list.txt"}}}}, str(tmp_path))) == ["Ayr"]

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

import sayagain
from sayagain.errors import InputError
from sayagain.inputs import limits
from sayagain.inputs.listed import Value
from sayagain.phonetics.pronounce import pronounce, pronunciations
from sayagain.slots.kinds import KINDS, kind_named
from sayagain.slots.list import ListSlot
from sayagain.task.load import as_task, load_task, task_from
from sayagain.task.schema import Task

SLOTS = "slots:\n  a: {values: [x, y]}\n"


def test_values_stay_as_typed(load):
    typed = ["007", "no", "1.10", "12:30", "null", "Null", "2020-01-31", "1e3", "0x1F", "true"]
    task = load(
        f"slots:\n  no: {{values: [{', '.join(typed[:5])}]}}\n  b: {{values: [{', '.join(typed[5:])}]}}"
    )
    assert [value.value for name in ("no", "b") for value in task.slots[name].values] == typed


def test_shorthands(load):
    task = load(
        """
        slots:
          a: &first
            values: [x, {value: null, id: 007, pronunciation: /nʌl/, synonyms: none}, X]
            ask: [One?, Two?]
            cues: from
            label:
          b: {<<: *first, ask: Which one?}
        asr: {spell: {error_rate: 0.1}}
        user:
        """
    )
    values = Value(value="x"), Value(value="null", id="007", pronunciations=("/nʌl/",), synonyms=("none",))
    assert task.slots["a"] == ListSlot(values=values, ask=("One?", "Two?"), cues=("from",))
    assert task.slots["b"] == ListSlot(values=values, ask="Which one?", cues=("from",))
    assert (task.asr.spell.error_rate, task.asr.spell.repeat) == (0.1, 0.2)


def test_youngs_slots_need_no_values(load):
    task = load("slots: [x, y]\nasr: {levels: {error: [0.5, 0.2, 0.05], ask: [0.2, 0.3, 0.5]}}")
    assert task.slots == {"x": ListSlot(), "y": ListSlot()}


def test_json_is_a_task_file(write):
    data = {
        "slots": {"a": {"values": ["🚆 a/b", {"value": "null", "id": None, "weight": 1e-05}]}},
        "max_turns": None,
    }
    assert load_task(write("task.json", json.dumps(data, indent="\t"))) == task_from(data)


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (SLOTS + "asr:\n  eror_rate: 0.1", 4, "asr.eror_rate: unknown key; did you mean 'error_rate'?"),
        ("slot:\n  a: {}", 1, "did you mean 'slots'?"),
        ("name: x", 1, "slots: this key is required"),
        ("slots:\n  a:\n    values:\n    - x\n    - {value: y, wieght: 2}", 5, "did you mean 'weight'?"),
        ("slots:\n  a:\n    values:\n      file: a.csv\n      colum: b", 5, "did you mean 'column'?"),
        ("slots:\n  a:\n    values:\n      file: a.csv", 4, "there is no file 'a.csv'"),
        ("slots:\n  a:\n    values: a.csv", 3, "{file: names.txt}"),
        ("slots:\n  a: [x, y]", 2, "under `values`"),
        ("slots:\n- a: {}", 2, "no dash"),
        ("slots: [a, a]", 1, "twice"),
        ("slots: {}", 1, "empty"),
        ("slots:\n  a: {values: [x], ask: Hello, where to}", 2, "comma in quotation marks"),
        ("slots:\n  a:\n    values: []", 3, "the list is empty"),
        ("slots:\n  a: {values: [{value: x, weight: 0}]}", 2, "every weight is 0"),
        ("slots:\n  a:\n    values:\n    - {value: x, id: 1}\n    - {value: X, id: 2}", 5, "listed twice"),
        (SLOTS + "asr: {error_rate: 15}", 3, "expected at most 1, not '15'"),
        (SLOTS + "asr: {error_rate: 15%}", 3, "a number such as 0.15"),
        (SLOTS + "reward: {wrong: 100}", 3, "reward.wrong: this would pay the policy for wrong values"),
        (SLOTS + "reward:\n  turn: -2\n  wrong: 5", 5, "write a cost as -5"),
        (SLOTS + "reward: {success: -100}", 3, "reward.success: this is what a good call earns"),
        (SLOTS + "reward: {transfer: 100}", 3, "reward.transfer: a transfer would earn as much"),
        (SLOTS + "reward: {success: 10, abandoned: 50}", 3, "reward.abandoned: a hang-up"),
        (SLOTS + "reward: {success: nan}", 3, "reward.success"),
        (SLOTS + "user:\n  silent: 2", 4, "user.silent: expected at most 1"),
        (SLOTS + "user:\n  silent:\n  - 0\n  - 2", 6, "user.silent[2]: expected at most 1"),
        (SLOTS + "user: {silent: [0, 0, 0, 0, 0, 0, 0, 0, 0]}", 3, "limit of 8"),
        (SLOTS + "user: {silent: []}", 3, "empty"),
        (SLOTS + "  a: {values: [z]}", 3, "'a' is given twice"),
        (SLOTS + "  A: {values: [z]}", 3, "only in case"),
        (SLOTS + "  b: {type: digit}", 3, "did you mean 'digits'?"),
        (SLOTS + "  b: {type: digits}", 3, "need a `length`"),
        (SLOTS + "  b: {lenght: 7}", 3, "did you mean 'length'?"),
        (SLOTS + "  b: {length: 7}", 3, "`type` digits, not list"),
        (SLOTS + "  b: {type: digits, length: 33}", 3, "1 to 32 digits"),
        (SLOTS + "  b: {type: digits, length: [8, 6]}", 3, "fewest digits first"),
        (SLOTS + "  b: {type: date, allow_any: true}", 3, "`type` list, not date"),
        (SLOTS + "  b: {type: code, pattern: AB12}", 3, "'B' has no meaning"),
        (SLOTS + "  b: {type: code, pattern: '-'}", 3, "1 to 32"),
        (SLOTS + "  b: {type: date, range: [01/02/2020, today]}", 3, "not a date such as"),
        (SLOTS + "  b: {type: date, range: [today-99999y, today]}", 3, "not a date such as"),
        (SLOTS + "  b: {type: date, range: [today+1, today]}", 3, "earliest first"),
        (SLOTS + "  b: {type: date, range: [today]}", 3, "too short"),
        (SLOTS + "  b: {type: time, range: [9am, 17:00]}", 3, "not a time"),
        (SLOTS + "  b: {type: time, range: [22:00, 2:00]}", 3, "midnight"),
        (SLOTS + "  b: {type: time, range: [9:05, 9:10], step: 15}", 3, "no multiple of 15"),
        (
            SLOTS + "asr:\n  levels:\n    error: [0, 0, 0]\n    ask: [0.5, 0.5, 0.5]",
            6,
            "add up to 1, not 1.5",
        ),
        (SLOTS + "asr: {scores: {edges: [0.5], right: [1], wrong: [0.5, 0.5]}}", 3, "2 bins"),
        (SLOTS + "asr: {scores: {edges: [1, 0], right: [1, 0, 0], wrong: [1, 0, 0]}}", 3, "above the one"),
        (SLOTS + "asr: {answers: {said_no: {flipped: 0.6, lost: 0.6}}}", 3, "add up to 1.2"),
        (SLOTS + "asr: {boundaries: [0.8, 0.2]}", 3, "lower score first"),
        ("slots:\n  a: {values: [x], optional: yes}", 1, "every slot is optional"),
        ("slots:\n  a: {values: [x], must_confirm: true}\nactions: [ask, ask_confirm]", 2, "needs confirm"),
        (SLOTS + "actions: [greet, confirm]", 3, "add ask"),
        (SLOTS + "actions:\n- ask\n- readback", 5, "did you mean 'read_back'?"),
        (SLOTS + "actions:\n- ask\n- relax", 5, "needs a `database`"),
        ("slots:\n  a: {type: date}\ndatabase: {records: [{a: x}]}", 2, "in a search"),
        (SLOTS + "reward:\n  action: -1\n  confidence: 2", 5, "never end a call"),
        (SLOTS + "reward: {turn: 1}", 3, "at most 0"),
        (SLOTS + "prompts:\n  confrim: Sure?", 4, "did you mean 'confirm'?"),
        (SLOTS + "prompts:\n  confirm: Is it {valeu}?", 4, "did you mean 'value'?"),
        (SLOTS + "  b:\n    type: date\n    ask: Is it {value}?", 5, "not a placeholder"),
        (SLOTS + "  b: {type: date, prompts: {greet: Hello}}", 3, "not about one slot"),
        ("slots:\n\ta: {}", 2, "not tabs"),
        (SLOTS + "name: a: b", 3, "not valid YAML"),
        (SLOTS + "name: !!python/name:os.getcwd", 3, "tags are not read"),
        (SLOTS + "name: &a [*a]", 3, "nothing above is marked"),
        (SLOTS + "name: \x07", 3, "control characters"),
        (SLOTS + "---\nname: b", 3, "second document"),
        ("just words", 1, "this is text, and not a task"),
        ("# nothing", None, "empty"),
        pytest.param("slots: " + "[" * 30 + "]" * 30, 1, "limit of 20 levels", id="deep"),
        pytest.param(f"slots: {[f's{number}' for number in range(61)]}", 1, "limit of 60", id="slots"),
    ],
)
def test_a_fault_is_named_with_its_line(refusal, text, line, cause):
    error = refusal(text)
    assert cause in error.cause
    assert (error.file.name, error.line) == ("task.yaml", line)


def test_confidence_may_earn_less_than_a_turn_costs(load):
    assert load(SLOTS + "reward: {action: -1, confidence: 1.9}").reward.confidence == 1.9


def test_aliases_cannot_multiply_without_end(refusal):
    levels = [f"a{level + 1}: &a{level + 1} [{', '.join([f'*a{level}'] * 10)}]" for level in range(12)]
    assert "aliases repeat" in refusal("\n".join(["a0: &a0 x", *levels])).cause


def test_a_file_past_the_limit_is_not_read(tmp_path):
    with (tmp_path / "task.yaml").open("wb") as file:
        file.truncate(limits.TASK_BYTES + 1)
    with pytest.raises(InputError, match="limit of 64 MB"):
        load_task(tmp_path)


def test_an_embedded_task_cannot_name_files(write):
    path = write("list.txt", "x\n")
    with pytest.raises(ValidationError):
        Task.model_validate({"slots": {"a": {"values": {"file": str(path)}}}})


def test_examples_are_found_by_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    task = as_task("trains")
    assert task.name == "trains" and as_task(task) is task
    with pytest.raises(InputError, match="did you mean 'trains'"):
        load_task("train")


WORDS = st.sampled_from(
    "slots values value type digits date time code length range pattern asr levels error ask user silent "
    "database records file table weight synonyms actions reward measured heard 1 0.5 x".split()
)
ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 40) | st.floats() | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=6,
)


SLOT_KEYS = sorted({key for name in KINDS for key in kind_named(name).model_fields})


@given(st.sampled_from(SLOT_KEYS), st.sampled_from(list(Task.model_fields)), ANYTHING)
def test_any_data_loads_or_is_refused_as_input(slot_key, task_key, junk):
    slot = {"values": ["x"]}
    for data in ({"slots": {"a": slot | {slot_key: junk}}}, {"slots": {"a": slot}, task_key: junk}):
        try:
            task = task_from(data)
        except InputError as error:
            assert "\n" not in str(error)
        else:
            assert Task.model_validate(task.model_dump(mode="json", exclude_defaults=True)) == task


def test_the_reference_task_has_every_station(shared):
    assert len(load_task(shared / "reference/stations.yaml").slots["origin"].values) == 2606


@pytest.mark.parametrize(
    ("function", "arguments"),
    [("train", []), ("evaluate", ["read-back"]), ("fit", ["log.csv"]), ("measure", ["log.csv"])],
)
def test_a_slot_without_values_is_named_with_its_file_and_line(tmp_path, function, arguments):
    path = tmp_path / "task.yaml"
    path.write_text(
        "asr: {levels: {error: [0.5, 0.2, 0.05], ask: [0.2, 0.3, 0.5]}}\n"
        "slots:\n  x: {values: [a, b]}\n  y:\n"
    )
    with pytest.raises(InputError, match=r"task.yaml, line 4: slots.y: this slot has no `values`"):
        getattr(sayagain, function)(path, *arguments)


def test_pronunciations_correct_a_value_in_every_list_that_has_it():
    task = load_task("trains")
    for slot in ("origin", "destination"):
        (reading,) = [value for value in task.slots[slot].values if value.value == "Reading"]
        assert pronunciations(reading, task.language) == (pronounce("Redding", task.language),)


@pytest.mark.parametrize(
    "line, cause", [("Readng: Redding", "did you mean 'Reading'"), ("reading: /жж/", "which is not IPA")]
)
def test_a_pronunciation_that_cannot_be_used_is_refused_at_its_line(write, line, cause):
    with pytest.raises(InputError, match=f"line 3: pronunciations.*{cause}"):
        load_task(write("task.yaml", f"slots: {{stop: {{values: [Reading]}}}}\npronunciations:\n  {line}"))

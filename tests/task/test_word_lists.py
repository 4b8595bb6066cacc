import json
import shutil
from importlib.resources import files

import pytest

import sayagain
from sayagain.task.word_lists import check_word_lists
from sayagain.wordlists import BUILT_IN, built_in

TASK = (
    "language: de\nslots: {stadt: {values: [Köln, München], must_confirm: true}}\nactions: [ask, confirm]\n"
)


@pytest.fixture
def german(tmp_path):
    """A task with its own lists, which are the English ones with a German yes and question."""
    folder = shutil.copytree(files("sayagain") / "language/data/en", tmp_path / "de")
    edit(folder / "words.toml", "yes, yeah, yep,", "ja, jawohl,")
    edit(folder / "prompts.toml", "What is the {label}?", "Welche {label}?")
    (tmp_path / "task.yaml").write_text(TASK + "word_lists: de\n", encoding="utf-8")
    return tmp_path


def edit(path, old, new):
    path.write_text(path.read_text(encoding="utf-8").replace(old, new, 1), encoding="utf-8")


@pytest.mark.parametrize("language", BUILT_IN)
def test_each_built_in_language_would_pass_as_a_folder(language):
    assert check_word_lists(built_in(language), language) is None


def test_a_policy_carries_its_own_lists(german):
    sayagain.policy_for(german / "task.yaml").save(german / "policy.json")
    shutil.rmtree(german / "de")
    call = sayagain.load_policy(german / "policy.json").start()
    assert call.prompt.text == "Welche stadt?"
    call.hear("München")
    call.hear("jawohl")
    assert call.values == {"stadt": "München"}


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("words", "twelve_hour = true", "", "`twelve_hour` is missing"),
        ("words", "twelve_hour = true", "twelve_hour = ", "not valid TOML"),
        ("words", "twelve_hour = true", 'twelve_hour = "ja"', "as the English one is"),
        ("words", "Monday, ", "", "`weekdays` needs 7"),
        ("words", '10 = "ten"', 'zehn = "ten"', "cannot be used"),
        ("prompts", "Welche {label}", "Welche {lable}", "no placeholder {lable}"),
        ("prompts", "transfer = ", "transfr = ", "did you mean 'transfer'"),
    ],
)
def test_a_fault_in_the_lists_is_named(german, name, old, new, cause):
    edit(german / "de" / f"{name}.toml", old, new)
    with pytest.raises(sayagain.InputError) as error:
        sayagain.load_task(german / "task.yaml")
    assert cause.lower() in str(error.value).lower() and f"{name}.toml" in str(error.value)


def test_a_language_with_no_lists_opens_but_takes_no_calls_unless_english_is_chosen(tmp_path):
    (path := tmp_path / "task.yaml").write_text(TASK, encoding="utf-8")
    assert sayagain.load_task(path).language == "de"
    with pytest.raises(sayagain.InputError, match=r"line 1: language: there are no word lists for 'de'"):
        sayagain.policy_for(path)
    path.write_text(TASK + "word_lists: en\n", encoding="utf-8")
    assert sayagain.policy_for(path).start().prompt.text == "What is the stadt?"


def test_a_policy_stored_before_word_lists_keeps_its_english_and_says_so(tmp_path):
    (tmp_path / "task.yaml").write_text(TASK + "word_lists: en\n", encoding="utf-8")
    stored = json.loads(sayagain.policy_for(tmp_path / "task.yaml").file_text())
    del stored["task"]["word_lists"]
    (tmp_path / "old.json").write_text(json.dumps(stored))
    with pytest.warns(UserWarning, match="speaks and understands English"):
        assert sayagain.load_policy(tmp_path / "old.json").start().prompt.text == "What is the stadt?"

import json
import re
from pathlib import Path

import jsonschema
import pytest
import yaml

from sayagain.task.editor_schema import editor_schema
from sayagain.task.examples import examples
from sayagain.task.load import load_task
from sayagain.task.save import task_yaml
from sayagain.task.schema import Task

DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture(scope="module")
def editor():
    schema = editor_schema()
    jsonschema.Draft202012Validator.check_schema(schema)
    return jsonschema.Draft202012Validator(schema)


@pytest.mark.parametrize("name", examples())
def test_an_example_suits_editors_and_can_be_embedded(editor, name):
    task = load_task(examples()[name])
    editor.validate(yaml.safe_load((examples()[name] / "task.yaml").read_bytes()))
    editor.validate(yaml.safe_load(task_yaml(task)))
    assert Task.model_validate_json(task.model_dump_json(exclude_defaults=True)) == task


@pytest.mark.parametrize(
    ("text", "valid"),
    [
        ("slots: [a, b]\ndatabase: {file: a.db, table: [c, d], table_column: a}", True),
        ("slots: {a: {values: [7, no, {value: x, pronunciation: ex}], cues: from}, b: }", True),
        ("slots: {a: {valeus: [x]}}", False),
        ("slots: [a]\nasr: {error_rate: 2}", False),
    ],
)
def test_editors_accept_shorthands_and_mark_faults(editor, text, valid):
    assert editor.is_valid(yaml.safe_load(text)) == valid


def test_the_published_schema_is_current():
    assert json.loads((DOCS / "task.schema.json").read_bytes()) == editor_schema(), "run `make schema`"


def test_the_manual_names_every_key():
    schema = editor_schema()
    keys = {key for section in (schema, *schema["$defs"].values()) for key in section.get("properties", ())}
    code = " ".join(re.findall(r"`([^`\n]+)`", (DOCS / "task-file.md").read_text(encoding="utf-8")))
    assert keys - set(re.findall(r"\w+", code)) == set()


def test_init_copies_an_example_and_never_overwrites(run, tmp_path):
    assert run("init", "trains", "mine").returncode == 0
    assert load_task(tmp_path / "mine") == load_task(examples()["trains"])

    (tmp_path / "mine/task.yaml").write_text("my work")
    (tmp_path / "mine/stations.csv").unlink()
    again = run("init", "trains", "mine")
    assert again.returncode == 2 and "already exists" in again.stderr
    assert [file.read_text() for file in (tmp_path / "mine").iterdir()] == ["my work"]


def test_init_lists_the_examples(run):
    result = run("init", "x")
    assert result.returncode == 2 and "'pharmacy'" in result.stderr

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sayagain.inputs.document import document_from
from sayagain.inputs.rewriting import rewritten
from sayagain.task.editing import edited, with_edits
from sayagain.task.examples import examples

TEXT = """\
# A café.
name: lunch  # its name
slots:
  dish:
    values:
    - soup  # hot
    # The rest are cold.
    - value: salad
      synonyms: [greens]
    ask: >-
      What will
      you have?

  code: {type: digits, length: 007}  # as printed
  size:

# About the recognizer.
asr: {error_rate: 0.10}
"""


def after(edits, text=TEXT):
    return edited(document_from(Path("task.yaml"), text), edits)


def data_of(text):
    return document_from(Path("task.yaml"), text).data


@pytest.mark.parametrize(
    "keys, item, old, new",
    [
        (("name",), "tea: hot", "lunch", '"tea: hot"'),
        (("name",), None, "name: lunch  # its name\n", ""),
        (("slots", "code", "keypad"), "true", "007}", "007, keypad: true}"),
        (("slots", "code", "type"), None, "type: digits, ", ""),
        (("slots", "dish", "spell"), "true", "have?\n", "have?\n    spell: true\n"),
        (("slots", "dish", "ask"), "Which?", ">-\n      What will\n      you have?", '"Which?"'),
        (("slots", "size", "type"), "number", "size:\n", "size: {type: number}\n"),
        (("slots", "when"), {"type": "time"}, "size:\n", "size:\n  when: {type: time}\n"),
        (("slots", "dish", "values", 0), None, "    - soup  # hot\n", ""),
        (("slots", "dish", "values", 0, "id"), "01", "- soup", "- {value: soup, id: 01}"),
        (("slots", "dish", "values", 2), "null", "[greens]\n", '[greens]\n    - "null"\n'),
        (("asr", "error_rate"), None, "asr: {error_rate: 0.10}\n", ""),
        (("reward", "wrong"), "-500", "0.10}\n", "0.10}\nreward: {wrong: -500}\n"),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_an_edit_changes_only_its_own_text(keys, item, old, new, line_end):
    assert after({keys: item}, TEXT.replace("\n", line_end)) == TEXT.replace(old, new)


def test_a_renamed_key_keeps_its_place_and_its_comments():
    slots = {"meal" if name == "dish" else name: keys for name, keys in data_of(TEXT)["slots"].items()}
    assert after({("slots",): slots}) == TEXT.replace("dish:", "meal:")


def test_an_alias_follows_its_anchor_until_it_is_edited_itself():
    text = "slots:\n  a: &first\n    values: &list [x, y]\n  b: {values: *list}\n  c: {<<: *first}\n"
    assert after({("slots", "a", "values"): ["x", "z"]}, text) == text.replace("y]", "z]")
    assert after({("slots", "b", "values"): ["z"]}, text) == text.replace("*list", "[z]")
    assert after({("slots", "c", "ask"): "So"}, text) == text.replace("*first", "*first, ask: So")
    without = after({("slots", "c", "ask"): "So", ("slots", "c", "values"): None}, text)
    assert data_of(without)["slots"]["c"] == {"ask": "So", "values": None}


def test_json_stays_json():
    text = json.dumps({"slots": {"day": {"values": ["a"]}}}, indent=2)
    changed = after({("slots", "day", "values", 1): 'b"', ("name",): "x"}, text)
    assert json.loads(changed) == {"slots": {"day": {"values": ["a", 'b"']}}, "name": "x"}


TEXTS = st.one_of(
    st.sampled_from(
        ["null", "~", "<<", "no", "007", "- a", "a: b", "Gate #1", "1,000", "<script>", "*x", "a\nb"]
    ),
    st.text(st.characters(exclude_categories=["Cs"]), max_size=6),
)
ITEMS = st.recursive(
    TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS.filter(bool), inner, max_size=3),
    max_leaves=4,
)
SOURCES = [TEXT, *((examples()[name] / "task.yaml").read_text("utf-8") for name in ("clinic", "pharmacy"))]


def places(data, keys=()):
    if isinstance(data, dict | list):
        for key in data if isinstance(data, dict) else range(len(data)):
            yield (*keys, key)
            yield from places(data[key], (*keys, key))
        yield (*keys, "added" if isinstance(data, dict) else len(data))


@settings(max_examples=300)
@given(st.sampled_from(SOURCES), st.data())
def test_the_new_text_holds_the_new_data_and_the_comments_at_the_margin(text, draw):
    comments = [line for line in text.splitlines() if line.startswith("#")]
    for _ in range(3):
        document = document_from(Path("task.yaml"), text)
        keys = draw.draw(st.sampled_from(list(places(document.data))))
        expected = with_edits(document.data, {keys: draw.draw(st.none() | ITEMS)})
        if not expected:
            return
        text = rewritten(document, expected)
        assert data_of(text) == expected
    assert [line for line in text.splitlines() if line in comments] == comments


@pytest.mark.parametrize(
    "text, items, expected",
    [
        ("v: [\n  a,  # 1\n  b  # 2\n ]\n", "a", "v: [\n  a,  # 1\n ]\n"),
        ("v: [\n  a,  # 1\n  b  # 2\n ]\n", "abc", "v: [\n  a,  # 1\n  b,  # 2\n  c\n ]\n"),
        ("v: [a,  # 1\n    b]\n", "ba", "v: [b,\n    a,  # 1\n    ]\n"),
        ("v:\n- a  # 1\n- b\n- c  # 3\n", "cab", "v:\n- c  # 3\n- a  # 1\n- b\n"),
        ("v:\n- a  # 1\n- b\n- c  # 3\n", "dxac", "v:\n- d\n- x\n- a  # 1\n- c  # 3\n"),
    ],
)
def test_a_comment_stays_with_its_item(text, items, expected):
    assert after({("v",): list(items)}, text) == expected


@given(
    st.lists(st.sampled_from("abcde"), max_size=6),
    st.sampled_from(["v:\n- a  # 1\n- b\n- c\nw: 1", "v: [a,  # 1\n  b, c  # 2\n ]\nw: 1"]),
)
def test_any_reordering_gives_the_new_list(items, text):
    assert data_of(after({("v",): items}, text)) == {"v": items, "w": "1"}


def test_an_anchor_that_is_removed_moves_to_its_first_alias():
    text = "slots:\n  a: {values: &list [x, y]}\n  b: {values: *list}\n  c: {values: *list}\n"
    assert (
        after({("slots", "a"): None}, text) == "slots:\n  b: {values: &list [x, y]}\n  c: {values: *list}\n"
    )


def test_json_keeps_its_layout_and_its_literals():
    data = {"reward": {"turn": -1}, "slots": {"7": {"values": ["007"]}}}
    edits = {("reward", "turn"): "-2.5", ("slots", "7", "spell"): "true", ("slots", "7", "values", 1): "1.10"}
    expected = {"reward": {"turn": -2.5}, "slots": {"7": {"values": ["007", "1.10"], "spell": True}}}
    assert after(edits, json.dumps(data, indent=2)) == json.dumps(expected, indent=2)


@pytest.mark.parametrize(
    "text, item, expected",
    [
        ("v:\n- Newark  # 1\n- Austin  # 2\n", ["Austin TX"], "v:\n- Austin TX  # 2\n"),
        ("v:\n- a  # 1\n- b  # 2\n", {"a": "x"}, "v:\n  # 1\n  {a: x}  # 2\n"),
        ("v: >-  # why\n  Long\n  text\n", "Short", "v: Short  # why\n"),
        ("v:\n- # a - b\n  x\n", ["x", "z"], "v:\n- # a - b\n  x\n- z\n"),
        ("{w: 1, v}", "new", "{w: 1, v: new}"),
    ],
)
def test_awkward_shapes_keep_their_data_and_comments(text, item, expected):
    assert after({("v",): item}, text) == expected

"""A task file as a form. It is made from the unchecked data, so that a task with a fault still has one."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

from sayagain.errors import InputError
from sayagain.inputs.document import document_from
from sayagain.inputs.problems import Keys
from sayagain.inputs.rewriting import flow_text
from sayagain.inputs.text import quoted, tidy
from sayagain.slots.kinds import KINDS, kind_named
from sayagain.studio.slot_names import renaming
from sayagain.task.editing import Edits, as_keys, item_at
from sayagain.task.schema import Asr, Reward

Control = Literal["text", "commas", "lines", "values", "choice", "name"]
"""`commas` and `lines` hold a text or a list, `values` a list's values, and `name` a slot's own name."""

_YES_OR_NO = ("", "true", "false")
_KEYS_OF_KINDS: dict[str, tuple[str, str]] = {
    "length": ("Digits", "7, or the fewest and the most: 6, 8"),
    "check": ("Check digit", "luhn"),
    "pattern": ("Pattern", "A for a letter, 9 for a digit: AA99 9AA"),
    "range": ("From, to", "The two ends, with a comma between them"),
    "step": ("Step in minutes", "1"),
    "part": ("Part of the name", "first or last; both if empty"),
    "region": ("Country", "US"),
    "currency": ("Currency", "USD"),
}
_COLUMNS = {"column": "Column", "sheet": "Sheet", "synonyms_column": "Column of synonyms"}
_PROMPTS = {
    "greet": "Greeting",
    "confirm": "Check",
    "read_back": "Read-back",
    "finish": "Closing words",
    "transfer": "Transfer",
}
_COSTS = {
    "success": "Every value right",
    "wrong": "A wrong value",
    "transfer": "A transfer",
    "abandoned": "A hang-up",
    "turn": "Each turn",
    "second": "Each second",
}
_WITH_KEYS = re.compile(r"([^{}]+)(\{.*\})")


@dataclass(frozen=True)
class Field:
    keys: Keys
    label: str
    control: Control = "text"
    hint: str = ""
    choices: Sequence[str] = ()
    item: Any = None
    """What the task file has there."""
    id: str = ""
    """What the page knows it by. A slot goes by its place, so that its fields outlast a change of name."""

    @property
    def text(self) -> str:
        if self.control == "name":
            return str(self.keys[-1])
        items = self.item if isinstance(self.item, list) else [] if self.item is None else [self.item]
        return (", " if self.control == "commas" else "\n").join(map(_line_for, items))


@dataclass(frozen=True)
class Group:
    title: str
    remark: str
    fields: Sequence[Field]
    removals: Sequence[Field] = ()
    """Buttons, each of which removes what its keys lead to."""


def groups(data: Any) -> list[Group]:
    """Lay out the form: each slot, and then the settings of the whole task."""
    field = partial(_field, data)
    reward, asr = Reward.with_defaults(), Asr.with_defaults()
    prompts = [
        field(("prompts", key), label, "lines", "The usual wording") for key, label in _PROMPTS.items()
    ]
    costs = [field(("reward", key), label, hint=f"{getattr(reward, key):g}") for key, label in _COSTS.items()]
    settings = [
        field(("name",), "Name of the task", hint="task"),
        field(("language",), "Language", hint="en-us"),
        field(("asr", "error_rate"), "Share of values misheard", hint=f"{asr.error_rate:g}"),
        field(("asr", "confidence"), "Use the recognizer's scores", "choice"),
    ]
    slots = list(as_keys(item_at(data, ("slots",))))
    overridden = any(item_at(data, ("slots", name, "error_rate")) for name in slots)
    laid_out = [
        *(_slot_group(data, name) for name in slots),
        Group("Prompts", "", prompts),
        Group("Costs", "points a call", costs),
        Group("Task and recognizer", "a slot's own share misheard comes first" * overridden, settings),
    ]

    def with_id(field: Field) -> Field:
        section, *rest = field.keys
        keys = [section, slots.index(str(rest[0])), *rest[1:]] if section == "slots" else field.keys
        return replace(field, id=json.dumps(keys))

    return [
        replace(group, fields=[*map(with_id, group.fields)], removals=[*map(with_id, group.removals)])
        for group in laid_out
    ]


def field_for(error: InputError, form: Sequence[Group]) -> Field | None:
    """Find the field that an error is about, or else the first one in the section at fault."""
    fields = [field for group in form for field in group.fields]
    around = [field for field in fields if error.keys[: len(field.keys)] == field.keys]
    within = [field for field in fields if error.keys and field.keys[: len(error.keys)] == error.keys]
    if len(error.keys) > 2 and within:
        return within[0]
    return max(around, key=lambda field: len(field.keys), default=None)


def field_edits(data: Any, field_id: str, typed: str) -> Edits:
    """Turn what was typed into a field into an edit of the task file."""
    field = _with_id(field_id, (each for group in groups(data) for each in group.fields))
    if field.control == "name":
        return renaming(data, field.text, tidy(typed))
    is_one_prompt = field.control == "lines" and isinstance(field.item, str) and "\n" in field.item.strip()
    separator = {"commas": ",", "lines": "\n", "values": "\n"}.get(field.control)
    pieces = typed.split(separator) if separator and not is_one_prompt else [typed]
    items = [piece.strip() for piece in pieces if piece.strip()]
    if field.control == "values":
        as_before = {_line_for(each): each for each in field.item} if isinstance(field.item, list) else {}
        return {field.keys: [as_before.get(line) or _value_in(line) for line in items] or None}
    is_a_list = len(items) > 1 or (items and isinstance(field.item, list) and field.control == "lines")
    return {field.keys: items if is_a_list else next(iter(items), None)}


def removal(data: Any, button_id: str) -> Edits:
    return {_with_id(button_id, (each for group in groups(data) for each in group.removals)).keys: None}


def _with_id(wanted: str, fields: Iterable[Field]) -> Field:
    for field in fields:
        if field.id == wanted:
            return field
    raise InputError("the task no longer has this field")


def _field(data: Any, keys: Keys, label: str, control: Control = "text", hint: str = "") -> Field:
    return Field(keys, label, control, hint, _YES_OR_NO * (control == "choice"), item_at(data, keys))


def _slot_group(data: Any, name: str) -> Group:
    keys: Keys = ("slots", name)
    own = as_keys(item_at(data, keys))
    type_name = str(own.get("type") or "list")
    kind = kind_named(type_name if type_name in KINDS else "list")

    def field(key: str, label: str, control: Control = "text", hint: str = "") -> Field:
        return _field(data, (*keys, key), label, control, hint)

    # A key of another kind is shown too, so that it can be cleared after a change of type.
    fields = [
        Field(keys, "Name", "name"),
        Field((*keys, "type"), "Type", "choice", "list", ("", *KINDS), own.get("type")),
        *(_value_fields(data, name) if kind.needs_values or "values" in own else ()),
        *(
            field(key, label, "commas", hint)
            for key, (label, hint) in _KEYS_OF_KINDS.items()
            if key in kind.model_fields or key in own
        ),
        field("ask", "Question", "lines", "Made from the label. One line for each attempt"),
        field("label", "Label in prompts", hint=name.replace("_", " ")),
        field("wrong_cost", "Cost of a wrong value", hint="Such as 300"),
        field("error_rate", "Share misheard", hint="As for the task"),
        field("must_confirm", "Always confirm", "choice"),
        field("spell", "Offer spelling", "choice"),
        field("keypad", "Offer the keypad", "choice"),
        field("optional", "Optional", "choice"),
    ]
    if "multiple" in kind.model_fields or "multiple" in own:
        fields.append(field("multiple", "Several values", "choice"))
    removals = [Field(keys, "Remove this slot")]
    if isinstance(own.get("values"), dict):
        removals.insert(0, Field((*keys, "values"), "Stop using this file"))
    owner = _owner_of_list(data, name)
    return Group(name, type_name if owner == name else f"the same list as {owner}", fields, removals)


def _owner_of_list(data: Any, name: str) -> str:
    """Find the slot whose list this one has through an alias, or else give its own name."""
    lists = {other: item_at(data, ("slots", other, "values")) for other in as_keys(item_at(data, ("slots",)))}
    return next(other for other, values in lists.items() if values is lists[name]) if lists[name] else name


def _value_fields(data: Any, name: str) -> Iterator[Field]:
    keys: Keys = ("slots", name, "values")
    values = item_at(data, keys)
    if _owner_of_list(data, name) != name:
        return
    if isinstance(values, dict):
        yield Field((*keys, "file"), "File of values", item=values.get("file"))
        yield from (Field((*keys, key), label, item=values.get(key)) for key, label in _COLUMNS.items())
        return
    hint = "Those in the database's column" * bool(item_at(data, ("database",)))
    yield Field(
        keys, "Values, one a line, such as: large {synonyms: [big, tall]}", "values", hint, item=values
    )


def _name_of(item: Any) -> str:
    return str(as_keys(item).get("value") or "")


def _line_for(item: Any) -> str:
    """Write an item for a field. A value's other keys follow it in braces, so that none changes unseen."""
    others = {key: own for key, own in as_keys(item).items() if key != "value"}
    return f"{_name_of(item)} {flow_text(others)}" if others else _name_of(item)


def _value_in(line: str) -> Any:
    if not set(line) & set("{}"):
        return line
    with suppress(InputError):
        if found := _WITH_KEYS.fullmatch(line):
            return {"value": found[1].strip()} | as_keys(document_from(Path(), found[2]).data)
    raise InputError(f"{quoted(line)} was not taken; write a value, and then its keys in braces as in YAML")

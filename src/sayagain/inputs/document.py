"""YAML and JSON in which every scalar stays the text that was typed, and errors know their line."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from sayagain.errors import InputError
from sayagain.inputs import limits
from sayagain.inputs.code_pages import code_page
from sayagain.inputs.problems import Keys
from sayagain.inputs.text import quoted, read_text
from sayagain.inputs.yaml_slips import slip_in

_CHARACTERS_PER_ITEM = 50  # so that aliases of one long text meet the limit too
_LINE_BREAK = re.compile("\r\n|[\r\n\x85\u2028\u2029]")  # as YAML counts lines
_SURROGATE_PAIR = re.compile(r"(?<!\\)\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}", re.IGNORECASE)


@dataclass(frozen=True)
class Document:
    path: Path
    text: str
    data: Any
    """Dicts, lists and text. A key that is followed by nothing, `null` or `~` holds None."""
    anchors: dict[str, Any]
    """The data that each anchor marks."""

    def line(self, keys: Keys) -> int:
        """Return the line of the item at these keys, or of the nearest one around it."""
        reader = _Reader(self.path, self.text, sought=keys)
        reader.read()
        return reader.line_found

    def error(self, cause: str, keys: Keys) -> InputError:
        """Make an error about the item at these keys, which names the file and the line."""
        error = InputError(cause, self.path, self.line(keys))
        error.keys = keys
        return error


def read_document(path: Path) -> Document:
    """Read a file. If it is not in Unicode, it is in the code page of the `language` that it names."""
    document = document_from(path, read_text(path, limits.TASK_BYTES))
    if code_page(language := language_in(document.data)) == code_page("en"):
        return document
    text = read_text(path, limits.TASK_BYTES, language)
    return document if text == document.text else document_from(path, text)


def language_in(data: Any) -> str:
    """Return the language that a task's keys name, before they are checked."""
    return str(data.get("language") or "en") if isinstance(data, dict) else "en"


def document_from(path: Path, text: str) -> Document:
    """Parse the text that a file has, or is about to have."""
    if is_json(text):
        # The two things that JSON allows and YAML does not.
        text = _SURROGATE_PAIR.sub(lambda pair: json.loads(f'"{pair[0]}"'), text).replace("\t", " ")
    data = (reader := _Reader(path, text)).read()
    return Document(path, text, data, {name: item for name, (item, _) in reader.anchors.items()})


def is_json(text: str) -> bool:
    return re.match(r'\s*\{\s*"', text) is not None


class _Reader:
    """Builds data from the parser's events, so that limits hold before anything grows."""

    def __init__(self, path: Path, text: str, sought: Keys = ()) -> None:
        self.path, self.text, self.sought = path, text, sought
        self.is_json = is_json(text)
        self.lines = [] if self.is_json else _LINE_BREAK.split(text)
        self.events: Iterator[Any] = yaml.parse(text, yaml.CBaseLoader)
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.items = self.aliased_items = 0
        self.line_found = 1

    def read(self) -> Any:
        documents = []
        try:
            for event in self.events:
                if isinstance(event, yaml.DocumentStartEvent) and (data := self.item(next(self.events), ())):
                    documents.append(data)
                    if len(documents) > 1:
                        raise self.error("a second document starts here; a file holds one", event)
        except yaml.MarkedYAMLError as error:
            raise self.syntax_error(error) from None
        except yaml.reader.ReaderError as error:
            line = self.text.encode()[: error.position].count(b"\n") + 1
            raise InputError(error.reason, self.path, line) from None
        if not documents:
            raise InputError("the file is empty", self.path)
        return documents[0]

    def error(self, cause: str, event: Any) -> InputError:
        return InputError(cause, self.path, event.start_mark.line + 1)

    def syntax_error(self, error: Any) -> InputError:
        line = error.problem_mark.line + 1
        cause = f"not valid {'JSON' if self.is_json else 'YAML'}: {error.problem}"
        if error.context and error.context_mark.line + 1 != line:
            cause += f" {error.context} that starts on line {error.context_mark.line + 1}"
        lines = self.text.splitlines()
        if re.match(r" *\t", "".join(lines[line - 1 : line])):
            cause += "; indent with spaces, not tabs"
        elif "\N{NO-BREAK SPACE}" in "".join(lines[max(line - 2, 0) : line]):
            cause += "; retype the no-break spaces on this line or the one above"
        elif not self.is_json and "nesting" not in cause:
            cause += "; check the indentation, and put text that has : , { or [ in quotation marks"
        return InputError(cause, self.path, line)

    def item(self, event: Any, keys: Keys) -> Any:
        if isinstance(event, yaml.AliasEvent):
            return self.alias(event)
        if event.tag not in (None, "tag:yaml.org,2002:str"):
            raise self.error("tags are not read; put text that starts with ! in quotation marks", event)
        if len(keys) > limits.NESTING:
            raise self.error(f"nested deeper than the limit of {limits.NESTING} levels", event)
        items_before = self.items
        self.items += 1
        if isinstance(event, yaml.ScalarEvent):
            if not (event.style or self.is_json) and (slip := slip_in(event, keys, self.lines)):
                raise InputError(slip[0], self.path, slip[1])
            data: Any = None if self.is_null(event, keys) else event.value
            self.items += len(event.value) // _CHARACTERS_PER_ITEM
        else:
            data = self.sequence(keys) if isinstance(event, yaml.SequenceStartEvent) else self.mapping(keys)
        if event.anchor:
            self.anchors[event.anchor] = data, self.items - items_before
        return data

    def is_null(self, event: Any, keys: Keys) -> bool:
        if event.style or event.tag or event.value not in ("", "null", "~"):
            return False
        # In YAML's lists, and as a `value`, "null" is a word like any other.
        return (
            self.is_json
            or not event.value
            or not keys
            or not (isinstance(keys[-1], int) or keys[-1] == "value")
        )

    def alias(self, event: Any) -> Any:
        if event.anchor not in self.anchors:
            raise self.error(f"nothing above is marked &{event.anchor}; quote text that starts with *", event)
        data, items = self.anchors[event.anchor]
        self.items += items
        self.aliased_items += items
        if self.aliased_items > limits.ALIASED_ITEMS:
            raise self.error(f"aliases repeat more than the limit of {limits.ALIASED_ITEMS:,} items", event)
        return data

    def child(self, start: Any, event: Any, keys: Keys) -> Any:
        if keys == self.sought[: len(keys)]:
            self.line_found = start.start_mark.line + 1
        return self.item(event, keys)

    def sequence(self, keys: Keys) -> list[Any]:
        items: list[Any] = []
        while not isinstance(event := next(self.events), yaml.SequenceEndEvent):
            if len(items) == limits.RECORDS:
                raise self.error(f"a list is longer than the limit of {limits.RECORDS:,} items", event)
            items.append(self.child(event, event, (*keys, len(items))))
        return items

    def mapping(self, keys: Keys) -> dict[str, Any]:
        data: dict[str, Any] = {}
        bases: list[Any] = []
        while not isinstance(key := next(self.events), yaml.MappingEndEvent):
            if not isinstance(key, yaml.ScalarEvent):
                raise self.error("a key must be text; put text that starts with { in quotation marks", key)
            if key.value in data:
                raise self.error(f"the key {quoted(key.value)} is given twice", key)
            data[key.value] = self.child(key, next(self.events), (*keys, key.value))
            if key.value == "<<" and not key.style:  # YAML's merge key
                merged = data.pop("<<")
                bases += merged if isinstance(merged, list) else [merged]
                if not all(isinstance(base, dict) for base in bases):
                    raise self.error("<< must be followed by an alias of keys with values", key)
        for base in bases:
            data = base | data
        return data

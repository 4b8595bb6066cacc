"""Changing a YAML or JSON document's data while the rest of its text, comments included, stays as it was.

A library that loads and dumps the file would respace it, and move a comment that follows the last key of a
section. So only the text of what changes is replaced, at the places that the parser reports.
"""

import json
import re
import sys
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import get_close_matches
from itertools import pairwise
from typing import Any, NamedTuple

import yaml

from sayagain.inputs.document import Document, is_json
from sayagain.inputs.text import with_newlines

_COMMENT = re.compile("#.*")
_BLOCK_HEADER = re.compile(r"[|>][-+\d]*([ \t]+#.*)")
_UP_TO_A_DASH = re.compile(r"(?:\s|#.*+|&\S++)*+-")
_MOST_COMPARISONS = 10_000
_LITERAL = re.compile(r"true|false|-?(0|[1-9][0-9]{0,15})(\.[0-9]+)?")


@dataclass
class _Node:
    """Where an item stands in the text."""

    start: int
    end: int
    anchor: str = ""
    is_flow: bool = False
    entries: list["_Entry"] = field(default_factory=list)
    """There are none for a text, an alias or an empty collection."""


class _Entry(NamedTuple):
    """A key with its item, or an item of a list."""

    key: str | None
    start: int
    key_end: int
    item: _Node


class _Splice(NamedTuple):
    start: int
    end: int
    text: str


_Plan = list[tuple[int | None, Any]]
"""Each entry of a new collection: the number of the old entry that it keeps, if any, and its key or place."""


def rewritten(document: Document, data: Any) -> str:
    """Return a document's text, changed as little as possible so that it holds other data.

    An alias whose data is the same as before stays an alias, and so follows any change at its anchor.
    Lines end in \\n.
    """
    text = with_newlines(document.text)
    events = yaml.parse(text, yaml.CBaseLoader)
    root = _node(next(each for each in events if isinstance(each, yaml.NodeEvent)), events, text)
    writer = _Writer(text)
    changed = writer.spliced(0, len(text), list(writer.changes(root, document.data, data)))
    return _with_anchors_moved(changed, document.anchors)


def flow_text(data: Any) -> str:
    """Write data as YAML on one line, with quotation marks only where they are needed."""
    return yaml.dump([data], Dumper=_Dumper, default_flow_style=True, **_ONE_LINE).strip()[1:-1]


class _Dumper(yaml.SafeDumper):
    """Quotes no number, since every scalar is read as text."""

    def resolve(self, kind: Any, value: Any, implicit: Any) -> str:
        is_text = kind is yaml.ScalarNode and value not in ("", "null", "~", "<<")
        return self.DEFAULT_SCALAR_TAG if is_text else super().resolve(kind, value, implicit)

    def choose_scalar_style(self) -> str:
        return '"' if super().choose_scalar_style() else ""

    def ignore_aliases(self, data: Any) -> bool:
        return True


_ONE_LINE: dict[str, Any] = {"width": sys.maxsize, "allow_unicode": True, "sort_keys": False}


def _with_anchors_moved(text: str, anchors: dict[str, Any]) -> str:
    """Put the data of each anchor that was removed in the place of its first alias."""
    marked, splices = set(), []
    event: Any
    for event in yaml.parse(text, yaml.CBaseLoader) if anchors else ():
        name = getattr(event, "anchor", None)
        is_alias = isinstance(event, yaml.AliasEvent)
        if is_alias and name not in marked:
            item = f"&{name} {flow_text(anchors[str(name)])}"
            splices.append(_Splice(event.start_mark.index, event.end_mark.index, item))
        marked.add(name)
    return _Writer(text).spliced(0, len(text), splices)


def _node(event: Any, events: Iterator[Any], text: str) -> _Node:
    start, end = event.start_mark.index, event.end_mark.index
    if isinstance(event, yaml.AliasEvent):
        return _Node(start, end)
    node = _Node(start, start + len(text[start:end].rstrip()), event.anchor or "")
    if isinstance(event, yaml.ScalarEvent):
        return node
    first: Any
    while type(first := next(events)) not in (yaml.MappingEndEvent, yaml.SequenceEndEvent):
        key = first.value if isinstance(event, yaml.MappingStartEvent) else None
        item = _node(first if key is None else next(events), events, text)
        node.entries.append(_Entry(key, first.start_mark.index, first.end_mark.index, item))
    # A block ends only where the next begins, which is after that one's comments.
    node.is_flow = bool(event.flow_style)
    node.end = first.end_mark.index if node.is_flow else node.entries[-1].item.end
    return node


class _Writer:
    def __init__(self, text: str) -> None:
        self.text, self.is_json = text, is_json(text)

    def spliced(self, start: int, end: int, splices: list[_Splice]) -> str:
        pieces = []
        for splice in sorted(splices, key=lambda each: each[:2]):
            pieces += [self.text[start : splice.start], splice.text]
            start = max(start, splice.end)
        return "".join(pieces) + self.text[start:end]

    def changes(self, node: _Node, old: Any, new: Any) -> Iterator[_Splice]:
        if old == new:
            return
        if not (node.entries and new and type(old) is type(new)):
            yield self._replaced(node, new)
            return
        if isinstance(new, dict):
            new = _as_written(node, old, new)
            plan = _plan_for_keys(node, old, new)
        else:
            plan = _plan_for_items(old, new)
        if node.is_flow:
            yield self._flow(node, plan, old, new)
        elif 0 not in dict(plan) and isinstance(new, dict) and self._before(node.entries[0].start).strip():
            yield self._replaced(node, new)  # its first key shares a line with a dash
        else:
            yield from self._block(node, plan, old, new)

    def _written(self, data: Any) -> str:
        return json.dumps(_with_literals(data), ensure_ascii=False) if self.is_json else flow_text(data)

    def _new_entry(self, collection: Any, key: Any) -> str:
        alone = {key: collection[key]} if isinstance(collection, dict) else [collection[key]]
        return self._written(alone)[1:-1]

    def _before(self, position: int) -> str:
        """Return what stands before a position on its line."""
        return self.text[self.text.rfind("\n", 0, position) + 1 : position]

    def _end_of_line(self, position: int) -> int:
        found = self.text.find("\n", position)
        return len(self.text) if found < 0 else found

    def _replaced(self, node: _Node, new: Any) -> _Splice:
        """Write an item anew on one line. The comments between a block's entries go above it."""
        text = f"&{node.anchor} " * bool(node.anchor) + self._written(new)
        if node.entries and not node.is_flow:
            gaps = (self.text[entry.item.end : after.start] for entry, after in pairwise(node.entries))
            comments = _COMMENT.findall("\n".join(gaps)) if new else []
            # A list may stand as far left as its key, but nothing else may.
            gap = "  " * (self.text[node.start] == "-")
            text = gap + f"\n{' ' * len(self._before(node.start))}{gap}".join([*comments, text])
        elif header := _BLOCK_HEADER.match(self.text, node.start, node.end):
            text += header[1]
        return _Splice(node.start, node.end, " " * (node.start == node.end) + text)

    def _within(self, entry: _Entry, key: Any, old: Any, new: Any, number: int) -> list[_Splice]:
        """List the changes to an entry that is kept, perhaps under another key."""
        if entry.key is None:
            return list(self.changes(entry.item, old[number], new[key]))
        if entry.key == key:
            changes = [] if key == "<<" else list(self.changes(entry.item, old[key], new[key]))
            lacks_colon = changes and ":" not in self.text[entry.key_end : entry.item.start]  # as in {key}
            return [_Splice(entry.key_end, entry.key_end, ":"), *changes] if lacks_colon else changes
        return [_Splice(entry.start, entry.key_end, json.dumps(key) if self.is_json else flow_text(key))]

    def _flow(self, node: _Node, plan: _Plan, old: Any, new: Any) -> _Splice:
        """Rewrite what stands between brackets. An entry keeps the comma and any comment that follow it."""
        entries, pieces, last = node.entries, [], node.entries[-1]
        before_last = self._before(last.start)
        next_line = "\n" + " " * len(before_last)
        separator = ", " if before_last.strip() else f",{next_line}"
        gaps = [self.text[entry.item.end : after.start] for entry, after in pairwise(entries)]
        closing = self.text[last.item.end : node.end - 1]
        if "#" in closing:
            comment, _, margin = closing.rpartition("\n")
            gaps.append("," * (not comment.lstrip().startswith(",")) + comment + next_line)
            closing = f"\n{margin}"
        else:
            gaps.append(separator)
        for number, key in plan:
            if number is None:
                pieces += [self._new_entry(new, key), separator]
            else:
                within = self._within(entry := entries[number], key, old, new, number)
                pieces += [self.spliced(entry.start, entry.item.end, within), gaps[number]]
        if "#" in pieces[-1]:
            closing = pieces[-1].rstrip() + (closing if "\n" in closing else next_line)
        return _Splice(entries[0].start, node.end - 1, "".join(pieces[:-1]) + closing)

    def _block(self, node: _Node, plan: _Plan, old: Any, new: Any) -> Iterator[_Splice]:
        """Add, move and remove whole lines. Comments on lines of their own stay where they are."""
        earlier = [node.start, *(entry.item.end for entry in node.entries[:-1])]
        starts = [self._start_of(entry, after) for entry, after in zip(node.entries, earlier, strict=True)]
        ends = [self._end_of_line(entry.item.end) for entry in node.entries]
        indent = " " * len(self._before(starts[0]))
        place, in_place = starts[0] - len(indent) - 1, [-1]
        for number, key in plan:
            if number is None:
                added = "- " * isinstance(new, list) + self._new_entry(new, key)
                yield _Splice(place, place, f"\n{indent}{added}")
                continue
            within = self._within(node.entries[number], key, old, new, number)
            if number < in_place[-1]:
                yield _Splice(place, place, f"\n{indent}{self.spliced(starts[number], ends[number], within)}")
            else:
                yield from within
                place = ends[number]
                in_place.append(number)
        for number in set(range(len(starts))).difference(in_place):
            start = starts[number] - len(indent) - 1
            yield _Splice(start, ends[number], "") if start >= 0 else _Splice(0, ends[number] + 1, "")

    def _start_of(self, entry: _Entry, after: int) -> int:
        """Find a key, or the dash of a list's item, given where the entry before it ends."""
        dash = _UP_TO_A_DASH.match(self.text, after) if entry.key is None else None
        return dash.end() - 1 if dash else entry.start


def _as_written(node: _Node, old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    """Leave out the keys that `<<` still brings in, and set to nothing those that it no longer should."""
    own = {entry.key for entry in node.entries}
    kept = {key: item for key, item in new.items() if key in own or key not in old or old[key] != item}
    return kept | {key: None for key in old if "<<" in own and key not in new}


def _plan_for_keys(node: _Node, old: dict[str, Any], new: dict[str, Any]) -> _Plan:
    own = [entry.key for entry in node.entries]
    added, dropped = [key for key in new if key not in own], [key for key in own if key not in (*new, "<<")]
    if len(added) == len(dropped) == 1 and old[str(dropped[0])] == new[added[0]]:
        return [(number, added[0] if key in dropped else key) for number, key in enumerate(own)]
    kept: _Plan = [(number, key) for number, key in enumerate(own) if key not in dropped]
    return kept + [(None, key) for key in added]


def _plan_for_items(old: list[Any], new: list[Any]) -> _Plan:
    """Match items that are the same, wherever they stand, and then those that look like edits of another."""
    unmatched: dict[str, deque[int]] = defaultdict(deque)
    for number, item in enumerate(old):
        unmatched[repr(item)].append(number)
    numbers = [same.popleft() if (same := unmatched[repr(item)]) else None for item in new]
    gone = {text: same[0] for text, same in unmatched.items() if same}
    added = [place for place, number in enumerate(numbers) if number is None]
    likeness = 0.0 if len(gone) == len(added) == 1 else 0.6
    for place in added if len(gone) * len(added) <= _MOST_COMPARISONS else ():
        for text in get_close_matches(repr(new[place]), gone, 1, likeness):
            numbers[place] = gone.pop(text)
    return [(number, place) for place, number in enumerate(numbers)]


def _with_literals(data: Any) -> Any:
    """Turn text back into the numbers, true and false that JSON writes the same way."""
    if isinstance(data, dict):
        return {key: _with_literals(item) for key, item in data.items()}
    if isinstance(data, list):
        return [*map(_with_literals, data)]
    is_literal = isinstance(data, str) and _LITERAL.fullmatch(data) and json.dumps(json.loads(data)) == data
    return json.loads(data) if is_literal else data

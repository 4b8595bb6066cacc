"""Slips that leave YAML valid, but cut a text short or run two together."""

import re
from collections.abc import Sequence
from typing import Any

from sayagain.inputs import limits
from sayagain.inputs.problems import Keys

_NAMES = frozenset(("value", "id", "synonyms", "cues", "label", "records", "when", "where"))
_WORDINGS = frozenset(("ask", "prompts"))
_WITH_TEXTS = (("prompts",), ("database",))
"""Besides `slots`, the sections that hold what is said."""
_HASH_IN_A_NAME = re.compile(r"\s+#\d| #[^\s#]| #( (\d\S*|[A-Z]\d*))?\s*$")
"""As in "Gate #1", "Gate # 1" and "Order #". A comment has a space after its mark, or several before it."""
_COMMA_IN_A_NUMBER = re.compile(r"\d,\d")
_FULL_LINE = 80
"""A text that goes on after a line this long was wrapped, as `save_task` wraps it."""


def slip_in(scalar: Any, keys: Keys, lines: Sequence[str]) -> tuple[str, int] | None:
    """Give the cause and the line of a likely slip in the parser's event for a text without quotes."""
    first, last, end = scalar.start_mark.line, scalar.end_mark.line, scalar.end_mark.column
    if not scalar.value or (first == last and end == len(lines[last])):
        return None
    under = keys[2:] if keys[:1] == ("slots",) else keys if keys[:1] in _WITH_TEXTS else ()
    is_name = not _NAMES.isdisjoint(under) or (under[:-1] == ("values",) and isinstance(under[-1], int))
    is_in_a_list = is_name and isinstance(keys[-1], int)
    for line in range(first + 1, last + 1):
        if len(lines[line - 1]) < _FULL_LINE and (is_in_a_list or lines[line].lstrip().startswith("- ")):
            cause = "start each item with a dash under the one before, or with a comma between them in [ ]"
            return f"this line would be joined to the one above; {cause}", line + 1
    rest = lines[last][end : end + limits.VALUE_LENGTH]
    is_cut_short = not _WORDINGS.isdisjoint(under) and rest.startswith(" #") and scalar.value[-1].isalnum()
    if is_cut_short or (is_name and _HASH_IN_A_NAME.match(rest)):
        cause = "put the text in quotation marks, or two spaces before a comment's # and one after it"
        return f"all from the # on would be dropped as a comment; {cause}", last + 1
    if is_in_a_list and _COMMA_IN_A_NUMBER.match(lines[last], end - 1):
        before = lines[last][max(end - limits.VALUE_LENGTH, 0) : end]
        if ", " in before.rpartition("[")[2] + rest.partition("]")[0]:
            cause = "put it in quotation marks, or a space after the comma if two values are meant"
            return f"a number would be cut in two at its comma; {cause}", last + 1
    return None

"""A number as a spreadsheet's number format shows it: 2108 as 02108, 0.5 as 50%.

The codes are those of ECMA-376, part 1, section 18.8.31. Marks between thousands are left out, since they
depend on the settings of whoever opens the sheet. Decimals that a format would round away are kept, since
2.25 and 2.4 are different values even where both are shown as 2.
"""

import operator
import re
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache
from typing import NamedTuple

BUILT_IN = {
    **dict.fromkeys(("1", "3", "37", "38"), "0"),
    **dict.fromkeys(("2", "4", "39", "40"), "0.00"),
    "9": "0%",
    "10": "0.00%",
}
"""The formats that a workbook gives only by their ID."""

_LONGEST_CODE = 255
"""Excel's own limit."""
_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|.', re.DOTALL)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?\d+(?:\.\d+)?)\]")
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
_PLACES = ("0", "#", "?")
_NOT_A_PLAIN_NUMBER = frozenset("@dDmMyYhHsSeEgG")
"""Text, dates, times, exponents and General."""
_SIGNS = "-−("
_DUST = Decimal("1e-9")
"""What floating-point arithmetic leaves over is smaller than this."""
_ROUNDING = Context(prec=2 * _LONGEST_CODE, rounding=ROUND_HALF_UP)


class _Section(NamedTuple):
    """The part of a code that is for some of the numbers."""

    tokens: list[str]
    condition: re.Match[str] | None


def formatted(number: float, code: str) -> str | None:
    """Write a number in a format, or return None if the format is not one of digits with text around them."""
    if len(code) > _LONGEST_CODE or not abs(number) < 1e15:
        return None
    sections = _sections(code)
    tokens = _tokens_for(number, sections)
    if not {"0", "#"} & {*tokens} or _NOT_A_PLAIN_NUMBER & {*tokens} or {"/", "?"} <= {*tokens}:
        return None
    last_place = max(position for position, token in enumerate(tokens) if token in _PLACES)
    if tokens[last_place + 1 : last_place + 2] == [","]:  # It is shown in thousands.
        return None
    has_point = "." in tokens[:last_place]
    decimals = sum(token in _PLACES for token in tokens[tokens.index(".") :]) if has_point else 0
    scaled = abs(Decimal(f"{number:.15g}")).scaleb(2 * ("%" in tokens))
    rounded = scaled.quantize(Decimal(1).scaleb(-decimals), context=_ROUNDING)
    if abs(rounded - scaled) >= _DUST:
        more = ["."] * (not has_point) + ["#"] * len(f"{scaled:f}")
        tokens = [*tokens[: last_place + 1], *more, *tokens[last_place + 1 :]]
        rounded, has_point = scaled, True
    point = tokens.index(".") if has_point else len(tokens)
    whole, _, fraction = f"{rounded:f}".partition(".")
    after = _filled_from_left(tokens[point + 1 :], fraction.rstrip("0"))
    text = _filled_from_right(tokens[:point], whole.lstrip("0")) + "." * after[:1].isdigit() + after
    has_own_sign = _signs_in(tokens) > _signs_in(_tokens_for(abs(number), sections))
    return "-" * (number < 0 and not has_own_sign) + (text.strip() or "0")


@lru_cache(maxsize=256)
def _sections(code: str) -> list[_Section]:
    groups: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            groups.append([])
        else:
            groups[-1].append(token)
    return [
        _Section(tokens, next(filter(None, map(_CONDITION.fullmatch, tokens)), None)) for tokens in groups
    ]


def _tokens_for(number: float, sections: list[_Section]) -> list[str]:
    if any(section.condition for section in sections):
        return next((section.tokens for section in sections if _holds(section, number)), [])
    return sections[1 if number < 0 and len(sections) > 1 else 0].tokens


def _signs_in(tokens: list[str]) -> int:
    return sum(character in _SIGNS for token in tokens for character in _literal(token))


def _holds(section: _Section, number: float) -> bool:
    return not section.condition or _COMPARISONS[section.condition[1]](number, float(section.condition[2]))


def _filled_from_right(tokens: list[str], digits: str) -> str:
    """Put the digits of a whole number in their places. The first place takes all that are left over."""
    first = next((position for position, token in enumerate(tokens) if token in _PLACES), None)
    pieces = [digits if first is None else ""]
    for position, token in reversed(list(enumerate(tokens))):
        if token in _PLACES:
            digits, own = ("", digits) if position == first else (digits[:-1], digits[-1:])
            pieces.append(own or "0" * (token == "0"))
        else:
            pieces.append(_literal(token))
    return "".join(reversed(pieces))


def _filled_from_left(tokens: list[str], digits: str) -> str:
    left = iter(digits)
    return "".join(next(left, "0" * (each == "0")) if each in _PLACES else _literal(each) for each in tokens)


def _literal(token: str) -> str:
    """Give the text that a token shows. Colors, conditions and padding show none."""
    if token.startswith("[$"):  # a currency sign, with its locale
        return token[2:-1].partition("-")[0]
    return "" if token[0] in "[_*," else token[1:] if token[0] == "\\" else token.strip('"')

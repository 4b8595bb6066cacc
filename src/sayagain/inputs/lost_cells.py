"""Cells whose value a spreadsheet has lost. They stay lost when the sheet is saved as CSV."""

import re

UNCOMPUTED = "#\0"
"""Stands for a formula with no stored result. No sheet or text file can hold a null character."""
_ERROR = re.compile(
    r"#(N/A|(DIV/0|NULL|NUM|REF|VALUE|SPILL|CALC|FIELD|BLOCKED|CONNECT|BUSY|UNKNOWN|PYTHON|ERROR)!|NAME\?"
    r"|GETTING_DATA|NV|N/D|(VALEUR|NOMBRE|WERT|BEZUG|¡VALOR|¡REF|¡DIV/0)!|(NOM|¿NOMBRE)\?)"
)
"""In English, and the commonest in French, German and Spanish."""
_ROUNDED = re.compile(r"\d([.,]\d+)?[Ee]\+(1[1-9]|[2-9]\d)")
"""Spreadsheets write numbers of twelve digits or more so."""


def is_error(cell: str) -> bool:
    return _ERROR.fullmatch(cell) is not None


def may_be_lost(text: str) -> bool:
    """Tell quickly whether a text, such as a whole row's, needs a look by `loss_in`."""
    return "#" in text or "+" in text


def loss_in(cell: str, is_numeric: bool = False) -> str | None:
    """Say how a cell's value was lost and what to do about it, or return None if it is whole."""
    if cell == UNCOMPUTED:
        return "a formula has no stored result; open the workbook in a spreadsheet program and save it"
    if is_error(cell):
        return f"the cell holds the error {cell}; correct it or clear it"
    if not is_numeric and _ROUNDED.fullmatch(cell):
        return "a long number may have lost its last digits; format the column as text and enter it again"
    return None

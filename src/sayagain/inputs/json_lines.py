"""One line of a JSON Lines file, which a crash may have left unfinished."""

from pydantic_core import from_json


def stops_short(line: str) -> bool:
    """Tell whether a line is a JSON object that ends too soon."""
    try:
        from_json(line)
    except ValueError as error:
        return line.startswith("{") and "EOF while parsing" in str(error)
    return False

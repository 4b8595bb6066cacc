"""Making a transcript log from other platforms' calls and a table of their final values."""

from sayagain.fitting.importing.conversion import Imported, import_calls

__all__ = ["Imported", "import_calls"]

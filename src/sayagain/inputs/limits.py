"""The largest input that is accepted. Each limit is well above real use."""

MEGABYTE = 2**20

TASK_BYTES = 64 * MEGABYTE
TABLE_BYTES = 256 * MEGABYTE
"""For a workbook, both packed and unpacked."""
WORD_LIST_BYTES = MEGABYTE
NESTING = 20
ALIASED_ITEMS = 10_000_000
"""What a YAML file's aliases may stand for in all."""

TITLE_ROWS = 50
"""How far down a table its header is looked for, not counting empty rows."""
COLUMNS = 2_000
CELLS = 20_000_000
"""In a sheet, a JSON table or a database."""
SQLITE_STEPS = 100_000_000
"""A view can compute for ever."""

SLOTS = 60
PARTS = 32
"""In one slot, such as the digits of a number."""
VALUES = 500_000
"""In one list."""
VALUES_IN_ALL = 2_000_000
RECORDS = 1_000_000
PEOPLE = 5_000_000
"""In a directory."""
OPTIONS = 2_000
"""For one slot in one call."""
TURNS = 1_000
HOST_STEPS = 100
"""Offers and rejections in one call."""
VALUE_LENGTH = 200
"""Characters in a value, a synonym, an ID or a name."""
PROMPT_LENGTH = 2_000
ALTERNATIVES = 100
"""Synonyms or pronunciations of a value, cues of a slot, wordings of a prompt."""
BY_COUNT = 8
"""Probabilities in a setting that has one for each earlier prompt."""
REPEAT_MEMORY = 6
"""Earlier results that the recognizer may repeat."""
SCORE_EDGES = 11
"""Edges between the bins of a recognizer's scores."""
MAGNITUDE = 1e12
"""Of a weight, a count or a reward, so that sums stay finite."""

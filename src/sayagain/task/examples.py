"""The bundled examples: each is a folder that holds a task file and its lists."""

import shutil
from pathlib import Path

from sayagain.errors import InputError
from sayagain.inputs.text import quoted, suggestion

TASK_FILE = "task.yaml"


def examples() -> dict[str, Path]:
    """Return the folder of each bundled example, by name."""
    files = (Path(__file__).parents[1] / "examples").glob(f"*/{TASK_FILE}")
    return {file.parent.name: file.parent for file in sorted(files)}


def copy_example(name: str, folder: Path) -> Path:
    """Copy an example to edit, and return its task file. If any file is in the way, nothing is written."""
    if name not in examples():
        raise InputError(f"there is no example {quoted(name)}; {suggestion(name, examples(), 'examples')}")
    copies = {file: folder / file.name for file in sorted(examples()[name].iterdir()) if file.is_file()}
    for copy in copies.values():
        if copy.exists() or copy.is_symlink():
            raise InputError("this file already exists; choose another folder", copy)
    folder.mkdir(parents=True, exist_ok=True)
    for file, copy in copies.items():
        with file.open("rb") as original, copy.open("xb") as new:
            shutil.copyfileobj(original, new)
    return folder / TASK_FILE

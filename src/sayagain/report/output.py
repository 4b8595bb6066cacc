"""A command's output folder, whose files are written all at once."""

import os
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from sayagain.files import replacing

if TYPE_CHECKING:
    from sayagain.report.page import Page
    from sayagain.runtime.policy import Policy


def policy_and_report(folder: Path) -> tuple[Path, Path]:
    return folder / "policy.json", folder / "report.html"


def write_results(folder: Path, policy: "Policy", page: "Page") -> None:
    policy_file, report_file = policy_and_report(folder)
    write_together({policy_file: policy.file_text(), report_file: page.html()})


def write_together(texts: Mapping[Path, str]) -> None:
    """Write several files, replacing none until all are whole on disk."""
    with ExitStack() as drafts:
        for path, text in texts.items():
            draft = drafts.enter_context(replacing(path))
            draft.write(text)
            draft.flush()
            os.fsync(draft.fileno())

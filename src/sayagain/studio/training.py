"""Training in the background, with progress and a way to stop."""

import logging
import threading
from concurrent.futures import CancelledError
from dataclasses import replace
from pathlib import Path

from sayagain.errors import InputError
from sayagain.inputs.document import Document
from sayagain.learning.train import train
from sayagain.report.output import write_results
from sayagain.report.page import Block
from sayagain.report.training import decision_blocks, training_page
from sayagain.runtime.policy import Policy
from sayagain.task.schema import Task


class TrainingRun:
    """Writes what `sayagain train` does to the folder `output`, unless it is stopped first."""

    def __init__(self, task: Task, draft: Document, output: Path) -> None:
        self.task, self.draft, self.stage, self.done = task, draft, "Starting", 0.0
        self.policy: Policy | None = None
        """It is None until its file is written."""
        self.result: list[Block] = []
        self._is_stopped = threading.Event()
        self._thread = threading.Thread(target=self._run, args=[output], daemon=True)
        self._thread.start()

    @property
    def is_running(self) -> bool:
        return self._thread.is_alive()

    def stop(self) -> None:
        self._is_stopped.set()
        self.stage = "Stopping"

    def _report(self, stage: str, done: float) -> None:
        if self._is_stopped.is_set():
            raise CancelledError
        self.stage, self.done = stage, done

    def _run(self, output: Path) -> None:
        try:
            training = replace(train(self.task, progress=self._report), task_file=self.draft)
            page = training_page(training, progress=self._report)
            write_results(output, training.policy, page)
            self.policy, self.result = training.policy, decision_blocks(training)
        except CancelledError:
            self.result = ["Stopped. Nothing was written."]
        except (InputError, OSError) as error:
            self.result = [f"Nothing was written: {error}"]
        except Exception:
            logging.getLogger("sayagain").exception("Training failed")
            self.result = ["Training failed. The terminal has the details."]

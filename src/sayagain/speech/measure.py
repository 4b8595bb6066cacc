"""Speaking a task's values to a real recognizer (Young, section 6), for an utterance table to fit."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from sayagain.errors import InputError
from sayagain.inputs.export import write_csv
from sayagain.inputs.text import quoted
from sayagain.progress import Progress, quiet
from sayagain.speech.journal import Journal, key_of
from sayagain.speech.lists import spoken_lists
from sayagain.speech.recognizer import BUILT_IN, Recognizer, load_recognizer, name_of, transcribe
from sayagain.speech.recordings import Recording, find_recordings
from sayagain.speech.telephone import SNR, check_snr
from sayagain.speech.trials import recorded_trials, synthetic_trials
from sayagain.speech.voices import MEASURING_VOICES, load_voices
from sayagain.task.load import as_task
from sayagain.task.schema import Task

SAMPLE = 50
"""The values of each list that one voice says, unless told otherwise."""

Source = Literal["synthetic", "recorded"]


class MeasuredRow(NamedTuple):
    """A row of the table."""

    said: str
    heard: str
    confidence: float | None
    speaker: str
    slot: str
    text: str
    source: Source


@dataclass(frozen=True)
class Counts:
    utterances: int
    lost: int
    substituted: int


@dataclass(frozen=True)
class MeasuredTable:
    utterances: list[MeasuredRow]
    source: Source
    resumed: int
    """Utterances that an earlier, unfinished run had heard."""
    skipped: list[Path]
    """Recordings of no value of the task."""

    @property
    def by_slot(self) -> dict[str, Counts]:
        """The counts for each slot. Yes and no are under the empty name."""
        return self._counts("slot")

    @property
    def by_speaker(self) -> dict[str, Counts]:
        return self._counts("speaker")

    def _counts(self, by: str) -> dict[str, Counts]:
        total, lost, substituted = Counter[str](), Counter[str](), Counter[str]()
        for row in self.utterances:
            total[name := getattr(row, by)] += 1
            if row.heard != row.said:
                (substituted if row.heard else lost)[name] += 1
        return {name: Counts(count, lost[name], substituted[name]) for name, count in total.items()}

    def as_json(self) -> dict[str, Any]:
        slots = {name: asdict(counts) for name, counts in self.by_slot.items()}
        return {
            "source": self.source,
            "utterances": len(self.utterances),
            "resumed": self.resumed,
            "skipped": list(map(str, self.skipped)),
            "answers": slots.pop("", None),
            "slots": slots,
            "speakers": {name: asdict(counts) for name, counts in self.by_speaker.items()},
        }


def measure(
    task: Task | str | Path,
    output: str | Path,
    *,
    recognizer: Recognizer | str = BUILT_IN,
    voices: Sequence[str] | None = None,
    recordings: str | Path | None = None,
    sample: int | None = None,
    snr: float | None = None,
    seed: int = 0,
    progress: Progress = quiet,
) -> MeasuredTable:
    """Write what a recognizer makes of a task's values to the CSV file `output`, and return that table.

    `recognizer` is a function, `pocketsphinx` or `module:function`. It hears synthetic `voices`, each of
    which says up to `sample` values of a list, or else the folder `recordings`. `snr` is the noise to add, in
    decibels; recordings get none unless it is given. A run that was stopped goes on where it was.

    Raises `InputError` for a fault in the task or the options, or if `output` is some other file.
    """
    task, output = as_task(task), Path(output)
    _check_output(output)
    if sample is not None and sample < 1:
        raise InputError("the sample must hold at least one value")
    if snr is not None:
        check_snr(snr)
    if recordings is not None and (voices or sample):
        raise InputError("voices and a sample are for synthetic speech; with recordings, give neither")
    recognize, lists = load_recognizer(recognizer, task.language), list(spoken_lists(task))
    source: Source = "synthetic" if recordings is None else "recorded"
    skipped: list[Recording] = []
    if recordings is None:
        snr, speakers = SNR if snr is None else snr, load_voices(voices or MEASURING_VOICES, task.language)
        trials = list(synthetic_trials(lists, speakers, sample or SAMPLE, snr, seed))
    else:
        trials, skipped = recorded_trials(lists, find_recordings(Path(recordings), task.language), snr, seed)
        if not trials:
            cause = f"no recording is of one of the task's values; this one is of {quoted(skipped[0].said)}"
            raise InputError(cause, skipped[0].path)

    settings = name_of(recognizer), task.language, snr
    grammars = {each: key_of([each.grammar.pattern]) for each in lists}
    keys = [key_of([settings, grammars[trial.spoken_list], trial.identity]) for trial in trials]
    journal, rows = Journal(output), []
    resumed = sum(key in journal.results for key in keys)
    for done, (trial, key) in enumerate(zip(trials, keys, strict=True)):
        progress(f"Recognizing {len(trials):,} utterances", done / len(trials))
        if key not in journal.results:
            journal.add(key, transcribe(recognize, trial.audio(), trial.spoken_list.grammar))
        n_best = journal.results[key]
        text, score = n_best[0] if n_best else ("", None)
        heard, slot = trial.spoken_list.heard(n_best), trial.spoken_list.slot
        rows.append(
            MeasuredRow(trial.said, heard, score if heard else None, trial.speaker, slot, text, source)
        )
    write_csv(output, MeasuredRow._fields, rows)
    journal.finish()
    return MeasuredTable(rows, source, resumed, [recording.path for recording in skipped])


def _check_output(output: Path) -> None:
    """Refuse to replace any file but an earlier measurement, such as a list of values or a log."""
    if output.suffix.lower() != ".csv":
        raise InputError("the table is written as CSV; give it a name that ends in .csv", output)
    if output.exists() and output.stat().st_size:
        with output.open(encoding="utf-8-sig", errors="replace") as file:
            header = file.readline(200).strip()
        if header != ",".join(MeasuredRow._fields):
            raise InputError("this file was not written by `measure`; choose another name", output)

"""From observations to settings, each step building on those before it."""

from typing import NamedTuple

from sayagain.fitting.answers import fit_answers
from sayagain.fitting.callers import Callers
from sayagain.fitting.confusions import fit_confusions
from sayagain.fitting.habits import fit_tallies, fit_weights
from sayagain.fitting.held_out import HeldOut, held_out
from sayagain.fitting.ledger import Ledger
from sayagain.fitting.naming import Naming
from sayagain.fitting.near_matches import fit_near_matches
from sayagain.fitting.observations import Observations
from sayagain.fitting.repeats import fit_repeats
from sayagain.fitting.scores import fit_scores
from sayagain.task.fitted import Measurement
from sayagain.task.schema import Task
from sayagain.task.settings import with_settings


class Estimation(NamedTuple):
    task: Task
    measurements: dict[str, Measurement]
    scores: str
    held_out: HeldOut | None


def estimate(naming: Naming, seen: Observations, seed: int) -> Estimation:
    """Fit every setting that the observations bear on, and return the task with them."""
    task, utterances = naming.task, seen.utterances()
    ledger = Ledger(task, len(seen.callers), seed)
    fit_weights(task, seen, ledger)
    fit_tallies(seen, ledger)
    fit_near_matches(seen, ledger)
    predictions = fit_confusions(naming, seen, utterances, ledger)
    first = ~utterances.retry & ~utterances.is_answer & ~utterances.same_breath
    callers = Callers(
        len(seen.callers),
        utterances.caller[first],
        predictions.held_out.error[first],
        predictions.wrong[first],
    )
    callers.fit_spread(seen, ledger)
    fit_answers(seen, utterances, predictions, callers, ledger)
    scores = fit_scores(seen, utterances, predictions.wrong, ledger)
    fit_repeats(seen, utterances, predictions, callers, ledger)
    # Predictions must not lean on alternatives that the logs never show, unless the task promises them.
    if first.any() and seen.longest_list > 1:
        earlier = task.asr.n_best if "asr.n_best" in ledger.earlier else 1
        ledger.note("asr.n_best", max(seen.longest_list, earlier), int(first.sum()), seen.sources["asr"])
    elif first.any() and "n_best" not in task.asr.model_fields_set and "asr.n_best" not in ledger.earlier:
        ledger.assume("asr.n_best", 1)
    return Estimation(
        with_settings(task, ledger.settings), ledger.measurements, scores, held_out(utterances, predictions)
    )

"""How hard this caller is to recognize, as a factor on the average caller's error rate.

The factor has a gamma prior with mean 1 and shape s, the model's `steadiness`. After e errors where the
average caller would have had u, its mean is (s + e) / (s + u).
"""

from sayagain.dialog.belief import Belief, CallBelief, PartBelief
from sayagain.dialog.candidates import find, probability_at, times_heard
from sayagain.kernels import kernel
from sayagain.models.asr import MOST_ERROR, NEVER_SURE
from sayagain.models.tables import Model, Vocabulary


@kernel
def difficulty(model: Model, call: CallBelief, more_errors: float) -> float:
    """Give the factor's mean, supposing `more_errors` so far than we now expect."""
    steadiness = model.channel.steadiness
    return (steadiness + call.errors + more_errors) / (steadiness + call.usual_errors)


@kernel
def error_scale(model: Model, belief: Belief, vocabulary: Vocabulary, more_errors: float) -> float:
    """Give the factor on one vocabulary's errors, which cannot take them past MOST_ERROR."""
    if not vocabulary.varies:
        return 1.0
    most = max(MOST_ERROR / (vocabulary.error + NEVER_SURE), 1.0)
    return min(difficulty(model, belief.call, more_errors), most)


@kernel
def count_errors(call: CallBelief, part: PartBelief) -> None:
    """Update how many of a part's trials went wrong: all but those that gave the caller's goal."""
    right = probability_at(part, part.best) * times_heard(part, part.best)
    right += probability_at(part, part.second) * times_heard(part, part.second)
    errors = max(part.trials - right, 0.0)
    call.errors += errors - part.errors
    part.errors = errors


@kernel
def allow_for_difficulty(model: Model, call: CallBelief, part: PartBelief) -> None:
    """Doubt a held value by the errors that have come to light elsewhere since it was heard."""
    before, part.difficulty = part.difficulty, difficulty(model, call, -part.errors)
    held = find(part, part.held)
    if part.trials and times_heard(part, held):
        part.weights[held] *= before / part.difficulty

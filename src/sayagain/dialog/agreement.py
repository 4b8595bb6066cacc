"""What the caller has agreed to and what they dispute. This is kept apart from the probabilities."""

from sayagain.acts import READ_BACK, RELAX
from sayagain.dialog.action import Action, wants_yes_or_no
from sayagain.dialog.belief import LIKELIEST, CallBelief
from sayagain.dialog.scratch import TurnNotes
from sayagain.kernels import kernel
from sayagain.models.tables import NO, YES
from sayagain.sets import NONE, SlotSet


@kernel
def note_agreement(
    call: CallBelief, action: Action, turn: TurnNotes, answer: int, is_clear: bool, changed: SlotSet
) -> None:
    """Update the confirmed and the disputed slots. `changed` are those that now hold another value."""
    if call.holding == LIKELIEST:
        call.confirmed &= ~turn.contradicted
    # A disputed value that changed, or got a no of its own, explains the earlier no to all of them.
    if changed & call.disputed or (answer == NO and action.reads & call.disputed and action.slot != NONE):
        call.disputed = 0
    if answer == YES and wants_yes_or_no(action):
        call.confirmed |= action.reads & ~(changed | turn.contradicted)
        call.agreed |= action.reads & ~(0 if action.act == READ_BACK else call.costly) if is_clear else 0
        call.disputed &= ~action.reads
    elif answer == NO and action.act != RELAX:
        call.disputed |= _unexplained(call, turn, action.reads, changed)
    restated = turn.mentioned & ~turn.contradicted
    call.disputed = (call.disputed | turn.denied & turn.contradicted & ~changed) & call.held & ~restated
    call.confirmed &= ~call.disputed
    call.accepted &= ~call.disputed
    call.agreed &= call.confirmed
    call.has_agreed_to_all = action.act == READ_BACK and is_clear and action.reads & ~call.agreed == 0


@kernel
def _unexplained(call: CallBelief, turn: TurnNotes, read: SlotSet, changed: SlotSet) -> SlotSet:
    """Find the slots that a no leaves in question. A new value that we only inferred from the no is one."""
    if read & changed:
        return read & changed & ~turn.mentioned
    if read & turn.contradicted:
        return read & turn.contradicted
    return read & ~call.confirmed if read & ~call.confirmed else read

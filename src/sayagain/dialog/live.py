"""Changes to the belief that only live calls make, so none of them is compiled."""

from sayagain.dialog.action import Action, wants_yes_or_no
from sayagain.dialog.belief import Belief, forget_slot, withdraw_agreement
from sayagain.dialog.candidates import admit, make_room, rank
from sayagain.dialog.numbered import NumberedReply
from sayagain.dialog.scratch import Scratch
from sayagain.dialog.tracker import review, weigh_reply
from sayagain.dialog.understanding import understand
from sayagain.kernels import Array
from sayagain.models.tables import Model, prior_of
from sayagain.sets import bit, has


def pass_turn(belief: Belief, action: Action) -> None:
    """Count a turn that said nothing about any value, such as a request to repeat the prompt."""
    belief.call.turns += 1
    belief.call.unanswered, belief.call.clashed = wants_yes_or_no(action), 0


def weigh_unasked(
    model: Model, belief: Belief, action: Action, reply: NumberedReply, scratch: Scratch
) -> None:
    """Weigh values as if they answered a question, but count neither the question nor a turn."""
    call = belief.call
    misses, scratch.turn.mentioned = call.misses, 0
    call.held, call.dormant = call.held | call.dormant, 0
    understand(model, belief, action, reply, scratch.reply)
    weigh_reply(model, belief, action, scratch)
    call.misses, call.referred = misses, call.referred | scratch.turn.mentioned
    review(model, belief)


def hold(model: Model, belief: Belief, index: int, values: Array) -> None:
    """Hold a given value for a slot, whatever the weights say, because it is the one that was read out."""
    layout, probability = model.slots[index], 1.0
    parts = belief.parts[layout.first_part : layout.end_part]
    if has(belief.call.held | belief.call.dormant, index) and (parts["held"] == values).all():
        return
    for position, (part, value) in enumerate(zip(parts, values, strict=True), layout.first_part):
        make_room(part)
        at = admit(part, value, prior_of(model, position, value))
        rank(part)
        part.held, part.held_probability = value, part.weights[at] / part.total
        probability *= part.held_probability
    belief.slots[index].probability = probability
    belief.call.held |= bit(index)
    withdraw_agreement(belief, index)
    review(model, belief)


def take_as_known(model: Model, belief: Belief, index: int, values: Array) -> None:
    """Take a slot's value as certain, whatever was heard for it."""
    layout, call = model.slots[index], belief.call
    forget_slot(model, belief, index)
    for part, value in zip(belief.parts[layout.first_part : layout.end_part], values, strict=True):
        part.others_level = part.unlisted = 0.0
        part.weights[admit(part, value, 0.0)] = 1.0
    hold(model, belief, index, values)
    belief.slots[index].unlisted_probability = 0.0
    call.known |= bit(index)
    call.accepted |= bit(index)
    call.confirmed |= bit(index)

import numpy as np

from sayagain.evaluation.functions import outside_stepper
from sayagain.policy.actions import label
from sayagain.simulation.simulator import Simulator
from sayagain.task.load import task_from

TASK = {
    "slots": {
        "color": {"values": ["red", "green", "blue"]},
        "size": {"values": ["small", "large"]},
        "wrapped": {"type": "boolean"},
    },
    "actions": ["ask", "confirm", "ask_confirm", "ask_open"],
}


def test_the_mask_never_offers_a_yes_or_no_slot_together_with_another():
    stepper, random = outside_stepper(Simulator(task_from(TASK)), 200), np.random.default_rng(0)
    board, offered = stepper.board, set()
    stepper.step(seed=0)
    for _ in range(6):
        going = ~board.ended
        offered |= {label(stepper.steps[each]) for each in np.flatnonzero(board.masks[going].any(axis=0))}
        board.actions[:] = (random.random(board.masks.shape) * board.masks).argmax(axis=1)
        stepper.step(seed=0)
        assert not board.illegal[going].any()
    assert {"ask_confirm(color, size)", "ask_confirm(wrapped, size)", "ask_open(color, size)"} <= offered
    assert not {"ask_confirm(color, wrapped)", "ask_open(color, wrapped)"} & offered

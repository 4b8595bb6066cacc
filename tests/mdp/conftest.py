from dataclasses import replace

import numpy as np
import pytest

from sayagain.mdp.form import Check, Form, FormSlot


@pytest.fixture
def random_form():
    """A form whose slots all differ, with random rewards, acts and `must_confirm`."""

    def make(seed, slots):
        random = np.random.default_rng(seed)

        def slot(name):
            error = tuple(np.sort(random.random(3) ** 2 * 0.7)[::-1])
            shares = (tuple(random.dirichlet(np.ones(3))) for _ in range(3))
            made = FormSlot(
                name, error, *shares, *map(Check.misheard, random.random(2) * 0.2), random.random() < 0.2
            )
            if seed % 2 == 0:
                return made
            unheard = Check(*np.multiply(made.explicit, [0.9, 0.9, 0.8, 0.8]))
            return replace(made, explicit=unheard, lost=random.random() * 0.3, corrected=random.random())

        return Form(
            tuple(slot(f"s{number}") for number in range(slots)),
            success=random.choice([20, 100]),
            wrong=random.choice([0, -100]),
            turn=random.choice([-0.3, -1, -5]),
            acts=frozenset(["ask", "confirm", "ask_confirm"][: random.choice([2, 3, 3])]),
        )

    return make

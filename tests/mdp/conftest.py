import numpy as np
import pytest

from sayagain.mdp.form import Form, FormSlot


@pytest.fixture
def random_form():
    """A form whose slots all differ, with random rewards, acts and `must_confirm`."""

    def make(seed, slots):
        random = np.random.default_rng(seed)

        def slot(name):
            error = tuple(np.sort(random.random(3) ** 2 * 0.7)[::-1])
            shares = (tuple(random.dirichlet(np.ones(3))) for _ in range(3))
            return FormSlot(name, error, *shares, *random.random(2) * 0.2, random.random() < 0.2)

        return Form(
            tuple(slot(f"s{number}") for number in range(slots)),
            success=random.choice([20, 100]),
            wrong=random.choice([0, -100]),
            turn=random.choice([-0.3, -1, -5]),
            acts=frozenset(["ask", "confirm", "ask_confirm"][: random.choice([2, 3, 3])]),
        )

    return make

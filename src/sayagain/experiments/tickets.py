"""Pietquin and Dutoit's form filling (section IX.B): Tables 4 and 5."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from sayagain.evaluation.scores import Estimate
from sayagain.experiments.findings import PIETQUIN_DUTOIT, Finding, over_seeds
from sayagain.experiments.learned import LearnedSetting, learn_setting
from sayagain.kernels import Array
from sayagain.policy.strategy import Step
from sayagain.task.examples import examples

TASK_FILES = {"Sim1, S1": "sim1_s1.yaml", "Sim2, S1": "sim2_s1.yaml", "Sim2, S2": "sim2_s2.yaml"}
FIGURES = ("N", "TC", "greet", "constQ", "openQ", "expC", "close")
TABLE_4 = {
    "Sim1, S1": (5.39, 0.81, 1.0, 0.85, 1.23, 1.31, 1.0),
    "Sim2, S1": (7.03, 0.74, 1.0, 1.25, 1.18, 2.60, 1.0),
    "Sim2, S2": (5.82, 0.79, 1.0, 1.05, 1.18, 1.58, 1.0),
}
CITIES = ("origin", "destination")
TABLE_5 = {
    CITIES: 0.005,
    ("origin", "arrival"): 0.11,
    ("destination", "arrival"): 0.11,
    ("destination", "class"): 0.12,
}


@dataclass(frozen=True)
class Tickets:
    table_4: dict[str, list[Estimate]]
    """By setting, in the order of FIGURES."""
    table_5: dict[str, dict[tuple[str, str], Estimate]]
    """By setting: each open question's share of those about two slots, in the first state."""
    findings: list[Finding]


def tickets(seed: int = 0) -> Tickets:
    settings = {name: learn_setting(examples()["tickets"] / file, seed) for name, file in TASK_FILES.items()}
    figures = {
        name: dict(zip(FIGURES, (each.length, each.completion, *map(each.count, FIGURES[2:])), strict=True))
        for name, each in settings.items()
    }
    clear, muddled, aware = figures.values()
    chances = {name: _open_questions(each) for name, each in settings.items()}
    findings = []
    for figure, harm, cure, sign in (
        ("N", "lengthen form filling", "added length", 1),
        ("expC", "add confirmations", "added confirmations", 1),
        ("TC", "lower completion", "lost completion", -1),
    ):
        first, second, third = (row[FIGURES.index(figure)] for row in TABLE_4.values())
        change = muddled[figure] - clear[figure]
        harmed = over_seeds(sign * change).low > 0
        recovered = over_seeds((muddled[figure] - aware[figure]) / change.mean())
        findings += [
            Finding(
                PIETQUIN_DUTOIT,
                f"Errors of understanding {harm} (Table 4)",
                f"{figure} changes by {second - first:+.2f}",
                f"by {over_seeds(change):+.2f}",
                harmed,
            ),
            Finding(
                PIETQUIN_DUTOIT,
                f"CL_NLU in state and reward recovers most of the {cure} (Table 4)",
                f"{(second - third) / (second - first):.0%} of it",
                f"{recovered:.0%}" if harmed else "there is none to recover",
                harmed and recovered.mean > 0.5 and recovered.low > 0,
            ),
        ]
    return Tickets(
        {name: [over_seeds(runs) for runs in each.values()] for name, each in figures.items()},
        {name: {pair: over_seeds(runs) for pair, runs in each.items()} for name, each in chances.items()},
        [*findings, _avoids_both_cities(chances["Sim2, S2"])],
    )


def _open_questions(setting: LearnedSetting) -> dict[tuple[str, str], Array]:
    pairs = list(combinations(setting.errors, 2))
    chances = setting.first_chances([Step(act="ask_open", others=pair) for pair in pairs])
    return dict(zip(pairs, chances, strict=True))


def _avoids_both_cities(chances: dict[tuple[str, str], Array]) -> Finding:
    others = np.mean([chances[pair] for pair in TABLE_5 if pair != CITIES], axis=0)
    return Finding(
        PIETQUIN_DUTOIT,
        "The open question on origin with destination is avoided (Table 5)",
        "0.005, against 0.11 for the table's other pairs",
        f"{over_seeds(chances[CITIES]):.3f}, against {over_seeds(others):.3f}",
        over_seeds(others - chances[CITIES]).low > 0,
    )

"""Pietquin and Dutoit's database access (section IX.A): Tables 2 and 3."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import spearmanr

from sayagain.evaluation.scores import Estimate
from sayagain.experiments.findings import PIETQUIN_DUTOIT, Finding, over_seeds
from sayagain.experiments.learned import LearnedSetting, learn_setting
from sayagain.kernels import Array
from sayagain.policy.strategy import Step
from sayagain.task.examples import examples

TASK_FILES = {"Sim1": "sim1.yaml", "Sim2": "sim2.yaml"}
FIGURES = ("N", "TC", "greet", "constQ", "openQ", "expC", "allC", "rel", "dbQ", "close")
TABLE_2 = {
    "Sim1": (7.99, 6.1, 1.0, 1.57, 1.24, 0.33, 1.32, 0.31, 1.22, 1.0),
    "Sim2": (7.65, 6.3, 1.0, 1.55, 1.22, 0.20, 1.33, 0.24, 1.22, 1.0),
}
TABLE_3 = {"Sim1": (0.1,) * 7, "Sim2": (0.28, 0.23, 0.01, 0.01, 0.11, 0.05, 0.01)}
"""By slot. Our copy of the paper's table is garbled; see docs/papers.md."""


@dataclass(frozen=True)
class Computers:
    table_2: dict[str, list[Estimate]]
    """By setting, in the order of FIGURES."""
    table_3: dict[str, list[Estimate]]
    """By setting, in the order of `errors`: each question's share of constQ in the first state."""
    errors: dict[str, float]
    """By slot, in Sim2."""
    findings: list[Finding]


def computers(seed: int = 0) -> Computers:
    settings = {
        name: learn_setting(examples()["computers"] / file, seed) for name, file in TASK_FILES.items()
    }
    flat, phonetic = settings.values()
    slots = len(flat.errors)
    table_2 = {
        name: [
            over_seeds(runs) for runs in (each.length, slots * each.completion, *map(each.count, FIGURES[2:]))
        ]
        for name, each in settings.items()
    }
    questions = [Step(act="ask", slot=slot) for slot in flat.errors]
    chances = {name: each.first_chances(questions) for name, each in settings.items()}
    findings = [
        *(_greets_and_asks_some(name, each) for name, each in settings.items()),
        *_asks_for_the_clearest(chances["Sim1"], chances["Sim2"], phonetic),
    ]
    table_3 = {name: [over_seeds(runs) for runs in each] for name, each in chances.items()}
    return Computers(table_2, table_3, phonetic.errors, findings)


def _greets_and_asks_some(name: str, setting: LearnedSetting) -> Finding:
    greets, asked = setting.count("greet"), over_seeds([run.slots_asked for run in setting.runs])
    return Finding(
        PIETQUIN_DUTOIT,
        f"The search strategy greets, then asks for only some attributes ({name})",
        "always greets; asks for 3 or 4 of 7",
        f"greets on {np.count_nonzero(greets)} seeds of {len(greets)}; asks for {asked:.1f}",
        bool(greets.all() and asked.high < len(setting.errors) - 1),
    )


def _asks_for_the_clearest(flat: Array, phonetic: Array, setting: LearnedSetting) -> list[Finding]:
    clarity = -np.array(list(setting.errors.values()))
    order, shift = (
        over_seeds([spearmanr(clarity, run)[0] for run in chances.T])
        for chances in (phonetic, phonetic / flat)
    )
    return [
        Finding(
            PIETQUIN_DUTOIT,
            "Under the phonetic channel it asks first for the attributes recognized best (Table 3)",
            "those with better results are asked first",
            f"Spearman {order:.2f} between accuracy and the chance of being asked",
            order.low > 0,
        ),
        Finding(
            PIETQUIN_DUTOIT,
            "The phonetic channel moves questions toward the attributes recognized best (Table 3)",
            "from even in Sim1 to uneven in Sim2",
            f"Spearman {shift:.2f} between accuracy and the ratio of Sim2's chance to Sim1's",
            shift.low > 0,
        ),
    ]

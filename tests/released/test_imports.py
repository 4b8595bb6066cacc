"""Every name that the released docs and examples show users importing or calling is still there.

The tables that lead from the papers' equations to the source are no such promise, and are left out.
"""

from importlib import import_module

import pytest

NAMES = {
    "sayagain": [
        "AdaptivePolicy",
        "Call",
        "CallEnded",
        "CallLog",
        "InputError",
        "Policy",
        "StateError",
        "confusions",
        "evaluate",
        "fit",
        "load_policy",
        "load_task",
        "measure",
        "reproduce",
        "simulate",
        "solve",
        "sweep",
        "train",
    ],
    "sayagain.dialog.exchange": ["Reply"],
    "sayagain.evaluation.analysis": ["analyze"],
    "sayagain.experiments.young": ["adaptation", "figure_4"],
    "sayagain.fitting.replay": ["Replay"],
    "sayagain.integrations.http": ["create_app"],
    "sayagain.integrations.turns": ["Timing"],
    "sayagain.learning.tables": ["learn_table"],
    "sayagain.mdp.boundaries": ["best_boundaries"],
    "sayagain.mdp.chain": ["Chain"],
    "sayagain.mdp.changes": ["best_changes"],
    "sayagain.mdp.explicit": ["Mdp"],
    "sayagain.mdp.form": ["CLOSED", "UNKNOWN", "Action"],
    "sayagain.mdp.matrix": ["explicit_model"],
    "sayagain.mdp.optimal": ["policy_iteration", "value_iteration"],
    "sayagain.mdp.table": ["Table", "score"],
    "sayagain.report.charts": ["Histogram", "Plot"],
    "sayagain.report.graph": ["Graph"],
    "sayagain.report.page": [
        "Bullets",
        "Code",
        "Columns",
        "Details",
        "Heading",
        "Matrix",
        "Note",
        "Page",
        "Table",
        "Tiles",
    ],
    "sayagain.report.training": ["training_page"],
    "sayagain.runtime.log": ["LogReader"],
    "sayagain.speech.grammar": [],
    "sayagain.speech.line": ["AudioLine"],
    "sayagain.task.load": ["task_from"],
    "sayagain.task.save": ["save_task"],
}
NEED_EXTRAS = {
    "sayagain.integrations.livekit": ["CollectTask"],
    "sayagain.integrations.pipecat": ["CollectFrame", "Collector"],
}


@pytest.mark.parametrize(
    "path", [*NAMES, *(pytest.param(path, marks=pytest.mark.extras) for path in NEED_EXTRAS)]
)
def test_it_still_imports(path):
    module = import_module(path)
    assert [name for name in (NAMES | NEED_EXTRAS)[path] if not hasattr(module, name)] == []


@pytest.mark.parametrize("name", ["sayagain/Dialog-v0", "sayagain:sayagain/Dialog-v0"])
def test_gymnasium_still_knows_the_environment(name):
    import_module("sayagain")
    assert "finish" in import_module("gymnasium").make(name, task="young").unwrapped.action_names

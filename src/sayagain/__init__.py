"""Works out when a voice agent should ask, confirm or accept."""

from importlib import import_module
from typing import Any

from sayagain.collector import collector_paused
from sayagain.registration import register_with_gymnasium

register_with_gymnasium()

# Imported on first use, so that `sayagain --help` does not wait for NumPy and Numba.
_HOMES = {
    "InputError": "errors",
    "load_task": "task.load",
    "confusions": "models.confusion_report",
    "load_policy": "runtime.policy",
    "policy_for": "runtime.policy",
    "update": "runtime.updating",
    "monitor": "evaluation.monitoring",
    "Policy": "runtime.policy",
    "Call": "runtime.call",
    "CallEnded": "runtime.call",
    "CallLog": "runtime.log",
    "StateError": "runtime.state",
    "simulate": "evaluation.simulate",
    "evaluate": "evaluation.evaluate",
    "measure": "speech.measure",
    "solve": "mdp.solve",
    "train": "learning.train",
    "AdaptivePolicy": "learning.service",
    "sweep": "experiments.sweep",
    "import_calls": "fitting.importing",
    "fit": "fitting.fit",
    "reproduce": "experiments.reproduce",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'sayagain' has no attribute {name!r}")
    with collector_paused():
        found = globals()[name] = getattr(import_module(f"sayagain.{_HOMES[name]}"), name)
    return found

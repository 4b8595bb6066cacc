"""Which of the inputs to a task's predictions were measured, and which are assumptions."""

from typing import NamedTuple

from sayagain.models.scores import uses_scores
from sayagain.task.fitted import Measurement
from sayagain.task.schema import Task
from sayagain.task.settings import measurements, setting

_DEFAULTS = Task.model_construct(slots={})
_OFF_BY_DEFAULT = ("user.changes_mind", "user.slips", "user.loses_place", "nlg.ambiguity", "nlg.misheard")


class Input(NamedTuple):
    name: str
    """Its place in the task file."""
    value: str
    """As it would be shown."""
    measured: bool
    source: str
    """If measured: people, synthetic speech, simulation or unlabelled speech, or several joined by
    "and". Otherwise "default" or "task file"."""


def inputs(task: Task) -> list[Input]:
    """List every setting of the recognizer and the callers that bears on this task."""
    # A rate that had no chance to show, as of losses where nothing went wrong, is still its prior.
    measured = {name: each for name, each in measurements(task).items() if each.count > 0}
    return [_input(task, name, measured.get(name)) for name in _names(task, measured)]


def _names(task: Task, measured: dict[str, Measurement]) -> list[str]:
    names = ["asr.levels"] if task.asr.levels else ["asr.error_rate", "asr.lost"]
    for name, slot in task.slots.items():
        keys = [key for key in ("error_rate", "lost", "clarity") if getattr(slot, key) is not None]
        keys += ["never_heard"] if slot.is_open else ["measured", *["values"] * slot.is_closed_list]
        names += [f"slots.{name}.{key}" for key in keys]
    names += [f"asr.{key}" for key in ("inserted", "repeat", "repeat_memory", "caller_spread", "confidence")]
    if uses_scores(task.asr):
        names += ["asr.scores" if task.asr.scores else "asr.auc", "asr.score_repeat"]
        if task.asr.levels and "asr.auc" in names:
            names.remove("asr.auc")
    names += ["asr.n_best", *["asr.n_best_recall", "asr.n_best_filled"] * (task.asr.n_best > 1)]
    names += [f"asr.answers.said_{word}.{key}" for word in ("yes", "no") for key in ("flipped", "lost")]
    names += [
        f"asr.answers.{key}" for key in ("repeat", "scores") if getattr(task.asr.answers, key) is not None
    ]
    names += ["asr.edits"] * any(slot.is_closed_list or slot.is_open for slot in task.slots.values())
    names += [f"asr.{act}.error_rate" for act in ("spell", "keypad") if act in task.acts]
    names += [name for key in ("lost", "repeat", "clarity") if (name := f"asr.spell.{key}") in measured]
    applies = {
        "gives_after_greeting": "greet" in task.acts,
        "gives_when_open": "ask_open" in task.acts,
        "volunteers": len(task.slots) > 1,
        "catches_implicit": "ask_confirm" in task.acts,
        "dont_care": any(map(task.allows_any, task.slots.values())),
        "relaxes": "relax" in task.acts,
    }
    names += [f"user.{key}" for key, _ in task.user if applies.get(key, True)]
    names += ["nlg.ambiguity", "nlg.misheard"]
    return [name for name in names if name not in _OFF_BY_DEFAULT or name in measured or setting(task, name)]


def _input(task: Task, name: str, measurement: Measurement | None) -> Input:
    value = setting(task, name)
    stated = value != setting(_DEFAULTS, name)
    if name.startswith("slots."):  # each kind has its own defaults
        slot, key = name.removeprefix("slots.").rsplit(".", 1)
        stated = value != type(task.slots[slot]).model_fields[key].default
    if name.endswith(".values"):
        stated = len({each.weight for each in value}) > 1
        shown = "weighted" if stated else "equally likely"
    elif name.endswith(".measured"):
        count = sum(sum(row.values()) for row in value.heard.values()) if value else 0
        shown = f"confusions from {count:,.0f} utterances" if value else "confusions predicted from sound"
    elif name == "asr.edits":
        count = sum(value.letters.ends) + sum(value.spelling.ends)
        shown = f"from {count:,.0f} more utterances" if count else "built in"
    elif name.endswith(".clarity"):
        shown = f"{value[-1]:.0%} exact"
    elif name == "asr.levels":
        shown = "errors of " + ", ".join(f"{each:.3g}" for each in value.error)
    elif name.endswith(".scores"):
        shown = f"{len(value.right)} bins" if value.edges else "no information"
    elif isinstance(value, bool):
        shown = str(value).lower()
    else:
        shown = ", ".join(f"{each:.3g}" for each in (value if isinstance(value, tuple) else [value]))
    if measurement is None:
        return Input(name, shown, False, "task file" if stated else "default")
    return Input(name, shown, True, " and ".join(measurement.sources))

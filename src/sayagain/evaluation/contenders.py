"""From what a user names (a rule, a policy or a task) to a player for a task's calls."""

import re
from pathlib import Path

from sayagain.errors import InputError
from sayagain.evaluation.tuning import tuned_rule
from sayagain.inputs.text import suggestion
from sayagain.models.build import build_model
from sayagain.models.recognizer import Way, methods_for
from sayagain.policy.file import is_policy_file, names_a_task, policy_path, read_policy
from sayagain.policy.ready_made import READY_MADE, ready_made_strategy
from sayagain.policy.rule_file import read_rule
from sayagain.policy.strategy import FIXED_RULES, TUNED_RULES, Strategy
from sayagain.progress import Progress, quiet
from sayagain.runtime.policy import Policy, policy_for
from sayagain.simulation.calls import Models
from sayagain.simulation.simulator import Player, Simulator
from sayagain.task.schema import Task

RULES = (*FIXED_RULES, *TUNED_RULES)
PolicySource = Policy | Strategy | str | Path
_RULE_OPENING = re.compile(rb"\W*(holds|greet|read_back|default|slots)\b")


def read_source(source: PolicySource, task: Task) -> Policy | Strategy | str:
    """Read what a user named, which is quick and can fail. A tuned rule is left as its name."""
    if isinstance(source, Policy | Strategy):
        return source
    if isinstance(source, str) and source in RULES:
        return source if source in TUNED_RULES else Strategy(name=source, rule=FIXED_RULES[source])
    if source == READY_MADE:
        return ready_made_strategy()
    if names_a_task(source):
        return policy_for(source)
    path = policy_path(source)
    if not path.is_file():
        raise InputError(
            f"no such file or built-in rule; {suggestion(str(source), (*RULES, READY_MADE), 'rules')}", source
        )
    return read_rule(path, task) if _is_rule_file(path) else Policy(*read_policy(path))


def _is_rule_file(path: Path) -> bool:
    with path.open("rb") as file:
        opens_like_one = _RULE_OPENING.match(file.read(200)) is not None
    return opens_like_one or (path.suffix.lower() in (".yaml", ".yml") and not is_policy_file(path))


def contender(simulator: Simulator, source: PolicySource, progress: Progress = quiet) -> Policy:
    """Return the policy as it would run on the simulator's task.

    The task's limits hold, and its rewards do the scoring. A stored policy keeps its own idea of the callers,
    the recognizer and the costs, and so acts as it would live, unless its lists are not the task's.
    """
    task, found = simulator.task, read_source(source, simulator.task)
    if isinstance(found, str):
        found = tuned_rule(simulator, found, progress)
    if isinstance(found, Strategy):
        return Policy(task, simulator.channels, found)
    if list(found.task.slots) != list(task.slots):
        raise InputError(
            f"the policy is for the slots {', '.join(found.task.slots)}, not {', '.join(task.slots)}"
        )
    if _layout(found.task) != _layout(task):
        if between := found.task.asr.boundaries:  # a table's levels mean nothing without them
            task = task.model_copy(update={"asr": task.asr.model_copy(update={"boundaries": between})})
        return Policy(task, simulator.channels, found.strategy)
    slots = {
        name: slot.model_copy(
            update={key: getattr(found.task.slots[name], key) for key in ("values", "wrong_cost")}
        )
        for name, slot in task.slots.items()
    }
    own = {section: getattr(found.task, section) for section in ("asr", "user", "nlu", "nlg", "reward")}
    ways = [
        Way(name, index, method)
        for name, slot in task.slots.items()
        for index in range(len(slot.parts))
        for method in methods_for(task, slot)
    ]
    channels = {way: found.channels.get(way, simulator.channels[way]) for way in ways}
    return Policy(task.model_copy(update=own | {"slots": slots}), channels, found.strategy)


def player_for(simulator: Simulator, policy: Policy) -> Player:
    is_worlds = policy.task is simulator.task and policy.channels is simulator.channels
    agent = simulator.world if is_worlds else build_model(policy.task, policy.channels)
    return Player(Models(simulator.world, agent), policy.controller)


def _layout(task: Task) -> list[object]:
    return [(slot.parts, task.allows_any(slot)) for slot in task.slots.values()]

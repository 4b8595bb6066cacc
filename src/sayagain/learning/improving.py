"""The single changes to a rule that gain most (Young, section 7: improving an existing strategy).

Candidates are screened on one set of callers, and the best are measured on another, so that a lucky
one does not keep its luck.
"""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

from sayagain.evaluation.evaluate import compare
from sayagain.evaluation.rule_settings import other_habits, setting_grids, slot_rule, with_slot_setting
from sayagain.evaluation.scores import Estimate
from sayagain.learning.learned import believed_reward
from sayagain.policy.strategy import Rule, Strategy
from sayagain.progress import Progress, quiet
from sayagain.simulation.simulator import Simulator, derived_seed
from sayagain.task.schema import Task

_SCREENING = 3_000
_FINALISTS = 8


@dataclass(frozen=True)
class RuleChange:
    key: str
    """As in the rule file, such as `slots.drug.accept_from`, or `every slot's accept_from`."""
    old: str
    new: str
    rule: Rule
    """With this change alone."""


@dataclass(frozen=True)
class Improvement(RuleChange):
    gain: Estimate
    """In reward a call, on the same callers. Gains do not add up."""

    def as_json(self) -> dict[str, Any]:
        return {"key": self.key, "old": self.old, "new": self.new, "gain": asdict(self.gain)}


def improvements(
    simulator: Simulator, rule: Rule, dialogs: int, seed: int, progress: Progress = quiet
) -> list[Improvement]:
    """List the changes whose gain's interval lies above 0, largest first, and at most one for each key."""
    candidates = list(_changes(simulator.task, rule))
    best: dict[str, tuple[float, RuleChange]] = {}
    for number, change in enumerate(candidates):
        progress("Trying changes to the rule", number / len(candidates))
        player = simulator.player(Strategy(name="", rule=change.rule))
        reward = believed_reward(simulator, player, _SCREENING, derived_seed(seed, "changes"))
        if change.key not in best or reward > best[change.key][0]:
            best[change.key] = reward, change
    finalists = [change for _, change in sorted(best.values(), key=lambda each: -each[0])[:_FINALISTS]]
    rules = [rule, *(change.rule for change in finalists)]
    players = [simulator.player(Strategy(name="", rule=each)) for each in rules]
    losses = compare(simulator.run(players, dialogs, seed), dialogs, progress).differences
    found = [
        Improvement(**vars(change), gain=Estimate(-loss.reward.mean, -loss.reward.high, -loss.reward.low))
        for change, loss in zip(finalists, losses, strict=True)
    ]
    return sorted((each for each in found if each.gain.low > 0), key=lambda each: -each.gain.mean)


def _changes(task: Task, rule: Rule) -> Iterator[RuleChange]:
    for key, new in other_habits(task, rule).items():
        yield RuleChange(key, _text(getattr(rule, key)), _text(new), rule.model_copy(update={key: new}))
    groups = {f"slots.{name}.": [name] for name in task.slots}
    if len(groups) > 1:
        groups["every slot's "] = list(task.slots)
    for prefix, names in groups.items():
        for key, grid in setting_grids(task, rule).items():
            olds = list(dict.fromkeys(getattr(slot_rule(rule, name), key) for name in names))
            old = " or ".join(map(_text, olds))
            # A threshold is tried as it will be printed, since that is what the user will write.
            for new in (float(_text(each)) if isinstance(each, float) else each for each in grid):
                if olds != [new]:
                    yield RuleChange(prefix + key, old, _text(new), with_slot_setting(rule, names, key, new))


def _text(setting: Any) -> str:
    """Write a setting as a rule file does."""
    if setting is None:
        return "never"
    return f"{setting:.3g}" if isinstance(setting, float) else str(setting).lower()

"""A rule on the recognizer's score and counts of tries: in words, and as a rule file."""

import math
from typing import Any

import yaml

from sayagain.evaluation.rule_settings import slot_rule
from sayagain.evaluation.scores import Scores
from sayagain.inputs.text import count_of
from sayagain.learning.train import Baseline, Training
from sayagain.policy.strategy import Rule, SlotRule, threshold_number
from sayagain.report.figures import number, scaled, score_text, series
from sayagain.report.page import Block, Bullets, Code, Details, Heading, Table
from sayagain.slots.slot import Slot
from sayagain.task.save import as_comments
from sayagain.task.schema import Task

_KEYED = ", as with keys"
_HEADER = ("slot", "when a value is heard", "how to ask", "when to transfer")


def rule_blocks(training: Training) -> list[Block]:
    """Describe `tuned-bands`, which is the nearest that another platform can come to the policy."""
    task, bands = training.policy.task, training.baselines["tuned-bands"]
    rule = bands.policy.strategy.rule
    return [
        Heading("Plain rules for another platform"),
        _price(training.scores, bands),
        Table(_HEADER, _slot_rows(task, rule)),
        Bullets(_habits(task, rule)),
        Details(
            "The same as a rule file",
            [
                Code(rule_file(task, rule), "rules.yaml"),
                "Edit it, and score it with:",
                Code("sayagain evaluate TASK --policy rules.yaml --against policy.json"),
            ],
        ),
    ]


def _slot_rows(task: Task, rule: Rule) -> list[tuple[str, str, str, str]]:
    """Word the rule for each slot. Slots that are treated alike share a row."""
    groups: dict[tuple[str, str, str], list[str]] = {}
    for name, slot in task.slots.items():
        own = slot_rule(rule, name)
        words = _on_hearing(task, slot, own, rule), _asking(task, slot, own), _giving_up(task, own)
        groups.setdefault(words, []).append(name)
    return [
        ("Every slot" if len(groups) == 1 < len(names) else series(names, len(names)), *words)
        for words, names in groups.items()
    ]


def _price(ours: Scores, bands: Baseline) -> str:
    theirs, lead = bands.scores, bands.difference.reward
    cost = f"give up {number(lead)}" if lead.mean >= 0 else f"gain {number(scaled(lead, -1))}"
    return (
        "These are tuned-bands. They need only the recognizer's result, any confidence score and a count of "
        f"prompts. Against the policy they {cost} points of reward: {theirs.success.mean:.1%} success "
        "instead of "
        f"{ours.success.mean:.1%}, {theirs.wrong.mean:.1%} wrong instead of {ours.wrong.mean:.1%}, and "
        f"{theirs.turns.mean:.1f} turns instead of {ours.turns.mean:.1f}."
    )


def rule_file(task: Task, rule: Rule) -> str:
    """Write a rule file that opens with the rule in plain sentences.

    Each slot is in full, since a key left out would be taken from `default`.
    """
    sentences = _habits(task, rule)
    for names, *cells in _slot_rows(task, rule):
        sentences += ["", f"{names}:"]
        for title, cell in zip(_HEADER[1:], cells, strict=True):
            sentences += [f"  {title.capitalize()}:", *(f"    {line}." for line in cell.splitlines())]
    slots: dict[str, Any] = {
        name: slot_rule(rule, name).model_dump(exclude_defaults=True) for name in task.slots
    }
    data = rule.model_dump(include={"holds", "greet", "read_back"}) | {"slots": slots}
    return as_comments(sentences) + yaml.safe_dump(data, sort_keys=False, allow_unicode=True)


def _on_hearing(task: Task, slot: Slot, rule: SlotRule, whole: Rule) -> str:
    """Say what each band of scores leads to. As in `policy.thresholds`, the first reached decides."""
    bands = [(threshold_number(rule.accept_from), "accept")]
    if slot.must_confirm and "read_back" not in task.acts:
        bands = []
    if "ask_confirm" in task.acts:
        bands.append((threshold_number(rule.implicit_from), "confirm in passing"))
    doubt = "confirm" if "confirm" in task.acts else "accept"
    bands += [
        (-math.inf if rule.reject_below is None else rule.reject_below, doubt),
        (-math.inf, "ask again"),
    ]
    lines, above, measure = [], math.inf, "Belief" if whole.holds == "likeliest" else "Score"
    for start, act in bands:
        if start < above:
            lines.append(f"{_band(measure, start, above)}: {act}")
            above = start
    if len(lines) > 1 and measure == "Score":
        lines.append(
            f"No score{_KEYED * ('keypad' in _asking(task, slot, rule))}: {_unscored(bands[:-2], doubt)}"
        )
    if slot.must_confirm and not whole.read_back:
        lines.append("Never finish without a yes to it")
    return "\n".join(lines)


def _unscored(bands: list[tuple[float, str]], otherwise: str) -> str:
    return next((act for start, act in bands if start == -math.inf), otherwise)


def _band(measure: str, start: float, end: float) -> str:
    if start == -math.inf:
        return "Always" if end == math.inf else f"{measure} below {score_text(end)}"
    return f"{measure} {score_text(start)} " + ("or more" if end == math.inf else f"to {score_text(end)}")


def _asking(task: Task, slot: Slot, rule: SlotRule) -> str:
    if slot.optional:
        return "Never; take it if offered"
    words = "spelling" if slot.second_method == "spell" else "keypad"
    if rule.switch_after is None or not task.offers_second_method(slot):
        return "By speech"
    if rule.switch_after == 0 and not slot.is_open:
        return f"By {words} from the start"
    return f"By speech; by {words} after {count_of(max(rule.switch_after, 1), 'prompt')}"


def _giving_up(task: Task, rule: SlotRule) -> str:
    if rule.give_up_after is None:
        return f"After {task.setback_limit} prompts that get nowhere, or {task.turn_limit} turns in all"
    return f"After {count_of(rule.give_up_after, 'prompt')}, instead of asking again"


def _habits(task: Task, rule: Rule) -> list[str]:
    greets = rule.greet and "greet" in task.acts
    in_passing = any(slot_rule(rule, name).implicit_from != "never" for name in task.slots)
    return [
        text
        for text, applies in (
            ("Open with a general question, and take every value that the caller gives.", greets),
            ("Ask for the slots that are missing one at a time, in the task's order.", not task.database),
            ("Leave out a slot whose `when` is not met.", any(slot.when for slot in task.slots.values())),
            ("Ask next for the slot that best narrows the matches, until few are left.", task.database),
            ("If nothing matches, confirm the value to blame, then offer to drop it.", task.database),
            (
                "Accept a value once the caller says yes to it. Questions and checks both count as prompts.",
                True,
            ),
            ("Confirm outright after two tries in passing, or if nothing is left to ask.", in_passing),
            ("Never offer a value that the caller has refused twice.", rule.holds != "last_not_refused"),
            ("Never offer a value again that the caller has refused.", rule.holds == "last_not_refused"),
            (
                "At the end, read everything back. After a no, confirm the values one by one.",
                rule.read_back and "read_back" in task.acts,
            ),
        )
        if applies
    ]

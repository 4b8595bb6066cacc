"""Where calls go wrong, and what to try."""

from sayagain.evaluation.analysis import Analysis
from sayagain.evaluation.changes import Gain, Renaming, TaskChange
from sayagain.evaluation.trouble import SlotTrouble
from sayagain.report.figures import number, percent, precise, scaled, share
from sayagain.report.page import Block, Heading, Note, PageSection, Table
from sayagain.report.plain_rules import prompts

_CALLS = 10_000
_GAIN_HEADER = (f"calls saved in {_CALLS:,}", "raises reward?")


def trouble_section(analysis: Analysis) -> PageSection:
    blocks: list[Block] = [Heading("By slot"), *_by_slot(analysis.slots, analysis.calls)]
    blocks += [Heading("Changes to try"), *_changes(analysis.changes)]
    if analysis.renamings:
        blocks += [Heading("By value"), *_by_value(analysis.renamings)]
    return PageSection("Where calls go wrong", blocks)


def _by_slot(slots: list[SlotTrouble], calls: int) -> list[Block]:
    failed = sum(each.failed.mean for each in slots)
    if not failed:
        return [f"All {calls:,} simulated calls succeeded."]
    header = (
        "slot",
        "calls failed",
        "wrong",
        "transferred",
        "abandoned",
        "value not listed",
        "first try misheard",
    )
    rows = [
        (
            each.slot,
            percent(each.failed),
            *(f"{part:.2%}" for part in (each.wrong, each.transferred, each.abandoned, each.unlisted)),
            f"{each.misheard:.0%}",
        )
        for each in slots
    ]
    return [
        f"{share(failed)} of calls fail.",
        Table(header, rows),
        Note(
            f"Shares of {calls:,} simulated calls. A failed call counts at the slot that was wrong or where "
            "it broke off. “Value not listed” is the part of those failures in which the caller wanted "
            "something that the list lacks or, for a name or the like, that the recognizer never gets."
        ),
    ]


def _changes(changes: list[TaskChange]) -> list[Block]:
    method = "Each change was simulated alone, on the same callers with and without it, with no new training."
    if any(change.kind in ("spell", "keypad") for change in changes):
        method += (
            " The policy cannot use an action that the task leaves out, so that was tried on the rule "
            "tuned-belief. Add the key and train again for the policy's own gain."
        )
    rows = [
        (
            change.slot or "all lists",
            _advice(change),
            number(change.gain.seconds, signed=True),
            *_gain(change.gain),
        )
        for change in changes
    ]
    return [Table(("slot", "change", "seconds added", "reward gained", *_GAIN_HEADER), rows), Note(method)]


def _advice(change: TaskChange) -> str:
    when = f"After {prompts(change.after)} about it"
    return {
        "spell": f"{when}, ask for spelling instead of asking again. Give the slot `spell: true`.",
        "keypad": f"{when}, ask for keys instead of asking again. Give the slot `keypad: true`.",
        "halve errors": "Improve its recognition, as with phrase hints. This is the gain if its odds of "
        "error halve.",
        "complete lists": "Add the values that callers ask for and the lists lack. This is the gain if none "
        "is missing.",
    }[change.kind]


def _by_value(renamings: list[Renaming]) -> list[Block]:
    rows = [
        (
            f"{each.value.value}\n{each.value.slot}, {share(each.wanted)} of calls",
            _new_name(each),
            percent(scaled(each.failed, 1 / each.wanted)),
            *_gain(each.gain, each.wanted),
        )
        for each in renamings
    ]
    return [
        "In the slots that fail most, these values are the likeliest to cost calls by how they sound.",
        Table(("value", "change", "its callers who fail on it", "reward they gain", *_GAIN_HEADER), rows),
        Note(
            "A gain counts only the callers who want this value in this slot. It supposes that they all use "
            "the new name, and that it is as easy to hear as the easiest tenth of the list. Check a name "
            "with sayagain confusions."
        ),
    ]


def _new_name(renaming: Renaming) -> str:
    value, advice = renaming.value, "Rename it, or prompt for a synonym."
    if value.rival is None:
        return advice
    relation = "Sounds the same as" if value.is_homophone else "Its likeliest mishearing is"
    return f"{relation} “{value.rival}”. {advice}"


def _gain(gain: Gain, callers: float = 1.0) -> tuple[str, str, str]:
    """Write a gain's cells. The reward is among the share of `callers` that the change is about."""
    helps = "yes" if gain.reward.low > 0 else "no" if gain.reward.high < 0 else "unclear"
    reward, saved = scaled(gain.reward, 1 / callers), scaled(gain.success, _CALLS)
    return precise(reward, signed=True), precise(saved, signed=True), helps

"""Changes to a rule as text, the same in the terminal and on a page."""

from collections.abc import Sequence

from sayagain.learning.improving import Improvement
from sayagain.report.figures import number
from sayagain.report.page import Code, Details, PageSection, Table
from sayagain.report.plain_rules import rule_file
from sayagain.task.schema import Task

CHANGES_HEADER = ("setting", "now", "change to", "gain in reward")


def changes_lead(changes: Sequence[Improvement]) -> str:
    if not changes:
        return "No single change to the current rule gave a clear gain."
    return "The changes to the current rule that gain most, each made alone. Gains do not add up."


def rule_changes_sections(task: Task, changes: Sequence[Improvement] | None) -> list[PageSection]:
    if changes is None:
        return []
    tables = [Table(CHANGES_HEADER, change_rows(changes))] if changes else []
    files = [
        Details(
            f"The rule file with {each.key} at {each.new}", [Code(rule_file(task, each.rule), "rules.yaml")]
        )
        for each in changes
    ]
    return [PageSection("Changes to the current rule", [changes_lead(changes), *tables, *files])]


def change_rows(changes: Sequence[Improvement]) -> list[list[str]]:
    return [[each.key, each.old, each.new, number(each.gain, 2, signed=True)] for each in changes]

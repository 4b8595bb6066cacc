"""Where calls go wrong, by slot."""

from sayagain.evaluation.trouble import SlotTrouble
from sayagain.report.figures import percent, share
from sayagain.report.page import Note, PageSection, Table
from sayagain.task.schema import Task
from sayagain.task.settings import measurements

_TITLE = "Where calls go wrong"
_HEADER = (
    "slot",
    "calls failed",
    "wrong",
    "transferred",
    "abandoned",
    "value not listed",
    "first try misheard",
)


def trouble_section(task: Task, slots: list[SlotTrouble], calls: int) -> PageSection:
    """Tabulate the failures of `slots`, which has the worst first."""
    failed = sum(each.failed.mean for each in slots)
    if not failed:
        return PageSection(_TITLE, [f"All {calls:,} simulated calls succeeded."])
    rows = [
        (
            each.slot,
            percent(each.failed),
            *(f"{part:.2%}" for part in (each.wrong, each.transferred, each.abandoned, each.unlisted)),
            f"{each.misheard:.0%}",
        )
        for each in slots
    ]
    source = "measurement" if "user.unlisted" in measurements(task) else "assumption"
    method = (
        f"Shares of {calls:,} simulated calls. A failed call counts at the slot that was wrong or where it "
        "broke off. “Value not listed” is the part of those failures in which the caller wanted something "
        "that the list lacks or, for a name or the like, that the recognizer never gets. For lists it rests "
        f"on the {source} that {share(task.user.unlisted)} of callers do (user.unlisted); set that to 0 if "
        "yours are complete."
    )
    lead = f"{share(failed)} of calls fail, most often at {slots[0].slot}."
    return PageSection(_TITLE, [lead, Table(_HEADER, rows), Note(method)])

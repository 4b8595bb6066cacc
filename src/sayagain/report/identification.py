"""How well callers are identified, in words and as a table."""

from sayagain.evaluation.identification import IdentityRates
from sayagain.evaluation.scores import Estimate
from sayagain.learning.train import Training
from sayagain.report.figures import number
from sayagain.report.page import Note, PageSection, Table

IDENTITY_HEADER = ("identifying the caller", "rate", "95% interval")


def identity_rows(rates: IdentityRates) -> list[list[str]]:
    def row(title: str, rate: Estimate) -> list[str]:
        return [title, f"{rate.mean:.1%}", f"{rate.low:.1%} to {rate.high:.1%}"]

    return [
        row("found", rates.found),
        row("wrong matches", rates.wrong_matches),
        row("strangers let in", rates.strangers_let_in),
    ]


def identity_note(training: Training) -> str:
    """Say where the rates come from, or why there are none. A task that identifies nobody gets ""."""
    if training.policy.task.identify is None:
        return ""
    caution = (
        "The other figures are for callers who give every slot, as new ones do. Knowing a name and a date of "
        "birth is weak proof of identity: a relative or anybody with stolen details will be let in."
    )
    if (rates := training.identification) is None:
        return f"Give `identify` a `file` of people to see how often callers are found or mistaken. {caution}"
    return (
        f"From {rates.calls} simulated calls by people in a file of {rates.people:,}, who took "
        f"{number(rates.turns)} turns, and {rates.calls} by people left out of it. {caution}"
    )


def identity_sections(training: Training) -> list[PageSection]:
    if not (note := identity_note(training)):
        return []
    rates = training.identification
    tables = [Table(IDENTITY_HEADER, identity_rows(rates))] if rates else []
    return [PageSection("Identifying the caller", [*tables, Note(note)])]

"""Simulated calls, turn by turn."""

from sayagain.evaluation.paths import Sample
from sayagain.inputs.text import count_of
from sayagain.report.faults import faults_in
from sayagain.report.page import Block, Details, Note, PageSection, Table
from sayagain.report.transcript import reply_text, said_text, value_text, values_text
from sayagain.simulation.conversation import Exchange

_TITLES = {
    "typical": "A typical success",
    "long": "A success that took more work",
    "wrong": "A wrong value",
    "abandoned": "The caller hangs up",
    "transferred": "A transfer",
}
_OPEN = ("typical", "wrong")
_LONGEST_OPEN = 12
_WORTH_SHOWING = 0.02


def samples_section(samples: list[Sample]) -> PageSection:
    return PageSection(
        "Sample calls",
        [
            *map(_call, samples),
            Note(
                "Each is of median length for its outcome, except the longer success (90th percentile). "
                "Simulated callers say values, not sentences, and sometimes say yes to a wrong one. Figures "
                "in brackets are the recognizer's scores. A belief is how sure the agent is of a value."
            ),
        ],
    )


def _call(sample: Sample) -> Details:
    conversation = sample.conversation
    call, goal = conversation.caller.call, conversation.caller.goal
    rows = [
        (
            f"{turn}. {each.prompt}\n{each.reason}",
            said_text(each.said, "\n"),
            reply_text(each.heard, "\n"),
            _beliefs(each),
        )
        for turn, each in enumerate(conversation.exchanges, 1)
    ]
    rows.append((f"{call.prompt.text}\n{call.reason}", "", "", ""))
    blocks: list[Block] = [
        f"The caller wants {values_text(goal)}.",
        Table(
            ("agent, and its reason", "caller said", "heard", "belief afterwards"),
            rows,
            faults=faults_in(conversation),
        ),
    ]
    if sample.kind == "wrong":
        taken = call.unmasked_record().values
        wrong = {name: value for name, value in taken.items() if value != goal[name]}
        blocks.append(f"The agent finished with {values_text(wrong or taken)}.")
    turns = len(conversation.exchanges)
    return Details(
        f"{_TITLES[sample.kind]}: {count_of(turns, 'turn')}, reward {conversation.result.reward:.0f}",
        blocks,
        is_open=sample.kind in _OPEN and turns <= _LONGEST_OPEN,
    )


def _beliefs(exchange: Exchange) -> str:
    """Write the beliefs about the slots that the turn touched."""
    move, lines = exchange.move, []
    touched = {*move.asks, *move.reads, *(mention.slot for mention in exchange.heard.mentions)}
    for name, candidates in (exchange.beliefs or {}).items():
        likely = [
            f"{value_text(value)} {'>' * (chance > 0.999)}{min(chance, 0.999):.1%}"
            for value, chance in candidates[:2]
            if chance >= _WORTH_SHOWING
        ]
        if name in touched and likely:
            lines.append(f"{name}: {', '.join(likely)}")
    return "\n".join(lines)

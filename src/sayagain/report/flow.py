"""The strategy as a flow chart: the steps that a slot goes through, and how often each path is taken."""

from collections import Counter
from collections.abc import Sequence

from sayagain.evaluation.paths import ACCEPTED, START, UNUSED, Flow, Path
from sayagain.report.graph import Edge, Graph, Node
from sayagain.report.page import Block, Details, Note, Table

_STARTS = {START: "Start", "greet": "Open greeting"}
_ENDS = {ACCEPTED: "Accept", UNUSED: "Not needed", "transferred": "Transfer", "abandoned": "Caller hangs up"}
_STEPS = {
    **_STARTS,
    "ask": "Ask",
    "spell": "Ask to spell",
    "keypad": "Ask for keys",
    "choose": "Offer two values",
    "confirm": "Confirm",
    "ask_confirm": "Confirm in passing",
    "ground": "Restate",
    "relax": "Offer to drop it",
    "read_back": "Read all back",
    **_ENDS,
}
_MOST_PATHS = 13
_RAREST = 0.015
"""A path is left out of the chart if it is taken less often than this for each value collected."""
_USUAL_EXIT, _FEWEST_SEEN = 0.2, 4
_MOSTLY = 0.8


def flow_blocks(flow: Flow) -> list[Block]:
    slots = list(flow.certainties)
    certainty = "the value's usual score" if flow.by_score else "how sure the agent then is of the value"
    blocks: list[Block] = [
        "Follow one slot from the top. Each arrow gives the share of the cases that leave its box this way, "
        f"and {certainty}. Thicker arrows are taken more often. “Again” is the share that repeat the step.",
        _chart(flow, slots, "What happens to a slot" if len(slots) > 1 else f"What happens to {slots[0]}"),
        Note(
            f"Counted in {flow.calls:,} simulated calls. Rare paths are left out, so shares may not add up. "
            "A range covers four cases in five. To confirm in passing is to say a value back while asking "
            "for the next."
        ),
        Details("Every path, as a table", [_table(flow, slots)]),
    ]
    if len(slots) > 1:
        charts = [Details(slot, [_chart(flow, [slot], f"What happens to {slot}")]) for slot in slots]
        blocks.append(Details("The chart for each slot", charts))
    return blocks


def _chart(flow: Flow, slots: Sequence[str], title: str) -> Graph:
    paths, values = flow.paths(slots), flow.calls * len(slots)
    leaving, shown = _leaving(paths), _main_paths(paths, values)
    steps = {step for path in shown for step in (path.source, path.target)}
    labels = {
        path: f"{path.count / leaving[path.source]:.0%}\n{_condition(path, flow.by_score)}" for path in shown
    }
    # Graphviz runs other arrows through a loop and its label, so a repeat goes inside its box.
    repeats = {path.source: f"again {labels[path]}" for path in shown if path.source == path.target}
    nodes = [
        Node(name, repeats.get(step, ""), "start" if step in _STARTS else "end" if step in _ENDS else "step")
        for step, name in _STEPS.items()
        if step in steps
    ]
    edges = [
        Edge(_STEPS[path.source], _STEPS[path.target], labels[path], path.count / paths[0].count)
        for path in shown
        if path.source != path.target
    ]
    return Graph(title, nodes, edges)


def _table(flow: Flow, slots: Sequence[str]) -> Table:
    paths, order = flow.paths(slots), list(_STEPS)
    leaving = _leaving(paths)
    return Table(
        ("from", "to", "share", "times in 100 calls", "usually when"),
        [
            (
                _STEPS[path.source],
                _STEPS[path.target],
                f"{path.count / leaving[path.source]:.1%}",
                f"{100 * path.count / flow.calls:.1f}",
                _condition(path, flow.by_score),
            )
            for path in sorted(paths, key=lambda path: order.index(path.source))
        ],
    )


def _leaving(paths: list[Path]) -> Counter[str]:
    counts = Counter[str]()
    for path in paths:
        counts[path.source] += path.count
    return counts


def _main_paths(paths: list[Path], values: int) -> list[Path]:
    """Choose the paths to draw, beginning with the commonest.

    Each step shown then gets its usual ways out, and at least one way in and one out.
    """
    shown = [path for path in paths[:_MOST_PATHS] if path.count >= _RAREST * values]
    onward = [path for path in paths if path.source != path.target]
    leaving = _leaving(paths)
    usual = [path for path in paths if path.count >= max(_USUAL_EXIT * leaving[path.source], _FEWEST_SEEN)]
    while True:
        steps = {step for path in shown for step in (path.source, path.target)}
        no_exit = steps - {path.source for path in onward if path in shown}
        no_entry = steps - {path.target for path in onward if path in shown}
        needed = [path for path in usual if path.source in steps and path not in shown]
        needed += [path for path in onward if path.source in no_exit or path.target in no_entry]
        if not needed:
            return shown
        shown.append(needed[0])


def _condition(path: Path, by_score: bool) -> str:
    if path.empty >= _MOSTLY:
        return "" if path.source == START else "no value"
    if path.certainties is None:
        return "no score"
    if by_score:
        low, high = (f"{each:.2f}" for each in path.certainties)
        span, most = f"score {low}–{high}" if low != high else f"score {low}", f"score {high}"
    else:
        low, high = (f"{min(each, 0.99) * 100:.0f}" for each in path.certainties)
        most = f"{high}% sure" if high != "0" else "0.5% sure"
        span = "99%+ sure" if low == "99" else most if low == high != "0" else f"{low}–{most}"
    return f"no value, or up to {most}" if path.empty > 1 - _MOSTLY else span

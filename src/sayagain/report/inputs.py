"""Which inputs were measured, and which are assumed."""

from collections.abc import Sequence

from sayagain.fitting.provenance import Input, inputs
from sayagain.report.figures import series
from sayagain.report.page import Details, Table
from sayagain.task.schema import Task


def basis(inputs: Sequence[Input]) -> str:
    """Say whether the figures rest on measurements or on assumptions."""
    sources = sorted({source for each in inputs if each.measured for source in each.source.split(" and ")})
    if not sources:
        return (
            "Every input is assumed and none measured, so these are predictions. "
            "Measure the inputs from your logs with sayagain fit."
        )
    measured = sum(each.measured for each in inputs)
    rest = f"; the other {len(inputs) - measured} are assumed" if measured < len(inputs) else ""
    return f"{measured} of {len(inputs)} inputs were measured, from {series(sources)}{rest}."


def inputs_block(task: Task) -> Details:
    listed = inputs(task)
    rows = [
        (each.name, each.value, f"{'measured' if each.measured else 'assumed'}: {each.source}")
        for each in sorted(listed, key=lambda each: not each.measured)
    ]
    measured = sum(each.measured for each in listed)
    return Details(
        f"Inputs: {measured} measured, {len(listed) - measured} assumed",
        [Table(("key in the task file", "value", "source"), rows)],
    )

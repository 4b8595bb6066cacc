"""`sayagain monitor`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sayagain.cli.options import JsonOption, PolicyArgument, SeedOption

if TYPE_CHECKING:
    from sayagain.evaluation.monitoring import FigureComparison, Monitoring
    from sayagain.evaluation.scores import Estimate


def monitor(
    policy: PolicyArgument,
    logs: Annotated[list[Path], typer.Argument(metavar="LOG...", help="Call logs, oldest first.")],
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Compare logged calls with what the policy predicts."""
    from sayagain.cli.terminal import print_json, progress_bar, say
    from sayagain.evaluation.monitoring import monitor as monitor_calls

    with progress_bar() as progress:
        result = monitor_calls(policy, logs, seed=seed, progress=progress)
    refit = shlex.join(["sayagain", "fit", policy, *map(str, logs), "-o", "fitted.yaml"])
    if as_json:
        print_json(result.as_json() | {"refit": refit})
        return
    say(_verdict(result), "bold")
    for remark in result.remarks:
        say(f"  {remark}.")
    _show_tables(result)
    say("\nCounts are for a call in which the slot came up, with 95% intervals. Predictions are simulated.")
    say(f"To refit:\n  {refit}\n  sayagain train fitted.yaml -o refitted")


def _verdict(result: "Monitoring") -> str:
    from sayagain.evaluation.monitoring import FEWEST_CALLS

    calls = f"{result.calls:,} call{'s' * (result.calls != 1)}"
    if all(each.verdict == "not tested" for each in result.comparisons):
        return f"No verdict on {calls}: that needs {FEWEST_CALLS}."
    if not result.drifted:
        return f"No drift in {calls}."
    sides = {
        side: [_label(each) for each in result.comparisons if each.verdict == side]
        for side in ("worse", "better")
    }
    findings = (
        f"{side.capitalize()} than predicted: {', '.join(names)}." for side, names in sides.items() if names
    )
    return " ".join([f"Drift in {calls}.", *findings])


def _show_tables(result: "Monitoring") -> None:
    from sayagain.cli.terminal import print_table, say
    from sayagain.evaluation.tallies import OF_A_CALL

    say()
    print_table(
        ["", "Logged", "Predicted", ""],
        [
            [
                _label(each),
                *(_text(each.figure, estimate) for estimate in (each.observed, each.predicted)),
                "" if each.verdict in ("as predicted", "no worse") else each.verdict,
            ]
            for each in result.comparisons
        ],
    )
    if result.policies:
        say()
        print_table(
            ["Policy", "Calls", *map(str.capitalize, OF_A_CALL)],
            [
                [
                    arm.policy + " (this one)" * arm.is_monitored,
                    f"{arm.calls:,}",
                    *(_text(name, getattr(arm, name)) for name in OF_A_CALL),
                ]
                for arm in result.policies
            ],
        )
    if result.not_understood:
        say()
        print_table(
            ["Not understood", "Asked about", "Times"],
            [[each.text, each.about, f"{each.count:,}"] for each in result.not_understood],
        )


def _label(comparison: "FigureComparison") -> str:
    return f"{comparison.slot} {comparison.figure}" if comparison.slot else comparison.figure


def _text(figure: str, estimate: "Estimate") -> str:
    from sayagain.evaluation.tallies import OUTCOMES

    return format(estimate, ".1%" if figure in OUTCOMES else ".2f")

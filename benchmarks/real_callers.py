"""Real callers' names, postcodes and birth dates, on speakers that nothing was fitted to.

python benchmarks/real_callers.py ../shared [ITEM ...]

The calls are played by the shared folder's `tools/callers.py`. This fits on two thirds of its speakers, from
whom the built-in edit model also comes, scores the other third, and adds 95% intervals over calls.
"""

import argparse
import runpy
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from evi import calls_in, is_held_out

import sayagain
from sayagain.evaluation.scores import Z95, share_interval

ITEMS = ("listed_name", "listed_postcode", "birth_date", "name", "postcode")
MARGINS = (0.05, 0.1, 0.15, 0.2, 0.3, 9)
ASKING = "holds: likeliest\ndefault: {reject_below: 1, accept_from: never, give_up_after: never}\n"

Tool = dict[str, Any]
Calls = list[dict[str, Any]]


def share(outcomes: np.ndarray) -> str:
    found = share_interval(int(outcomes.sum()), len(outcomes))
    return f"{found.mean:.1%} ({found.low:.1%} to {found.high:.1%})"


def mean(figures: np.ndarray) -> str:
    return f"{figures.mean():.1f} ± {Z95 * figures.std(ddof=1) / len(figures) ** 0.5:.1f}"


def losses(rows: np.ndarray) -> np.ndarray:
    right, wrong, turns = rows.T
    return 100 - 100 * (right - wrong) + turns


def report_beliefs(tool: Tool, policy: sayagain.Policy, slot: str, calls: Calls) -> None:
    tops = []
    for each in calls:
        call = policy.start(today=tool["TODAY"])
        for n_best in each["attempts"][slot]:
            call.hear(n_best)
            value, chance = next(iter(call.beliefs[slot]), (None, 0.0))
            tops.append((value == each["truth"][slot], chance))
    right, chance = np.array(tops).T
    gaps = np.bincount((chance * 10).astype(int).clip(max=9), right - chance)
    print(f"  right after one attempt {share(right[::3])}, and after three {share(right[2::3])}")
    print(f"  sure and wrong {share((chance[2::3] >= 0.9) & (right[2::3] == 0))}")
    print(f"  calibration error {np.abs(gaps).sum() / len(right):.3f}")


def report(tool: Tool, item: str, seen: Calls, unseen: Calls, folder: Path) -> None:
    slot, task = item.removeprefix("listed_"), tool["task_for"](item)
    ready_made = sayagain.policy_for(task)
    tool["write_transcripts"](folder / "calls.jsonl", seen, [slot])
    fitted = sayagain.fit(ready_made.task, folder / "calls.jsonl").task
    (folder / "asking.yaml").write_text(ASKING, encoding="utf-8")
    print(f"{item}, {len(unseen)} calls")
    report_beliefs(tool, sayagain.evaluate(fitted, folder / "asking.yaml", dialogs=1).policy, slot, unseen)

    training = sayagain.train(fitted, dialogs=20_000)
    agents = {
        "fitted and trained": (tool["by_policy"], training.policy),
        "ready-made, with no fit": (tool["by_policy"], ready_made),
        "always-confirm": (tool["by_policy"], training.baselines["always-confirm"].policy),
    }
    if slot != item:

        def loss_on_seen(margin: float) -> float:
            return losses(np.array(tool["outcomes"](tool["by_nearest"], margin, slot, seen))).mean()

        agents["nearest by edit distance"] = tool["by_nearest"], min(MARGINS, key=loss_on_seen)
    rows = {name: np.array(tool["outcomes"](*agent, slot, unseen)) for name, agent in agents.items()}
    for name, own in rows.items():
        behind = losses(own) - losses(rows["fitted and trained"])
        print(
            f"  {name}: loss {mean(losses(own))}, behind ours by {mean(behind)}; right {share(own[:, 0])}, "
            f"wrong {share(own[:, 1])}, {own[:, 2].mean():.2f} turns"
        )
    print(f"  success predicted {training.scores.success.mean:.1%}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("items", nargs="*", default=ITEMS)
    arguments = parser.parse_args()
    tool, calls = (
        runpy.run_path(arguments.shared / "tools/callers.py"),
        calls_in(arguments.shared / "data/evi"),
    )
    seen, unseen = (
        [call for call in calls if is_held_out(call["speaker"]) == side] for side in (False, True)
    )
    for item in arguments.items:
        with tempfile.TemporaryDirectory() as folder:
            report(tool, item, seen, unseen, Path(folder))


if __name__ == "__main__":
    main()

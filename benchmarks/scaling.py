"""Time and memory with ten times the values, slots or dialogs. `search.py` does the same for records.

python benchmarks/scaling.py ../shared
"""

import argparse
import json
from pathlib import Path
from tempfile import TemporaryDirectory

from commands import sayagain


def write_form(path: Path, lists: list[list[str]]) -> Path:
    slots = {f"slot {number}": {"values": values} for number, values in enumerate(lists)}
    path.write_text(json.dumps({"slots": slots, "asr": {"error_rate": 0.2, "confidence": True}}))
    return path


def report_training(label: str, task: Path) -> None:
    policy = task.with_name("policy.json")
    trained = sayagain("train", task, "-o", task.parent)
    options = "--policy", policy, "--workers", 1, "--json"
    alone = json.loads(sayagain("evaluate", task, *options).output)
    gain = json.loads(sayagain("evaluate", task, *options, "--against", "tuned-belief").output)["difference"][
        "reward"
    ]
    turns = alone["dialogs"] * alone["turns"]["mean"]
    print(
        f"{label}: train {trained}; {1e9 * alone['elapsed'] / turns:.0f} ns a turn; "
        f"{gain['mean']:+.1f} ± {gain['high'] - gain['mean']:.1f} over tuned-belief"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    shared = parser.parse_args().shared
    names = [line.split()[0] for line in (shared / "data/us_names/dist.all.last").read_text().splitlines()]
    with TemporaryDirectory() as folder:
        task = Path(folder, "task.json")
        for count in (500, 5_000, 50_000):
            report_training(f"2 slots of {count:,} values", write_form(task, [names[:count]] * 2))
        for count in (2, 20):
            lists = [names[50 * slot : 50 * slot + 50] for slot in range(count)]
            report_training(f"{count} slots of 50 values", write_form(task, lists))
    for dialogs in (100_000, 1_000_000, 10_000_000):
        run = sayagain(
            "evaluate", shared / "reference/form.yaml", "--policy", "read-back", "--dialogs", dialogs
        )
        print(f"{dialogs:,} dialogs: {run}")


if __name__ == "__main__":
    main()

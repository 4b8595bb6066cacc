"""What spelling adds on the 5,000 commonest surnames, with their frequencies. Simulated.

python benchmarks/surnames.py ../shared
"""

import argparse
from pathlib import Path

import sayagain
from sayagain.task.schema import FORM_ACTS, Task

NAMES = 5000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--scores", action="store_true", help="the recognizer gives scores")
    arguments = parser.parse_args()
    lines = (arguments.shared / "data/us_names/dist.all.last").read_text().splitlines()[:NAMES]
    values = [{"value": name.title(), "weight": float(share)} for name, share, *_ in map(str.split, lines)]
    failures = []
    for actions in (FORM_ACTS, (*FORM_ACTS, "spell")):
        task = Task.model_validate(
            {
                "slots": {"surname": {"values": values}},
                "actions": actions,
                "asr": {"confidence": arguments.scores},
            }
        )
        scores = sayagain.train(task).scores
        failures.append(1 - scores.success.mean)
        print(
            f"{'with' if 'spell' in actions else 'without'} spell: {failures[-1]:.2%} do not succeed "
            f"({1 - scores.success.high:.2%} to {1 - scores.success.low:.2%}), "
            f"wrong {scores.wrong.mean:.2%}, {scores.turns.mean:.2f} turns, {scores.duration.mean:.1f} s, "
            f"{scores.acts['spell']:.2f} spellings"
        )
    print(f"ratio {failures[1] / failures[0]:.2f}; {task.user.unlisted:.0%} of callers have an unlisted name")


if __name__ == "__main__":
    main()

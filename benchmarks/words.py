"""How often calls succeed when simulated callers speak sentences, in English and in French.

python benchmarks/words.py
"""

import argparse
from pathlib import Path

import sayagain
from sayagain.simulation.words import WordLine

TASKS = "trains", Path(__file__).parents[1] / "tests/runtime/voyage.yaml"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dialogs", type=int, default=1000)
    dialogs = parser.parse_args().dialogs
    for task in map(sayagain.load_task, TASKS):
        policy = sayagain.train(task, dialogs=1000).policy
        listed = task.model_copy(update={"user": task.user.model_copy(update={"unlisted": 0.0})})
        for setting, callers, errors in [
            ("no errors, every wish listed", listed, False),
            ("no errors", task, False),
            ("with errors", task, True),
        ]:
            success = sayagain.evaluate(
                callers, policy, line=WordLine(errors), dialogs=dialogs, seed=1
            ).success
            print(f"{task.name}, {setting}: {success.mean:.1%} ({success.low:.1%} to {success.high:.1%})")


if __name__ == "__main__":
    main()

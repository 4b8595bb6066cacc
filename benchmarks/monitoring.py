"""How often `monitor` flags simulated calls whose error rate has doubled, and calls where it has not.

python benchmarks/monitoring.py [TASK ...] [--calls 2000] [--seeds 20]

The calls go through the live loop into a log. The prediction comes from the compiled loop, with other
callers.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import sayagain
from sayagain.runtime.log import replace_log
from sayagain.task.settings import with_settings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", default=["trains"])
    parser.add_argument("--calls", type=int, default=2000)
    parser.add_argument("--seeds", type=int, default=20)
    arguments = parser.parse_args()
    for name in arguments.tasks:
        policy = sayagain.policy_for(name)
        for factor in (2, 1):
            world = with_settings(policy.task, {"asr.error_rate": factor * policy.task.asr.error_rate})
            flagged = 0
            for seed in range(1, arguments.seeds + 1):
                with TemporaryDirectory() as folder:
                    calls = sayagain.simulate(world, policy, dialogs=arguments.calls, seed=seed)
                    replace_log(log := Path(folder, "calls.jsonl"), calls)
                    flagged += sayagain.monitor(policy, log, seed=seed).drifted
            print(f"{name}, {factor} times the errors: flagged in {flagged} of {arguments.seeds} seeds")


if __name__ == "__main__":
    main()

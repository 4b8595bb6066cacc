"""Steps a second of the Gymnasium environments on one core, as medians of five.

python benchmarks/environment.py [TASK]
"""

import sys
import time
from statistics import median

import gymnasium
import numpy as np
from tasks import form

import sayagain
from sayagain.task.load import task_from

STEPS = 200


def steps_a_second(task, calls):
    """Actions are drawn from the mask, rarely `transfer`. Drawing is not timed; resets are not counted."""
    envs, random = gymnasium.make_vec("sayagain/Dialog-v0", calls, task=task), np.random.default_rng(0)
    eagerness = np.array([0.5 if name == "transfer" else 1.0 for name in envs.action_names])
    _, info = envs.reset(seed=0)
    rates = []
    for _ in range(5):
        spent, resets = 0.0, 0
        for _ in range(STEPS):
            masks = info["action_mask"]
            actions = (random.random(masks.shape) * masks * eagerness).argmax(axis=1)
            started = time.process_time()
            _, _, terminated, truncated, info = envs.step(actions)
            spent += time.process_time() - started
            resets += np.count_nonzero(terminated | truncated)
        rates.append((STEPS * calls - resets) / spent)
    return median(rates)


def main():
    task = sayagain.load_task(sys.argv[1]) if len(sys.argv) > 1 else task_from(form())
    for calls in (1, 1024):
        print(f"{calls:>5} calls at once: {steps_a_second(task, calls):>10,.0f} steps a second")


if __name__ == "__main__":
    main()

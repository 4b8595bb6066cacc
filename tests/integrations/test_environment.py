import subprocess
import sys
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import sayagain

NAME = "sayagain/Dialog-v0"


def confirming(names):
    """`always-confirm` for the example `young`, written from the documented layout alone."""

    def policy(observations, masks):
        wanted = np.full(len(masks), names.index("finish"))
        columns = observations[:, 7:].reshape(len(masks), 2, -1)
        for slot, name in ((1, "city"), (0, "day")):
            wanted[columns[:, slot, 0] == 0] = names.index(f"ask({name})")
        for slot, name in ((1, "city"), (0, "day")):
            wanted[(columns[:, slot, 0] == 1) & (columns[:, slot, 7] == 0)] = names.index(f"confirm({name})")
        ending = np.where(masks[:, names.index("finish")], names.index("finish"), names.index("transfer"))
        for name in ("day", "city"):  # a check that was answered twice may not be put again
            is_barred = (wanted == names.index(f"confirm({name})")) & (
                masks[:, names.index(f"confirm({name})")] == 0
            )
            wanted[is_barred] = names.index(f"ask({name})")
        return np.where(masks[np.arange(len(masks)), wanted], wanted, ending)

    return policy


@pytest.mark.parametrize("imports", ["sayagain, gymnasium", "gymnasium, sayagain"])
def test_it_is_registered_in_either_order_and_imports_nothing_heavy(imports):
    light = "import sys, sayagain; assert not {'gymnasium', 'numpy'} & set(sys.modules)\n"
    code = light * imports.startswith("s") + f"import {imports}; gymnasium.spec({NAME!r})"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("task", ["young", "pharmacy", "computers"])
def test_gymnasiums_own_checks_pass_without_a_warning(task):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(gymnasium.make(NAME, task=task).unwrapped)


def test_an_illegal_action_changes_nothing_and_only_truncates():
    env = gymnasium.make(NAME, task="young")
    finish = env.unwrapped.action_names.index("finish")
    first, info = env.reset(seed=1)
    assert not info["action_mask"][finish]
    truncated = False
    while not truncated:
        observation, reward, terminated, truncated, info = env.step(finish)
        assert (observation == first).all() and info["illegal"] and reward == -1 and not terminated
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(finish)
    env.reset()
    with pytest.raises(ValueError, match="from 0 to"):
        env.step(-1)
    _, _, terminated, truncated, info = env.step(env.unwrapped.action_names.index("transfer"))
    assert terminated and not truncated and info["outcome"] == "transferred"


@pytest.mark.parametrize("task", ["pharmacy", "computers"])
def test_the_mask_is_exactly_what_is_legal(task):
    envs, random = gymnasium.make_vec(NAME, 200, task=task), np.random.default_rng(0)
    observations, info = envs.reset(seed=0)
    over = np.zeros(200, bool)
    for _ in range(100):
        masks = info["action_mask"]
        actions = (random.random(masks.shape) * (masks + 0.9)).argmax(axis=1)
        actions[::4] = random.integers(masks.shape[1], size=50)
        observations, _, terminated, truncated, info = envs.step(actions)
        assert (info["illegal"] == (masks[np.arange(200), actions] == 0) & ~over).all()
        assert observations in envs.observation_space
        over = terminated | truncated


def test_a_function_meets_the_rules_callers_and_the_vector_environment_agrees():
    envs = gymnasium.make_vec(NAME, 5000, task="young")
    policy = confirming(envs.action_names)
    scored = sayagain.evaluate("young", policy, against="always-confirm", dialogs=5000)
    assert scored.reward.mean == pytest.approx(scored.rival.reward.mean, abs=0.3)
    assert (
        scored.difference.reward.high - scored.difference.reward.low
        < (scored.reward.high - scored.reward.low) / 3
    )

    observations, info = envs.reset(seed=0)
    totals, going = np.zeros(5000), np.ones(5000, bool)
    while going.any():
        observations, rewards, terminated, _, info = envs.step(policy(observations, info["action_mask"]))
        totals += rewards * going
        going &= ~terminated
    assert totals.mean() == pytest.approx(scored.reward.mean, abs=2)


@pytest.mark.parametrize(
    ("policy", "cause"),
    [
        (lambda _, masks: masks.argmin(axis=1), "mask forbids"),
        (lambda _, masks: masks, "one whole number for each"),
        (lambda _, masks: np.full(len(masks), -1), "outside 0 to"),
    ],
)
def test_a_function_that_breaks_the_rules_is_refused(policy, cause):
    with pytest.raises(sayagain.InputError, match=cause):
        sayagain.evaluate("young", policy, dialogs=10)


def test_render_mode_may_be_given_as_none():
    assert gymnasium.make(NAME, task="young", render_mode=None).render_mode is None
    assert gymnasium.make_vec(NAME, 2, task="young", render_mode=None).render_mode is None
    with pytest.raises(ValueError, match="cannot be rendered"):
        gymnasium.make_vec(NAME, 2, task="young", render_mode="human")


def test_a_reset_mask_leaves_the_other_calls_as_they_were():
    envs, twins = (gymnasium.make_vec(NAME, 3, task="young") for _ in range(2))
    mask, asking = np.array([False, True, False]), np.full(3, envs.action_names.index("ask(day)"))
    with pytest.raises(gymnasium.error.ResetNeeded):
        envs.reset(options={"reset_mask": mask})
    first, _ = envs.reset(seed=0)
    twins.reset(seed=0)
    before, _ = envs.step(asking)[0], twins.step(asking)
    after, info = envs.reset(options={"reset_mask": mask})
    assert (after[~mask] == before[~mask]).all() and (after[1] == first[1]).all() and (after != before).any()
    assert (info["_action_mask"] == mask).all()
    assert (envs.step(asking)[0][~mask] == twins.step(asking)[0][~mask]).all()
    with pytest.raises(ValueError, match="reset_mask"):
        envs.reset(options={"reset_mask": np.array([0, 1, 2])})


@pytest.mark.parametrize("state", ["belief", "levels"])
@pytest.mark.parametrize("slot", [{"values": ["Leeds", "York", "Bath"]}, {"type": "digits", "length": 4}])
def test_the_score_and_its_level_are_observed_whichever_value_is_held(state, slot):
    task = {"slots": {"x": slot}, "asr": {"error_rate": 0.2, "confidence": True}, "state": state}
    envs = gymnasium.make_vec(NAME, num_envs=500, task=task)
    envs.reset(seed=0)
    observations = envs.step(np.full(500, envs.action_names.index("ask(x)")))[0]
    held, score, level = (
        observations[:, envs.observation_names.index(f"x.{name}")] for name in ("held", "score", "level")
    )
    assert (score[held == 1] > 0).mean() > 0.8 and not score[held == 0].any()
    low, high = score[level == 0.25], score[level == 0.75]
    assert len(low) and len(high) and low.max() < high.min()

import json
import random

import pytest

import sayagain
from sayagain.task.load import task_from
from sayagain.task.save import task_yaml

TASK = {"slots": {"name": {"type": "name", "part": "last"}}}
NAMES = ["Okonkwo", "Lindqvist", "Abernathy", "Kowalczyk", "Fairweather", "Castellanos"]


def test_transcripts_give_the_error_rate_and_no_name_is_stored(tmp_path):
    rng, lost = random.Random(0), 0
    with (tmp_path / "calls.jsonl").open("w") as file:
        for _ in range(300):
            name, is_lost = rng.choice(NAMES), rng.random() < 0.4
            turn = {"agent": "What is your last name?", "caller": "I don't know" if is_lost else name}
            lost += is_lost
            print(json.dumps({"truth": {"name": name}, "turns": [turn]}), file=file)
    fitted = sayagain.fit(task_from(TASK), tmp_path / "calls.jsonl").task
    assert fitted.slots["name"].error_rate == pytest.approx(lost / 300, abs=0.03)
    assert fitted.slots["name"].lost > 0.95
    assert not any(name.lower() in task_yaml(fitted).lower() for name in NAMES)


def test_a_table_of_utterances_gives_the_same(tmp_path):
    rows = [f"{name},{name if number % 4 else 'Smith'}" for number, name in enumerate(NAMES * 50)]
    (tmp_path / "rows.csv").write_text("\n".join(["said,heard", *rows]))
    slot = sayagain.fit(task_from(TASK), tmp_path / "rows.csv").task.slots["name"]
    assert slot.error_rate == pytest.approx(0.25, abs=0.03) and slot.lost < 0.1 and slot.measured is None


def test_live_calls_are_fitted_without_their_truth(tmp_path):
    policy, log = sayagain.policy_for(TASK), sayagain.CallLog(tmp_path / "live.jsonl")
    for number, name in enumerate(NAMES * 10):
        call = policy.start(log=log)
        for turn in ["Smith", "no"] * (number % 2) + [name, "yes", "yes"]:
            if call.outcome is None:
                call.hear(turn)
    assert sayagain.fit(task_from(TASK), log.path).task.slots["name"].error_rate == pytest.approx(
        0.5, abs=0.12
    )

import csv
import json

import pytest

import sayagain
from sayagain.experiments.grid import parse_settings, varied
from sayagain.experiments.sweep import cluster, sweep
from sayagain.report.sweep_page import sweep_page

GRID = {"user.silent": [0, 0.3], "name": ["=1+1 <b>"]}
RULES = ["never-confirm", "always-confirm"]


def small(folder, **keys):
    return sweep("young", folder, GRID, **{"learners": RULES, "seeds": [3, 4], "dialogs": 300} | keys)


def test_runs_equal_evaluate_and_users_text_stays_text(tmp_path):
    result = small(tmp_path)
    with (tmp_path / "results.csv").open(encoding="utf-8-sig") as file:
        *others, last = csv.DictReader(file)
    alone = sayagain.evaluate(varied("young", {"user.silent": 0.3}), RULES[1], dialogs=300, seed=4)
    assert len(others) == 7 and float(last["reward"]) == alone.reward.mean
    assert (last["user.silent"], last["name"], last["seed"]) == ("0.3", "'=1+1 <b>", "4")
    assert "1+1 &lt;b&gt;" in sweep_page(result).html()


def test_an_interrupted_sweep_resumes_and_another_is_refused(tmp_path):
    def interrupt(stage, done):
        if done > 0.3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        small(tmp_path / "cut", progress=interrupt)
    resumed = small(tmp_path / "cut")
    assert resumed.resumed == 3 and resumed.runs == small(tmp_path / "whole").runs
    table = (tmp_path / "cut/results.csv").read_bytes()
    with pytest.raises(sayagain.InputError, match="holds other results"):
        small(tmp_path / "cut", dialogs=301)
    assert (tmp_path / "cut/results.csv").read_bytes() == table


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("asr.eror_rate=0.1", "error_rate"),
        ("asr.error_rate=0.1,2", "with asr.error_rate=2"),
        ("slots.dey.optional=true", "no slot"),
        ("name.first=a", "has no keys"),
        ("asr.error_rate", "KEY=VALUE"),
        ("actions=[ask", "check brackets"),
    ],
)
def test_a_bad_setting_is_refused_before_anything_is_written(tmp_path, setting, cause):
    with pytest.raises(sayagain.InputError, match=cause):
        sweep("young", tmp_path / "out", parse_settings([setting]), learners=RULES)
    assert not (tmp_path / "out").exists()


def test_the_command(run, tmp_path):
    printed = run("sweep", "young", "--set=actions=[ask],[ask,confirm]", "--learner=always-confirm", "--json")
    assert [each["acts"]["confirm"] > 1 for each in json.loads(printed.stdout)["runs"]] == [False, True]
    assert "<svg" in (tmp_path / "sweep/report.html").read_text()


@pytest.mark.extras
def test_two_dask_workers_give_the_local_table(tmp_path):
    from distributed import LocalCluster

    small(tmp_path / "local")
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as workers,
        cluster(workers.scheduler_address) as executor,
    ):
        small(tmp_path / "cluster", executor=executor)
    assert (tmp_path / "cluster/results.csv").read_bytes() == (tmp_path / "local/results.csv").read_bytes()

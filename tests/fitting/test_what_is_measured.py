"""A fit lists a setting as measured only if the logs decided it."""

from random import Random

import pytest

import sayagain
from sayagain.fitting.provenance import inputs
from sayagain.task.fitted import Measurement
from sayagain.task.load import load_task
from sayagain.task.schema import Scores
from sayagain.task.settings import with_settings


def measured(task):
    return {each.name for each in inputs(task) if each.measured}


def retries(cities, remembers):
    """Three tries a call, a third of them wrong. A result may be the last again, or any earlier one."""
    random, names, made = Random(0), [each.value for each in cities.slots["city"].values], []
    for call in range(1500):
        said, heard = random.choice(names), []
        for _ in range(3):
            earlier = heard if remembers else heard[-1:]
            fresh = said if random.random() < 0.65 else random.choice(names)
            heard.append(random.choice([*earlier, fresh]))
        made += [{"said": said, "heard": each, "call": call} for each in heard]
    return made


def test_what_a_table_of_recordings_cannot_show_is_assumed(cities, rows, table, tmp_path):
    sayagain.fit(cities, table(rows)).save(tmp_path / "fitted.yaml")
    task = load_task(tmp_path / "fitted.yaml")
    assert (task.asr.repeat_memory, task.asr.n_best) == (6, 1)
    assert not {"asr.repeat_memory", "asr.n_best"} & {*measured(task), *task.fitted.settings}
    assert "asr.error_rate" in measured(task)


def test_an_assumption_does_not_replace_what_the_task_says(cities, rows, table):
    task = with_settings(cities, {"asr.repeat_memory": 3})
    assert sayagain.fit(task, table(rows)).task.asr.repeat_memory == 3


@pytest.mark.parametrize(("remembers", "memory"), [(False, 1), (True, 6)])
def test_third_tries_measure_the_memory(cities, table, remembers, memory):
    task = sayagain.fit(cities, table(retries(cities, remembers))).task
    assert task.asr.repeat_memory == memory and "asr.repeat_memory" in measured(task)


def test_a_stored_task_that_lists_the_constants_as_measured_shows_them_as_assumed(cities, rows, table):
    task = sayagain.fit(cities, table(rows)).task
    listed = {
        "asr.repeat_memory": Measurement(value=6, count=2000, sources=("people",)),
        "asr.n_best": Measurement(value=1, count=3000, sources=("people",)),
    }
    stored = with_settings(task, {"fitted.settings": task.fitted.settings | listed})
    assert measured(stored) == measured(task)


def test_losses_are_not_measured_where_nothing_went_wrong(cities, rows, table):
    task = sayagain.fit(cities, table([row | {"heard": row["said"]} for row in rows])).task
    assert "asr.error_rate" in measured(task) and not {"asr.lost", "slots.city.lost"} & measured(task)


def test_scores_that_only_the_task_file_vouches_for_are_not_measured(cities, table):
    scores = Scores(edges=(0.5,), right=(0.1, 0.9), wrong=(0.9, 0.1))
    answers = [{"said": word, "heard": word, "confidence": 0} for word in ["yes", "no"] * 20]
    task = sayagain.fit(with_settings(cities, {"asr.scores": scores}), table(answers)).task
    assert task.asr.confidence and "asr.confidence" not in measured(task)

from hypothesis import example, given
from hypothesis import strategies as st

from sayagain.task.load import load_task, task_from
from sayagain.task.save import save_task, task_yaml

TEXTS = st.text(
    st.characters(exclude_categories=["Cs", "Zs", "Zl", "Zp", "Cc", "Cf"]), min_size=1, max_size=8
)


@given(TEXTS)
@example("007")
@example("null")
@example("~")
@example("<<")
@example("a: b, #c")
@example("\x1b[31m")
def test_any_text_survives_saving(tmp_path_factory, text):
    slot = {
        "values": [{"value": text, "id": text, "weight": 1e-7}, "another value"],
        "ask": f"{text}\n\t".replace("{", "").replace("}", ""),
    }
    task = task_from(
        {"name": text, "slots": {text: slot}, "database": {"records": [{text: text}, {text: ""}]}}
    )
    path = tmp_path_factory.mktemp("saved") / "task.yaml"
    save_task(task, path, comment=f"{text}\nslots: []")
    assert load_task(path) == task


def test_fitted_figures_survive_saving(tmp_path):
    task = task_from(
        {
            "slots": {"a": {"values": ["no", "1"], "measured": {"heard": {"no": {"": 0.5, "1": 2}}}}},
            "asr": {"spell": {"repeat": 0}, "scores": {"edges": [0.5], "right": [0, 1], "wrong": [1, 0]}},
            "user": {"silent": [0.1]},
        }
    )
    save_task(task, tmp_path / "task.yaml")
    assert load_task(tmp_path / "task.yaml") == task


def test_a_shared_list_is_written_once():
    assert task_yaml(load_task("trains")).count("Aberdeen") == 1

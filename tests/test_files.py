import stat

import pytest

import sayagain
from sayagain.cli.evaluate import evaluate
from sayagain.cli.fit import fit
from sayagain.files import check_replaceable, check_writable, write_text
from sayagain.report.output import write_together

OTHER_FILES = {
    "list.json": '["red", "bread"]',
    "rule.yaml": "slots: {day: confirm}\n",
    "calls.jsonl": '{"task": "trains"}\n{"task": "trains"}\n',
    "list.csv": "\nname\nred\n",
}


@pytest.mark.parametrize("mode", [0o600, 0o666])
@pytest.mark.parametrize("write", [write_text, lambda path, text: write_together({path: text})])
def test_rewriting_keeps_the_mode_and_goes_through_a_link(tmp_path, write, mode):
    (target := tmp_path / "target").write_text("old")
    target.chmod(mode)
    (link := tmp_path / "link").symlink_to("target")
    write(link, "new")
    assert link.is_symlink() and target.read_text() == "new"
    assert stat.S_IMODE(target.stat().st_mode) == mode


@pytest.mark.parametrize("name", OTHER_FILES)
def test_a_policy_or_a_task_replaces_no_other_kind_of_file(tmp_path, name):
    (path := tmp_path / name).write_text(OTHER_FILES[name])
    with pytest.raises(sayagain.InputError, match="not a valid policy file"):
        evaluate("trains", "read-back", save=path)
    with pytest.raises(sayagain.InputError, match="not a valid task file"):
        fit("trains", [tmp_path / "log.csv"], path)
    assert path.read_text() == OTHER_FILES[name]


def test_a_task_may_replace_a_task_and_a_link_is_checked_where_it_leads(tmp_path):
    (task := tmp_path / "task.yaml").write_text("slots: {size: {values: [small, large]}}\n")
    check_replaceable(task, "task", sayagain.load_task)
    (link := tmp_path / "link").symlink_to(task / "inside")
    with pytest.raises(sayagain.InputError, match="not a folder"):
        check_writable([link])


def test_a_table_that_opens_with_a_blank_line_is_not_measured_over(tmp_path):
    from sayagain.speech.measure import _check_output

    (path := tmp_path / "list.csv").write_text(OTHER_FILES["list.csv"])
    with pytest.raises(sayagain.InputError, match="not written by `measure`"):
        _check_output(path)

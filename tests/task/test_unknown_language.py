import pytest

import sayagain


def test_an_unknown_language_is_refused_with_its_line(tmp_path):
    path = tmp_path / "task.yaml"
    path.write_text("slots: {size: {values: [small, large]}}\nlanguage: English\n")
    with pytest.raises(sayagain.InputError, match=r"task.yaml, line 2: language: .* no voice 'English'"):
        sayagain.load_task(path)

import re
from pathlib import Path

import pytest

PAGE = Path(__file__).parents[2] / "docs" / "research.md"


@pytest.mark.parametrize(
    "example", re.findall(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL), ids=lambda _: ""
)
def test_each_example_runs_and_prints_its_result(example, capsys):
    exec(example, {})
    assert re.search("mean=|success|wrong|transferred|abandoned", capsys.readouterr().out)

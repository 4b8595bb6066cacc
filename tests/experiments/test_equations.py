import re
from pathlib import Path
from pkgutil import resolve_name


def test_every_function_that_the_papers_page_names_exists():
    page = (Path(__file__).parents[2] / "docs/papers.md").read_text(encoding="utf-8")
    table = page.split("## From equation to function")[1].split("## Departures")[0]
    names = re.findall(r"`(\w+(?:\.\w+){2,})`", table)
    assert len(names) > 30
    for name in names:
        assert callable(resolve_name(f"sayagain.{name}"))

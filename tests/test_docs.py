"""The README and the walk-through run as written, and the docs' links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

import sayagain
from sayagain.cli import COMMANDS, app

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BENCHMARKS = sorted((ROOT / "benchmarks").glob("*.py"))
BLOCK = re.compile(r"(?:`(?P<file>[\w.]+)`:\n\n)?```(?P<language>\w+)\n(?P<text>.*?)```", re.DOTALL)


@pytest.mark.parametrize("page", ["README.md", "docs/walkthrough.md"])
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("builtins.input", lambda prompt="": "operator")
    monkeypatch.setitem(sayagain.train.__kwdefaults__, "dialogs", 10_000)  # no figure is checked here
    ran = set()
    for block in BLOCK.finditer((ROOT / page).read_text(encoding="utf-8")):
        if block["language"] == "python":
            exec(block["text"], {})
            ran.add("python")
        elif block["language"] == "sh":
            # CI runs the `make` lines, and installing is what brought us here.
            for words in (shlex.split(line, comments=True) for line in block["text"].splitlines()):
                if words[0] == "sayagain":
                    result = CliRunner().invoke(app, words[1:], catch_exceptions=False)
                    assert result.exit_code == 0, result.output
                    ran.add(words[1])
        elif block["file"]:
            Path(block["file"]).write_text(block["text"], encoding="utf-8")
    assert ran >= {"chat", "python", "train"}


def anchors_in(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text(encoding="utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_benchmarks_exist(page):
    text = page.read_text(encoding="utf-8")
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors_in(target), f"{file}#{anchor}"
    for script in re.findall(r"benchmarks/\w+\.py", text):
        assert (ROOT / script).exists(), script


def test_the_readme_links_to_every_page():
    text = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in text] == []


@pytest.mark.parametrize("path", PAGES + BENCHMARKS, ids=lambda path: path.name)
def test_nothing_points_at_the_shared_folder_that_users_lack(path):
    mention = r"""/shared\b|\bshared/|["'`]shared["'`]|\bshared folder"""
    assert re.findall(mention, path.read_text(encoding="utf-8")) == []


def test_the_reference_names_every_command_and_function():
    text = (ROOT / "docs/reference.md").read_text(encoding="utf-8")
    assert [name for name in (*COMMANDS, *sayagain.__all__) if f"`{name}" not in text] == []

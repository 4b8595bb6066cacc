"""How soon the studio answers, in Chromium on `clinic`: while the simulator compiles, and after an edit.

python benchmarks/studio.py
"""

import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable

from playwright.sync_api import Page, sync_playwright

EDITS = 20


def seconds(act: Callable[[], object], page: Page, done: str) -> float:
    started = time.perf_counter()
    act()
    page.wait_for_selector(done, state="attached", timeout=300_000)
    return time.perf_counter() - started


def report(title: str, waits: list[float]) -> None:
    print(f"{title}: median {statistics.median(waits):.2f} s, longest {max(waits):.2f} s, of {len(waits)}")


def measure(page: Page) -> None:
    figures, started = "#outlook:not(.outdated) .tiles", time.perf_counter()
    page.get_by_role("tab", name="Call").click()
    turns = []
    while not page.locator(figures).count():
        page.click("#start-call")
        page.wait_for_selector("#turns:not(:has(.caller)) .agent")
        page.get_by_label("What you say").fill("this is Maria Lopez")
        turns.append(seconds(lambda: page.keyboard.press("Enter"), page, ".caller"))
        page.wait_for_timeout(2000)
    report("A turn while it compiles", turns)
    print(f"First figures after {time.perf_counter() - started:.0f} s")
    page.get_by_text("Task and recognizer").click()
    field = page.get_by_label("Share of values misheard")

    def edit(rate: float) -> None:
        field.fill(f"{rate:.2f}")
        page.wait_for_selector("#outlook.outdated", state="attached")

    report(
        "Edit to figures",
        [seconds(lambda at=at: edit(0.16 + at / 100), page, figures) for at in range(EDITS)],
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        command = [sys.executable, "-m", "sayagain", "studio", "--no-browser"]
        cold = os.environ | {"XDG_CACHE_HOME": folder}
        with subprocess.Popen(command, cwd=folder, env=cold, stdout=subprocess.PIPE, text=True) as studio:
            try:
                page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
                page.goto(next(found[0] for line in studio.stdout if (found := re.search(r"http\S+", line))))
                page.wait_for_selector("#fields details")
                measure(page)
            finally:
                studio.terminate()


if __name__ == "__main__":
    main()

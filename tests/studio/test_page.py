"""Each of the studio's jobs, done in Chromium as a user would do it."""

import base64
import io
import re
import threading
import wave
from functools import partial

import numpy as np
import openpyxl
import pytest
from playwright.sync_api import expect

import sayagain
from sayagain.evaluation.simulate import simulate
from sayagain.runtime.log import replace_log
from sayagain.studio import actions, training

expect.set_options(timeout=60_000)

TOWNS = ["Reading", "Redditch", "Leeds", "Lewes", "York", "<script>alert(1)</script>", "=1+1"]
RECOGNITION = """window.SpeechRecognition = class {
  start() { this.onresult({results: [[{transcript: window.spoken, confidence: 0}]]}); this.onend(); }
}"""


class User:
    def __init__(self, page, task_file):
        self.page, self.task_file, self.slot = page, task_file, "services"

    def tab(self, name):
        self.page.get_by_role("tab", name=name).click()

    def click(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def field(self, group, label):
        section = self.page.locator(
            "#fields details", has=self.page.locator("summary", has_text=re.compile(f"^{group} "))
        )
        if section.get_attribute("open") is None:
            section.locator("summary").click()
        return section.locator("label", has=self.page.locator(f"span:text-matches('^{label}(,|$)')")).locator(
            "[data-field]"
        )

    def success(self):
        expect(self.page.locator("#outlook:not(.outdated) .tiles")).to_be_attached()
        return float(self.page.inner_text("#summary").partition("%")[0])

    def save(self):
        self.click("Save")
        expect(self.page.locator("#saved")).to_have_text("saved")
        return self.task_file.read_text("utf-8")

    def say(self, words, label="What you say"):
        turns = self.page.locator(".caller").count()
        self.page.get_by_label(label).fill(words)
        self.page.keyboard.press("Enter")
        expect(self.page.locator(".caller")).to_have_count(turns + 1)

    def import_towns(self):
        book = openpyxl.Workbook()
        for row in [
            ["Our branches"],
            [],
            ["Town", "Code"],
            *([town, f"T{at}"] for at, town in enumerate(TOWNS)),
        ]:
            book.active.append(row)
        book.active.cell(book.active.max_row, 1).data_type = "s"
        book.save(content := io.BytesIO())
        self.tab("Spreadsheet")
        file = {"name": "branches.xlsx", "mimeType": "application/octet-stream", "buffer": content.getvalue()}
        self.page.set_input_files("#upload", file)
        self.page.get_by_label("Column of IDs").select_option("Code")
        self.page.get_by_label("Start a new task").check()
        self.click("Import")
        expect(self.page.get_by_text("Imported 7 values for town: Reading, ")).to_be_visible()
        self.tab("Form")
        self.slot = "town"


@pytest.fixture
def visit(browser, server, task_file, monkeypatch):
    """Open the page. At the end it must have logged nothing, and asked only its own server."""
    monkeypatch.setattr("sayagain.evaluation.study._TURNS_A_RUN", 20_000)
    context, events = browser.new_context(), []

    def opened(width=1300):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.add_init_script(RECOGNITION)
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda each: events.append(str(each)))
        own = (server.address, "data:")
        page.on("request", lambda request: request.url.startswith(own) or events.append(request.url))
        page.goto(server.address)
        expect(page.locator("#saved")).to_have_text("saved")
        return User(page, task_file)

    yield opened
    context.close()
    assert events == []


@pytest.fixture(params=["clinic", "spreadsheet"])
def user(request, visit):
    user = visit()
    if request.param == "spreadsheet":
        user.import_towns()
        user.save()
    return user


def test_edits_in_the_form_move_the_figures_and_are_saved_with_the_comments(user):
    before, usual = user.task_file.read_text("utf-8"), user.success()
    flow = user.page.locator("#outlook .graph").first.text_content()
    user.field(user.slot, "Question").fill("Which one: tell me?")
    user.field("Prompts", "Greeting").fill("Hello")
    user.field("Costs", "A wrong value").press_sequentially("-300")
    user.field("Task and recognizer", "Share of values misheard").fill("0.5")
    after = user.save()
    assert user.success() < usual - 3 and user.page.locator("#outlook .graph").first.text_content() != flow
    task = sayagain.load_task(user.task_file)
    assert (task.slots[user.slot].ask, task.prompts["greet"], task.reward.wrong) == (
        "Which one: tell me?",
        "Hello",
        -300,
    )
    assert re.findall("#.*", after) == re.findall("#.*", before)
    expected = sayagain.evaluate(task, "ready-made", dialogs=5000, seed=3).success.mean
    assert user.success() == pytest.approx(100 * expected, abs=3)


def test_a_fault_shows_at_its_field_and_at_its_line(user):
    field = user.field(user.slot, "Cost of a wrong value")
    field.fill("lots")
    expect(field).to_have_attribute("aria-invalid", "true")
    expect(user.page.locator(".field .error:visible")).to_contain_text("expected a number")
    user.tab("YAML")
    expect(user.page.locator(".at-fault")).to_contain_text("wrong_cost: lots")
    editor = user.page.get_by_label("The task file")
    editor.fill(editor.input_value().replace("wrong_cost: lots", "wrong_cost: 250  # dear"))
    expect(user.page.locator("#fault")).to_be_hidden()
    assert "wrong_cost: 250  # dear" in user.save()
    user.tab("Form")
    field.fill("")
    field.press_sequentially("40")
    assert "wrong_cost: 40  # dear" in user.save()


def test_slots_and_values_are_added_renamed_and_removed(user):
    before = user.task_file.read_text("utf-8")
    user.page.get_by_label("New slot").fill("<b>")
    user.click("Add slot")
    user.field("<b>", "Values").press_sequentially("=1+1\n<script>\nno {synonyms: nope}")
    user.field("<b>", "Name").fill("answer")
    user.page.keyboard.press("Tab")
    expect(user.field("answer", "Type")).to_be_focused()
    user.save()
    values = sayagain.load_task(user.task_file).slots["answer"].values
    assert [(each.value, each.synonyms) for each in values] == [
        ("=1+1", ()),
        ("<script>", ()),
        ("no", ("nope",)),
    ]
    user.click("Remove this slot")
    expect(user.page.locator("#saved")).to_have_text("not saved")
    assert user.save() == before


def test_a_change_made_elsewhere_is_never_overwritten(user):
    user.field("Costs", "A transfer").fill("-5")
    theirs = user.task_file.read_text("utf-8") + "# Theirs.\n"
    user.task_file.write_text(theirs, "utf-8")
    user.click("Save")
    expect(user.page.locator("#conflict")).to_be_visible()
    assert user.task_file.read_text("utf-8") == theirs
    user.click("Load that version")
    expect(user.page.locator("#text")).to_have_value(theirs)
    user.click("Undo")
    expect(user.page.locator("#text")).to_have_value(re.compile("transfer: -5"))


def test_a_value_is_heard_and_its_pronunciation_corrected(user):
    value, wrong, respelling, right = (
        ("Reading", "ɹˈiːdɪŋ", "Redding", "ɹˈɛdɪŋ")
        if user.slot == "town"
        else ("vaccine", "væksˈiːn", "vaxin", "vˈæksɪn")
    )
    user.tab("Sounds")
    user.page.get_by_label("Find a value").fill(value[:4])
    expect(user.page.locator(".sound")).to_have_text([re.compile(f"{value} /{wrong}/")])
    user.click(f"Play {value}")
    expect(user.page.locator("#player")).to_have_js_property("ended", True)
    with wave.open(
        io.BytesIO(base64.b64decode(user.page.get_attribute("#player", "src").split(",")[1]))
    ) as sound:
        assert np.frombuffer(sound.readframes(sound.getnframes()), "<i2").std() > 500
    user.page.get_by_label(f"Respelling of {value}").fill(respelling)
    user.click(f"Correct {value}")
    expect(user.page.locator(".sound")).to_contain_text(f"/{right}/")
    assert f"pronunciations: {{{value}: {respelling}}}" in user.save()


def test_the_user_is_the_caller_by_typing_keys_and_the_microphone(user):
    page = user.page
    user.tab("Call")
    user.click("Start a call")
    expect(page.locator("#microphone")).to_contain_text("may send the audio")
    user.say("")
    page.evaluate("words => window.spoken = words", "Leeds" if user.slot == "town" else "Evangeline Snider")
    user.click("Use the microphone")
    expect(page.locator(".caller").last).to_contain_text(
        re.compile(r"(town: Leeds|name: Evangeline Snider) \d+%")
    )
    if user.slot == "town":
        while page.locator("#replying").is_visible():
            user.say("yes")
        expect(page.locator("#turns .verdict")).to_have_text("The call was completed. Values: town = T2")
    else:
        user.say("01201984#", "Keys you press")
        expect(page.locator(".caller").last).to_contain_text("birth_date: 1984-01-20")
        user.click("Hang up")
        expect(page.locator("#turns .verdict")).to_contain_text("abandoned")
    assert all(re.fullmatch(r"Why: \w.*", why) for why in page.locator(".agent small").all_inner_texts())


def test_a_suggested_change_is_applied_and_undone(user):
    before = user.task_file.read_text("utf-8")
    user.tab("Changes")
    user.click("Apply: Use the recognizer's confidence scores")
    expect(user.page.locator("#text")).to_have_value(re.compile("confidence: true"))
    expect(user.page.locator("#suggestions:not(.outdated)")).not_to_contain_text("confidence scores")
    user.click("Undo it")
    expect(user.page.locator("#text")).to_have_value(before)


def test_training_shows_progress_stops_and_finishes(user, monkeypatch):
    page, output = user.page, user.task_file.with_name("out")
    user.tab("Train")
    user.click("Start training")
    expect(page.locator("#stage")).not_to_be_empty()
    user.click("Stop")
    expect(page.locator("#trained")).to_have_text("Stopped. Nothing was written.")
    assert not output.exists()
    monkeypatch.setattr(training, "train", partial(training.train, dialogs=2000))
    monkeypatch.setattr("sayagain.learning.neural._TRIALS", 400)
    monkeypatch.setattr("sayagain.evaluation.racing._TURNS_IN_FIRST_HEAT", 50)
    monkeypatch.setattr("sayagain.learning.train.identity_rates", lambda *_: None)
    user.click("Start training")
    expect(page.locator("#trained .headline")).to_contain_text("Ship", timeout=240_000)
    assert user.slot in sayagain.load_policy(output).task.slots
    with page.expect_popup() as report:
        page.get_by_text("Open the whole report").click()
    expect(report.value.locator("#section-1")).to_contain_text("In task.yaml, ")
    user.tab("Call")
    user.click("Start a call")
    expect(page.locator("#turns")).to_contain_text("With the trained policy")
    user.field("Costs", "Each turn").fill("-3")
    expect(page.locator("#trained")).to_have_class("earlier")


def test_a_log_gives_a_verdict_and_its_failed_calls(user):
    task = sayagain.load_task(user.task_file)
    worse = task.model_copy(update={"user": task.user.model_copy(update={"hangs_up": 0.3})})
    calls = list(simulate(worse, "ready-made", dialogs=80))
    replace_log(user.task_file.with_name("calls.jsonl"), calls)
    failed = [call for call in calls if not call.success]
    user.tab("Logs")
    user.click("Open")
    expect(user.page.locator("#drift .verdict.loss")).to_contain_text("abandoned")
    expect(user.page.locator("#failed")).to_contain_text(f"{len(failed)} of 80 failed.")
    shown = user.page.locator("#failed details").nth(
        next(at for at, call in enumerate(reversed(failed)) if call.turns)
    )
    shown.locator("summary").click()
    last = next(call for call in reversed(failed) if call.turns)
    expect(shown.locator("tbody th")).to_contain_text([turn.prompt for turn in last.turns])


def test_it_is_usable_while_figures_wait_and_a_late_result_is_dropped(visit, monkeypatch):
    figures, held, answered = actions.ACTIONS["figures"], threading.Event(), threading.Event()

    def first_is_late(studio, **given):
        reply = figures(studio, **given)
        if "error_rate: 0.15" in given["text"]:
            answered.set()
            held.wait(60)
        return reply

    monkeypatch.setitem(actions.ACTIONS, "figures", first_is_late)
    user = visit()
    user.tab("Call")
    user.click("Start a call")
    user.say("a checkup")
    assert answered.wait(120) and not user.page.inner_text("#summary")
    user.field("Task and recognizer", "Share of values misheard").fill("0.6")
    newer = user.success()
    with user.page.expect_response("**/figures") as late:
        held.set()
    assert float(late.value.json()["summary"].partition("%")[0]) > newer + 10
    user.say("yes")
    assert user.success() == newer


def test_users_text_stays_text_and_fits_a_phone(visit):
    user = visit(360)
    user.import_towns()
    user.success()
    for tab in user.page.get_by_role("tab").all():
        tab.click()
        user.page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert user.page.evaluate("document.documentElement.scrollWidth") <= 360
    for text in TOWNS[-2:]:
        expect(user.page.locator("#outlook")).to_contain_text(text)
        expect(user.page.locator("#sound-list")).to_contain_text(text)
    user.tab("Call")
    user.click("Start a call")
    user.say("<img src=x>")
    expect(user.page.locator(".caller")).to_contain_text("<img src=x>")
    assert user.page.locator("body script, img").count() == 0


def test_it_works_by_keyboard_alone(visit):
    user = visit()
    page, keys = user.page, user.page.keyboard

    def tab_to(target):
        expect(target).to_be_visible()
        for _ in range(80):
            if target.evaluate("each => each === document.activeElement"):
                return
            keys.press("Tab")
        raise AssertionError("it cannot be reached")

    tab_to(page.locator("summary", has_text="Costs"))
    keys.press("Enter")
    tab_to(page.get_by_label("A transfer"))
    keys.type("-20")
    keys.press("Control+s")
    expect(page.locator("#text")).to_have_value(re.compile("transfer: -20"))
    expect(page.locator("#saved")).to_have_text("saved")
    assert sayagain.load_task(user.task_file).reward.transfer == -20
    tab_to(page.get_by_role("tab", name="Figures"))
    keys.press("ArrowRight")
    tab_to(page.locator("#suggestions:not(.outdated) button").first)
    keys.press("Enter")
    expect(page.get_by_text("Undo it")).to_be_focused()
    keys.press("Enter")
    expect(page.locator("#saved")).to_have_text("saved")
    for key in ("ArrowRight", "Tab", "Enter"):
        keys.press(key)
    expect(page.get_by_label("What you say")).to_be_focused()
    keys.type("a vaccine\n")
    expect(page.locator(".caller")).to_contain_text("services: vaccine")
    unnamed = "each => !(each.labels?.length || each.ariaLabel || each.textContent)"
    controls = "[...document.querySelectorAll('input, select, textarea, button:not([hidden])')]"
    assert not page.evaluate(f"{controls}.filter({unnamed}).length")


def test_typing_straight_after_a_rename_loses_no_key(visit):
    user = visit()
    user.field("services", "Name").fill("needs")
    for key in ("Tab", "Tab", "Control+End", "Enter"):
        user.page.keyboard.press(key)
    user.page.keyboard.type("flu shot", delay=20)
    expect(user.page.locator("#text")).to_have_value(re.compile("flu shot"))
    user.save()
    task = sayagain.load_task(user.task_file)
    assert [each.value for each in task.slots["needs"].values[-2:]] == ["prescription renewal", "flu shot"]
    assert "for: {needs}." in task.prompts["read_back"]


def test_two_pages_get_their_own_figures_and_follow_a_list_that_changes(visit, task_file):
    task_file.write_text("slots: {town: {values: {file: towns.txt}}}\nuser: {unlisted: 0}")
    (towns := task_file.with_name("towns.txt")).write_text("Leeds\nYork")
    first, second = visit(), visit()
    assert first.success() == second.success() and "Was" not in second.page.inner_text("#outlook")
    for _ in range(2):
        with second.page.expect_response("**/revision"):
            pass
    towns.write_text("Reid\nReed")
    expect(second.page.locator("#outlook")).to_contain_text("same sound")


def test_typing_survives_a_cut_a_slip_and_changes_made_elsewhere(visit, task_file):
    text = "slots:\n  a:\n    values: &list\n    - x  # 1\n    - y  # 2\n  b: {values: *list}\n"
    task_file.write_text(text)
    user = visit()
    values, yaml = user.field("a", "Values"), user.page.locator("#text")
    values.fill("")
    expect(user.page.locator("#fault")).to_be_visible()
    values.fill("x\ny\nz")
    expect(yaml).to_have_value(text.replace("# 2\n", "# 2\n    - z\n"))
    values.fill("x\ny\nz {id")
    values.press("Control+s")
    expect(user.page.locator("#trouble")).to_contain_text("was not taken")
    expect(user.page.locator("#saved")).to_have_text("not saved")
    values.fill("x\ny")
    assert user.save() == text
    user.field("b", "Question").focus()
    task_file.write_text(text.replace("  b:", "  new: {type: time}\n  b:"))
    expect(user.page.locator("#conflict")).to_be_visible()
    user.page.keyboard.type("So")
    expect(yaml).to_have_value(text.replace("*list", "*list, ask: So"))

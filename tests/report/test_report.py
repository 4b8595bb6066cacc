import re
from collections import Counter
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest

from sayagain.cli.train import show
from sayagain.errors import InputError
from sayagain.evaluation.evaluate import evaluate
from sayagain.evaluation.paths import Flow
from sayagain.evaluation.scores import Estimate
from sayagain.files import check_writable
from sayagain.learning.train import CURRENT
from sayagain.models.build import build_model
from sayagain.models.confusion_report import confusions
from sayagain.models.recognizer import predict_channels
from sayagain.phonetics.pronounce import pronounce
from sayagain.policy.strategy import FIXED_RULES, Rule, SlotRule, StateTable, Step, Strategy
from sayagain.report.charts import Axis, Scale
from sayagain.report.confusion_map import confusion_blocks
from sayagain.report.confusions import tables
from sayagain.report.faults import faults_in
from sayagain.report.flow import flow_blocks
from sayagain.report.graph import Edge, Graph, Node
from sayagain.report.output import write_together
from sayagain.report.page import Page, blocks_html
from sayagain.report.plain_rules import rule_file
from sayagain.report.training import training_page
from sayagain.report.verdict import verdict
from sayagain.runtime.policy import Policy
from sayagain.simulation.conversation import converse
from sayagain.task.load import load_task
from sayagain.task.schema import Task

AWKWARD = ["<script>", 'a"b', "{x}", "[red]", "=1+1", "{{ 7 * 7 }}", "</svg><img src=x>", "\\N &amp;"]
DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()
SECTIONS = [
    "Changes to make",
    "Where calls go wrong",
    "Against the rules",
    "The strategy",
    "Trade-offs",
    "Confusions",
    "Learning and call length",
    "Sample calls",
]


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html[html.index("<body>") :])

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def awkward_task(**keys):
    slots = {name: {"values": AWKWARD} for name in ("<script>", '[red]{x}"')}
    return Task.model_validate({"name": "</title><script>alert(1)</script>", "slots": slots} | keys)


def visit(browser, html, folder, width):
    """The page, once it has opened with no message, no request and nothing wider than the window."""
    (file := folder / "report.html").write_text(html, encoding="utf-8")
    page, events = browser.new_page(viewport={"width": width, "height": 800}), []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda each: events.append(str(each)))
    page.on("request", lambda request: events.append(request.url))
    page.goto(file.as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert events == [file.as_uri()]
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    return page


@pytest.fixture(scope="module")
def report(trained):
    return training_page(trained, workers=1)


def test_the_report_opens_with_the_verdict_and_keeps_its_order(trained, report):
    assert [section.title for section in report.sections] == SECTIONS
    decision, tiles, next_steps, _ = report.opening
    assert (decision.headline, decision.tone) == ("Ship the learned policy", "win")
    for expected in ("beats", trained.best_rule, f"{1000 * trained.scores.success.mean:.0f} end with every"):
        assert expected in decision.text
    assert len(tiles.items) == 3 and "assumed" in next_steps.items[-1]
    assert len(report.html().encode()) < 3_000_000


@pytest.mark.parametrize("width", [1280, 360])
def test_chromium_shows_it_offline_and_without_errors(browser, report, tmp_path, width):
    page = visit(browser, report.html(), tmp_path, width)
    assert page.locator("h2").all_inner_texts() == SECTIONS
    assert page.locator(".graph .box").count() > 10
    assert page.locator(".verdict").bounding_box()["y"] < 200
    cut_off = "each => each.scrollWidth > each.clientWidth + 1 && !each.querySelector('.matrix')"
    assert (
        page.evaluate(f"[...document.querySelectorAll('.scroll, .graph, pre')].filter({cut_off}).length") == 0
    )
    assert page.locator(".steps").first.is_visible() == (width == 360)


def test_the_rule_file_can_be_saved_from_the_page_and_scored(browser, report, trained, tmp_path):
    page = visit(browser, report.html(), tmp_path, 1280)
    with page.expect_download() as download:
        page.get_by_text("Save as rules.yaml").click()
    download.value.save_as(tmp_path / "rules.yaml")
    saved = (tmp_path / "rules.yaml").read_text("utf-8")
    assert "# Accept a value once the caller says yes to it." in saved and "#   When to transfer:" in saved
    scored = evaluate("trains", trained.policy, against=tmp_path / "rules.yaml", dialogs=20_000, workers=1)
    given_up, margin = map(float, re.search(r"give up ([\d.]+) ±([\d.]+)", page.inner_text("main")).groups())
    assert scored.difference.reward.mean == pytest.approx(given_up, abs=2 * margin)


def test_users_text_stays_text_on_the_page(untrained):
    task = awkward_task()
    parsed = Parsed(training_page(untrained(task), workers=1).html())
    assert not parsed.tags & {"script", "img"}
    for text in (task.name, *task.slots, *AWKWARD):
        assert text in parsed.text


def test_users_text_stays_text_in_chromium(browser, untrained, tmp_path):
    task = awkward_task()
    page = visit(browser, training_page(untrained(task), workers=1).html(), tmp_path, 360)
    assert page.inner_text("h1") == task.name and page.locator("script, img").count() == 0


def test_users_text_stays_text_in_a_flow_chart():
    edges = [Edge(AWKWARD[0], text, text) for text in AWKWARD]
    graph = Graph("", [Node(text) for text in AWKWARD], edges)
    parsed = Parsed(Page("", "", [], [graph]).html())
    assert all(parsed.text.count(text) == 4 for text in AWKWARD[1:6]) and "img" not in parsed.tags


def test_the_terminal_fits_80_columns_and_keeps_users_text(untrained, capsys):
    show(untrained(awkward_task()), Path("[red]/policy.json"), Path("[red]/report.html"))
    printed = capsys.readouterr().out
    assert max(map(len, printed.splitlines())) <= 80
    for expected in ("tuned-bands", "slots.<script>.values", "Assumed: asr.error_rate", "[red]/report.html"):
        assert expected in printed


@pytest.mark.parametrize(
    "task",
    [
        "computers",
        "pharmacy",
        {"slots": {"only": {"values": ["one"]}}, "user": {"unlisted": 0}},
        {"slots": {"when": {"type": "time"}, "code": {"type": "code", "pattern": "AA9", "optional": True}}},
        {"slots": {"pin": {"type": "digits", "length": 4, "error_rate": 0}}, "actions": ["ask"]},
        {"slots": {"day": {"values": DAYS, "allow_any": True, "error_rate": 1}}, "max_turns": 1},
        {"slots": {"day": {"values": DAYS, "optional": True}, "other": {"values": DAYS}}},
        {"slots": {f"day {number}": {"values": DAYS} for number in range(20)}},
    ],
)
def test_every_kind_of_task_gets_a_whole_report(untrained, task):
    task = load_task(task) if isinstance(task, str) else Task.model_validate(task)
    html = training_page(untrained(task), workers=1).html()
    assert all(name in Parsed(html).text for name in task.slots)
    assert not re.search(r"\b(nan|inf|None)\b", html[html.index("<body>") :]) and len(html) < 3_000_000


def test_a_table_policy_gets_a_report(untrained):
    table = StateTable(
        state="levels", slots=("day", "city"), steps=(Step(act="ask", slot="city"),), states=(0,), taken=(0,)
    )
    page = training_page(untrained(load_task("young"), Strategy(name="table", table=table)), workers=1)
    assert "The points of tuned-belief" in page.html()


def test_the_verdict_claims_no_learning_if_a_rule_was_kept(untrained):
    training = untrained(load_task("young"), Strategy(name="always-confirm"))
    other = training.baselines["never-confirm"]
    training = replace(training, baselines=training.baselines | {CURRENT: other})
    kept, learned = verdict(replace(training, set_aside=other)), verdict(training)
    assert "Ship the rule always-confirm" in kept.headline and kept.tone == "loss"
    assert "beats what was learned" in kept.text and "what was learned" not in learned.text
    for claim in ("best hand-written rule", "Against the rule in use"):
        assert claim in learned.text and claim not in kept.text


@pytest.mark.parametrize(
    "lead, tone, headline",
    [
        (2, "win", "Ship the learned policy"),
        (0, "level", "Ship either"),
        (-2, "loss", "Keep what you run now"),
    ],
)
def test_a_win_a_tie_and_a_loss_look_different(untrained, lead, tone, headline):
    training = untrained(load_task("young"))
    best = training.baselines[training.best_rule]
    rival = replace(best, difference=replace(best.difference, reward=Estimate(lead, lead - 1, lead + 1)))
    html = blocks_html([verdict(replace(training, baselines={CURRENT: rival}))])
    assert f'class="verdict {tone}"><p class="headline">{headline}' in html


def test_a_task_whose_calls_mostly_fail_is_not_to_be_shipped(untrained):
    task = Task.model_validate({"slots": {"day": {"values": DAYS, "error_rate": 0.95}}})
    assert verdict(untrained(task)).headline == "Do not ship this yet"


def test_actions_that_allow_no_check_are_pointed_out(untrained, capsys):
    training = untrained(Task.model_validate({"slots": {"day": {"values": DAYS}}, "actions": ["spell"]}))
    show(training, Path("policy.json"), Path("report.html"))
    assert "never checks a value" in " ".join(capsys.readouterr().out.split())
    assert verdict(training).tone == "loss"


def test_a_mishearing_through_a_synonym_names_the_synonym():
    values = [{"value": "alprazolam", "synonyms": ["Xanax"]}, {"value": "Zantac"}, {"value": "ibuprofen"}]
    task = Task.model_validate({"slots": {"drug": {"values": values}}})
    in_report = confusion_blocks(task, predict_channels(task), build_model(task), ["drug"])[0].rows[0]
    in_command = tables(confusions(task.slots["drug"].values), 1)["Worst pairs"].rows[0]
    assert {"Xanax (for alprazolam)", "Zantac"} <= set(in_report) & set(in_command)
    assert f"/{''.join(pronounce('Xanax', 'en-us'))}/" in in_command


def test_a_failed_call_is_marked_from_the_turn_that_lost_the_value(trained):
    world, marked = build_model(trained.policy.task), Counter()
    policy = Policy(
        trained.policy.task, trained.policy.channels, Strategy(name="", rule=FIXED_RULES["never-confirm"])
    )
    for number in range(40):
        call = converse(world, policy, 0, number, detailed=True)
        faults, marked[call.outcome] = faults_in(call), marked[call.outcome] + 1
        assert bool(faults) == (call.outcome != "success")
        if call.outcome == "wrong":
            slot = list(policy.task.slots)[call.result.trouble_slot]
            taken, start = call.caller.call.values[slot], min(faults)
            leaders = [next(iter(each.beliefs[slot]), [None])[0] for each in call.exchanges]
            assert set(leaders[start:]) == {taken} and (start == 0 or leaders[start - 1] != taken)
            assert taken in faults[start] or call.caller.goal[slot] == "?"
            assert max(faults) == len(call.exchanges)
    assert marked["wrong"] > 3


def test_a_repeated_step_is_told_in_its_box():
    paths = {("start", "ask"): [np.nan] * 30, ("ask", "ask"): [np.nan] * 10, ("ask", "accepted"): [0.9] * 30}
    chart = flow_blocks(Flow(30, False, {"day": paths}))[1]
    assert Node("Ask", "again 25%\nno value") in chart.nodes
    assert {edge.target: edge.label for edge in chart.edges} == {"Ask": "100%\n", "Accept": "75%\n90% sure"}


def test_a_rule_file_gives_the_rule_back_even_where_a_slot_unsets_a_default(tmp_path):
    task = awkward_task(asr={"confidence": True})
    rule = Rule(
        default=SlotRule(reject_below=1 / 3, accept_from=0.75, give_up_after=3),
        slots={"<script>": SlotRule(accept_from="always")},
    )
    (tmp_path / "rules.yaml").write_text(rule_file(task, rule), encoding="utf-8")
    scored = evaluate(task, tmp_path / "rules.yaml", against=Strategy(name="", rule=rule), dialogs=1000)
    assert scored.difference.reward.low == scored.difference.reward.high == 0


def test_the_confusion_map_has_the_chances_that_confusions_gives():
    task = Task.model_validate({"slots": {"day": {"values": DAYS}}})
    maps = confusion_blocks(task, predict_channels(task), build_model(task), ["day"])[-1]
    (matrix,) = maps.blocks[1].blocks
    for entry in confusions(DAYS).values:
        row = dict(zip(matrix.names, matrix.chances[matrix.names.index(entry.value)], strict=True))
        assert row == pytest.approx({entry.value: 0} | dict(entry.confused_with), abs=1e-4)


@pytest.mark.parametrize("figures", [[0, 1], [87.06, 90.04], [-3.2, 0.004], [5, 5], [0, 0], [0, 1_037_301]])
def test_an_axis_covers_its_figures_in_proportion(figures):
    scale = Scale(Axis(""), figures, 0, 1000)
    low, middle, high = (scale(each) for each in np.linspace(*figures, 3))
    assert middle == pytest.approx((low + high) / 2, abs=0.1) and (high - low > 400 or len(set(figures)) == 1)
    assert 2 <= len(scale.ticks) == len({label for _, label in scale.ticks}) <= 8


def test_a_failed_write_replaces_neither_file(tmp_path):
    first, second = tmp_path / "policy.json", tmp_path / "report.html"
    write_together({first: "old", second: "old"})
    with pytest.raises(UnicodeEncodeError):
        write_together({first: "new", second: "\ud800"})
    assert {path: path.read_text() for path in tmp_path.iterdir()} == {first: "old", second: "old"}


def test_checking_a_folder_leaves_nothing_behind(tmp_path):
    check_writable([tmp_path / "new" / "deeper" / "report.html"])
    assert not list(tmp_path.iterdir())
    (tmp_path / "report.html").mkdir()
    with pytest.raises(InputError, match="is a folder"):
        check_writable([tmp_path / "report.html"])


def test_an_unusable_folder_is_refused_before_training(run, tmp_path):
    (tmp_path / "taken").write_text("mine")
    done = run("train", "trains", "-o", "taken/out")
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr == "sayagain: taken: this is not a folder, so nothing can be written in it\n"

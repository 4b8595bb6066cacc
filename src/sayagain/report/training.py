"""The page that `train` writes."""

from sayagain.evaluation.analysis import Analysis, analyze
from sayagain.evaluation.study import POLICY, Study
from sayagain.fitting.provenance import inputs
from sayagain.learning.train import Training
from sayagain.progress import Progress, quiet
from sayagain.report.changes import advice, changes_section
from sayagain.report.charts import Axis, Histogram, Plot, PlotSeries, Point
from sayagain.report.confusion_map import confusion_blocks
from sayagain.report.figures import SCORE_HEADER, number, percent, precise, scaled, score_rows
from sayagain.report.flow import flow_blocks
from sayagain.report.identification import identity_sections
from sayagain.report.improvements import rule_changes_sections
from sayagain.report.inputs import basis, inputs_block
from sayagain.report.page import Block, Bullets, Columns, Details, Note, Page, PageSection, Table, Tiles
from sayagain.report.plain_rules import rule_blocks
from sayagain.report.samples import samples_section
from sayagain.report.trade import trade_section
from sayagain.report.trouble import trouble_section
from sayagain.report.verdict import labeled_scores, tone, verdict
from sayagain.task.schema import Task

_RULES = {
    "never-confirm": "Takes what was heard.",
    "always-confirm": "Confirms each slot once heard.",
    "read-back": "Collects everything, then confirms it all at once.",
    "tuned-bands": "Asks again, confirms, confirms in passing or accepts by the recognizer's score, with "
    "tuned thresholds. May read everything back at the end.",
    "tuned-belief": "The same by how likely the value is, given the whole call, with no read-back.",
}


def training_page(training: Training, workers: int | None = None, progress: Progress = quiet) -> Page:
    """Build the report on what `train` returned, and return it as a page.

    This simulates further calls on `workers` threads, by default one a core. The page's `html` gives the
    text of the file.
    """
    scores = labeled_scores(training)
    name = next(iter(scores))
    study = Study(training.policy, training.scores.turns.mean, training.seed, workers, name)
    rules = {rule: each.policy.strategy for rule, each in training.baselines.items()}
    rival = training.best_of(rule for rule in rules if not (training.set_aside and rules[rule].name == name))
    analysis = analyze(study, rules, rival, progress)
    worst_first = [each.slot for each in analysis.slots]
    progress("Writing the report", 0.0)
    task = study.task
    return Page(
        task.name,
        "",
        [
            changes_section(task, analysis.changes, training.task_file),
            *rule_changes_sections(task, training.changes),
            trouble_section(task, analysis.slots, analysis.calls),
            PageSection("Against the rules", _against_the_rules(training)),
            *identity_sections(training),
            PageSection("The strategy", [*flow_blocks(analysis.flow), *rule_blocks(training)]),
            trade_section(task, analysis, scores),
            PageSection(
                "Confusions", confusion_blocks(task, study.policy.channels, study.world, worst_first)
            ),
            PageSection("Learning and call length", _learning(training, analysis)),
            samples_section(analysis.samples),
        ],
        [*decision_blocks(training), Bullets(_next_steps(task, analysis)), inputs_block(task)],
    )


def decision_blocks(training: Training) -> list[Block]:
    """Say what to ship, and show its figures beside those of its nearest rival."""
    ours, rival = training.scores, training.set_aside or training.baselines[training.best_rule]
    name = "What was learned" if training.set_aside else training.best_rule
    theirs, lead = rival.scores, rival.difference
    tiles = [
        ("Calls that succeed", percent(ours.success), f"{name}: {theirs.success.mean:.1%}"),
        ("With a wrong value", percent(ours.wrong), f"{name}: {theirs.wrong.mean:.2%}"),
        ("Turns a call", number(ours.turns, 2), f"{name}: {theirs.turns.mean:.2f}"),
    ]
    gains = lead.success, scaled(lead.wrong, -1), scaled(lead.turns, -1)
    return [verdict(training), Tiles(tiles, [tone(each) for each in gains])]


def _next_steps(task: Task, analysis: Analysis) -> list[str]:
    best = [
        f"{advice(each)}, and train again. With no training that gains {precise(each.gain.reward)} points."
        for each in analysis.changes[:1]
    ]
    return [*best, basis(inputs(task))]


def _against_the_rules(training: Training) -> list[Block]:
    return [
        Table(SCORE_HEADER, score_rows(labeled_scores(training)), bold_row=0),
        _reward_note(training.policy.task),
        Note(
            f"Each met the same {training.dialogs:,} simulated callers (seed {training.seed}), who played no "
            "part in training. Every ± is a 95% interval, which does not cover a wrong assumption. "
            "Other sections use other runs, so figures differ a little."
        ),
        Details("What the rules are", [Table(("rule", "what it does"), list(_RULES.items()))]),
    ]


def _reward_note(task: Task) -> Note:
    points = [f"{key} {each:+g}" for key, each in task.reward.model_dump().items() if each]
    own = ", or a slot's own wrong_cost" * any(slot.wrong_cost is not None for slot in task.slots.values())
    return Note(f"Reward is a call's points, which the task file sets: {', '.join(points)}{own}.")


def _learning(training: Training, analysis: Analysis) -> list[Block]:
    points = [Point(calls, reward) for calls, reward in training.curve]
    best = training.baselines[training.best_rule].scores.reward.mean
    level = [Point(point.x, best) for point in points[:1] + points[-1:]]
    curves = [
        PlotSeries(POLICY, points, markers=len(points) < 20),
        PlotSeries(training.best_rule, level, True, False),
    ]
    return [
        Columns(
            [
                Plot("Learning curve", Axis("simulated calls"), Axis("reward"), curves),
                Histogram("Call length", "turns", "share of calls", analysis.lengths),
            ]
        ),
        Note(
            "The curve is the learner's own cautious check on a few callers, so it may end a little off the "
            f"final score. One call in 20 takes over {training.scores.duration.p95:.0f} seconds."
        ),
    ]

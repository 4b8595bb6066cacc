"""The page that `train` writes."""

from sayagain.evaluation.analysis import Analysis, analyze
from sayagain.evaluation.study import POLICY, Study
from sayagain.fitting.provenance import inputs
from sayagain.learning.train import Training
from sayagain.progress import Progress, quiet
from sayagain.report.charts import Axis, Histogram, Plot, PlotSeries, Point
from sayagain.report.confusion_map import confusion_blocks
from sayagain.report.figures import SCORE_HEADER, number, percent, score_rows
from sayagain.report.flow import flow_blocks
from sayagain.report.identification import identity_sections
from sayagain.report.improvements import changes_sections
from sayagain.report.inputs import basis, inputs_block
from sayagain.report.page import Block, Columns, Details, Note, Page, PageSection, Table, Tiles
from sayagain.report.plain_rules import rule_blocks
from sayagain.report.samples import samples_section
from sayagain.report.trade import trade_section
from sayagain.report.trouble import trouble_section
from sayagain.report.verdict import all_scores, labeled_scores, verdict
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
    study = Study(training.policy, training.scores.turns.mean, training.seed, workers)
    rules = {name: each.policy.strategy for name, each in training.baselines.items()}
    analysis = analyze(study, rules, training.best_rule, progress)
    worst_first = [each.slot for each in analysis.slots]
    progress("Writing the report", 0.0)
    return Page(
        study.task.name,
        f"{verdict(training)} {basis(inputs(study.task))}",
        [
            *identity_sections(training),
            PageSection("The strategy", [*flow_blocks(analysis.flow), *rule_blocks(training)]),
            *changes_sections(training.changes),
            trouble_section(analysis),
            trade_section(study.task, analysis, all_scores(training)),
            PageSection(
                "Confusions", confusion_blocks(study.task, study.policy.channels, study.world, worst_first)
            ),
            PageSection("Learning and call length", _learning(training, analysis)),
            samples_section(analysis.samples),
        ],
        [*_opening(training), inputs_block(study.task)],
    )


def _opening(training: Training) -> list[Block]:
    ours, name = training.scores, training.best_rule
    theirs = training.baselines[name].scores
    return [
        Tiles(
            [
                ("Success", percent(ours.success), f"{name}: {theirs.success.mean:.1%}"),
                ("Wrong values", percent(ours.wrong), f"{name}: {theirs.wrong.mean:.2%}"),
                ("Turns a call", number(ours.turns, 2), f"{name}: {theirs.turns.mean:.2f}"),
                ("Reward", number(ours.reward), f"{name}: {theirs.reward.mean:.1f}"),
            ]
        ),
        _reward_note(training.policy.task),
        Table(SCORE_HEADER, score_rows(labeled_scores(training)), bold_row=0),
        Note(
            f"Each met the same {training.dialogs:,} simulated callers (seed {training.seed}), who played no "
            "part in training. Every ± is a 95% interval, which does not cover a wrong assumption. "
            "Later sections use other runs, so figures differ a little."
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
            f"score at the top. One call in 20 takes over {training.scores.duration.p95:.0f} seconds."
        ),
    ]

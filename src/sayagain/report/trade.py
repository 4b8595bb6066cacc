"""The trade between wrong values and call length, and a recognizer that is not as the task says."""

from collections.abc import Mapping

from sayagain.evaluation.analysis import Analysis
from sayagain.evaluation.contenders import RULES
from sayagain.evaluation.scores import Estimate, Scores
from sayagain.evaluation.sensitivity import Recognizer, Setting
from sayagain.report.charts import Axis, Plot, PlotSeries, Point
from sayagain.report.figures import number, percent, score_text, series
from sayagain.report.page import Block, Columns, Details, Heading, Note, PageSection, Table
from sayagain.task.schema import Task

_MISHEARD = Axis("values misheard on a first try", percent=True)


def trade_section(task: Task, analysis: Analysis, scores: Mapping[str, Scores]) -> PageSection:
    """Chart what caution costs, and what another recognizer would do. `scores` has the policy's first."""
    return PageSection(
        "Trade-offs",
        [
            Heading("Wrong values against call length"),
            *_trade(task, analysis, scores),
            Heading("If the recognizer is better or worse"),
            *_recognizers(analysis.recognizers),
        ],
    )


def _point(x: float, y: Estimate) -> Point:
    return Point(x, y.mean, y.low, y.high)


def _trade(task: Task, analysis: Analysis, scores: Mapping[str, Scores]) -> list[Block]:
    policy = next(iter(scores))
    curves = {policy: [each.scores for each in analysis.stakes] or [scores[policy]]}
    curves |= {name: [each.scores for each in settings] for name, settings in analysis.thresholds.items()}
    curves |= {name: [scores[name]] for name in RULES if name not in curves}
    plot = Plot(
        "Lower and further left is better",
        Axis("turns a call"),
        Axis("calls with a wrong value", percent=True, log=True),
        [
            PlotSeries(name, [_point(each.turns.mean, each.wrong) for each in curve], line=len(curve) > 1)
            for name, curve in curves.items()
        ],
    )
    by_threshold: list[Block] = [
        Details(f"The points of {name}", [_settings("accept from", [_threshold(each) for each in own], own)])
        for name, own in analysis.thresholds.items()
    ]
    opening = "More checking means fewer wrong values and longer calls."
    thresholds = "Along a rule's line, the threshold at which it accepts a value changes."
    if not analysis.stakes:
        return [opening, plot, Note(thresholds), *by_threshold]
    reward = task.reward
    costs = [
        f"{reward.success - float(each.setting) * (reward.success - reward.wrong):g}"
        for each in analysis.stakes
    ]
    own = [each.setting for each in analysis.stakes].index(1.0)
    return [
        f"{opening} To move along the policy's line, set reward.wrong in the task file and train again.",
        Columns([plot, _settings("reward.wrong", costs, analysis.stakes, own)]),
        Note(
            "The task's own setting is in bold. The others were tried on this policy, so training for them "
            f"may do better. Any slot's wrong_cost was scaled with them. {thresholds}"
        ),
        *by_threshold,
    ]


def _threshold(each: Setting) -> str:
    return each.setting if isinstance(each.setting, str) else score_text(each.setting)


def _settings(title: str, names: list[str], settings: list[Setting], own: int | None = None) -> Table:
    rows = [
        (name, percent(each.scores.wrong), number(each.scores.turns, 2), percent(each.scores.success))
        for name, each in zip(names, settings, strict=True)
    ]
    return Table((title, "wrong", "turns", "success"), rows, own)


def _recognizers(recognizers: list[Recognizer]) -> list[Block]:
    policy, rival, *_ = names = list(recognizers[0].scores)

    def plot(title: str, axis: Axis, figure: str) -> Plot:
        lines = [
            PlotSeries(
                name, [_point(each.misheard, getattr(each.scores[name], figure)) for each in recognizers]
            )
            for name in names
        ]
        return Plot(title, _MISHEARD, axis, lines)

    rows = [
        (
            "as in the task" if each.odds_factor == 1 else f"× {each.odds_factor:g}",
            f"{each.misheard:.1%}",
            percent(each.scores[policy].success),
            percent(each.scores[policy].wrong),
            number(each.scores[policy].turns, 2),
            number(each.leads[rival].reward, signed=True),
        )
        for each in recognizers
    ]
    return [
        _standing(recognizers, rival),
        Columns(
            [
                plot("Success", Axis("calls with every value right", percent=True), "success"),
                plot("Call length", Axis("turns a call"), "turns"),
            ]
        ),
        Table(
            ("odds of error", "misheard", "success", "wrong", "turns", f"reward over {rival}"),
            rows,
            [each.odds_factor for each in recognizers].index(1.0),
        ),
        Note(
            "Every spoken value's odds of error were scaled, and neither the policy nor the rules were told. "
            "Yes and no, spelling and the keypad stayed as they are. “Misheard” is an average over this "
            "task's slots, so it can differ from asr.error_rate."
        ),
    ]


def _standing(recognizers: list[Recognizer], rival: str) -> str:
    (best, *_), (worst, *_) = recognizers[0].scores.values(), recognizers[-1].scores.values()
    text = (
        f"If {recognizers[0].misheard:.1%} of values are misheard, {best.success.mean:.1%} of calls succeed; "
        f"if {recognizers[-1].misheard:.1%} are, {worst.success.mean:.1%} do. "
    )
    if behind := [f"{each.misheard:.1%}" for each in recognizers if each.leads[rival].reward.high < 0]:
        return text + f"The policy is behind {rival} at {series(behind)}."
    if all(each.leads[rival].reward.low > 0 for each in recognizers):
        return text + f"The policy stays ahead of {rival} throughout."
    return text + f"Nowhere in this range is the policy clearly behind {rival}."

"""The papers' tables and figures beside ours, for a page or a terminal."""

from collections.abc import Mapping, Sequence
from itertools import groupby

import numpy as np

from sayagain.evaluation.scores import Estimate
from sayagain.experiments import computers, recognition, tickets, young
from sayagain.experiments.findings import SEEDS, Finding
from sayagain.experiments.learned import DIALOGS, EPISODES, RUNS
from sayagain.experiments.reproduce import ExperimentResult, Reproduction
from sayagain.kernels import Array
from sayagain.report.charts import Axis, Plot, PlotSeries, Point
from sayagain.report.figures import number
from sayagain.report.page import Block, Columns, Heading, Matrix, Note, Page, PageSection, Table

_LEARNED = (
    f"Simulated. Q(λ) learns for {EPISODES:,} dialogs and is scored on {DIALOGS:,} others; intervals are 95% "
    f"over {RUNS} seeds. The paper gives no parameters: the error rate, the weights and how much "
    "callers say at the greeting were chosen to come near its figures. "
)
_SHOWN = 40, 100
_SHARES = "Ours are shares among these questions in the first state: softmax of Q at one action's cost. "


def papers_page(reproduction: Reproduction) -> Page:
    findings = reproduction.findings
    lead = (
        f"{sum(finding.holds for finding in findings)} of {len(findings)} findings hold (seed "
        f"{reproduction.seed}). Neither paper gives its parameters, so its findings can be rerun and its "
        "digits cannot."
    )
    sections = [_section(result) for result in reproduction.results.values()]
    verdicts = [PageSection("Findings", _verdicts(findings))] if findings else []
    return Page("The papers' experiments", lead, [*verdicts, *sections])


def _verdicts(findings: Sequence[Finding]) -> list[Block]:
    blocks: list[Block] = []
    for paper, group in groupby(findings, lambda finding: finding.paper):
        rows = [(each.claim, each.published, each.measured, "yes" if each.holds else "no") for each in group]
        blocks += [Heading(paper), Table(("Claim", "Published", "Measured", "Holds"), rows)]
    return blocks


def _section(result: ExperimentResult) -> PageSection:
    match result:
        case recognition.Clusters():
            return PageSection("Word clusters", _clusters(result))
        case recognition.Recognizers():
            return PageSection(
                "Recognizers", _recognizers(result) if result.measured else _no_recognizers(result)
            )
        case computers.Computers():
            return PageSection("Database search", _computers(result))
        case tickets.Tickets():
            return PageSection("Form filling", _tickets(result))
        case young.Figure3():
            return PageSection("Three strategies", _strategies(result))
        case young.Figure4():
            return PageSection("Learning by sampling", _learning(result))
        case young.Adaptation():
            return PageSection("Adapting on line", _adaptation(result))


def _beside(
    corner: str,
    names: Sequence[str],
    published: Mapping[str, Sequence[float]],
    ours: Mapping[str, Sequence[Estimate]],
    decimals: int = 2,
) -> Table:
    header = [f"{setting}: {source}" for setting in ours for source in ("paper", "ours")]
    rows = [
        [
            name,
            *(
                cell
                for each in ours
                for cell in (f"{published[each][row]:.2f}", number(ours[each][row], decimals))
            ),
        ]
        for row, name in enumerate(names)
    ]
    return Table((corner, *header), rows)


def _clusters(result: recognition.Clusters) -> list[Block]:
    rows = [
        (word.value, str(size), str(word.cluster_size), f"{error:.0%}", f"{word.error_rate:.0%}")
        for word, (size, error) in zip(result.words, recognition.PUBLISHED_CLUSTERS.values(), strict=True)
    ]
    names = [*(f"/{each}/" for each in (*recognition.VOWELS, *recognition.CONSONANTS)), "none"]
    return [
        Heading("Pietquin and Dutoit, Table 1"),
        Table(("Word", "Cluster: paper", "Cluster: ours", "Errors: paper", "Errors: ours"), rows),
        Note(
            "Among the table's 40 words, where the paper had 538. The radius of a cluster was chosen on this "
            "table. Our error rates are predicted for a far better recognizer than theirs."
        ),
        Heading("Pietquin and Dutoit, Figure 3"),
        "The cost of hearing the French phoneme of each row as that of each column (eq. 14).",
        Matrix("Said", names, (result.costs / 100).tolist()),  # a matrix prints hundredths
    ]


def _scores(name: str, shares: Array, measured: bool) -> PlotSeries:
    middles = (np.arange(len(shares)) + 0.5) / len(shares)
    points = [Point(*pair) for pair in zip(middles.tolist(), shares.tolist(), strict=True)]
    return PlotSeries(name, points, line=not measured, markers=measured)


def _score_plot(title: str, series: Sequence[PlotSeries]) -> Plot:
    return Plot(f"Figure 5: {title}", Axis("Score"), Axis("Share of results", percent=True), series)


def _no_recognizers(result: recognition.Recognizers) -> list[Block]:
    curves = [_scores(kind, shares, measured=False) for kind, shares in result.assumed_scores.items()]
    return [
        Heading("Pietquin and Dutoit, Figures 4 and 5"),
        "No recognizer's output was given. Figure 4 is left out, since simulated errors would only echo the "
        "model, and Figure 5 shows the scores that the simulator assumes, not measured ones. Name a folder "
        "of utterance tables with --recognizer-data to draw both from it.",
        _score_plot("the simulator's scores (eq. 25)", curves),
    ]


def _recognizers(result: recognition.Recognizers) -> list[Block]:
    plots: list[Block] = []
    for recognizer in result.measured:
        points = [Point(each.perplexity, each.error_rate) for each in recognizer.vocabularies]
        axes = Axis("Acoustic perplexity"), Axis("Error rate", percent=True)
        pair = [Plot(f"Figure 4: {recognizer.name}", *axes, [PlotSeries("a vocabulary", points, line=False)])]
        curves = [_scores(kind, each.shares, measured=True) for kind, each in recognizer.scores.items()]
        curves += [_scores(f"{kind}, eq. 25", each.fitted, False) for kind, each in recognizer.scores.items()]
        plots.append(Columns([*pair, *([_score_plot(recognizer.name, curves)] if curves else [])]))
    return [
        Heading("Pietquin and Dutoit, Figures 4 and 5"),
        *plots,
        Note(
            "Errors and scores are those of the utterance tables given, synthetic if their speech was. "
            "Perplexity comes from spelling alone. Figure 5 needs 100 scores of a kind, from 0 to 1."
        ),
    ]


def _computers(result: computers.Computers) -> list[Block]:
    slots = [f"{slot} ({error:.0%} errors in Sim2)" for slot, error in result.errors.items()]
    return [
        Heading("Pietquin and Dutoit, Table 2"),
        _beside("Mean a dialog", computers.FIGURES, computers.TABLE_2, result.table_2),
        Note(_LEARNED + "N counts every action, and TC is out of 7."),
        Heading("Pietquin and Dutoit, Table 3"),
        _beside("First constQ", slots, computers.TABLE_3, result.table_3, decimals=3),
        Note(_SHARES + "The paper's are among all actions."),
    ]


def _tickets(result: tickets.Tickets) -> list[Block]:
    rows = [
        [
            " and ".join(pair),
            f"{tickets.TABLE_5[pair]:g}" if pair in tickets.TABLE_5 else "",
            *(number(each[pair], 3) for each in result.table_5.values()),
        ]
        for pair in next(iter(result.table_5.values()))
    ]
    return [
        Heading("Pietquin and Dutoit, Table 4"),
        _beside("Mean a dialog", tickets.FIGURES, tickets.TABLE_4, result.table_4),
        Note(_LEARNED + "So was the share of values said with no cue."),
        Heading("Pietquin and Dutoit, Table 5"),
        Table(("First openQ", "Sim2, S2: paper", *(f"{name}: ours" for name in result.table_5)), rows),
        Note(_SHARES + "The paper's are among all actions."),
    ]


def _strategies(result: young.Figure3) -> list[Block]:
    figures, rules = [], []
    for name, solution in result.solutions.items():
        ours = young.Figures(solution.reward, solution.success, solution.turns)
        figures.append((name, str(result.published.get(name, "")), str(ours)))
        rules += [
            (f"{name}: {', '.join(rule.slots)}", rule.low, rule.medium, rule.high)
            for rule in solution.strategy.rules
        ]
    return [
        Heading("Young, Figure 3"),
        Table(("Recognizer", "Paper", "Ours"), figures),
        Table(("Strategy", "Low confidence", "Medium", "High"), rules),
        Note("Exact, in the paper's model. The statistics were chosen to give its three strategies."),
    ]


def _curve(curve: young.Curve, shown: tuple[float, float] = (-np.inf, np.inf)) -> PlotSeries:
    points = [
        Point(x, *np.fmin(np.fmax([y.mean, y.low, y.high], shown[0]), shown[1]).tolist())
        for x, y in zip(curve.x, curve.y, strict=True)
    ]
    return PlotSeries(curve.name, points, markers=False)


def _learning(result: young.Figure4) -> list[Block]:
    visited = Axis("States visited", log=True)
    rows = [(curve.name, f"{curve.x[-1]:,.0f}", number(curve.y[-1], 2)) for curve in result.rewards]
    return [
        Heading("Young, Figure 4"),
        Columns(
            [
                Plot(
                    "Each method's estimate of the start",
                    visited,
                    Axis("Value"),
                    [*map(_curve, result.values)],
                ),
                Plot(
                    "What the greedy policy earns",
                    visited,
                    Axis("Exact reward"),
                    [_curve(curve, _SHOWN) for curve in result.rewards],
                ),
            ]
        ),
        Table(
            ("Learner", "States visited", "Exact reward"),
            [*rows, ("Solved", "", f"{result.exact.reward:.2f}")],
        ),
        Note(
            f"Three variables in the paper's model; intervals are 95% over {SEEDS} seeds. The second chart "
            f"is cut to {_SHOWN[0]}-{_SHOWN[1]}, since an early policy may hardly ever end."
        ),
    ]


def _adaptation(result: young.Adaptation) -> list[Block]:
    rows = [
        ("Frozen", number(result.frozen, 1)),
        ("Calls served while relearning", number(result.while_relearning, 1)),
        ("Adapted", number(result.adapted, 1)),
        ("Solved for the new error rates", f"{result.retrained:.1f}"),
    ]
    title = f"The error rate doubles after {result.change_at:,} calls"
    return [
        Heading("Young, sections 5 and 7"),
        Columns(
            [
                Plot(title, Axis("Calls"), Axis("Mean reward"), [_curve(result.served)]),
                Table(("After the error rate doubles", "Reward"), rows),
            ]
        ),
        Note(f"In the paper's model; intervals are 95% over {SEEDS} seeds."),
    ]

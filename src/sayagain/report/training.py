"""The page that `train` writes."""

from sayagain.learning.train import Training
from sayagain.report.charts import Axis, Plot, Point, Series
from sayagain.report.figures import SCORE_HEADER, score_rows
from sayagain.report.page import Page, Section, Table


def training_page(training: Training) -> Page:
    scores = {"learned": training.scores} | {name: each.scores for name, each in training.baselines.items()}
    curve = Series("learned", [Point(*each) for each in training.curve])
    return Page(
        training.policy.task.name,
        f"The policy beside the rules, on {training.dialogs:,} simulated calls each.",
        [Section("Learning", [Plot("Learning curve", Axis("simulated calls"), Axis("reward"), [curve])])],
        [Table(SCORE_HEADER, score_rows(scores), bold_row=0)],
    )

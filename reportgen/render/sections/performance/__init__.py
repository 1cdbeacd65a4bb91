"""Shows how well the model under review predicts: its scores against a guess, its curves and its classes."""

from reportgen.render.display import Display, MainChart, PageOneOffer, Question, Reply, Section
from reportgen.render.sections.performance import charts, classes, scores, wording
from reportgen.render.table import PAIRS, records_table
from reportgen.result.performance import (
    INVERTED_SCORE,
    NO_BETTER_THAN_BASELINE,
    SUSPICIOUSLY_PERFECT,
    ClassScore,
)
from reportgen.result.scores import Estimate
from reportgen.wording import N_

DISPLAY = Display(
    body=Section("performance", N_("Performance"), wording.conclusion, is_of_one_fit=False),
    appendix=Section("performance_details", N_("Every score"), wording.details_conclusion),
    charts=lambda result: [charts.roc_chart(result)],
    more_charts=lambda result: [charts.precision_recall_chart(result)],
    tables=[
        scores.scores_table,
        records_table("estimates", Estimate, lambda result: result.estimates, lists=PAIRS),
        records_table("fit_estimates", Estimate, lambda result: result.fit_estimates, lists=PAIRS),
        classes.confusion_table,
        records_table("classes", ClassScore, classes.class_scores),
    ],
    page_one=PageOneOffer(
        replies=[
            Reply(Question.QUALITY, wording.how_good, order=10),
            Reply(Question.FAILURES, wording.finds_nothing, order=20),
            Reply(Question.FAILURES, classes.weakest_class, order=60, is_of_one_run=True),
        ],
        findings_under=dict.fromkeys(
            [NO_BETTER_THAN_BASELINE, INVERTED_SCORE, SUSPICIOUSLY_PERFECT], Question.QUALITY
        ),
        main_chart=MainChart(charts.main_chart, order=40, is_of_one_run=True),
    ),
)

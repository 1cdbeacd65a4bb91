"""Records of how well the models predict the scored rows."""

from reportgen.result.base import Code, Curve, Interval, Outcome, Record
from reportgen.result.scores import WithEstimates

INVERTED_SCORE = Code("inverted-score")
NO_BETTER_THAN_BASELINE = Code("no-better-than-baseline")
SUSPICIOUSLY_PERFECT = Code("suspiciously-perfect")

LOW_RISK, HIGH_RISK = 0.1, 0.3
"""Risks are drawn by their ratios where their median is low, unless most events have high ones."""


class Baseline(Record):
    """What a model that ignores its input scores, and the reviewed model's lead over it."""

    metric: str
    description: str
    value: float
    lead: Interval | None = None
    outcome: Outcome | None = None


class ClassScore(Record):
    label: str
    n: int
    precision: Interval
    recall: Interval


class Confusion(Record):
    """Row counts, truth by prediction. With many classes the rarest are pooled in a last label."""

    labels: list[str]
    counts: list[list[int]]


class Classification(Record):
    confusion: Confusion | None = None
    per_class: list[ClassScore] = []
    roc: Curve | None = None
    rival_rocs: dict[str, Curve] = {}
    """The ROC curves of the first few other models, without bands."""
    precision_recall: Curve | None = None
    auc: Interval | None = None
    """ROC AUC, whether or not it is among the metrics asked for."""
    misplaced_columns: dict[str, str] = {}
    """For each class whose column of scores is out of order, the class that this column really scores."""


class LastValue(Record):
    """The model against repeating the series' previous value, on the rows that have one."""

    metric: str
    rows: int
    naive: float
    own: float
    lead: Interval
    outcome: Outcome | None
    series: str | None = None


class PerformancePart(WithEstimates):
    baselines: list[Baseline] = []
    classification: Classification | None = None
    last_value: LastValue | None = None

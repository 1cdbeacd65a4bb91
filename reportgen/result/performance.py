"""Records of how well the models predict the scored rows."""

from typing import Literal

from reportgen.result.base import Code, Curve, Interval, Outcome, Record
from reportgen.result.digits import number
from reportgen.result.scores import WithEstimates
from reportgen.wording import N_, _

INVERTED_SCORE = Code("inverted-score")
NO_BETTER_THAN_BASELINE = Code("no-better-than-baseline")
SUSPICIOUSLY_PERFECT = Code("suspiciously-perfect")

LOW_RISK, HIGH_RISK = 0.1, 0.3
"""Risks are drawn by their ratios where their median is low, unless most events have high ones."""


class Baseline(Record):
    """What a model that ignores its input scores, and the reviewed model's lead over it."""

    metric: str
    description: str
    """This says in words what such a model does."""
    value: float
    lead: Interval | None = None
    """This is the reviewed model's score less `value`."""
    scale: float | None = None
    """If set, a lead is judged against this, and not against the distance to a perfect score."""
    outcome: Outcome | None = None
    """It says whether the interval shows a clear difference, and is None where that cannot be judged."""


class ClassScore(Record):
    """How well the model under review predicts one class, which has `n` rows."""

    label: str
    n: int
    precision: Interval
    recall: Interval


class Confusion(Record):
    """Counts of rows by true class, and within that by predicted class. With many classes the rarest are
    pooled in a last label."""

    labels: list[str]
    counts: list[list[int]]


class Classification(Record):
    """The details of how the model under review tells classes apart."""

    confusion: Confusion | None = None
    per_class: list[ClassScore] = []
    roc: Curve | None = None
    rival_rocs: dict[str, Curve] = {}
    """These are the ROC curves of the first few other models, without bands."""
    rival_aucs: dict[str, float | None] = {}
    """These are the areas under those curves, unless ROC AUC is among the metrics."""
    precision_recall: Curve | None = None
    auc: Interval | None = None
    """This is ROC AUC, whether or not it is among the metrics asked for."""
    misplaced_columns: dict[str, str] = {}
    """For each class whose column of scores is out of order, this names the class that the column really
    scores."""


class LastValue(Record):
    """The model against repeating the series' previous value, on the rows that have one."""

    metric: str
    rows: int
    naive: float
    """Repeating the previous value has this error."""
    own: float
    """The model has this error on the same rows."""
    lead: Interval
    outcome: Outcome | None
    series: str | None = None
    """This column tells the series apart, if there are several."""


class PerformancePart(WithEstimates):
    """The result's fields on how well the models predict."""

    judged: Literal["fit", "recipe"] = "fit"
    """With 'recipe', the overall estimates, the baselines, the comparisons and the ranking are of expected
    scores, from cross-validation on all the rows. Everything else is still of one fit on the scored rows."""
    baselines: list[Baseline] = []
    classification: Classification | None = None
    last_value: LastValue | None = None


def against_last_value(record: LastValue) -> str:
    """Returns a sentence that sets the model against repeating the previous value."""
    if record.outcome == "better":
        message = N_(
            "It clearly beats repeating the previous value: its average error is {times} times that one's."
        )
    elif record.outcome == "worse":
        message = N_(
            "Repeating the previous value does clearly better: the model's average error is {times} times "
            "that one's."
        )
    else:
        message = N_(
            "These data do not show that it beats repeating the previous value: its average error is {times} "
            "times that one's."
        )
    return _(message, times=number(record.own / record.naive, 2) if record.naive else _("many"))

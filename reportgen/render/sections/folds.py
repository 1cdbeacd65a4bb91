"""Shows the score in each fold, where the predictions come from cross-validation."""

from collections.abc import Iterator

from reportgen.render.display import Display, PageOneOffer, Question, Section
from reportgen.render.shared import lookup
from reportgen.render.table import Row, table
from reportgen.result.audit import Result
from reportgen.result.base import Interval
from reportgen.result.digits import decimals_for, span
from reportgen.result.folds import UNDECLARED_FOLDS, Folds, FoldScores
from reportgen.wording import N_, _, n_

_MOST_MODELS = 6


def conclusion(result: Result) -> str | None:
    """Returns how far the reviewed model's score varies across the folds."""
    if result.folds is None:
        return None
    reviewed = next((scores for scores in result.folds.scores if scores.model == result.reviewed), None)
    values = [value for value in reviewed.values if value is not None] if reviewed else []
    if reviewed is None or len(values) < 2:
        return _("The predictions come from cross-validation, with folds too small to score one by one.")
    return _(
        "Across {folds}, the {label} runs from {range}.",
        folds=n_("{n} fold", "{n} folds", len(values)),
        label=lookup.label(result, reviewed.metric),
        range=span(Interval(value=None, low=min(values), high=max(values))),
    )


def listed_metric(record: Folds) -> str:
    """Returns the one metric that the section's table has room for. There must be scores."""
    return record.scores[0].metric


def listed_scores(record: Folds) -> list[FoldScores]:
    """Returns the columns of the table: that metric for each of the first few models."""
    return [scores for scores in record.scores if scores.metric == listed_metric(record)][:_MOST_MODELS]


def decimals(result: Result, record: Folds) -> int:
    """Returns the decimals of the table, which are those of its first model's score on all rows."""
    first = record.scores[0]
    return decimals_for(result.estimate(first.metric, first.model) or Interval(value=None))


@table("folds", model=str, metric=str, fold=str, value=float)
def folds_table(result: Result) -> Iterator[Row]:
    """Yields each model's score in each fold."""
    record = result.folds
    if record:
        for scores in record.scores:
            for fold, value in zip(record.labels, scores.values, strict=True):
                yield {"model": scores.model, "metric": scores.metric, "fold": fold, "value": value}


DISPLAY = Display(
    appendix=Section("folds", N_("Folds"), conclusion),
    tables=[folds_table],
    page_one=PageOneOffer(findings_under={UNDECLARED_FOLDS: Question.QUALITY}),
)

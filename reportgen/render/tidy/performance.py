"""Tables of how well the model under review predicts: its scores, classes and confusion matrix."""

from collections.abc import Iterator

from reportgen.render.score_table import headlines
from reportgen.render.tidy.table import (
    PAIRS,
    Row,
    interval_cells,
    interval_columns,
    records_table,
    row_of,
    table,
)
from reportgen.result.audit import Result
from reportgen.result.performance import ClassScore
from reportgen.result.scores import Estimate


@table(
    model=str,
    metric=str,
    label=str,
    value=float,
    low=float,
    high=float,
    method=str,
    unreliable=str,
    baseline=float,
    baseline_description=str,
    **interval_columns("lead"),
)
def scores(result: Result) -> Iterator[Row]:
    """Yield each metric of the model under review, with its baseline and its lead over that baseline."""
    for headline in headlines(result):
        baseline = headline.baseline
        yield {
            **row_of(headline.interval),
            "model": result.reviewed,
            "metric": headline.info.name,
            "label": headline.info.label,
            "baseline": baseline.value if baseline else None,
            "baseline_description": baseline.description if baseline else None,
            **interval_cells("lead", baseline.lead if baseline else None),
        }


@table(truth=str, predicted=str, n=int)
def confusion(result: Result) -> Iterator[Row]:
    """Yield the number of rows for each pair of a true and a predicted class."""
    if result.classification and (matrix := result.classification.confusion):
        for truth, counts in zip(matrix.labels, matrix.counts, strict=True):
            for predicted, n in zip(matrix.labels, counts, strict=True):
                yield {"truth": truth, "predicted": predicted, "n": n}


TABLES = (
    scores,
    records_table("estimates", Estimate, lambda result: result.estimates, lists=PAIRS),
    confusion,
    records_table(
        "classes", ClassScore, lambda result: result.classification.per_class if result.classification else []
    ),
)

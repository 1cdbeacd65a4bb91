"""Tables that set several models against each other, and the folds of a cross-validation."""

from collections.abc import Iterator

from reportgen.render.tidy.table import (
    PAIRS,
    Row,
    records_table,
    table,
)
from reportgen.result.audit import Result
from reportgen.result.comparison import Comparison, Ranked


@table(model=str, metric=str, fold=str, value=float)
def folds(result: Result) -> Iterator[Row]:
    """Yield each model's score in each fold."""
    if record := result.folds:
        for scores in record.scores:
            for fold, value in zip(record.labels, scores.values, strict=True):
                yield {"model": scores.model, "metric": scores.metric, "fold": fold, "value": value}


TABLES = (
    records_table("comparisons", Comparison, lambda result: result.comparisons, lists=PAIRS),
    records_table("ranking", Ranked, lambda result: result.ranking, lists=PAIRS),
    folds,
)

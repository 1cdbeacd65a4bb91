"""Tables of what refitting a recipe shows: its scores, bias and variance, remedies and leakage."""

from collections.abc import Iterator
from itertools import zip_longest

from reportgen.render.tables import remedies
from reportgen.render.tidy.table import (
    Row,
    columns_of,
    records_table,
    row_of,
    table,
)
from reportgen.result.audit import Result
from reportgen.result.leakage import SharedRows, TellingFeature
from reportgen.result.stability import (
    CurvePoint,
    Decomposition,
    MoreData,
    RecipeStudy,
    RefitComparison,
    RefitScore,
    Saving,
)


def _studies(result: Result) -> list[RecipeStudy]:
    return result.stability.recipes if result.stability else []


@table(model=str, metric=str, refit=int, out_of_bag=float, held_out=float)
def refit_scores(result: Result) -> Iterator[Row]:
    """Yield the scores of every single refit."""
    for scores in result.refits:
        for refit, (out_of_bag, held_out) in enumerate(zip_longest(scores.out_of_bag, scores.held_out), 1):
            yield {
                "model": scores.model,
                "metric": scores.metric,
                "refit": refit,
                "out_of_bag": out_of_bag,
                "held_out": held_out,
            }


@table(model=str, over=str, loss=str, metric=str, **columns_of(CurvePoint))
def bias_variance_curves(result: Result) -> Iterator[Row]:
    """Yield bias and variance at each size of training set, or at each value of a swept parameter."""
    for study in _studies(result):
        for curve in study.curves:
            for point in curve.points:
                yield {"model": study.model, **row_of(curve), **row_of(point)}


@table(model=str, remedy=str, **columns_of(Saving))
def savings(result: Result) -> Iterator[Row]:
    """Yield what each change to a recipe would take off each loss."""
    for model, remedy, saving in remedies(result.stability) if result.stability else []:
        yield {"model": model, "remedy": remedy, **row_of(saving)}


TABLES = (
    records_table("refits", RefitScore, lambda result: result.refits, lists=["oob_range", "holdout_range"]),
    refit_scores,
    records_table(
        "refit_comparisons",
        RefitComparison,
        lambda result: result.stability.comparisons if result.stability else [],
    ),
    records_table("recipes", RecipeStudy, _studies, lists=["warnings"]),
    records_table("decompositions", Decomposition, lambda result: result.decompositions),
    bias_variance_curves,
    savings,
    records_table("more_data", MoreData, lambda result: result.more_data),
    records_table(
        "leakage",
        TellingFeature,
        lambda result: result.leakage.telling_features if result.leakage else [],
        lists=["models"],
    ),
    records_table(
        "shared_rows", SharedRows, lambda result: [result.leakage.shared_rows] if result.leakage else []
    ),
)

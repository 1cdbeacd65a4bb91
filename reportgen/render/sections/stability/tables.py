"""The tidy tables of the refits: their scores, bias and variance, and remedies."""

from collections.abc import Iterator
from itertools import zip_longest

from reportgen.render.sections.stability.layout import savings, studies
from reportgen.render.table import Row, columns_of, records_table, row_of, table
from reportgen.result.audit import Result
from reportgen.result.stability import (
    CurvePoint,
    Decomposition,
    MoreData,
    RecipeStudy,
    RefitComparison,
    RefitScore,
    Saving,
)


@table("refit_scores", model=str, metric=str, refit=int, out_of_bag=float, held_out=float)
def refit_scores_table(result: Result) -> Iterator[Row]:
    """Yields the scores of every single refit."""
    for scores in result.refits:
        for refit, (out_of_bag, held_out) in enumerate(zip_longest(scores.out_of_bag, scores.held_out), 1):
            yield {
                "model": scores.model,
                "metric": scores.metric,
                "refit": refit,
                "out_of_bag": out_of_bag,
                "held_out": held_out,
            }


@table("bias_variance_curves", model=str, over=str, loss=str, metric=str, **columns_of(CurvePoint))
def bias_variance_curves_table(result: Result) -> Iterator[Row]:
    """Yields bias and variance at each size of training set, or at each value of a swept parameter."""
    for study in studies(result):
        for curve in study.curves:
            for point in curve.points:
                yield {"model": study.model, **row_of(curve), **row_of(point)}


@table("savings", model=str, remedy=str, **columns_of(Saving))
def savings_table(result: Result) -> Iterator[Row]:
    """Yields what each change to a recipe would take off each loss."""
    for model, remedy, saving in savings(result.stability) if result.stability else []:
        yield {"model": model, "remedy": remedy, **row_of(saving)}


TABLES = (
    records_table("refits", RefitScore, lambda result: result.refits, lists=["oob_range", "holdout_range"]),
    refit_scores_table,
    records_table(
        "refit_comparisons",
        RefitComparison,
        lambda result: result.stability.comparisons if result.stability else [],
    ),
    records_table("recipes", RecipeStudy, studies, lists=["warnings"]),
    records_table("decompositions", Decomposition, lambda result: result.decompositions),
    bias_variance_curves_table,
    savings_table,
    records_table("more_data", MoreData, lambda result: result.more_data),
)

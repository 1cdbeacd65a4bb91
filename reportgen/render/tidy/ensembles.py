"""Tables of how the errors of several models, or of an ensemble's members, coincide."""

from collections.abc import Iterator

from reportgen.render.tables import DIVERSITY_NAMES
from reportgen.render.tidy.table import (
    Row,
    columns_of,
    records_table,
    row_of,
    table,
)
from reportgen.result.audit import Result
from reportgen.result.error_overlap import DiversityDecomposition, ErrorOverlap


@table(**columns_of(ErrorOverlap), members=int, **dict.fromkeys(DIVERSITY_NAMES, float))
def diversity(result: Result) -> Iterator[Row]:
    """Yield a row for each ensemble, and one without a model for the models that were given side by side."""
    for overlap in result.error_overlap:
        measures = {name: overlap.diversity.get(name) for name in DIVERSITY_NAMES}
        yield {**row_of(overlap), "members": len(overlap.members), **measures}


@table(model=str, first=str, second=str, correlation=float)
def error_correlations(result: Result) -> Iterator[Row]:
    """Yield the correlation of the errors of each pair of members, once for a pair."""
    for overlap in result.error_overlap:
        if matrix := overlap.matrix:
            for place, (second, values) in enumerate(zip(matrix.labels, matrix.values, strict=True)):
                for first, value in zip(matrix.labels[:place], values[:place], strict=True):
                    yield {"model": overlap.model, "first": first, "second": second, "correlation": value}


TABLES = (
    diversity,
    error_correlations,
    records_table(
        "diversity_decompositions", DiversityDecomposition, lambda result: result.diversity_decompositions
    ),
)

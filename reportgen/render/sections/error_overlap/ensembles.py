"""The sets of members whose errors were compared, in the report's order and as tidy tables."""

from collections.abc import Iterator

from reportgen.render.table import Row, columns_of, row_of, table
from reportgen.result.audit import Result
from reportgen.result.error_overlap import ErrorOverlap
from reportgen.wording import N_

DIVERSITY_NAMES = {
    "q": N_("Q"),
    "kohavi_wolpert": N_("Kohavi–Wolpert"),
    "kappa": N_("κ"),
    "correlation": N_("correlation"),
    "disagreement": N_("disagreement"),
    "double_fault": N_("double fault"),
    "entropy": N_("entropy"),
    "difficulty": N_("difficulty"),
    "generalised_diversity": N_("generalised diversity"),
    "coincident_failure": N_("coincident failure"),
}
"""The ten measures of Kuncheva and Whitaker (2003), by their stored names."""


def in_order(result: Result) -> list[ErrorOverlap]:
    """Returns each set of members, with that of the model under review first."""
    return sorted(result.error_overlap, key=lambda overlap: overlap.model != result.reviewed)


def leading(result: Result) -> ErrorOverlap:
    """Returns the set of members that the body of the report is about. There must be one."""
    return in_order(result)[0]


def are_more_than_two_rivals(result: Result) -> bool:
    """Returns whether any set of members is an ensemble, or could be. Of two rivals, one is chosen."""
    return any(overlap.model or len(overlap.members) > 2 for overlap in result.error_overlap)


@table("diversity", **columns_of(ErrorOverlap), members=int, **dict.fromkeys(DIVERSITY_NAMES, float))
def diversity_table(result: Result) -> Iterator[Row]:
    """Yields a row for each ensemble, and one without a model for the models that were given side by side."""
    for overlap in result.error_overlap:
        measures = {name: overlap.diversity.get(name) for name in DIVERSITY_NAMES}
        yield {**row_of(overlap), "members": len(overlap.members), **measures}


@table("error_correlations", model=str, first=str, second=str, correlation=float)
def error_correlations_table(result: Result) -> Iterator[Row]:
    """Yields the correlation of the errors of each pair of members, once for a pair."""
    for overlap in result.error_overlap:
        matrix = overlap.matrix
        if matrix:
            for place, (second, values) in enumerate(zip(matrix.labels, matrix.values, strict=True)):
                for first, value in zip(matrix.labels[:place], values[:place], strict=True):
                    yield {"model": overlap.model, "first": first, "second": second, "correlation": value}

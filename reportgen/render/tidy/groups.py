"""Tables of where the model fails: in slices, in protected groups and over time."""

from collections.abc import Iterator

from reportgen.render.tidy.table import (
    PAIRS,
    Row,
    columns_of,
    records_table,
    row_of,
    table,
)
from reportgen.result.audit import Result
from reportgen.result.fairness import Disparity
from reportgen.result.phrases import all_of
from reportgen.result.search import FoundSlice
from reportgen.result.slices import SliceCalibration, SliceGap
from reportgen.result.timeline import Period


@table(**columns_of(FoundSlice, [*PAIRS, "conditions"]), where=str)
def found_slices(result: Result) -> Iterator[Row]:
    """Yield the weak slices that the search found, each with its conditions in words."""
    for found in result.found_slices:
        yield {**row_of(found), "where": all_of(found.conditions)}


@table(**columns_of(Disparity, PAIRS), reference_n=int)
def fairness(result: Result) -> Iterator[Row]:
    """Yield each protected group's rates beside those of its reference group."""
    reference_rows = {column.column: column.reference_rows for column in result.protected}
    for disparity in result.fairness:
        yield {**row_of(disparity), "reference_n": reference_rows.get(disparity.column)}


@table(metric=str, **columns_of(Period))
def timeline(result: Result) -> Iterator[Row]:
    """Yield the score in each period. Its label says when the period starts."""
    if record := result.timeline:
        for period in record.periods:
            yield {"metric": record.metric, **row_of(period)}


TABLES = (
    records_table("slice_gaps", SliceGap, lambda result: result.slice_gaps, lists=PAIRS),
    records_table(
        "slice_calibration",
        SliceCalibration,
        lambda result: result.slice_calibration,
        lists=[*PAIRS, "adjusted"],
    ),
    found_slices,
    fairness,
    timeline,
)

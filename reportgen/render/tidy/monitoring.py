"""Tables of what has changed since the reference or the last run."""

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
from reportgen.result.changes import Change, Expected
from reportgen.result.drift import Drift
from reportgen.result.phrases import earlier_run


@table(since=str, earlier=str, **columns_of(Change))
def changes(result: Result) -> Iterator[Row]:
    """Yield each metric's change since the reference, and since the last run."""
    for since, record in (("reference", result.since_reference), ("last_run", result.since_last_run)):
        if record:
            for change in record.changes:
                yield {"since": since, "earlier": earlier_run(record), **row_of(change)}


@table(column=str, bin=str, before=float, now=float)
def drift_bins(result: Result) -> Iterator[Row]:
    """Yield the share of the rows in each bin of a watched column, before and now."""
    for drift in result.drift:
        for label, before, now in zip(drift.bins, drift.before, drift.now, strict=True):
            yield {"column": drift.column, "bin": label, "before": before, "now": now}


TABLES = (
    changes,
    records_table("drift", Drift, lambda result: result.drift, lists=["bins", "before", "now", "new_labels"]),
    drift_bins,
    records_table("expected", Expected, lambda result: result.expected, lists=PAIRS),
)

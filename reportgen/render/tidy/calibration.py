"""Tables of whether the probabilities are right, and of what each cut-off would do."""

from collections.abc import Iterator

from reportgen.render.tidy.table import (
    Row,
    columns_of,
    interval_cells,
    interval_columns,
    row_of,
    table,
)
from reportgen.result.audit import Result
from reportgen.result.thresholds import CutOff


@table(
    **interval_columns("oe_ratio"),
    **interval_columns("slope"),
    **interval_columns("intercept"),
    ece=float,
    ece_floor=float,
    ece_floor_high=float,
    ece_p_value=float,
    mean_probability=float,
    observed_share=float,
)
def calibration(result: Result) -> Iterator[Row]:
    """Yield one row with O/E, the slope, the intercept and the ECE."""
    if record := result.calibration:
        yield {**interval_cells("oe_ratio", record.overall), **row_of(record)}


@table(n=int, predicted=float, observed=float, low=float, high=float)
def calibration_bins(result: Result) -> Iterator[Row]:
    """Yield the points of the calibration chart: each group's mean probability, and what happened."""
    if record := result.calibration:
        curve = record.reliability
        for place, n in enumerate(record.bin_rows):
            yield {
                "n": n,
                "predicted": curve.x[place],
                "observed": curve.y[place],
                "low": curve.low[place] if curve.low else None,
                "high": curve.high[place] if curve.high else None,
            }


@table(**columns_of(CutOff), in_use=bool, is_cheapest=bool)
def cut_offs(result: Result) -> Iterator[Row]:
    """Yield what each threshold flags and finds. A threshold is given on the scale of the user's scores."""
    if record := result.thresholds:
        sign = -1 if result.provenance.settings.get("score_type") == "reversed" else 1
        for cut_off in record.table:
            yield {
                **row_of(cut_off),
                "threshold": sign * cut_off.threshold,
                "in_use": cut_off.threshold == result.threshold,
                "is_cheapest": record.best is not None and cut_off.threshold == record.best.threshold,
            }


TABLES = (calibration, calibration_bins, cut_offs)

"""`--exposure`: the truth is a count or an amount over it, and each prediction is a rate."""

from dataclasses import replace

import numpy as np
from scipy.special import xlogy

from reportgen.errors import InputError, flag
from reportgen.inputs.column import Column
from reportgen.inputs.columns.kept_rows import KeptRows
from reportgen.inputs.dataset import Rows
from reportgen.inputs.names import quote
from reportgen.result.base import SMALLEST_GROUP
from reportgen.stats.arrays import Floats, Ints
from reportgen.wording import _

_FEWEST_TELLING_ROWS = 5
_ROUNDING = 0.005
"""A rate that was rounded when it was written gives its count back to within this share."""
_ABOUT_RIGHT, _FAR_OFF = 1.2, 3
"""The factors by which a total is off, in a model that is in use and in one that is misread."""
_SLOPE_OF_COUNTS, _STANDARD_ERRORS = 0.5, 3
"""On a log scale expected counts rise with the exposure at a slope of 1, and rates at one of about 0."""


def without_unexposed(rows: KeptRows, exposure: Column) -> KeptRows:
    """Returns the rows without those of no exposure, which tell nothing. Stops at impossible values."""
    truth, exposure = rows.truth, exposure.take(rows.positions)
    units, counts = exposure.numbers(), truth.numbers()
    if (is_wrong := units < 0).any():
        raise exposure.fault(int(is_wrong.argmax()), "is a negative exposure", "Exposures must be 0 or more.")
    if (is_wrong := counts < 0).any():
        fix = f"With {flag('exposure')}, the truth is a count or an amount of 0 or more."
        raise truth.fault(int(is_wrong.argmax()), "is negative", fix)
    if (is_wrong := (units == 0) & (counts > 0)).any():
        raise exposure.fault(
            int(is_wrong.argmax()),
            f"is no exposure, and yet {quote(truth.name)} is above zero "
            f"({is_wrong.sum():,} such rows in all)",
            f"No rate can explain that. Correct the exposure, or leave such rows out with "
            f"{flag('where', f'{exposure.name}>0')}.",
        )
    _refuse_rates_as_truth(counts, units, truth.name, exposure.name)
    return rows.without(units == 0, "zero weight", _("an exposure of zero"))


def _refuse_rates_as_truth(truth: Floats, units: Floats, truth_name: str, exposure_name: str) -> None:
    """Stops if the truth has fractions that all vanish when it is multiplied by the exposure."""
    totals = (truth * units)[(truth % 1 > 0) & (units > 0)]
    are_whole = np.abs(totals - totals.round()) <= np.minimum(_ROUNDING * totals, 0.05)
    # Whole exposures times amounts with few decimals are whole too, but seldom small.
    if len(totals) >= _FEWEST_TELLING_ROWS and are_whole.all() and (units[truth % 1 > 0] % 10 > 0).any():
        raise InputError(
            f"Column {quote(truth_name)} seems to be a rate already: times {quote(exposure_name)} it gives "
            f"whole numbers. With {flag('exposure')}, give the counts themselves as {flag('truth')}."
        )


def as_rates(rows: Rows, exposure: Column, kept: Ints) -> Rows:
    """Returns the rows with each truth divided by its exposure, and with that as its weight."""
    units = exposure.numbers()[kept]
    exposure.take(kept).require(np.isnan(units), "exposure")
    return replace(rows, truth=rows.truth / units, exposure=units, weight=units)


def refuse_other_than_rates(rows: Rows, exposure_name: str) -> None:
    """Stops if some model's predictions are plainly logarithms, or expected counts."""
    assert rows.exposure is not None
    for name, model in rows.predictions.items():
        assert model.pred is not None
        if np.mean(model.pred < 0) > 0.5:
            raise InputError(
                f"Most predictions of {quote(name)} are negative, and a rate cannot be. If they are "
                "logarithms, as a booster's raw scores are, give their exponentials."
            )
        is_suspect = _rise_with_exposure(model.pred, rows.exposure) or _add_up_as_counts(model.pred, rows)
        if is_suspect and _fit_better_as_counts(model.pred, rows):
            raise InputError(
                f"The predictions of {quote(name)} seem to be expected counts, not rates: they fit the truth "
                f"better as they are than multiplied by {quote(exposure_name)}. With {flag('exposure')}, "
                f"give the rate for one unit: divide them by {quote(exposure_name)}. If they are "
                "rates for another unit, such as a year where the exposure is in months, convert the "
                "exposure to that unit instead."
            )


def _rise_with_exposure(pred: Floats, exposure: Floats) -> bool:
    """Returns whether the predictions are clearly nearer to being in proportion to the exposure than not."""
    x, y = (np.log(values[pred > 0]) for values in (exposure, pred))
    if len(x) < _FEWEST_TELLING_ROWS or np.ptp(x) < 1e-9:
        return False
    x, y = x - x.mean(), y - y.mean()
    slope = x @ y / (x @ x)
    error = np.sqrt(np.mean((y - slope * x) ** 2) / (x @ x))
    return bool(slope > max(_SLOPE_OF_COUNTS, _STANDARD_ERRORS * error))


def _add_up_as_counts(pred: Floats, rows: Rows) -> bool:
    """Returns whether the predictions add up to about the truth, which as rates they would miss by far."""
    assert rows.exposure is not None and rows.weight is not None
    actual, as_given, as_counts = (
        rows.weight @ values for values in (rows.truth, pred, pred / rows.exposure)
    )
    if np.count_nonzero(rows.truth) < SMALLEST_GROUP or min(as_given, as_counts) <= 0:
        return False
    miss, miss_as_counts = np.abs(np.log([actual / as_given, actual / as_counts]))
    return bool(miss > np.log(_FAR_OFF) and miss_as_counts < np.log(_ABOUT_RIGHT))


def _fit_better_as_counts(pred: Floats, rows: Rows) -> bool:
    """Returns whether the Poisson likelihood is higher with the predictions taken for expected counts."""
    assert rows.exposure is not None and rows.weight is not None
    truth, weight, rate, exposure = (
        part[pred > 0] for part in (rows.truth, rows.weight, pred, rows.exposure)
    )
    as_counts, as_given = (weight @ (xlogy(truth, mean) - mean) for mean in (rate / exposure, rate))
    return bool(as_counts > as_given)

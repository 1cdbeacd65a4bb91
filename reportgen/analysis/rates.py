"""Do predicted rates match what happened, and do they tell high rates from low?"""

import numpy as np

from reportgen.analysis.shared.context import Context
from reportgen.analysis.shared.histograms import joined_with_neighbours
from reportgen.analysis.shared.observed import tallied, tallied_by
from reportgen.inputs.dataset import Rows
from reportgen.metrics.predictions import Predictions
from reportgen.metrics.rates import pearson_dispersion
from reportgen.result.base import Curve, Interval
from reportgen.result.rates import DoubleLift, Rates, RatesPart
from reportgen.result.scores import Tallied
from reportgen.stats.arrays import Floats, Ints
from reportgen.stats.intervals.interval import interval_of
from reportgen.stats.resampling.bootstrap import Bootstrap
from reportgen.stats.resampling.statistic import Smooth, Tally, ratio

_TENTHS, _LORENZ_POINTS = 10, 50
_MOST_RIVALS = 3
_TOO_CLOSE = 0.1
"""Counts that miss their predictions by this share of Poisson's variance were probably known beforehand."""
_ABOUT_RIGHT = 1.25
"""A total that is off by less than this factor fits."""


def applies(context: Context) -> bool:
    """Returns whether rates were predicted, and their outcomes are known."""
    return context.is_scored and context.task.has_exposure


def measure(context: Context) -> RatesPart:
    """Returns actual over expected, overall and by band, with the Lorenz curves and the double lifts."""
    rows, model, bootstrap = context.rows, context.predictions, context.bootstrap
    rivals = dict(list(context.rivals.items())[:_MOST_RIVALS])
    overall = tallied(model, bootstrap)
    assert overall is not None and model.pred is not None and rows.exposure is not None
    tenths = _bands(model.pred, rows, _TENTHS)
    drawn = {context.reviewed: model, **rivals} if rows.truth.any() else {}
    lifts = (_double_lift(context, name, rival) for name, rival in rivals.items())
    rates = Rates(
        overall=overall,
        tenths=tallied_by(tenths, rows, model, bootstrap),
        tilt=_tilt(model.pred, rows.truth, bootstrap) if tenths.any() else None,
        dispersion=bootstrap.design.dispersion,
        independent_events=(overall.actual_total or 0) / bootstrap.design.dispersion,
        is_beyond_luck=pearson_dispersion(rows.truth, model.pred, rows.exposure, rows.times) < _TOO_CLOSE,
        lorenz={name: _lorenz(predictions, rows) for name, predictions in drawn.items()},
        double_lifts=[lift for lift in lifts if lift],
        fits_as_counts=_fits_as_counts(overall, model.pred, rows),
    )
    return RatesPart(rates=rates)


def _bands(values: Floats, rows: Rows, most: int) -> Ints:
    """Returns each row's band, among at most `most` with about equal exposure and at least ten rows each.

    Equal values share a band, so the bands are the same however finely the table is cut into rows.
    """
    codes = np.unique(values, return_inverse=True)[1]
    exposure = np.bincount(codes, rows.weight)
    share_below = (exposure.cumsum() - exposure / 2) / exposure.sum()
    band = np.minimum((most * share_below).round(9).astype(np.intp), most - 1)[codes]
    return np.asarray(joined_with_neighbours(np.bincount(band, rows.times).astype(np.intp))[band])


def _tilt(rate: Floats, truth: Floats, bootstrap: Bootstrap) -> Interval | None:
    """Returns the mean standardised log rate of the actual events, less that of the expected ones.

    That is the score of a Poisson calibration slope. One figure for all rows shows a wrong spread far sooner
    than any band does.
    """
    weight = bootstrap.design.weight
    if len(np.unique(rate[rate > 0])) < 2:
        return None
    rate = rate.clip(rate[rate > 0].min())
    expected = rate if weight is None else rate * weight
    level = np.log(rate) - np.average(np.log(rate), weights=expected)
    level /= np.sqrt(np.average(level**2, weights=expected))

    def combine(sums: Floats) -> Floats:
        return ratio(sums[:, 0], sums[:, 1]) - ratio(sums[:, 2], sums[:, 3])

    tallies = [Tally(values) for values in (truth * level, truth, rate * level, rate)]
    return interval_of(bootstrap.run([Smooth(len(rate), weight, tallies, combine)])[0])


def _lorenz(model: Predictions, rows: Rows) -> Curve:
    """Returns the running share of the truth against that of the exposure, from the lowest rates up."""
    assert model.pred is not None and rows.weight is not None
    band = _bands(model.pred, rows, _LORENZ_POINTS)
    x, y = (np.r_[0, np.bincount(band, rows.weight * values).cumsum()] for values in (1, rows.truth))
    return Curve(x=(x / x[-1]).tolist(), y=(y / y[-1]).tolist())


def _double_lift(context: Context, name: str, rival: Predictions) -> DoubleLift | None:
    """Returns both models' rates in bands of their ratio, or None if that ratio is the same everywhere."""
    rows, model = context.rows, context.predictions
    assert model.pred is not None and rival.pred is not None and rows.weight is not None
    # The angle rises with the ratio, and is defined where a rate is zero. Rounding keeps equal ratios equal.
    band = _bands(np.arctan2(model.pred, rival.pred).round(9), rows, _TENTHS)
    if not band.any():
        return None
    rival_rates = np.bincount(band, rows.weight * rival.pred) / np.bincount(band, rows.weight)
    bands = tallied_by(band, rows, model, context.bootstrap)
    return DoubleLift(rival=name, bands=bands, rival_rates=rival_rates.tolist())


def _fits_as_counts(overall: Tallied, pred: Floats, rows: Rows) -> bool:
    """Returns whether taking the predictions for expected counts would remove most of the total's miss."""
    assert rows.exposure is not None
    as_counts = np.average(pred / rows.exposure, weights=rows.weight)
    if min(overall.observed, overall.predicted, as_counts) <= 0:
        return False
    miss, miss_as_counts = np.abs(np.log(overall.observed / np.array([overall.predicted, as_counts])))
    # A wrong unit of exposure makes the miss so large that a third of it would still be no fit.
    return bool(miss_as_counts < min(miss / 3, np.log(_ABOUT_RIGHT)) and overall.clearly_differs_from(1))

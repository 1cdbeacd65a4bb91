"""How large are a regression's errors, and do they lean one way for some predictions?"""

import decimal

import numpy as np
from scipy.special import stdtrit

from reportgen.analysis.shared.context import Context
from reportgen.analysis.shared.histograms import equal_count_bins, histogram, round_off
from reportgen.analysis.shared.observed import tallied, tallied_by
from reportgen.analysis.shared.scoring import rows_of_each
from reportgen.inputs.dataset import take_rows
from reportgen.metrics.errors import MAE, residuals
from reportgen.result.base import SMALLEST_GROUP, Curve
from reportgen.result.residuals import Residuals, ResidualsPart
from reportgen.stats.arrays import Floats, Ints
from reportgen.stats.counted import at_ranks, count_in_all
from reportgen.stats.resampling.bootstrap import Bootstrap
from reportgen.stats.resampling.statistic import Tally, kish

_MOST_BINS = 20
_ZEROS_OF_A_COUNT = 0.05
_COMPACT = 1.75
"""Values have no long tail if their whole range is within this many times the truths' inner range."""
_OUT_OF_REACH = 2.5
"""An error of this many inner ranges is then over 1.4 times the whole range."""


def applies(context: Context) -> bool:
    """Returns whether the model predicts one number a row, as quantiles do through their median."""
    return context.is_scored and context.task.predicts_numbers and not MAE.lack(context.predictions)


def measure(context: Context) -> ResidualsPart:
    """Returns the distribution of the errors, overall and by the size of the prediction."""
    model, bootstrap = context.predictions, context.bootstrap
    assert model.pred is not None
    errors, weight = residuals(model), bootstrap.design.weight
    cell = equal_count_bins(model.pred, _MOST_BINS, bootstrap.design.times)
    weighted = model.pred if weight is None else model.pred * weight
    centres = np.bincount(cell, weighted) / np.bincount(cell, weight)
    spreads = [
        _spread(errors[members], take_rows(weight, members)) for members in rows_of_each(cell, len(centres))
    ]
    low, median, high = np.transpose(spreads).tolist()
    third = cell * 3 // len(centres)
    summary = Residuals(
        histogram=histogram(errors, bootstrap.design.times),
        mean_by_prediction=_mean_curve(centres, errors, cell, bootstrap),
        spread_by_prediction=Curve(x=centres.tolist(), y=median, low=low, high=high),
        within_90=_rounded_up(float(np.quantile(np.abs(errors), 0.9, weights=weight, method="inverted_cdf"))),
        overall=tallied(model, bootstrap),
        bands=tallied_by(third, context.rows, model, bootstrap) if len(centres) >= 3 else [],
        is_amount=model.truth.min() >= 0,
        is_count=_is_count(model.truth, bootstrap.design.times),
        out_of_reach=_out_of_reach(context, model.pred),
    )
    return ResidualsPart(residuals=summary)


def _is_count(truth: Floats, times: Floats | None) -> bool:
    """Returns whether the truths are whole, never negative, and often zero."""
    if truth.min() != 0 or (truth % 1).any():
        return False
    return bool(np.average(truth == 0, weights=times) >= _ZEROS_OF_A_COUNT)


def _out_of_reach(context: Context, predicted: Floats) -> float | None:
    """Returns a size of error that the truth's range rules out, or None if that range is open-ended.

    The size follows from the inner range, between the tenth truths from each end, so it shows no row's value.
    """
    truths, training = context.rows.truth, context.split.train
    if training is not None and context.split.has_holdout:
        truths = np.concatenate([truths, training.truth])
    times = context.rows.times  # counted rows train no recipe
    if (rows := count_in_all(len(truths), times)) <= 2 * SMALLEST_GROUP:
        return None
    inner = float(np.ptp(at_ranks(truths, np.array([SMALLEST_GROUP - 1, rows - SMALLEST_GROUP]), times)))
    whole = max(truths.max(), predicted.max()) - min(truths.min(), predicted.min())
    return _rounded_up(_OUT_OF_REACH * inner) if 0 < whole <= _COMPACT * inner else None


def _spread(errors: Floats, weight: Floats | None) -> list[float]:
    """Returns the 5%, 50% and 95% quantiles, rounded so that none is a row's own error."""
    exact = np.quantile(errors, [0.05, 0.5, 0.95], weights=weight, method="inverted_cdf").tolist()
    return [round_off(value, (exact[2] - exact[0]) / 20) for value in exact]


def _rounded_up(size: float) -> float:
    """Returns the size rounded up to three figures: still true as a limit, and no row's own error."""
    return float(decimal.Context(prec=3, rounding=decimal.ROUND_CEILING).create_decimal(f"{size:.12g}"))


def _mean_curve(centres: Floats, errors: Floats, cell: Ints, bootstrap: Bootstrap) -> Curve:
    """Returns the mean error in each bin of the predictions.

    The band is Student's, with the jackknife's variance. There is none if a bin has only one unit.
    """
    sums, mass = (bootstrap.by_group(Tally(values, cell, len(centres))) for values in (errors, None))
    mean, units = sums.sum(axis=0) / mass.sum(axis=0), np.count_nonzero(mass, axis=0)
    others = mass.sum(axis=0) - mass
    if (others <= 0).any():
        return Curve(x=centres.tolist(), y=mean.tolist())
    error = np.hypot.reduce((sums - mean * mass) / others, axis=0) * np.sqrt(1 - 1 / units)
    margin = error * stdtrit(np.maximum(kish(mass) - 1, 1), (1 + bootstrap.plan.confidence) / 2)
    return Curve(
        x=centres.tolist(), y=mean.tolist(), low=(mean - margin).tolist(), high=(mean + margin).tolist()
    )

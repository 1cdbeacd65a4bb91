"""How large are a regression's errors, and do they lean one way for some predictions?"""

import numpy as np
from scipy.special import stdtrit

from reportgen.analysis.histograms import histogram
from reportgen.analysis.scoring import rows_of_each
from reportgen.result.base import Curve
from reportgen.result.performance import Residuals
from reportgen.stats.arrays import Floats, Ints
from reportgen.stats.bootstrap import Bootstrap
from reportgen.stats.losses import residuals
from reportgen.stats.predictions import Predictions
from reportgen.stats.statistic import Tally, kish

_MOST_BINS = 20
_FEWEST_ROWS_PER_BIN = 30


def residuals_of(predictions: Predictions, bootstrap: Bootstrap) -> Residuals:
    assert predictions.pred is not None
    errors, weight = residuals(predictions), bootstrap.design.weight
    cell = _equal_count_bins(predictions.pred)
    centres = np.bincount(cell, predictions.pred * (1 if weight is None else weight)) / np.bincount(
        cell, weight
    )
    low, median, high = np.transpose(
        [
            _quantiles(errors[rows], [0.05, 0.5, 0.95], None if weight is None else weight[rows])
            for rows in rows_of_each(cell, len(centres))
        ]
    ).tolist()
    return Residuals(
        histogram=histogram(errors),
        mean_by_prediction=_mean_curve(centres, errors, cell, bootstrap),
        spread_by_prediction=Curve(x=centres.tolist(), y=median, low=low, high=high),
        within_90=_quantiles(np.abs(errors), [0.9], weight)[0],
    )


def _quantiles(values: Floats, shares: list[float], weight: Floats | None) -> Floats:
    return np.asarray(np.quantile(values, shares, weights=weight, method="inverted_cdf"))


def _equal_count_bins(values: Floats) -> Ints:
    """Codes from 0 without gaps; equal values share a bin."""
    bins = min(max(len(values) // _FEWEST_ROWS_PER_BIN, 1), _MOST_BINS)
    starts = np.unique(np.sort(values)[np.arange(bins) * len(values) // bins])
    return np.searchsorted(starts, values, "right") - 1


def _mean_curve(centres: Floats, errors: Floats, cell: Ints, bootstrap: Bootstrap) -> Curve:
    """The band is Student's, with the jackknife's variance. There is none if a bin has only one unit."""
    sums, mass = (bootstrap.by_group(Tally(values, cell, len(centres))) for values in (errors, None))
    mean, units = sums.sum(axis=0) / mass.sum(axis=0), np.count_nonzero(mass, axis=0)
    others = mass.sum(axis=0) - mass
    if (others <= 0).any():
        return Curve(x=centres.tolist(), y=mean.tolist())
    error = np.hypot.reduce((sums - mean * mass) / others, axis=0) * np.sqrt(1 - 1 / units)
    arm = error * stdtrit(np.maximum(kish(mass) - 1, 1), (1 + bootstrap.plan.confidence) / 2)
    return Curve(x=centres.tolist(), y=mean.tolist(), low=(mean - arm).tolist(), high=(mean + arm).tolist())

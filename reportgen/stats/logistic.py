"""Logistic regression on a few columns, without the seconds that importing scikit-learn takes."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_expit

from reportgen.stats.arrays import Floats

_MOST_STEPS = 60
_TOLERANCE = 1e-6  # the fit has settled once a step moves no row's log odds by this much


class LogisticFit(NamedTuple):
    coefficients: Floats
    precision: Floats
    """The inverse of the coefficients' covariance."""


def fit_logistic(
    columns: Floats,
    outcome: Floats,
    weight: Floats,
    *,
    offset: Floats | float = 0.0,
    penalty: Floats | None = None,
) -> LogisticFit | None:
    """Returns the fit by Newton's method with step halving, or None if it does not settle.

    `outcome` is each row's share of events. `offset` is added to the log odds. `penalty` holds the precision
    of a normal prior about zero for each coefficient; with it there is always a finite fit.
    """
    prior = np.zeros(columns.shape[1]) if penalty is None else penalty

    def log_posterior(coefficients: Floats) -> float:
        log_odds = offset + columns @ coefficients
        log_likelihoods = outcome * log_expit(log_odds) + (1 - outcome) * log_expit(-log_odds)
        return float(weight @ log_likelihoods - (prior * coefficients) @ coefficients / 2)

    coefficients = np.zeros(columns.shape[1])
    objective = log_posterior(coefficients)
    for _step in range(_MOST_STEPS):
        fitted = expit(offset + columns @ coefficients)
        precision = (columns.T * (weight * fitted * (1 - fitted))) @ columns + np.diag(prior)
        gradient = columns.T @ (weight * (outcome - fitted)) - prior * coefficients
        try:
            step = np.linalg.solve(precision, gradient)
        except np.linalg.LinAlgError:
            return None
        if not np.isfinite(step).all():
            return None
        if np.abs(columns @ step).max() < _TOLERANCE:
            return LogisticFit(coefficients + step, precision)
        while (next_objective := log_posterior(coefficients + step)) < objective - 1e-12 * abs(objective):
            step /= 2
        coefficients, objective = coefficients + step, next_objective
    return None

"""An audit with the fault that each rule on predicted ranges looks for."""

import numpy as np

import reportgen

MIDDLE, NOISE = np.random.default_rng(0).normal(size=(2, 500))


def audit(low, high):
    quantiles = {0.1: low, 0.5: MIDDLE, 0.9: high}
    return reportgen.audit(truth=MIDDLE + NOISE, quantile=quantiles, resamples=400)


def half_as_wide_as_needed():
    return audit(MIDDLE - 0.64, MIDDLE + 0.64)


def some_infinite_ends():
    return audit(MIDDLE - 1.28, np.where(MIDDLE > 1, np.inf, MIDDLE + 1.28))


FAULTS = {"undercovering-range": half_as_wide_as_needed, "unbounded-range": some_infinite_ends}

"""An audit with the fault that each rule on leakage looks for."""

import numpy as np
from sklearn.naive_bayes import GaussianNB

import reportgen


def audit(features, truth):
    return reportgen.audit(features, truth, estimator=GaussianNB(), refits=4, resamples=400, jobs=1)


def every_row_four_times():
    features = np.random.default_rng(0).normal(size=(200, 3)).repeat(4, axis=0)
    return audit(features[:, :2], features.sum(axis=1) > 0)


def a_column_made_from_the_truth():
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=600)
    return audit(np.column_stack([truth + rng.normal(0, 0.01, 600), rng.normal(size=600)]), truth)


FAULTS = {"train-test-overlap": every_row_four_times, "leaking-feature": a_column_made_from_the_truth}

"""An audit with the fault that each rule on refitted recipes looks for."""

import time
from pathlib import Path
from unittest import mock

import numpy as np
from sklearn.linear_model import Ridge
from sklearn.tree import DecisionTreeClassifier

import reportgen
from examples import disc
from reportgen.analysis.refits import schedule

FEATURES = np.random.default_rng(0).normal(size=(300, 4))
QUICK = {"refits": 25, "resamples": 400, "jobs": 1}


def a_stump_for_a_disc():
    return disc.audit("stump", refits=25)


def a_full_tree_for_a_disc():
    return disc.audit("tree", refits=25)


def a_full_tree_for_pure_noise():
    return reportgen.audit(FEATURES[:, 1:], FEATURES[:, 0] > 0, estimator=DecisionTreeClassifier(), **QUICK)


def audit_ridge(before_fit, **options):
    """Audits a ridge regression that passes `before_fit` the number of its fits so far, in any process."""
    log = Path("fits.log").resolve()

    class Troubled(Ridge):
        def fit(self, features, truth):
            with log.open("a") as file:
                file.write(".")
            before_fit(log.stat().st_size)
            return super().fit(features, truth)

    return reportgen.audit(FEATURES[:, 1:], FEATURES.sum(axis=1), estimator=Troubled(), **QUICK, **options)


def every_fifth_fit_fails():
    def before_fit(fits):
        if fits % 5 == 0:
            raise ValueError("Singular matrix.")

    return audit_ridge(before_fit)


def a_fit_that_hangs():
    with mock.patch.object(schedule, "GRACE", 1):
        return audit_ridge(lambda fits: time.sleep(60 if fits > 12 else 0), time_budget=3)


FAULTS = {
    "high-bias": a_stump_for_a_disc,
    "high-variance": a_full_tree_for_a_disc,
    "overfitting": a_full_tree_for_pure_noise,
    "failed-refits": every_fifth_fit_fails,
    "refits-cut-short": a_fit_that_hangs,
}

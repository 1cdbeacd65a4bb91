"""The Kolmogorov-Smirnov statistic, and the classes that quadratic kappa needs."""

import numpy as np
import pytest
from scipy.stats import ks_2samp

import reportgen
from tests.support.audits import calibrated

TRUTH, SCORE = calibrated(1500)


def test_ks_is_scipys():
    expected = ks_2samp(SCORE[TRUTH == 1], SCORE[TRUTH == 0]).statistic
    assert reportgen.interval("ks", TRUTH, SCORE).value == pytest.approx(expected)


def test_quadratic_kappa_refuses_classes_without_an_order():
    grades = np.resize(["low", "medium", "high"], 60)
    with pytest.raises(reportgen.InputError, match="in order"):
        reportgen.interval("quadratic_kappa", grades, np.roll(grades, 1))

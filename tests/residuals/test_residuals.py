"""The errors of predicted numbers, by the size of the prediction."""

import numpy as np
import pytest
from scipy.stats import ttest_1samp

from tests.support.audits import audit


def test_residuals_are_prediction_minus_truth_by_bins_of_the_prediction():
    rng = np.random.default_rng(0)
    pred = np.sort(rng.uniform(0, 10, 600))
    errors = rng.normal(pred / 5, 1)
    found = audit(truth=pred - errors, pred=pred).residuals
    binned = errors.reshape(20, 30)
    assert found.mean_by_prediction.x == pytest.approx(pred.reshape(20, 30).mean(axis=1))
    student = ttest_1samp(binned, 0, axis=1).confidence_interval()
    assert found.mean_by_prediction.low == pytest.approx(student.low)
    assert found.mean_by_prediction.high == pytest.approx(student.high)
    assert found.spread_by_prediction.y == pytest.approx(np.sort(binned)[:, 14], abs=0.05)  # rounded
    assert 0 <= found.within_90 - np.sort(np.abs(errors))[539] < 0.01  # rounded up
    assert sum(found.histogram.counts) == 600


def test_copied_rows_in_a_cluster_do_not_narrow_the_residual_band():
    rng = np.random.default_rng(0)
    pred, truth = rng.normal(size=(2, 600))
    once = audit(truth=truth, pred=pred).residuals.mean_by_prediction
    copies = np.repeat(np.arange(600), 3)
    thrice = audit(truth=truth[copies], pred=pred[copies], cluster=copies).residuals.mean_by_prediction
    assert thrice.low == pytest.approx(once.low)

"""Errors that coincide only through the truth are not called shared."""

import numpy as np
import pytest


@pytest.mark.parametrize("is_number", [False, True])
def test_shuffled_predictions_share_no_errors_beyond_the_truth(audit, severities, is_number):
    rng = np.random.default_rng(0)
    risk = rng.beta(0.3, 6, 8000)
    truth, said = (
        (risk + rng.normal(0, 0.1, 8000), risk)
        if is_number
        else (1 * (rng.random(8000) < risk), 1 * (risk > 0.3))
    )
    report = audit(truth=truth, pred={"own": said, **{name: rng.permutation(said) for name in "ab"}})
    (overlap,) = report.error_overlap
    assert "correlated-errors" not in severities(report) and overlap.mean_correlation > 0.5
    assert (
        abs(overlap.excess_correlation) < 0.05
        if is_number
        else overlap.excess_ratio.low < 1 < overlap.excess_ratio.high
    )

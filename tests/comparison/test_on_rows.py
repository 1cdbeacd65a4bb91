"""Paired comparisons of models on the same rows."""

import numpy as np
import pytest
from sklearn import metrics

from tests.support.audits import audit, calibrated

TRUTH, SCORE = calibrated(400)
WEIGHT = np.random.default_rng(1).lognormal(0, 0.5, 400)
NOISY = np.clip(SCORE + np.random.default_rng(2).normal(0, 0.3, 400), 0.01, 0.99)


def comparison(result, metric, against):
    return next(c for c in result.comparisons if (c.metric, c.against) == (metric, against))


def test_comparisons_are_paired_and_their_outcomes_follow_the_direction():
    result = audit(truth=TRUTH, score={"new": SCORE, "old": NOISY}, weight=WEIGHT)
    auc, brier = comparison(result, "roc_auc", "old"), comparison(result, "brier", "old")
    new, old = (metrics.roc_auc_score(TRUTH, score, sample_weight=WEIGHT) for score in (SCORE, NOISY))
    assert auc.value == pytest.approx(new - old)
    assert (auc.outcome, brier.outcome) == ("better", "better")
    assert auc.low > 0 > brier.high


def test_a_small_steady_lead_shows_though_the_two_intervals_overlap():
    errors = np.random.default_rng(0).normal(size=400)
    result = audit(truth=SCORE, pred={"new": SCORE + errors, "old": SCORE + 1.01 * errors})
    assert result.estimate("rmse", "old").low < result.estimate("rmse", "new").value
    assert comparison(result, "rmse", "old").outcome == "better"
    assert comparison(result, "mean_error", "old").outcome is None


def test_six_against_three_is_not_a_win_and_says_what_would_settle_it():
    truth = np.arange(100) % 2
    new, old = truth.copy(), truth.copy()
    new[:3], old[3:9] = 1 - new[:3], 1 - old[3:9]
    found = comparison(audit(truth=truth, pred={"new": new, "old": old}), "accuracy", "old")
    assert found.outcome == "indistinguishable"
    assert found.largest_possible == found.high > 0.03
    assert 500 < found.rows_to_settle < 1500  # McNemar's test needs about 780


def test_more_models_widen_each_comparison():
    alone = comparison(audit(truth=TRUTH, score={"a": SCORE, "b": NOISY}), "accuracy", "b")
    models = {"a": SCORE, "b": NOISY, "c": NOISY**2, "d": SCORE**2}
    among = comparison(audit(truth=TRUTH, score=models), "accuracy", "b")
    assert (alone.family, among.family) == (1, 3)
    assert among.low < alone.low < alone.high < among.high

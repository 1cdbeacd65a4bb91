"""The estimates, and the baselines that they are set against."""

import numpy as np
import pytest
from sklearn import dummy, metrics

from tests.support.audits import audit, calibrated

TRUTH, SCORE = calibrated(400)
WEIGHT = np.random.default_rng(1).lognormal(0, 0.5, 400)
NOISY = np.clip(SCORE + np.random.default_rng(2).normal(0, 0.3, 400), 0.01, 0.99)


def test_a_metric_that_one_model_cannot_give_is_null_with_the_reason():
    result = audit(truth=TRUTH, score={"scores": SCORE}, pred={"labels": (NOISY > 0.5).astype(int)})
    missing = result.estimate("roc_auc", "labels")
    assert missing.value is None
    assert missing.reason == result.models[1].skipped_metrics["roc_auc"]
    assert result.models[0].skipped_metrics == {}
    assert {c.metric for c in result.comparisons}.isdisjoint(result.models[1].skipped_metrics)


def test_classification_baselines_equal_scikit_learns_dummies():
    result = audit(truth=TRUTH, score=SCORE, weight=WEIGHT)
    guess = dummy.DummyClassifier().fit(SCORE[:, None], TRUTH, sample_weight=WEIGHT)
    label, rate, always = (
        guess.predict(SCORE[:, None]),
        guess.predict_proba(SCORE[:, None])[:, 1],
        1 + 0 * TRUTH,
    )
    expected = {
        "roc_auc": (metrics.roc_auc_score, rate),
        "average_precision": (metrics.average_precision_score, rate),
        "brier": (metrics.brier_score_loss, rate),
        "log_loss": (metrics.log_loss, rate),
        "accuracy": (metrics.accuracy_score, label),
        "balanced_accuracy": (metrics.balanced_accuracy_score, label),
        "f1": (metrics.f1_score, always),
    }
    values = {baseline.metric: baseline.value for baseline in result.baselines}
    for name, (function, output) in expected.items():
        assert values[name] == pytest.approx(function(TRUTH, output, sample_weight=WEIGHT)), name
    assert "recall" not in values


def test_no_constant_beats_a_regression_baseline():
    truth = np.random.default_rng(0).lognormal(size=101)
    result = audit(truth=truth, pred=truth * 1.1, metric=["rmse", "mae", "mape"], weight=WEIGHT[:101])
    functions = (
        metrics.root_mean_squared_error,
        metrics.mean_absolute_error,
        metrics.mean_absolute_percentage_error,
    )
    constants = [*truth, np.average(truth, weights=WEIGHT[:101])]
    for baseline, function in zip(result.baselines, functions, strict=True):
        best = min(function(truth, np.full(101, c), sample_weight=WEIGHT[:101]) for c in constants)
        assert baseline.value == pytest.approx(best)


def test_a_lead_is_the_estimate_less_the_baseline():
    result = audit(truth=TRUTH, score=SCORE, metric=["brier", "roc_auc", "accuracy"])
    for baseline in result.baselines:
        assert baseline.lead.value == pytest.approx(result.estimate(baseline.metric).value - baseline.value)
        assert baseline.outcome == "better"


def test_a_function_of_the_users_can_be_the_only_metric():
    def mean_score(truth, score):
        return score.mean()

    halves = np.array(["a", "b"] * 200)
    result = audit(
        truth=TRUTH, score=SCORE, metric=mean_score, by={"half": halves}, time=np.arange(400), resamples=50
    )
    assert result.slice_gaps[0].value == pytest.approx(SCORE[::2].mean() - SCORE[1::2].mean())
    assert result.slice_gaps[0].outcome is result.timeline.outcome is None

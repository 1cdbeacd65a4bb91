import numpy as np
import pytest
from sklearn import dummy, metrics

from reportgen.analysis.shared.scoring import bootstrap_for, rows_of_each
from reportgen.inputs.dataset import Rows
from reportgen.stats.resampling.plan import Plan
from tests.analysis.audits import audit, calibrated

TRUTH, SCORE = calibrated(400)
WEIGHT = np.random.default_rng(1).lognormal(0, 0.5, 400)
NOISY = np.clip(SCORE + np.random.default_rng(2).normal(0, 0.3, 400), 0.01, 0.99)


def comparison(result, metric, against):
    return next(c for c in result.comparisons if (c.metric, c.against) == (metric, against))


def test_a_metric_that_one_model_cannot_give_is_null_with_the_reason():
    result = audit(truth=TRUTH, score={"scores": SCORE}, pred={"labels": (NOISY > 0.5).astype(int)})
    missing = result.estimate("roc_auc", "labels")
    assert missing.value is None
    assert missing.reason == result.models[1].skipped_metrics["roc_auc"]
    assert result.models[0].skipped_metrics == {}
    assert {c.metric for c in result.comparisons}.isdisjoint(result.models[1].skipped_metrics)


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


def test_influential_rows_match_leaving_each_row_out_and_keep_their_numbers():
    truth, score = calibrated(120)
    score[0] = np.nan
    influence = audit(truth=truth, score=score).influence

    def auc_without(*numbers):
        kept = np.delete(np.arange(120), [0, *(number - 1 for number in numbers)])
        return metrics.roc_auc_score(truth[kept], score[kept])

    changes = {number: auc_without(number) - auc_without() for number in range(2, 121)}
    largest = sorted(map(abs, changes.values()), reverse=True)[:3]
    assert [abs(row.change) for row in influence.rows] == pytest.approx(largest)
    assert all(row.change == pytest.approx(changes[row.row]) for row in influence.rows)
    assert influence.value_without == pytest.approx(auc_without(*(row.row for row in influence.rows)))
    assert influence.typical_change == pytest.approx(np.mean(np.abs(list(changes.values()))))


def test_a_function_of_the_users_can_be_the_only_metric():
    def mean_score(truth, score):
        return score.mean()

    halves = np.array(["a", "b"] * 200)
    result = audit(
        truth=TRUTH, score=SCORE, metric=mean_score, by={"half": halves}, time=np.arange(400), resamples=50
    )
    assert result.slice_gaps[0].value == pytest.approx(SCORE[::2].mean() - SCORE[1::2].mean())
    assert result.slice_gaps[0].outcome is result.timeline.outcome is None


def test_the_results_size_does_not_grow_with_the_rows():
    def size(rows):
        truth, score = calibrated(rows)
        return len(audit(truth=truth, score=score, time=np.arange(rows)).model_dump_json())

    assert size(150_000) < 1.15 * size(3000)


def test_the_same_rows_share_one_bootstrap_for_each_plan():
    rows = Rows(truth=TRUTH, numbers=np.arange(400))
    assert bootstrap_for(rows, Plan(seed=1)).plan.seed == 1


def test_rows_of_each_code_include_the_empty_ones():
    codes = np.random.default_rng(0).integers(300, size=500)
    for code, rows in enumerate(rows_of_each(codes, 301)):
        assert rows.tolist() == np.flatnonzero(codes == code).tolist()

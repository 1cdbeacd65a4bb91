import numpy as np
import pytest
from scipy.special import ndtr, ndtri
from scipy.stats import binomtest, ttest_1samp
from sklearn import metrics

from reportgen.analysis.performance.roc import precision_recall_curve, roc_curve
from reportgen.analysis.shared.operating_points import OperatingPoints
from reportgen.analysis.thresholds import threshold_curves
from reportgen.metrics.predictions import Predictions
from reportgen.stats.resampling.bootstrap import Bootstrap
from reportgen.stats.resampling.design import make_design
from reportgen.stats.resampling.plan import Plan
from tests.analysis.audits import audit, calibrated

TRUTH, SCORE = calibrated(600)
WEIGHT = np.random.default_rng(1).lognormal(0, 0.5, 600)


def test_with_few_distinct_scores_the_curves_are_scikit_learns():
    score = SCORE.round(1) * 10
    curves = audit(truth=TRUTH, score=score, weight=WEIGHT).classification
    alarms, recall, _ = metrics.roc_curve(TRUTH, score, sample_weight=WEIGHT, drop_intermediate=False)
    assert (curves.roc.x, curves.roc.y) == (pytest.approx(alarms), pytest.approx(recall))
    precision, recall, _ = metrics.precision_recall_curve(TRUTH, score, sample_weight=WEIGHT)
    assert curves.precision_recall.x == pytest.approx(recall[-2::-1])
    assert curves.precision_recall.y == pytest.approx(precision[-2::-1])


def test_the_binned_roc_curve_keeps_its_area():
    result = audit(truth=TRUTH, score=SCORE)
    roc = result.classification.roc
    assert np.trapezoid(roc.y, roc.x) == pytest.approx(result.estimate("roc_auc").value, abs=0.002)


def test_threshold_curves_count_a_score_on_the_threshold_as_positive():
    score = SCORE.round(1)
    result = audit(truth=TRUTH, score=score, threshold=0.3)
    curves = result.thresholds
    at = curves.recall.x.index(0.3)
    assert curves.recall.y[at] == pytest.approx(metrics.recall_score(TRUTH, score >= 0.3))
    for name in ("precision", "recall", "specificity"):
        curve, estimate = getattr(curves, name), result.estimate(name)
        assert (curve.low[at], curve.y[at], curve.high[at]) == pytest.approx(
            (estimate.low, estimate.value, estimate.high)
        )


def test_net_benefit_follows_its_definition():
    curves = audit(truth=TRUTH, score=SCORE, weight=WEIGHT).thresholds
    for cut, benefit, of_all in zip(
        curves.net_benefit.x, curves.net_benefit.y, curves.treat_all.y, strict=True
    ):
        worth = np.where(TRUTH == 1, 1, -cut / (1 - cut))
        assert benefit == pytest.approx(np.average(worth * (cut <= SCORE), weights=WEIGHT))
        assert of_all == pytest.approx(np.average(worth, weights=WEIGHT))
    assert curves.useful_range[0] < 0.4 < 0.6 < curves.useful_range[1]


def test_a_backward_model_is_useful_nowhere_and_a_ranking_has_no_net_benefit():
    assert audit(truth=TRUTH, score=1 - SCORE).thresholds.useful_range is None
    ranking = audit(truth=TRUTH, score=10 * SCORE)
    assert ranking.thresholds.net_benefit is ranking.calibration is None


@pytest.mark.parametrize("clustered", [False, True])
def test_bands_hold_the_true_curves(clustered):
    """Binormal scores. With clusters, each has a separation of its own."""
    rng, rows, gap, held = np.random.default_rng(0), 400, 1.2, []
    cluster = np.arange(rows) // 10
    for _ in range(200):
        truth = (rng.random(rows) < 0.3).astype(np.intp)
        shared = rng.normal(size=40)[cluster] if clustered else rng.normal(size=rows)
        signal = gap * truth + (2 * truth - 1) * 0.6 * shared + 0.8 * rng.normal(size=rows)
        model = Predictions("binary", truth, score=ndtr(signal), n_classes=2, is_probability=True)
        design = make_design(rows, cluster=cluster if clustered else None)
        points = OperatingPoints(model, Bootstrap(design, Plan()))
        found, alarms = ndtr(gap - ndtri(0.7)), 0.3
        for curve, x, y in (
            (roc_curve(points), alarms, found),
            (precision_recall_curve(points), found, 0.3 * found / (0.3 * found + 0.7 * alarms)),
            (threshold_curves(points).net_benefit, 0.7, 0.3 * found - 0.7 * alarms * 0.7 / 0.3),
        ):
            held.append(np.interp(x, curve.x, curve.low) <= y <= np.interp(x, curve.x, curve.high))
    coverage = np.reshape(held, (-1, 3)).mean(axis=0)
    assert ((coverage >= 0.9) & (coverage < 1)).all(), coverage


def test_the_per_class_table_and_the_confusion_matrix_are_scikit_learns():
    rng = np.random.default_rng(0)
    truth = rng.integers(4, size=600)
    pred = np.where(rng.random(600) < 0.7, truth, 0).clip(0, 2)
    found = audit(truth=truth, pred=pred).classification
    assert found.confusion.counts == metrics.confusion_matrix(truth, pred).tolist()
    precision, recall, _, n = metrics.precision_recall_fscore_support(truth, pred, zero_division=0)
    assert [c.recall.value for c in found.per_class] == pytest.approx(recall)
    assert [c.precision.value for c in found.per_class[:3]] == pytest.approx(precision[:3])
    assert found.per_class[3].precision.reason == "the class is never predicted"
    wilson = binomtest(round(recall[1] * n[1]), n[1]).proportion_ci(method="wilson")
    assert found.per_class[1].recall.ends == pytest.approx(tuple(wilson))


def test_the_rarest_of_many_classes_are_pooled_in_the_matrix_alone():
    truth = np.repeat(np.arange(30), np.arange(30) + 5)
    found = audit(truth=truth, pred=np.roll(truth, 2), task="multiclass", metric="accuracy").classification
    assert found.confusion.labels == [*map(str, range(11, 30)), "11 others"]
    assert np.sum(found.confusion.counts, axis=1).tolist() == [*range(16, 35), sum(range(5, 16))]
    assert len(found.per_class) == 30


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

"""Recall, precision and net benefit over the threshold."""

import numpy as np
import pytest
from scipy.special import ndtr, ndtri
from sklearn import metrics

from reportgen.analysis.performance.roc import precision_recall_curve, roc_curve
from reportgen.analysis.shared.operating_points import OperatingPoints
from reportgen.analysis.thresholds import threshold_curves
from reportgen.metrics.predictions import Predictions
from reportgen.stats.resampling.bootstrap import Bootstrap
from reportgen.stats.resampling.design import make_design
from reportgen.stats.resampling.plan import Plan
from tests.support.audits import audit, calibrated

TRUTH, SCORE = calibrated(600)
WEIGHT = np.random.default_rng(1).lognormal(0, 0.5, 600)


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

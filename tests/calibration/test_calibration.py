import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.special import expit, logit, softmax
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LogisticRegression

from reportgen.analysis.calibration import calibration_of
from reportgen.inputs.dataset import Rows
from reportgen.metrics.predictions import Predictions
from reportgen.stats.resampling.bootstrap import Bootstrap
from reportgen.stats.resampling.design import make_design
from reportgen.stats.resampling.plan import Plan
from tests.support.audits import calibrated


def calibration(truth, score, **design):
    task = "binary" if np.ndim(score) == 1 else "multiclass"
    model = Predictions(task, np.asarray(truth), score=np.asarray(score), is_probability=True)
    bootstrap = Bootstrap(make_design(len(truth), **design), Plan(resamples=400, jobs=1))
    return calibration_of(Rows(model.truth, np.arange(len(truth))), model, {}, bootstrap)


@pytest.mark.parametrize("rows", [300, 20_000])
@pytest.mark.parametrize("stretch", [0.3, 8])
def test_slope_and_intercept_are_the_maximum_likelihood_fits(rows, stretch):
    truth, true_score = calibrated(rows)
    x = np.clip(stretch * logit(true_score) + 0.4, -15, 15)
    weight = np.random.default_rng(1).lognormal(0, 0.5, rows)
    found = calibration(truth, expit(x), weight=weight)
    fit = LogisticRegression(C=1e12, tol=1e-10, solver="newton-cholesky").fit(x[:, None], truth, weight)
    assert found.slope.value == pytest.approx(fit.coef_[0, 0], rel=1e-6)
    assert found.intercept.value == pytest.approx(brentq(lambda a: weight @ (truth - expit(a + x)), -9, 9))
    moved = np.abs(fit.predict_proba(x[:, None])[:, 1] - expit(x))
    assert found.recalibration_gap == pytest.approx(np.average(moved, weights=weight), rel=1e-3)


def test_ece_is_from_scikit_learns_bins():
    truth, score = calibrated(500)
    found = calibration(truth, score)
    observed, expected = calibration_curve(truth, score, n_bins=10)
    sizes = np.histogram(score, 10, (0, 1))[0]
    assert found.ece == pytest.approx(np.average(np.abs(observed - expected), weights=sizes))


def test_each_group_is_the_mean_of_a_run_of_scores():
    truth, score = calibrated(500)
    found = calibration(truth, score)
    groups = np.split(np.argsort(score), np.cumsum(found.bin_rows)[:-1])
    assert found.reliability.x == pytest.approx([score[rows].mean() for rows in groups])
    assert found.reliability.y == pytest.approx([truth[rows].mean() for rows in groups])


def test_the_smooth_curve_reaches_low_risks_and_its_band_holds_the_truth():
    rng, held = np.random.default_rng(0), []
    for _run in range(40):
        score = expit(rng.normal(-4, 1.2, 4000))
        curve = calibration(1 * (rng.random(4000) < 1.5 * score), score).smooth
        held.append(np.mean((curve.low <= 1.5 * np.array(curve.x)) & (1.5 * np.array(curve.x) <= curve.high)))
    assert curve.x[0] < np.quantile(score, 0.1) and curve.x[-1] > np.quantile(score, 0.97)
    assert 0.93 <= np.mean(held) < 0.995


def test_bins_are_right_closed_and_hold_zero_and_one():
    found = calibration([0, 1, 0, 1, 0, 1, 1] * 10, [0, 0.1, 0.25, 0.3, 0.31, 0.95, 1] * 10)
    assert found.ece == pytest.approx((0.9 + 0.45 + 0.31 + 0.05) / 7)


def test_several_classes_are_judged_by_the_top_one():
    rng = np.random.default_rng(0)
    score, truth = softmax(rng.normal(size=(300, 4)), axis=1), rng.integers(4, size=300)
    as_binary = calibration(1 * (score.argmax(axis=1) == truth), score.max(axis=1))
    only_binary = {"overall": None, "bands": [], "recalibration": None}
    assert calibration(truth, score) == as_binary.model_copy(update=only_binary)


def test_the_noise_floor_is_that_of_redrawing_every_label():
    truth, score = calibrated(500)
    redrawn = np.random.default_rng(1).random((4000, 500)) < score
    in_bin = np.ceil(score * 10)[:, None] == np.arange(1, 11)
    ece = np.abs((redrawn - score) @ in_bin).sum(axis=1) / 500
    found = calibration(truth, score)
    assert found.ece_floor == pytest.approx(ece.mean(), rel=0.03)
    assert found.ece_floor_high == pytest.approx(np.quantile(ece, 0.95), rel=0.05)


@pytest.mark.parametrize("design", ["rows", "weights", "clusters"])
@pytest.mark.slow
def test_a_calibrated_model_stays_inside_the_intervals_and_the_floor(design):
    rng, rows, held = np.random.default_rng(0), 400, []
    cluster = np.arange(rows) // 8
    for _ in range(200):
        score = expit(rng.normal(-1, 1.5, rows))
        chance = rng.random(50)[cluster] if design == "clusters" else rng.random(rows)
        options = {
            "rows": {},
            "weights": {"weight": rng.lognormal(0, 0.7, rows)},
            "clusters": {"cluster": cluster},
        }
        found = calibration(1 * (chance < score), score, **options[design])
        slope, intercept = found.slope, found.intercept
        held.append(
            [
                slope.low <= 1 <= slope.high,
                intercept.low <= 0 <= intercept.high,
                found.ece <= found.ece_floor_high,
            ]
        )
    assert np.mean(held, axis=0).min() >= 0.9, np.mean(held, axis=0)


@pytest.mark.parametrize(
    ("truth", "score", "reason"),
    [
        ([0, 0, 1, 1], [0.1, 0.4, 0.6, 0.9], "separate"),
        ([0, 1, 0, 1], [0.3] * 4, "same probability"),
        ([1, 1, 1, 1], [0.1, 0.4, 0.6, 0.9], "same outcome"),
    ],
)
def test_a_slope_that_does_not_exist_is_null_with_the_reason(truth, score, reason):
    slope = calibration(truth, score).slope
    assert slope.value is None
    assert reason in slope.reason


def test_rounding_a_few_probabilities_to_certainty_leaves_the_slope_alone():
    truth, score = calibrated(3000)
    rounded = score.round(2)
    rounded[np.flatnonzero(truth)[:3]] = 0
    assert calibration(truth, rounded).slope.value == pytest.approx(
        calibration(truth, score).slope.value, abs=0.05
    )


def test_a_sharp_model_without_surprises_keeps_the_regressions_own_uncertainty():
    truth = np.r_[np.zeros(100, dtype=int), np.ones(100, dtype=int), 0, 1]
    score = np.r_[np.full(100, 0.02), np.full(100, 0.98), 0.6, 0.4]
    intercept = calibration(truth, score).intercept
    assert intercept.high == pytest.approx(1.96 / np.sqrt(score @ (1 - score)), rel=1e-3)

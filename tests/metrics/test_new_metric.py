"""One definition is all that a new metric needs."""

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.metrics import (
    f1_score,
    fbeta_score,
    get_scorer,
    make_scorer,
    mean_absolute_error,
    mean_pinball_loss,
    roc_auc_score,
)
from sklearn.tree import DecisionTreeRegressor

from reportgen import InputError, Metric, audit, interval
from reportgen.metrics.catalogue import METRICS
from reportgen.metrics.definition import NUMBERS, Definition
from reportgen.metrics.errors import residuals
from reportgen.stats.resampling.statistic import Mean
from tests.support.audits import calibrated


def pinball_losses(predictions):
    errors = residuals(predictions)
    return np.maximum(0.1 * errors, -0.9 * errors)


PINBALL = Definition(
    name="pinball90",
    label="Pinball loss",
    plain="Cost of errors, low ones counting more",
    better="lower",
    limits=(0, None),
    tasks=NUMBERS,
    needs="numbers",
    formula=lambda predictions, weight: Mean(pinball_losses(predictions), weight, (0, np.inf)),
    baseline=lambda truths: truths.constant("always predicting high", np.quantile(truths.blank.truth, 0.9)),
    row_loss=pinball_losses,
)


def pinball(truth, pred):
    return mean_pinball_loss(truth, pred, alpha=0.9)


@pytest.fixture
def rows(monkeypatch):
    monkeypatch.setitem(METRICS, PINBALL.name, PINBALL)
    x, noise = np.random.default_rng(0).normal(size=(2, 600))
    return x, 3 * x + noise * (1 + 2 * (x > 1))


def test_its_baseline_comparison_slices_and_page_one(rows):
    x, y = rows
    models = {"high": 3 * x + 1.5, "low": 3 * x - 1}
    report = audit(truth=y, pred=models, by={"far": x > 1}, metric="pinball90", require="pinball90 < low")
    own, other = (pinball(y, pred) for pred in models.values())
    assert report.estimate("pinball90").value == pytest.approx(own)
    assert report.baselines[0].value == pytest.approx(pinball(y, np.full(600, np.quantile(y, 0.9))))
    (comparison,) = report.comparisons
    assert (comparison.value, comparison.outcome) == (pytest.approx(own - other), "better")
    (far,) = (gap for gap in report.slice_gaps if gap.slice.value == "True")
    assert (far.inside, far.outcome) == (pytest.approx(pinball(y[x > 1], models["high"][x > 1])), "worse")
    assert report.verdict == "pass" and f"{own:.2f} (" in repr(report)


def test_its_point632_plus(rows):
    x, y = rows
    (score,) = audit(
        x[:, None], y, estimator=DecisionTreeRegressor(), holdout=0, refits=30, metric="pinball90"
    ).refits
    chance = pinball(y.repeat(600), np.tile(y, 600))  # a full tree gives back its training rows
    assert (score.apparent, score.no_information) == (0, pytest.approx(chance, rel=0.01))
    assert score.leave_one_out == pytest.approx(score.oob_mean, rel=0.05)
    weight = 0.632 / (1 - 0.368 * score.leave_one_out / chance)
    assert score.point632_plus == pytest.approx(weight * score.leave_one_out, rel=0.01)


def test_scikit_learns_scorers_bring_their_needs_and_direction(rows):
    truth, score = calibrated(300)
    scorers = {"f2": make_scorer(fbeta_score, beta=2), "area": get_scorer("roc_auc")}
    report = audit(truth=truth, score=score, metric=scorers, resamples=30)
    assert report.estimate("f2").value == pytest.approx(fbeta_score(truth, score >= 0.5, beta=2))
    assert report.estimate("area").value == pytest.approx(roc_auc_score(truth, score))
    assert report.baseline("area").value == 0.5

    x, y = rows
    error = get_scorer("neg_mean_absolute_error")
    report = audit(truth=y, pred={"good": 3 * x, "poor": x}, metric=error, resamples=30)
    assert report.estimates[0].value == pytest.approx(mean_absolute_error(y, 3 * x))
    assert report.comparisons[0].outcome == "better"
    assert interval(error, y, 3 * x, resamples=30).value == pytest.approx(report.estimates[0].value)
    assert report.headline.name == "mae"
    with pytest.raises(InputError, match="pos_label"):
        audit(truth=truth, score=score, metric=make_scorer(fbeta_score, beta=2, pos_label=0))


def absolute(truth, pred):
    return np.abs(truth - pred).mean()


OWN = Metric(absolute, needs="numbers", better="lower")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"metric": Metric(lambda y, p: abs(y - p).sum(), needs="numbers", better="lower")}, "not a sum"),
        ({"metric": make_scorer(mean_absolute_error)}, "greater_is_better"),
        ({"metric": {"mae": OWN}, "require": "mae<9"}, "own_mae"),
        ({"metric": OWN, "require": "absolute>=-10"}, "a perfect model scores 0"),
        ({"metric": get_scorer("neg_mean_absolute_percentage_error"), "require": "mape<10"}, "percentage"),
        ({"metric": lambda y, p: None}, "returned None"),
    ],
)
def test_a_metric_that_would_mislead_is_refused(rows, options, words):
    x, y = rows
    with pytest.raises(InputError, match=words):
        audit(truth=y, pred=3 * x, **options)


def test_a_name_with_spaces_can_be_required(rows):
    x, y = rows
    assert audit(truth=y, pred=3 * x, metric={"Cost a row": OWN}, require="Cost a row<9").verdict == "pass"


def test_the_best_constant_does_not_beat_the_baseline(rows):
    y, lopsided = rows[1], Metric(pinball, needs="numbers", better="lower")
    report = audit(truth=y, pred=np.full(600, np.quantile(y, 0.9)), metric=lopsided, resamples=200)
    assert report.baselines[0].outcome != "better"


def test_an_own_metric_has_about_the_interval_of_the_same_built_in_one():
    truth, score = calibrated(600)
    truth = truth * (np.arange(600) % 3 == 0)
    own, built_in = (interval(m, truth, 1 * (score > 0.7), resamples=400) for m in (f1_score, "f1"))
    assert own.ends == pytest.approx(built_in.ends, abs=0.03)


def test_a_recipes_interval_has_the_same_floor_for_an_own_metric(rows):
    x, y = rows
    report = audit(
        x[:, None], y, estimator=LinearRegression(), holdout=0, refits=10, metric=[OWN, "mae"], resamples=400
    )
    own, built_in = (score.expected.high - score.expected.low for score in report.refits)
    assert own > 0.8 * built_in

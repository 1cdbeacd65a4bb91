"""Bias, variance and diversity, against their definitions and against theory."""

import tracemalloc

import numpy as np
import pytest
from scipy import stats
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.datasets import load_iris
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor, VotingRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.metrics import log_loss
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from reportgen.analysis.refits.moments import Moments
from reportgen.metrics.predictions import Predictions


class Jittery(RegressorMixin, BaseEstimator):
    """The training mean, plus noise of variance 0.02 from its own seed."""

    def __init__(self, random_state=None):
        self.random_state = random_state

    def fit(self, features, truth):
        self.value_ = truth.mean() + np.random.default_rng(self.random_state).normal(scale=0.02**0.5)
        return self

    def predict(self, features):
        return np.full(len(features), self.value_)


def test_each_loss_follows_its_definition():
    rng = np.random.default_rng(0)
    truth, refits = rng.integers(3, size=40), rng.dirichlet(np.ones(3), (15, 40))
    outputs = [Predictions("multiclass", truth, p.argmax(axis=1), p, 3, True) for p in refits]
    moments = Moments(truth, outputs[0])
    for output in outputs:
        moments.add(slice(None), output)

    labels = refits.argmax(axis=2)
    usual = stats.mode(labels).mode
    zero_one = moments.parts("zero_one")
    assert zero_one.bias == pytest.approx(1.0 * (usual != truth))
    assert zero_one.variance == pytest.approx((labels != usual).mean(axis=0))
    net = np.where(usual == truth, zero_one.variance, -(labels == truth).mean(axis=0))
    assert zero_one.total == pytest.approx(zero_one.bias + net)

    assert moments.parts("brier").variance == pytest.approx(refits.var(axis=0, ddof=1).sum(axis=1))

    centre = stats.gmean(refits)
    centre /= centre.sum(axis=1, keepdims=True)
    log = moments.parts("log")
    assert log.bias.mean() == pytest.approx(log_loss(truth, centre))
    assert log.variance == pytest.approx(stats.entropy(centre[None], refits, axis=2).mean(axis=0))


@pytest.mark.parametrize("holdout", [0, 0.25])
def test_the_terms_add_up(audit, holdout):
    report = audit(
        *load_iris(return_X_y=True), estimator=LogisticRegression(C=0.1), holdout=holdout, refits=10
    )
    assert [part.loss for part in report.decompositions] == ["zero_one", "brier", "log"]
    for part in report.decompositions:
        assert part.total == pytest.approx(part.bias + part.net_variance, abs=1e-12)
        assert part.measured_on == ("held-out rows" if holdout else "out-of-bag rows")


def test_log_loss_is_not_split_when_it_would_measure_clipping(audit, classes):
    log = audit(*classes, estimator=DecisionTreeClassifier()).decompositions[-1]
    assert (log.loss, log.total) == ("log", None) and "exactly 0 or 1" in log.reason


def test_least_squares_has_the_variance_of_theory(audit):
    rng = np.random.default_rng(0)
    features = rng.normal(size=(2000, 9))
    truth = 1e6 + features.sum(axis=1) + rng.normal(size=2000)
    (part,) = audit(features, truth, estimator=LinearRegression(), refits=100).decompositions
    assert part.variance == pytest.approx(10 / 1500, rel=0.25)
    assert part.bias == pytest.approx(1, rel=0.2)


def test_a_varied_seed_splits_the_variance(audit):
    truth = np.random.default_rng(0).normal(size=100)
    given = {"estimator": Jittery(random_state=1), "holdout": 0, "refits": 600, "metric": "rmse"}
    (fixed,) = audit(truth[:, None], truth, **given).decompositions
    (varied,) = audit(truth[:, None], truth, vary_model_seed=True, **given).decompositions
    assert fixed.variance == pytest.approx(truth.var() / 100, rel=0.2) and fixed.seed_variance is None
    assert varied.seed_variance == pytest.approx(0.02, rel=0.2)
    assert varied.data_variance + varied.seed_variance == pytest.approx(varied.variance)


def test_a_recipe_without_randomness_owes_its_seed_nothing(audit, classes):
    zero_one, brier, _ = audit(*classes, estimator=LogisticRegression(), vary_model_seed=True).decompositions
    assert zero_one.seed_variance == brier.seed_variance == 0 < brier.data_variance


def test_variance_falls_with_the_training_size_as_theory_says(audit):
    truth = np.random.default_rng(0).normal(size=1000)
    report = audit(truth[:, None], truth, estimator=DummyRegressor(), train_size=[10, 0.2, 40], refits=100)
    (curve,) = report.stability.recipes[0].curves
    assert [point.label for point in curve.points] == ["10", "40", "150"]
    expected = [(1 - size / 750) / size for size in (10, 40, 150)]
    assert [point.net_variance for point in curve.points] == pytest.approx(expected, rel=0.45)


@pytest.mark.parametrize("sweep", ["max_depth=1,3,none", {"decisiontreeregressor__max_depth": [1, 3, None]}])
def test_depth_trades_bias_for_variance(audit, numbers, sweep):
    recipe = make_pipeline(StandardScaler(), DecisionTreeRegressor())
    (curve,) = audit(*numbers, estimator=recipe, sweep=sweep, holdout=0).stability.recipes[0].curves
    stump, middle, full = curve.points
    assert full.label == "None"
    assert stump.bias > middle.bias > full.bias and stump.net_variance < full.net_variance


@pytest.mark.parametrize(
    ("data", "recipe"),
    [
        ("numbers", RandomForestRegressor(4)),
        ("classes", RandomForestClassifier(4)),
        ("numbers", VotingRegressor([("a", Ridge()), ("b", DecisionTreeRegressor())], weights=[3, 1])),
    ],
)
def test_diversity_explains_the_ensembles_own_loss(audit, request, data, recipe):
    report = audit(*request.getfixturevalue(data), estimator=recipe, refits=10)
    (members,) = report.diversity_decompositions
    whole = next(part for part in report.decompositions if part.loss == members.loss)
    assert members.total == pytest.approx(whole.total) and members.diversity > 0
    assert members.member_bias + members.member_variance - members.diversity == pytest.approx(whole.total)


def test_rows_near_the_boundary_flip(audit, classes):
    steady, unsteady = (
        audit(*classes, estimator=recipe, holdout=0).stability.recipes[0].instability.counts
        for recipe in (DummyClassifier(), DecisionTreeClassifier())
    )
    assert steady[0] == sum(steady) == sum(unsteady) == 300 and unsteady[0] < 200


@pytest.mark.parametrize("holdout", [0, 0.25])
def test_a_harmful_training_row_is_named(audit, spy, holdout):
    recipe, fits = spy
    truth = np.random.default_rng(0).normal(size=80)
    audit(np.arange(80.0)[:, None], truth, estimator=recipe, holdout=holdout, refits=2)
    row = fits[0][0][5]
    truth[row] = 60
    study = audit(
        np.arange(80.0)[:, None], truth, estimator=recipe, holdout=holdout, refits=150
    ).stability.recipes[0]
    assert study.training_rows[0].row == row + 1 and study.training_rows[0].effect > 0


def test_a_hard_row_that_moves_no_fit_is_not_named(audit, numbers):
    features, truth = numbers
    truth[7] = 60
    recipe = DummyRegressor(strategy="constant", constant=0)
    assert (
        audit(features, truth, estimator=recipe, holdout=0, refits=150).stability.recipes[0].training_rows
        == []
    )


@pytest.mark.slow
def test_memory_does_not_grow_with_the_refits(audit):
    truth, peaks = np.arange(4000) % 20, []
    text = np.array([f"row {row}" for row in range(4000)])
    for refits in (5, 100):
        tracemalloc.start()
        audit(text, truth, task="multiclass", estimator=DummyClassifier(), metric="accuracy", refits=refits)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] - peaks[0] < 100 * 2000 * 20 * 8 / 3

"""Out-of-bag scores, .632+ and the corrected t, against brute force and known truths."""

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.tree import DecisionTreeClassifier

from reportgen.analysis.refits.scores import point632_plus
from reportgen.metrics.catalogue import METRICS
from reportgen.metrics.predictions import Predictions
from reportgen.stats.intervals.retraining import corrected_t, spread_ratio
from reportgen.stats.resampling.plan import Plan


@pytest.mark.parametrize("weighted", [False, True])
def test_scores_equal_those_worked_out_from_the_bags(audit, spy, weighted):
    recipe, fits = spy
    rng = np.random.default_rng(0)
    truth, weight = rng.normal(size=60), rng.uniform(0.2, 3, 60) if weighted else np.ones(60)
    report = audit(np.arange(60.0)[:, None], truth, estimator=recipe, metric="mae", holdout=0, weight=weight)
    drawn = [tuple(trained) for trained, _ in fits[1:] if len(trained) == 60]
    bags = [np.array(bag) for bag in dict.fromkeys(drawn)]  # the first few are fitted again with another seed
    residuals = np.array(
        [np.where(np.isin(np.arange(60), bag), np.nan, truth[bag].mean() - truth) for bag in bags]
    )
    errors = np.abs(residuals)
    rounds = np.nansum(errors * weight, axis=1) / (~np.isnan(errors) @ weight)

    score = report.refits[0]
    assert len(bags) == 30
    assert score.apparent == pytest.approx(np.average(np.abs(truth - truth.mean()), weights=weight))
    assert score.oob_mean == pytest.approx(rounds.mean())
    assert score.oob_range == pytest.approx(np.quantile(rounds, [0.025, 0.975]))
    assert score.leave_one_out == pytest.approx(np.average(np.nanmean(errors, axis=0), weights=weight))
    assert score.bagged == pytest.approx(np.average(np.abs(np.nanmean(residuals, axis=0)), weights=weight))
    assert score.point632 == pytest.approx(0.368 * score.apparent + 0.632 * score.leave_one_out)
    variance = np.average(np.nanvar(residuals, axis=0, ddof=1), weights=weight)
    assert report.decompositions[0].variance == pytest.approx(variance)


def test_point632_plus_in_the_cases_of_the_paper():
    assert point632_plus(0, 0.5, 0.5, higher_is_better=False) == pytest.approx(0.5)  # one neighbour on noise
    assert point632_plus(1, 0.5, 0.5, higher_is_better=True) == pytest.approx(0.5)
    assert point632_plus(0.2, 0.1, 0.5, higher_is_better=False) == pytest.approx(0.368 * 0.2 + 0.632 * 0.1)
    weight = 0.632 / (1 - 0.368 * 0.25)
    assert point632_plus(0.1, 0.2, 0.5, higher_is_better=False) == pytest.approx(0.1 + 0.1 * weight)


@pytest.mark.parametrize(
    ("name", "task", "oracle", "tolerance"),
    [
        ("rmse", "regression", metrics.root_mean_squared_error, 1e-9),
        ("mae", "regression", metrics.mean_absolute_error, 1e-9),
        ("r2", "regression", metrics.r2_score, 1e-9),
        ("mape", "regression", metrics.mean_absolute_percentage_error, 1e-9),
        ("median_absolute_error", "regression", metrics.median_absolute_error, 0.03),
        ("accuracy", "multiclass", metrics.accuracy_score, 1e-9),
        ("f1", "binary", metrics.f1_score, 1e-9),
        ("brier", "binary", metrics.brier_score_loss, 1e-9),
        ("log_loss", "multiclass", metrics.log_loss, 1e-9),
        ("average_precision", "binary", metrics.average_precision_score, 1e-9),
    ],
)
def test_no_information_is_the_score_of_all_pairs(name, task, oracle, tolerance):
    rng = np.random.default_rng(0)
    weight, count = rng.uniform(0.5, 2, 50), {"regression": 0, "binary": 2, "multiclass": 3}[task]
    if count:
        score = rng.dirichlet(np.ones(count), 50)
        truth, labels = rng.integers(count, size=50), score.argmax(axis=1)
        fit = Predictions(task, truth, labels, score[:, 1] if count == 2 else score, count, True)
    else:
        fit = Predictions(task, rng.normal(5, 1, 50), rng.normal(6, 2, 50))
    output = fit.pred if METRICS[name].needs in ("labels", "numbers") else fit.score
    first, second = np.divmod(np.arange(2500), 50)
    expected = oracle(fit.truth[first], output[second], sample_weight=weight[first] * weight[second])
    assert METRICS[name].by_chance(fit, weight) == pytest.approx(expected, rel=tolerance)


def test_corrected_t_is_the_plain_t_widened_by_the_overlap():
    scores = np.random.default_rng(0).normal(size=25)
    plain = stats.ttest_1samp(scores, 0).confidence_interval(0.9)
    assert corrected_t(scores, 0, 0.05).ends == pytest.approx(plain)
    assert np.ptp(corrected_t(scores, 1 / 9, 0.05).ends) == pytest.approx(np.ptp(plain) * np.sqrt(1 + 25 / 9))


def test_further_splits_need_not_shorten_the_interval():
    scores = np.random.default_rng(0).normal(size=100)
    margin = stats.t.ppf(0.975, 24) * scores.std(ddof=1) * np.sqrt(1 / 25 + 1 / 9)
    assert np.ptp(corrected_t(scores, 1 / 9, 0.025, most_counted=25).ends) == pytest.approx(2 * margin)


@pytest.mark.slow
def test_the_expected_score_is_covered(audit):
    """The mean of 54 standard normals misses a fresh one by √(2/π · (1 + 1/54)) on average."""
    truth, covered = np.sqrt(2 / np.pi * (1 + 1 / 54)), 0
    for seed in range(60):
        rng = np.random.default_rng(seed)
        text = np.array([f"row {row}" for row in range(60)])  # no reference model is fitted on free text
        report = audit(
            text,
            rng.normal(size=60),
            estimator=DummyRegressor(),
            metric="mae",
            holdout=0,
            refits=2,
            seed=seed,
        )
        covered += report.refits[0].expected.low <= truth <= report.refits[0].expected.high
    assert covered >= 53


def test_a_perfect_recipe_gets_an_interval_with_width(audit):
    truth = np.arange(40) % 2
    score = audit(
        truth[:, None] * 1.0, truth, estimator=DecisionTreeClassifier(), metric="accuracy", holdout=0
    ).refits[0]
    assert (score.oob_mean, score.point632_plus, score.expected.high) == (1, 1, 1)
    assert 0.85 < score.expected.low < 0.93


def test_recipes_see_the_same_training_sets(audit, numbers):
    report = audit(*numbers, estimator={"one": Ridge(), "same": Ridge()})
    assert {(pair.value, pair.outcome) for pair in report.stability.comparisons if pair.metric == "rmse"} == {
        (0, "indistinguishable")
    }


def test_columns_are_worth_keeping_only_if_they_help(audit, numbers):
    features, truth = numbers
    features = np.c_[features, np.random.default_rng(1).normal(size=200)]
    recipes = dict.fromkeys(["all", "less noise", "less signal"], LinearRegression())
    report = audit(features, truth, estimator=recipes, exclude={"less noise": [3], "less signal": [0]})
    outcomes = {pair.against: pair.outcome for pair in report.stability.comparisons if pair.metric == "rmse"}
    assert outcomes == {"less noise": "indistinguishable", "less signal": "better"}


def test_the_ratio_of_spreads():
    rng = np.random.default_rng(0)
    first, second = rng.normal(size=(2, 500)) * [[1], [2]]
    ratio = spread_ratio(first, second, Plan())
    assert ratio.value == pytest.approx(first.std() / second.std()) and ratio.high < 0.6


def test_a_users_metric_is_scored_out_of_bag(audit, classes):
    def mean_score(truth, score):
        return score.mean()

    score = audit(*classes, estimator=LogisticRegression(), metric=mean_score).refits[0]
    assert score.oob_mean == pytest.approx(classes[1].mean(), abs=0.02) and score.point632_plus is None


def test_a_curve_alters_no_main_figure(audit, numbers):
    plain, *curved = (
        audit(*numbers, estimator=Ridge(), train_size=size) for size in ((), 30, [0.2, 0.5, 1.0])
    )
    for report in curved:
        assert (report.refits, report.decompositions) == (plain.refits, plain.decompositions)
        last = report.stability.recipes[0].curves[0].points[-1]
        assert (last.label, last.total) == ("150", plain.decompositions[0].total)

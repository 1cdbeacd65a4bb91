"""Percentile and BCa intervals against SciPy and R, and what the engine promises about its draws."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from reportgen import InputError, interval
from reportgen.metrics.catalogue import METRICS
from reportgen.stats.censoring import FollowUp
from reportgen.stats.intervals.interval import interval_of
from reportgen.stats.intervals.quantiles import acceleration
from reportgen.stats.resampling.bootstrap import Bootstrap
from reportgen.stats.resampling.custom import Custom
from reportgen.stats.resampling.design import Design, make_design
from reportgen.stats.resampling.plan import Plan
from reportgen.stats.resampling.statistic import Mean
from reportgen.tasks import TASKS, task_of


def run(name, model, plan, **design):
    design = make_design(len(model), **design)
    return interval_of(Bootstrap(design, plan).run([METRICS[name].formula(model, design.weight)])[0])


def agrees(found, expected, share=0.05):
    return found == pytest.approx(expected, abs=share * (expected[1] - expected[0]))


def correlation(x, y):
    return np.corrcoef(x, y)[0, 1]


def rank_sum_auc(truth, score, axis=-1):
    positives, negatives = truth.sum(axis), (1 - truth).sum(axis)
    ranks = (stats.rankdata(score, axis=axis) * truth).sum(axis)
    return (ranks - positives * (positives + 1) / 2) / (positives * negatives)


BY_HAND = {
    ("binary", "roc_auc"): rank_sum_auc,
    ("binary", "brier"): lambda y, p, axis: ((y - p) ** 2).mean(axis),
    ("binary", "f1"): lambda y, p, axis: 2 * (y * (p >= 0.5)).sum(axis) / (y + (p >= 0.5)).sum(axis),
    ("regression", "rmse"): lambda y, p, axis: np.sqrt(((y - p) ** 2).mean(axis)),
    ("regression", "r2"): lambda y, p, axis: 1 - ((y - p) ** 2).mean(axis) / y.var(axis),
    ("regression", "median_absolute_error"): lambda y, p, axis: np.median(np.abs(y - p), axis),
}


@pytest.mark.parametrize(("task", "name"), BY_HAND)
@pytest.mark.parametrize("method", ["percentile", "bca"])
def test_agrees_with_scipy(simulated, task, name, method):
    model = simulated(task, 120, np.random.default_rng(0))
    data = model.truth, model.pred if model.score is None else model.score
    expected = stats.bootstrap(
        data, BY_HAND[task, name], paired=True, method=method, n_resamples=20_000, rng=0
    )
    found = run(name, model, Plan(method, 20_000))
    assert found.method == method
    assert agrees(found.ends, tuple(expected.confidence_interval))


@pytest.mark.parametrize(
    ("file", "function", "columns", "confidence", "value", "accelerated", "ends"),
    [
        ("law.csv", correlation, ["LSAT", "GPA"], 0.95, 0.776374, -0.075672, (0.33, 0.94)),
        ("spatial.csv", np.var, ["A"], 0.9, 171.534, 0.061240, (115.9, 261.5)),
    ],
)
def test_efron_and_tibshirani(reference, file, function, columns, confidence, value, accelerated, ends):
    arrays = [pd.read_csv(reference / file)[column].to_numpy() for column in columns]
    found = interval(function, *arrays, method="bca", resamples=20_000, confidence=confidence)
    assert found.value == pytest.approx(value, rel=3e-6)
    assert agrees(found.ends, ends)
    assert file != "law.csv" or agrees(found.percentile, (0.465, 0.962))
    (draws,) = Bootstrap(make_design(len(arrays[0])), Plan()).run([Custom(function, arrays, None)])
    assert acceleration(draws) == pytest.approx(accelerated, abs=1e-6)


def test_a_users_function_sees_the_same_resamples_as_a_named_metric(simulated):
    rng = np.random.default_rng(1)
    model = simulated("regression", 90, rng)
    design = {
        "cluster": np.arange(90) // 4,
        "weight": rng.uniform(1, 3, 90),
        "method": "bca",
        "resamples": 300,
    }

    def mae(truth, pred, sample_weight):
        return np.average(np.abs(truth - pred), weights=sample_weight)

    own, named = (interval(metric, model.truth, model.pred, **design) for metric in (mae, "mae"))
    assert own.ends == pytest.approx(named.ends)


def test_a_users_function_must_take_weights_when_there_are_some():
    with pytest.raises(InputError, match="sample_weight"):
        interval(correlation, [1, 2, 4], [2, 1, 5], weight=[1, 2, 3])


def test_accuracy_and_error_rate_are_mirror_images():
    right = (np.arange(50) >= 6).astype(float)
    accuracy, error = (interval(np.mean, values, method="bca") for values in (right, 1 - right))
    assert accuracy.ends == pytest.approx((1 - error.high, 1 - error.low))


@pytest.mark.parametrize("method", ["auto", "bca"])
def test_threads_change_no_number_and_the_seed_does(simulated, method):
    model = simulated("binary", 9000, np.random.default_rng(2))
    one, two = (run("roc_auc", model, Plan(method, 1000, jobs=jobs)) for jobs in (1, 2))
    assert one == two
    assert one.low != run("roc_auc", model, Plan(method, 1000, seed=1)).low


def test_150_000_rows_neither_overflow_nor_hold_rows_times_resamples(simulated):
    model = simulated("binary", 150_000, np.random.default_rng(3))
    tracemalloc.start()
    found = run("roc_auc", model, Plan("bca", 500))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found.low < found.value == pytest.approx(rank_sum_auc(model.truth, model.score))
    assert peak < 150_000 * 500 / 2


@pytest.mark.parametrize(
    ("task", "name"),
    [(t, n) for n, metric in METRICS.items() for t in metric.tasks if TASKS[t].is_of_one_value],
)
def test_the_shortcut_agrees_with_the_full_bootstrap(simulated, task, name):
    rng = np.random.default_rng(4)
    model = simulated(task, 5000, rng)
    if METRICS[name].needs_follow_up:
        is_event = model.truth == 1
        time = np.where(is_event, rng.random(5000), 2.0)
        model = replace(model, follow_up=FollowUp(1.0, time, is_event, np.zeros(5000, bool)))
    short, full = (run(name, model, Plan(method, 4000)) for method in ("auto", "bca"))
    assert "random groups" in short.shortcut
    assert short.method in ("wilson", "order statistics", "exact", "score") or short.method.endswith(
        "(grouped)"
    )
    assert full.shortcut is None
    assert agrees(short.bca, full.bca, 0.08)
    assert agrees(short.ends, full.bca, 0.08)


@pytest.mark.parametrize("name", ["roc_auc", "average_precision", "recall", "mcc", "log_loss"])
def test_the_shortcut_holds_for_a_rare_class(simulated, name):
    model = simulated("binary", 30_000, np.random.default_rng(5))
    rare = model.take(np.r_[np.flatnonzero(model.truth == 0), np.flatnonzero(model.truth)[:25]])
    short, full = (run(name, rare, Plan(method, 3000)) for method in ("auto", "percentile"))
    assert agrees(short.percentile, full.percentile, 0.12)


@pytest.mark.parametrize(
    ("task", "name"),
    [("binary", "roc_auc"), ("binary", "average_precision"), ("regression", "median_absolute_error")],
)
def test_linearising_holds_on_a_few_large_clusters(simulated, task, name):
    rng = np.random.default_rng(7)
    model = simulated(task, 12_000, rng)
    cluster = np.argsort(np.argsort(task_of(model).errors(model)[0] + rng.normal(size=12_000))) // 400
    short, full = (run(name, model, Plan(method, 2000), cluster=cluster) for method in ("auto", "percentile"))
    assert short.shortcut == "linearised"
    assert agrees(short.percentile, full.percentile)


@pytest.mark.parametrize("function", [np.var, np.median])
def test_a_users_function_is_linearised_on_many_rows(function):
    values = np.random.default_rng(8).normal(size=21_000)
    short, full = (interval(function, values, method=method, resamples=1000) for method in ("auto", "bca"))
    assert short.method.endswith("(grouped)")
    assert agrees(short.ends, full.ends, 0.12)


def test_a_minimum_is_not_linearised():
    found = interval(np.min, np.random.default_rng(9).normal(size=21_000), resamples=100)
    assert (found.shortcut, found.ends) == (None, None)


@pytest.mark.parametrize("method", ["auto", "bca", "percentile"])
def test_the_monte_carlo_error_is_the_spread_over_seeds(simulated, method):
    model = simulated("regression", 150, np.random.default_rng(6))
    found = [run("mae", model, Plan(method, 1000, seed=seed)) for seed in range(100)]
    spread = np.std([one.ends for one in found], axis=0).max()
    assert np.mean([one.monte_carlo_error for one in found]) == pytest.approx(spread, rel=0.25)


def test_sums_too_wide_to_keep_give_the_same_replicates(monkeypatch):
    values = np.random.default_rng(0).normal(size=(3, 300))

    def replicates():
        resamples = Bootstrap(Design(300), Plan(resamples=900))
        return [draws.replicates for draws in resamples.run([Mean(row, None) for row in values])]

    kept = replicates()
    monkeypatch.setattr("reportgen.stats.resampling.bootstrap._MOST_SUMS_KEPT", 0)
    np.testing.assert_allclose(replicates(), kept, atol=1e-14)

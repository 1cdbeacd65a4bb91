"""Every metric against scikit-learn, and the jackknife against leaving rows out for real."""

import numpy as np
import pytest

from benchmarks.coverage_study.worlds import STUDIED, by_scikit_learn
from reportgen.metrics.predictions import Predictions
from reportgen.stats.resampling.bootstrap import Bootstrap
from reportgen.stats.resampling.design import make_design
from reportgen.stats.resampling.influence import leave_one_out
from reportgen.stats.resampling.plan import Plan
from reportgen.tasks import TASKS

CASES = [
    (task, name)
    for name, metric in STUDIED.items()
    for task in metric.tasks
    if TASKS[task].is_of_one_value and not metric.needs_follow_up  # tests/follow_up has that oracle
]


@pytest.mark.parametrize(("task", "name"), CASES)
@pytest.mark.parametrize("decimals", [12, 1], ids=["distinct", "tied"])
def test_equals_scikit_learn(simulated, task, name, decimals):
    rng = np.random.default_rng(0)
    for rows in (40, 61):
        model = simulated(task, rows, rng, decimals)
        for weight in (None, rng.lognormal(size=rows), rng.integers(1, 4, rows).astype(float)):
            assert STUDIED[name].value(model, weight) == pytest.approx(by_scikit_learn(name, model, weight))


@pytest.mark.parametrize(("task", "name"), CASES)
def test_counts_are_repeated_rows(simulated, task, name):
    rng = np.random.default_rng(1)
    model = simulated(task, 80, rng, decimals=1)
    counts = rng.multinomial(80, np.full(80, 1 / 80), size=3)
    repeated = [by_scikit_learn(name, model.take(np.arange(80).repeat(row))) for row in counts]
    is_one_newton_step = name == "calibration_slope"
    assert STUDIED[name].formula(model, None).exact(counts) == pytest.approx(
        repeated, rel=0.15 if is_one_newton_step else None
    )


@pytest.mark.parametrize(
    ("task", "name"), [case for case in CASES if case[1] not in ("median_absolute_error", "ks")]
)
def test_leaving_one_row_out(simulated, task, name):
    rng = np.random.default_rng(2)
    model, weight, metric = simulated(task, 150, rng, decimals=2), rng.uniform(0.5, 2, 150), STUDIED[name]
    others = [np.delete(np.arange(150), row) for row in range(150)]
    really = np.array([metric.value(model.take(rows), weight[rows]) for rows in others])
    really -= metric.value(model, weight)
    is_first_order = name in ("average_precision", "calibration_slope", "spearman") or (task, name) == (
        "multiclass",
        "roc_auc",
    )
    tolerance = (
        (0.15 if name == "calibration_slope" else 0.1) * np.abs(really).max() if is_first_order else 1e-12
    )
    assert leave_one_out(metric.formula(model, weight)) == pytest.approx(really, abs=tolerance)


def test_first_order_influence_on_a_wide_table_is_close():
    rng = np.random.default_rng(3)
    truth = rng.integers(200, size=30_000)
    model = Predictions("multiclass", truth, np.where(rng.random(30_000) < 0.7, truth, 0), n_classes=200)
    metric = STUDIED["balanced_accuracy"]
    really = [metric.value(model.take(np.delete(np.arange(30_000), row))) for row in range(5)]
    found = leave_one_out(metric.formula(model, None))[:5]
    assert found == pytest.approx(np.array(really) - metric.value(model), rel=0.02)


def test_the_jackknife_drops_whole_clusters(simulated):
    model, cluster = simulated("regression", 60, np.random.default_rng(4)), np.arange(60) % 7
    (draws,) = Bootstrap(make_design(60, cluster=cluster), Plan()).run([STUDIED["r2"].formula(model, None)])
    assert draws.jackknife == pytest.approx(
        [by_scikit_learn("r2", model.take(cluster != k)) for k in range(7)]
    )


@pytest.mark.parametrize("name", ["accuracy", "balanced_accuracy", "f1_macro", "mcc"])
@pytest.mark.filterwarnings("ignore:y_pred contains classes")
def test_a_class_never_true_and_one_never_predicted(name):
    model = Predictions("multiclass", np.array([0, 0, 1, 1, 2, 2]), np.array([0, 3, 1, 1, 0, 3]), n_classes=5)
    assert STUDIED[name].value(model) == pytest.approx(by_scikit_learn(name, model))


@pytest.mark.parametrize("name", ["precision", "mcc"])
def test_undefined_is_none_where_scikit_learn_says_zero(name):
    assert (
        STUDIED[name].value(Predictions("binary", np.array([0, 1, 1]), np.zeros(3, int), n_classes=2)) is None
    )


def test_probability_zero_is_clipped_as_in_scikit_learn():
    model = Predictions("binary", np.array([1, 0, 1]), None, np.array([0.0, 0.0, 1.0]), 2, True)
    assert STUDIED["log_loss"].value(model) == pytest.approx(by_scikit_learn("log_loss", model))

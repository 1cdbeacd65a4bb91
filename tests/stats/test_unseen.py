"""The allowances for what a sample lacks: a long tail's largest errors, and the rarest classes."""

import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score

from benchmarks.coverage_study.cells import Cell, simulate
from benchmarks.coverage_study.worlds import Binary, Panel, Regression, Timed
from reportgen import interval
from reportgen.stats.intervals.unseen import Tail
from reportgen.stats.intervals.unseen_classes import unseen_classes


def passes(ci, bound, *, higher):
    return ci.unreliable is None and (ci.low > bound if higher else ci.high < bound)


@pytest.fixture(scope="module")
def wage_like():
    """Skewed errors, and a few per ten thousand that are far larger."""
    rng = np.random.default_rng(0)
    errors = rng.lognormal(0, 0.6, 100_000)
    errors[:20] = 30
    return errors - errors.mean()


def test_hill_recovers_a_pareto_index():
    assert Tail.of(1 + np.random.default_rng(0).pareto(2.5, 200_000)).index == pytest.approx(0.4, abs=0.03)


@pytest.mark.parametrize(
    "metric", ["rmse", lambda y, p: np.sqrt(np.mean((y - p) ** 2))], ids=["ours", "a function"]
)
def test_a_bound_at_the_truth_seldom_passes_under_a_long_tail(wage_like, metric):
    rng, truth = np.random.default_rng(1), np.sqrt(np.mean(wage_like**2))
    found = [
        interval(metric, y := rng.normal(size=500), y + rng.choice(wage_like, 500), resamples=200)
        for _ in range(80)
    ]
    assert np.mean([ci.bca[1] < truth for ci in found]) > 0.2
    assert np.mean([passes(ci, truth, higher=False) for ci in found]) <= 0.1
    assert "a long tail" in {ci.allowance for ci in found}


def test_the_side_that_grows_is_that_of_the_tail(wage_like):
    errors, truth = wage_like[100:1100], np.random.default_rng(2).normal(size=1000)
    for sign in (1, -1):
        ci = interval("mean_error", truth, truth + sign * errors)
        grown = np.abs(np.subtract(ci.ends, ci.bca))[::sign]
        assert grown[1] > 3 * grown[0]


def test_a_rivals_long_tail_lengthens_the_difference_on_its_side(wage_like):
    rng = np.random.default_rng(3)
    truth = rng.normal(size=1000)
    tame, wild = truth + rng.normal(0, 0.7, 1000), truth + wage_like[100:1100]
    gap, mirrored = interval("rmse", truth, tame, against=wild), interval("rmse", truth, wild, against=tame)
    assert gap.bca[0] - gap.low > 3 * abs(gap.high - gap.bca[1])
    assert mirrored.ends == pytest.approx((-gap.high, -gap.low), rel=0.02)


@pytest.mark.parametrize("rows", [200, 2000])
def test_normal_errors_pay_nothing(rows):
    rng = np.random.default_rng(4)
    found = [interval("rmse", y := rng.normal(size=rows), y + rng.normal(size=rows)) for _ in range(30)]
    theory = 2 * 1.96 / np.sqrt(2 * rows)
    assert np.median([ci.high - ci.low for ci in found]) < 1.1 * theory


def test_a_macro_average_allows_for_classes_that_the_sample_lacks():
    rng = np.random.default_rng(5)
    shares = 1 / np.arange(1, 101) ** 1.6
    truth = rng.choice(100, 200_000, p=shares / shares.sum())
    pred = np.where(rng.random(len(truth)) < 0.9 * 0.97**truth, truth, 0)
    samples = rng.integers(len(truth), size=(40, 1000))
    found = [
        interval("balanced_accuracy", truth[s], pred[s], task="multiclass", resamples=100) for s in samples
    ]
    assert np.mean([passes(ci, balanced_accuracy_score(truth, pred), higher=True) for ci in found]) <= 0.05
    assert {ci.allowance for ci in found} == {"unseen classes"}


def test_classes_of_ordinary_size_suggest_no_others():
    assert unseen_classes(np.array([300.0, 150, 50])) == 0
    assert unseen_classes(np.array([300.0, 150, 50, 1])) > 1


@pytest.mark.parametrize(
    ("cell", "metric", "aim"),
    [
        (Cell(Binary(0.4, 0.8), 1000, Timed(0.95)), "accuracy", 0.92),
        (Cell(Regression("normal", 0.7), 1200, Panel(30)), "mean_error", 0.93),
    ],
    ids=str,
)
def test_slow_drift_and_panels_are_covered(cell, metric, aim):
    (record,) = simulate(cell, 500, resamples=300, metrics=[metric], population=200_000)
    assert record["auto"] >= aim


def test_a_panel_with_a_few_large_members_has_a_usable_interval():
    rng = np.random.default_rng(6)
    city, month = np.divmod(np.arange(40 * 120), 120)
    size = np.r_[6000, 5000, 2000, rng.lognormal(5, 0.7, 37)][city]
    sales = size * (1 + 0.2 * np.sin(month / 2))
    pred = sales + size * rng.normal(0, 0.08, len(city))
    alone, panel = (interval("rmse", sales, pred, cluster=city, time=time) for time in (None, month))
    assert 0.2 * panel.value < panel.low and panel.high < 3 * panel.value
    assert panel.high - panel.low < 1.1 * (alone.high - alone.low)

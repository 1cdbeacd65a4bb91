"""No pass where the sample shows that it cannot bear one, and a pass where nothing can vary."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.stats.intervals.reliability import l_skewness
from tests.support.audits import audit

CASES = Path(__file__).parents[1] / "cases/verdicts"
RANGE = {0.05: "low", 0.95: "high"}


def passes(intervals, meets):
    return np.mean([bool(one.ends and not one.unreliable and meets(one)) for one in intervals])


def interval(metric, truth, pred, **options):
    return reportgen.interval(metric, truth, pred, resamples=200, jobs=1, **options)


@pytest.mark.parametrize("metric", ["balanced_accuracy", "f1_macro"])
def test_a_mean_over_mostly_unseen_classes_does_not_pass(metric):
    """The model knows 12 of 50 classes, so neither metric is truly above 0.24."""
    truth = np.repeat(np.arange(15), [40, 30, 25, 20, 20, 15, 12, 10, 8, 7, 4, 3, 3, 2, 1])
    pred = np.where(truth < 12, truth, 0)
    result = audit(truth=truth, pred=pred, task="multiclass", metric=metric, require=f"{metric} >= 0.25")
    (requirement,) = result.requirements
    assert result.estimates[0].low > 0.25 and requirement.verdict == "inconclusive"
    assert "5 classes have fewer than 5 rows" in requirement.explanation


@pytest.mark.parametrize("rows", [[3] * 40, [120, 70, 6, 4], [400, 300, 200, 4, 3, 2]])
def test_even_few_or_well_sampled_classes_are_not_marked(rows):
    truth = np.repeat(np.arange(len(rows)), rows)
    pred = np.where(np.arange(len(truth)) % 7, truth, 0)
    assert interval("balanced_accuracy", truth, pred, task="multiclass").unreliable is None


def test_mape_does_not_pass_where_true_values_reach_zero():
    """With a truth that is normal about zero, the mean of |error / truth| is infinite."""
    rng = np.random.default_rng(0)
    samples = (rng.normal(size=(2, 200)) for _ in range(60))
    assert passes((interval("mape", y, y + error) for y, error in samples), lambda one: True) <= 0.05


def test_mape_passes_where_errors_shrink_with_the_truth():
    rng = np.random.default_rng(0)
    samples = ((rng.exponential(size=200), rng.normal(1, 0.1, 200)) for _ in range(20))
    assert (
        passes((interval("mape", y, y * factor) for y, factor in samples), lambda one: one.high < 0.11) == 1
    )


@pytest.mark.parametrize(("metric", "power"), [("rmse", 2), ("mae", 1)])
def test_thirty_skewed_errors_seldom_pass_a_bound_at_the_truth(metric, power):
    rng, truth = np.random.default_rng(0), np.arange(30) + 0.5
    population = rng.lognormal(size=1_000_000) - np.exp(0.5)
    bound = np.mean(np.abs(population) ** power) ** (1 / power)
    intervals = (interval(metric, truth, truth + rng.choice(population, 30)) for _ in range(120))
    assert passes(intervals, lambda one: one.high <= bound) <= 0.05


def test_thirty_normal_errors_mostly_pass_a_distant_bound():
    rng, truth = np.random.default_rng(0), np.arange(30) + 0.5
    intervals = (interval("rmse", truth, truth + rng.normal(size=30)) for _ in range(100))
    assert passes(intervals, lambda one: one.high <= 3) >= 0.75


@pytest.mark.parametrize(("bound", "verdict"), [(20, "pass"), (16.62, "pass"), (16.6, "fail")])
def test_a_constant_width_is_judged_as_it_is(bound, verdict):
    result = audit(CASES / "constant_width.csv", "y", quantile=RANGE, require=f"interval_width <= {bound}")
    width = next(one for one in result.estimates if one.metric == "interval_width")
    assert (width.ends, width.method) == ((16.62, 16.62), "constant")
    assert result.requirements[0].verdict == verdict


def test_a_constant_width_passes_in_slices_and_in_few_clusters():
    table = pd.read_csv(CASES / "constant_width.csv").assign(site=lambda table: table.index % 3)
    for options, where in (({"by": "site"}, " in every slice"), ({"cluster": "site"}, "")):
        result = audit(table, "y", quantile=RANGE, require=f"interval_width <= 20{where}", **options)
        assert result.requirements[0].verdict == "pass"


def test_equal_outcomes_are_not_constant_by_construction():
    truth = np.arange(30) + 0.5
    assert interval("coverage", truth, {0.05: truth - 1, 0.95: truth + 1}).low < 0.9
    assert interval("mae", truth, truth).ends is None


def test_l_skewness_has_its_known_values():
    shares = (np.arange(20_000) + 0.5) / 20_000
    assert l_skewness(-np.log(shares)) == pytest.approx(1 / 3, abs=0.001)  # exponential
    assert l_skewness(1e6 + shares) == pytest.approx(0, abs=1e-6)  # uniform

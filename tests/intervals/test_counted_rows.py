"""A long counted table holds each row once, and still gives what its rows would."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import skew

from reportgen import audit
from reportgen.inputs.column import column_of
from reportgen.inputs.shapes.counts import repeats_of
from reportgen.stats.binning import edges_reached
from reportgen.stats.counted import count_below, exact_quantiles
from reportgen.stats.resampling.bootstrap import Bootstrap
from reportgen.stats.resampling.design import make_design
from reportgen.stats.resampling.plan import Plan
from reportgen.stats.resampling.statistic import Mean


@pytest.fixture
def without_copies(monkeypatch):
    monkeypatch.setattr("reportgen.inputs.shapes.counts.MOST_REPEATED", 0)
    monkeypatch.setattr("reportgen.inputs.shapes.counts._MOST_COPIES_IN_ALL", 0)


def test_a_long_table_is_not_copied():
    rows, times = repeats_of(column_of(np.full(60_000, 50), "n"))
    assert len(rows) == 60_000 and times.sum() == 3_000_000


def _counts_that_follow_the_values():
    values = np.random.default_rng(0).normal(size=60_000)
    return values, np.where(values > 1, 1.0, np.where(values > -1, 5.0, 40.0))


def _one_row_that_decides():
    return np.r_[1.0, np.zeros(59_999)], np.r_[300.0, np.full(59_999, 1000.0)]


def _four_rows():
    return np.array([0.0, 1, 2, 9]), np.array([1e6, 3e4, 5e3, 800])


@pytest.mark.parametrize("table", [_counts_that_follow_the_values, _one_row_that_decides, _four_rows])
def test_the_resamples_of_a_mean_have_its_standard_error_and_little_skew(table):
    values, times = table()
    design = make_design(len(values), weight=times, times=times)
    (draws,) = Bootstrap(design, Plan(jobs=1)).run([Mean(values, design.weight)])
    by_theory = np.sqrt(np.cov(values, fweights=times.astype(int)) / times.sum())
    assert draws.replicates.std() == pytest.approx(by_theory, rel=0.08)
    assert abs(skew(draws.replicates)) < 0.45  # a row that is dealt in one hand would give 1


def test_clusters_of_one_counted_row_each_stay_clusters():
    design = make_design(3, cluster=np.array([0, 1, 2]), times=np.array([50.0, 1, 70]))
    assert design.independent_units == 3 and design.take(np.array([0, 2])).independent_units == 2


def test_quantiles_and_ranks_are_those_of_the_repeated_values():
    rng = np.random.default_rng(1)
    values, times = rng.normal(size=6000).round(2), rng.integers(1, 9, 6000)
    repeated, shares, cuts = values.repeat(times), np.linspace(0, 1, 23), np.array([-9, -0.5, 0, 0.125, 9])
    assert exact_quantiles(values, shares, times * 1.0) == pytest.approx(np.quantile(repeated, shares))
    assert count_below(values, cuts, times * 1.0).tolist() == [(repeated < cut).sum() for cut in cuts]


@pytest.mark.parametrize("edges", [0, 9, 255, 256])
def test_numbers_fall_into_the_bins_that_a_search_finds(edges):
    numbers = np.r_[np.random.default_rng(2).integers(-5, 300, 70_000), np.inf, -np.inf]
    assert np.array_equal(edges_reached(numbers, range(edges)), np.digitize(numbers, range(edges)))


def test_slices_ranges_and_periods_follow_the_counts(without_copies):
    rng = np.random.default_rng(3)
    age, p = rng.exponential(8, 3000).round(0) * 2.5, expit(rng.normal(size=3000)).round(1)
    table = pd.DataFrame({"y": 1 * (rng.random(3000) < p), "p": p, "age": age, "ward": "main"})
    table["day"] = rng.geometric(0.25, 3000)
    table.loc[:11] = [1, 0.5, 20.0, "annex", 1]  # twelve equal rows, which are one when counted
    options = {"score": "p", "by": ["ward", "age"], "time": "day", "cluster": "none", "resamples": 100}
    rows = audit(table, "y", metric="brier", **options)
    counted = audit(table.value_counts().reset_index(name="n"), "y", count="n", metric="brier", **options)
    slices = [{one.slice.value: one.n for one in side.estimates if one.slice} for side in (rows, counted)]
    assert slices[0] == slices[1] and slices[1]["annex"] == 12
    periods = [[(one.label, one.n) for one in side.timeline.periods] for side in (rows, counted)]
    assert periods[0] == periods[1]

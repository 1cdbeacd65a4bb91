"""A median, a percentile or a maximum is some row's own error, which no result may hold."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import max_error, mean_absolute_error, median_absolute_error

import reportgen
from reportgen.stats.resampling.custom import Custom
from tests.support.audits import audit

CASES = Path(__file__).parents[1] / "cases/verdicts"


def ninetieth(truth, pred):
    return np.quantile(np.abs(truth - pred), 0.9, method="inverted_cdf")


def median_relative(truth, pred):
    return np.median(np.abs(pred / truth - 1))


def share_within_one(truth, pred):
    return np.mean(np.abs(truth - pred) <= 1)


def figures_in(node, path=""):
    if isinstance(node, dict | list):
        for key, item in node.items() if isinstance(node, dict) else enumerate(node):
            yield from figures_in(item, f"{path}.{key}")
    elif isinstance(node, float):
        yield path, node


def places_of(own, result):
    """Return the paths in the result at which one of these numbers stands."""
    figures = figures_in(result.model_dump(mode="json"))
    return [path for path, figure in figures if np.isclose(abs(figure), own, rtol=1e-11, atol=0).any()]


def test_three_clusters_do_not_stretch_a_median_to_the_largest_error():
    table = pd.read_csv(CASES / "three_sites.csv")
    result = audit(table, "y", pred="p", cluster="site", metric="median_absolute_error")
    assert places_of((table.y - table.p).abs(), result) == []
    median = result.estimates[0]
    assert median.ends is None and "most extreme rows" in median.reason
    assert median.value == pytest.approx(median_absolute_error(table.y, table.p), rel=0.01)


@pytest.mark.parametrize("method", ["auto", "percentile"])
@pytest.mark.parametrize("metric", ["median_absolute_error", ninetieth, max_error])
def test_no_figure_is_a_rows_own_error(metric, method):
    rng = np.random.default_rng(0)
    truth = rng.lognormal(11, 0.5, 165)
    table = pd.DataFrame(
        {"y": truth, "team": np.repeat(list("abcd"), [11, 33, 60, 61]), "day": np.arange(165)}
    )
    table = table.assign(new=truth + rng.normal(0, 9000, 165), old=truth + rng.normal(0, 12000, 165))
    metric = metric if isinstance(metric, str) else reportgen.Metric(metric, better="lower", needs="numbers")
    result = audit(table, "y", pred=["new", "old"], by="team", time="day", metric=metric, method=method)
    own = np.abs(np.r_[truth, truth - table.new, truth - table.old, truth - np.median(truth)])
    assert places_of(own[own > 0], result) == []


def test_rounding_costs_little_and_never_shortens_an_interval():
    truth, pred = np.random.default_rng(1).normal(size=(2, 301))
    metric = reportgen.Metric(ninetieth, better="lower", needs="numbers")
    full = reportgen.interval(metric, truth, pred, resamples=400)
    stored = audit(truth=truth, pred=pred, metric=metric, resamples=400).estimates[0]
    width = full.high - full.low
    assert full.value == ninetieth(truth, pred) != stored.value
    assert stored.value == pytest.approx(full.value, abs=width / 30)
    assert (
        full.low - width / 15 < stored.low <= full.low and full.high <= stored.high < full.high + width / 15
    )


@pytest.mark.parametrize("decimals", [1, 9])
@pytest.mark.parametrize(
    ("function", "is_order_statistic"),
    [
        (max_error, True),
        (median_absolute_error, True),
        (median_relative, True),
        (ninetieth, True),
        (mean_absolute_error, False),
        (share_within_one, False),
    ],
)
def test_only_order_statistics_of_the_user_are_rounded(function, is_order_statistic, decimals):
    truth, pred = np.random.default_rng(2).normal(50, 4, (2, 101)).round(decimals)
    statistic = Custom(function, [truth, pred], None)
    assert statistic.is_value_of_a_row(statistic.value) == is_order_statistic


@pytest.mark.parametrize("options", [{"fold": "fold"}, {"by": "team"}, {"by": "team", "weight": "weight"}])
def test_folds_and_the_expected_score_of_a_slice_are_no_rows_error(options):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"y": rng.lognormal(11, 0.5, 1155), "team": np.repeat(list("abc"), [22, 500, 633])})
    table = table.assign(
        p=table.y + rng.normal(0, 9000, 1155), fold=table.index % 5, weight=1 + table.index % 2
    )
    result = audit(table, "y", pred="p", metric="median_absolute_error", **options)
    assert places_of((table.y - table.p).abs(), result) == []

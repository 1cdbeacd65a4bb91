import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm, poisson
from sklearn.metrics import mean_absolute_error, mean_pinball_loss

import reportgen
from tests.support.commands import ROOT

pytestmark = pytest.mark.usefixtures("folder")
LEVELS = {0.1: "low", 0.5: "mid", 0.9: "high"}


def forecasts(rows=1500, stated=1.0, seed=0):
    rng = np.random.default_rng(seed)
    centre = rng.normal(20, 5, rows)
    table = pd.DataFrame({"y": centre + rng.normal(size=rows), "shop": rng.choice(list("abcdef"), rows)})
    return table.assign(**{name: centre + stated * norm.ppf(level) for level, name in LEVELS.items()})


def finding(report, code):
    return next((one for one in report.findings if one.code == code), None)


def test_values_equal_scikit_learns():
    table = forecasts().assign(w=lambda t: 1 + t.index % 3)
    report = reportgen.audit(table, "y", quantile=["90%=high", "0.1=low", "0.5=mid"], weight="w")
    losses = [
        mean_pinball_loss(table.y, table[name], alpha=level, sample_weight=table.w)
        for level, name in LEVELS.items()
    ]
    assert report.estimate("pinball").value == pytest.approx(np.mean(losses))
    assert report.estimate("mae").value == pytest.approx(
        mean_absolute_error(table.y, table.mid, sample_weight=table.w)
    )
    assert report.estimate("coverage").value == pytest.approx(
        np.average(table.y.between(table.low, table.high), weights=table.w)
    )
    assert report.estimate("interval_width").value == pytest.approx(2 * norm.ppf(0.9))
    assert not [one for one in report.findings if one.severity != "note"]
    assert reportgen.interval("pinball", table.y, {0.9: table.high}, weight=table.w).value == pytest.approx(
        losses[2]
    )


def test_a_long_table_of_levels(case):
    line = "forecast.csv --id location,target_end_date --truth observation --quantile output_type_id=value"
    result = case(f"{line} --truth-from {ROOT / 'tests/cases/tables/observed.csv'}").result
    assert result.estimate("mae").value == pytest.approx(19.75) and result.data.levels == [0.1, 0.5, 0.9]


def test_narrow_ranges_are_found_overall_and_in_one_slice():
    assert finding(reportgen.audit(forecasts(stated=0.8), "y", quantile=LEVELS), "undercovering-range")
    table = forecasts(stated=1.15)
    table.loc[table.shop == "c", ["low", "high"]] = forecasts(stated=0.5)
    found = finding(reportgen.audit(table, "y", quantile=LEVELS, by="shop"), "undercovering-range")
    assert [part.value for part in found.slices] == ["c"]


@pytest.mark.parametrize("levels", [(0.1, 0.9), (0.1,), (0.9,)])
def test_exact_quantiles_of_counts_are_no_fault(levels):
    rng = np.random.default_rng(0)
    rate = rng.gamma(2, 1, 3000)
    report = reportgen.audit(
        truth=rng.poisson(rate), quantile={level: poisson.ppf(level, rate) for level in levels}
    )
    assert not finding(report, "undercovering-range")
    assert "mae" not in [info.name for info in report.metrics]


def test_crossing_is_counted_and_swapped_columns_are_refused():
    table = forecasts()
    table.loc[:149, "mid"] = table.high + 1
    assert reportgen.audit(table, "y", quantile=LEVELS).result.ranges.crossing.value == pytest.approx(0.1)
    with pytest.raises(reportgen.InputError, match="which column goes with which level"):
        reportgen.audit(table, "y", quantile={0.1: "high", 0.9: "low"})


@pytest.mark.parametrize("series", [{"cluster": "shop"}, {"by": "shop"}, {"id": "shop,week"}, {}])
def test_an_old_mean_loses_to_the_previous_value(series):
    rng = np.random.default_rng(0)
    sales = rng.normal(size=(12, 60)).cumsum(axis=1) + 20 * np.arange(12)[:, None]
    table = pd.DataFrame(
        {"shop": np.repeat(list("abcdefghijkl"), 60), "week": np.tile(np.arange(60), 12), "y": sales.ravel()}
    )
    table["old"] = table.groupby("shop").y.transform("mean")
    report = reportgen.audit(table.sample(frac=1, random_state=0), "y", pred="old", time="week", **series)
    assert report.result.last_value.naive == pytest.approx(np.abs(np.diff(sales)).mean())
    assert "previous value" in finding(report, "no-better-than-baseline").message
    assert "better than the baseline" not in str(report)


def test_one_copied_row_does_not_hide_the_previous_value():
    table = pd.DataFrame(
        {"y": np.random.default_rng(0).normal(size=200).cumsum(), "week": range(200), "old": 0.5}
    )
    assert (
        reportgen.audit(
            pd.concat([table, table[:1]], ignore_index=True), "y", pred="old", time="week"
        ).result.last_value.outcome
        == "worse"
    )

"""Quantiles that cross, that are infinite, or that lie at the levels 0 and 1."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mean_pinball_loss

import reportgen
from tests.ranges.test_quantiles import LEVELS, finding, forecasts
from tests.support.commands import ROOT

pytestmark = [pytest.mark.usefixtures("folder"), pytest.mark.filterwarnings("error::RuntimeWarning")]
TABLES = ROOT / "tests/cases/tables"
INFINITE = "infinite_bounds.csv --truth y --quantile 0.05=low --quantile 0.95=high"


def test_the_levels_0_and_1(case):
    result = case(
        "quantile_levels_0_1.csv --truth observed --quantile quantile_level=predicted --id unit"
    ).result
    by_level = pd.read_csv(TABLES / "quantile_levels_0_1.csv").groupby("quantile_level")
    losses = [mean_pinball_loss(rows.observed, rows.predicted, alpha=level) for level, rows in by_level]
    assert result.estimate("pinball").value == pytest.approx(np.mean(losses))


def test_a_range_from_0_to_1_that_misses_is_found():
    report = reportgen.audit(forecasts(300), "y", quantile={0: "low", 1: "high"}, resamples=200)
    assert finding(report, "undercovering-range")


def test_infinite_ends_at_the_levels_0_and_1_cost_nothing():
    table = forecasts(300).assign(least=-np.inf, most=np.inf)
    report = reportgen.audit(table, "y", quantile={0: "least", 0.5: "mid", 1: "most"}, resamples=200)
    assert report.estimate("pinball").value == pytest.approx(mean_pinball_loss(table.y, table.mid) / 3)
    assert not finding(report, "unbounded-range")


def test_infinite_bounds_hold_the_truth_and_fail_a_bound_on_the_width(case):
    done = case(f"{INFINITE} --require interval_width<=20 --require pinball<=100 --require coverage>=0.8")
    table = pd.read_csv(TABLES / "infinite_bounds.csv")
    assert done.result.estimate("coverage").value == pytest.approx(
        table.y.between(table.low, table.high).mean()
    )
    assert [one.verdict for one in done.result.requirements] == ["fail", "fail", "pass"]
    assert done.result.estimate("interval_width").is_infinite
    assert "12%" in finding(done.result, "unbounded-range").message
    assert "Infinity" not in Path("r.json").read_text(encoding="utf-8")
    assert "Interval width infinite" in " ".join(done.out.split())


@pytest.mark.parametrize(
    "options",
    [
        {"weight": "n"},
        {"count": "n"},
        {"cluster": "group"},
        {"time": "day"},
        {"search": "n"},
        {"history": "runs"},
    ],
)
def test_infinite_bounds_beside_other_options(options):
    table = forecasts(300).assign(n=lambda t: 1 + t.index % 3, group=lambda t: t.index // 5, day=range(300))
    table["open"] = table.high.mask(table.shop == "c", np.inf)
    models = {"open": LEVELS | {0.9: "open"}, "closed": LEVELS}
    for rows in (table[:200], table[100:]) if "history" in options else (table,):
        report = reportgen.audit(
            rows,
            "y",
            quantile=models,
            by="shop",
            require="interval_width<=9 in every slice",
            resamples=200,
            **options,
        )
    assert report.verdict == "fail"
    assert report.estimate("pinball", "open").is_infinite and report.estimate("pinball", "closed").value > 0
    report.save("report.html")
    assert "average width is infinite" in Path("report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("column", "cell"), [("mid", np.inf), ("low", np.inf), ("high", -np.inf), ("y", np.inf)]
)
def test_other_infinities_are_refused(column, cell):
    table = forecasts(50)
    table.loc[3, column] = cell
    with pytest.raises(reportgen.InputError, match="not a finite number"):
        reportgen.audit(table, "y", quantile=LEVELS)


def test_crossed_quantiles_are_to_be_sorted_and_not_widened(case):
    options = "--quantile 0.05=net-lo-90 --quantile 0.5=net-median --quantile 0.95=net-hi-90"
    result = case(f"crossed_quantiles.csv --truth y {options}").result
    table = pd.read_csv(TABLES / "crossed_quantiles.csv")
    quantiles = table.drop(columns="y")
    held = table.y.between(quantiles.min(axis=1), quantiles.max(axis=1)).mean()
    assert result.ranges.ranges[0].when_sorted.value == pytest.approx(held)
    found = finding(result, "undercovering-range")
    assert "83%" in found.message and "92" in found.message and "surer" not in found.message
    assert "Sort" in found.advice and "Widen" not in found.advice


def test_ranges_that_are_still_narrow_when_sorted_are_also_to_be_widened():
    table = forecasts(600, stated=0.5)
    table.loc[:99, ["mid", "high"]] = table.loc[:99, ["high", "mid"]].to_numpy()
    advice = finding(
        reportgen.audit(table, "y", quantile=LEVELS, resamples=200), "undercovering-range"
    ).advice
    assert "Sort" in advice and "Widen" in advice


def test_an_id_with_two_truths_and_no_prediction(case):
    truths = TABLES / "truth_with_unused_conflict.csv"
    result = case(f"predictions_subset.csv --truth-from {truths} --id key --truth value --pred value").result
    both = pd.read_csv(TABLES / "predictions_subset.csv").merge(pd.read_csv(truths), on="key")
    assert result.estimate("rmse").value == pytest.approx(((both.value_x - both.value_y) ** 2).mean() ** 0.5)

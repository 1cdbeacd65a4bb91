"""Under --fold, slices and the lead over the baseline are widened by the rule of the overall score."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from tests.support.audits import audit


def predictions(spread_of_folds):
    """Returns five folds of 200 rows, whose errors grow by `spread_of_folds` from one to the next."""
    rng = np.random.default_rng(0)
    fold, y = np.arange(1000) % 5, rng.normal(0, 3, 1000)
    p = y + rng.normal(size=1000) * (1 + spread_of_folds * fold)
    site = np.where(np.arange(1000) < 950, "large", "small")
    return pd.DataFrame({"y": y, "p": p, "copy": p, "fold": fold, "everyone": "all", "site": site})


def in_slice(result, value, model="new"):
    return next(e for e in result.estimates if e.slice and (e.slice.value, e.model) == (value, model))


def corrected_margin(losses, fold):
    """Returns z times Nadeau and Bengio's standard error for five folds."""
    return norm.ppf(0.975) * losses.groupby(fold).mean().std() * np.sqrt(1 / 5 + 1 / 4)


def test_a_slice_of_all_rows_is_no_surer_than_the_overall_score():
    result = audit(predictions(0.5), "y", pred={"new": "p"}, fold="fold", by="everyone", metric="mae")
    assert in_slice(result, "all").ends == pytest.approx(result.estimate("mae").ends)


@pytest.mark.parametrize("model", ["new", "old"])
def test_a_slice_has_the_floor_of_its_own_folds_unless_they_are_small(model):
    table, options = predictions(0.5), {"pred": {"new": "p", "old": "copy"}, "by": "site", "metric": "mae"}
    result, of_rows = audit(table, "y", fold="fold", **options), audit(table, "y", **options)
    large, rows = in_slice(result, "large", model), table[:950]
    margin = corrected_margin((rows.y - rows.p).abs(), rows.fold)
    assert large.ends == pytest.approx((large.value - margin, large.value + margin))
    small, plain = in_slice(result, "small", model), in_slice(of_rows, "small", model)
    assert small.high - small.low == pytest.approx(1.25 * (plain.high - plain.low))


@pytest.mark.parametrize("spread_of_folds", [0, 0.5])
def test_the_lead_over_the_baseline_is_widened(spread_of_folds):
    table = predictions(spread_of_folds)
    lead = audit(table, "y", pred="p", fold="fold", metric="mae").baselines[0].lead
    plain = audit(table, "y", pred="p", metric="mae").baselines[0].lead
    floor = corrected_margin((table.y - table.p).abs() - (table.y - table.y.median()).abs(), table.fold)
    assert lead.high - lead.value == pytest.approx(max(1.25 * (plain.high - plain.value), floor), rel=0.01)

"""Estimates at a horizon, against scikit-survival, lifelines and counts of pairs."""

import numpy as np
import pytest

from tests.follow_up.patients import audit, patients

TABLE = patients()


@pytest.fixture(scope="module")
def report():
    return audit(TABLE, by="site", metric=["roc_auc", "c_index", "brier", "oe_ratio", "selection_rate"])


@pytest.mark.slow
@pytest.mark.parametrize("site", [None, "north"])
def test_the_scores_are_scikit_survivals_also_within_a_slice(report, site):
    metrics = pytest.importorskip("sksurv.metrics")
    from sksurv.nonparametric import kaplan_meier_estimator
    from sksurv.util import Surv

    table = TABLE if site is None else TABLE[TABLE["site"] == site]
    seen, years, risk = table["status"] == 1, table["years"], table["risk"]
    outcomes = Surv.from_arrays(seen, years)
    times, survival = kaplan_meier_estimator(seen, years)
    assert {
        e.metric: e.value for e in report.estimates if (e.slice and e.slice.value) == site
    } == pytest.approx(
        {
            "roc_auc": metrics.cumulative_dynamic_auc(outcomes, outcomes, risk, [5])[0][0],
            "c_index": metrics.concordance_index_censored(seen & (years <= 5), years, risk)[0],
            "brier": metrics.brier_score(outcomes, outcomes, 1 - risk, [5])[1][0],
            "oe_ratio": (1 - survival[times <= 5][-1]) / risk.mean(),
            "selection_rate": np.mean(risk >= 0.5),
        }
    )

"""Scores and charts where the outcome is rare, and the model flags few rows or none."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import precision_score

import reportgen
from reportgen.render.formats.files import render
from reportgen.result.base import Interval
from reportgen.result.digits import beside

QUICK = {"resamples": 200, "jobs": 1, "quiet": True}


def risks(spread):
    rng = np.random.default_rng(0)
    risk = expit(rng.normal(-6, spread, 8000))
    return rng.random(8000) < risk, risk


def test_a_rivals_precision_keeps_its_decimals_when_the_model_flags_nothing():
    truth, risk = risks(2.5)
    scores = {"cautious": risk.clip(max=0.49), "rival": risk}
    report = reportgen.audit(truth=truth, score=scores, metric=["roc_auc", "precision"], **QUICK)
    precision = f"{precision_score(truth, risk >= 0.5):.2f}"
    assert f"rival {precision}" in str(report)
    assert f"| {precision} |" in render(report.result, ".md").decode()
    assert f'"rival">{precision}<' in render(report.result, ".html", summary=True).decode()


@pytest.mark.parametrize(("value", "text"), [(12.3, "12"), (0.4, "0.40"), (4321.0, "4,300")])
def test_a_wide_interval_does_not_round_a_small_neighbour_away(value, text):
    assert beside(value, Interval(value=5000, low=4000, high=6000)) == text


@pytest.mark.parametrize("spread", [2.0, 2.6, 3.5])
def test_low_risks_are_drawn_where_they_lie(spread):
    """From the first spread to the last, the share of events with high risks passes a half."""
    truth, risk = risks(spread)
    report = reportgen.audit(truth=truth, score=risk, **QUICK)
    (ax,) = report.figure("scores_by_outcome").axes
    heights, edges, _baseline = ax.patches[1].get_data()
    shares = -heights * np.diff(np.log10(edges))
    assert ax.get_xscale() == "log" and shares.max() < 0.15
    assert np.cumsum(shares)[:-1] == pytest.approx([np.mean(risk[~truth] < edge) for edge in edges[1:-1]])

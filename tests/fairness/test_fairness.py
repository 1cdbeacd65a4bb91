"""Gaps between protected groups, and the requirements on them."""

import numpy as np
import pandas as pd
import pytest

import reportgen
from benchmarks.groups import decided
from reportgen.render.formats.files import render
from tests.support.audits import audit, calibrated, check

TRUTH, SCORE = calibrated(1500)
TABLE = pd.DataFrame({"y": TRUTH, "p": SCORE, "sex": np.resize(["F", "M", "M"], 1500)})
FAIR = {"score": "p", "protected": "sex", "favourable": "flagged"}


def test_a_gap_has_newcombes_published_interval():
    """56 of 70 against 48 of 80 (Newcombe 1998, example a, method 10)."""
    pred = np.r_[np.arange(70) < 56, np.arange(80) < 48, np.zeros(40)].astype(int)
    group = np.r_[["a"] * 70, ["b"] * 80, ["a", "b"] * 20]
    result = audit(
        truth=1 * (np.arange(190) < 150), pred=pred, protected=group, favourable="flagged", cluster="none"
    )
    gap = next(one for one in result.fairness if one.measure == "recall_gap")
    assert (gap.against, gap.value, *gap.ends) == (
        "b",
        *(pytest.approx(x, abs=1e-4) for x in (0.2, 0.0524, 0.3339)),
    )


@pytest.mark.slow
def test_the_intervals_hold_together_and_the_cheapest_cost_is_not_flattered():
    runs = pd.DataFrame([decided(np.random.default_rng(seed), 300, 3) for seed in range(60)]).mean()
    assert runs.filter(regex="ratio|gap|covers").min() >= 0.88 and runs["warns"] <= 0.1
    assert runs["apparent"] < 0.96 and runs["corrected"] == pytest.approx(1, abs=0.04)


@pytest.mark.parametrize(
    ("rule", "verdict"),
    [
        ("oe_ratio between 0.8 and 1.25", "pass"),
        ("oe ratio is between 80% and 125% in every slice", "pass"),
        ("oe_ratio between 0.99 and 1.25", "inconclusive"),
        ("oe_ratio between 0.5 and 0.9", "fail"),
        ("selection_ratio >= 0.7", "pass"),
        ("selection_ratio >= 1.3", "fail"),
        ("recall_gap between -0.02 and 0.02", "inconclusive"),
    ],
)
def test_requirements(rule, verdict):
    assert audit(TABLE, "y", **FAIR, require=rule).verdict == verdict


def test_a_group_too_small_to_measure_is_no_pass():
    table = TABLE.assign(sex=["X"] * 4 + list(TABLE["sex"][4:]))
    result = audit(table, "y", **FAIR, require="selection_ratio >= 0.8")
    assert result.verdict == "inconclusive" and check(result, "group-disparity").status == "undecided"
    assert {one.group for one in result.fairness} == {"F"}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"protected": "sex"}, "needs favourable"),
        ({"favourable": "flagged"}, "names the column"),
        (FAIR | {"protected": "sex=W"}, "no group 'W'"),
        ({"require": "selection_ratio >= 0.8"}, "compares groups"),
        (FAIR | {"require": "recall_gap <= 0.1"}, "between -0.1 and 0.1"),
        ({"require": "oe_ratio between 1.2 and 0.8"}, "lower bound first"),
        ({"cost": "fn=5"}, "false alarm"),
        ({"cost": "fn=0,fp=1"}, "must cost more"),
        ({"cost": "fn=5,000,fp=1"}, "no commas"),
        ({"metric": "cost"}, "cost of each mistake"),
    ],
)
def test_mistakes_are_named(options, words):
    with pytest.raises(reportgen.InputError, match=words):
        audit(TABLE, "y", **{"score": "p"} | options)


def test_only_an_audit_of_protected_groups_speaks_of_fairness():
    plain, fair = (
        render(audit(TABLE, "y", **o), ".html").decode() for o in ({"score": "p", "by": "sex"}, FAIR)
    )
    assert "Fairness was not assessed" in plain and "Fairness was not assessed" not in fair
    assert "Selection ratio" in fair


def test_the_four_fifths_rule_fails_when_the_largest_group_loses():
    table = TABLE.assign(p=SCORE * np.where(TABLE["sex"] == "M", 0.7, 1))
    assert audit(table, "y", **FAIR, require="selection_ratio >= 0.8").verdict == "fail"


def test_a_group_without_weight_is_no_pass():
    table = TABLE.assign(sex=["X"] * 60 + list(TABLE["sex"][60:]), w=1.0 * (np.arange(1500) >= 60))
    assert audit(table, "y", **FAIR, weight="w", require="selection_ratio >= 0.7").verdict == "inconclusive"


def test_the_reference_group_is_the_largest_by_its_counts():
    counted = pd.DataFrame(
        {
            "y": [0, 1, 0, 1, 0, 1],
            "p": [0, 1, 1, 0, 0, 1],
            "sex": ["f"] * 4 + ["m"] * 2,
            "n": [100_000] * 4 + [900_000] * 2,
        }
    )
    report = reportgen.audit(counted, "y", pred="p", count="n", protected="sex", favourable="flagged")
    assert report.protected[0].reference == "m"


@pytest.mark.parametrize("metric", [None, "gini"])
def test_a_default_threshold_that_flags_nobody_earns_no_pass(metric):
    rng = np.random.default_rng(0)
    group = np.resize(["a", "b"], 2000)
    risk = rng.uniform(0, np.where(group == "a", 0.1, 0.4))
    table = pd.DataFrame({"y": rng.random(2000) < risk, "p": risk, "group": group})
    options = {"score": "p", "protected": "group", "favourable": "unflagged", "metric": metric}
    rules = ["selection_ratio >= 0.8", "no group-disparity"]
    idle = reportgen.audit(table, "y", require=rules, resamples=100, **options)
    assert [one.verdict for one in idle.requirements] == ["inconclusive"] * 2
    assert "Nobody chose a threshold" in idle.requirements[0].explanation
    for threshold, verdict in [(0.1, "fail"), (0.5, "pass")]:
        chosen = reportgen.audit(table, "y", require=rules[0], threshold=threshold, resamples=100, **options)
        assert chosen.verdict == verdict

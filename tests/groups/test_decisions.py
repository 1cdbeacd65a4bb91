import re

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ks_2samp, norm
from sklearn.metrics import precision_score, recall_score

import reportgen
from benchmarks.groups import decided
from reportgen.render.formats.files import render
from tests.analysis.audits import audit, calibrated, check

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


def test_the_intervals_hold_together_and_the_cheapest_cost_is_not_flattered():
    runs = pd.DataFrame([decided(np.random.default_rng(seed), 300, 3) for seed in range(60)]).mean()
    assert runs.filter(regex="ratio|gap|covers").min() >= 0.88 and runs["warns"] <= 0.1
    assert runs["apparent"] < 0.96 and runs["corrected"] == pytest.approx(1, abs=0.04)


def test_the_table_of_cut_offs_is_scikit_learns():
    record = audit(TABLE, "y", score="p", threshold=0.33, cost={"fn": 5, "fp": 1}).thresholds
    assert len(record.table) >= 6 and {0.33, record.best.threshold} <= {row.threshold for row in record.table}
    for row in record.table:
        flagged = row.threshold <= SCORE
        missed, false = np.mean(~flagged & (TRUTH == 1)), np.mean(flagged & (TRUTH == 0))
        benefit = TRUTH.mean() - missed - false * row.threshold / (1 - row.threshold)
        assert [
            part.value for part in (row.flagged, row.precision, row.recall, row.net_benefit, row.cost)
        ] == (
            pytest.approx(
                [
                    flagged.mean(),
                    precision_score(TRUTH, flagged),
                    recall_score(TRUTH, flagged),
                    benefit,
                    5 * missed + false,
                ]
            )
        )
    assert record.best.threshold == pytest.approx(1 / 6, abs=0.06) and record.best.saving.low > 0


def test_taking_up_the_cheapest_cut_off_is_noticed_as_tuning():
    order = np.argsort(SCORE)
    best = SCORE[order][np.cumsum(np.where(TRUTH[order], 5, -1)).argmin() + 1]
    tuned = audit(TABLE, "y", score="p", threshold=best, cost="fn=5,fp=1").tuned_threshold
    assert tuned.best_for == "cost" and tuned.optimism["cost"] > 0


def test_ks_is_scipys():
    expected = ks_2samp(SCORE[TRUTH == 1], SCORE[TRUTH == 0]).statistic
    assert reportgen.interval("ks", TRUTH, SCORE).value == pytest.approx(expected)


@pytest.mark.parametrize(("wins", "losses"), [(16, 2), (30, 18), (60, 50)])
def test_a_p_value_is_near_mcnemars(wins, losses):
    truth, place = np.arange(400) % 2, np.arange(400)
    models = {"new": truth ^ (place < losses), "old": truth ^ (place >= 400 - wins)}
    (found,) = audit(truth=truth, pred=models, metric="accuracy").comparisons
    assert norm.isf(found.p_value / 2) == pytest.approx((wins - losses) / np.sqrt(wins + losses), rel=0.1)


def test_p_values_agree_with_outcomes():
    rng = np.random.default_rng(0)
    rivals = {f"m{k}": (SCORE + rng.normal(0, 0.02 * k, 1500)).clip(0.01, 0.99) for k in range(7)}
    found = [c for c in audit(truth=TRUTH, score=rivals).comparisons if c.outcome]
    assert {(c.p_value < 0.05, c.outcome != "indistinguishable") for c in found} == {
        (True, True),
        (False, False),
    }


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


def test_quadratic_kappa_refuses_classes_without_an_order():
    grades = np.resize(["low", "medium", "high"], 60)
    with pytest.raises(reportgen.InputError, match="in order"):
        reportgen.interval("quadratic_kappa", grades, np.roll(grades, 1))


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


def test_the_cheapest_cut_off_is_never_dearer_than_flagging_all():
    best = audit(TABLE, "y", score="p", cost="fn=1000,fp=1").thresholds.best
    assert best.cost.value <= 1 - TRUTH.mean() + 1e-9


def test_the_cheapest_cut_off_of_points_is_given_as_points():
    table = TABLE.assign(p=(600 - 100 * SCORE).round())
    page = render(audit(table, "y", score="p", score_type="reversed", cost="fn=5,fp=1"), ".md").decode()
    assert re.search(r"threshold is about 5\d\d or less", page)

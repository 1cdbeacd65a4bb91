"""Every analysis allows for censoring, or says that it was skipped."""

import re

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

import reportgen
from tests.follow_up.patients import audit, patients
from tests.follow_up.planted_faults import a_horizon_that_few_reach

TABLE = patients(1000, longest=40)


def left_early(table, leaves):
    return table.assign(
        status=table["status"] * (table["years"] <= leaves), years=np.minimum(table["years"], leaves)
    )


UNEVEN = left_early(
    TABLE, np.where(TABLE["site"] == "south", np.random.default_rng(1).exponential(4, 1000), 99)
)


def test_a_site_with_shorter_follow_up_is_neither_weak_nor_unfairly_treated():
    table = UNEVEN.assign(grade=np.digitize(UNEVEN["risk"], [0.3, 0.5]))
    report = audit(
        table, protected="site=north", favourable="flagged", search="site", grade="grade", metric="recall"
    )
    assert not [finding.code for finding in report.findings if finding.severity != "note"]

    south = table.query("site == 'south'")
    rates = {disparity.measure: disparity.rate.value for disparity in report.fairness}
    assert rates["selection_ratio"] == pytest.approx(np.mean(south["risk"] >= 0.5))
    assert rates["recall_gap"] == pytest.approx(audit(south, metric="recall").estimate("recall").value)
    assert "censoring" in report.search.left_out["site"]
    assert [grade.predicted for grade in report.grades] == pytest.approx(
        table.groupby("grade")["risk"].mean().tolist()
    )


def test_a_horizon_that_few_reach_gives_no_pass():
    assert a_horizon_that_few_reach().verdict == "inconclusive"


def test_a_slice_that_nobody_follows_to_the_horizon_has_no_score_and_no_pass():
    table = left_early(TABLE, np.where(TABLE["site"] == "south", 2, 99))
    report = audit(
        table, by="site", metric="oe_ratio", require="oe_ratio between 0.1 and 9 in every slice of site"
    )
    (south,) = (e for e in report.estimates if e.slice and e.slice.value == "south")
    assert (south.value, south.reason) == (None, "no row is followed to the horizon")
    assert report.verdict == "inconclusive"


def test_shorter_follow_up_than_the_references_is_no_drop_and_no_drift():
    today = left_early(TABLE, np.random.default_rng(2).exponential(5, 1000))
    today["status"] = today["status"].mask(today.index % 50 == 0)  # these await their truth
    report = audit(today, reference=TABLE, metric=["brier", "oe_ratio", "c_index"])
    expected = {score.metric: score.value for score in report.expected}
    before = audit(TABLE, metric=["brier", "oe_ratio"])
    assert expected == pytest.approx(
        {name: before.estimate(name).value for name in ("brier", "oe_ratio")}, rel=0.03
    )
    assert not [finding.code for finding in report.findings if finding.severity != "note"]


def test_runs_with_another_horizon_are_not_alike():
    five, three = (audit(TABLE[:300], horizon=horizon, metric="brier").result for horizon in (5, 3))
    assert five.differences_from(three) == ["horizon"]


def test_a_censored_row_is_no_mistake():
    listed = reportgen.mistakes(UNEVEN, "status", score="risk", follow_up="years", horizon=5)
    assert set(listed.index) == set(UNEVEN.query("status == 1 or years >= 5").index)


@pytest.mark.filterwarnings("error")
def test_a_fitted_models_inputs_are_shuffled_among_the_known_outcomes():
    model = LogisticRegression().fit(TABLE[["risk"]], TABLE["years"] <= 5)
    report = audit(UNEVEN[:400], score=None, model=model, metric=["c_index", "roc_auc"])
    (importance,) = report.importance
    assert importance.metric == "roc_auc"
    assert importance.value == pytest.approx(report.estimate("roc_auc").value - 0.5, abs=0.03)


@pytest.mark.slow
def test_the_limits_say_what_is_assumed_of_the_outcomes(tmp_path):
    audit(TABLE[:200], follow_up=None, horizon=None, metric="brier").save(tmp_path / "final.html")
    assert "Every outcome is taken as final" in (tmp_path / "final.html").read_text(encoding="utf-8")


def test_chances_of_survival_in_place_of_risks_are_named_as_the_likely_mistake():
    report = audit(TABLE[:300].assign(risk=1 - TABLE["risk"]), metric="roc_auc")
    (finding,) = (finding for finding in report.findings if finding.code == "inverted-score")
    assert "1 minus the chance of survival" in finding.advice


@pytest.mark.slow
def test_the_report_gives_no_risk_for_a_slice_that_nobody_follows_to_the_horizon(tmp_path):
    table = left_early(TABLE, np.where(TABLE["site"] == "south", 2, 99))
    audit(table, by="site", metric="roc_auc").save(tmp_path / "audit.html")
    page = (tmp_path / "audit.html").read_text(encoding="utf-8")
    expected = f"{table['risk'][table['site'] == 'south'].mean():.0%}"
    assert re.search(rf"<td>n/a</td>\s*<td>{expected}</td>", page)
    assert "Sampling weights" not in page

import runpy
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import ks_2samp, norm

import reportgen
from tests.support.commands import ROOT, predictions

pytestmark = pytest.mark.usefixtures("folder")


def week(accuracy, *, rows=2000, seed=None, **options):
    """A stored run with exactly this accuracy. Runs with one seed have the same cases."""
    order = np.random.default_rng(round(accuracy * 1e4) if seed is None else seed).permutation(rows)
    truth = order % 2
    pred = np.where(order < round(accuracy * rows), truth, 1 - truth)
    options = {"metric": "accuracy", "history": "runs"} | options
    return reportgen.audit(truth=truth, pred=pred, **options)


def scored(table, truth="outcome", **options):
    return reportgen.audit(table, truth, **{"score": "risk", "resamples": 200, "history": "runs"} | options)


def severities(report):
    return {finding.code: finding.severity for finding in report.findings}


@pytest.mark.parametrize("earlier_confidence", [0.95, 0.8])
def test_a_change_has_the_interval_of_two_independent_proportions(earlier_confidence):
    assert week(0.9, confidence=earlier_confidence).since_last_run is None
    report = week(0.85)
    (change,) = report.since_last_run.changes
    arm = norm.ppf(0.975) * np.sqrt((0.9 * 0.1 + 0.85 * 0.15) / 2000)
    assert change.ends == pytest.approx((-0.05 - arm, -0.05 + arm), abs=0.0015)
    assert change.outcome == "worse" and report.since_last_run.new_findings == ["performance-drop"]
    assert "performance-drop" in severities(week(0.851))  # a drop does not become the new normal
    assert week(0.901).since_last_run.gone_findings == ["performance-drop"]


@pytest.mark.parametrize(("accuracy", "rows"), [(0.89, 2000), (0.95, 2000), (0.897, 200_000)])
def test_noise_a_rise_and_a_drop_too_small_to_matter_are_quiet(accuracy, rows):
    week(0.9, rows=rows)
    report = week(accuracy, rows=rows)
    assert "performance-drop" not in severities(report)
    assert (report.since_last_run.changes[0].outcome == "worse") == (rows > 2000)


def test_other_metrics_need_more_evidence_than_the_headline():
    week(0.9, metric=[])
    headline, *others = week(0.879, metric=[]).since_last_run.changes
    accuracy = next(change for change in others if change.metric == "accuracy")
    assert headline.outcome == "worse" and headline.family == 1
    assert accuracy.unadjusted[1] < 0 < accuracy.high and accuracy.family == len(others)


def test_running_again_does_not_clear_a_drop():
    week(0.9)
    week(0.85)
    for _ in range(2):
        again = week(0.85, require="no performance-drop")
        assert again.verdict == "fail" and severities(again)["stale-data"] == "warning"
        assert again.since_last_run.changes[0].before == pytest.approx(0.9)


def test_a_run_is_never_judged_against_itself():
    week(0.9)
    again = week(0.9, require="accuracy >= previous - 0.05")
    assert again.verdict == "inconclusive" and severities(again)["stale-data"] == "warning"


def test_non_inferiority_to_the_previous_run():
    rule = "accuracy >= previous - 0.03"
    verdicts = [week(accuracy, require=rule).verdict for accuracy in (0.9, 0.901, 0.88, 0.8)]
    assert verdicts == ["inconclusive", "pass", "inconclusive", "fail"]


def test_the_first_run_has_no_drop():
    assert week(0.9, require=["no performance-drop", "no stale-data"]).verdict == "pass"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"positive": 0}, "positive class"),
        ({"truth": "relapse"}, "truth was 'outcome'"),
        ({"weight": "old"}, "weight"),
    ],
)
def test_runs_that_measure_something_else_are_not_compared(options, words):
    scored(predictions(0))
    table = predictions(1).assign(relapse=lambda t: t.outcome)
    report = scored(table, require=["no performance-drop", "roc_auc >= previous - 0.5"], **options)
    assert words in report.since_last_run.incomparable and not report.since_last_run.changes
    assert [requirement.verdict for requirement in report.requirements] == ["inconclusive"] * 2


def test_another_model_is_compared_and_named():
    scored(predictions(rows=2000), model_version="1")
    report = scored(predictions(rows=2000), score="old", model_version="2")
    assert "performance-drop" in severities(report)
    assert "risk (version 1), against old (version 2)" in " ".join(report.since_last_run.notes)


def test_a_damaged_last_run_is_passed_over_and_named():
    week(0.9)
    Path("runs/000002-20260101T000000Z.json").write_text("{")
    since = week(0.85).since_last_run
    assert since.changes[0].before == pytest.approx(0.9) and "000002-" in since.notes[0]


@pytest.mark.parametrize("power", [1, 1.5])
def test_shifts_in_scores_and_prevalence(power):
    before, now = predictions(0, 3000), predictions(1, 3000)
    now["risk"] **= power
    scored(before)
    since = scored(now).since_last_run
    assert since.score_shift == pytest.approx(ks_2samp(before.risk, now.risk).statistic, abs=0.015)
    assert (since.score_shift > since.score_shift_floor) == (power != 1)
    assert since.prevalence_shift.value == pytest.approx(now.outcome.mean() - before.outcome.mean())


@pytest.mark.slow
def test_the_drop_in_week_nine_is_flagged_and_quiet_weeks_are_not():
    """Ten seeds, so the bounds allow for chance; `twelve_weeks.py --seeds` measures the rates."""
    caught, false_alarms = runpy.run_path(ROOT / "examples/scheduled/twelve_weeks.py")["alarm_rates"](10)
    assert caught >= 0.8 and false_alarms <= 0.08

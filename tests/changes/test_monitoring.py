"""What counts as a change in the model since an earlier run, and what does not."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

import reportgen
from tests.support.monitoring import alarms, applicants, history_page, run

pytestmark = pytest.mark.usefixtures("folder")

NO_DROP = "no performance-drop"


def test_a_shuffled_week_is_the_same_week():
    *_, last = (run(name, pred="pred", require=NO_DROP) for name in ("week1", "week2", "week2_shuffled"))
    assert last.verdict == "fail" and {"performance-drop", "stale-data"} <= alarms(last)


def test_riskier_applicants_are_not_a_worse_model():
    run("m1")
    report = run("m2_riskier", require=NO_DROP)
    brier = next(change for change in report.since_last_run.changes if change.metric == "brier")
    assert alarms(report) == {"population-shift"} and brier.outcome == "worse"
    assert brier.population + brier.model.value == pytest.approx(brier.value)
    assert brier.model.low < 0 < brier.model.high


def test_another_threshold_leaves_the_ranking_comparable():
    run("m1", threshold=0.2)
    report = run("m2_broken", threshold=0.21, require=NO_DROP)
    changes = {change.metric: change for change in report.since_last_run.changes}
    assert changes["roc_auc"].outcome == "worse" and "recall" not in changes
    assert report.verdict != "pass"


@pytest.mark.parametrize("how", ["history", "table", "result", "shuffled with ids"])
def test_runs_on_the_same_cases_are_paired(how):
    main, request = applicants(0), applicants(0, noise=0.55)
    options = {"id": "case"} if "ids" in how else {}
    main["case"] = request["case"] = np.arange(2000)
    both = reportgen.audit(main.assign(new=request.p), "y", score=["new", "p"]).result.comparisons[0]
    first = run(main, **options)
    first.save("main.json")
    if how in ("table", "result"):
        options = {"reference": main if how == "table" else "main.json", "history": None}
    report = run(
        request.sample(frac=1, random_state=0) if "ids" in how else request, require=NO_DROP, **options
    )
    since = report.since_reference or report.since_last_run
    assert since.is_paired and report.verdict == "fail"
    assert since.changes[0].high - since.changes[0].low == pytest.approx(both.high - both.low, rel=0.25)


def test_files_sorted_by_the_score_are_not_paired():
    def study(seed):
        return applicants(seed).groupby("y").head(300).sort_values(["y", "p"])

    run(study(0))
    assert not run(study(1)).since_last_run.is_paired


def test_a_new_version_moves_the_fixed_point():
    run(applicants(0), model_version="1")
    assert "performance-drop" in alarms(run(applicants(1, noise=2), model_version="2"))
    assert "performance-drop" not in alarms(run(applicants(2, noise=2), model_version="2"))


def test_a_version_that_comes_back_is_held_to_its_own_first_runs():
    run(applicants(0), model_version="1")
    run(applicants(1, noise=3), model_version="2")
    assert run(applicants(2, noise=2), model_version="1", require=NO_DROP).verdict == "fail"


def test_a_drop_that_easier_cases_hide_is_not_called_a_lower_score(command):
    def spread(seed, width, noise):
        rng = np.random.default_rng(seed)
        odds = rng.normal(0, width, 20_000)
        return pd.DataFrame({"y": rng.random(20_000) < expit(odds * noise), "p": expit(odds)})

    before, now = run(spread(0, 1.3, 1)), run(spread(1, 2.2, 0.65))
    assert now.score("roc_auc").value > before.score("roc_auc").value
    (drop,) = (finding for finding in now.findings if finding.code == "performance-drop")
    assert drop.message.startswith("Allowing for the change in the cases") and "It went from" in drop.message
    assert "Allowing for the change in the cases, it is worse." in history_page(command)


GATE = {"history": None, "require": ["roc_auc >= reference - 0.01", NO_DROP]}


def test_a_pull_request_that_changes_no_prediction_passes():
    assert run(applicants(0), reference=applicants(0), **GATE).verdict == "pass"


def test_recalibrating_on_a_fixed_test_set_is_no_change_of_the_cases():
    main = applicants(0)
    report = run(main.assign(p=main.p**2), reference=main, history=None)
    assert "population-shift" not in alarms(report)
    assert f"Reference {roc_auc_score(main.y, main.p):.3f}" in " ".join(str(report).split())


@pytest.mark.parametrize("is_same_test_set", [True, False])
def test_leaving_hard_cases_out_of_a_fixed_test_set_is_no_gain(is_same_test_set):
    main, today = (applicants(seed).assign(case=np.arange(2000)) for seed in (0, 1 - is_same_test_set))
    easy = today.drop(today[today.y == 1].nsmallest(30, "p").index)
    report = run(easy, reference=main, id="case", **GATE)
    assert ("lacks 30 rows" in (report.since_reference.incomparable or "")) == is_same_test_set
    assert report.verdict != "pass" or not is_same_test_set


def test_an_old_export_sent_again_is_stale():
    *_, last = (
        run(applicants(seed), period=f"2027-{month}", require="no stale-data")
        for month, seed in enumerate((0, 1, 0), 1)
    )
    assert last.verdict == "fail" and last.since_last_run.repeats_older == "2027-1"

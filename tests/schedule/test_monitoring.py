import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

import reportgen
from tests.entry_points.support import ROOT
from tests.render.reading import Page

pytestmark = pytest.mark.usefixtures("folder")
CASES = ROOT / "tests/cases/history"
NO_DROP = "no performance-drop"


def run(table, **options):
    table = CASES / f"{table}.csv" if isinstance(table, str) else table
    model = {} if "pred" in options else {"score": "p"}
    return reportgen.audit(table, "y", **{"history": "runs", "resamples": 500} | model | options)


def alarms(report):
    return {finding.code for finding in report.findings if finding.severity != "note"}


def history_page(command):
    assert command("history", "runs", "--out", "h.html").status == 0
    return Page(Path("h.html").read_text(encoding="utf-8")).text


def applicants(seed, rows=2000, shift=0.0, noise=0.0):
    rng = np.random.default_rng(seed)
    odds = rng.normal(-1.5 + shift, 1.3, rows)
    table = pd.DataFrame({"y": rng.random(rows) < expit(odds), "age": rng.normal(40, 10, rows)})
    shown = odds + noise * np.random.default_rng([seed, 1]).normal(size=rows)
    return table.assign(y=table.y.astype(int), p=expit(shown), plan=rng.choice(list("abc"), rows))


def test_a_shuffled_week_is_the_same_week():
    *_, last = (run(name, pred="pred", require=NO_DROP) for name in ("week1", "week2", "week2_shuffled"))
    assert last.verdict == "fail" and {"performance-drop", "stale-data"} <= alarms(last)


def test_a_damaged_only_run_is_no_first_run():
    run("week1", pred="pred")
    (stored,) = Path("runs").glob("*.json")
    stored.write_bytes(stored.read_bytes()[:500])
    assert run("week2", pred="pred", require=NO_DROP).verdict == "inconclusive"


def test_riskier_applicants_are_not_a_worse_model():
    run("m1")
    report = run("m2_riskier", require=NO_DROP)
    brier = next(change for change in report.since_last_run.changes if change.metric == "brier")
    assert alarms(report) == {"population-shift"} and brier.outcome == "worse"
    assert brier.population + brier.model.value == pytest.approx(brier.value)
    assert brier.model.low < 0 < brier.model.high


def test_psi_is_that_of_the_references_deciles():
    run("m1")
    report = run("m2_shifted", require="psi <= 0.25")
    before, now = (pd.read_csv(CASES / f"{name}.csv").p for name in ("m1", "m2_shifted"))
    edges = np.r_[-1, before.quantile(np.arange(1, 10) / 10), 2]
    a, b = (np.histogram(side, edges)[0] / 2000 for side in (before, now))
    (drift,) = report.drift
    assert (
        drift.psi == pytest.approx((b - a) @ np.log(b / a), abs=0.03) and drift.low < drift.psi < drift.high
    )
    assert report.verdict == "fail" and "population-shift" in alarms(report)


def test_another_threshold_leaves_the_ranking_comparable():
    run("m1", threshold=0.2)
    report = run("m2_broken", threshold=0.21, require=NO_DROP)
    changes = {change.metric: change for change in report.since_last_run.changes}
    assert changes["roc_auc"].outcome == "worse" and "recall" not in changes
    assert report.verdict != "pass"


@pytest.mark.parametrize("column", ["empty", "absent"])
def test_a_month_without_labels_has_an_estimate_and_no_pass(column):
    run("m1")
    table = pd.read_csv(CASES / "m2_nolabels.csv")
    report = run(table if column == "empty" else table[["p"]], require=["roc_auc >= 0.6", "psi <= 0.25"])
    assert [requirement.verdict for requirement in report.requirements] == ["inconclusive", "pass"]
    assert not report.result.estimates and 0.7 < report.expected[0].value < 0.82
    for name in ("a.html", "a.md", "a.json"):
        report.save(name)
    assert "an estimate, not a measurement" in Page(Path("a.html").read_text(encoding="utf-8")).text
    assert reportgen.load("a.json").result == report.result


def test_the_expected_score_follows_the_population():
    today = applicants(1, 20_000, shift=1.0)
    report = run(today.drop(columns="y"), reference=applicants(0, 20_000), history=None)
    expected = {one.metric: one for one in report.expected}
    real = {"roc_auc": roc_auc_score(today.y, today.p), "brier": ((today.y - today.p) ** 2).mean()}
    for name, value in real.items():
        assert expected[name].low < value < expected[name].high < expected[name].low + 0.04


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


@pytest.mark.parametrize("months", [(1, 2, 3, 2), (1, 3, 2), (3, 1, 2)])
def test_a_period_audited_before_the_one_before_it_is_named(command, monkeypatch, months):
    for day, month in enumerate(months):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", str(1_800_000_000 + 86_400 * day))
        run(applicants(day), period=f"2027-0{month}", require=NO_DROP)
    text = history_page(command)
    assert "Audit 2027-03 again" in text and "the run before" not in text and "Its verdict" not in text
    # January cannot be compared when March is stored first.
    assert f"3 runs since 2027-01: {2 if months[0] == 3 else 3} passed" in text
    run(applicants(months.index(3)), period="2027-03", require=NO_DROP)
    text = history_page(command)
    assert "again, so that" not in text and "not clearly different from the run before" in text


def test_watched_columns_come_in_order_of_their_move():
    today = applicants(1).assign(age=lambda t: t.age.mask(t.index % 5 == 0))
    today.loc[:599, "plan"] = "new"
    report = run(today, reference=applicants(0), watch="all", history=None)
    assert [one.column for one in report.drift] == ["plan", "age", "p"]
    assert report.drift[0].new_labels == ["new"] and "population-shift" in alarms(report)


@pytest.mark.parametrize("is_selective", [True, False])
def test_labels_that_come_first_for_some_rows_leave_a_drop_undecided(is_selective):
    run(applicants(0))
    today = applicants(1, 4000)
    waits = today.p > today.p.median() if is_selective else today.index % 2 == 0
    report = run(today.assign(y=today.y.mask(waits)), require=NO_DROP)
    assert ("pending-labels" in alarms(report)) == is_selective
    assert report.verdict == ("inconclusive" if is_selective else "pass")
    assert report.drift[0].psi < 0.03  # of all the predictions, not of the labelled ones


def test_periods_order_the_history_and_a_rerun_restates_one(command):
    run(applicants(0), period="2027-01")
    run(applicants(2), period="2027-03")
    assert run(applicants(1).drop(columns="y"), period="2027-02").since_last_run.name == "2027-01"
    assert run(applicants(1), period="2027-2").since_last_run.name == "2027-01"
    assert run(applicants(3), period="2027-04").since_last_run.name == "2027-03"
    assert len(list(Path("runs").glob("*.json"))) == 5
    text = history_page(command)
    assert "restated" in text.lower() and "2027-04" in text


@pytest.mark.parametrize("seconds_later", [0, 86_400])
def test_a_rerun_without_outcomes_does_not_displace_them(command, monkeypatch, seconds_later):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1800000000")
    run(applicants(0), period="2027-01")
    labelled = run(applicants(1), period="2027-02")
    monkeypatch.setenv("SOURCE_DATE_EPOCH", str(1_800_000_000 + seconds_later))
    run(applicants(1).drop(columns="y"), period="2027-02")
    assert "of 2027-02, scores" in history_page(command)
    (change, *_others) = run(applicants(2), period="2027-03").since_last_run.changes
    assert change.before == labelled.score(change.metric).value


def test_a_late_run_reads_its_own_periods_file(command):
    Path("data").mkdir()
    applicants(0, 300).to_csv("data/2026-W07.csv")
    Path("audit.toml").write_text(
        'period = "{date:%G-W%V}"\ndata = "data/{period}.csv"\ntruth = "y"\nscore = "p"'
    )
    assert "2026-W07.csv" in command("run", "--period", "2026-W07").out


def test_junit_has_a_test_for_each_requirement():
    rules = ["roc_auc >= 0.6", "roc_auc >= 0.95", "roc_auc >= previous - 0.1"]
    run(applicants(0), require=rules, title="<b>\x01&").save("a.xml")
    cases = ElementTree.parse("a.xml").findall(".//testcase")
    assert [case.get("name") for case in cases] == rules
    assert [[one.get("type") for one in case.findall("failure")] for case in cases] == [
        [],
        ["fail"],
        ["inconclusive"],
    ]


def test_a_history_of_the_first_release_goes_on():
    first = json.loads((ROOT / "tests/fixtures/result-v1.json").read_text(encoding="utf-8"))
    Path("runs").mkdir()
    Path("runs/000001-20260101T000000Z.json").write_text(json.dumps(first))
    truth, model = first["data"]["truth"], first["reviewed"]
    labels = np.array([one["label"] for one in first["data"]["classes"]])
    today = applicants(0).assign(**{truth: lambda t: labels[t.y]})
    report = reportgen.audit(today, truth, score={model: "p"}, positive=labels[1], history="runs")
    assert (
        report.since_last_run.changes
        and report.since_last_run.previous_created == first["provenance"]["created"]
    )


def test_declined_applicants_count_in_the_selection_ratio():
    table = applicants(0, 6000).assign(group=lambda t: np.where(t.index % 2, "a", "b"))
    table["p"] = np.where(table.group == "b", table.p**0.5, table.p)
    is_approved = table.p < 0.4
    table["y"] = table.y.where(is_approved)
    report = run(table, threshold=0.4, protected="group=a", favourable="unflagged", history=None)
    rates = is_approved.groupby(table.group).mean()
    ratios = [one for one in report.result.fairness if one.measure == "selection_ratio"]
    assert ratios[0].value == pytest.approx(rates["b"] / rates["a"])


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


@pytest.mark.parametrize("column", ["age", "plan"])
def test_a_watched_column_that_has_gone_is_a_shift(column):
    today = applicants(1).drop(columns=column)
    report = run(today, reference=applicants(0), watch="all", require="psi <= 0.25", history=None)
    assert report.verdict == "fail" and report.drift[0].column == column


def test_an_old_export_sent_again_is_stale():
    *_, last = (
        run(applicants(seed), period=f"2027-{month}", require="no stale-data")
        for month, seed in enumerate((0, 1, 0), 1)
    )
    assert last.verdict == "fail" and last.since_last_run.repeats_older == "2027-1"

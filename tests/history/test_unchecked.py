"""Monitoring gives the same verdict for the same facts, and never passes what it did not check."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.tree import DecisionTreeClassifier

import reportgen
from tests.support.commands import ROOT

pytestmark = pytest.mark.usefixtures("folder")
CASES = ROOT / "tests/cases/history"
NO_DROP = "no performance-drop"
NO_DRIFT = ["psi <= 0.25", "no population-shift", "no warnings"]


def run(table, **options):
    model = {} if options.keys() & {"pred", "estimator"} else {"score": "p"}
    quick = {"resamples": 200, "metric": "roc_auc", "waive": "few-resamples=For speed."}
    return reportgen.audit(table, "y", **quick | model | options)


def loans(seed, rows=2000, scale=1, noise=0):
    rng = np.random.default_rng(seed)
    odds = rng.normal(-1, 1.5, rows)
    return pd.DataFrame(
        {
            "y": (rng.random(rows) < expit(odds)).astype(int),
            "p": expit(odds + noise * rng.normal(size=rows)),
            "income": scale * rng.normal(50, 10, rows),
        }
    )


def verdicts(report):
    return [requirement.verdict for requirement in report.requirements]


def message(report, code):
    return next(finding.message for finding in report.findings if finding.code == code)


@pytest.mark.parametrize("kind", ["probability", "rank", "number"])
def test_counts_give_the_changes_and_the_drift_of_their_rows(monkeypatch, kind):
    monkeypatch.setattr("reportgen.inputs.shapes.counts.MOST_REPEATED", 1000)  # as for millions of rows

    def month(seed, noise):
        table = loans(seed, 20_000, noise=noise).round({"p": 2, "income": -1})
        return table.assign(y=table.y + 0.5) if kind == "number" else table

    options = (
        {"pred": "p", "metric": "rmse", "task": "regression"} if kind == "number" else {"score_type": kind}
    )
    options |= {"watch": "income", "require": NO_DROP, "cluster": "none"}
    months = month(0, 0), month(1, 2)
    rows = run(months[1], reference=months[0], **options)
    before, now = (table.value_counts().reset_index(name="n") for table in months)
    counted = run(now, reference=before, count="n", **options)
    assert rows.verdict == counted.verdict == "fail"
    (one,), (other,) = (report.since_reference.changes for report in (rows, counted))
    assert other.model.value == pytest.approx(one.model.value, rel=1e-6)
    assert [(d.bins, pytest.approx(d.psi)) for d in rows.drift] == [(d.bins, d.psi) for d in counted.drift]


def test_a_fall_that_lasts_is_no_pass_with_few_clusters():
    """The last run is as bad as today's, and that comparison used to answer for the first runs too."""
    for seed, noise in enumerate([0, 0, 0, 1.5, 1.5, 1.5]):
        table = loans(seed, 2800, noise=noise).assign(day=np.arange(2800) // 200)
        report = run(table, cluster="day", history="runs", require=NO_DROP)
        assert (report.verdict == "pass") == (not noise)


def test_other_metrics_do_not_stand_in_for_the_headline():
    run(loans(0), threshold=0.3, metric=["recall", "roc_auc"], history="runs")
    report = run(loans(1), threshold=0.9, metric=["recall", "roc_auc"], history="runs", require=NO_DROP)
    assert report.verdict == "inconclusive" and "could not be measured" in report.requirements[0].explanation


def test_a_column_is_watched_from_the_first_run_that_names_it():
    run(loans(0), history="runs")
    first, quiet, moved = (
        run(loans(seed, scale=scale), history="runs", watch="income", require=NO_DRIFT)
        for seed, scale in ((1, 1), (2, 1), (3, 1000))
    )
    assert verdicts(first) == ["inconclusive"] * 3 and "“income”" in first.requirements[0].explanation
    assert verdicts(quiet) == ["pass"] * 3 and verdicts(moved) == ["fail"] * 3


@pytest.mark.parametrize(("scale", "expected"), [(1, ["inconclusive", "pass"]), (1000, ["fail", "fail"])])
def test_a_new_version_has_its_columns_compared_with_the_last_run(scale, expected):
    options = {"history": "runs", "watch": "income", "require": NO_DRIFT[:2]}
    run(loans(0), model_version="1", **options)
    assert verdicts(run(loans(1, scale=scale), model_version="2", **options)) == expected
    assert verdicts(run(loans(2, scale=scale), model_version="2", **options)) == ["pass", "pass"]


def test_a_named_column_that_cannot_be_watched_is_no_pass():
    before, now = (loans(seed).assign(key=[f"{seed}-{row}" for row in range(2000)]) for seed in (0, 1))
    report = run(now, reference=before, watch="key", require=NO_DRIFT)
    assert verdicts(report) == ["inconclusive"] * 3 and "“key” is not watched" in str(report)
    assert run(now, reference=before, watch="all", require=NO_DRIFT[:2]).verdict == "pass"


@pytest.mark.parametrize("watch", ["patient_id", "all"])
def test_a_measurement_is_watched_whatever_it_is_called(watch):
    before, now = (loans(seed, scale=1 + seed).rename(columns={"income": "patient_id"}) for seed in (0, 1))
    assert run(now, reference=before, watch=watch, require="psi <= 0.25").verdict == "fail"


def test_the_first_run_passes_only_what_cannot_have_happened():
    rules = [NO_DROP, "no stale-data", "no population-shift", "psi <= 0.25", "roc_auc >= previous - 0.1"]
    report = run(loans(0), history="runs", require=rules)
    assert verdicts(report) == ["pass"] * 3 + ["inconclusive"] * 2
    assert "nothing was compared" in report.requirements[0].explanation


def test_the_verdict_of_a_first_run_says_that_no_change_was_checked_for():
    first, second = (run(loans(seed), history="runs", require=NO_DROP) for seed in (0, 1))
    assert first.verdict == second.verdict == "pass"
    assert ["No change was" in str(report) for report in (first, second)] == [True, False]


def test_without_outcomes_the_model_was_not_checked_for_faults():
    rules = ["no warnings", "no critical findings", NO_DROP, "no population-shift"]
    report = run(loans(1).drop(columns="y"), reference=loans(0), require=rules)
    assert verdicts(report) == ["inconclusive"] * 3 + ["pass"]


def test_a_damaged_last_run_cannot_show_that_the_data_are_new():
    run(loans(0), history="runs")
    next(Path("runs").glob("*.json")).write_text("{")
    rules = ["no stale-data", "no population-shift", "no warnings"]
    assert verdicts(run(loans(0), history="runs", require=rules)) == ["inconclusive"] * 3


@pytest.mark.parametrize("usual", [0, np.nan])
@pytest.mark.parametrize(("scale", "verdict"), [(1, "pass"), (100, "fail")])
def test_the_rare_values_of_a_sparse_column_are_compared(usual, scale, verdict):
    def with_fees(seed, scale):
        table = loans(seed, scale=scale)
        return table.assign(income=table.income.where(table.index % 50 == 0, usual))

    report = run(with_fees(1, scale), reference=with_fees(0, 1), watch="income", require=NO_DRIFT[:2])
    assert verdicts(report) == [verdict] * 2


def test_each_change_of_a_column_is_told_as_it_is():
    def shift(column):
        report = run(CASES / "drift_current.csv", reference=CASES / "drift_reference.csv", watch=column)
        return message(report, "population-shift")

    assert "where “fee” is not “0”" in shift("fee")
    assert "“new_field” was empty, and now holds numbers" in shift("new_field")


def test_a_constant_output_that_changes_is_a_shift():
    before, now = (loans(seed).assign(p=p) for seed, p in enumerate((0.25, 0.35)))
    assert run(now, reference=before, require="psi <= 0.25").verdict == "fail"


def test_bins_have_short_names():
    before, now = (
        loans(seed).assign(few=lambda t: t.index % 7 / 7, many=lambda t: t.index % 23 / 23) for seed in (0, 1)
    )
    report = run(now, reference=before, watch="few,many")
    assert max(len(word) for one in report.drift for name in one.bins for word in name.split()) <= 8


@pytest.mark.parametrize("is_rare_now", [True, False])
@pytest.mark.parametrize("rare", ["rare", None])
def test_no_share_of_one_row_is_given_or_follows_from_the_others(is_rare_now, rare):
    tables = [loans(k, 300).assign(diagnosis=[rare] * k + ["common"] * (300 - k)) for k in (90, 1)]
    for table in tables if is_rare_now else tables[::-1]:
        report = run(table, watch="diagnosis", history="runs", waive="broken-input=The ward has changed.")
    assert "fewer than ten" in message(report, "population-shift")
    for path in Path("runs").glob("*.json"):
        result = reportgen.load(path).result
        shares = [x for one in result.drift for x in one.before + one.now] + result.profile.watched[0].shares
        shares += [x for one in result.column_summaries for x in (one.gaps, *one.commonest.values())]
        assert not any(0 < (x or 0) < 10 / 300 or 290 / 300 < (x or 0) < 1 for x in shares)


@pytest.mark.parametrize("rows_of_an_id", [1, 5, 20])
def test_watching_all_stores_and_prints_no_id(command, rows_of_an_id):
    for seed in (0, 1):
        ids = [f"person{seed}x{row // rows_of_an_id}" for row in range(2000)]
        table = loans(seed).assign(Kunde=ids[:1] * 15 + ids[15:])
        report = run(table, watch="all", history="runs", out=["a.html", "a.md", "a.xml"], require=NO_DRIFT[0])
    assert command("history", "runs", "--out", "h.html").status == 0 and report.verdict == "pass"
    files = [path for path in Path().rglob("*") if path.is_file()]
    assert not [
        path for path in files if b"person0x" in path.read_bytes() or b"person1x" in path.read_bytes()
    ]


def test_a_reference_is_not_paired_by_position_with_todays_outcomes():
    today, before = loans(0, noise=3), loans(1)
    report = run(today[["p"]], truth_from=today[["y"]], reference=before[["p"]], require=NO_DROP)
    assert report.verdict == "inconclusive" and "no outcomes" in report.requirements[0].explanation
    assert report.drift[0].psi > 0.25


def test_a_reference_takes_the_truth_of_its_ids():
    before, today = (loans(0, noise=noise).assign(case=np.arange(2000)) for noise in (0, 2))
    options = {"truth_from": today[["case", "y"]], "id": "case", "require": NO_DROP}
    assert run(today[["case", "p"]], reference=before[["case", "p"]], **options).verdict == "fail"


@pytest.mark.parametrize("header", [{}, {"p": "P", "income": "INCOME"}])
def test_the_letter_case_of_a_header_does_not_stop_a_comparison(header):
    before = pd.read_csv(CASES / "reference_capital_y.csv").rename(columns=header)
    report = run(CASES / "broken.csv", reference=before, watch="income", require=NO_DROP)
    assert report.verdict == "fail" and len(report.drift) == 2 and not report.since_reference.model_before


def test_the_reference_takes_todays_task():
    report = run(CASES / "counts.csv", pred="p", reference=CASES / "counts_reference.csv", metric=())
    before = pd.read_csv(CASES / "counts_reference.csv")
    mae = next(change for change in report.since_reference.changes if change.metric == "mae")
    assert mae.before == pytest.approx((before.y - before.p).abs().mean())


def test_numbers_without_a_truth_get_a_report_on_drift():
    report = run(CASES / "pending.csv", pred="p", reference=CASES / "pending_reference.csv", metric=())
    assert report.drift and report.result.data.scored == "unlabelled"


@pytest.mark.parametrize("has_months", [True, False])
def test_where_limits_the_reference_only_where_it_can(has_months):
    today, before = (loans(seed).assign(month=f"2027-0{seed}") for seed in (2, 1))
    reference = before if has_months else before.drop(columns="month")
    report = run(today, reference=reference, where=["month=2027-02", "income>50"])
    assert report.since_reference.changes[0].before == run(before[before.income > 50]).score("roc_auc").value
    assert "not limited to “month=2027-02”" in report.since_reference.notes[0]


def test_a_gap_to_the_training_rows_is_optimism():
    loans(0, 400).to_csv("dev.csv", index=False)
    loans(1, 400).to_csv("val.csv", index=False)
    recipe = DecisionTreeClassifier(min_samples_leaf=3)
    report = run("dev.csv", test="val.csv", estimator=recipe, refits=2, reference="dev.csv", require=NO_DROP)
    assert report.verdict == "inconclusive" and "optimism" in report.requirements[0].explanation
    report.save("a.html")
    page = Path("a.html").read_text(encoding="utf-8")
    assert "Look for what changed" not in page and "training on 400 rows from" not in page

"""Shifts in the scores and the watched columns, and runs that still lack their outcomes."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import reportgen
from tests.render.reading import Page
from tests.support.monitoring import CASES, alarms, applicants, run

pytestmark = pytest.mark.usefixtures("folder")

NO_DROP = "no performance-drop"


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


@pytest.mark.parametrize("column", ["age", "plan"])
def test_a_watched_column_that_has_gone_is_a_shift(column):
    today = applicants(1).drop(columns=column)
    report = run(today, reference=applicants(0), watch="all", require="psi <= 0.25", history=None)
    assert report.verdict == "fail" and report.drift[0].column == column


@pytest.mark.parametrize(
    ("counts", "words"),
    [
        ({"north": 2, "south": 3, "west": 45}, "most"),
        ({"north": 3, "south": 12, "west": 48}, "roughly 80%"),
        ({"north": 2, "south": 3, "west": 995}, "nearly all"),
        ({"north": 10, "south": 10, "west": 80}, "80%"),
    ],
)
def test_a_share_beside_hidden_rows_is_called_rough_in_a_small_run(counts, words):
    def table(seed, counts):
        region = np.repeat(list(counts), list(counts.values()))
        return applicants(seed, len(region)).assign(region=region)

    options = {"score": "p", "watch": "region", "resamples": 200, "waive": "broken-input=It is real."}
    before = table(0, dict.fromkeys(["north", "south", "west", *"abcdefg"], 300))
    report = reportgen.audit(table(1, counts), "y", reference=before, **options)
    (shift,) = (finding for finding in report.findings if finding.code == "population-shift")
    assert f"in {words} of the rows, against 10% before" in shift.message

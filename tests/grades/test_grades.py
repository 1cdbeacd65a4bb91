"""The back-test of rating grades: its figures, what it concludes, and what it refuses."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import CensoredData, beta, binomtest, ecdf
from sklearn.linear_model import LogisticRegression

import reportgen
from benchmarks.grades import loans
from reportgen.render.sections.grades import conclusion
from reportgen.result.voice import in_voice_of


def audit(table, **options):
    return reportgen.audit(table, "bad", **{"score": "pd", "grade": "grade", "resamples": 100} | options)


def told(report):
    with in_voice_of(report.result):
        return conclusion(report.result)


def scale(*grades):
    """Returns counted rows, given each grade's name, predicted rate, cases and events."""
    rows = [
        (name, risk, bad, events if bad else cases - events)
        for name, risk, cases, events in grades
        for bad in (0, 1)
    ]
    return pd.DataFrame(rows, columns=["grade", "pd", "bad", "n"])


@pytest.fixture(scope="module")
def book():
    return loans(np.random.default_rng(0), 2000)


@pytest.fixture(scope="module")
def report(book):
    return audit(book, cluster="none")


def test_each_grade_has_its_counts_rates_and_jeffreys_p(book, report):
    stored = json.loads(report.result.model_dump_json())["grades"]
    assert [grade["grade"] for grade in stored] == list("ABCDEFG")
    for grade, (_name, rows) in zip(stored, book.groupby("grade"), strict=True):
        n, events, predicted = len(rows), rows.bad.sum(), rows.pd.mean()
        p = beta.cdf(predicted, events + 0.5, n - events + 0.5)
        figures = [grade[key] for key in ("n", "events", "predicted", "observed", "p_value")]
        assert figures == pytest.approx([n, events, predicted, events / n, p])
    last = stored[-1]
    assert (last["low"], last["high"]) == pytest.approx(
        binomtest(last["events"], last["n"]).proportion_ci(method="wilson")
    )


def test_the_total_and_the_concentration(book, report):
    total, events = report.grading.total, book.bad.sum()
    assert total.p_value == pytest.approx(beta.cdf(book.pd.mean(), events + 0.5, 2000 - events + 0.5))
    assert report.grading.herfindahl == pytest.approx(book.grade.value_counts(normalize=True).pow(2).sum())
    assert report.to_frame("grades").n.tolist()[-1] == 2000


def test_a_grade_with_too_many_events_is_warned_about_once():
    table = scale(("A", 0.01, 900, 9), ("B", 0.03, 600, 45), ("C", 0.2, 900, 170))
    for by in (None, "grade"):
        report = audit(table, count="n", by=by)
        (finding,) = (finding for finding in report.findings if finding.code == "slice-miscalibrated")
        assert (finding.severity, [part.value for part in finding.slices]) == ("warning", ["B"])
    assert "more" in told(report)


def test_one_small_p_among_many_is_not_called_proof():
    report = audit(scale(("A", 0.01, 500, 5), ("B", 0.03, 500, 23), ("C", 0.2, 500, 100)), count="n")
    assert report.grades[1].p_value < 0.05
    assert "in grade “B”, but among 3 tests that may be chance" in told(report)
    assert not [finding for finding in report.findings if "miscalibrated" in finding.code]


def test_a_tiny_risk_without_any_event_fails_no_test():
    report = audit(scale(("A", 1e-5, 50, 0), ("B", 0.1, 200, 20)), count="n")
    assert report.grades[0].p_value < 0.05
    assert "finds no grade with too many" in told(report)


@pytest.mark.parametrize(
    ("events", "words"),
    [
        (60, "rises from each grade"),
        (50, "never falls"),
        (45, "from “B” to “C”, which may"),
        (15, "out of order"),
    ],
)
def test_the_order_of_the_observed_rates(events, words):
    report = audit(scale(("A", 0.01, 500, 5), ("B", 0.08, 500, 50), ("C", 0.1, 500, events)), count="n")
    assert words in told(report)
    assert ("out of order" in " ".join(str(report).split())) == (events == 15)


def test_large_counts_count_in_full():
    report = audit(scale(("A", 0.01, 2_000_000, 20_200), ("B", 0.05, 1_000_000, 50_000)), count="n")
    first = report.grades[0]
    assert (first.n, first.events) == (2_000_000, 20_200)
    assert first.p_value == pytest.approx(beta.cdf(0.01, 20_200.5, 1_979_800.5), rel=1e-4)


def test_weights_set_the_rates_and_are_no_counts(book):
    grade, rows = (
        audit(book.assign(weight=1000 * book.weight), weight="weight").grades[5],
        book.query("grade == 'F'"),
    )
    assert grade.observed == pytest.approx(np.average(rows.bad, weights=rows.weight))
    assert grade.predicted == pytest.approx(np.average(rows.pd, weights=rows.weight))
    assert grade.effective_n == pytest.approx(rows.weight.sum() ** 2 / rows.weight.pow(2).sum(), rel=0.25)


def test_copies_of_a_loan_add_no_evidence(book, report):
    copied = audit(pd.concat([book.assign(loan=book.index)] * 3), cluster="loan")
    assert copied.grades[5].n == 3 * report.grades[5].n
    assert copied.grades[5].effective_n == pytest.approx(report.grades[5].n, rel=0.1)


def test_a_grade_that_is_a_cluster_is_judged_by_its_rows(book, report):
    assert audit(book, cluster="grade").grades == report.grades


def test_with_follow_up_the_observed_rate_is_kaplan_meiers(book):
    rng = np.random.default_rng(1)
    ends = np.where(book.bad, rng.random(2000), 2)
    leaves = rng.uniform(0, np.where(book.grade == "F", 0.02, 3))
    table = book.assign(years=np.minimum(ends, leaves), bad=1 * (book.bad & (ends < leaves)))
    report = audit(table, follow_up="years", horizon=1, cluster="none")
    grade, rows = report.grades[-1], table.query("grade == 'G'")
    curve = ecdf(CensoredData.right_censored(rows.years, rows.bad == 0)).cdf
    assert (grade.observed, grade.predicted) == pytest.approx((float(curve.evaluate(1)), rows.pd.mean()))
    assert grade.effective_n < grade.n == len(rows)
    # Nobody in grade F was followed for long, so its few events prove nothing.
    assert report.grades[5].p_value is None
    assert report.grades[5].rate.value is None
    assert "F" not in {grade for fall in report.grading.reversals for grade in (fall.safer, fall.riskier)}
    assert "Nobody in grade “F” was followed to the horizon" in told(report)


def test_a_long_scale_of_numbers_keeps_every_grade_in_order_of_risk(book):
    report = audit(book.assign(grade=25 - pd.qcut(book.pd, 25, labels=False)))
    assert [grade.grade for grade in report.grades] == [str(number) for number in range(25, 0, -1)]


def test_a_grade_of_few_rows_has_no_line_and_rows_without_one_come_last(book):
    grades = book.grade.mask(book.index < 30).mask(book.index == 99, "Zanzibar")
    report = audit(book.assign(grade=grades))
    assert [grade.grade for grade in report.grades] == [*"ABCDEFG", "(missing)"]
    assert (report.grading.too_small, report.grading.total.n) == (1, 2000)
    assert "Zanzibar" not in report.result.model_dump_json()


def test_a_ranking_has_an_order_and_no_test(book):
    report = audit(book.assign(pd=600 - 50 * np.log(book.pd)), score_type="reversed")
    assert [(grade.grade, grade.p_value) for grade in report.grades] == [(name, None) for name in "ABCDEFG"]


def test_the_grade_is_no_input_of_a_recipe(book):
    options = {"score": None, "estimator": LogisticRegression(), "refits": 2, "jobs": 1, "cluster": "none"}
    report = audit(book[["bad", "risk", "grade"]], **options)
    assert report.models[0].features == ["risk"]
    assert report.grading.total.n == 500


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"grade": "risk"}, "too many for rating grades"),
        ({"grade": "bad"}, "the truth"),
        ({"grade": "blank"}, "holds no grades"),
        ({"score": None, "pred": "flag"}, "gives only labels"),
        ({"score": None, "pred": "pd", "task": "regression"}, "two classes"),
    ],
)
def test_what_has_no_grades_is_refused(book, options, message):
    with pytest.raises(reportgen.InputError, match=message):
        audit(book.assign(blank=np.nan, flag=1 * (book.pd > 0.2)), **options)


def test_percentages_are_tested_once_they_are_declared(book):
    in_percent = book.assign(pd=100 * book["pd"])
    assert "--score-type percent" in told(audit(in_percent))
    assert audit(in_percent, score_type="percent").grading.total.predicted == pytest.approx(book["pd"].mean())

import numpy as np
import pytest
from scipy.stats import norm
from sklearn.linear_model import LogisticRegression

import reportgen
from reportgen.result.verdicts import Check, Finding
from reportgen.verdict.judging import with_verdict
from reportgen.verdict.requirements import parse_requirements
from tests.support.commands import predictions


def audit_of_hits(right, rows, **options):
    truth = np.arange(rows) % 2
    pred = np.where(np.arange(rows) < right, truth, 1 - truth)
    return reportgen.audit(truth=truth, pred=pred, resamples=200, **options).result


def judged(result, rule):
    return with_verdict(result, parse_requirements([rule])).requirements[0]


def edited(result, **fields):
    return result.model_copy(update={"estimates": [e.model_copy(update=fields) for e in result.estimates]})


@pytest.fixture(scope="module")
def ninety():
    """900 right of 1,000: the exact binomial interval is 0.880 to 0.918."""
    return audit_of_hits(900, 1000)


@pytest.fixture(scope="module")
def two_models():
    table = predictions(rows=2000)
    table["age"] = np.where(table.index < 300, "young", "old")
    table.loc[:299, "risk"] = table.risk[:300].to_numpy()[::-1]
    return reportgen.audit(
        table, "outcome", score=["risk", "old"], by=["region", "age"], resamples=200
    ).result


@pytest.mark.parametrize(
    ("rule", "verdict"),
    [
        ("accuracy >= 0.87", "pass"),
        ("accuracy >= 0.89", "inconclusive"),
        ("accuracy >= 0.91", "inconclusive"),
        ("accuracy >= 0.93", "fail"),
        ("accuracy < 0.93", "pass"),
        ("accuracy < 0.91", "inconclusive"),
        ("accuracy <= 0.87", "fail"),
    ],
)
def test_the_interval_decides_and_not_the_estimate(ninety, rule, verdict):
    assert judged(ninety, rule).verdict == verdict


def test_an_end_on_the_bound_meets_it_unless_the_bound_is_strict(ninety):
    result = edited(ninety, low=0.88, high=0.92)
    rules = ["accuracy>=0.88", "accuracy>0.88", "accuracy>=0.92", "accuracy>0.92"]
    assert [judged(result, r).verdict for r in rules] == ["pass", "inconclusive", "inconclusive", "fail"]


def test_an_end_just_short_of_the_bound_is_not_printed_as_the_bound(ninety):
    assert "0.87996 to" in judged(edited(ninety, low=0.87996, high=0.92), "accuracy>=0.88").explanation


def test_rows_to_settle_agrees_with_the_power_formula(ninety):
    textbook = (norm.ppf(0.975) + norm.ppf(0.8)) ** 2 * 0.9 * 0.1 / 0.01**2
    assert judged(ninety, "accuracy >= 0.89").rows_to_settle == pytest.approx(textbook, rel=0.25)


def test_the_worst_requirement_is_the_verdict(ninety):
    rules = ["accuracy>=0.5", "accuracy>=0.9", "accuracy>=0.99"]
    verdicts = [with_verdict(ninety, parse_requirements(rules[:count])).verdict for count in range(4)]
    assert verdicts == [None, "pass", "inconclusive", "fail"]


def test_an_unreliable_interval_never_passes(ninety):
    requirement = judged(edited(ninety, unreliable="Only 4 clusters."), "accuracy >= 0.5")
    assert requirement.verdict == "inconclusive" and "4 clusters" in requirement.explanation


def test_an_undefined_metric_never_passes():
    report = reportgen.audit(truth=[0, 1] * 50, pred=[0] * 100, require="precision >= 0.01", resamples=50)
    assert report.verdict == "inconclusive" and "undefined" in report.requirements[0].explanation


@pytest.mark.parametrize(("missing", "verdict"), [(20, "pass"), (21, "inconclusive")])
def test_too_many_rows_without_a_prediction_never_pass(missing, verdict):
    table = predictions()
    table.loc[: missing - 1, "risk"] = np.nan
    rules = ["roc_auc >= 0.6", "no inverted-score"]
    report = reportgen.audit(table, "outcome", score="risk", require=rules, resamples=50)
    assert [requirement.verdict for requirement in report.requirements] == [verdict, verdict]


def test_one_weak_slice_fails_every_slice(two_models):
    assert judged(two_models, "roc_auc >= 0.7").verdict == "pass"
    assert judged(two_models, "roc_auc >= 0.7 by Region").verdict == "pass"
    requirement = judged(two_models, "roc_auc >= 0.7 in every slice")
    assert requirement.verdict == "fail" and "age is “young”" in requirement.explanation


def test_the_difference_from_another_model(two_models):
    rules = ["roc_auc > old", "brier < old", "roc_auc >= old + 0.3", "roc_auc >= old - 0.01"]
    assert [judged(two_models, rule).verdict for rule in rules] == ["pass", "pass", "fail", "pass"]
    assert judged(two_models, rules[3]).description == "ROC AUC is at most 0.01 lower than for “old”"


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ("accuracy >= 90", "Did you mean 90%"),
        ("roc_auc >= olde", "one of: old"),
        ("roc_auc >= 0.7 by regoin", "'region'"),
    ],
)
def test_a_requirement_that_does_not_fit_the_audit_is_an_error(rule, words):
    with pytest.raises(reportgen.InputError, match=words):
        reportgen.audit(predictions(), "outcome", score=["risk", "old"], by="region", require=rule)


@pytest.mark.parametrize(
    ("rule", "words"),
    [("f1>=previous", "history="), ("no stale-data", "history="), ("f1>0 in every slice", "by=")],
)
def test_a_requirement_that_needs_another_option_says_so_at_once(no_audit, rule, words):
    with pytest.raises(reportgen.InputError, match=words):
        reportgen.audit(predictions(), "outcome", score="risk", require=rule)


@pytest.mark.parametrize(
    ("fields", "verdicts"),
    [
        ({}, ["pass", "fail", "fail", "fail"]),
        ({"severity": "critical", "model": None}, ["fail"] * 4),
        ({"severity": "note"}, ["pass", "pass", "fail", "fail"]),
        ({"waived": "Known."}, ["pass"] * 4),
        ({"model": "old"}, ["pass"] * 4),
    ],
)
def test_requirements_on_findings(two_models, fields, verdicts):
    finding = Finding(code="few-rows", severity="warning", model="risk", message="", advice="", evidence="")
    result = two_models.model_copy(update={"findings": [finding.model_copy(update=fields)]})
    rules = ["no critical findings", "no warnings", "no findings", "no few-rows"]
    assert [judged(result, rule).verdict for rule in rules] == verdicts


def test_a_check_that_could_not_run_is_not_a_pass(ninety):
    skipped = Check(code="miscalibrated", question="", status="skipped", reason="No probabilities.")
    assert (
        judged(ninety.model_copy(update={"checks": [skipped]}), "no miscalibrated").verdict == "inconclusive"
    )


def test_a_check_that_does_not_apply_is_not_a_pass(ninety):
    assert judged(ninety, "no overfitting").verdict == "inconclusive"


def test_without_a_holdout_a_recipe_is_judged_on_its_expected_score():
    table = predictions()
    result = reportgen.audit(
        table[["risk"]], table.outcome, estimator=LogisticRegression(), holdout=0, refits=5, metric="accuracy"
    ).result
    low, high = result.refits[0].expected.ends
    rules = [f"accuracy >= {bound}" for bound in (low - 1e-6, low + 1e-6, high + 1e-6)]
    assert [judged(result, rule).verdict for rule in rules] == ["pass", "inconclusive", "fail"]

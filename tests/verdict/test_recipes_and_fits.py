"""A recipe's report counts all its rows, judges one fit one way, and says whose figure it quotes."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

import reportgen
from reportgen.analysis.shared import split
from reportgen.findings.common.review import ALL_RULES
from reportgen.findings.common.rule import Undecided


def audit(*arguments, **options):
    return reportgen.audit(*arguments, resamples=400, jobs=1, **options)


def risks(rows, seed=0):
    rng = np.random.default_rng(seed)
    x, site = rng.normal(size=rows), rng.integers(2, size=rows)
    return pd.DataFrame({"y": (rng.random(rows) < expit(x - 1 - site)).astype(int), "x": x, "site": site})


def test_rows_to_settle_count_the_training_rows_beside_a_holdout(monkeypatch):
    splits, sides = [], split._sides
    monkeypatch.setattr(split, "_sides", lambda *given: splits.append(sides(*given)) or splits[-1])
    table = risks(1200)
    options = {"by": "site", "require": ["no miscalibrated", "roc_auc >= 0.68 in every slice"]}
    recipe = audit(table, "y", estimator=LogisticRegression(), refits=20, holdout=0.25, **options).result

    _which, training, held_out = splits[0]
    fit = LogisticRegression().fit(training.features, training.truth)
    same_rows = held_out.features.assign(y=held_out.truth, p=fit.predict_proba(held_out.features)[:, 1])
    alone = audit(same_rows, "y", score="p", **options).result
    assert recipe.rows_in_all == 1200 and alone.rows_in_all == recipe.rows
    for ours, theirs in zip(recipe.requirements, alone.requirements, strict=True):
        assert ours.rows_to_settle == pytest.approx(4 * theirs.rows_to_settle, rel=0.2)


@pytest.mark.parametrize(
    ("model", "options", "is_chosen"),
    [
        (LogisticRegression(), {}, False),
        (LinearSVC(), {}, False),
        (LogisticRegression(), {"threshold": 0.5}, True),
        (FixedThresholdClassifier(LogisticRegression(), threshold=0.2), {}, True),
    ],
)
def test_slices_are_judged_on_recall_only_at_a_cut_that_somebody_chose(model, options, is_chosen):
    table = risks(600)
    result = audit(table, "y", model=model.fit(table[["x", "site"]], table.y), by="site", **options).result
    assert ("recall" in {gap.metric for gap in result.slice_gaps}) == is_chosen


def test_a_recipe_on_a_test_set_is_judged_on_the_gaps_of_its_probabilities():
    training, test, options = risks(400), risks(3000, seed=1), {"by": "site", "require": "no weak-slice"}
    recipe = audit(training, "y", test=test, estimator=LogisticRegression(), refits=20, **options).result
    fit = LogisticRegression().fit(training[["x", "site"]], training.y)
    given = audit(test.assign(p=fit.predict_proba(test[["x", "site"]])[:, 1]), "y", score="p", **options)
    assert [gap.metric for gap in recipe.slice_gaps] == [gap.metric for gap in given.result.slice_gaps]
    assert recipe.requirements == given.result.requirements


def test_an_undecided_slice_check_quotes_the_gap_that_rows_would_not_settle():
    table = risks(400)
    result = audit(table.assign(p=expit(table.x - 1 - table.site)), "y", score="p", by="site").result
    first = result.slice_gaps[0].model_copy(update={"outcome": "indistinguishable", "expected": None})
    wide = first.model_copy(update={"value": 0.0, "low": -0.2, "high": 0.2})
    undefined = result.slice_gaps[1].model_copy(update={"value": None, "low": None, "high": None})
    rule = next(rule for rule in ALL_RULES if rule.code == "weak-slice")
    with pytest.raises(Undecided, match="is undefined") as raised:
        list(rule.check(result.model_copy(update={"slice_gaps": [wide, undefined]})))
    assert raised.value.needs.rows is None


def test_limits_say_that_the_influential_rows_are_those_of_one_fit(tmp_path):
    table = risks(200).assign(y=lambda t: t.x + np.random.default_rng(1).normal(size=200))
    report = audit(table, "y", estimator=LinearRegression(), refits=20)
    report.save(tmp_path / "report.html")
    said = re.search(r"of one fit, whose RMSE .* is (\d\.\d+)", (tmp_path / "report.html").read_text())
    assert float(said[1]) == pytest.approx(report.result.fit_estimate("rmse").value, abs=0.006)


@pytest.mark.parametrize("has_test_set", [True, False])
def test_overfitting_says_when_its_figure_is_not_the_test_sets(has_test_set):
    test = {"test": risks(300, seed=1)} if has_test_set else {}
    result = audit(risks(400), "y", estimator=DecisionTreeClassifier(), refits=20, **test).result
    (finding,) = (finding for finding in result.findings if finding.code == "overfitting")
    assert ("from the refits, not from the test set" in finding.message) == has_test_set


@pytest.mark.parametrize(
    ("highest", "bound", "is_said"), [(4, 2.0, False), (8, 0.7, True), (None, 5.0, True)]
)
def test_one_more_error_is_mentioned_only_if_the_truths_range_allows_it(highest, bound, is_said):
    rng = np.random.default_rng(0)
    truth = rng.uniform(0, highest, 400) if highest else rng.lognormal(0, 1.2, 400)
    predicted = np.clip(truth + 0.3 * rng.standard_t(3, 400), 0, highest)
    table = pd.DataFrame({"y": truth, "p": predicted})
    result = audit(table, "y", pred="p", require=f"rmse <= {bound}").result
    assert result.verdict == "pass" and result.score("rmse").mean_loss
    assert ("one more error" in result.requirements[0].explanation) == is_said

"""A finding's figures are what its sentence calls them, and its advice fits the cause."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score
from sklearn.tree import DecisionTreeClassifier

import reportgen


def finding(report, code):
    return next(finding for finding in report.findings if finding.code == code)


def numbers_in(pattern, text):
    return [float(number) for number in re.search(pattern, text).groups()]


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    x = rng.normal(size=1000)
    return pd.DataFrame({"x": x, "risk": expit(2 * x), "ill": rng.random(1000) < expit(2 * x)})


def test_the_many_certain_misses_of_a_tree_are_not_put_down_to_labels(table):
    tree = DecisionTreeClassifier(random_state=0).fit(table[["x"]][:500], table.ill[:500])
    scored = table[500:].assign(tree=tree.predict_proba(table[["x"]][500:])[:, 1])
    advice = finding(reportgen.audit(scored, "ill", score="tree", resamples=400), "certain-miss").advice
    assert "label" not in advice
    assert "away from exactly 0 and 1" in advice


def test_a_lone_certain_miss_may_be_a_wrong_label(table):
    scored = table.assign(risk=table.risk.mask(table.index == table.ill.idxmax(), 0.0))
    advice = finding(reportgen.audit(scored, "ill", score="risk", resamples=400), "certain-miss").advice
    assert "for a wrong label" in advice


def with_a_weak_site(sites):
    """Returns rows whose score is noise at site a. The sites differ in risk, so pooling raises the AUC."""
    rng = np.random.default_rng(0)
    place, x, noise = np.arange(3000) % sites, rng.normal(size=3000), rng.normal(size=3000)
    level = 2.0 * (place - place.mean())
    return pd.DataFrame(
        {
            "site": np.array(list("abcd"))[place],
            "ill": rng.random(3000) < expit(level + x),
            "risk": expit(level + np.where(place == 0, noise, x)),
        }
    )


def test_the_mean_of_several_slices_is_not_called_the_score_elsewhere():
    rows = with_a_weak_site(4)
    report = reportgen.audit(rows, "ill", score="risk", by="site", metric="roc_auc", resamples=400)
    message = finding(report, "weak-slice").message
    others = rows[rows.site != "a"]
    mean = np.mean([roc_auc_score(site.ill, site.risk) for _, site in others.groupby("site")])
    assert roc_auc_score(others.ill, others.risk) > mean + 0.05
    assert numbers_in(r"averages (\S+) in the other groups by site", message) == pytest.approx(
        [mean], abs=0.01
    )


def test_the_only_other_slice_is_elsewhere():
    rows = with_a_weak_site(2)
    report = reportgen.audit(rows, "ill", score="risk", by="site", metric="roc_auc", resamples=400)
    other = rows[rows.site == "b"]
    stated = numbers_in(r"and (\S+) elsewhere", finding(report, "weak-slice").message)
    assert stated == pytest.approx([roc_auc_score(other.ill, other.risk)], abs=0.01)


def test_a_recipes_average_score_is_not_called_that_of_one_fit(table):
    tree = DecisionTreeClassifier(random_state=0)
    report = reportgen.audit(table, "ill", estimator=tree, features=["x"], refits=20, resamples=400, jobs=1)
    result = report.result
    overfit = result.stability.recipes[0].overfit
    assert overfit.unseen == result.refit(overfit.metric).expected
    assert overfit.unseen.value != result.estimate(overfit.metric).value
    page = report._repr_html_()
    assert "On unseen rows the recipe scores" in page
    assert "on unseen ones" not in page
    assert "an average over several fits" in finding(report, "overfitting").evidence

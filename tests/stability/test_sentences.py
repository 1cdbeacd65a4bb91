"""A recipe's figures are what its findings call them."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.tree import DecisionTreeClassifier

import reportgen
from tests.support.audits import finding


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    x = rng.normal(size=1000)
    return pd.DataFrame({"x": x, "risk": expit(2 * x), "ill": rng.random(1000) < expit(2 * x)})


def test_a_recipes_average_score_is_not_called_that_of_one_fit(table):
    tree = DecisionTreeClassifier(random_state=0)
    report = reportgen.audit(table, "ill", estimator=tree, features=["x"], refits=20, resamples=400, jobs=1)
    result = report.result
    overfit = result.stability.recipes[0].overfit
    assert overfit.unseen == result.refit(overfit.metric).expected
    assert overfit.unseen.value != result.fit_estimate(overfit.metric).value
    page = report._repr_html_()
    assert "On unseen rows the recipe scores" in page
    assert "on unseen ones" not in page
    assert "an average over several fits" in finding(report, "overfitting").evidence

"""The advice on certain misses fits their cause."""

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

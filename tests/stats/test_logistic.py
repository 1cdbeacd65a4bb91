"""The one logistic regression, against scikit-learn's."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from reportgen.stats.logistic import fit_logistic


@pytest.mark.parametrize("penalty", [None, 4.0])
def test_shares_of_events_give_scikit_learns_fit(penalty):
    rng = np.random.default_rng(0)
    columns, rows = rng.normal(size=(40, 3)), rng.integers(1, 30, 40).astype(float)
    events = rng.binomial(rows.astype(int), expit(columns @ [1, -2, 0]))
    theirs = LogisticRegression(C=1 / (penalty or 1e-12), fit_intercept=False, tol=1e-10, max_iter=1000)
    theirs.fit(np.vstack([columns, columns]), np.repeat([1, 0], 40), np.r_[events, rows - events])
    ours = fit_logistic(columns, events / rows, rows, penalty=penalty and np.full(3, penalty))
    assert ours.coefficients == pytest.approx(theirs.coef_[0], abs=1e-5)


def test_separated_outcomes_have_a_fit_only_with_a_penalty():
    columns, outcome = np.array([[-2.0], [-1], [1], [2]]), np.array([0.0, 0, 1, 1])
    assert fit_logistic(columns, outcome, np.ones(4)) is None
    assert 0 < fit_logistic(columns, outcome, np.ones(4), penalty=np.ones(1)).coefficients[0] < 2

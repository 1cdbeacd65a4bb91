"""What a remedy saves is measured against the fit that the user would really have."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import BaggingRegressor, RandomForestRegressor
from sklearn.metrics import mean_squared_error
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import DecisionTreeRegressor

import reportgen

QUICK = {"resamples": 200, "refits": 25, "jobs": 1, "quiet": True}


def world(rows, seed=0, noise=1.0):
    rng = np.random.default_rng(seed)
    features = rng.uniform(-2, 2, size=(rows, 2))
    return features, np.sin(2 * features[:, 0]) + features[:, 1] + noise * rng.normal(size=rows)


def share_of(saving):
    return 1 - saving.after / saving.before


def advice_on(report, code):
    return next(finding.advice for finding in report.findings if finding.code == code)


@pytest.mark.parametrize("holdout", [0, 0.25])
@pytest.mark.parametrize("recipe", [KNeighborsRegressor(5), DecisionTreeRegressor(random_state=0)], ids=str)
def test_the_saving_of_bagging_is_that_of_a_real_bag(recipe, holdout):
    train, (features, truth) = world(1200), world(4000, seed=1)
    bag = BaggingRegressor(recipe, 60, random_state=0)
    alone, bagged = (mean_squared_error(truth, fit.fit(*train).predict(features)) for fit in (recipe, bag))
    report = reportgen.audit(*train, estimator=recipe, holdout=holdout, **QUICK)
    row = report.to_frame("savings").set_index("remedy").loc["Bagging"]
    assert share_of(row) == pytest.approx(1 - bagged / alone, abs=0.06)
    advised = [remedy.saves for remedy in report.remedies if remedy.change == "bagging"]
    assert advised == pytest.approx([share_of(row)] if 1 - bagged / alone > 0.2 else [])


def test_on_a_large_test_set_the_loss_before_is_the_models_own():
    features, truth = world(900)
    table = pd.DataFrame(features, columns=["a", "b"]).assign(y=truth)
    report = reportgen.audit(table[:400], "y", test=table[400:], estimator=KNeighborsRegressor(5), **QUICK)
    (study,) = report.stability.recipes
    fit = KNeighborsRegressor(5).fit(features[:400], truth[:400])
    own = mean_squared_error(truth[400:], fit.predict(features[400:]))
    assert study.savings_on == "held-out rows"
    assert study.bagging_over_one_fit.before == study.reference.over_total.before == pytest.approx(own)


def test_unsteady_neighbours_are_told_to_bag_only_if_it_is_a_remedy():
    """A quarter of the error of three neighbours is variance, of which bagging removes little."""
    report = reportgen.audit(*world(2000), estimator=KNeighborsRegressor(3), holdout=0, **QUICK)
    (study,) = report.stability.recipes
    assert share_of(study.bagging[-1]) > 2 * share_of(study.bagging_over_one_fit)
    is_remedy = "bagging" in {remedy.change for remedy in report.remedies}
    assert ("Average many such models" in advice_on(report, "high-variance")) == is_remedy


def test_a_small_forest_is_told_to_grow_and_a_shallow_one_to_deepen():
    small = reportgen.audit(*world(400, noise=0.3), estimator=RandomForestRegressor(2), **QUICK)
    assert "more members" in {remedy.change for remedy in small.remedies}
    shallow = reportgen.audit(
        *world(400, noise=0.3), estimator=RandomForestRegressor(3, max_depth=1), **QUICK
    )
    assert "Let its members be more flexible" in advice_on(shallow, "high-bias")
    for report in (small, shallow):
        assert "such as a forest" not in " ".join(str(report).split())
    assert "deep, extremely randomised trees" in " ".join(str(shallow).split())

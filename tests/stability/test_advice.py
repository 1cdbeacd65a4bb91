"""What is refitted, and what would improve it."""

import numpy as np
import pytest
from sklearn.ensemble import RandomForestRegressor, VotingClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from reportgen import InputError
from reportgen.analysis.refits.more_data import projected_gain


@pytest.mark.parametrize(
    ("library", "recipe"),
    [
        ("xgboost", lambda m: m.XGBRegressor(n_estimators=2, subsample=0.5, seed=1)),
        ("lightgbm", lambda m: m.LGBMRegressor(n_estimators=2, subsample=0.5, subsample_freq=1, seed=1)),
        ("catboost", lambda m: m.CatBoostRegressor(2, random_seed=1, verbose=0, allow_writing_files=False)),
    ],
)
def test_seeds_under_other_names_are_varied(audit, numbers, library, recipe):
    given = recipe(pytest.importorskip(library))
    before = repr(given.get_params())
    report = audit(*numbers, estimator=given, vary_model_seed=True, refits=3)
    assert report.decompositions[0].seed_variance > 0 and repr(given.get_params()) == before


def test_a_frozen_model_is_no_recipe_and_frozen_members_are_read_right(audit, classes):
    frozen = pytest.importorskip("sklearn.frozen").FrozenEstimator
    features, labels = classes[0], np.array(["no", "yes"])[classes[1]]
    tree = DecisionTreeClassifier(max_depth=2).fit(features[:100], labels[:100])
    with pytest.raises(InputError, match="is frozen"):
        audit(features, labels, estimator=frozen(tree))
    vote = VotingClassifier([("old", frozen(tree)), ("new", LogisticRegression())], voting="soft")
    audit(features[100:], labels[100:], estimator=vote, refits=2, vary_model_seed=True)
    assert tree.random_state is None and "random_state" not in vars(vote.estimators[0][1])
    vote.fit(features[:100], labels[:100])
    (overlap,) = audit(features[100:], labels[100:], model=vote).error_overlap
    own = [
        tree.predict(features[100:]) != labels[100:],
        vote.estimators_[1].predict(features[100:]) != classes[1][100:],
    ]
    assert overlap.member_error == pytest.approx(np.mean(own))


def smooth(rows=1200):
    features = np.random.default_rng(0).uniform(size=(rows, 3))
    return features, features @ [3, 2, 1]


def test_variance_is_found_above_an_r2_of_095(audit, severities):
    report = audit(*smooth(), estimator=DecisionTreeRegressor(), metric="r2")
    assert report.estimate("r2").value > 0.95 and severities(report)["high-variance"] == "warning"
    assert {remedy.change for remedy in report.remedies} >= {"bagging", "more data"}


def test_advice_on_more_data_is_measured(audit):
    features, truth = smooth()
    (helps,) = audit(features, truth, estimator=KNeighborsRegressor(10)).more_data
    noisy = truth + np.random.default_rng(1).normal(size=len(truth))
    (little,) = audit(features, noisy, estimator=Ridge()).more_data
    assert (helps.outcome, little.outcome) == ("helps", "little")
    assert helps.curve.x == [120, 360, 1080] and helps.curve.y == sorted(helps.curve.y, reverse=True)


def test_the_projection_is_exact_for_a_power_law():
    sizes = np.array([100, 300, 900, 3600])
    curve = 1 + 20 * sizes**-0.6
    assert projected_gain(np.tile(curve[:3], (10, 1)), 1 / 9).value == pytest.approx(1 - curve[3] / curve[2])


def test_a_forest_is_never_advised_to_bag(audit):
    report = audit(*smooth(400), estimator=RandomForestRegressor(2))
    assert "high-variance" in {finding.code for finding in report.findings}
    assert "bagging" not in {remedy.change for remedy in report.remedies} and "as a forest does" not in repr(
        report
    )


def test_each_refits_scores_are_in_a_frame(audit, numbers):
    report = audit(*numbers, estimator=Ridge(), metric="mae")
    frame, (refit,) = report.to_frame("refit_scores"), report.refits
    assert len(frame) == 30
    assert (frame["out_of_bag"].mean(), frame["held_out"].mean()) == pytest.approx(
        (refit.oob_mean, refit.holdout_mean)
    )

"""The members of fitted ensembles, against scikit-learn's own predictions."""

import numpy as np
import pandas as pd
import pytest
from sklearn import ensemble
from sklearn.datasets import load_wine
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from reportgen.analysis.shared.members import members_of
from reportgen.inputs.dataset import Target
from reportgen.tasks import MULTICLASS

FEATURES, CODES = load_wine(return_X_y=True, as_frame=True)
NAMES = ("red", "white", "amber")  # not in scikit-learn's order
LABELS = pd.Series(np.array(NAMES)[CODES])
THREE = [("bayes", GaussianNB()), ("gone", "drop"), ("tree", DecisionTreeClassifier(random_state=0))]


@pytest.mark.parametrize(
    "model",
    [
        ensemble.RandomForestClassifier(5),
        make_pipeline(StandardScaler(), "passthrough", ensemble.ExtraTreesClassifier(5)),
        ensemble.BaggingClassifier(n_estimators=5, max_features=3),
        ensemble.BaggingClassifier(KNeighborsClassifier(1), 9, max_samples=3),  # members that miss a class
        ensemble.VotingClassifier(THREE, voting="soft", weights=[1, 5, 2]),
        GridSearchCV(ensemble.RandomForestClassifier(3), {"max_depth": [2]}, cv=2),
    ],
)
@pytest.mark.filterwarnings("ignore:Using the fractional value|.*max_samples")
def test_the_members_average_to_the_ensemble(model):
    model.fit(FEATURES, LABELS)
    members = members_of(model, Target("y", MULTICLASS, NAMES, NAMES))
    averaged = members.averaged(FEATURES)
    ours = [list(model.classes_).index(name) for name in NAMES]
    assert np.tensordot(averaged.shares, averaged.outputs, 1) == pytest.approx(
        model.predict_proba(FEATURES)[:, ours]
    )
    certain = averaged.outputs.max(axis=2) > 0.5
    assert (np.array(members.labels(FEATURES)) == averaged.outputs.argmax(axis=2))[certain].all()


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_members_of_a_stack_and_of_adaboost(audit):
    train, scored = (FEATURES[::2], LABELS[::2]), (FEATURES[1::2], LABELS[1::2])
    alone = [(name, model.fit(*train)) for name, model in THREE[::2]]
    error = np.mean([1 - model.score(*scored) for _, model in alone])
    for cv in (2, "prefit"):
        stack = ensemble.StackingClassifier(alone, LogisticRegression(), cv=cv).fit(*train)
        (overlap,) = audit(*scored, model=stack).error_overlap
        assert overlap.members == ["bayes", "tree"] and overlap.member_error == pytest.approx(error)
        assert overlap.vote_is_hypothetical and overlap.ensemble_error == pytest.approx(
            1 - stack.score(*scored)
        )

    booster = ensemble.AdaBoostClassifier(n_estimators=6, random_state=0).fit(*train)
    report = audit(*scored, model=booster, metric="accuracy")
    assert report.error_overlap[0].member_error == pytest.approx(
        np.mean([1 - m.score(scored[0].values, scored[1]) for m in booster])
    )
    (rounds,) = report.boosting
    assert rounds.score.y == pytest.approx(list(booster.staged_score(*scored)))
    assert rounds.round_error.y == pytest.approx(booster.estimator_errors_)
    assert rounds.round_weight.y == pytest.approx(booster.estimator_weights_)


def test_without_a_holdout_members_are_scored_on_rows_they_did_not_see(audit):
    rng = np.random.default_rng(0)
    recipe = ensemble.ExtraTreesClassifier(3)
    (overlap,) = audit(
        rng.normal(size=(400, 3)), np.arange(400) % 2, estimator=recipe, holdout=0, refits=2
    ).error_overlap
    assert overlap.cross_fitted and overlap.member_error == pytest.approx(0.5, abs=0.07)

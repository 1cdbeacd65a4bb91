"""A scikit-learn scorer gets the output of the method that it names, and so gives scikit-learn's value."""

import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.metrics import brier_score_loss, hinge_loss, make_scorer, roc_auc_score
from sklearn.naive_bayes import GaussianNB

from reportgen import InputError, audit, interval

X, Y = make_classification(400, n_features=5, flip_y=0.2, random_state=0)
MODELS = {
    "both": LogisticRegression().fit(X[:200], Y[:200]),
    "margins": RidgeClassifier().fit(X[:200], Y[:200]),
    "probabilities": GaussianNB().fit(X[:200], Y[:200]),
}
X, Y = X[200:], Y[200:]
HINGE = make_scorer(hinge_loss, response_method="decision_function", greater_is_better=False)


def separation(truth, output):
    """It differs between labels, probabilities, their logarithms and margins."""
    return np.mean(np.where(truth == 1, 1, -1) * np.tanh(output))


def value_of(metric, *data, **options):
    return audit(*data, metric=metric, resamples=100, **options).estimates[0].value


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize(
    "methods",
    [
        ["predict"],
        "predict_proba",
        "decision_function",
        ["predict_log_proba"],
        ("decision_function", "predict_proba"),
        ("predict_proba", "decision_function"),
        ("decision_function", "predict"),
    ],
)
def test_each_response_method_gives_the_scorers_value_or_a_stop(methods, name):
    scorer, model = make_scorer(separation, response_method=methods), MODELS[name]
    if any(hasattr(model, method) for method in np.atleast_1d(methods)):
        assert value_of(scorer, X, Y, model=model) == pytest.approx(scorer(model, X, Y))
    else:
        with pytest.raises(InputError, match="cannot be given"):
            value_of(scorer, X, Y, model=model)


@pytest.mark.parametrize(
    "scorer", [make_scorer(roc_auc_score), make_scorer(brier_score_loss, greater_is_better=False)]
)
def test_a_familiar_function_gets_labels_if_its_scorer_asks_for_them(scorer):
    assert value_of(scorer, X, Y, model=MODELS["both"]) == pytest.approx(abs(scorer(MODELS["both"], X, Y)))


@pytest.mark.slow
def test_margins_come_from_models_functions_and_columns_alike():
    model = MODELS["both"]
    margins, expected = model.decision_function(X), pytest.approx(-HINGE(model, X, Y))
    assert value_of(HINGE, X, Y, model=model, positive=0) == expected
    assert value_of(HINGE, X, Y, model=model.decision_function, score_type="logit") == expected
    assert value_of(HINGE, truth=Y, score=margins, score_type="logit") == expected
    assert interval(HINGE, Y, margins, resamples=100).value == expected


def test_margins_of_several_classes():
    truth = np.digitize(X[:, 0] + X[:, 1], [-0.5, 0.5])
    model = LogisticRegression(C=0.01).fit(X, truth)
    assert value_of(HINGE, X, truth, model=model) == pytest.approx(-HINGE(model, X, truth))


@pytest.mark.slow
def test_a_recipe_is_scored_on_its_margins_in_every_refit():
    options = {"estimator": LogisticRegression(), "refits": 4, "jobs": 1, "resamples": 100}
    report = audit(X, Y, test=(X[:100], Y[:100]), metric=HINGE, **options)
    expected = -HINGE(LogisticRegression().fit(X, Y), X[:100], Y[:100])
    assert report.estimates[0].value == pytest.approx(expected)

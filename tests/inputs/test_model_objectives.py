"""Rankers, custom objectives, one-against-all and models with a threshold of their own."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

catboost, lightgbm, xgboost = map(pytest.importorskip, ("catboost", "lightgbm", "xgboost"))

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(200, 2)), columns=["a", "b"])
AMOUNT = X.a * 2 + RNG.normal(size=200)
FLAG, GRADE = (AMOUNT > 0).astype(int), np.digitize(AMOUNT, [-1, 1])
CATBOOST = {"iterations": 5, "verbose": False, "allow_writing_files": False, "thread_count": 1}


@pytest.fixture
def output(read):
    def output(truth, model, **options):
        table = X[["b", "a"]].assign(other=1.5, y=truth)
        (predictions,) = read(table, "y", model=model, **options).rows.predictions.values()
        return predictions

    return output


def ranker_of(library):
    if library == "catboost":
        return catboost.CatBoostRanker(**CATBOOST).fit(X, FLAG, group_id=np.arange(200) // 10)
    if library == "xgboost":
        return xgboost.XGBRanker(n_estimators=5, n_jobs=1).fit(X, FLAG, group=[10] * 20)
    return lightgbm.LGBMRanker(n_estimators=5, n_jobs=1, verbose=-1).fit(X, FLAG, group=[10] * 20)


@pytest.mark.parametrize(
    ("library", "suffix"), [("catboost", "cbm"), ("xgboost", "json"), ("lightgbm", "txt")]
)
def test_a_ranker_gives_a_ranking_and_is_never_a_regressor_unasked(
    library, suffix, output, refusal, tmp_path
):
    ranker, file = ranker_of(library), str(tmp_path / f"ranker.{suffix}")
    getattr(ranker, "booster_", ranker).save_model(file)
    for model in (ranker, file):
        for task in (None, "binary"):
            found = output(FLAG, model, task=task)
            assert (found.task, found.is_probability, found.pred) == ("binary", False, None)
            np.testing.assert_allclose(found.score, ranker.predict(X), rtol=1e-6)
        assert "is a ranker" in refusal(X.assign(y=AMOUNT), "y", model=model)
        assert output(AMOUNT, model, task="regression").task == "regression"


def test_xgboost_with_a_custom_objective_asks_for_its_task(output, refusal, tmp_path):
    def logistic(margins, data):
        risk = expit(margins)
        return risk - data.get_label(), risk * (1 - risk)

    booster = xgboost.train({"nthread": 1}, data := xgboost.DMatrix(X, FLAG), 5, obj=logistic)
    booster.save_model(file := tmp_path / "custom.json")
    assert "--task binary" in refusal(X.assign(y=FLAG), "y", model=file)
    np.testing.assert_allclose(output(FLAG, file, task="binary").score, booster.predict(data))
    np.testing.assert_allclose(
        output(FLAG, file, score_type="logit").score, expit(booster.predict(data)), 1e-6
    )
    assert output(FLAG, file, task="regression").task == "regression"


def test_so_does_an_xgboost_regressor_that_was_given_a_function(output, refusal):
    def logistic(truth, margins):
        return expit(margins) - truth, expit(margins) * expit(-margins)

    model = xgboost.XGBRegressor(objective=logistic, n_estimators=3, n_jobs=1).fit(X, FLAG)
    assert "--task binary" in refusal(X.assign(y=FLAG), "y", model=model)
    np.testing.assert_allclose(output(FLAG, model, task="binary").score, model.predict(X))
    np.testing.assert_allclose(output(AMOUNT, model).pred, model.predict(X))


def test_an_xgboost_regressor_of_counts_needs_no_task(output):
    assert output(GRADE, xgboost.train({"nthread": 1}, xgboost.DMatrix(X, GRADE), 3)).task == "regression"


@pytest.mark.parametrize("library", ["catboost", "lightgbm"])
def test_one_against_all_probabilities_are_divided_by_their_sum(library, output, tmp_path):
    if library == "catboost":
        model = catboost.CatBoostClassifier(loss_function="MultiClassOneVsAll", **CATBOOST).fit(X, GRADE)
    else:
        model = lightgbm.LGBMClassifier(objective="multiclassova", n_estimators=5, n_jobs=1, verbose=-1)
        model.fit(X, GRADE)
    getattr(model, "booster_", model).save_model(file := str(tmp_path / "saved.model"))
    own = model.predict_proba(X)
    for given in (model, file, model.predict_proba):
        found = output(GRADE, given)
        assert found.is_probability
        np.testing.assert_allclose(found.score, own / own.sum(axis=1, keepdims=True))
        np.testing.assert_array_equal(found.pred, model.predict(X).ravel())


@pytest.mark.parametrize(
    "wrap",
    [
        lambda model: FixedThresholdClassifier(model, threshold=0.2),
        lambda model: FixedThresholdClassifier(FrozenEstimator(model), threshold=0.2),
        lambda model: FixedThresholdClassifier(model, threshold=0.2).fit(X, FLAG),
        lambda model: TunedThresholdClassifierCV(model, cv="prefit", refit=False).fit(X, FLAG),
        lambda model: TunedThresholdClassifierCV(model, cv=2, scoring="f1").fit(X, FLAG),
    ],
)
def test_a_model_with_its_own_threshold_keeps_its_labels(wrap, output):
    model = wrap(make_pipeline(StandardScaler(), LogisticRegression()).fit(X, FLAG))
    before, found = dict(vars(model)), output(FLAG, model)
    np.testing.assert_allclose(found.score, model.predict_proba(X)[:, 1])
    np.testing.assert_array_equal(found.pred, model.predict(X))
    assert vars(model).keys() == before.keys()


def test_a_fixed_threshold_does_not_hide_what_is_inside_it(refusal):
    table, frozen = X.assign(y=FLAG), FrozenEstimator(LogisticRegression().fit(X, FLAG))
    assert "not fitted" in refusal(table, "y", model=FixedThresholdClassifier(LogisticRegression()))
    assert "frozen" in refusal(table, "y", estimator=FixedThresholdClassifier(frozen))

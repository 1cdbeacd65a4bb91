"""Recipes as people write them."""

import logging
import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestRegressor
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor, ExtraTreeRegressor

from reportgen import InputError
from reportgen.analysis.refits.recipe import inner_validation
from reportgen.analysis.refits.redaction import without_values


class Touchy(Ridge):
    """Fails on training sets that hold a row more than `alpha` times."""

    def fit(self, features, truth):
        warnings.warn(f"took {truth.sum():.3f} seconds", UserWarning, stacklevel=1)
        print("fitting")
        if np.unique(truth, return_counts=True)[1].max() > self.alpha:
            raise ValueError("too many copies of 'Ann Smith'")
        return super().fit(features, truth)


def auc(report):
    return next(score.oob_mean for score in report.refits if score.metric == "roc_auc")


def test_the_users_estimator_and_random_state_are_left_alone(audit, numbers):
    recipe = make_pipeline(StandardScaler(), RandomForestRegressor(3, n_jobs=2))
    before = pickle.dumps((recipe, np.random.get_state()))  # noqa: NPY002
    audit(*numbers, estimator=recipe, refits=3, sweep="max_depth=1,2", vary_model_seed=True)
    assert pickle.dumps((recipe, np.random.get_state())) == before  # noqa: NPY002


def test_unset_seeds_are_fixed_nested_ones_too(audit, numbers):
    recipe = make_pipeline(StandardScaler(), ExtraTreeRegressor())
    first, again, other = (
        audit(*numbers, estimator=recipe, refits=5, seed=seed).refits for seed in (0, 0, 1)
    )
    assert first == again != other


def test_mixed_types_gaps_dates_and_text(audit, classes):
    features, truth = classes
    table = pd.DataFrame(
        {
            "amount": np.where(np.arange(300) % 9 == 0, np.nan, features[:, 0]),
            "kind": pd.Series(np.where(features[:, 1] > 0, "a", "b")).mask(np.arange(300) % 7 == 0),
            "note": [
                f"case {row} looks {'high' if value > 0 else 'low'}"
                for row, value in enumerate(features[:, 2])
            ],
            "seen": pd.date_range("2020-01-01", periods=300, tz="UTC"),
            "paid": np.where(truth, "yes", "no"),
        }
    )
    columns = make_column_transformer(
        (SimpleImputer(), ["amount"]), (OneHotEncoder(), ["kind"]), (CountVectorizer(), "note")
    )
    report = audit(table, "paid", estimator=make_pipeline(columns, LogisticRegression()), refits=7)
    assert auc(report) > 0.75 and report.leakage.columns_checked == 3


def test_a_single_text_column(audit, classes):
    features, truth = classes
    table = pd.DataFrame(
        {"note": [f"case {i} {'high' if x > 0 else 'low'}" for i, x in enumerate(features[:, 0])], "y": truth}
    )
    report = audit(table, "y", estimator=make_pipeline(CountVectorizer(), MultinomialNB()), refits=5)
    assert auc(report) > 0.7 and "free text" in report.stability.recipes[0].reference.reason


@pytest.mark.parametrize("form", [sparse.csr_matrix, sparse.csc_array, sparse.coo_matrix])
def test_sparse_features_give_the_dense_numbers(audit, classes, form):
    features, truth = classes[0].clip(0), classes[1]
    dense, thin = (audit(x, truth, estimator=MultinomialNB(), refits=5) for x in (features, form(features)))
    assert auc(thin) == pytest.approx(auc(dense))


def test_a_tree_on_a_frame_with_gaps_equals_one_behind_a_pipeline(audit, classes):
    """Bare trees take a shortcut past scikit-learn's checks."""
    tree = DecisionTreeClassifier(max_depth=3, random_state=0)
    for gap in (0, np.nan):
        table = pd.DataFrame(classes[0], columns=list("abc")).mask(classes[0] > 1.5, gap)
        bare, piped = (
            audit(table, classes[1], estimator={"m": r}, refits=5) for r in (tree, make_pipeline(tree))
        )
        assert bare.refits == piped.refits


def test_class_weights_may_name_the_users_labels(audit, classes):
    features, truth = classes
    recalls = [
        audit(
            features, labels, estimator=LogisticRegression(class_weight={key: 9}), metric="recall", refits=5
        ).refits[0]
        for labels, key in ((truth, 1), (np.where(truth, "yes", "no"), "yes"), (2 * truth - 1, 1))
    ]
    assert recalls[0] == recalls[1] == recalls[2] and recalls[0].oob_mean > 0.9


def test_margins_give_no_probability_losses(audit, classes):
    report = audit(*classes, estimator=LinearSVC(), refits=5)
    assert auc(report) > 0.8 and [part.loss for part in report.decompositions] == ["zero_one"]


@pytest.mark.parametrize(("library", "name"), [("lightgbm", "LGBMClassifier"), ("xgboost", "XGBClassifier")])
def test_boosting_libraries_with_text_labels(audit, classes, capfd, library, name):
    recipe = getattr(pytest.importorskip(library), name)(n_estimators=8, n_jobs=1)
    report = audit(classes[0], np.where(classes[1], "yes", "no"), estimator=recipe, refits=5)
    assert auc(report) > 0.75 and capfd.readouterr().out == ""
    assert report.boosting[0].score.y[-1] == pytest.approx(report.fit_estimate("roc_auc").value)


def test_failures_are_counted_and_warnings_shown_once(audit, numbers, severities, caplog, capsys):
    with caplog.at_level(logging.WARNING, "reportgen"):
        report = audit(*numbers, estimator=Touchy(alpha=4), refits=40)
    study = report.stability.recipes[0]
    assert 0 < study.failed == 40 - study.made and severities(report)["failed-refits"] == "warning"
    assert study.first_error == "ValueError: too many copies of …." and len(study.warnings) == 1
    assert caplog.text.count("UserWarning") == 1 and capsys.readouterr().out == ""


@pytest.mark.parametrize(("alpha", "message"), [(0, "cannot be fitted"), (1, "failed in all.*subsample=")])
def test_a_recipe_that_always_fails_gives_its_error_once(audit, numbers, alpha, message):
    with pytest.raises(InputError, match=message) as raised:
        audit(*numbers, estimator=Touchy(alpha=alpha))
    assert str(raised.value).count("too many copies") == 1


@pytest.mark.parametrize(
    ("message", "kept"),
    [
        ("Found unknown categories ['Oslo', 'Rome'] in column 2", "Found unknown categories … in column …"),
        ("it doesn't fit: 'Ann'", "it doesn't fit: …"),
        ("cannot read /home/ann/model.bin today", "cannot read … today"),
    ],
)
def test_messages_lose_values_and_paths(message, kept):
    assert without_values(message, np.zeros((2, 2))) == kept


@pytest.mark.parametrize("container", [pd.DataFrame, lambda cells: pd.DataFrame(cells).to_numpy()])
def test_unquoted_values_are_removed_too(container):
    features = container({"name": ["Ann Smith", None], "pay": [51234.5, 7.0]})
    message = "KeyError: no rate for ann smith, id P-0071, at 51234.5."
    assert without_values(message, features) == "KeyError: no rate for … …, id …, at …."


def test_a_recipe_with_inner_validation_never_sees_copies(audit, spy):
    recipe, fits = spy
    rows = np.arange(200.0)
    audit(rows[:, None], rows, estimator=GridSearchCV(recipe, {}, cv=2), refits=5)
    assert len(fits) > 15 and all(len(set(trained)) == len(trained) for trained, _scored in fits)


def test_a_search_is_not_misled_into_variance(audit, severities):
    """With copies on both sides of its split, the search would pick the full tree that it rejects."""
    rng = np.random.default_rng(0)
    features = rng.normal(size=(300, 1))
    truth = features[:, 0] + rng.normal(size=300)
    folds = KFold(3, shuffle=True, random_state=0)
    search = GridSearchCV(DecisionTreeRegressor(), {"max_depth": [2, None]}, cv=folds)
    report = audit(features, truth, estimator=search, holdout=0, refits=22)
    assert report.decompositions[0].variance < 0.2 * report.decompositions[0].total
    assert "high-variance" not in severities(report)


def test_only_real_early_stopping_is_inner_validation(classes):
    for stops in (True, False, "auto"):
        fitted = HistGradientBoostingClassifier(max_iter=1, early_stopping=stops).fit(*classes)
        assert (inner_validation(fitted) is not None) == (stops is True)
    assert inner_validation(LogisticRegression()) is None

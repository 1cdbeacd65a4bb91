"""Fitted models and recipes: their SPECs, their features and their output."""

import pickle
import subprocess
import sys

import cloudpickle
import joblib
import numpy as np
import pandas as pd
import pytest
import skops.io
from scipy import sparse
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier, StackingClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from reportgen.errors import InputError
from reportgen.inputs.dataset import Target
from reportgen.inputs.models.predict import predict
from reportgen.inputs.models.specs import Loader
from reportgen.tasks import BINARY, MULTICLASS

X = np.random.default_rng(0).normal(size=(60, 3))
Y = np.where(X[:, 0] + X[:, 1] * X[:, 2] > 0, "bad", "good")
CODES = (Y == "bad").astype(int)
TABLE = pd.DataFrame(X, columns=["a", "b", "c"]).assign(y=Y)
BAD = Target("y", BINARY, ("good", "bad"), ("good", "bad"))


@pytest.mark.parametrize(
    "model",
    [
        LogisticRegression(),
        DecisionTreeClassifier(max_depth=2),
        RandomForestClassifier(4, max_depth=3),
        FixedThresholdClassifier(LogisticRegression(), threshold=0.8),
    ],
)
def test_scores_are_for_the_positive_class_and_labels_the_models_own(model):
    output = predict(model.fit(X, Y), X, CODES, BAD)
    np.testing.assert_array_equal(output.score, model.predict_proba(X)[:, 0])
    np.testing.assert_array_equal(output.pred, model.predict(X) == "bad")


def test_margins_turn_with_the_positive_class_and_take_a_threshold():
    model = LinearSVC().fit(X, Y)
    output = predict(model, X, CODES, Target("y", BINARY, BAD.classes, BAD.labels, threshold=0.4))
    np.testing.assert_array_equal(output.score, -model.decision_function(X))
    np.testing.assert_array_equal(output.pred, -model.decision_function(X) >= 0.4)
    assert not output.is_probability


def test_a_class_unseen_in_training_gets_probability_zero():
    target = Target("y", MULTICLASS, ("bad", "fair", "good"))
    on_labels, on_codes = LogisticRegression().fit(X, Y), LogisticRegression().fit(X, 2 - 2 * CODES)
    expected = np.insert(on_labels.predict_proba(X), 1, 0, axis=1)
    for output in predict(on_labels, X, CODES, target), predict(on_codes, X, CODES, target, on_codes=True):
        np.testing.assert_allclose(output.score, expected)
        np.testing.assert_array_equal(output.pred, expected.argmax(axis=1))


def test_a_fitted_model_gets_its_own_columns_in_its_own_order(read, write):
    model = LogisticRegression().fit(TABLE[["c", "a"]], Y)
    path = write(TABLE.rename(columns=str.upper).to_csv())
    for features in (None, "a,c"):
        dataset = read(path, "y", model={"m": model}, positive="bad", features=features)
        assert dataset.models[0].features == ["c", "a"]
        np.testing.assert_allclose(
            dataset.rows.predictions["m"].score, model.predict_proba(TABLE[["c", "a"]])[:, 0]
        )


@pytest.mark.parametrize("form", [np.asarray, sparse.coo_matrix, np.ndarray.tolist, pd.DataFrame])
def test_features_without_names(form, read):
    model = LogisticRegression().fit(X[:, [2, 0]], CODES)
    dataset = read(
        form(X[:40]), CODES[:40], test=(form(X[40:]), CODES[40:]), model={"m": model}, features=[2, 0]
    )
    assert (len(dataset.rows), dataset.rows.predictions) == (40, {})
    np.testing.assert_allclose(dataset.test.predictions["m"].score, model.predict_proba(X[40:, [2, 0]])[:, 1])


def test_a_text_model_gets_a_series(read):
    texts = [f"a {label} day" for label in Y]
    model = make_pipeline(TfidfVectorizer(), LogisticRegression()).fit(texts, CODES)
    for data, truth in ((texts, CODES), ({"text": texts, "y": CODES}, "y")):
        score = read(data, truth, model={"m": model}).rows.predictions["m"].score
        np.testing.assert_allclose(score, model.predict_proba(texts)[:, 1])


def test_default_features_are_those_without_a_role_less_ids(read, write):
    rows = np.arange(60)
    table = TABLE.assign(
        case_id=rows + 1000,
        token=[f"k{i}" for i in rows],
        ward=rows % 6,
        w=1 + rows % 2,
        p=0.5,
        site=rows % 2,
    )
    recipes = {"all": DummyClassifier(), "fewer": DummyClassifier(), "one": DummyClassifier()}
    options = {"score": "p", "cluster": "ward", "weight": "w", "by": "site", "positive": "bad"}
    dataset = read(
        write(table.to_csv()), "y", estimator=recipes, exclude="fewer=b,c", features="one=b", **options
    )
    expected = {"all": ["a", "b", "c", "site"], "fewer": ["a", "site"], "one": ["b"]}
    assert {model.name: model.features for model in dataset.models[1:]} == expected
    assert {name: list(r.select(dataset.rows.features)) for name, r in dataset.recipes.items()} == expected


def test_a_series_keeps_its_column_from_the_features_only_if_it_is_that_column(read):
    options = {"estimator": DummyClassifier(), "positive": "bad"}
    assert read(TABLE, TABLE.y, **options).models[0].features == ["a", "b", "c"]
    assert read(TABLE.assign(y=X[:, 0]), TABLE.y, **options).models[0].features == ["a", "b", "c", "y"]


def test_recipes_without_names_are_numbered(read):
    recipes = [StackingClassifier([("svm", LinearSVC())]), LinearSVC, LinearSVC()]
    assert list(read(X, CODES, estimator=recipes).recipes) == [
        "StackingClassifier",
        "LinearSVC",
        "LinearSVC 2",
    ]


def test_a_row_number_is_a_feature_if_there_is_no_other(read):
    assert read({"row": np.arange(60), "y": CODES}, "y", estimator=DummyClassifier()).models[0].features == [
        "row"
    ]


def test_features_from_text_are_typed_as_pandas_types_them(read, write):
    path = write(
        '"y","n","x","job","flag"\n0,1,NA,"a b",TRUE\n1,2,2.5,NA,FALSE\n1,2,,"a b",TRUE\n0,4,1e3,"c",TRUE\n'
    )
    dataset = read(path, "y", estimator=DummyClassifier())
    pd.testing.assert_frame_equal(dataset.rows.features, pd.read_csv(path).drop(columns="y"))
    assert dataset.target.labels == (0, 1)
    assert (
        dataset.origin.data_hash == read(pd.read_csv(path), "y", estimator=DummyClassifier()).origin.data_hash
    )


def test_real_training_tables(reference, read):
    dataset = read(reference / "credit_data.csv", "Status", estimator=DummyClassifier(), positive="bad")
    pd.testing.assert_frame_equal(
        dataset.rows.features, pd.read_csv(reference / "credit_data.csv").iloc[:, 1:]
    )
    assert (
        len(read(reference / "penguins.csv", "sex", estimator=DummyClassifier(), positive="male").rows) == 333
    )


def test_a_test_file_shares_types_and_clusters_with_the_data(read, write):
    train = write("y,who,x\n0,a,1\n1,b,2\n,b,3\n1,c,4\n", "train.csv")
    test = write("x,p,who,y\n,0.2,c,0\n7,,d,1\n8,0.7,a,1\n", "test.csv")
    dataset = read(train, "y", test=test, score="p", estimator=DummyClassifier(), cluster="who")
    assert (dataset.rows.cluster.tolist(), dataset.test.cluster.tolist()) == ([0, 1, 2], [2, 0])
    assert (dataset.rows.numbers.tolist(), dataset.test.numbers.tolist()) == ([1, 2, 4], [1, 3])
    assert dataset.rows.features.x.dtype == dataset.test.features.x.dtype == float
    assert dataset.test.predictions["p"].score.tolist() == [0.2, 0.7]
    assert dataset.origin.source == "train.csv and test.csv"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": LogisticRegression()}, "not fitted"),
        ({"model": LogisticRegression().fit(X, CODES)}, "labels that the model was fitted on"),
        ({"model": LogisticRegression().fit(X[:, :2], Y)}, "--features"),
        ({"model": LogisticRegression().fit(TABLE[["a"]].rename(columns={"a": "z"}), Y)}, "column 'z'"),
        ({"model": LogisticRegression().fit(X, Y), "data": TABLE.assign(a=np.nan)}, "failed to predict"),
        ({"estimator": [DummyClassifier(), LinearRegression()]}, "Audit them apart"),
        ({"estimator": DummyClassifier(), "features": "a,y"}, "cannot be a feature"),
        ({"estimator": DummyClassifier(), "features": "other=a"}, "names no model 'other'"),
        ({"estimator": DummyClassifier(), "exclude": "a,b,c"}, "No columns are left"),
        ({"estimator": DummyClassifier(), "truth": Y, "test": TABLE}, "test=(X_test, y_test)"),
        ({"estimator": "tree"}, "package.module:name"),
        ({"estimator": "sklearn.svm:LinearSCV"}, "Did you mean 'LinearSV"),
        ({"estimator": "no_such_package:x"}, "ModuleNotFoundError"),
        ({"estimator": "missing.py:x"}, "no model file"),
        ({"estimator": "sklearn.pipeline:Pipeline"}, "without arguments"),
        ({"estimator": "sklearn.preprocessing:StandardScaler"}, "cannot predict"),
    ],
)
def test_refusals_name_the_cause(options, message, refusal):
    assert message in refusal(**{"data": TABLE, "truth": "y", "positive": "bad"} | options)


def test_a_slip_does_not_turn_a_measurement_into_text(refusal, write):
    path = write(TABLE.to_csv(index=False).replace(str(X[4, 1]), "?"))
    assert "'b', line 6" in refusal(path, "y", estimator=DummyClassifier(), positive="bad")


def test_a_pickle_is_not_opened_unless_allowed(write, tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    with pytest.raises(InputError, match="--allow-pickle"):
        Loader().estimator(write(pickle.dumps(Trap()), "model.pkl"))
    with pytest.raises(InputError, match="could not be opened"):
        Loader().estimator(write(pickle.dumps(Trap()), "model.skops"))
    assert not (tmp_path / "ran").exists()
    joblib.dump(LinearRegression().fit(X, X[:, 0]), path := tmp_path / "model.joblib")
    np.testing.assert_allclose(Loader(allow_pickle=True).estimator(path).predict(X), X[:, 0])


def test_skops_types_are_trusted_by_name(tmp_path):
    model = make_pipeline(FunctionTransformer(np.nan_to_num), LinearRegression()).fit(X, X[:, 0])
    skops.io.dump(model, path := tmp_path / "model.skops")
    with pytest.raises(InputError, match=r"--trust .*nan_to_num"):
        Loader().estimator(path)
    loaded = Loader(trust=skops.io.get_untrusted_types(file=path)).estimator(path)
    np.testing.assert_allclose(loaded.predict(X), X[:, 0])


def test_classes_from_a_users_file_reach_another_process(write, monkeypatch, capsys):
    monkeypatch.setattr(sys, "path", list(sys.path))
    write("def answer():\n    return 42\n", "neighbour_of_recipe.py")
    code = (
        "from neighbour_of_recipe import answer\n"
        "print('hello')\n"
        "class Own:\n"
        "    def predict(self): return answer()\n"
    )
    loader, spec = Loader(), f"{write(code, 'recipe.py')}:Own"
    model, _ = loader.estimator(spec), loader.estimator(spec)
    assert capsys.readouterr() == ("", "hello\n")
    worker = [sys.executable, "-c", "import pickle, sys; print(pickle.load(sys.stdin.buffer).predict())"]
    assert subprocess.run(worker, input=cloudpickle.dumps(model), capture_output=True).stdout.strip() == b"42"

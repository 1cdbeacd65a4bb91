"""A model gets the values that it was fitted on, and its output is read the right way."""

import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import sklearn.base
import skops.io
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import HistGradientBoostingClassifier, IsolationForest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder
from sklearn.svm import SVC

import reportgen
from reportgen.analysis.shared.features import column_as_numbers

RNG, N = np.random.default_rng(0), 240
JOB = RNG.integers(0, 6, N)
TABLE = pd.DataFrame(
    {
        "job": np.array([" Private", " State", "NA", "None", "", "army"])[JOB],
        "zip": RNG.choice(["007", "012", "300"], N),
        "x": RNG.normal(size=N).round(3),
    }
)
Y = (JOB % 2 + TABLE.x / 2 + RNG.normal(size=N) / 3 > 0.5).astype(int)
SHUFFLED = TABLE.assign(y=Y).iloc[:, ::-1]
READINGS = [
    {},
    {"skipinitialspace": True},
    {"keep_default_na": False},
    {"skipinitialspace": True, "keep_default_na": False},
    {"dtype": {"zip": str}},
]


def fitted(frame, *before):
    words = make_pipeline(*before, OneHotEncoder(handle_unknown="ignore"))
    columns = make_column_transformer((words, ["job", "zip"]), remainder="passthrough")
    return make_pipeline(columns, LogisticRegression()).fit(frame[list(TABLE)], Y)


def assert_own_scores(dataset, name, model, frame):
    scored = dataset.test or dataset.rows
    np.testing.assert_allclose(scored.predictions[name].score, model.predict_proba(frame[list(TABLE)])[:, 1])


@pytest.fixture
def path(write):
    return write(SHUFFLED.to_csv(index=False))


@pytest.mark.parametrize("is_ragged", [False, True])
@pytest.mark.parametrize(
    "before", [(), (SimpleImputer(strategy="constant", fill_value="None"),), (FunctionTransformer(),)]
)
def test_each_model_gets_the_file_as_it_was_read_for_fitting(before, is_ragged, read, write):
    text = SHUFFLED.assign(job=TABLE.job.replace("army", " army")).to_csv(index=False)
    path = write(text.replace("\n", "\n\n", 2) if is_ragged else text)
    frames = {str(i): pd.read_csv(path, **options) for i, options in enumerate(READINGS)}
    models = {name: fitted(frame, *map(sklearn.base.clone, before)) for name, frame in frames.items()}
    dataset = read(path, "y", model=models)
    for name, model in models.items():
        assert_own_scores(dataset, name, model, frames[name])


def test_a_reading_is_noted_only_where_the_model_does_not_show_it(path, read):
    frame = pd.read_csv(path)
    assert read(path, "y", model=fitted(frame)).notes == ()
    notes = read(path, "y", model=fitted(frame, FunctionTransformer())).notes
    assert any("column 'job'" in note and "as pandas.read_csv reads it" in note for note in notes)


def test_values_that_the_model_never_saw_are_counted(path, read):
    model = fitted(pd.read_csv(path).fillna("missing"))
    count = np.isin(JOB, (2, 3, 4)).sum()
    assert any(f"In {count} rows of 240, column 'job'" in note for note in read(path, "y", model=model).notes)


def test_typed_sources_reach_the_model_unchanged(path, read, tmp_path):
    model = fitted(TABLE, FunctionTransformer())
    SHUFFLED.to_parquet(parquet := tmp_path / "table.parquet")
    for data, test in ((SHUFFLED, None), (parquet, None), (path, parquet)):
        assert_own_scores(read(data, "y", model={"m": model}, test=test), "m", model, TABLE)


def test_a_workbook_keeps_its_spaces_and_words(read, tmp_path):
    SHUFFLED.to_excel(book := tmp_path / "table.xlsx", index=False)
    for frame in (TABLE, pd.read_excel(book, engine="openpyxl")):
        model = fitted(frame)
        assert_own_scores(read(book, "y", model={"m": model}), "m", model, frame)


def test_some_of_the_rows_get_their_own_values(path, read):
    frame = pd.read_csv(path)
    dataset = read(path, "y", model={"m": fitted(frame)})
    rows = np.array([200, 3, 77, 5, 6, 7])
    selected = dataset.fitted["m"].select(dataset.rows.take(rows).features)
    pd.testing.assert_frame_equal(selected, frame[list(TABLE)].iloc[rows])


def test_categories_inside_a_search_of_gradient_boosting(path, read):
    frame = TABLE.astype({"job": "category", "zip": "category"})
    model = GridSearchCV(HistGradientBoostingClassifier(max_iter=5), {"max_depth": [3]}, cv=2).fit(frame, Y)
    assert_own_scores(read(path, "y", model={"m": model}), "m", model, frame)


def test_a_model_without_names_says_which_order_it_got(read):
    table = pd.DataFrame({"a": TABLE.x, "b": JOB, "y": Y})
    model = LogisticRegression().fit(table[["b", "a"]].to_numpy(), Y)
    assert "table's order: 'a', 'b'" in read(table, "y", model=model).notes[0]
    assert read(table, "y", model=model, features="b,a").notes == ()


@pytest.mark.parametrize(
    "wrap",
    [lambda svc: GridSearchCV(svc, {"C": [1]}, cv=2), lambda svc: GridSearchCV(make_pipeline(svc), {}, cv=2)],
)
def test_margins_of_pairs_are_not_taken_for_those_of_classes(wrap, read):
    features, truth = JOB[:, None], JOB % 3
    for shape in ("ovo", "ovr"):
        model = wrap(SVC(decision_function_shape=shape)).fit(features, truth)
        output = read(features, truth, model={"m": model}).rows.predictions["m"]
        np.testing.assert_array_equal(output.pred, model.predict(features))
        assert (output.score is None) == (shape == "ovo")


def test_outlier_detectors_are_refused_with_a_way_that_works(read, refusal):
    table = SHUFFLED[["x", "y"]]
    forest = IsolationForest(n_estimators=5).fit(table[["x"]])
    for model in (forest, forest.decision_function, make_pipeline(forest)):
        assert "outlier detector" in refusal(table, "y", model=model)
    output = read(table, "y", model={"m": lambda X: -forest.decision_function(X)}).rows.predictions["m"]
    np.testing.assert_allclose(output.score, -forest.decision_function(table[["x"]]))


def test_functions(path, read, refusal):
    def output(function, **options):
        return read(path, "y", model={"m": function}, **options).rows.predictions["m"]

    risk = 1 / (1 + np.exp(-TABLE.x))
    probability = output(lambda X: 1 / (1 + np.exp(-X.x)))
    np.testing.assert_allclose(probability.score, risk)
    np.testing.assert_array_equal(probability.pred, risk >= 0.5)
    assert (output(lambda X: X.x).pred, output(lambda X: X.x).is_probability) == (None, False)
    np.testing.assert_array_equal(output(lambda X: X.x.round().astype(int)).score, TABLE.x.round())
    np.testing.assert_array_equal(output(lambda X: X.x > 0).pred, TABLE.x > 0)
    np.testing.assert_array_equal(output(lambda X: np.where(X.x > 0, "yes", "no")).pred, TABLE.x > 0)
    pair = output(lambda X: pd.DataFrame({1: X.x, 0: -X.x}), score_type="rank")
    np.testing.assert_allclose(pair.score, 2 * TABLE.x)
    np.testing.assert_allclose(output(lambda X: X.x, task="regression").pred, TABLE.x)
    assert "one value a row" in refusal(path, "y", model=lambda X: 0.5)
    assert "failed to predict" in refusal(path, "y", model=lambda X: X.absent)

    model = fitted(frame := pd.read_csv(path))
    for function in (model.predict_proba, lambda: model, lambda seed=0: model):
        np.testing.assert_allclose(output(function).score, model.predict_proba(frame[list(TABLE)])[:, 1])


@pytest.mark.parametrize(("suffix", "dump"), [("pkl", pickle.dumps), ("skops", skops.io.dumps)])
def test_another_version_of_scikit_learn_is_noted(suffix, dump, path, read, write, monkeypatch):
    model = LogisticRegression().fit(TABLE[["x"]], Y)
    assert read(path, "y", model=write(dump(model), f"m.{suffix}"), allow_pickle=True).notes == ()
    with monkeypatch.context() as patch:
        patch.setattr(sklearn.base, "__version__", "1.0.2")
        file = write(dump(model), f"m.{suffix}")
    (note,) = read(path, "y", model=file, allow_pickle=True).notes
    assert f"saved by scikit-learn 1.0.2 and run with {sklearn.__version__}" in note


@pytest.mark.parametrize("form", ["objects", "arrow", "parquet"])
def test_a_leaking_decimal_column_is_found(form, tmp_path):
    refund = pd.Series([None, *(Decimal(f"{100 * y + i / 100:.2f}") for i, y in enumerate(Y[1:]))])
    table = pd.DataFrame({"refund": refund, "x": TABLE.x, "y": Y})
    if form == "arrow":
        table = table.astype({"refund": pd.ArrowDtype(pa.decimal128(8, 2))})
    if form == "parquet":
        table.to_parquet(table := tmp_path / "table.parquet")
    result = reportgen.audit(table, "y", estimator=DummyClassifier(), refits=10, resamples=200, jobs=1)
    strongest = result.leakage.telling_features[0]
    assert (strongest.column, strongest.score.value > 0.95) == ("refund", True)


def test_decimals_in_an_array_are_numbers():
    assert column_as_numbers(pd.Series([Decimal("10.5"), Decimal(2), Decimal(9)])).tolist() == [8.5, 0, 7]

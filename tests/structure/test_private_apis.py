"""The private names of other libraries that reportgen relies on. If an upgrade breaks one, it shows here."""

import ast
import os
import re
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest
from sklearn import metrics
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeRegressor

import reportgen

GUARDED = {
    "_score_func",
    "_sign",
    "_kwargs",
    "_response_method",
    "_regression",
    "_transformer_to_input_indices",
    "_preprocessor",
    "_estimator_type",
    "_lbllist",
    "_ynames_map",
    "_dask",
}
NOT_PRIVATE_APIS = {
    "_exit",  # os._exit is documented
    "_delta_log",  # this and the next two are names of folders
    "_spark_metadata",
    "_temporary",
}
TABLE = pd.DataFrame({"size": np.arange(30.0), "colour": pd.Categorical(["red", "blue", "green"] * 10)})


def test_the_source_uses_no_private_name_without_a_guard():
    used, own, f_string_pieces = set(), set(), set()
    for path in Path(reportgen.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            match node:
                case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                    own.add(name)
                case ast.Name(id=name, ctx=ast.Store()) | ast.Attribute(attr=name, ctx=ast.Store()):
                    own.add(name)
                case ast.Attribute(attr=name):
                    used.add(name)
                case ast.ImportFrom(module=str(module), names=names):
                    used.update(module.split("."), (alias.name for alias in names))
                case ast.JoinedStr(values=pieces):  # the "_name" of f"{prefix}_name" is no attribute
                    f_string_pieces.update(pieces)
                case ast.Constant(value=str(text)) if node not in f_string_pieces:  # as given to getattr
                    used.add(text.removeprefix("."))
    private = {name for name in used - own if re.fullmatch(r"_[a-z]\w*[a-z]", name)}
    assert private - NOT_PRIVATE_APIS <= GUARDED


def test_a_scorer_has_score_func_sign_kwargs_and_response_method():
    scorer = metrics.make_scorer(metrics.fbeta_score, greater_is_better=False, beta=2)
    assert scorer._score_func is metrics.fbeta_score
    assert (scorer._sign, scorer._kwargs, scorer._response_method) == (-1, {"beta": 2}, "predict")
    assert tuple(metrics.get_scorer("roc_auc")._response_method) == ("decision_function", "predict_proba")


def test_the_metrics_of_numbers_are_in_the_module_regression():
    assert metrics.mean_absolute_error.__module__.endswith("._regression")
    assert not metrics.brier_score_loss.__module__.endswith("._regression")


def test_a_column_transformer_has_transformer_to_input_indices():
    fitted = ColumnTransformer([("encode", OneHotEncoder(), ["colour"])]).fit(TABLE)
    assert fitted._transformer_to_input_indices["encode"] == [1]


def test_histogram_boosting_keeps_its_categories_in_preprocessor():
    model = HistGradientBoostingRegressor(max_iter=1, categorical_features="from_dtype")
    encoders = [part for _name, part, _columns in model.fit(TABLE, TABLE["size"])._preprocessor.transformers_]
    (categories,) = [encoder.categories_ for encoder in encoders if hasattr(encoder, "categories_")]
    assert list(categories[0]) == ["blue", "green", "red"]


def test_estimator_type_is_needed_only_for_models_without_tags():
    """Models written for scikit-learn before 1.6 declare `_estimator_type`; its own have public tags."""
    assert DecisionTreeRegressor().__sklearn_tags__().estimator_type == "regressor"


def test_the_stata_reader_names_each_columns_labels_in_lbllist(tmp_path):
    TABLE.to_stata(tmp_path / "table.dta", write_index=False)
    with pd.read_stata(tmp_path / "table.dta", iterator=True) as reader:
        label_sets = reader.value_labels()
        of_size, of_colour = reader._lbllist
    assert of_size not in label_sets
    assert list(label_sets[of_colour].values()) == ["blue", "green", "red"]


def test_a_multinomial_logit_names_its_classes_in_ynames_map():
    statsmodels = pytest.importorskip("statsmodels.api")
    model = statsmodels.MNLogit(TABLE["colour"].astype(object), TABLE[["size"]])
    assert model._ynames_map == {0: "blue", 1: "green", 2: "red"}


def test_joblibs_copy_of_loky_has_a_pool_whose_workers_can_be_killed():
    from joblib.externals.loky import ProcessPoolExecutor

    pool = ProcessPoolExecutor(1, env={"OMP_NUM_THREADS": "7"})
    worker = pool.submit(os.getpid).result()
    assert pool.submit(os.getenv, "OMP_NUM_THREADS").result() == "7"
    nap = pool.submit(time.sleep, 600)
    while not nap.running():
        time.sleep(0.01)
    pool.shutdown(kill_workers=True)
    assert not psutil.pid_exists(worker)


def test_joblibs_auto_batching_mixin_sizes_the_batches():
    from joblib.parallel import AutoBatchingMixin

    batching = AutoBatchingMixin()
    assert batching.compute_batch_size() == 1 and callable(batching.batch_completed)


def test_joblibs_dask_module_has_the_methods_that_we_override():
    """The tests of long runs try them on a cluster."""
    from joblib._dask import DaskDistributedBackend

    assert {"submit", "effective_n_jobs"} <= vars(DaskDistributedBackend).keys()

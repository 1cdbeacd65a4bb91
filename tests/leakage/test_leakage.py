"""Each leak is found when planted, and not otherwise."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_iris
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.naive_bayes import GaussianNB


@pytest.fixture
def check(audit, severities):
    def run(code, *data, estimator=None, **options):
        return severities(audit(*data, estimator=estimator or DummyClassifier(), refits=2, **options)).get(
            code
        )

    return run


def table_of(features, truth):
    return pd.DataFrame(features).add_prefix("x").assign(y=truth)


@pytest.mark.parametrize(("start", "expected"), [(200, None), (185, "warning"), (100, "critical")])
def test_test_rows_that_also_train(check, classes, start, expected):
    table = table_of(*classes)
    assert check("train-test-overlap", table[:200], "y", test=table[start:]) == expected


@pytest.mark.parametrize("holdout", [0, 0.25])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_copies_in_one_table_leak_unless_clustered(check, classes, holdout, form):
    case = np.arange(300).repeat(2)
    data = form(np.tile(classes[0], 2)[case]), classes[1][case]
    assert check("train-test-overlap", *data, holdout=holdout) == "critical"
    assert check("train-test-overlap", *data, holdout=holdout, cluster=case) is None


@pytest.mark.parametrize("seed", range(3))
def test_rows_alike_by_coincidence_are_no_leak(check, seed):
    rng = np.random.default_rng(seed)
    one_hot = np.hstack([np.eye(6)[rng.integers(6, size=500)] for _ in range(3)])
    assert check("train-test-overlap", one_hot, rng.integers(2, size=500)) is None
    bits = rng.integers(2, size=(500, 8))
    assert check("train-test-overlap", bits, bits[:, 0] ^ bits[:, 1]) is None


def test_copies_do_not_make_a_sound_model_look_biased(audit, classes, severities):
    case = np.arange(300).repeat(4)
    found = severities(audit(classes[0][case], classes[1][case], estimator=GaussianNB()))
    assert "train-test-overlap" in found and "high-bias" not in found


def test_test_rows_from_the_past_or_from_known_clusters(check, classes):
    table = table_of(*classes).assign(day=np.arange(300), shop=np.arange(300) // 10)
    for role in ({"time": "day"}, {"cluster": "shop"}):
        assert check("train-test-overlap", table[::2], "y", test=table[1::2], **role) == "warning"
        assert check("train-test-overlap", table[:200], "y", test=table[200:], **role) is None


@pytest.mark.parametrize(
    "leak",
    [
        lambda y, rng: y + rng.normal(size=len(y)) / 10,
        lambda y, rng: np.where(y, rng.choice(["a", "c"], len(y)), rng.choice(["b", "d"], len(y))),
        lambda y, rng: np.where(y, rng.normal(size=len(y)), np.nan),
    ],
    ids=["number", "category", "gap"],
)
def test_a_column_made_from_the_class(audit, classes, leak):
    table = table_of(*classes).assign(refund=leak(classes[1], np.random.default_rng(0)))
    (finding,) = [
        f
        for f in audit(table, "y", estimator=DummyClassifier(), refits=2).findings
        if f.code == "leaking-feature"
    ]
    assert finding.severity == "warning" and "refund" in finding.message


def test_a_column_made_from_the_number_unless_excluded(check, numbers):
    table = table_of(*numbers).assign(total=np.exp(numbers[1]))
    assert check("leaking-feature", table, "y", estimator=DummyRegressor()) == "warning"
    assert check("leaking-feature", table, "y", estimator=DummyRegressor(), exclude="total") is None


def test_a_strong_honest_column_is_no_leak(check):
    assert check("leaking-feature", *load_iris(return_X_y=True), holdout=0) is None


def test_a_constant_column_in_a_file_sorted_by_class_is_no_leak(check):
    features = np.c_[np.ones(200), np.random.default_rng(0).normal(size=200)]
    assert check("leaking-feature", features, np.arange(200) // 100) is None

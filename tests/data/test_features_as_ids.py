"""A column that a model reads explains alike predictions, and marks repeats only if the truth agrees."""

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeRegressor

from tests.support.audits import audit


def tree_on(name, effect_of_group, seed, role):
    """Returns the audit of an unpruned tree that reads a column of 150 values, with a test set."""
    rng = np.random.default_rng(seed)
    group = rng.integers(150, size=1500)
    y = effect_of_group * rng.normal(size=150)[group] + rng.normal(size=1500)
    table = pd.DataFrame({name: group, "stage": rng.integers(2, size=1500), "y": y})
    train, test = table[:300], table[300:]
    tree = DecisionTreeRegressor(random_state=0).fit(train[[name, "stage"]], train.y)
    return audit(train, "y", test=test, refits=3, require="mae<3", **{role: tree})


@pytest.mark.parametrize("role", ["model", "estimator"])
@pytest.mark.parametrize(("name", "seed"), [("age", 0), ("patient_id", 1)])
def test_independent_rows_that_a_tree_predicts_alike_are_no_repeats(name, seed, role):
    result = tree_on(name, 0, seed, role)
    assert result.data.cluster is None
    assert result.verdict == "pass"
    assert not {"train-test-overlap", "dependent-rows"} & {found.code for found in result.findings}


@pytest.mark.parametrize("role", ["model", "estimator"])
@pytest.mark.parametrize(("name", "seed"), [("age", 0), ("patient_id", 1)])
def test_real_repeats_are_found_though_the_model_reads_their_id(name, seed, role):
    result = tree_on(name, 0.7, seed, role)
    assert result.data.cluster == name
    assert result.verdict == "inconclusive"
    assert "train-test-overlap" in {found.code for found in result.findings}

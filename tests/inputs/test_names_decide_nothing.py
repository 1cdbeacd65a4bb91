"""A column is read by its cells, so that it is read alike under every name."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

from reportgen.errors import InputError
from tests.support.audits import audit

pytestmark = pytest.mark.parametrize("name", ["order_id", "Nummer"])


def orders():
    rng = np.random.default_rng(0)
    truth = rng.normal(size=200)
    return pd.DataFrame({"y": truth, "p": truth + rng.normal(size=200)})


def test_numbers_of_the_rows_are_no_default_feature(name):
    table = orders().assign(**{name: 5000 + np.arange(200)})
    assert audit(table, "y", estimator=LinearRegression(), refits=2).models[0].features == ["p"]


def test_numbers_of_the_rows_are_not_searched(name):
    table = orders().assign(kind=np.arange(200) % 3, **{name: np.arange(200) // 2})
    assert audit(table, "y", pred="p", search="all").search.columns == ["kind"]


def test_tables_in_different_orders_are_not_paired_by_position(name):
    table = orders().assign(**{name: np.arange(200)})
    with pytest.raises(InputError, match="differs row by row"):
        audit(table[[name, "p"]], "y", pred="p", truth_from=table[[name, "y"]][::-1].reset_index(drop=True))


def test_where_tells_long_numbers_apart(name):
    table = orders().assign(**{name: 10**17 + np.arange(200) % 2})
    assert audit(table, "y", pred="p", where=f"{name}={10**17 + 1}").rows == 100

"""An array beside a table has one value for each row as given, whatever `where` and `count` then do."""

import numpy as np
import pandas as pd
import pytest

import reportgen

RNG = np.random.default_rng(0)
RISK = RNG.random(200)
TABLE = pd.DataFrame(
    {
        "y": RNG.random(200) < RISK,
        "p": RISK,
        "n": np.tile([0, 2], 100),  # as many rows afterwards as before
        "part": RNG.choice(["a", "b"], 200),
    }
)


@pytest.mark.parametrize("choice", [{"count": "n"}, {"where": "part=a"}, {"count": "n", "where": "p>0.2"}])
@pytest.mark.parametrize("as_values", [np.asarray, list])
def test_arrays_give_what_the_columns_give(choice, as_values):
    def values(**columns):
        report = reportgen.audit(TABLE, **columns, **choice, cluster="none", resamples=20)
        return [estimate.value for estimate in report.estimates]

    as_arrays = {"truth": as_values(TABLE.y), "score": as_values(TABLE.p), "by": as_values(TABLE.part)}
    assert values(**as_arrays) == values(truth="y", score="p", by="part")


def test_counts_need_no_table():
    report = reportgen.audit(truth=[0, 0, 1, 1], pred=[0, 1, 0, 1], count=[50, 10, 5, 35])
    assert (report.rows, report.estimate("accuracy").value) == (100, 0.85)

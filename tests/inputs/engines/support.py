"""Tables for the engines, and limits so low that a few thousand rows count as a large table."""

from contextlib import ExitStack, contextmanager
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

QUICK = {"resamples": 100, "quiet": True}
BINARY = {"truth": "y", "score": "p", **QUICK}
NUMBERS = {"truth": "amount", "pred": "guess", **QUICK}


def loans(rows, seed=0, shift=-1.0):
    """Scores that are calibrated, amounts with their guesses, and a region of which one is small."""
    rng = np.random.default_rng(seed)
    chance, guess = expit(rng.normal(shift, 1.5, rows)), rng.normal(10, 3, rows)
    region = rng.choice(["north", "south", "isles"], rows, p=[0.6, 0.39, 0.01])
    return pd.DataFrame(
        {
            "y": (rng.random(rows) < chance).astype(int),
            "p": chance,
            "region": region,
            "amount": guess + rng.normal(0, np.where(region == "isles", 6, 1)),
            "guess": guess,
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(91 * 24, size=rows), unit="h"),
        }
    )


@contextmanager
def limits(*, whole=1000, files=None, sample=1000, lines=None):
    """Lowers the rows from which a frame and files are large, and the sizes of what is fetched."""
    values = {
        "limits.MOST_COLLECTED": whole,
        "limits.MAX_ROWS": files,
        "engines.sampling.SAMPLE_ROWS": sample,
        "engines.sampling.ROWS_OF_A_GROUP": sample // 5,
        "engines.counting.MOST_LINES": lines,
    }
    with ExitStack() as stack:
        for name, value in values.items():
            if value is not None:
                stack.enter_context(mock.patch(f"reportgen.inputs.{name}", value))
        if files:  # the lowered limit is for the files, and not for what is made of their counts
            for module in ("shapes.counts", "readers.sources"):
                stack.enter_context(mock.patch(f"reportgen.inputs.{module}.check_rows", create=True))
        yield


def on_duckdb(table):
    return pytest.importorskip("duckdb").connect().from_df(table)


def on_polars(table):
    return pytest.importorskip("polars").from_pandas(table).lazy()


def values_of(report):
    return {(one.model, one.metric, one.slice and one.slice.value): one.value for one in report.estimates}

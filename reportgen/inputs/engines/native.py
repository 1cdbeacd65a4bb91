"""The two steps that Narwhals lacks, in each engine's own words. All else is written once."""

import warnings
from collections.abc import Sequence
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd

Frame = nw.LazyFrame[Any]

CHANCE = "chance"
_BITS = 53
"""A float holds this many bits of a hash exactly."""


def wrapped(native: Any) -> Frame:
    """Returns the engine's frame as one of Narwhals."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Dask support is moving", FutureWarning)
        frame: Frame = nw.from_native(native)
    return frame


def engine_name(frame: Frame) -> str:
    """Returns the name by which readers know the engine."""
    kind = frame.implementation
    return (
        "DuckDB"
        if kind.is_duckdb()
        else "Polars"
        if kind.is_polars()
        else "Dask"
        if kind.is_dask()
        else "Spark"
    )


def column_at(position: int) -> str:
    """Returns the engine's name for a column. The user's own may hold what an engine reads as syntax."""
    return f"c{position}"


def by_position(native: Any) -> tuple[Frame, list[str]]:
    """Returns the frame with its columns named by `column_at`, and the user's names for them."""
    engine = engine_name(wrapped(native))
    if engine == "Dask" and native.index.name is not None and native.index.name not in native.columns:
        native = native.reset_index()  # as with pandas, a named index counts as a column
    own = list(native.collect_schema() if engine == "Polars" else native.columns)
    names = [column_at(position) for position in range(len(own))]
    if engine == "DuckDB":
        native = native.select(", ".join(f"#{place + 1} AS {name}" for place, name in enumerate(names)))
    elif engine == "Spark":
        native = native.toDF(*names)
    elif engine == "Dask":
        native = native.rename(columns=dict(zip(own, names, strict=True)))
    else:
        native = native.rename(dict(zip(own, names, strict=True)))
    return wrapped(native), [str(name) for name in own]


def with_chance(frame: Frame, keys: Sequence[str], seed: int) -> Frame:
    """Returns the frame with the column `CHANCE`, which is uniform from 0 to 1 and set by the seed.

    Rows that agree in the `keys` share their number. Without keys, even equal rows have their own.
    """
    native, engine = frame.to_native(), engine_name(frame)
    salt = int(np.random.default_rng(seed).integers(2**31))
    if engine == "DuckDB":
        # The hash of several values only mixes theirs lightly, so it is hashed again.
        hashed = f"hash(hash({', '.join(keys) or 'row_number() OVER ()'}, {salt}))"
        return wrapped(native.select(f"*, ({hashed} >> {64 - _BITS})::DOUBLE / {2**_BITS} AS {CHANCE}"))
    if engine == "Polars":
        import polars as pl

        mixed = (pl.struct(keys) if keys else pl.col(CHANCE)).hash(salt).hash(salt + 1)
        numbered = native if keys else native.with_row_index(CHANCE)
        return wrapped(numbered.with_columns((mixed // 2 ** (64 - _BITS) / 2**_BITS).alias(CHANCE)))
    if engine == "Spark":
        from pyspark.sql import functions

        bits = functions.shiftrightunsigned(functions.xxhash64(functions.lit(salt), *keys), 64 - _BITS)
        return wrapped(native.withColumn(CHANCE, bits / 2**_BITS if keys else functions.rand(salt)))

    # Workers need not have reportgen, and a function that is defined here travels to them whole.
    def in_partition(rows: pd.DataFrame, partition_info: dict[str, int] | None = None) -> pd.DataFrame:
        if not keys:
            draws = np.random.default_rng([salt, partition_info["number"] if partition_info else 0])
            return rows.assign(**{CHANCE: draws.random(len(rows))})
        hashes = pd.util.hash_pandas_object(rows[list(keys)], index=False).to_numpy() + np.uint64(salt)
        return rows.assign(**{CHANCE: (pd.util.hash_array(hashes) >> np.uint64(64 - _BITS)) / 2**_BITS})

    return wrapped(native.map_partitions(in_partition))

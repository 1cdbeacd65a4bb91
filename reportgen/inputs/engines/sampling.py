"""A seeded sample of the engine's rows, which keeps rare classes, small slices and extreme rows.

Each row is drawn by itself with a known chance, and weighs one over that chance (Horvitz and Thompson). The
drawn rows are then as independent as the table's own, so the usual intervals for weighted rows hold.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import narwhals as nw
import numpy as np
import pandas as pd

from reportgen.inputs.column import is_nested
from reportgen.inputs.engines.extremes import Shares
from reportgen.inputs.engines.lazy_table import LazyTable, largest_of
from reportgen.inputs.engines.native import CHANCE, column_at, with_chance

RATE = "rate"
SAMPLE_ROWS = 500_000
ROWS_OF_A_GROUP = 20_000
"""A class or a slice gets about this many rows, or all that it has."""
MOST_GROUPS = 2_000
"""A column with more values holds amounts or ids, and no groups to keep."""
_EXTREME = 100
"""A row whose share of a sum is over this many times the average gets a chance in proportion to it."""
FEWEST_CLUSTERS = 200
"""Whole clusters are drawn only if the sample has room for so many of the largest."""


@dataclass(frozen=True, eq=False)
class Sample:
    """The drawn rows, and the weight of each unless all had the same chance."""

    rows: pd.DataFrame
    weights: "pd.Series[float] | None"
    whole_below: dict[int, int]
    """For each column whose groups were kept: a group with fewer rows than this in the sample is whole."""


def has_small_clusters(table: LazyTable, cluster: Sequence[int]) -> bool:
    """Returns whether a sample can hold many whole clusters. Else one left out could change every figure."""
    keys = {column_at(place): table.key_at(place) for place in cluster}
    sizes = table.frame.select(**keys).group_by(list(keys)).agg(rows=nw.len())
    largest = table.fetch(sizes.select(nw.col("rows").max()))["rows"].iloc[0]
    return bool(largest * FEWEST_CLUSTERS <= SAMPLE_ROWS)


def needs_weights(shares: Sequence[Shares]) -> bool:
    """Returns whether missing one row could move a score by more than a sample's interval allows for."""
    return any(share.largest > 3 / np.sqrt(SAMPLE_ROWS) for share in shares)


def draw(
    table: LazyTable,
    places: Sequence[int],
    groups: Sequence[int],
    shares: Sequence[Shares],
    units: Sequence[int],
    seed: int,
) -> Sample:
    """Returns a sample of the columns at these places.

    The columns `groups` hold the classes and slices to keep, and rows with large `shares` are kept too.
    Rows that agree in `units` are drawn together.
    """
    names = [column_at(place) for place in places]
    frame = with_chance(table.frame.select(names), [column_at(place) for place in units], seed)
    counts = {place: table.value_counts(table.key_at(place), MOST_GROUPS) for place in groups}
    sizes = {place: found for place, found in counts.items() if found is not None}
    base = SAMPLE_ROWS / table.rows
    uneven = [of_sum.of_row for of_sum in shares if of_sum.largest * table.rows > _EXTREME]
    # A rare row brings its whole cluster along, which may be more than there is room for.
    for share in (1, 0.1, 0.01, 0):
        room = share * SAMPLE_ROWS / max(len(sizes), 1)
        wanted = {place: min(ROWS_OF_A_GROUP, room / len(sizes[place])) for place in sizes}
        rates = [rate for place in sizes for rate in _rates(table, place, sizes[place], wanted[place], base)]
        rates += [(of_row * (share * SAMPLE_ROWS / _EXTREME)).clip(0.0, 1.0) for of_row in uneven if share]
        rated = frame.with_columns(nw.lit(base, nw.Float64).alias(RATE))
        if rates:
            rated = rated.with_columns(largest_of([nw.col(RATE), *rates]).alias(RATE))
        drawn = rated.filter(nw.col(CHANCE) < nw.col(RATE))
        if units and rates:  # a unit's rows share their chance, so it is drawn at the highest of their rates
            drawn = frame.join(drawn.group_by(CHANCE).agg(nw.col(RATE).max()), on=CHANCE)
        rows = table.fetch(drawn.head(3 * SAMPLE_ROWS) if rates else drawn)
        if len(rows) < 3 * SAMPLE_ROWS:
            break
    rows = _in_order(rows)
    weights = 1 / rows[RATE] if rows[RATE].nunique() > 1 else None
    return Sample(rows[names], weights, {place: int(wanted[place] / 2) for place in sizes})


def _rates(table: LazyTable, place: int, sizes: pd.DataFrame, wanted: float, base: float) -> list[nw.Expr]:
    """Returns, for each rate above the `base`, an expression that gives it to the groups that need it.

    A group is to get about `wanted` rows. The rates are powers of a half, so that many groups need few
    expressions.
    """
    if not wanted:
        return []
    rates = 2.0 ** np.round(np.log2(wanted / sizes["rows"].to_numpy(dtype=float))).clip(max=0)
    key, expressions = table.key_at(place), []
    for rate, values in sizes["value"][rates > base].groupby(rates[rates > base]):
        listed = values.dropna().tolist()
        if table.type_at(place).is_integer():  # a gap has made floats of them
            listed = list(map(int, listed))
        tests = [key.is_in(listed)] * bool(listed) + [key.is_null()] * bool(values.hasnans)
        is_in_group = nw.any_horizontal(*tests, ignore_nulls=True)
        expressions.append(nw.when(is_in_group).then(float(str(rate))).otherwise(0.0))
    return expressions


def _in_order(rows: pd.DataFrame) -> pd.DataFrame:
    """Returns the rows in an order that the seed settles, since an engine's own changes from run to run."""
    flat = [name for name in rows if not is_nested(rows[name])]
    order = np.lexsort((pd.util.hash_pandas_object(rows[flat], index=False), rows[CHANCE]))
    return rows.iloc[order].reset_index(drop=True)

"""How the rows were sampled: clusters, columns that may be clusters, and weights."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import InputError, flag
from reportgen.inputs.column import Column, stack
from reportgen.inputs.dataset import Grouping
from reportgen.inputs.names import listing, name_key
from reportgen.inputs.readers.table import NO_GROUPING, TOP_ROWS, Table, grouping_columns
from reportgen.stats.arrays import Floats, Ints
from reportgen.stats.threads import map_columns

FEWEST_GROUPS = 5
_MOST_COUNTS = 40
_MOST_DISTINCT_IN_COUNTED = 0.8
_LEAST_UNROUNDED = 0.7
"""More than this share of codes end in another digit than 0. By chance nine in ten do."""
_LEAST_FALL, _STEADY_FALL = 5, -0.85
"""From its peak a count's frequency falls by this factor, and its log has this correlation with rank."""


def read_weights(column: Column) -> Floats:
    """Returns the weights, with NaN for gaps, which matter only in rows that are kept."""
    weights = column.numbers()
    if (weights < 0).any():
        raise column.fault(int(np.argmax(weights < 0)), "is a negative weight", "Weights must be 0 or more.")
    return weights


def kept_weights(column: Column, rows: Ints) -> Floats:
    """Returns the weights of these rows, and stops if one is missing."""
    weights = column.numbers()[rows]
    column.take(rows).require(np.isnan(weights), "weight")
    return weights


def read_clusters(columns: Sequence[Column]) -> Ints:
    """Returns each row's cluster. Rows are in one cluster when they agree in all the columns."""
    codes = np.zeros(len(columns[0]), dtype=np.intp)
    for place, column in enumerate(columns):
        column.require(column.gaps(), "cluster")
        column_codes = id_codes(column)
        codes = joint_codes(codes, column_codes) if place else column_codes
    if not codes.any():
        raise InputError(
            f"All rows have the same {listing(column.name for column in columns)}, which makes one "
            f"cluster. Give a column that tells the clusters apart, or leave {flag('cluster')} out."
        )
    return codes


def case_keys(columns: Sequence[Column]) -> Ints:
    """Returns a hash of each row's ids, which no order of the rows changes."""
    keys = np.zeros(len(columns[0]), dtype=np.uint64)
    for column in columns:
        keys = pd.util.hash_array(keys + pd.util.hash_array(column.text.to_numpy(object), categorize=False))
    # Without its last two bits, a hash fits a signed integer and is never negative.
    return (keys >> np.uint64(2)).astype(np.intp)


def joint_codes(first: Ints, second: Ints) -> Ints:
    """Returns one code for each pair of codes, numbered as the pairs first appear."""
    return np.asarray(pd.factorize(first * np.intp(second.max() + 1) + second)[0])


def means_no_clusters(option: Any) -> bool:
    """Returns whether `--cluster` is False or "none", which declares the rows independent."""
    return option is False or (isinstance(option, str) and name_key(option) == "none")


def read_groupings(
    tables: Sequence[Table],
    rows: Ints,
    used: Collection[str],
    by: Sequence[Column] = (),
    *,
    are_counted: bool = False,
) -> dict[str, Grouping]:
    """Returns the groups of each column that has no role and whose values repeat.

    A row without a value is a group of its own. Of several tables, only the columns that all have count. With
    `are_counted`, the tables hold copies of the user's rows, and a value must be in several of the original
    rows, since a row's number says nothing of its cases.
    """
    places_by_table = [{table.header[place]: place for place in table.cells} for table in tables]
    names = [name for table in tables for name in _likely_groupings(table, used)]
    columns = [
        stack([table.column_at(places[name]) for table, places in zip(tables, places_by_table, strict=True)])
        for name in dict.fromkeys(names)
        if all(name in places for places in places_by_table)
    ]
    unused = {column.name: column for column in [*columns, *by] if column.name and column.name not in used}
    found = map_columns(lambda column: _grouping(column.take(rows)), list(unused.values()), len(rows))
    groupings = {name: grouping for name, grouping in zip(unused, found, strict=True) if grouping is not None}
    numbers = tables[-1].numbers
    if are_counted and numbers is not None:
        most = _MOST_DISTINCT_IN_COUNTED * len(pd.unique(numbers[rows]))
        return {name: grouping for name, grouping in groupings.items() if grouping.first_gap <= most}
    return groupings


def _likely_groupings(table: Table, used: Collection[str]) -> list[str]:
    """Returns the names of the columns without a role whose first cells look most like ids."""

    def first_cells(position: int) -> list[Any]:
        if position not in table.cells or table.header[position] in used:
            return NO_GROUPING
        return table.cells[position].iloc[:TOP_ROWS].tolist()

    return [table.header[place] for place in grouping_columns(len(table.header), first_cells)]


def _counts_up(column: Column) -> bool:
    """Returns whether the numbers only rise. That shows far sooner than hashing that nothing repeats."""
    parts = (column.take(np.arange(min(len(column), TOP_ROWS))), column)
    return all((np.diff(part.parsed.values) > 0).all() for part in parts)


def _grouping(column: Column) -> Grouping | None:
    """Returns the groups of rows that share a value, or None if there are too few or no value repeats."""
    if _counts_up(column):
        return None
    codes = id_codes(column)
    if not FEWEST_GROUPS <= codes.max() + 1 < len(codes):
        return None
    # The codes count up as they appear, so a code above all before it is the first of its group.
    firsts = np.flatnonzero(codes > np.maximum.accumulate(np.r_[-1, codes[:-1]]))
    values = column.take(firsts)
    is_gap, is_ordered, is_amount = values.gaps(), values.is_numeric, False
    if is_ordered:
        is_amount = not _are_numbered_like_ids(values.parsed.values[~is_gap], codes, len(firsts))
        # Renumber the groups so that their codes rise with their values.
        order = np.argsort(values.parsed.values, kind="stable")
        codes, is_gap = np.where(codes < 0, -1, np.argsort(order)[codes]), is_gap[order]
        is_amount |= _thin_out(np.bincount(codes[codes >= 0])[~is_gap])
    without_value = np.flatnonzero((codes < 0) | is_gap[codes])
    if len(without_value):
        codes = codes.copy()
        # Each row without a value becomes a group of its own, after the real ones.
        codes[without_value] = len(firsts) + np.arange(len(without_value))
    return Grouping(codes, is_ordered, is_amount, first_gap=len(firsts))


def _are_numbered_like_ids(distinct: Floats, codes: Ints, groups: int) -> bool:
    """Returns whether the numbers fill their range, or are long codes, or each one's rows stand together."""
    fill_their_range = (distinct == distinct.round()).all() and np.ptp(distinct) < 2 * len(distinct)
    stand_together = np.count_nonzero(np.diff(codes)) < groups
    return bool(fill_their_range or stand_together or _are_long_codes(distinct))


def _are_long_codes(numbers: Floats) -> bool:
    """Returns whether these are whole numbers of six digits or more, not rounded as amounts are."""
    if not ((numbers == numbers.round()).all() and np.median(numbers) >= 100_000):
        return False
    return bool(np.mean(numbers % 10 > 0) > _LEAST_UNROUNDED)


def _thin_out(sizes: Ints) -> bool:
    """Returns whether the rows of a few rising values grow steadily rarer, as those of a count do."""
    tail = sizes[sizes.argmax() :]
    if len(sizes) > _MOST_COUNTS or len(tail) < max(FEWEST_GROUPS, len(sizes) / 2):
        return False
    if tail[0] < _LEAST_FALL * tail[-1]:
        return False
    trend = np.corrcoef(np.log(tail), np.arange(len(tail)))[0, 1]
    return bool(trend < _STEADY_FALL)


def id_codes(column: Column) -> Ints:
    """Returns a code for each id, numbered as they appear.

    Ids keep their case and their leading zeros. Only a trailing .0 and the encoding of accents are ignored.
    """
    if column.values.dtype.kind in "biufM":
        return pd.factorize(column.values)[0]
    codes, spellings = column.spellings
    # Without a ".0" or a character beyond ASCII, no two spellings can be one id.
    if not spellings.str.contains(r"[.,]0|[^ -~]").any():
        return codes
    plain = spellings.str.replace(r"^(-?\d+)[.,]00?$", r"\1", regex=True).str.normalize("NFC")
    return pd.factorize(plain)[0][codes]

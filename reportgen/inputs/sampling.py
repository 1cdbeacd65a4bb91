"""How the rows were sampled: clusters, ids that may be clusters, and weights."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from reportgen.errors import InputError
from reportgen.inputs.column import Column
from reportgen.inputs.names import listing
from reportgen.inputs.table import Table, looks_like_id
from reportgen.stats.arrays import Floats, Ints

_FEWEST_GROUPS = 5


def read_weights(column: Column) -> Floats:
    """NaN for gaps, which matter only in rows that are kept."""
    weights = column.numbers()
    if (weights < 0).any():
        raise column.fault(int(np.argmax(weights < 0)), "is a negative weight", "Weights must be 0 or more.")
    return weights


def kept_weights(column: Column, rows: Ints) -> Floats:
    weights = column.numbers()[rows]
    column.take(rows).require(np.isnan(weights), "weight")
    return weights


def read_clusters(columns: Sequence[Column]) -> Ints:
    """Rows are in one cluster when they agree in all the columns."""
    codes = np.zeros(len(columns[0]), dtype=np.intp)
    for place, column in enumerate(columns):
        column.require(column.gaps(), "cluster")
        own = _id_codes(column)
        codes = pd.factorize(codes * (own.max() + 1) + own)[0] if place else own
    if not codes.any():
        raise InputError(
            f"All rows have the same {listing(column.name for column in columns)}, which makes one cluster. "
            "Give a column that tells the clusters apart, or leave --cluster out."
        )
    return codes


def repeating_ids(table: Table, rows: Ints, used: Collection[str]) -> dict[str, Ints]:
    """Columns that are named like ids and repeat. A row without an id is a group of its own."""
    found: dict[str, Ints] = {}
    for position in table.cells:
        column = table.column_at(position)
        if looks_like_id(column.name) and column.name not in used and len(found) < 3:
            column = column.take(rows)
            codes, is_gap = _id_codes(column), column.gaps()
            if is_gap.any():
                codes = pd.factorize(np.where(is_gap, -1 - np.arange(len(codes)), codes))[0]
            if _FEWEST_GROUPS <= codes.max() + 1 < len(codes):
                found[column.name] = codes
    return found


def _id_codes(column: Column) -> Ints:
    """Ids keep their case and their leading zeros. Only a trailing .0 and the encoding of accents go."""
    if column.values.dtype.kind in "biufM":
        return pd.factorize(column.values)[0]
    codes, distinct = pd.factorize(column.text)
    spellings = pd.Series(distinct)
    if not spellings.str.contains(r"[.,]0|[^ -~]").any():
        return codes
    plain = spellings.str.replace(r"^(-?\d+)[.,]00?$", r"\1", regex=True).str.normalize("NFC")
    return pd.factorize(plain)[0][codes]

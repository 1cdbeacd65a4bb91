"""Finds the inputs that give a protected column away, as an age does its band or a code its label."""

from typing import Any

import numpy as np
import pandas as pd

from reportgen.analysis.refits.sampling import some_rows
from reportgen.analysis.shared.near_copies import is_number
from reportgen.inputs.models.cells import decimals_as_numbers
from reportgen.inputs.models.input_table import InputTable
from reportgen.stats.arrays import Ints

_MOST_ROWS = 2000
_MOST_CHANGES = 0.05
"""Rows that are neighbours in an input may differ in their group this often, as a share of chance."""
_FEWEST_BY_CHANCE = 20
"""With fewer changes expected by chance, their absence would say too little."""


def stand_ins(table: InputTable, group: Ints, seed: int) -> list[int]:
    """Returns the place of each input that alone all but names each row's group."""
    # Rows with one value of an input must be in a random order, or a table sorted by group would deceive.
    rows = np.random.default_rng(seed).permutation(some_rows(len(group), _MOST_ROWS, seed))
    return [place for place in range(table.width) if _gives_away(table.column(place, rows), group[rows])]


def _gives_away(column: "pd.Series[Any]", group: Ints) -> bool:
    """Returns whether rows that are next to each other in the column are nearly always of one group."""
    column = decimals_as_numbers(column.infer_objects())
    is_known, has_order = column.notna().to_numpy(), is_number(column)
    codes = pd.factorize(column[is_known] if has_order else column[is_known].astype(str), sort=True)[0]
    order = np.argsort(codes, kind="stable")
    codes, group = codes[order], group[is_known][order]
    pairs = np.flatnonzero(has_order | (np.diff(codes) == 0))
    if not len(pairs):
        return False
    by_chance = len(pairs) * (1 - np.square(np.bincount(group[pairs]) / len(pairs)).sum())
    changes = (group[pairs] != group[pairs + 1]).sum()
    return bool(by_chance >= _FEWEST_BY_CHANCE and changes <= _MOST_CHANGES * by_chance)

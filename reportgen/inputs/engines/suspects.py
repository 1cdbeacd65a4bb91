"""Columns without a role whose rows seem to err together, so that counting must not merge them."""

from collections.abc import Sequence
from dataclasses import dataclass

import narwhals as nw
import numpy as np
import pandas as pd

from reportgen.inputs.column import Column
from reportgen.inputs.columns.sampling import FEWEST_GROUPS, id_codes, joint_codes
from reportgen.inputs.engines.lazy_table import LazyTable, largest_of
from reportgen.inputs.engines.native import column_at
from reportgen.inputs.readers.table import Table
from reportgen.stats.arrays import Floats, Ints

_BANDS = 20
_MOST_SITES, _MOST_LINES = 2_000, 1_000_000
_CLEAR = 3.5
"""So many standard errors show that rows go together. A false alarm costs a longer table, or a sample."""


@dataclass(frozen=True, eq=False)
class Misses:
    """Tells whether rows that share a value miss their truths alike."""

    source: LazyTable
    pilot: Table
    truth: int
    alike: Sequence[int]
    """A miss is measured from the rows that agree in these columns: the predictions and the slices."""

    def go_together_in_pilot(self, place: int) -> bool:
        """Returns whether the first rows show it, which they do for the repeats of a case."""
        return self._go_together(self.pilot, place, np.ones(self.pilot.rows))

    def go_together_in_all_rows(self, place: int) -> bool:
        """Returns whether all the rows show it, for a column of few values. That takes a query.

        Between sites of a million rows each, even a difference too faint for the first rows matters.
        """
        if self.pilot.cells[place].nunique() > _MOST_SITES:
            return False
        keys = {column_at(other): self._band_at(other) for other in (self.truth, *self.alike)}
        keys[column_at(place)] = self.source.key_at(place)
        groups = self.source.frame.select(**keys).group_by(list(keys)).agg(rows=nw.len())
        lines = self.source.fetch(groups.head(_MOST_LINES))
        times = lines["rows"].to_numpy(dtype=float)
        return len(lines) < _MOST_LINES and self._go_together(self.source.table_of(lines), place, times)

    def _band_at(self, place: int) -> nw.Expr:
        """Returns a column as it is, or as the number of its range if it has many numbers."""
        column = self.pilot.column_at(place)
        if not _has_many_numbers(column):
            return self.source.key_at(place)
        edges = np.nanquantile(column.parsed.values, np.arange(1, _BANDS) / _BANDS).tolist()
        numbers = self.source.number_at(place)
        return largest_of(
            [nw.when(numbers >= edge).then(band).otherwise(0) for band, edge in enumerate(edges, 1)]
        )

    def _go_together(self, table: Table, place: int, times: Floats) -> bool:
        """Returns the answer for a table whose lines each stand for `times` rows."""
        column = table.column_at(place)
        filled = np.flatnonzero(~column.gaps())
        groups = id_codes(column.take(filled)) if len(filled) else filled
        if not FEWEST_GROUPS <= groups.max(initial=0) + 1 < times[filled].sum():
            return False
        cells = np.zeros(table.rows, dtype=np.intp)
        for other in self.alike:
            cells = joint_codes(cells, _bands(table.column_at(other)))
        truths = _bands(table.column_at(self.truth))
        misses = _centred((truths == np.bincount(truths, times).argmax()).astype(float), cells, times)
        series = (misses, _centred(np.abs(misses), cells, times))
        return any(_pairs_agree(values[filled], groups, times[filled]) for values in series)


def _has_many_numbers(column: Column) -> bool:
    return column.values.nunique() > _BANDS and bool(column.parsed.is_bad.mean() < 0.5)


def _bands(column: Column) -> Ints:
    """Returns a code for each of a column's values, or for ranges of them if they are many numbers."""
    if not _has_many_numbers(column):
        return pd.factorize(column.values, use_na_sentinel=False)[0]
    ranks = pd.Series(column.parsed.values).rank(pct=True, na_option="bottom")
    return np.asarray(ranks * _BANDS, dtype=np.intp)


def _centred(values: Floats, cells: Ints, times: Floats) -> Floats:
    return np.asarray(
        values - (np.bincount(cells, values * times) / np.bincount(cells, times).clip(1))[cells]
    )


def _pairs_agree(values: Floats, groups: Ints, times: Floats) -> bool:
    """Returns whether the products of pairs of values within groups add up to more than chance would give."""
    sums, squares, fourths = (np.bincount(groups, times * values**power) for power in (1, 2, 4))
    variance = 2 * (squares**2 - fourths).sum()
    return bool(variance > 0 and (sums**2 - squares).sum() > _CLEAR * np.sqrt(variance))

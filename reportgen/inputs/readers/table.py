"""A table of which only the needed columns were read, and how its header is found."""

import re
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import InputError
from reportgen.inputs.column import Column, Place, Spelling, ValueLabels, by_position, gathered
from reportgen.inputs.names import name_key, quote, suggestion, tidy
from reportgen.result.data import DropReason, Reduction
from reportgen.stats.arrays import Floats, Ints

MOST_GROUPINGS = 24
"""Columns without a role that are read, to see whether they mark repeats or sites."""
TOP_ROWS = 100
"""The number of first rows by which those columns are chosen."""
NO_GROUPING = [0.5]
"""First cells for a column that is known not to mark groups, since a short fraction rules that out."""
HEADER_ROWS = 100
"""How far down a header is looked for."""

_LONGEST_ID, _LONG_NUMBER = 100, 8
_MANY_VALUES = 8
_BLANKS = frozenset({"", "nan", "NaN", "NA", "None", "<NA>"})
_ZEROS = frozenset({"0", "0.0", "False"})
_WHOLE = re.compile(r"-?\d+(\.0*)?")
_FRACTION = re.compile(r"[+-]?\d*[.,]\d*[1-9]\d*(e[+-]?\d+)?%?", re.IGNORECASE)


def grouping_columns(width: int, top: Callable[[int], Iterable[Any]]) -> list[int]:
    """Returns the places of the columns that are likeliest to mark groups of rows, by their first cells."""
    merits = {place: merit for place in range(width) if (merit := _merit_as_grouping(top(place)))}
    return sorted(merits, key=lambda place: merits[place], reverse=True)[:MOST_GROUPINGS]


def _merit_as_grouping(top: Iterable[Any]) -> tuple[int, int] | None:
    """Returns a key that is higher for cells more like ids; None for free text, lists or measurements.

    A measurement counts only if it repeats to many digits, as in rows that a join has copied.

    The key is a rank and then the number of different values. Rank 4 is for several values in runs, or varied
    ones that are not all whole numbers; 3 for a single run; 2 for varied whole numbers; 1 for few values; and
    0 for copied measurements.
    """
    all_cells = list(top)
    if not all(isinstance(cell, Hashable) for cell in all_cells):
        return None
    cells = [text for cell in all_cells if (text := str(cell).strip()) not in _BLANKS]
    distinct = set(cells)
    if max(map(len, distinct), default=0) > _LONGEST_ID:
        return None
    if fractions := [len(text) for text in distinct if _FRACTION.fullmatch(text)]:
        is_copied = max(fractions) >= _LONG_NUMBER and 1 < len(distinct) <= len(all_cells) / 2
        return (0, len(distinct)) if is_copied else None
    if distinct <= _ZEROS:  # an empty or a sparse column
        return 1, 0
    # A table that is sorted by its groups shows only a few of them at the top, each in one run.
    is_in_runs = len(distinct) == len(list(groupby(cells))) <= len(cells) / 2
    is_varied = len(distinct) >= min(_MANY_VALUES, len(cells))
    if is_in_runs and len(distinct) > 1:
        return 4, len(distinct)
    if is_varied and not all(_WHOLE.fullmatch(text) for text in distinct):
        return 4, len(distinct)
    if is_in_runs:
        return 3, len(distinct)
    return (2 if is_varied else 1), len(distinct)


@dataclass(frozen=True)
class Wanted:
    """What the user's options may refer to. Whether 'a,b' is one name or two depends on the header."""

    names: frozenset[str] = frozenset()
    """As `name_key` gives them."""
    everything: bool = False
    rows: int | None = None
    """Read about this many, as a sample."""
    predictions: frozenset[str] = frozenset()
    """Those of the names that may be read as numbers straight away."""

    def found_in(self, cells: Iterable[Any]) -> int:
        """Returns how many of the wanted names are among the cells."""
        return len(self.names.intersection(name_key(cell) for cell in cells))

    def positions(
        self, header: Sequence[str], top: Callable[[int], Iterable[Any]] | None = None
    ) -> list[int]:
        """Returns the places in the header of the columns to read.

        With `top`, which gives a column's first cells, they include those that may mark groups of rows. The
        first column is always read, since that is where a totals row says what it is.
        """
        if self.everything:
            return list(range(len(header)))
        named = [
            i for i, name in enumerate(header) if i == 0 or name_key(name.strip() or unnamed(i)) in self.names
        ]
        return sorted({*named, *(grouping_columns(len(header), top) if top else ())})


@dataclass(frozen=True)
class Dropped:
    """Rows that were left out for one reason."""

    reason: DropReason
    words: str
    rows: int
    share: float | None = None
    """In a sample with weights, the share of the whole table that they stand for."""


@dataclass(frozen=True, eq=False)
class Table:
    """The columns that were read from one source, and where each row came from."""

    name: str
    """A file's name without its folder, or the kind of object."""
    header: Sequence[str]
    cells: dict[int, "pd.Series[Any]"]
    """The columns that were read, by their place in the header."""
    rows: int
    place: Place = by_position
    is_text: bool = False
    """Whether the source leaves it to us to tell numbers from words."""
    spelling: Spelling = field(default_factory=Spelling)
    notes: tuple[str, ...] = ()
    original: Any = None
    """The user's own frame, array or sparse matrix."""
    dropped: tuple[Dropped, ...] = ()
    empty_rows: int = 0
    """Lines of separators alone, between the others, that were left out."""
    numbers: Ints | None = None
    """Each row's place in the source, from 1, once rows have been chosen or repeated."""
    rows_in_source: int | None = None
    value_labels: Mapping[int, ValueLabels] = field(default_factory=dict)
    """By the column's place in the header."""
    times: Floats | None = None
    """How many rows each row stands for, under a large `--count`."""
    met: Collection[Hashable] = ()
    """The conditions of `--where` by which an engine has chosen these rows already."""
    acting: Collection[Hashable] = ()
    """The conditions for which it left out some row."""
    rows_not_chosen: int = 0
    reduction: Reduction | None = None
    """How an engine counted or sampled the rows, if it did."""

    def matches(self, name: Any) -> list[int]:
        """Returns the places of the columns of that name. Letter case counts only if several differ by it."""
        places = self._positions.get(name_key(name), [])
        return [i for i in places if tidy(self.header[i]) == tidy(name)] or places

    def position(self, name: Any) -> int:
        """Returns the place of the one column of that name, or stops with the nearest names."""
        places = self.matches(name)
        if len(places) > 1:
            raise InputError(
                f"{self.name} has {len(places)} columns called {quote(name)} "
                f"(numbers {', '.join(str(i + 1) for i in places)}). Rename or remove all but one."
            )
        if not self.header:
            raise InputError(
                f"{quote(name)} cannot be looked up, as there is no table with column names. "
                "Give a file or a frame as the data, or pass the values themselves."
            )
        if not places:
            names = [text.strip() or unnamed(i) for i, text in enumerate(self.header)]
            raise InputError(f"{self.name} has no column {quote(name)}. {suggestion(name, names, 'columns')}")
        return places[0]

    def column(self, name: Any) -> Column:
        """Returns the one column of that name, or stops with the nearest names."""
        column = self.column_at(position := self.position(name))
        return column if column.name else replace(column, name=unnamed(position))

    def column_name(self, position: int) -> str:
        """Returns the name by which the user refers to the column at that place."""
        return self.header[position].strip() or unnamed(position)

    def column_at(self, position: int) -> Column:
        return self._columns[position]

    @cached_property
    def _columns(self) -> dict[int, Column]:
        """The same objects each time, so that each is parsed once."""
        return {
            i: Column(
                tidy(self.header[i]),
                cells,
                self.place,
                self.spelling,
                self.value_labels.get(i, {}),
                self.times,
            )
            for i, cells in self.cells.items()
        }

    def needed(self, wanted: Wanted) -> list[Column]:
        """Returns the wanted columns, without those that were read only to look for groups."""
        return [self.column_at(i) for i in wanted.positions(self.header) if i in self.cells]

    def take(self, rows: Ints) -> "Table":
        """Returns the rows at these positions, in any order. A position of -1 gives a row of gaps."""
        cells = {i: gathered(values, rows) for i, values in self.cells.items()}
        original = self.original
        if original is not None:
            original = original.iloc[rows] if hasattr(original, "iloc") else original[rows]
        return replace(
            self,
            cells=cells,
            rows=len(rows),
            place=lambda row: self.place(int(rows[row])),
            original=original,
            times=None if self.times is None else self.times[rows],
        )

    def chosen(self, rows: Ints) -> "Table":
        """Returns the rows as `take` does, but remembers the numbers that they had in the source."""
        # A position of -1 is no row of the source, and gets the number 0.
        numbers = rows + 1 if self.numbers is None else np.append(self.numbers, 0)[rows]
        return replace(self.take(rows), numbers=numbers, rows_in_source=self.rows_as_given)

    @property
    def rows_as_given(self) -> int:
        """The number of rows before any were chosen, which is the length of an array that goes with them."""
        return self.rows if self.rows_in_source is None else self.rows_in_source

    def with_column(self, name: str, values: "pd.Series[Any]") -> "Table":
        """Returns the table with one more column, which the user's own frame gets too, as a copy."""
        original = self.original
        if hasattr(original, "assign") and len(original.columns) == len(self.header):
            original = original.assign(**{name: values.array})
        return replace(
            self,
            header=[*self.header, name],
            cells=self.cells | {len(self.header): values},
            original=original,
        )

    @cached_property
    def _positions(self) -> dict[str, list[int]]:
        positions: dict[str, list[int]] = {}
        for i, name in enumerate(self.header):
            positions.setdefault(name_key(name.strip() or unnamed(i)), []).append(i)
        return positions


def unnamed(position: int) -> str:
    """Returns the name by which the user refers to a column that has none."""
    return f"column_{position + 1}"


def header_width(header: Sequence[Any], top: Sequence[Sequence[Any]]) -> int:
    """Returns the number of columns. Blank cells at the header's end count only if most rows fill them."""
    widths = sorted(map(filled_width, top))
    median_width = widths[(len(widths) - 1) // 2] if widths else 0
    return max(filled_width(header), min(len(header), median_width))


def filled_width(cells: Sequence[Any]) -> int:
    """Returns the number of cells up to the last that is not blank."""
    width = len(cells)
    while width and not str(cells[width - 1]).strip():
        width -= 1
    return width


def find_header(rows: Sequence[Sequence[Any]], wanted: Wanted) -> tuple[tuple[int, ...], int]:
    """Returns how well the best row does as a header, and its place.

    The best is the first that holds the most wanted names. A title may hold a name too, so ties go to a row
    that is as wide as the rows of the table.
    """
    widths = [filled_width(row) for row in rows]
    filled = sorted(width for width in widths if width)
    usual = filled[len(filled) // 2] if filled else 0

    def merit(i: int) -> tuple[int, ...]:
        """Returns the row's number of wanted names, whether it is wide enough, and whether it has text."""
        named = sum(bool(str(cell).strip()) for cell in rows[i])
        is_as_wide = named > 1 and usual > 1 and 2 * named >= usual
        return wanted.found_in(rows[i]), is_as_wide, named > 0

    best = max(range(min(len(rows), HEADER_ROWS)), key=merit, default=None)
    return ((0, 0, 0), 0) if best is None else (merit(best), best)


def at_line(lines: Sequence[int], source: str, unit: str = "line") -> Callable[[int], str]:
    """Returns a function that says where a row is, given the line of each."""
    return lambda row: f"{unit} {lines[row]} of {source}"


def no_rows(source: str) -> InputError:
    """Returns the error for a source without any row of data."""
    return InputError(f"{source} has no rows of data. Check that it was written in full.")

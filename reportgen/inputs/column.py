"""One column of input, which knows where each of its cells came from."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import InputError, flag
from reportgen.inputs.limits import check_rows
from reportgen.inputs.names import is_code, name_key, quote
from reportgen.inputs.numbers import GAP_WORDS, GAPS, TEXT, Numbers, Spellings, has_words, parse_numbers
from reportgen.inputs.tensors import without_tensors
from reportgen.stats.arrays import Bools, Floats, Ints
from reportgen.stats.counted import count_in_all
from reportgen.stats.threads import cached_property

Place = Callable[[int], str]
"""Says where a row is, such as 'line 12 of week.csv'."""
ValueLabels = Mapping[float, str]
"""The words that a Stata file attaches to a column's numbers."""
_LONG = 10_000


def by_position(row: int) -> str:
    """Returns where a row is, counted from 1, for a source that has no lines."""
    return f"row {row + 1:,}"


@dataclass(frozen=True)
class Spelling:
    """How to read what could be read two ways."""

    decimal: str | None = None
    date_order: str | None = None
    doubt_dots: bool = False
    """Whether 1.234 may well be a thousand and more, as where other cells have a decimal comma."""
    counts_from_1960: bool = False
    """Whether a number that is a date counts from 1960, as in SAS and Stata."""


@dataclass(frozen=True, eq=False)
class Column:
    """A column's cells as they were given, with their readings as text and as numbers."""

    name: str
    values: "pd.Series[Any]"
    """Text from a text file, else as the source typed them."""
    place: Place = by_position
    spelling: Spelling = Spelling()
    value_labels: ValueLabels = field(default_factory=dict)
    times: Floats | None = None
    """How many rows each cell stands for, under a large `--count`."""

    def __len__(self) -> int:
        return len(self.values)

    @property
    def cases(self) -> int:
        """The rows that the cells stand for."""
        return count_in_all(len(self), self.times)

    @property
    def is_typed(self) -> bool:
        """Whether it holds numbers or booleans that need no parsing."""
        return self.values.dtype.kind in "biuf"

    @cached_property
    def text(self) -> "pd.Series[str]":
        return as_text(self.values, self.name)

    @property
    def is_repetitive(self) -> bool:
        """Whether it is long and starts with few different texts, which are quicker to check once each."""
        return len(self) > _LONG and self.text.iloc[:1000].nunique() < 250

    @cached_property
    def spellings(self) -> Spellings:
        """The text, factorized. Neither part may be changed."""
        places, distinct = pd.factorize(self.text)
        return places, pd.Series(distinct)

    @cached_property
    def parsed(self) -> Numbers:
        """The cells as numbers. The table's decimal mark applies only to cells that were given as text."""
        if self.is_typed:
            values = self.values.to_numpy(dtype=np.float64, na_value=np.nan)
            return Numbers(values, np.isinf(values))
        is_written = isinstance(self.values.dtype, pd.StringDtype)
        spelling = self.spelling if is_written or self._holds_strings() else Spelling(decimal=".")
        return parse_numbers(self.text, spelling.decimal, spelling.doubt_dots, lambda: self.spellings)

    @cached_property
    def is_numeric(self) -> bool:
        # A word among the first cells spares parsing a long column of ids.
        if len(self) > _LONG and not self.is_typed and has_words(self.text.iloc[:100]):
            return False
        return not self.parsed.is_bad.any()

    def numbers(self) -> Floats:
        """Returns finite numbers, with NaN for gaps, and stops at any other cell."""
        if self.parsed.two_ways is not None:
            raise self.fault(
                self.parsed.two_ways,
                "could be read two ways",
                f"Say which mark is the decimal one: {flag('decimal', ',')} or {flag('decimal', '.')}",
            )
        if not self.is_numeric:
            row = int(self.parsed.is_bad.argmax())
            others = int(self.parsed.is_bad.sum()) - 1
            raise self.fault(
                row,
                "is not a finite number" + (f", like {others:,} more in that column" if others else ""),
                "Correct it, or leave the cell empty.",
            )
        return self.parsed.values

    def gaps(self) -> Bools:
        """Returns which cells are empty. Among numbers, or yes and no, words such as NA are too."""
        return self._gaps.copy()

    @cached_property
    def _gaps(self) -> Bools:
        if self.values.dtype.kind in "biufM":
            return self.values.isna().to_numpy()
        if self.is_repetitive and not self.spellings[1].isin(GAPS + GAP_WORDS).any():
            return np.zeros(len(self), dtype=bool)
        may_be_gap = self.text.isin(GAPS + GAP_WORDS).to_numpy()
        if not may_be_gap.any():
            return may_be_gap
        is_gap = self.text.isin(GAPS).to_numpy()
        is_word = may_be_gap & ~is_gap
        # The first of the other values show whether a word such as NA could be a label like them.
        others = self.text[~is_gap & ~is_word].unique()[:100].tolist() if is_word.any() else []
        if not len(others) or not (self.is_numeric or all(map(is_code, others))):
            return is_gap
        # Python writes None beside True and False; beside yes and no it is as often an answer.
        is_yes_or_no = {name_key(other) for other in others} <= {"yes", "no"}
        answers_none = is_yes_or_no & self.text.isin(("None", "none")).to_numpy()
        return is_gap | (is_word & ~answers_none)

    def in_words(self) -> "Column":
        """Returns the column with its value labels for its numbers, if each number has a label of its own.

        A column with only some labels, such as 99 for "unknown" among ages, holds amounts and stays as it is.
        """
        if not self.value_labels or not self.is_numeric:
            return self
        numbers = pd.Series(self.parsed.values)
        present = np.unique(numbers.dropna())
        words = {number: self.value_labels[number] for number in present if number in self.value_labels}
        if len(set(words.values())) < len(present):
            return self
        labelled = pd.Categorical(numbers, present, ordered=True).rename_categories(words)
        return replace(self, values=pd.Series(labelled), value_labels={})

    def require(self, is_gap: Bools, role: str) -> None:
        """Stops if any row has a gap, since every row needs a value for this role."""
        if is_gap.any():
            raise InputError(
                f"Column {quote(self.name)} has no value in {self.place(int(is_gap.argmax()))} "
                f"({is_gap.sum():,} such rows in all). "
                f"Every row needs its {role}: fill the gaps, or remove those rows."
            )

    def fault(self, row: int, problem: str, fix: str) -> InputError:
        """Returns an error that quotes the row's cell and says where it is."""
        cell = quote(self.values.iloc[row])
        return InputError(f"Column {quote(self.name)}, {self.place(row)}: {cell} {problem}. {fix}")

    def take(self, rows: Ints) -> "Column":
        """Returns the cells at these positions, which must rise."""
        if len(rows) == len(self):
            return self
        return self.gather(rows)

    def gather(self, rows: Ints) -> "Column":
        """Returns the cells at these positions, in any order. A position of -1 gives a gap."""
        return replace(
            self,
            values=gathered(self.values, rows),
            place=lambda row: self.place(int(rows[row])),
            times=None if self.times is None else self.times[rows],
        )

    def _holds_strings(self) -> bool:
        """Returns whether any of the first cells is text, in a column that may mix types."""
        return any(isinstance(cell, str) for cell in self.values.iloc[:1000])


def as_text(values: "pd.Series[Any]", name: str) -> "pd.Series[str]":
    """Returns the values as text without outer spaces, and with an empty text for a missing value."""
    try:
        text = values.astype(TEXT)
        stripped = text.str.strip()
        if not stripped.equals(text):  # else the table's own text serves, uncopied
            text = stripped
        return text.fillna("") if text.hasnans else text
    except UnicodeDecodeError:  # bytes, such as UUIDs, which only need telling apart
        return as_text(values.map(repr, na_action="ignore"), name)
    except (ValueError, TypeError) as error:
        raise InputError(
            f"Column {quote(name)} holds values that are neither numbers nor text. Convert them first."
        ) from error


def is_nested(values: "pd.Series[Any]") -> bool:
    """Returns whether any of the first cells is a list or a record."""
    return values.dtype == object and any(
        isinstance(cell, Mapping | list | tuple | np.ndarray) for cell in values.iloc[:1000]
    )


def series_of_objects(cells: Any) -> "pd.Series[Any]":
    """Returns a series with one of these in each cell, though they may be arrays or images."""
    return pd.Series(np.fromiter(cells, dtype=object, count=len(cells)))


def comparable(values: "pd.Series[Any]") -> "pd.Series[Any]":
    """Returns the values with a hash for each array or image, whose text would show only a part of it."""
    if values.dtype != object or not any(map(_is_array, values.iloc[:1000])):
        return values
    return values.map(lambda cell: _hash_of_array(cell) if _is_array(cell) else cell)


def _is_array(cell: Any) -> bool:
    return isinstance(cell, np.ndarray) or hasattr(cell, "getbands")  # or one of Pillow's images


def _hash_of_array(cell: Any) -> str:
    array = np.asarray(cell)
    content = str(array.tolist()).encode() if array.dtype == object else array.tobytes()
    return hashlib.blake2b(content, digest_size=16).hexdigest()


def gathered(values: "pd.Series[Any]", rows: Ints) -> "pd.Series[Any]":
    """Returns the values at these positions, with a gap for each position of -1."""
    if not len(rows) or rows.min() >= 0:
        return values.iloc[rows].reset_index(drop=True)
    exact = values.astype(TEXT) if values.dtype.kind in "biu" else values  # as floats, long ids would change
    return exact.reset_index(drop=True).reindex(rows).reset_index(drop=True)


def column_of(values: Any, name: str, spelling: Spelling = Spelling()) -> Column:
    """Returns a column of a list, an array or a series, from pandas or Polars."""
    if type(values).__module__.startswith("polars") and hasattr(values, "to_pandas"):
        values = values.to_pandas()
    if isinstance(values, pd.DataFrame) and values.shape[1] == 1:
        values = values.iloc[:, 0]
    if not isinstance(values, pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
        values = as_array(values, name)
        if values.ndim == 2 and values.shape[1] == 1:
            values = values[:, 0]
        if values.ndim != 1:
            got = f"an array of shape {values.shape}" if values.ndim else "a single value"
            raise InputError(f"{quote(name)} is {got}. Give a column's name, or one value for each row.")
    check_rows(len(values), quote(name))
    series = pd.Series(values, copy=False).reset_index(drop=True)
    return Column(name, series.infer_objects() if series.dtype == object else series, spelling=spelling)


def as_array(values: Any, name: str) -> Any:
    """Returns a NumPy array. A list keeps its objects, since NumPy would turn [1, "a", nan] into text."""
    values = without_tensors(values)
    if np.ma.isMaskedArray(values):
        return np.array(values.tolist(), dtype=object)  # with None where masked
    try:
        array = np.asarray(values, dtype=object if isinstance(values, list | tuple) else None)
    except (ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"{quote(name)} cannot be made an array. Give a list or a NumPy array.") from error
    return array.astype(np.float32) if array.dtype == np.float16 else array


def stack(columns: Sequence[Column]) -> Column:
    """Returns the same column of several tables, end to end."""
    if len(columns) == 1:
        return columns[0]
    times = [column.times for column in columns if column.times is not None]
    return replace(
        columns[0],
        values=pd.concat([column.values for column in columns], ignore_index=True),
        place=stack_places([(len(column), column.place) for column in columns]),
        times=np.concatenate(times) if len(times) == len(columns) else None,
    )


def stack_places(parts: Sequence[tuple[int, Place]]) -> Place:
    """Returns a function that says where a row is, given each table's number of rows and function."""
    starts = np.cumsum([0, *(rows for rows, _ in parts)])

    def place(row: int) -> str:
        part = int(np.searchsorted(starts, row, side="right")) - 1
        return parts[part][1](row - int(starts[part]))

    return place


def check_pairing(given: Sequence[tuple[str, Any]]) -> None:
    """Stops if pandas indexes disagree, since rows are paired by position."""
    indexed = [(name, item.index) for name, item in given if isinstance(item, pd.Series | pd.DataFrame)]
    for name, index in indexed[1:]:
        first_name, first = indexed[0]
        if len(index) == len(first) and not index.equals(first):
            raise InputError(
                f"The pandas indexes of {first_name} and {name} disagree, so their rows may not belong "
                "together. Align them with .reindex, or pass .to_numpy() to pair them by position."
            )


def check_length(column: Column, rows: int, other: str) -> Column:
    """Returns the column if it has as many rows as the table that is called `other`."""
    if len(column) != rows:
        raise InputError(
            f"{quote(column.name)} has {len(column):,} values, but {other} has {rows:,} rows. "
            "Give one value for each row."
        )
    return column

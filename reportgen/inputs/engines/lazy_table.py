"""A table whose rows stay on an engine, and how parts of it are fetched."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import narwhals as nw
import pandas as pd

from reportgen.errors import InputError
from reportgen.inputs import limits
from reportgen.inputs.column import Column, Spelling
from reportgen.inputs.engines.native import Frame, by_position, column_at, engine_name
from reportgen.inputs.names import one_line
from reportgen.inputs.numbers import TEXT, has_decimal_comma
from reportgen.inputs.options import FormatOptions
from reportgen.inputs.readers.table import TOP_ROWS, Table, Wanted
from reportgen.inputs.table_names import DATA_FRAME

_FOLDERS = re.compile(r"(?<![\w.])(?:[A-Za-z]:)?(?:[/\\][^/\\\s\"']+)+[/\\]")


@dataclass(frozen=True, eq=False)
class LazyTable:
    """An engine's frame, with the header by which the user's options name its columns."""

    name: str
    frame: Frame
    """Its columns are named by `column_at`."""
    header: Sequence[str]
    is_of_files: bool = False
    is_text: bool = False
    spelling: Spelling = field(default_factory=Spelling)

    @classmethod
    def of_frame(cls, native: Any, formats: FormatOptions) -> "LazyTable":
        """Returns the table of a DuckDB relation, or of a lazy frame of Polars, Dask or Spark."""
        with errors_explained(DATA_FRAME):
            return cls(
                DATA_FRAME, *by_position(native), spelling=Spelling(formats.decimal, formats.date_order)
            )

    @property
    def engine(self) -> str:
        return engine_name(self.frame)

    @property
    def most_read_whole(self) -> int:
        """Up to this many rows are fetched as they are. Those of files count as if they were a file alone."""
        return limits.MAX_ROWS if self.is_of_files else limits.MOST_COLLECTED

    @property
    def is_small(self) -> bool:
        """Whether it is simply fetched, and read as a frame in memory is."""
        return not self.is_of_files and self.rows <= limits.MOST_COLLECTED

    @cached_property
    def rows(self) -> int:
        return int(self.fetch(self.frame.select(rows=nw.len()))["rows"].iloc[0])

    @cached_property
    def top(self) -> Table:
        """The first rows, in every column."""
        return self.table_of(self.fetch(self.frame.head(TOP_ROWS)))

    @cached_property
    def _types(self) -> Mapping[str, nw.dtypes.DType]:
        with errors_explained(self.name):
            return self.frame.collect_schema()

    def type_at(self, position: int) -> nw.dtypes.DType:
        return self._types[column_at(position)]

    def place_of(self, name: Any) -> int | None:
        """Returns the place of the one column of that name, or None if there is no such column."""
        return self.top.position(name) if self.top.matches(name) else None

    def places_to_read(self, wanted: Wanted) -> list[int]:
        """Returns the places of the wanted columns, and of those that may mark groups of rows."""
        return wanted.positions(self.header, lambda place: self.top.cells[place].tolist())

    def filtered(self, condition: nw.Expr) -> "LazyTable":
        return replace(self, frame=self.frame.filter(condition))

    def fetch(self, frame: Frame) -> pd.DataFrame:
        """Runs a query, and returns its rows with the types that a Parquet file of them would give."""
        how = {"engine": "streaming"} if self.engine == "Polars" else {}
        with errors_explained(self.name):
            if self.engine == "Dask":
                fetched: pd.DataFrame = frame.collect(backend="pandas").to_native()
            else:
                fetched = frame.collect(backend="pyarrow", **how).to_native().to_pandas()
        return fetched.reset_index(drop=True)

    def table_of(self, fetched: pd.DataFrame, kind_of_rows: str = "") -> Table:
        """Returns fetched rows as an ordinary table. `kind_of_rows` tells a message which rows they are."""
        names = {column_at(place): place for place in range(len(self.header))}
        cells = {place: self._as_read(fetched[name]) for name, place in names.items() if name in fetched}
        source = f"{kind_of_rows} {self.name}".strip()
        return Table(
            self.name,
            self.header,
            cells,
            len(fetched),
            lambda row: f"row {row + 1:,} of {source}",
            self.is_text,
            self.spelling,
        )

    def column_of(self, position: int, cells: "pd.Series[Any]") -> Column:
        """Returns fetched cells as the column at that place."""
        return self.table_of(cells.to_frame(column_at(position))).column_at(position)

    def value_counts(self, value: nw.Expr, most: int) -> pd.DataFrame | None:
        """Returns each `value` with its `rows`, or None if there are more than `most`."""
        groups = self.frame.select(value=value).group_by("value").agg(rows=nw.len())
        counts = self.fetch(groups.head(most + 1))
        return counts if len(counts) <= most else None

    def key_at(self, position: int) -> nw.Expr:
        """Returns a column in a form that every engine groups by, and matches with a list of values."""
        column, kind = nw.col(column_at(position)), self.type_at(position)
        if kind.is_float():
            return column.fill_nan(None)
        return column.cast(nw.String) if kind in (nw.Categorical, nw.Enum) else column

    def number_at(self, position: int) -> nw.Expr:
        """Returns a column as floats, with null for a gap and for text that is no plainly written number."""
        column = self.key_at(position)
        if self.type_at(position) != nw.String:
            return column.cast(nw.Float64)
        mark, text = self.decimal_at(position), column.str.strip_chars()
        is_plain = text.str.contains(rf"^[+-]?(?:[0-9]+[{mark}]?[0-9]*|[{mark}][0-9]+)(?:[eE][+-]?[0-9]+)?$")
        if mark == ",":
            text = text.str.replace_all(",", ".", literal=True)
        return nw.when(is_plain.fill_null(False)).then(text).cast(nw.Float64)

    def decimal_at(self, position: int) -> str:
        """Returns the decimal mark of a column of text: the user's, or else that of its first cells."""
        return self.spelling.decimal or ("," if has_decimal_comma(self.top.column_at(position).text) else ".")

    def _as_read(self, cells: "pd.Series[Any]") -> "pd.Series[Any]":
        return cells.astype(TEXT).fillna("") if self.is_text and cells.dtype.kind != "f" else cells


def largest_of(numbers: Sequence[nw.Expr]) -> nw.Expr:
    """Returns each row's largest number, where none is null.

    On Dask, Narwhals' `max_horizontal` and `sum_horizontal` join the columns by the index, which repeats from
    one partition to the next. Halving keeps the expression shallow for a thousand columns.
    """
    middle = len(numbers) // 2
    return largest_of(numbers[:middle]).clip(largest_of(numbers[middle:])) if middle else numbers[0]


@contextmanager
def errors_explained(name: str) -> Iterator[None]:
    """Turns an engine's error into an `InputError`. The engines share no class of error."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"The engine could not read {name} ({_FOLDERS.sub('', one_line(error))}). Mend that, and check "
            "that the engine can read all its rows by itself."
        ) from error

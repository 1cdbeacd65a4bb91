"""What a table is: a name, its columns, and a function from a result to tidy rows.

A cell holds a number as a number, and None where there is no figure. Nothing here is rounded or
formatted, so the same rows serve a data frame, a CSV file or a workbook.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from types import NoneType, UnionType
from typing import Literal, NewType, Union, get_args, get_origin

from pydantic import JsonValue

from reportgen.result.audit import Result
from reportgen.result.base import Interval, Range, Record
from reportgen.result.scores import Slice
from reportgen.result.voice import in_voice_of

Cell = JsonValue | Range
"""Text, a number, a truth value or None. A few columns hold short lists, such as a finding's slices."""
Row = Mapping[str, Cell]
Columns = dict[str, type]
"""Each column's name, in order, and the type of its cells where they are not None."""
Rows = Callable[[Result], Iterable[Row]]

PAIRS = ("percentile", "bca")
"""An interval's two pairs of ends, which some tables give whole as well as in two columns each."""

_LEADING = (
    "model",
    "column",
    "group",
    "against",
    "measure",
    "metric",
    "slice_column",
    "slice_value",
    "label",
    "n",
)
"""The columns that identify a row, in the order in which they lead a table."""
_INTERVAL_PARTS: Columns = {"value": float, "low": float, "high": float}


@dataclass(frozen=True)
class Table:
    """One table of the report. It has its columns even for a result that gives it no rows."""

    name: str
    columns: Columns
    make_rows: Rows

    def rows(self, result: Result) -> list[tuple[Cell, ...]]:
        """Returns each row's cells in the order of the columns, with any words in the result's language."""
        with in_voice_of(result):
            return [tuple(row[column] for column in self.columns) for row in self.make_rows(result)]


def table(name: str, /, **columns: type) -> Callable[[Rows], Table]:
    """Returns a decorator that turns a function which yields a result's rows into the table of this name."""
    return lambda make_rows: Table(name, columns, make_rows)


def records_table(
    name: str,
    kind: type[Record],
    records: Callable[[Result], Iterable[Record | None]],
    *,
    lists: Sequence[str] = (),
) -> Table:
    """Returns a table with a row for each of a result's records of one kind. None gives no row."""
    return Table(name, columns_of(kind, lists), lambda result: map(row_of, filter(None, records(result))))


def columns_of(kind: type[Record], lists: Sequence[str] = ()) -> Columns:
    """Returns the columns that a kind of record fills, with those that identify a row first.

    An interval gives NAME_value, NAME_low and NAME_high, a pair of ends NAME_low and NAME_high, and a slice
    NAME_column and NAME_value. Other fields of several values are left out, unless `lists` names them.
    """
    columns: Columns = {}
    for name, field in kind.model_fields.items():
        cell_type = list if name in lists else _single_type(field.annotation)
        if cell_type:
            columns[name] = cell_type
        columns |= {f"{name}_{part}": cells for part, cells in _parts_of(field.annotation).items()}
    return {name: columns[name] for name in _LEADING if name in columns} | columns


def row_of(record: Record) -> dict[str, Cell]:
    """Returns a record's cells, under the names that `columns_of` gives."""
    row: dict[str, Cell] = record.model_dump()
    for name, field in type(record).model_fields.items():
        whole = getattr(record, name)
        for place, part in enumerate(_parts_of(field.annotation)):
            row[f"{name}_{part}"] = whole[place] if isinstance(whole, tuple) else getattr(whole, part, None)
    return row


def interval_columns(name: str) -> Columns:
    """Returns the three columns that hold an interval."""
    return {f"{name}_{part}": float for part in _INTERVAL_PARTS}


def interval_cells(name: str, interval: Interval | None) -> dict[str, Cell]:
    """Returns an interval's value and ends, under the names that `interval_columns` gives."""
    return {f"{name}_{part}": getattr(interval, part, None) for part in _INTERVAL_PARTS}


def _alternatives(annotation: object) -> list[object]:
    """Returns the types that a field may have, other than None."""
    is_union = get_origin(annotation) in (Union, UnionType)
    return [kind for kind in (get_args(annotation) if is_union else [annotation]) if kind is not NoneType]


def _parts_of(annotation: object) -> Columns:
    """Returns the parts into which a field of this type is split, if any."""
    kind = _alternatives(annotation)[0]
    if kind == Range:
        return {"low": float, "high": float}
    if kind is Slice:
        return {"column": str, "value": str}
    return _INTERVAL_PARTS if isinstance(kind, type) and issubclass(kind, Interval) else {}


def _single_type(annotation: object) -> type | None:
    """Returns the type of a field that fits in one cell, and None for any other field."""
    kind = _alternatives(annotation)[0]
    if isinstance(kind, NewType):
        kind = kind.__supertype__
    if get_origin(kind) is Literal:
        return type(get_args(kind)[0])
    return next((single for single in (str, bool, int, float) if kind is single), None)

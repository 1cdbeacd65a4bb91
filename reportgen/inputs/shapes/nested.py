"""Cells that hold records or lists: `a.b` fields, probability vectors, and lists of one answer."""

import ast
import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import InputError
from reportgen.inputs.column import Column, as_text, is_nested
from reportgen.inputs.limits import MAX_CLASSES
from reportgen.inputs.names import name_key, quote
from reportgen.inputs.readers.formats import series_of
from reportgen.inputs.readers.table import Table


def with_fields(table: Table, names: Iterable[str]) -> Table:
    """Adds a column for each name such as `doc.answer` that leads into a column of records."""
    for name in sorted(name for name in names if "." in name and not table.matches(name)):
        parts = name.split(".")
        for cut in range(len(parts) - 1, 0, -1):
            found = table.cells.keys() & table.matches(".".join(parts[:cut]))
            if found and (cells := unpacked(table.cells[min(found)])) is not None:
                for key in parts[cut:]:
                    cells = [_field(cell, key) for cell in cells]
                if any(cell is not None for cell in cells):
                    table = table.with_column(name, series_of([_plain(cell) for cell in cells]))
                break
    return table


def _field(cell: Any, key: str) -> Any:
    if isinstance(cell, Mapping):
        return (
            cell[key]
            if key in cell
            else next((value for own, value in cell.items() if name_key(own) == key), None)
        )
    is_place = isinstance(cell, list | np.ndarray) and key.isdigit() and int(key) < len(cell)
    return cell[int(key)] if is_place else None


def _plain(cell: Any) -> Any:
    return cell.tolist() if isinstance(cell, np.ndarray | np.generic) else cell


def unpacked(values: "pd.Series[Any]") -> list[Any] | None:
    """The records or lists in a column, also where they are written out as text. None if it has others."""
    if is_nested(values):
        return [cell if isinstance(cell, Mapping | list | tuple | np.ndarray) else None for cell in values]
    top = (
        [cell.strip() for cell in values.iloc[:20] if isinstance(cell, str) and cell.strip()]
        if values.dtype.kind == "O"
        else []
    )
    if not top or not all(cell[0] in "[{" and _literal(cell) is not None for cell in top):
        return None
    text = as_text(values, "")
    cells = [_literal(cell) for cell in text]
    return cells if all(cell is not None or not own for cell, own in zip(cells, text, strict=True)) else None


def _literal(text: str) -> Any:
    # JSON, Python's own spelling, and NumPy's, which has spaces for commas.
    for parse in (
        json.loads,
        ast.literal_eval,
        lambda text: [float(part) for part in text.strip("[]").split()],
    ):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return cell if isinstance(cell := parse(text), list | dict) and text else None
    return None


def _vector(cell: Any) -> Any:
    """Spark writes a vector as a record, and a sparse one with its size and positions."""
    if not isinstance(cell, Mapping) or "values" not in cell:
        return _plain(cell)
    if cell.get("indices") is None:
        return _plain(cell["values"])
    known = dict(zip(cell["indices"], cell["values"], strict=False))
    return [known.get(place, 0.0) for place in range(min(int(cell.get("size") or 0), MAX_CLASSES + 1))]


def spread_out(column: Column) -> tuple[list[Column], bool] | None:
    """The columns in a column of lists or records, and whether they have names. None for any other column."""
    if (found := unpacked(column.values)) is None:
        return None
    cells = [_vector(cell) or None for cell in found]
    first = next((cell for cell in cells if cell is not None), [None])
    for row, cell in enumerate(cells):
        if cell is not None and (
            type(cell) is not type(first) or len(cell) != len(first) or len(cell) > MAX_CLASSES
        ):
            raise column.fault(
                row,
                "is a list or record of another length than the first",
                f"Name one part, as in {column.name}.0.",
            )
    is_record = isinstance(first, Mapping)
    keys = list(first) if is_record else range(len(first))
    parts = [
        series_of([cell and _plain(cell.get(key) if is_record else cell[key]) for cell in cells])
        for key in keys
    ]
    if len(parts) == 1:
        return spread_out(only := replace(column, values=parts[0])) or ([only], True)
    names = [str(key) if is_record else f"{column.name}.{key}" for key in keys]
    return [
        replace(column, name=name, values=part) for name, part in zip(names, parts, strict=True)
    ], is_record


def one_value(column: Column) -> Column:
    """A list of one answer is that answer. A longer one is never a label."""
    columns, is_named = spread_out(column) or ([column], True)
    if len(columns) > 1:
        part = f"{column.name}.{columns[0].name}" if is_named else columns[0].name
        raise InputError(
            f"Column {quote(column.name)} holds lists or records, where one value a row is needed. Name one "
            f"part, as in {part}, or give a vector of probabilities with --score."
        )
    return columns[0]

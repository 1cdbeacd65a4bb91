"""Cells that hold records or lists: `a.b` fields, probability vectors, and lists of one answer."""

import ast
import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import InputError, flag
from reportgen.inputs.column import Column, as_text, is_nested
from reportgen.inputs.limits import MAX_CLASSES
from reportgen.inputs.names import name_key, quote
from reportgen.inputs.numbers import GAPS
from reportgen.inputs.readers.formats import series_of
from reportgen.inputs.readers.table import Table

_BRACKETED = re.compile(r"\[(.*)\]|c?\((.*)\)|\{(.*)\}|set\(\)|character\(0\)", re.DOTALL)
_QUOTED = re.compile(r"'([^']*)'|\"([^\"]*)\"")
_NUMPY_WORDS = re.compile(rf"\[(?:{_QUOTED.pattern})(?:\s+(?:{_QUOTED.pattern}))+\]")


def with_fields(table: Table, names: Iterable[str]) -> Table:
    """Returns the table with a column for each name such as `doc.answer` that leads into records."""
    for name in sorted(name for name in names if "." in name and not table.matches(name)):
        parts = name.split(".")
        # A column's own name may hold dots, so the longest start of the name is tried first.
        for cut in range(len(parts) - 1, 0, -1):
            positions = table.cells.keys() & table.matches(".".join(parts[:cut]))
            if positions and (cells := unpacked(table.cells[min(positions)])) is not None:
                spelt = [table.header[min(positions)]]  # the names are keys, which have lost their capitals
                for key in parts[cut:]:
                    spelt.append(_as_spelt(cells, key))
                    cells = [_field(cell, key) for cell in cells]
                if any(cell is not None for cell in cells):
                    table = table.with_column(".".join(spelt), series_of([_plain(cell) for cell in cells]))
                break
    return table


def _as_spelt(cells: Iterable[Any], key: str) -> str:
    """Returns the key as the first record that has it writes it."""
    names = (name for cell in cells if isinstance(cell, Mapping) for name in cell)
    return str(next((name for name in names if name_key(name) == key), key))


def _field(cell: Any, key: str) -> Any:
    """Returns a record's field or a list's item, or None if the cell has none under that key."""
    if isinstance(cell, Mapping):
        if key in cell:
            return cell[key]
        return next((value for name, value in cell.items() if name_key(name) == key), None)
    is_place = isinstance(cell, list | np.ndarray) and key.isdigit() and int(key) < len(cell)
    return cell[int(key)] if is_place else None


def _plain(cell: Any) -> Any:
    """Returns a NumPy array or scalar as Python's own list or value, and any other cell as it is."""
    return cell.tolist() if isinstance(cell, np.ndarray | np.generic) else cell


def unpacked(values: "pd.Series[Any]", *, are_labels: bool = False) -> list[Any] | None:
    """Returns the record or list in each cell, also where it is written out as text, and None for a gap.

    Returns None if the column holds anything else. With `are_labels`, lists may also be written as R and
    PostgreSQL do, or without quotes. Elsewhere such a cell is more likely a class, such as `[unknown]`.
    """
    if is_nested(values):
        return [cell if isinstance(cell, Mapping | list | tuple | np.ndarray) else None for cell in values]
    if values.dtype.kind != "O":
        return None
    if not are_labels:  # most columns can be turned away by their first cells
        top = [cell.strip() for cell in values.iloc[:20] if isinstance(cell, str) and cell.strip()]
        if not top or any(_literal(cell) is None for cell in top):
            return None
    codes, distinct = pd.factorize(as_text(values, ""))
    texts = distinct.tolist()
    is_of_r = are_labels and any(text.startswith("c(") for text in texts)
    cells = []
    for text in texts:
        cell = _literal(text)
        if cell is None and are_labels:
            cell = _loose_list(text)
        if cell is None and text not in GAPS:
            if not is_of_r:
                return None
            cell = [text.strip('"')]  # R leaves a single word bare
        cells.append(cell)
    return [cells[code] for code in codes] if any(cell is not None for cell in cells) else None


def _literal(text: str) -> Any:
    """Returns the list or record that JSON, Python or NumPy writes so, or None."""
    if not text.startswith(("[", "{")):
        return None
    if _NUMPY_WORDS.fullmatch(text):  # Python would join words that have no comma between them
        return _quoted_words(text)
    for parse in (json.loads, ast.literal_eval, _numpy_numbers):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            cell = parse(text)
            return cell if isinstance(cell, list | dict) else None
    return None


def _numpy_numbers(text: str) -> list[float]:
    """Returns the numbers of an array as NumPy prints it, without commas: [0.1 0.9]."""
    return [int(part) if part.isdecimal() else float(part) for part in text.strip("[]").split()]


def _quoted_words(text: str) -> list[str]:
    """Returns each text that stands in single or double quotes."""
    return [single or double for single, double in _QUOTED.findall(text)]


def _loose_list(text: str) -> list[Any] | None:
    """Returns the words in any kind of brackets, or None without brackets."""
    if not (match := _BRACKETED.fullmatch(text)):
        return None
    inside = next((part for part in match.groups() if part), "")
    if "'" in inside and _QUOTED.search(inside):
        return _quoted_words(inside)
    separator = "," if "," in inside or '"' in inside or text.startswith("{") else " "
    words = [word.strip().strip('"') for word in inside.split(separator) if word.strip()]
    return [_indicator_or_word(word) for word in words]


def _indicator_or_word(word: str) -> Any:
    """Returns whole numbers, 0.0 and 1.0 as numbers, since a list of those may be a row of indicators."""
    if word.isdecimal():
        return int(word)
    return float(word) if word in ("0.0", "1.0") else word


def _vector(cell: Any) -> Any:
    """Returns the cell as a plain list or record. Spark writes a vector as a record, perhaps a sparse one."""
    if not isinstance(cell, Mapping) or "values" not in cell:
        return _plain(cell)
    if cell.get("indices") is None:
        return _plain(cell["values"])
    known = dict(zip(cell["indices"], cell["values"], strict=False))
    return [known.get(place, 0.0) for place in range(min(int(cell.get("size") or 0), MAX_CLASSES + 1))]


def spread_out(column: Column) -> tuple[list[Column], bool] | None:
    """Returns a column for each part of the cells' lists or records, and whether those have names.

    Returns None for a column of plain values.
    """
    contents = unpacked(column.values)
    if contents is None:
        return None
    cells = [_vector(cell) or None for cell in contents]
    first = next((cell for cell in cells if cell is not None), [None])
    for row, cell in enumerate(cells):
        if cell is None:
            continue
        if type(cell) is not type(first) or len(cell) != len(first) or len(cell) > MAX_CLASSES:
            raise column.fault(
                row,
                "is a list or record of another length than the first",
                f"Name one part, as in {column.name}.0.",
            )
    is_record = isinstance(first, Mapping)
    parts = []
    for key in list(first) if is_record else range(len(first)):
        values = [
            None if cell is None else _plain(cell.get(key) if is_record else cell[key]) for cell in cells
        ]
        name = str(key) if is_record else f"{column.name}.{key}"
        parts.append(replace(column, name=name, values=series_of(values)))
    if len(parts) > 1:
        return parts, is_record
    only = replace(parts[0], name=column.name)  # which may itself hold lists
    return spread_out(only) or ([only], True)


def one_value(column: Column) -> Column:
    """Returns the column with each list of one answer as that answer, and stops at longer lists."""
    columns, is_named = spread_out(column) or ([column], True)
    if len(columns) > 1:
        part = f"{column.name}.{columns[0].name}" if is_named else columns[0].name
        raise InputError(
            f"Column {quote(column.name)} holds lists or records, where one value a row is needed. Name one "
            f"part, as in {part}, or give a vector of probabilities with {flag('score')}."
        )
    return columns[0]

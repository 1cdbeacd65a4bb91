"""Writes the rows that the model gets most wrong, to a file of their own and nowhere else."""

import math
import os
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pandas as pd

from reportgen.analysis.mistakes import free_name
from reportgen.errors import InputError, OutputError, flag
from reportgen.output.places import Protected, check_outputs
from reportgen.output.writing import write_whole
from reportgen.render.formats.office import check_library
from reportgen.render.formats.spreadsheet import csv_of_rows
from reportgen.render.formats.workbook import Sheet, workbook
from reportgen.render.table import Cell
from reportgen.settings import Settings

_SUFFIXES = (".csv", ".parquet", ".xlsx")
_MOST_ROWS_IN_A_SHEET = 2**20 - 1
_MOST_DIGITS_IN_A_CELL = 15


def check_mistakes_file(settings: Settings, protected: Protected, *, make_folders: bool = False) -> None:
    """Raises if the file could not be written, would replace an input, or would lie among shared files."""
    if settings.mistakes is None:
        return
    folder_of_file = Path(os.path.realpath(settings.mistakes)).parent  # `resolve` raises at a loop of links
    reasons: dict[object, str] = {
        settings.history: "the history holds no single rows",
        settings.export: "the exported charts and tables hold no single rows",
        **dict.fromkeys(protected.files, "the next run would read it as part of that input"),
    }
    for folder, reason in reasons.items():
        if isinstance(folder, Path) and folder_of_file.is_relative_to(os.path.realpath(folder)):
            raise OutputError(
                f"Cannot write {settings.mistakes} in {folder}: {reason}. Choose another folder for "
                f"{flag('mistakes')}."
            )
    check_outputs(
        [settings.mistakes], protected, suffixes=_SUFFIXES, make_folders=make_folders, option="mistakes"
    )
    if settings.mistakes.suffix.lower() == ".xlsx":
        check_library(".xlsx")
    reports = (os.path.realpath(out) for out in settings.out if isinstance(out, Path))
    if os.path.realpath(settings.mistakes) in reports:
        raise OutputError(
            f"Cannot write {settings.mistakes}: it is also a report. Choose another name for "
            f"{flag('mistakes')}."
        )


def try_mistakes(mistakes: pd.DataFrame, out: Path) -> tuple[list[Path], list[str]]:
    """Writes the file. Returns it if that worked, and otherwise why it did not, each in a list."""
    table = _with_index_as_columns(mistakes)
    try:
        write_whole(out, {".csv": _csv, ".parquet": _parquet, ".xlsx": _workbook}[out.suffix.lower()](table))
    except InputError as error:
        return [], [error.template]
    return [out], []


def _with_index_as_columns(mistakes: pd.DataFrame) -> pd.DataFrame:
    """Returns the table led by each level of its index, unless that only repeats an id or the position."""
    table, index = mistakes.reset_index(drop=True), mistakes.index
    for level in reversed(range(index.nlevels)):
        values, name = index.get_level_values(level), index.names[level]
        repeated = table["row"] - 1 if name is None else table.get(str(name))
        if repeated is None or values.tolist() != repeated.tolist():
            table.insert(0, free_name("index" if name is None else str(name), set(table.columns)), values)
    return table


def _parquet(table: pd.DataFrame) -> bytes:
    """Returns the table as Parquet. A column of mixed kinds, which that cannot hold, becomes text."""
    mixed = [name for name in table if pd.api.types.infer_dtype(table[name]).startswith("mixed")]
    return table.astype(dict.fromkeys(mixed, str)).to_parquet(index=False)


def _csv(table: pd.DataFrame) -> bytes:
    """Returns the table as CSV, in which a spreadsheet evaluates nothing."""
    return csv_of_rows(list(table.columns), zip(*(_cells(table[name]) for name in table), strict=True))


def _workbook(table: pd.DataFrame) -> bytes:
    """Returns the table as a workbook of one sheet. A number that a cell cannot hold becomes text."""
    if len(table) > _MOST_ROWS_IN_A_SHEET:
        raise OutputError(
            f"The {len(table):,} rows of {flag('mistakes')} are more than a workbook holds. Write a .csv or "
            ".parquet file."
        )

    def held(cell: Cell) -> Cell:
        is_too_long = isinstance(cell, int) and abs(cell) >= 10**_MOST_DIGITS_IN_A_CELL
        return str(cell) if is_too_long or (isinstance(cell, float) and math.isinf(cell)) else cell

    rows = list(zip(*(map(held, _cells(table[name])) for name in table), strict=True))
    return workbook([Sheet("mistakes", list(table.columns), rows)], datetime.now(UTC).isoformat())


def _cells(column: "pd.Series[Any]") -> Iterator[Cell]:
    """Yields numbers as they are, None for gaps, and anything else, such as a date, as text."""
    for cell, is_gap in zip(column.tolist(), column.isna().tolist(), strict=True):
        yield None if is_gap else cell if isinstance(cell, int | float) else str(cell)

"""Parquet, workbooks and JSON Lines."""

import json
import zipfile
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from reportgen.errors import InputError
from reportgen.inputs.delimited import TextFile
from reportgen.inputs.limits import check_rows, check_unpacked
from reportgen.inputs.names import listing, name_key, one_line, quote, suggestion
from reportgen.inputs.table import HEADER_ROWS, Table, Wanted, at_line, filled_width, find_header


def read_parquet(path: Path, name: str, wanted: Wanted) -> Table:
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            # pandas stores an unnamed index as a column: those are row names.
            header = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]
            positions = wanted.positions(header)
            names = list(dict.fromkeys(header[i] for i in positions))
            if wanted.rows and file.metadata.num_rows:
                read = next(file.iter_batches(wanted.rows, columns=names))
            else:
                check_rows(file.metadata.num_rows, name)
                check_unpacked(_unpacked_size(file.metadata, set(names)), name)
                read = file.read(columns=names)
        cells = {
            i: read[read.schema.names.index(header[i])].to_pandas().reset_index(drop=True) for i in positions
        }
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError) as error:
        raise _damaged(name, "Parquet file", error) from error
    return Table(name, header, cells, read.num_rows, at_line(range(1, read.num_rows + 1), name, "row"))


def _unpacked_size(metadata: Any, names: set[str]) -> int:
    columns = [
        i for i in range(metadata.num_columns) if metadata.schema.column(i).path.split(".")[0] in names
    ]
    groups = [metadata.row_group(i) for i in range(metadata.num_row_groups)]
    return sum(group.column(i).total_uncompressed_size for group in groups for i in columns)


def read_workbook(path: Path, name: str, wanted: Wanted, sheet: str | None, decimal: str | None) -> Table:
    """Without `sheet`, the one sheet that holds the wanted names."""
    import python_calamine

    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                check_unpacked(sum(member.file_size for member in archive.infolist()), name)
        with path.open("rb") as file, python_calamine.CalamineWorkbook.from_filelike(file) as book:
            titles = book.sheet_names if sheet is None else [_sheet_called(sheet, book.sheet_names, name)]
            sheets = {title: book.get_sheet_by_name(title) for title in titles}
            headers = {
                title: find_header(cells.to_python(skip_empty_area=False, nrows=2 * HEADER_ROWS), wanted)
                for title, cells in sheets.items()
            }
            title = _best_sheet({title: merit for title, (merit, _) in headers.items()}, name)
            start = headers[title][1]
            grid = sheets[title].to_python(
                skip_empty_area=False, nrows=wanted.rows and start + 1 + wanted.rows
            )
    except (python_calamine.CalamineError, zipfile.BadZipFile, OverflowError) as error:
        raise _damaged(name, "workbook", error) from error

    header = [_cell_text(cell, None) for cell in grid[start][: filled_width(grid[start])]] if grid else []
    filled = [row for row in range(start + 1, len(grid)) if filled_width(grid[row])]
    cells = {i: _series([grid[row][i] for row in filled], decimal) for i in wanted.positions(header)}
    place = at_line([row + 1 for row in filled], f"sheet {quote(title)} of {name}", "row")
    return Table(name, header, cells, len(filled), place, is_text=True)


def _sheet_called(sheet: str, titles: list[str], name: str) -> str:
    for title in titles:
        if name_key(title) == name_key(sheet):
            return title
    raise InputError(f"{name} has no sheet {quote(sheet)}. {suggestion(sheet, titles, 'sheets')}")


def _best_sheet(merits: dict[str, tuple[int, ...]], name: str) -> str:
    best = [title for title, merit in merits.items() if merit == max(merits.values())]
    if len(best) != 1:
        raise InputError(
            f"{name} has several sheets that could be meant: {listing(best)}. Choose with --sheet."
        )
    return best[0]


def read_json_lines(file: TextFile, wanted: Wanted) -> Table:
    if not wanted.rows:
        file.count_lines()
    header: dict[str, None] = {}
    columns: dict[str, list[Any]] = {}
    lines: list[int] = []
    for line, text in enumerate(islice(file.lines(), wanted.rows), start=1):
        if text.isspace():
            continue
        record = _record(text, f"Line {line} of {file.name}")
        if not record.keys() <= header.keys():
            header |= dict.fromkeys(record)
            keys = list(header)
            for i in wanted.positions(keys):
                columns.setdefault(keys[i], [None] * len(lines))
        for key, column in columns.items():
            column.append(record.get(key))
        lines.append(line)
    cells = {i: _series(columns[key], None) for i, key in enumerate(header) if key in columns}
    return Table(file.name, list(header), cells, len(lines), at_line(lines, file.name), is_text=True)


def _record(text: str, where: str) -> dict[str, Any]:
    try:
        record = json.loads(text)
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise InputError(f"{where} is not a whole JSON object. Write JSON Lines: one object on each line.")
    return record


def _series(cells: Sequence[Any], decimal: str | None) -> "pd.Series[Any]":
    """Numbers where all cells are numbers, else text, to be read like that of any text file."""
    present = [None if cell == "" else cell for cell in cells]
    if set(map(type, present)) <= {int, float, type(None)}:
        numbers = pd.Series(present)
        if numbers.dtype.kind in "if" and not (numbers.abs() >= 2**53).any():  # long ids stay exact as text
            return numbers
    return pd.Series([_cell_text(cell, decimal) for cell in present], dtype="str")


def _cell_text(cell: Any, decimal: str | None) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", decimal or ".")
    return "" if cell is None else str(cell)


def _damaged(name: str, kind: str, error: BaseException) -> InputError:
    return InputError(f"{name} cannot be read as a {kind} ({one_line(error)}). Export it again.")

"""A sheet of a workbook: xlsx, xls or ods."""

import re
import zipfile
import zlib
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, MergedCellsNotSupported

from reportgen.errors import InputError, flag
from reportgen.inputs.limits import MAX_SHEET_CELLS, check_unpacked
from reportgen.inputs.names import listing, name_key, quote, suggestion
from reportgen.inputs.readers.formats import cell_text, damaged, series_of
from reportgen.inputs.readers.table import (
    HEADER_ROWS,
    TOP_ROWS,
    Table,
    Wanted,
    at_line,
    filled_width,
    find_header,
    header_width,
)

_LAST_CELL = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)"')


def read_workbook(path: Path, name: str, wanted: Wanted, sheet: str | None, decimal: str | None) -> Table:
    """Returns the wanted columns of `sheet`, or else of the one sheet that holds the wanted names."""
    try:
        _check_size(path, name)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            titles = book.sheet_names if sheet is None else [_sheet_called(sheet, book.sheet_names, name)]
            sheets = {title: _load(book, title) for title in titles}
        headers = {title: find_header(_grid(sheets[title], 2 * HEADER_ROWS), wanted) for title in titles}
        title = _best_sheet({title: merit for title, (merit, _) in headers.items()}, name)
        start = headers[title][1]
        grid = _grid(sheets[title], start + 1 + wanted.rows if wanted.rows else None)
    except (CalamineError, zipfile.BadZipFile, zlib.error, OverflowError, NotImplementedError) as error:
        raise damaged(name, "workbook", error) from error

    filled = [row for row in range(start + 1, len(grid)) if filled_width(grid[row])]
    top = [grid[row] for row in filled[:TOP_ROWS]]
    header = [cell_text(cell) for cell in grid[start][: header_width(grid[start], top)]] if grid else []
    positions = wanted.positions(header, lambda i: (row[i] for row in top))
    cells = {i: series_of([grid[row][i] for row in filled], decimal) for i in positions}
    place = at_line([row + 1 for row in filled], f"sheet {quote(title)} of {name}", "row")
    return Table(name, header, cells, len(filled), place, is_text=True)


def _check_size(path: Path, name: str) -> None:
    """Stops at a sheet that would fill the memory. The reader holds every cell up to the last stray one."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        check_unpacked(sum(member.file_size for member in archive.infolist()), name)
        for member in archive.namelist():
            if "worksheets/" not in member:
                continue
            with archive.open(member) as sheet:
                last_cell = _LAST_CELL.search(sheet.read(4096))
            if last_cell is None:
                continue
            letters, rows = last_cell[1].decode(), int(last_cell[2])
            if _column_number(letters) * rows > MAX_SHEET_CELLS:
                raise InputError(
                    f"A sheet of {name} reaches to cell {letters}{rows}, and the limit is "
                    f"{MAX_SHEET_CELLS:,} cells. Delete stray cells, or save the sheet as CSV."
                )


def _column_number(letters: str) -> int:
    """Returns 1 for the column A, and 27 for AA."""
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _load(book: CalamineWorkbook, title: str) -> CalamineSheet:
    """Returns the sheet, with its merged cells if the format records them in a way that can be read."""
    try:
        return book.get_sheet_by_name(title, load_merged_cells=True)
    except MergedCellsNotSupported:
        return book.get_sheet_by_name(title, load_merged_cells=False)


def _grid(sheet: CalamineSheet, rows: int | None) -> list[list[Any]]:
    """Returns the sheet's first rows, or all. A cell that is merged down a column fills all its rows.

    Errors such as #DIV/0! are kept, so that they are not taken for blanks.
    """
    grid: list[list[Any]] = sheet.to_python(skip_empty_area=False, nrows=rows, preserve_errors=True)
    try:
        merged = sheet.merged_cell_ranges
    except CalamineError:
        return grid
    for (top, left), (bottom, right) in merged:
        if left == right and top < len(grid) and left < len(grid[top]):
            for row in grid[top : bottom + 1]:
                row[left] = grid[top][left]
    return grid


def _sheet_called(sheet: str, titles: list[str], name: str) -> str:
    """Returns the title that matches `sheet` whatever its case, or stops with the nearest titles."""
    for title in titles:
        if name_key(title) == name_key(sheet):
            return title
    raise InputError(f"{name} has no sheet {quote(sheet)}. {suggestion(sheet, titles, 'sheets')}")


def _best_sheet(merits: dict[str, tuple[int, ...]], name: str) -> str:
    """Returns the title of the sheet with the best header, and stops if several have the wanted names."""
    best = [title for title, merit in merits.items() if merit == max(merits.values())]
    if len(best) > 1 and merits[best[0]][0] > 0:
        raise InputError(
            f"The sheets {listing(best)} of {name} all have those columns. Choose with {flag('sheet')}."
        )
    if not best:
        raise InputError(f"{name} has no sheets. Check that it was written in full.")
    return best[0]

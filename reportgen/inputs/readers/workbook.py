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
    """Without `sheet`, the one sheet that holds the wanted names."""
    try:
        _check_size(path, name)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            titles = book.sheet_names if sheet is None else [_sheet_called(sheet, book.sheet_names, name)]
            sheets = {title: _load(book, title) for title in titles}
        headers = {title: find_header(_grid(sheets[title], 2 * HEADER_ROWS), wanted) for title in titles}
        title = _best_sheet({title: merit for title, (merit, _) in headers.items()}, name)
        start = headers[title][1]
        grid = _grid(sheets[title], wanted.rows and start + 1 + wanted.rows)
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
    """The reader holds every cell up to the last, so one stray cell far away can fill the memory."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        check_unpacked(sum(member.file_size for member in archive.infolist()), name)
        for member in archive.namelist():
            if "worksheets/" not in member:
                continue
            with archive.open(member) as sheet:
                last = _LAST_CELL.search(sheet.read(4096))
            columns = sum((letter - 64) * 26**i for i, letter in enumerate(last[1][::-1])) if last else 0
            if last and columns * int(last[2]) > MAX_SHEET_CELLS:
                raise InputError(
                    f"A sheet of {name} reaches to cell {last[1].decode()}{int(last[2])}, and the limit is "
                    f"{MAX_SHEET_CELLS:,} cells. Delete stray cells, or save the sheet as CSV."
                )


def _load(book: CalamineWorkbook, title: str) -> CalamineSheet:
    try:
        return book.get_sheet_by_name(title, load_merged_cells=True)
    except MergedCellsNotSupported:
        return book.get_sheet_by_name(title, load_merged_cells=False)


def _grid(sheet: CalamineSheet, rows: int | None) -> list[list[Any]]:
    """A cell that is merged down a column holds for all its rows. Errors such as #DIV/0! are not blanks."""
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
    for title in titles:
        if name_key(title) == name_key(sheet):
            return title
    raise InputError(f"{name} has no sheet {quote(sheet)}. {suggestion(sheet, titles, 'sheets')}")


def _best_sheet(merits: dict[str, tuple[int, ...]], name: str) -> str:
    best = [title for title, merit in merits.items() if merit == max(merits.values())]
    if len(best) > 1 and merits[best[0]][0] > 0:
        raise InputError(
            f"The sheets {listing(best)} of {name} all have those columns. Choose with {flag('sheet')}."
        )
    if not best:
        raise InputError(f"{name} has no sheets. Check that it was written in full.")
    return best[0]

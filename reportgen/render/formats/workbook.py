"""Tables as the sheets of a workbook, in which numbers are numbers and no text is a formula."""

import io
import json
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from reportgen.render.contents import TABLES, tables_of
from reportgen.render.formats.office import check_library, moment_of, undated
from reportgen.render.formats.spreadsheet import looks_like_a_formula
from reportgen.render.shared.text import printable
from reportgen.render.table import Cell, Row, columns_of, row_of
from reportgen.result.audit import Result
from reportgen.result.portfolio import OpenWarning, Point, Portfolio, Standing

_OF_EACH_RUN = ("estimates", "requirements", "findings", "drift")
_NARROWEST, _WIDEST = 11, 60
_LIKE_AN_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")
"""A spreadsheet reads _x0041_ as the letter A, unless its first underscore is written in the same way."""


@dataclass(frozen=True)
class Sheet:
    """One table, under its name."""

    name: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]


def report_sheets(result: Result) -> list[Sheet]:
    """Returns a sheet for each of the report's tables."""
    return [Sheet(table.name, list(table.columns), table.rows(result)) for table in tables_of(result)]


def history_sheets(runs: Sequence[tuple[Result, bool]]) -> Iterator[Sheet]:
    """Yields a sheet of the runs, each with whether it was restated, and their main tables end to end."""
    keys = [(number, run.review.period, is_restated) for number, (run, is_restated) in enumerate(runs, 1)]
    leading = ["run", "period", "is_restated"]
    results = [run for run, _is_restated in runs]
    facts = [
        (*key, run.provenance.created, run.reviewed, run.review.model_version, run.rows, run.verdict)
        for key, run in zip(keys, results, strict=True)
    ]
    yield Sheet("runs", [*leading, "created", "model", "version", "rows", "verdict"], facts)
    for table in (TABLES[name] for name in _OF_EACH_RUN):
        rows = [(*key, *row) for key, run in zip(keys, results, strict=True) for row in table.rows(run)]
        yield Sheet(table.name, [*leading, *table.columns], rows)


def portfolio_sheets(portfolio: Portfolio) -> Iterator[Sheet]:
    """Yields a sheet each of the models, their recent scores and their open warnings."""

    def sheet(name: str, columns: Sequence[str], rows: Iterable[Row]) -> Sheet:
        return Sheet(name, columns, [[row[column] for column in columns] for row in rows])

    models = portfolio.models
    yield sheet("models", list(columns_of(Standing, ["unmet"])), map(row_of, models))
    scores = ({**row_of(model), **row_of(point)} for model in models for point in model.scores)
    yield sheet("scores", ["name", "metric", *columns_of(Point)], scores)
    warnings = ({"name": model.name, **row_of(one)} for model in models for one in model.warnings)
    yield sheet("warnings", ["name", *columns_of(OpenWarning)], warnings)


def workbook(sheets: Iterable[Sheet], created: str) -> bytes:
    """Returns the .xlsx file. Each sheet has its header in the first row, which stays in view."""
    check_library(".xlsx")
    from openpyxl import Workbook
    from openpyxl.writer.excel import ExcelWriter

    book = Workbook()
    book.remove(book.active)
    for sheet in sheets:
        _fill(book.create_sheet(sheet.name), sheet)
    book.properties.creator = "reportgen"
    book.properties.created = book.properties.modified = moment_of(created).replace(tzinfo=None)
    file = io.BytesIO()
    ExcelWriter(book, zipfile.ZipFile(file, "w")).save()  # `book.save` would date it by the clock
    return undated(file)


def _fill(page: Any, sheet: Sheet) -> None:
    """Writes the table on one of openpyxl's worksheets, with columns about as wide as their text."""
    from openpyxl.styles import Font

    for row, cells in enumerate([sheet.columns, *sheet.rows], 1):
        for column, value in enumerate(cells, 1):
            _write(page.cell(row, column), value)
    for header, *cells in page.columns:
        header.font = Font(name="Calibri", size=11, bold=True)
        longest = max(len(cell.value) for cell in (header, *cells) if isinstance(cell.value, str))
        page.column_dimensions[header.column_letter].width = min(max(longest + 4, _NARROWEST), _WIDEST)
    page.freeze_panes = "A2"
    page.auto_filter.ref = page.dimensions


def _write(cell: Any, value: Cell) -> None:
    """Writes a number as a number, and anything else as text."""
    if value is None or isinstance(value, int | float):
        cell.value = value
        return
    text = printable(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
    cell.value = _LIKE_AN_ESCAPE.sub("_x005F_", text)
    cell.data_type = "s"  # openpyxl takes "=1+1" for a formula, and "#N/A" for an error
    if looks_like_a_formula(text):
        cell.quotePrefix = True  # so that it stays text when someone edits the cell

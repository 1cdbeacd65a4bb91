"""A table as a CSV file that a spreadsheet opens safely: numbers stay numbers, and text stays text."""

import csv
import io
import json
import re
import unicodedata

from reportgen.render.text import printable
from reportgen.render.tidy.table import Cell, Table
from reportgen.result.audit import Result

_STARTS_A_FORMULA = ("=", "+", "-", "@")
_PLAIN_NUMBER = re.compile(r"[+-]?[0-9]+(\.[0-9]+)?")


def csv_of(table: Table, result: Result) -> bytes:
    """Return the table as UTF-8 CSV, with a header, text in quotes and numbers at full precision."""
    file = io.StringIO()
    # With all text in quotes, a spreadsheet that also splits at semicolons cannot start a new cell inside it.
    csv.writer(file).writerow(table.columns)
    csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_written, row) for row in table.rows(result))
    text = file.getvalue()
    # Excel reads UTF-8 only after a byte-order mark, which some programs stumble on, so plain ASCII has none.
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def _written(cell: Cell) -> str | float | None:
    if isinstance(cell, list | tuple | dict):
        return printable(json.dumps(cell, ensure_ascii=False))
    return _never_a_formula(printable(cell)) if isinstance(cell, str) else cell


def _never_a_formula(text: str) -> str:
    """Return the text, after an apostrophe if a spreadsheet would evaluate it. A label such as -1 is safe."""
    start = unicodedata.normalize("NFKC", text).lstrip()  # some spreadsheets take a full-width sign too
    return f"'{text}" if start.startswith(_STARTS_A_FORMULA) and not _PLAIN_NUMBER.fullmatch(text) else text

"""A table as a CSV file that a spreadsheet opens safely: numbers stay numbers, and text stays text."""

import json
import re
import unicodedata
from collections.abc import Iterable, Sequence

from reportgen.render.shared.text import printable
from reportgen.render.table import Cell, Table
from reportgen.result.audit import Result

_STARTS_A_FORMULA = ("=", "+", "-", "@")
_PLAIN_NUMBER = re.compile(r"[+-]?[0-9]+(\.[0-9]+)?")


def csv_of(table: Table, result: Result) -> bytes:
    """Returns the table as UTF-8 CSV, with a header, text in quotes and numbers at full precision."""
    return csv_of_rows(table.columns, table.rows(result))


def csv_of_rows(columns: Iterable[str], rows: Iterable[Sequence[Cell]]) -> bytes:
    """Returns such a CSV file of any rows. A column may have a user's name, which is text like any other."""
    header = (name if name.isidentifier() else _field(name) for name in columns)
    lines = [",".join(header), *(",".join(map(_field, row)) for row in rows)]
    text = "".join(f"{line}\r\n" for line in lines)
    # Excel reads UTF-8 only after a byte-order mark, which some programs stumble on, so plain ASCII has none.
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def _field(cell: Cell) -> str:
    """Returns one field of a line. Before Python 3.12, `csv` cannot quote all text and leave gaps bare."""
    if cell is None:
        return ""
    if isinstance(cell, int | float):
        return str(cell)
    text = cell if isinstance(cell, str) else json.dumps(cell, ensure_ascii=False)
    # In quotes, text stays one cell even in a spreadsheet that also splits at semicolons or tabs.
    return '"' + _never_a_formula(printable(text)).replace('"', '""') + '"'


def _never_a_formula(text: str) -> str:
    """Returns the text, after an apostrophe if a spreadsheet would evaluate it. The label -1 is safe."""
    return f"'{text}" if looks_like_a_formula(text) else text


def looks_like_a_formula(text: str) -> bool:
    """Returns whether a spreadsheet would evaluate the text if it were typed into a cell."""
    start = unicodedata.normalize("NFKC", text).lstrip()  # some spreadsheets take a full-width sign too
    return start.startswith(_STARTS_A_FORMULA) and not _PLAIN_NUMBER.fullmatch(text)

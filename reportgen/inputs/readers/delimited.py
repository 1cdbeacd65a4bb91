"""CSV, TSV and space-separated text.

A file with one row on each line goes through Arrow's reader. Any other goes through the `csv` module.
"""

import csv
import re
from array import array
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import TextIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from reportgen.errors import InputError
from reportgen.inputs.column import Spelling
from reportgen.inputs.limits import check_rows
from reportgen.inputs.names import name_key
from reportgen.inputs.numbers import GAP_WORDS, GAPS, TEXT
from reportgen.inputs.readers.table import (
    HEADER_ROWS,
    TOP_ROWS,
    Table,
    Wanted,
    at_line,
    filled_width,
    find_header,
    header_width,
    no_rows,
)
from reportgen.stats.arrays import Floats

_MANY_COLUMNS = 100
_SEPARATORS = ",\t;| "
_LONGEST_LINE = 2**24
_MEASUREMENT = re.compile(r"-?(0\.\d*[1-9]\d*|\d+\.\d{4,})([eE][+-]?\d+)?")
_QUOTED = re.compile(r'"[^"]*"')
_BARE_NA = re.compile(r'("[^"]*")|(?<![^,;|\s])NA(?![^,;|\s])')
_R_WORD = re.compile(r"NA|NaN|Inf|TRUE|FALSE|(?<=\d)[eE](?=[+-]?\d)")


@dataclass(frozen=True)
class TextFile:
    """A text file that can be read more than once. `name` is what messages call it."""

    path: Path
    name: str
    encoding: str | None = None

    def open(self) -> TextIO:
        return self.path.open(encoding=self.encoding or "utf-8-sig")

    def lines(self) -> Iterator[str]:
        """Yields the lines, without any byte order mark, which `cat` may leave in the middle of a file."""
        with self.open() as text:
            while line := text.readline(_LONGEST_LINE):
                if len(line) == _LONGEST_LINE:
                    raise InputError(f"{self.name} has a line of over 16 MB. Check that it is a table.")
                yield line.removeprefix("\ufeff")

    def count_lines(self) -> int:
        """Returns the number of lines up to the last that is not empty.

        A file past the limit is refused here, before any of it is kept.
        """
        ends = counted = 0
        with self.open() as text:
            while block := text.read(2**20):
                ends += block.count("\n")
                if content := len(block.rstrip("\n")):
                    # The line breaks that end the block do not count until more text follows them.
                    counted = ends - (len(block) - content) + 1
                check_rows(ends - HEADER_ROWS, self.name)
        return counted


@dataclass(frozen=True)
class Layout:
    """How a text file is laid out, as its first lines show."""

    separator: str
    header: list[str]
    header_line: int
    """Where the header ends, from 1."""
    top: list[list[str]]
    """The first rows below it."""
    first_width: int
    lacks_row_name_header: bool
    bare_na_is_gap: bool
    """R quotes every word, so that its bare NA cannot be one."""


@contextmanager
def _long_cells_allowed() -> Iterator[None]:
    """Lifts the `csv` module's limit on a cell's length, which a model's long answer may pass."""
    usual = csv.field_size_limit(_LONGEST_LINE)
    try:
        yield
    finally:
        csv.field_size_limit(usual)


def read_delimited(file: TextFile, wanted: Wanted) -> Table:
    """Returns the wanted columns of a text file, from the quickest reader that reads it rightly."""
    with _long_cells_allowed():
        lines = None if wanted.rows else file.count_lines()
        layout = find_layout(file, wanted)
        positions = wanted.positions(layout.header, lambda i: (row[i] for row in layout.top if i < len(row)))
        table = None
        if lines is not None:
            measured = [i for i in positions if _is_measured(layout, i, wanted)]
            if measured:
                table = _read_regular(file, layout, positions, lines, measured)
            if table is None:  # some cell is no plain number, so those columns are read as text too
                table = _read_regular(file, layout, positions, lines, [])
        if table is None:
            table = _read_irregular(file, layout, positions, wanted)
    if layout.lacks_row_name_header and not table.cells[0].is_unique:
        raise _wrong_width(table.place(0), len(layout.header), len(layout.header) - 1)
    return replace(table, is_text=True, spelling=Spelling(doubt_dots=layout.separator == ";"))


def _split(lines: Iterable[str], separator: str, strict: bool = False) -> Iterator[list[str]]:
    """Returns a reader of the lines' cells. A space as the separator stands for any run of blanks."""
    if separator == " ":
        lines = (line.replace("\t", " ").strip(" \n") + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def find_layout(file: TextFile, wanted: Wanted) -> Layout:
    """Returns the file's separator, header and first rows."""
    head = list(islice(file.lines(), 2 * HEADER_ROWS))
    if any("\0" in line for line in head[:2]):
        raise UnicodeError  # UTF-16 that is read as UTF-8 has these
    separator, start = _separator_and_header_line(head, wanted)
    header, *body = list(_split(head[start:], separator)) or [[]]
    if not filled_width(header):
        raise no_rows(file.name)
    # The last row may have been cut off where `head` ends.
    body = [row for row in body[:-1] or body if filled_width(row)]
    width = header_width(header, body)
    # R writes no header above its row names.
    lacks_cell = bool(body) and len(header) == width and all(filled_width(row) == width + 1 for row in body)
    outside_quotes = _R_WORD.sub("", _QUOTED.sub("", "".join(head[start:])))
    return Layout(
        separator,
        ["", *header[:width]] if lacks_cell else header[:width],
        header_line=start + _lines_in(header),
        top=body[:TOP_ROWS],
        first_width=len(body[0]) if body else width,
        lacks_row_name_header=lacks_cell,
        bare_na_is_gap=not any(map(str.isalpha, outside_quotes)),
    )


def _separator_and_header_line(head: list[str], wanted: Wanted) -> tuple[str, int]:
    """Returns the separator that shows the best header, and the line on which that starts, from 0."""
    has_open_quote = any(line.count('"') % 2 for line in head)
    candidates = []
    for separator in _SEPARATORS:
        # Line by line, so that a stray quote in a title cannot hide the header.
        rows = [next(_split([line], separator)) if separator in line else [line] for line in head]
        merit, start = find_header(rows, wanted)
        if has_open_quote:  # a cell of the header may hold a line break
            records = list(_split(head, separator))
            merit_as_records, place = find_header(records, wanted)
            if merit_as_records > merit:
                merit, start = merit_as_records, sum(map(_lines_in, records[:place]))
        rank = (merit, separator != " ")  # spaces lose a tie, since names often hold them
        candidates.append((rank, separator, start))
    _rank, separator, start = max(candidates, key=lambda candidate: candidate[0])
    return separator, start


def _lines_in(record: list[str]) -> int:
    """Returns how many lines a row takes, since its cells may hold line breaks."""
    return 1 + "".join(record).count("\n")


def _is_measured(layout: Layout, position: int, wanted: Wanted) -> bool:
    """Returns whether Arrow may parse this column of predictions as numbers while it reads.

    That takes a cell which is surely no label, and whose dot is surely no thousands mark.
    """
    if layout.separator == " " or name_key(layout.header[position]) not in wanted.predictions:
        return False
    return any(_MEASUREMENT.fullmatch(row[position]) for row in layout.top if position < len(row))


def _read_regular(
    file: TextFile, layout: Layout, positions: list[int], lines: int, measured: list[int]
) -> Table | None:
    """Returns the table as Arrow reads it, or None unless each line is one row of the same width.

    The `measured` columns must hold only numbers and gaps. Their text is never held, since for many models or
    classes it would take most of the memory.
    """
    rows, width = lines - layout.header_line, len(layout.header)
    if rows < 1 or layout.first_width < width:
        return None
    # Rows may be wider than the header, as after a trailing separator, if the extra cells are blank.
    beyond_header = range(width, layout.first_width)
    as_text = [i for i in dict.fromkeys((*positions, *beyond_header)) if i not in measured]
    read = _read_columns(file, layout, rows, as_text, measured)
    if read is None:
        return None
    texts, numbers = read
    if any(_is_misread(column, layout.separator) for column in texts.values()):
        return None
    cells = {i: column.to_pandas() for i, column in texts.items()}
    if any(cells[i].str.strip().fillna("").any() for i in beyond_header):
        return None
    cells = {i: pd.Series(numbers[i], copy=False) if i in numbers else cells[i] for i in positions}

    line_numbers = range(layout.header_line + 1, lines + 1)
    table = Table(file.name, layout.header, cells, rows, at_line(line_numbers, file.name))
    return _without_empty_rows(table, file, layout)


def _read_columns(
    file: TextFile, layout: Layout, rows: int, as_text: list[int], measured: list[int]
) -> tuple[dict[int, pa.ChunkedArray], dict[int, Floats]] | None:
    """Returns the columns of text and those of numbers by position, or None if Arrow cannot read them all."""
    texts = {i: list[pa.Array]() for i in as_text}
    numbers = {i: np.empty(rows) for i in measured}
    rows_read = 0
    try:
        for whole_batch in _batches(file, layout, as_text, measured):
            batch = whole_batch.slice(0, rows - rows_read)
            text_columns, number_columns = batch.columns[: len(texts)], batch.columns[len(texts) :]
            for values, column in zip(numbers.values(), number_columns, strict=True):
                values[rows_read : rows_read + len(batch)] = column.to_numpy(zero_copy_only=False)
            for parts, column in zip(texts.values(), text_columns, strict=True):
                parts.append(column.cast(pa.large_string()))
            rows_read += len(batch)
    except (pa.ArrowInvalid, UnicodeError):
        return None
    # An infinite number is read again as text, so that the error can quote it.
    if rows_read < rows or any(np.isinf(values).any() for values in numbers.values()):
        return None
    pa.default_memory_pool().release_unused()  # the blocks that were read ahead
    return {i: pa.chunked_array(parts) for i, parts in texts.items()}, numbers


def _batches(
    file: TextFile, layout: Layout, texts: list[int], measured: list[int]
) -> Iterator[pa.RecordBatch]:
    """Yields the rows in batches, with the `texts` columns first and then the `measured` ones."""
    # For each column of plain text Arrow reserves a whole block, which in a wide table is gigabytes.
    is_wide, text = len(texts) > _MANY_COLUMNS, pa.large_string()
    types = dict.fromkeys(map(str, texts), pa.dictionary(pa.int32(), text) if is_wide else text)
    types |= dict.fromkeys(map(str, measured), pa.float64())
    with (
        pa.OSFile(str(file.path)) as source,
        pyarrow.csv.open_csv(
            source,
            pyarrow.csv.ReadOptions(
                column_names=[str(i) for i in range(layout.first_width)],
                skip_rows=layout.header_line,
                encoding=file.encoding or "utf8",
                block_size=1 << (24 if is_wide else 20),
            ),
            pyarrow.csv.ParseOptions(delimiter=layout.separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                include_columns=list(types),
                column_types=types,
                null_values=["NA"] if layout.bare_na_is_gap else [*GAPS, *GAP_WORDS],
                strings_can_be_null=layout.bare_na_is_gap,
                quoted_strings_can_be_null=False,
            ),
        ) as batches,
    ):
        yield from batches


def _is_misread(cells: pa.ChunkedArray, separator: str) -> bool:
    """Returns whether Arrow took a quote after a space for text, or a run of spaces for empty cells."""
    if separator == " " and pc.any(pc.equal(cells, "")).as_py():
        return True
    return bool(pc.any(pc.starts_with(cells, ' "')).as_py())


def _without_empty_rows(table: Table, file: TextFile, layout: Layout) -> Table:
    """Returns the table without its blank lines and its lines of separators alone.

    A row that is blank in the columns that were read may hold something in the others, so the file is
    consulted.
    """
    is_empty, of_separators = np.ones(table.rows, dtype=bool), []
    for cells in table.cells.values():
        is_empty &= (cells.isna() if cells.dtype.kind == "f" else cells.str.strip() == "").to_numpy()
        if not is_empty.any():
            return table
    # In a table of one column, programs write "" to tell a missing value from a blank line.
    blanks = layout.separator + " \t\n\u00a0" + ('"' if len(layout.header) > 1 else "")
    with file.open() as text:
        for row, line in enumerate(islice(text, layout.header_line, layout.header_line + table.rows)):
            if is_empty[row] and line.strip(blanks):
                is_empty[row] = False
            elif is_empty[row] and layout.separator in line:
                of_separators.append(row)
    kept = np.flatnonzero(~is_empty)
    return replace(table.take(kept), empty_rows=sum(row < kept.max(initial=0) for row in of_separators))


def _read_irregular(file: TextFile, layout: Layout, positions: list[int], wanted: Wanted) -> Table:
    """Returns the table as the `csv` module reads it, with line breaks in cells and short rows."""
    width = len(layout.header)
    columns: list[list[str]] = [[] for _ in positions]
    lines = array("q")
    short: list[tuple[int, int]] = []
    for line, cells in islice(_records(file, layout), wanted.rows):
        if len(cells) > width and filled_width(cells) > width:
            raise _wrong_width(f"line {line} of {file.name}", filled_width(cells), width)
        if len(cells) < width:
            short.append((len(lines), len(cells)))
            cells += [""] * (width - len(cells))
        for column, i in zip(columns, positions, strict=True):
            column.append(cells[i])
        lines.append(line)

    place = at_line(lines, file.name)
    # Some programs leave off the empty cells at the end of each row. But a lone short row may lack any
    # of its cells, and so may any row between spaces; then values would be read from the wrong column.
    last_named = max((i for i in positions if name_key(layout.header[i]) in wanted.names), default=0)
    doubtful = [(row, cells) for row, cells in short if layout.separator == " " or cells > max(last_named, 1)]
    if doubtful and (layout.separator == " " or len(doubtful) <= max(1, len(lines) / 10)):
        raise _wrong_width(place(doubtful[0][0]), doubtful[0][1], width)
    read = {i: pd.Series(column, dtype=TEXT) for i, column in zip(positions, columns, strict=True)}
    return Table(file.name, layout.header, read, len(lines), place)


def _records(file: TextFile, layout: Layout) -> Iterator[tuple[int, list[str]]]:
    """Yields each row that is not empty, with the number of the line on which it starts."""
    pending: list[str] = []

    def body() -> Iterator[str]:
        """Yields the lines below the header, and keeps those of the current row in `pending`."""
        for text in islice(file.lines(), layout.header_line, None):
            if layout.bare_na_is_gap and "NA" in text:
                text = _BARE_NA.sub(lambda match: match[1] or '""', text)
            pending.append(text)
            yield text

    line = layout.header_line + 1
    try:
        for cells in _split(body(), layout.separator):
            if len(pending) > 1:  # an unclosed quote would swallow the rows below it in silence
                next(_split(pending, layout.separator, strict=True))
            if filled_width(cells):
                yield line, cells
            line += len(pending)
            pending.clear()
    except csv.Error as error:
        raise InputError(
            f'A quote that opens in line {line} of {file.name} is not closed. Close it, or write it as "".'
        ) from error


def _wrong_width(place: str, cells: int, width: int) -> InputError:
    """Returns the error for a row with more or fewer cells than the header."""
    return InputError(
        f"There are {cells} cells in {place}, but the header has {width}. "
        "Give each row one cell for each column, and put quotes around values that hold the separator."
    )

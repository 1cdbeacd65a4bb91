"""Rows that people add to a table and that are not data: units, totals, footnotes, repeated headers."""

import re
from dataclasses import replace

import numpy as np

from reportgen.inputs.column import Column
from reportgen.inputs.names import name_key, number_in
from reportgen.inputs.numbers import GAP_WORDS, GAPS
from reportgen.inputs.readers.table import Dropped, Table, Wanted
from reportgen.inputs.readers.totals import totals_in
from reportgen.wording import N_, _

_EDGE = 10
"""Rows at the top and at the bottom that are looked at."""
_SAMPLE = 200
_UNIT = re.compile(
    r"[(\[].*[)\]]|[-%#$€£°/]+|[a-zμ]{1,4}[23²³]?(/[a-zμ0-9²³]{1,5})+|0 ?[-/–] ?1|°[cf]"
    r"|[kmμnc]?[gmlsw][23²³]?"
    r"|units?|percent|probability|years?|days?|hours?|min|usd|eur|gbp|count|float|int|string"
)


def without_extra_rows(table: Table, wanted: Wanted) -> Table:
    """Returns a table that people may have typed, without the rows that are not data."""
    if table.rows < 3 or not table.cells:
        return table
    columns = table.needed(wanted)
    extra_rows = dict.fromkeys(_repeated_headers(columns), _("a repeated header"))
    top, bottom = 0, table.rows - 1
    while top < min(_EDGE, bottom - 1) and (top in extra_rows or _is_units(columns, top)):
        extra_rows.setdefault(top, _("a row of units"))
        top += 1
    last = max(top + 1, bottom - _EDGE)
    while bottom > last and (bottom in extra_rows or _is_footnote(columns, top, bottom)):
        extra_rows.setdefault(bottom, _("a footnote"))
        bottom -= 1
    return without_totals(_without(table, extra_rows), wanted)


def without_totals(table: Table, wanted: Wanted) -> Table:
    """Returns the table without the rows whose numbers sum up the others."""
    return _without(table, dict.fromkeys(totals_in(table.needed(wanted)), _("a totals row")))


def _without(table: Table, extra_rows: dict[int, str]) -> Table:
    """Returns the table without the `extra_rows`, which says what each is, and with a note on them."""
    if not extra_rows:
        return table
    notes, dropped = [], []
    for kind in dict.fromkeys(extra_rows.values()):
        places = sorted(row for row in extra_rows if extra_rows[row] == kind)
        note = (
            N_("Not read as data: {kind} in {place}, and {more:,} more like it.")
            if places[1:]
            else N_("Not read as data: {kind} in {place}.")
        )
        notes.append(_(note, kind=kind, place=table.place(places[0]), more=len(places) - 1))
        dropped.append(Dropped("not data", kind, len(places)))
    kept = table.take(np.delete(np.arange(table.rows), list(extra_rows)))
    return replace(kept, notes=(*table.notes, *notes), dropped=(*table.dropped, *dropped))


def _repeated_headers(columns: list[Column]) -> list[int]:
    """Returns the rows that repeat the header, as in files that were joined with `cat`."""
    named = [column for column in columns if column.name]
    if len(named) < 2 or any(column.is_typed for column in named):
        return []
    is_header = np.ones(len(named[0]), dtype=bool)
    for column in reversed(named):
        is_header &= column.text.isin([column.name, f"\ufeff{column.name}"]).to_numpy()
        if not is_header.any():
            break
    return [int(row) for row in np.flatnonzero(is_header)]


def _is_units(columns: list[Column], row: int) -> bool:
    """Returns whether the row gives the units of its columns, as in "kg" or "(%)"."""
    filled = [(column, cell) for column, cell in zip(columns, _cells(columns, row), strict=True) if cell]
    if any(number_in(cell) is not None for _column, cell in filled):
        return False
    with_words = [column for column, _cell in filled if _is_word(column, row)]
    above_numbers = sum(_has_numbers_below(column, row) for column in with_words)
    units = sum(bool(_UNIT.fullmatch(cell)) for _column, cell in filled)
    # One word above numbers may be a slip in a row of data, unless it is plainly a unit.
    heads_numbers = above_numbers > 1 or (above_numbers == 1 and units > 0)
    holds_only_units = units > 1 and units == len(filled)
    return (heads_numbers or holds_only_units) and all(_is_alone(column, row) for column in with_words)


def _is_footnote(columns: list[Column], top: int, row: int) -> bool:
    """Returns whether the row holds only a remark in its first cell, unlike the data that start at `top`."""
    first, *others = _cells(columns, row)
    if not others or any(others):
        return False
    is_remark = " " in first or not first[:1].isalnum()
    if not (is_remark and _is_word(columns[0], row) and _is_alone(columns[0], row)):
        return False
    data = columns[0].take(np.arange(top, min(row, top + _SAMPLE)))
    return bool(data.text.str.contains(" ").mean() < 0.5)


def _cells(columns: list[Column], row: int) -> list[str]:
    """Returns the row's cells in lower case, with an empty text for each gap."""
    cells = [str(column.values.iloc[row]).strip() for column in columns]
    return ["" if cell in GAPS + GAP_WORDS else name_key(cell) for cell in cells]


def _is_alone(column: Column, row: int) -> bool:
    """Returns whether no other row has this row's value."""
    return bool((column.text == column.text.iloc[row]).sum() == 1)


def _is_word(column: Column, row: int) -> bool:
    """Returns whether the row's cell is neither a number nor a gap."""
    return not column.take(np.array([row])).is_numeric


def _has_numbers_below(column: Column, row: int) -> bool:
    """Returns whether most of the next cells below the row are numbers."""
    below = column.take(np.arange(row + 1, min(len(column), row + 1 + _SAMPLE)))
    return bool(np.isfinite(below.parsed.values).mean() > 0.5)

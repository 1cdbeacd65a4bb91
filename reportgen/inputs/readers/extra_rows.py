"""Rows that people add to a table and that are not data: units, totals, footnotes, repeated headers."""

import re
from dataclasses import replace

import numpy as np

from reportgen.inputs.column import Column
from reportgen.inputs.names import name_key, number_in
from reportgen.inputs.numbers import GAP_WORDS, GAPS
from reportgen.inputs.readers.table import Table, Wanted
from reportgen.stats.arrays import Floats
from reportgen.wording import N_, _

_EDGE = 10
"""Rows at the top and at the bottom that are looked at."""
_SAMPLE = 200
_TOTALS = "a totals row"
_TOTAL = re.compile(
    r"((grand |sub[ -]?)?totals?|sum|gesamt|summe|totale|totaal|合计|总计|合計)( ?\(.*\))? ?:?"
)
_MAYBE_TOTAL = re.compile(r"(mean|average|avg|median|overall|all|count|min|max|std|sd)\W*|.*\btotals?\b.*")
_UNIT = re.compile(
    r"[(\[].*[)\]]|[-%#$€£°/]+|[a-zμ]{1,4}[23²³]?(/[a-zμ0-9²³]{1,5})+|0 ?[-/–] ?1|°[cf]"
    r"|[kmμnc]?[gmlsw][23²³]?"
    r"|units?|percent|probability|years?|days?|hours?|min|usd|eur|gbp|count|float|int|string"
)


def without_extra_rows(table: Table, wanted: Wanted) -> Table:
    """The table's notes say what was left out."""
    if table.rows < 3 or not table.cells:
        return table
    columns = table.needed(wanted)
    found = dict.fromkeys(_repeated_headers(columns), "a repeated header")
    top, bottom = 0, table.rows - 1
    while top < min(_EDGE, bottom - 1) and (kind := found.get(top) or _at_top(columns, top)):
        found[top] = kind
        top += 1
    last = max(top + 1, bottom - _EDGE)
    while bottom > last and (kind := found.get(bottom) or _at_bottom(columns, top, bottom)):
        found[bottom] = kind
        bottom -= 1
    found |= dict.fromkeys(_subtotals(columns, top, bottom), _TOTALS)
    return _without(table, found) if found else table


def ends_in_totals(table: Table, wanted: Wanted) -> bool:
    """For typed sources, where only arithmetic counts: there a word such as Total is just a value."""
    columns = [column for column in table.needed(wanted) if column.is_typed]
    return table.rows > 1 and _sums_up(columns, 0, table.rows - 1)


def without_totals(table: Table, wanted: Wanted) -> Table:
    return _without(table, {table.rows - 1: _TOTALS}) if ends_in_totals(table, wanted) else table


def _without(table: Table, found: dict[int, str]) -> Table:
    notes = []
    for kind in dict.fromkeys(found.values()):
        rows = sorted(row for row in found if found[row] == kind)
        note = (
            N_("Not read as data: {kind} in {place}, and {more:,} more like it.")
            if rows[1:]
            else N_("Not read as data: {kind} in {place}.")
        )
        notes.append(_(note, kind=kind, place=table.place(rows[0]), more=len(rows) - 1))
    kept = table.take(np.delete(np.arange(table.rows), list(found)))
    return replace(kept, notes=table.notes + tuple(notes))


def _repeated_headers(columns: list[Column]) -> list[int]:
    """As in files that were joined with `cat`."""
    named = [column for column in columns if column.name]
    if len(named) < 2 or any(column.is_typed for column in named):
        return []
    is_header = np.ones(len(named[0]), dtype=bool)
    for column in reversed(named):
        is_header &= column.text.isin([column.name, f"\ufeff{column.name}"]).to_numpy()
        if not is_header.any():
            break
    return [int(row) for row in np.flatnonzero(is_header)]


def _at_top(columns: list[Column], row: int) -> str | None:
    if _says_total(columns, row, row + 1):
        return _TOTALS
    filled = [(column, cell) for column, cell in zip(columns, _cells(columns, row), strict=True) if cell]
    if any(number_in(cell) is not None for _, cell in filled):
        return None
    words = [(column, cell) for column, cell in filled if _is_word(column, row)]
    # One word above numbers may be a slip in a row of data, unless it is plainly a unit.
    above_numbers = sum(_has_numbers_below(column, row) for column, _ in words)
    units = sum(bool(_UNIT.fullmatch(cell)) for _, cell in filled)
    is_units = above_numbers > 1 or (above_numbers and units) or units == len(filled) > 1
    return "a row of units" if is_units and all(_is_alone(column, row) for column, _ in words) else None


def _at_bottom(columns: list[Column], top: int, row: int) -> str | None:
    if _says_total(columns, row, row - 1) or _sums_up(columns, top, row):
        return _TOTALS
    first, *others = _cells(columns, row)
    is_remark = (" " in first or not first[:1].isalnum()) and _is_word(columns[0], row)
    if is_remark and others and not any(others) and _is_alone(columns[0], row):
        above = columns[0].take(np.arange(top, min(row, top + _SAMPLE))).text
        return "a footnote" if above.str.contains(" ").mean() < 0.5 else None
    return None


def _says_total(columns: list[Column], row: int, neighbour: int) -> bool:
    """A word such as Total that no other row holds. 'Max' or 'average' may be data, and need more proof."""
    cells = _cells(columns, row)
    for column, cell in zip(columns, cells, strict=True):
        if not (_TOTAL.fullmatch(cell) or _MAYBE_TOTAL.fullmatch(cell)):
            continue
        word = column.text.iloc[row]
        is_held = np.logical_or.reduce([(c.text == word).to_numpy() for c in columns if not c.is_typed])
        if is_held.sum() > 1:
            continue
        (beside,) = _cells([column], neighbour)
        in_a_block = _TOTAL.fullmatch(beside) or (" " not in beside and _MAYBE_TOTAL.fullmatch(beside))
        if _TOTAL.fullmatch(cell) or in_a_block or _holds_summaries(columns, row):
            return True
    return False


def _holds_summaries(columns: list[Column], row: int) -> bool:
    """Whether each of the row's numbers is the sum, mean or median of its column, to the digits shown."""
    numeric = [column for column in columns if np.isfinite(_number_at(column, row))]
    for column in numeric:
        others = _finite(np.delete(column.parsed.values, row))
        digits = len(column.text.iloc[row].replace(",", ".").partition(".")[2])
        summaries = [others.sum(), others.mean(), np.median(others)] if len(others) else []
        if not np.isclose(summaries, _number_at(column, row), atol=min(0.05, 0.6 * 10.0**-digits)).any():
            return False
    return bool(numeric)


def _sums_up(columns: list[Column], top: int, row: int) -> bool:
    """For a row without a label: two or more of its numbers, and all, are sums or means of those above."""
    sums = 0
    for column in columns:
        if not np.isfinite(last := _number_at(column, row)):
            continue
        sample = column.take(np.arange(top, min(row, top + _SAMPLE))).parsed.values
        above = sample if last in sample else _finite(column.parsed.values[top:row])
        if (
            len(above) < 5
            or last in above
            or not np.isclose([above.sum(), above.mean()], last, 1e-4, 0).any()
        ):
            return False
        sums += 1
    return sums > 1


def _subtotals(columns: list[Column], top: int, bottom: int) -> list[int]:
    """Rows such as 'North Total' within the table, if a column of theirs sums the rows since the last."""
    labels = next((column for column in columns[:2] if _is_word(column, top)), None)
    if labels is None or labels.is_typed:
        return []
    rows = np.flatnonzero(labels.text.str.contains("total", case=False, regex=False).to_numpy()[: bottom + 1])
    rows = rows[rows > top]
    if not len(rows) or np.diff(rows, prepend=top - 1).mean() < 3:
        return []
    for column in columns:
        values = np.nan_to_num(column.parsed.values, posinf=0, neginf=0)
        running = np.append(0, values.cumsum())
        sums = running[rows] - running[np.append(top, rows[:-1] + 1)]
        if np.abs(values[rows]).max() > 1 and np.allclose(sums, values[rows], rtol=1e-3):
            return [int(row) for row in rows]
    return []


def _cells(columns: list[Column], row: int) -> list[str]:
    """Gaps are blank."""
    cells = [str(column.values.iloc[row]).strip() for column in columns]
    return ["" if cell in GAPS + GAP_WORDS else name_key(cell) for cell in cells]


def _number_at(column: Column, row: int) -> float:
    return float(column.take(np.array([row])).parsed.values[0])


def _finite(values: Floats) -> Floats:
    return values[np.isfinite(values)]


def _is_alone(column: Column, row: int) -> bool:
    return bool((column.text == column.text.iloc[row]).sum() == 1)


def _is_word(column: Column, row: int) -> bool:
    return not column.take(np.array([row])).is_numeric


def _has_numbers_below(column: Column, row: int) -> bool:
    below = column.take(np.arange(row + 1, min(len(column), row + 1 + _SAMPLE)))
    return bool(np.isfinite(below.parsed.values).mean() > 0.5)

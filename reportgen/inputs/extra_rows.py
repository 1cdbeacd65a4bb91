"""Rows that people add to a table and that are not data: units, totals, footnotes, repeated headers."""

import re
from dataclasses import replace

import numpy as np

from reportgen.inputs.column import Column
from reportgen.inputs.names import name_key, number_in
from reportgen.inputs.numbers import GAP_WORDS, GAPS
from reportgen.inputs.table import Table

_EDGE = 8
"""Rows at the top and at the bottom that are looked at."""
_SAMPLE = 200
_SUMMARY = re.compile(
    r"((grand|overall) )?(totals?|sum|mean|average|avg|median|overall|count|min|max|std|all"
    r"|gesamt|summe|totale|totaal|合计|总计|合計)( ?\(.*\))? ?:?|totals? .*"
)
_SUBTOTAL = r"(?i)^\s*(?:sub[ -]?|grand )totals?\b"
_UNIT = re.compile(
    r"[(\[].*[)\]]|[-%#$€£°/]+|°?[a-zµμ]{1,4}[23²³]?(/[a-zµμ0-9²³]{1,5})+|0 ?[-/–] ?1|°[cf]|[kmµμnc]?[gmlsw][23²³]?"
    r"|units?|percent|probability|prob|label|class|score|years?|days?|hours?|min|usd|eur|gbp|count|float|int"
)


def without_extra_rows(table: Table) -> Table:
    if table.rows < 3 or not table.cells:
        return table
    columns = [table.column_at(i) for i in table.cells]
    found = dict.fromkeys(_repeated_headers(columns), "a repeated header")
    found |= dict.fromkeys(
        np.flatnonzero(columns[0].text.str.contains(_SUBTOTAL)) if not columns[0].is_typed else [],
        "a totals row",
    )

    top = 0
    while top < min(_EDGE, table.rows - 2) and (kind := found.get(top) or _at_top(columns, top)):
        found[top] = kind
        top += 1
    bottom = table.rows - 1
    while bottom > max(top + 1, table.rows - _EDGE) and (
        kind := found.get(bottom) or _at_bottom(columns, top, bottom)
    ):
        found[bottom] = kind
        bottom -= 1
    if not found:
        return table

    notes = []
    for kind in dict.fromkeys(found.values()):
        rows = sorted(row for row in found if found[row] == kind)
        more = f", as were {len(rows) - 1:,} more" if len(rows) > 1 else ""
        place = table.place(rows[0])
        notes.append(f"{place[0].upper()}{place[1:]} was left out as {kind}{more}.")
    kept = table.take(np.delete(np.arange(table.rows), list(found)))
    return replace(kept, notes=table.notes + tuple(notes))


def _cells(columns: list[Column], row: int) -> list[str]:
    return [name_key(column.take(np.array([row])).text.iloc[0]) for column in columns]


def _repeated_headers(columns: list[Column]) -> list[int]:
    """As in files that were joined with `cat`."""
    named = [column for column in columns if column.name]
    if len(named) < 2 or any(column.is_typed for column in named):
        return []
    is_header = np.ones(len(named[0]), dtype=bool)
    for column in named:
        is_header &= (column.text.str.removeprefix("\ufeff") == column.name).to_numpy()
        if not is_header.any():
            break
    return [int(row) for row in np.flatnonzero(is_header)]


def _at_top(columns: list[Column], row: int) -> str | None:
    if _says_total(columns, row):
        return "a totals row"
    cells = _cells(columns, row)
    filled = [(column, cell) for column, cell in zip(columns, cells, strict=True) if cell]
    if not filled or any(
        number_in(cell) is not None or not _is_alone(column, row) for column, cell in filled
    ):
        return None
    # One word among numbers may be a mistake in a row of data, unless it is plainly a unit.
    over_numbers = [
        cell
        for column, cell in filled
        if cell not in map(name_key, GAPS + GAP_WORDS)
        and _is_word(column, row)
        and _has_numbers_below(column, row)
    ]
    is_unit = [bool(_UNIT.fullmatch(cell)) for _, cell in filled]
    return (
        "a row of units"
        if len(over_numbers) > 1 or (over_numbers and any(is_unit)) or (all(is_unit) and len(filled) > 1)
        else None
    )


def _at_bottom(columns: list[Column], top: int, row: int) -> str | None:
    if _says_total(columns, row) or _adds_up(columns, top, row):
        return "a totals row"
    first, *others = _cells(columns, row)
    is_remark = (" " in first or first.startswith(("#", "*"))) and _is_word(columns[0], row)
    if is_remark and others and not any(others) and _is_alone(columns[0], row):
        above = columns[0].take(np.arange(top, min(row, top + _SAMPLE))).text
        if above.str.contains(" ").mean() < 0.5:
            return "a footnote"
    return None


def _says_total(columns: list[Column], row: int) -> bool:
    """A word such as Total or Average that occurs nowhere else, and so is not a class or a region."""
    cells = _cells(columns, row)
    for column, cell in zip(columns, cells, strict=True):
        if _SUMMARY.fullmatch(cell):
            word = column.text.iloc[row]
            rows = np.logical_or.reduce(
                [(other.text == word).to_numpy() for other in columns if not other.is_typed]
            )
            if rows.sum() == 1:
                return True
    return False


def _adds_up(columns: list[Column], top: int, row: int) -> bool:
    """Whether the row holds the sums or the means of the rows above, in all columns that hold amounts."""
    sums = 0
    for column in columns:
        last = column.take(np.array([row])).parsed.values[0]
        if np.isnan(last):
            continue
        above = column.parsed.values[top:row]
        above = above[np.isfinite(above)]
        if len(above) < 5 or last in above:
            return False
        if not (
            np.isclose(last, above.sum(), rtol=1e-3, atol=0)
            or np.isclose(last, above.mean(), rtol=1e-4, atol=0)
        ):
            return False
        sums += 1
    return sums > 1


def _is_alone(column: Column, row: int) -> bool:
    return bool((column.text == column.text.iloc[row]).sum() == 1)


def _is_word(column: Column, row: int) -> bool:
    return not column.take(np.array([row])).is_numeric


def _has_numbers_below(column: Column, row: int) -> bool:
    below = column.take(np.arange(row + 1, min(len(column), row + 1 + _SAMPLE)))
    return bool(np.isfinite(below.parsed.values).mean() > 0.5)

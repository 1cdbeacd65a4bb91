"""Rows whose numbers prove that they sum up the others. A label alone proves nothing: a firm may be Total."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from reportgen.inputs.column import Column, is_nested
from reportgen.stats.arrays import Floats

_SAMPLE = 200
_FEWEST_OTHERS, _FEWEST_FOR_ROUNDING = 5, 100
_MOST_SUMMARIES = 12
_SUMMARY = (
    r"(mean|average|avg|median|overall|all|count|min|max|minimum|maximum|std|sd|sum|gesamt|summe|mittelwert)\W*"
    r"|.*total.*|totaal.*|合计|总计|合計|平均"
)


def totals_in(columns: Sequence[Column]) -> list[int]:
    """Positions of totals, subtotals and blocks of summary figures, wherever they stand."""
    flat = [column for column in columns if _is_flat(column)]
    tops = [column.take(np.arange(min(len(column), _SAMPLE))) for column in flat]
    is_number = [bool(np.isfinite(top.parsed.values).mean() > 0.5) for top in tops if len(top) > 2]
    if not any(is_number):
        return []
    numeric = [column for column, fits in zip(flat, is_number, strict=True) if fits]
    values = [column.parsed.values for column in numeric]
    values = [np.where(np.isinf(own), np.nan, own) if np.isinf(own).any() else own for own in values]
    labelled = _labelled(flat, is_number)
    found = _subtotals(values, labelled)
    rest = [row for row in labelled if row not in found][-_MOST_SUMMARIES:]

    def proofs(row: int, without: Sequence[int]) -> set[str] | None:
        each = [
            _proofs(column, own, row, [row, *without]) for column, own in zip(numeric, values, strict=True)
        ]
        return set.union(set(), *filter(None, each)) if all(one != set() for one in each) else None

    block = {row: proofs(row, found + rest) or proofs(row, found) or set() for row in rest}
    if any("new sum or centre" in kinds for kinds in block.values()):
        found += [row for row, kinds in block.items() if kinds]
    return sorted({*found, *_unlabelled(values, found)})


def _is_flat(column: Column) -> bool:
    return column.values.dtype.kind != "M" and not is_nested(column.values)


def _labelled(columns: Sequence[Column], is_number: Sequence[bool]) -> list[int]:
    """Rows with a word such as Total that hardly another row has."""
    rows: set[int] = set()
    for column, holds_numbers in zip(columns, is_number, strict=True):
        if column.is_typed or (holds_numbers and column.is_numeric):
            continue
        words = column.text.unique() if column.text.iloc[:_SAMPLE].nunique() < _SAMPLE / 4 else None
        if words is not None and not pd.Series(words).str.fullmatch(_SUMMARY, case=False).any():
            continue  # a few values that repeat are quicker to check once each
        places = np.flatnonzero(column.text.str.fullmatch(_SUMMARY, case=False).to_numpy(dtype=bool))
        if len(places) <= max(_MOST_SUMMARIES, len(column) / 3):
            rows.update(places.tolist())
    return sorted(rows)


def _proofs(column: Column, values: Floats, row: int, without: Sequence[int]) -> set[str] | None:
    """What the cell is of the others, to the digits that it shows. None for a cell without a number."""
    others = np.delete(values, without)
    others = others[np.isfinite(others)]
    if np.isnan(values[row]) or len(others) < 2:
        return None
    cell = str(column.values.iloc[row]).replace(",", ".").removesuffix(".0")
    last_digit = 10.0 ** -len(cell.partition(".")[2])
    rounding = min(0.05, 0.6 * last_digit)
    figures = {
        "sum": [others.sum()],
        "centre": [others.mean(), np.median(others)],
        "other": [len(others), others.min(), others.max(), others.std(), others.std(ddof=1)],
    }
    # A sum is often made before its parts are rounded.
    drift = min(1.2 * len(others) ** 0.5 * last_digit, 0.02 * abs(values[row]))
    slack = {"sum": max(drift, rounding, 1e-3 * abs(values[row])), "centre": rounding, "other": rounding}
    kinds = {kind for kind, own in figures.items() if np.isclose(own, values[row], 1e-5, slack[kind]).any()}
    # A value that other rows have too proves nothing, as a lone 1 among zeros is their sum.
    return kinds | {"new sum or centre"} if kinds - {"other"} and values[row] not in others else kinds


def _subtotals(values: Sequence[Floats], labelled: list[int]) -> list[int]:
    """Labelled rows that each sum those since the last, in some column."""
    for column in values if len(labelled) > 1 else ():
        running, rows = np.append(0, np.nan_to_num(column).cumsum()), np.array(labelled)
        starts = np.append(0, rows[:-1] + 1)
        fits = np.isclose(running[rows] - running[starts], column[rows], rtol=1e-3) & (rows > starts)
        if (
            fits.sum() > max(1, len(rows) / 2)
            and (np.abs(column[rows[fits]]) > 1).any()
            and (rows - starts)[fits].mean() >= 2
        ):
            return [int(row) for row in rows[fits]]
    return []


def _unlabelled(values: Sequence[Floats], found: list[int]) -> list[int]:
    """Two or more of the row's numbers, and all, are the others' sums; in the first or last row, or means."""
    if len(values) < 2:
        return []
    is_data = np.ones(len(values[0]), dtype=bool)
    is_data[found] = False
    rows = np.flatnonzero(is_data)
    fits, numbers = np.ones(len(rows), dtype=bool), np.zeros(len(rows), dtype=np.intp)
    for column in values:
        own = column[rows] if found else column
        known = ~np.isnan(own)
        others, total = int(np.count_nonzero(known)) - 1, np.nansum(own)
        half, slack = total / 2, 5e-5 * abs(total) / 2
        is_summary = (own >= half - slack) & (own <= half + slack)
        for end in (0, -1):
            mean = (total - own[end]) / max(others, 1)
            is_rounded = others >= _FEWEST_FOR_ROUNDING and own[end] == float(f"{mean:.3g}")
            is_summary[end] |= is_rounded or np.isclose(mean, own[end], 1e-4, 0)
        is_alone = (
            np.count_nonzero(is_summary) == 1
            and others >= _FEWEST_OTHERS
            and np.count_nonzero(own == own[is_summary][0]) == 1
        )
        fits &= (is_summary & is_alone) | ~known
        numbers += known
        if not fits.any():
            return []
    return [int(row) for row in rows[fits & (numbers > 1)]]

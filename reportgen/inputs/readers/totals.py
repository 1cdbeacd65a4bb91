"""Rows whose numbers prove that they sum up the others. A label alone proves nothing: a firm may be Total."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from reportgen.inputs.column import Column, is_nested
from reportgen.stats.arrays import Bools, Floats
from reportgen.stats.threads import map_columns

_SAMPLE = 200
_FEWEST_OTHERS, _FEWEST_FOR_ROUNDING = 5, 100
_MOST_SUMMARIES = 12
_PROOF = "a sum or a centre that no other row holds"
_SUMMARY = (
    r"(mean|average|avg|median|overall|all|count|min|max|minimum|maximum|std|sd|sum|gesamt|summe|mittelwert)\W*"
    r"|.*total.*|totaal.*|合计|总计|合計|平均"
)


def totals_in(columns: Sequence[Column]) -> list[int]:
    """Returns the positions of totals, subtotals and blocks of summary figures, wherever they stand."""
    flat = [column for column in columns if _is_flat(column)]
    tops = [column.take(np.arange(min(len(column), _SAMPLE))) for column in flat]
    is_number = [bool(np.isfinite(top.parsed.values).mean() > 0.5) for top in tops if len(top) > 2]
    if not any(is_number):
        return []
    numeric = list(compress(flat, is_number))
    values = map_columns(lambda column: _finite_or_nan(column.parsed.values), numeric, len(numeric[0]))
    named = _rows_named_like_summaries(flat, is_number)
    totals = _subtotals(values, named)
    totals += _summary_block(numeric, values, named, totals)
    return sorted({*totals, *_unnamed_totals(values, totals)})


def _finite_or_nan(values: Floats) -> Floats:
    is_infinite = np.isinf(values)
    return np.where(is_infinite, np.nan, values) if is_infinite.any() else values


def _summary_block(
    columns: Sequence[Column], values: Sequence[Floats], named: list[int], subtotals: list[int]
) -> list[int]:
    """Returns the named rows that hold figures such as the mean, if one of them is beyond coincidence."""
    candidates = [row for row in named if row not in subtotals][-_MOST_SUMMARIES:]

    def figures_of(row: int, left_out: Sequence[int]) -> set[str]:
        """Returns the kinds of figure in the row, or none if any of its numbers is no such figure."""
        of_cells = [
            _figures_matched(column, numbers, row, [row, *left_out])
            for column, numbers in zip(columns, values, strict=True)
        ]
        of_numbers = [kinds for kinds in of_cells if kinds is not None]
        return set[str]().union(*of_numbers) if all(of_numbers) else set()

    # The other candidates may be summaries too, or they may be data, such as a firm called Total.
    figures = {
        row: figures_of(row, subtotals + candidates) or figures_of(row, subtotals) for row in candidates
    }
    if not any(_PROOF in kinds for kinds in figures.values()):
        return []
    return [row for row, kinds in figures.items() if kinds]


def _is_flat(column: Column) -> bool:
    """Returns whether the column could hold a total or its label, as dates, lists and records cannot."""
    return column.values.dtype.kind != "M" and not is_nested(column.values)


def _rows_named_like_summaries(columns: Sequence[Column], is_number: Sequence[bool]) -> list[int]:
    """Returns the rows with a word such as Total, unless so many have it that it is a category."""
    with_words = [
        column
        for column, holds_numbers in zip(columns, is_number, strict=True)
        if not (column.is_typed or (holds_numbers and column.is_numeric))
    ]
    return sorted(set[int]().union(*map_columns(_cells_named_like_summaries, with_words, len(columns[0]))))


def _cells_named_like_summaries(column: Column) -> list[int]:
    """Returns the same for one column."""
    if column.is_repetitive and not column.spellings[1].str.fullmatch(_SUMMARY, case=False).any():
        return []
    places = np.flatnonzero(column.text.str.fullmatch(_SUMMARY, case=False).to_numpy(dtype=bool))
    return list(places.tolist()) if len(places) <= max(_MOST_SUMMARIES, len(column) / 3) else []


def _figures_matched(column: Column, values: Floats, row: int, without: Sequence[int]) -> set[str] | None:
    """Returns which figures of the column the cell equals, to the digits that it shows.

    The figures are of all rows but `without`. Returns None for a cell without a number.
    """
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
    kinds = {
        kind
        for kind, candidates in figures.items()
        if np.isclose(candidates, values[row], rtol=1e-5, atol=slack[kind]).any()
    }
    # A value that other rows have too proves nothing, as a lone 1 among zeros is their sum.
    return kinds | {_PROOF} if kinds - {"other"} and values[row] not in others else kinds


def _subtotals(values: Sequence[Floats], named: list[int]) -> list[int]:
    """Returns the named rows that each sum the rows since the last one, if most do so in some column."""
    if len(named) < 2:
        return []
    rows = np.array(named)
    starts = np.append(0, rows[:-1] + 1)
    for column in values:
        running = np.append(0, np.nan_to_num(column).cumsum())
        is_sum = np.isclose(running[rows] - running[starts], column[rows], rtol=1e-3) & (rows > starts)
        if is_sum.sum() <= max(1, len(rows) / 2):
            continue
        # Zeros and ones, and blocks of one row, often add up by chance.
        if (np.abs(column[rows[is_sum]]) > 1).any() and (rows - starts)[is_sum].mean() >= 2:
            return [int(row) for row in rows[is_sum]]
    return []


def _unnamed_totals(values: Sequence[Floats], named_totals: list[int]) -> list[int]:
    """Returns the rows with two or more numbers, of which each sums up the others of its column."""
    if len(values) < 2:
        return []
    rows = np.delete(np.arange(len(values[0])), named_totals)
    fits, numbers_in_row = np.ones(len(rows), dtype=bool), np.zeros(len(rows), dtype=np.intp)
    for column in values:
        numbers = column[rows] if named_totals else column
        is_known = ~np.isnan(numbers)
        fits &= _sums_up_the_others(numbers, int(np.count_nonzero(is_known)) - 1) | ~is_known
        numbers_in_row += is_known
        if not fits.any():
            return []
    return [int(row) for row in rows[fits & (numbers_in_row > 1)]]


def _sums_up_the_others(numbers: Floats, others: int) -> Bools:
    """Marks the one number, if there is just one, that is the others' sum, or at either end their mean."""
    total = np.nansum(numbers)
    # The sum of the others is half of the sum of all.
    half, slack = total / 2, 5e-5 * abs(total) / 2
    is_summary = (numbers >= half - slack) & (numbers <= half + slack)
    for end in (0, -1):
        mean = (total - numbers[end]) / max(others, 1)
        is_rounded_mean = others >= _FEWEST_FOR_ROUNDING and numbers[end] == float(f"{mean:.3g}")
        is_summary[end] |= is_rounded_mean or np.isclose(mean, numbers[end], rtol=1e-4, atol=0)
    is_unique = np.count_nonzero(is_summary) == 1 and np.count_nonzero(numbers == numbers[is_summary][0]) == 1
    return np.asarray(is_summary & (is_unique and others >= _FEWEST_OTHERS))

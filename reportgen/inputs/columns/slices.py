"""A `--by` column as slices: numbers and dates are binned, and gaps are a slice of their own."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import compress, pairwise

import numpy as np
import pandas as pd

from reportgen.errors import InputError, flag
from reportgen.inputs.column import Column, stack
from reportgen.inputs.columns.codes import MOST_CATEGORIES, MOST_UNBINNED, holds_codes
from reportgen.inputs.columns.dates import is_dates, on_the_clock, read_times
from reportgen.inputs.columns.labels import read_labels
from reportgen.inputs.columns.order import in_reading_order
from reportgen.inputs.columns.short_numbers import with_short_numbers
from reportgen.inputs.dataset import Slicing, take_rows
from reportgen.inputs.names import label_key, quote, spell
from reportgen.result.base import SMALLEST_GROUP
from reportgen.result.scores import MISSING
from reportgen.stats.arrays import Bools, Floats, Ints
from reportgen.stats.binning import edges_reached
from reportgen.stats.counted import count_marked, counts_by_code, exact_quantiles
from reportgen.wording import _

MAX_SLICES = MOST_CATEGORIES
_BINS = 4
_MOST_SHARE_OF_WORDS = 0.02
"""In a column of amounts, at most this share of the cells are not numbers."""


def read_slices(
    column: Column,
    unlabelled: Column,
    *,
    bins: int = _BINS,
    are_codes: bool = False,
    keeps_values: bool = True,
) -> tuple[Slicing, list[str]]:
    """Returns the rows by period, by value or by range, and notes for the reader.

    `unlabelled` holds the column's cells in the rows without a truth. `are_codes` rules out ranges. With
    `keeps_values`, whole numbers that are cut into ranges are also kept one by one.
    """
    is_gap = column.gaps()
    known = column.take(np.flatnonzero(~is_gap))
    if not len(known):
        raise InputError(
            f"Column {quote(column.name)} is empty, so it cannot make slices. Leave it out of {flag('by')}."
        )
    if is_dates(known):
        return _with_gaps(_periods(known, unlabelled), is_gap), []
    if are_codes or not is_quantity(known):
        by_value = _with_unlabelled(_with_gaps(_categories(known), is_gap), unlabelled)
        return replace(by_value, labels=with_short_numbers(by_value.labels)), []

    codes, edges = binned(known.numbers(), known.times, bins)
    ranges = Slicing(codes, tuple(range_labels(edges)), is_ordered=True, edges=tuple(edges))
    values = _each_code(known) if keeps_values else None
    if values is not None:
        values = _with_unlabelled(_with_gaps(values, is_gap), unlabelled)
    note = _(
        "{name} was cut into {count} ranges with about equal numbers of rows.",
        name=quote(column.name),
        count=len(ranges.labels),
    )
    return replace(_with_gaps(ranges, is_gap), values=values), [note]


def _with_gaps(slicing: Slicing, is_gap: Bools) -> Slicing:
    """Returns the slices of all rows, given those of the rows with a value. Gaps make the last slice."""
    if not is_gap.any():
        return slicing
    codes = np.full(len(is_gap), len(slicing.labels), dtype=np.intp)
    codes[~is_gap] = slicing.codes
    labels = (*slicing.labels, unused_label(MISSING, slicing.labels))
    return replace(slicing, codes=codes, labels=labels, has_gaps=True)


def _periods(known: Column, unlabelled: Column) -> Slicing:
    """Returns the dates by period. Periods in which no row has a truth yet are only counted."""
    pending = unlabelled.take(np.flatnonzero(~unlabelled.gaps()))
    dates = stack([known, pending]) if len(pending) and is_dates(pending) else known
    codes, labels = _by_period(read_times(on_the_clock(dates))[0])
    has_truth = np.bincount(codes[: len(known)], minlength=len(labels)) > 0
    renumbered = np.cumsum(has_truth) - 1  # without the periods that have no truth
    return Slicing(
        renumbered[codes[: len(known)]],
        tuple(compress(labels, has_truth)),
        unlabelled=tuple(counts_by_code(codes, dates.times)[~has_truth].tolist()),
        is_ordered=True,
    )


def _with_unlabelled(slicing: Slicing, unlabelled: Column) -> Slicing:
    """Returns the slices with a count of the rows of each further value, which never has a truth."""
    if not len(unlabelled):
        return slicing
    rows, known = Counter[str](), set(map(label_key, slicing.labels))
    filled = unlabelled.take(np.flatnonzero(~unlabelled.gaps()))
    codes, values = pd.factorize(filled.text)
    for value, count in zip(values, counts_by_code(codes, filled.times).tolist(), strict=True):
        rows[label_key(value)] += count
    return replace(slicing, unlabelled=tuple(count for key, count in rows.items() if key not in known))


def _each_code(column: Column) -> Slicing | None:
    """Returns a slice for each number, or None if they have fractions or hardly repeat, as amounts do."""
    numbers = column.numbers()
    if (numbers != numbers.round()).any():
        return None
    codes, distinct = pd.factorize(numbers, sort=True)
    if len(distinct) > column.cases / 2 and counts_by_code(codes, column.times).max() < SMALLEST_GROUP:
        return None
    return Slicing(codes, tuple(f"{value:.0f}" for value in distinct), is_ordered=True)


def is_quantity(column: Column) -> bool:
    """Returns whether the column holds amounts, and not codes such as ids, categories or postcodes."""
    if isinstance(column.values.dtype, pd.CategoricalDtype):
        return False
    numbers, times = column.parsed.values, column.times
    if count_marked(column.parsed.is_bad, times) > _MOST_SHARE_OF_WORDS * column.cases:
        return False
    if not (is_number := np.isfinite(numbers)).all():
        numbers, times = numbers[is_number], take_rows(times, np.flatnonzero(is_number))
    if holds_codes(numbers, times):
        return False
    # A leading zero, as in 01234, marks a code.
    return column.is_typed or not column.text[column.text.str.startswith("0")].str.match(r"0\d").any()


def binned(numbers: Floats, times: Floats | None, bins: int = _BINS) -> tuple[Ints, list[str]]:
    """Returns each number's bin, and the edges between the bins.

    The edges are quantiles, rounded so that they read well and give away no row's own value.
    """
    if not np.ptp(numbers):
        return np.zeros(len(numbers), dtype=np.intp), []
    quantiles = exact_quantiles(numbers, np.arange(1, bins) / bins, times)
    if (numbers == numbers.round()).all() and np.ptp(quantiles) < 100:
        edges = np.floor(quantiles) + 1
    else:
        spread = np.ptp(quantiles) or np.ptp(numbers)
        above_lowest = np.maximum(quantiles, numbers[numbers > numbers.min()].min())
        # Round to the second significant digit of the spread.
        edges = np.round(above_lowest, 1 - int(np.floor(np.log10(spread))))
    edges = np.unique(edges[(edges > numbers.min()) & (edges <= numbers.max())])
    if not len(edges):
        edges = np.array([(numbers.min() + numbers.max()) / 2])
    codes = edges_reached(numbers, edges)
    # Bins that hold no row are dropped, and the rest are renumbered.
    held = np.bincount(codes, minlength=len(edges) + 1) > 0
    return (np.cumsum(held) - 1)[codes], [spell(f"{edge:.12g}") for edge in edges[held[1:]]]


def range_labels(edges: Sequence[str]) -> list[str]:
    """Returns a name for each range that the edges make, the open ones at both ends included."""
    if not edges:
        return [_("all")]
    between = [_("{low} to under {high}", low=low, high=high) for low, high in pairwise(edges)]
    return [_("under {shown}", shown=edges[0]), *between, _("{shown} and over", shown=edges[-1])]


def _by_period(seconds: Floats) -> tuple[Ints, list[str]]:
    """Returns each time's period and the periods' names, in the finest unit that gives few enough."""
    day_codes, days = pd.factorize(seconds // 86_400, sort=True)
    dates = pd.DatetimeIndex(days.astype("datetime64[D]"))
    for unit in "DMQY":  # days, months, quarters, years
        codes, periods = pd.factorize(dates.to_period(unit), sort=True)
        if len(periods) <= MOST_UNBINNED:
            break
    labels = [str(period) for period in periods]
    if len(labels) > MOST_UNBINNED:
        codes, decades = pd.factorize(np.asarray(dates.year) // 10, sort=True)
        labels = [f"{decade}0s" for decade in decades]
    return codes[day_codes], labels


def _categories(column: Column) -> Slicing:
    """Returns a slice for each label, in reading order, and stops if the column looks like an id."""
    sizes = counts_by_code(pd.factorize(column.values)[0], column.times)
    fewest = min(SMALLEST_GROUP, max(2, column.cases // 20))
    if len(sizes) > min(MAX_SLICES, column.cases // 2) and sizes.max() < fewest:
        raise InputError(
            f"No value of {quote(column.name)} has {fewest} rows or more, so it looks like an id and cannot "
            f"make slices. Use {flag('cluster')} for rows that belong together, or slice by a coarser "
            "column."
        )
    labels = read_labels(column, most=None)
    names, is_ordered = in_reading_order(labels.names, column)
    if column.is_numeric and len(names) > MOST_UNBINNED:
        is_ordered = False  # so many numbers are here only as codes, whose order means nothing
    places = {name: place for place, name in enumerate(names)}
    codes = np.array([places[name] for name in labels.names], dtype=np.intp)[labels.codes]
    return Slicing(codes, tuple(names), is_ordered=is_ordered)


def unused_label(label: str, labels: Collection[str]) -> str:
    """Returns the label, in as many brackets as it takes to differ from all of `labels`."""
    return unused_label(f"({label})", labels) if label in labels else label

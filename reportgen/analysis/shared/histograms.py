"""Numbers summarised for a chart, such that no single row's value can be read from it."""

import math

import numpy as np

from reportgen.result.base import SMALLEST_GROUP, Histogram
from reportgen.stats.arrays import Array, Floats, Ints
from reportgen.stats.binning import edges_reached
from reportgen.stats.counted import at_ranks, count_in_all, distinct_counts

_MOST_BINS = 40
_FEWEST_ROWS_PER_BIN = 30


def histogram(values: Array, times: Floats | None = None) -> Histogram:
    """Returns equal bins with round edges. The outer ones are open, and hold at least ten rows."""
    # The bins span from the tenth smallest value to the tenth largest, so no edge gives an extreme away.
    rows = count_in_all(len(values), times)
    inner = min(SMALLEST_GROUP - 1, (rows - 1) // 2)
    low, high = map(float, at_ranks(values, np.array([inner, rows - 1 - inner]), times))
    size = max(abs(low), abs(high))
    if high - low <= 1e-12 * size:  # one value, but for rounding error
        padding = size / 100 or 0.5
        low, high, bins = low - padding, high + padding, 1
    else:
        bins = min(_MOST_BINS, round(2 * rows ** (1 / 3)) + 1)  # the Rice rule, and one more
    width = round_off((high - low) / bins, (high - low) / bins / 2)
    first, last = math.floor(low / width), math.floor(high / width)
    edges = width * np.arange(first, last + 2, dtype=float)
    counts = np.bincount(edges_reached(values, edges[1:-1]), times, len(edges) - 1).astype(np.intp)
    is_open = values.min() < edges[0] or values.max() > edges[-1]
    return Histogram(edges=edges.tolist(), counts=counts.tolist(), is_open=is_open)


def round_off(value: float, tolerance: float) -> float:
    """Returns the value with the fewest digits that move it by no more than half the tolerance."""
    return round(value, -math.floor(math.log10(tolerance))) if tolerance > 0 else value


def quantiles(values: Array, shares: Floats, times: Floats | None = None) -> Floats:
    """Returns quantiles that are interpolated between the means of each ten rows in order."""
    if times is not None:
        # Evenly spaced quantiles stand in for the counted rows, which may be too many to write out.
        values = np.quantile(values, (np.arange(10_000) + 0.5) / 10_000, weights=times, method="inverted_cdf")
    ordered = np.sort(values)
    blocks = max(len(values) // SMALLEST_GROUP, 1)
    starts = np.arange(blocks) * len(values) // blocks
    sizes = np.diff(starts, append=len(values))
    # Each mean is taken about the block's least value, so that equal values give exactly that value.
    means = ordered[starts] + np.add.reduceat(ordered - ordered[starts].repeat(sizes), starts) / sizes
    return np.asarray(np.interp(shares, (starts + sizes / 2) / len(values), means))


def equal_count_bins(values: Floats, most: int, times: Floats | None = None) -> Ints:
    """Returns each value's bin, among at most `most` bins with about equally many rows.

    The codes run from 0 without gaps, and equal values share a bin. Each value stands for `times` rows.
    """
    rows = count_in_all(len(values), times)
    bins = min(max(rows // _FEWEST_ROWS_PER_BIN, 1), most)
    starts = np.unique(at_ranks(values, np.arange(bins) * rows // bins, times))
    cell = edges_reached(values, starts[1:])
    return joined_with_neighbours(np.bincount(cell, times).astype(np.intp))[cell]


def joined_with_neighbours(rows: Ints) -> Ints:
    """Returns new codes for bins in order with these counts, so that each has ten rows or more."""
    codes, code, held = np.empty(len(rows), dtype=np.intp), 0, 0
    for place, count in enumerate(rows.tolist()):
        codes[place], held = code, held + count
        if held >= SMALLEST_GROUP:
            code, held = code + 1, 0
    last_full = max(code - 1, 0)
    return np.minimum(codes, last_full)  # bins left over at the end are too small to stand alone


FEW_VALUES = 20
"""Up to this many distinct probabilities are grades, each a group of its own."""


def risk_groups(probability: Floats, count: int, times: Floats | None = None) -> Ints:
    """Returns each row's group: codes from 0 that rise with the probability, of ten rows or more each.

    Equal numbers of rows would put most rare events in the last group, and equal numbers of expected events
    most rows in the first. Each group holds an equal share of the two together.
    """
    starts, rows = distinct_counts(probability, times)
    if len(starts) > max(count, FEW_VALUES):
        information = np.cumsum(rows * starts * (1 - starts))
        # The share of the rows so far, plus the share of the binomial variance so far.
        place = (np.cumsum(rows) - 1) / rows.sum() + information / (information[-1] or 1)
        starts = np.unique(starts[np.searchsorted(place, np.arange(count) / count * place[-1])])
    cell = edges_reached(probability, starts[1:])
    return joined_with_neighbours(np.bincount(cell, times).astype(np.intp))[cell]

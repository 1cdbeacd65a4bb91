"""Counts and ranks among rows that each stand for `times` identical ones, or for one if `times` is None."""

import numpy as np

from reportgen.stats.arrays import Array, Bools, Floats, Ints
from reportgen.stats.binning import edges_reached


def count_in_all(rows: int, times: Floats | None) -> int:
    """Returns how many rows all these stand for."""
    return rows if times is None else round(float(times.sum()))


def count_marked(is_marked: Bools, times: Floats | None) -> int:
    """Returns how many rows the marked ones stand for."""
    return int(np.count_nonzero(is_marked)) if times is None else round(float(times @ is_marked))


def counts_by_code(codes: Array, times: Floats | None, width: int = 0) -> Ints:
    """Returns how many rows have each code, from 0."""
    return np.bincount(codes, times, width).astype(np.intp, copy=False)


def distinct_counts(values: Floats, times: Floats | None) -> tuple[Floats, Ints]:
    """Returns the distinct values, rising, and how many rows have each."""
    if times is None:
        return np.unique(values, return_counts=True)
    distinct, codes = np.unique(values, return_inverse=True)
    return distinct, counts_by_code(codes, times)


def finite_counts(values: Floats, times: Floats | None) -> tuple[Floats, Ints]:
    """Returns `distinct_counts` without NaN and infinity."""
    distinct, counts = distinct_counts(values, times)
    return distinct[np.isfinite(distinct)], counts[np.isfinite(distinct)]


def count_below(values: Floats, cuts: Floats, times: Floats | None) -> Ints:
    """Returns how many rows lie below each of these rising cuts."""
    if times is None:
        return np.searchsorted(np.sort(values), cuts)
    return counts_by_code(edges_reached(values, cuts), times, len(cuts) + 1).cumsum()[:-1]


def at_ranks(values: Floats, ranks: Ints, times: Floats | None = None) -> Floats:
    """Returns the values at these places, from 0, if each were written `times` times and all were sorted."""
    if times is None:
        return np.sort(values)[ranks]
    order = np.argsort(values)
    return values[order[np.searchsorted(np.cumsum(times[order]), ranks, "right")]]


def exact_quantiles(values: Floats, shares: Floats, times: Floats | None) -> Floats:
    """Returns what `numpy.quantile` would, if each value were written `times` times."""
    if times is None:
        return np.quantile(values, shares)
    places = shares * (times.sum() - 1)
    below, above = at_ranks(values, np.array([np.floor(places), np.ceil(places)], dtype=np.intp), times)
    return np.asarray(below + (above - below) * (places % 1))

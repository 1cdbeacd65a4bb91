"""Numbers that stand for a missing value, such as -999 among prices, -100 among classes or -1 among marks.

`is_marker` says what a marker is. The audit stops at one only on further evidence, since a stop at a real
value is a nuisance. So whatever it stops at stays missing when `--where` or `--drop-truth` leaves it out.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from reportgen.errors import InputError, flag
from reportgen.inputs.column import Column, gathered
from reportgen.stats.arrays import Bools, Floats

_FAR_MARKERS = (-99, -999, -9999, -99999, -999999, -999.9, -9999.9, 999, 9999, 99999, 999999)
"""Each is suspect in any column of numbers, if it lies far from all the other values."""
_SMALL_MARKERS = (-1, -9)
_BELOW_A_SCALE = (*_SMALL_MARKERS, -100, *(marker for marker in _FAR_MARKERS if marker < 0))
"""Each is suspect as the only negative value of a column."""
_MASK = 255
"""Masks for image segmentation use it for the pixels to ignore."""
_ABOVE_CLASSES = (_MASK, 999, 9999)
MARKERS = frozenset({*_FAR_MARKERS, *_BELOW_A_SCALE, *_ABOVE_CLASSES})

_STEPS_COMPARED = 4
_MOST_POINTS_ON_A_SCALE = 201
"""Enough for marks from 0 to 100, in halves."""
_FEWEST_ROWS = 20
"""On fewer rows, real numbers often skip a step by chance."""
_RANGES_AWAY, _RANGES_AWAY_IF_NEGATIVE = 10, 3
"""A far marker lies this many times the range of the other values away from them."""


def is_marker(value: float, values: Floats) -> bool:
    """Returns whether `value` stands for a missing one in a column of these values, which may hold NaN.

    It must be a customary marker, and lie outside the range of the ordinary values. One step below whole
    numbers, as in -1, 0 and 1, it is real.
    """
    if value not in MARKERS:
        return False
    others = _ordinary(values)
    if not len(others):
        return value != _MASK
    lowest, highest, are_whole = others.min(), others.max(), not (others % 1).any()
    if value == _MASK:
        return bool(are_whole and value > 3 * highest)
    if value in _SMALL_MARKERS:
        return bool(0 <= lowest < highest and not (are_whole and lowest - value == 1))
    return not lowest <= value <= highest


def marked_rows(values: Floats, candidates: Bools) -> Bools:
    """Returns which of the candidate rows hold a marker."""
    present = MARKERS.intersection(values[candidates & np.isin(values, list(MARKERS))].tolist())
    return candidates & np.isin(values, [value for value in present if is_marker(value, values)])


def with_gaps(column: Column, is_gap: Bools) -> Column:
    """Returns the column with these rows emptied."""
    return replace(column, values=gathered(column.values, np.where(is_gap, -1, np.arange(len(column)))))


def _ordinary(values: Floats) -> Floats:
    """Returns the finite values that are no customary marker."""
    return values[np.isfinite(values) & ~np.isin(values, list(MARKERS))]


def refuse_far_marker(column: Column, values: Floats, *, may_be_probability: bool = False) -> None:
    """Stops at a value such as -999 that lies far from all others, or at any marker among probabilities."""
    for end in (float(values.min()), float(values.max())):
        if not is_marker(end, values):
            continue
        if may_be_probability and _are_probabilities(_ordinary(values)):
            raise _looks_like_a_marker(column, values, end, "lies far from all other values")
        others = values[values != end]
        if end not in _FAR_MARKERS or len(others) < len(values) / 2:
            continue
        least_distance = (_RANGES_AWAY_IF_NEGATIVE if end < 0 else _RANGES_AWAY) * np.ptp(others)
        if np.abs(others - end).min() > least_distance > 0:
            raise _looks_like_a_marker(column, values, end, "lies far from all other values")


def _are_probabilities(values: Floats) -> bool:
    """Returns whether the values lie from 0 to 1, and some have a fraction."""
    return bool((values % 1).any() and values.min() >= 0 and values.max() <= 1)


def refuse_marker_below_scale(column: Column, values: Floats) -> None:
    """Stops at a value such as -1 among marks from 1 to 10. `values` may hold NaN for gaps."""
    values = np.where(np.isnan(values), np.inf, values)
    lowest, is_given = float(values.min()), np.isfinite(values)
    if lowest not in _BELOW_A_SCALE or is_given.sum() < _FEWEST_ROWS:
        return
    others = np.sort(pd.unique(values[is_given & (values != lowest)]))
    if len(others) < 2 or not is_marker(lowest, others) or not _stands_below(lowest, others):
        return
    # A measurement may well be -1 once. On a scale the marker or the points repeat, or it is narrow.
    repeats = np.count_nonzero(values == lowest) > 1 or len(others) <= is_given.sum() / 4
    is_scale = repeats and len(others) <= _MOST_POINTS_ON_A_SCALE
    if is_scale or others[0] - lowest >= np.ptp(others):
        problem = f"stands apart from all other values, which start at {others[0]:g}"
        if_real = " If it is a real value, shift the scale so that no value is negative."
        raise _looks_like_a_marker(column, values, lowest, problem, if_real)


def marker_among_classes(classes: Floats) -> float | None:
    """Returns the class number that looks like a marker for rows to ignore, if there is one."""
    classes = np.unique(classes)
    if len(classes) < 3:
        return None
    if is_marker(classes[0], classes) and classes[0] < 0 and _stands_below(classes[0], classes[1:]):
        return float(classes[0])
    highest, others = classes[-1], classes[:-1]
    is_numbered = others[0] in (0, 1) and others[-1] < 2 * len(others)
    is_far_above = highest in _ABOVE_CLASSES and is_numbered and highest > 3 * others[-1]
    return float(highest) if is_far_above and is_marker(highest, classes) else None


def _stands_below(lowest: float, others: Floats) -> bool:
    """Returns whether the others, which are distinct and sorted, start well above `lowest` and from 0 up.

    Well above means by more than one and a half of the median step between the first few of them.
    """
    gap, steps = others[0] - lowest, np.diff(others[: _STEPS_COMPARED + 1])
    if gap <= 1 and len(steps) < _STEPS_COMPARED:  # as in -1, 0, 0.5 and 1: a penalty, and partial credit
        return False
    return bool(others[0] >= 0 and gap > 1.5 * np.median(steps))


def _looks_like_a_marker(
    column: Column, values: Floats, marker: float, problem: str, if_real: str = ""
) -> InputError:
    """Returns the error that points to the marker's first row. `if_real` advises on a real value."""
    condition = f'"{column.name}!={marker:g}"'
    return column.fault(
        int((values == marker).argmax()),
        f"{problem}, and looks like a marker for a missing one",
        f"Leave such cells empty, or leave their rows out with {flag('where', condition)}.{if_real}",
    )

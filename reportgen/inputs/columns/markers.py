"""Numbers that stand for a missing value, such as -999 among prices, -100 among classes or -1 among marks."""

import numpy as np
import pandas as pd

from reportgen.errors import InputError, flag
from reportgen.inputs.column import Column
from reportgen.stats.arrays import Floats

MARKERS = (-99, -999, -9999, -99999, -999999, -999.9, -9999.9, 999, 9999, 99999, 999999)
"""Each is suspect in any column of numbers, if it lies far from all the other values."""
_BELOW_A_SCALE = (-1, -9, -100, *(marker for marker in MARKERS if marker < 0))
"""Each is suspect as the only negative value of a column."""
_ABOVE_CLASSES = (255, 999, 9999)
"""Masks for image segmentation use 255 for the pixels to ignore."""

_STEPS_COMPARED = 4
_MOST_POINTS_ON_A_SCALE = 201
"""Enough for marks from 0 to 100, in halves."""
_FEWEST_ROWS = 20
"""On fewer rows, real numbers often skip a step by chance."""


def refuse_far_marker(column: Column, values: Floats, *, may_be_probability: bool = False) -> None:
    """Stops at a value such as -999 that lies far from all others, or at -1 among probabilities."""
    for end in (float(values.min()), float(values.max())):
        is_minus_one = may_be_probability and end == -1
        if not (end in MARKERS or is_minus_one) or len(others := values[values != end]) < len(values) / 2:
            continue
        is_far = np.abs(others - end).min() > (3 if end < 0 else 10) * np.ptp(others) > 0
        if is_far or (is_minus_one and others.min() >= 0 and others.max() <= 1 and (others % 1).any()):
            raise _looks_like_a_marker(column, values, end, "lies far from all other values")


def refuse_marker_below_scale(column: Column, values: Floats) -> None:
    """Stops at a value such as -1 among marks from 1 to 10. `values` may hold NaN for gaps."""
    values = np.where(np.isnan(values), np.inf, values)
    lowest, is_given = float(values.min()), np.isfinite(values)
    if lowest not in _BELOW_A_SCALE or is_given.sum() < _FEWEST_ROWS:
        return
    others = np.sort(pd.unique(values[is_given & (values != lowest)]))
    if len(others) < 2 or not _stands_below(lowest, others):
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
    if classes[0] in _BELOW_A_SCALE and _stands_below(classes[0], classes[1:]):
        return float(classes[0])
    highest, others = classes[-1], classes[:-1]
    is_numbered = others[0] in (0, 1) and others[-1] < 2 * len(others)
    return float(highest) if highest in _ABOVE_CLASSES and is_numbered and highest > 3 * others[-1] else None


def _stands_below(lowest: float, others: Floats) -> bool:
    """Says whether the others, which are distinct and sorted, start well above it and are never negative."""
    gap, steps = others[0] - lowest, np.diff(others[: _STEPS_COMPARED + 1])
    if gap <= 1 and len(steps) < _STEPS_COMPARED:  # as in -1, 0, 0.5 and 1: a penalty, and partial credit
        return False
    return bool(others[0] >= 0 and gap > 1.5 * np.median(steps))


def _looks_like_a_marker(
    column: Column, values: Floats, marker: float, problem: str, if_real: str = ""
) -> InputError:
    condition = f'"{column.name}!={marker:g}"'
    return column.fault(
        int((values == marker).argmax()),
        f"{problem}, and looks like a marker for a missing one",
        f"Leave such cells empty, or leave their rows out with {flag('where', condition)}.{if_real}",
    )

"""The interval of a user's function that has one value on every resample, as when all rows are right.

Resamples cannot show a miss that the sample lacks. Wilson's (1927) limit for n right out of n is the share
right once z² wrong rows are added, so the function is called with that many imagined rows.
"""

import math
from collections.abc import Iterator

import numpy as np

from reportgen.stats.arrays import Array, Ints
from reportgen.stats.intervals.quantiles import Ends, critical, student
from reportgen.stats.resampling.bootstrap import Draws
from reportgen.stats.resampling.custom import Custom

METHOD = "imagined misses"
_FAR, _FARTHER = 1_000, 1_000_000
"""The distances of an imagined miss, as multiples of the largest number in the column."""


def with_imagined_misses(draws: Draws, tail: float) -> Ends | None:
    """Returns the range of the function when a few rows of any one kind are added with other outputs.

    Returns None if no such row changes the value, or if a miss costs more the further off it is, since
    these rows cannot show how far that may be.
    """
    if draws.parts:
        first, second = (with_imagined_misses(side, tail) for side in draws.parts)
        return first and second and Ends(first.low - second.high, first.high - second.low, METHOD)
    function, bootstrap = draws.statistic, draws.bootstrap
    assert isinstance(function, Custom)
    # Without a miss, nothing shows that the rows of a cluster would not all fail together.
    units = bootstrap.effective_units
    z = critical(tail) if bootstrap.design.codes is None else float(student(tail, units - 1))
    added_rows = z**2 * function.count() / units

    def values_at(distance: int) -> list[float]:
        return [
            function.with_rows_added(kind, output, added_rows)
            for kind in _kinds_of_row(function)
            for output in _other_outputs(function, kind[0], distance)
        ]

    values = values_at(_FAR)
    if not np.allclose(values, values_at(_FARTHER), rtol=1e-9, atol=0):  # also if the function fails
        return None
    low, high = min([draws.value, *values]), max([draws.value, *values])
    return None if math.isclose(low, high) else Ends(low, high, METHOD)


def _kinds_of_row(function: Custom) -> list[Ints]:
    """Returns the rows of each true class, or else the rows with the least, middle and greatest truth.

    A function may count only some rows, as recall does, so a miss is tried in each kind.
    """
    truth = function.columns[0]
    if truth.ndim == 1 and function.is_of_classes:
        return [np.flatnonzero(truth == label) for label in dict.fromkeys(truth.tolist())]
    is_ordered = truth.ndim == 1 and truth.dtype.kind in "iuf"
    order = np.argsort(truth) if is_ordered else np.arange(function.rows)
    return [order[[place]] for place in (0, function.rows // 2, -1)]


def _other_outputs(function: Custom, row: int, distance: int) -> Iterator[Array]:
    """Yields outputs for this row, each as a column of one: wrong ones, and the truth itself."""
    truth, outputs = function.columns[0], function.columns[-1]
    actual = outputs[[row]]
    if outputs.ndim > 1:  # the scores of the classes, in the opposite order
        ranks = np.argsort(np.argsort(actual, axis=-1), axis=-1)
        yield np.take_along_axis(np.sort(actual, axis=-1)[..., ::-1], ranks, axis=-1)
        return
    if outputs.dtype.kind not in "biuf":
        others = outputs[outputs != actual]  # kept as an array, since a cell may itself hold a list
        yield others[:1] if len(others) else np.array([""])
    elif outputs.dtype.kind != "f" and np.isin(outputs, (0, 1)).all():
        yield (actual == 0).astype(outputs.dtype)
    elif outputs.dtype.kind != "f" and function.is_of_classes:
        yield from (np.array([outputs.min()]), np.array([outputs.max()]))
    else:
        far = distance * (float(np.abs(outputs).max()) + 1)
        yield from (np.array([-far]), np.array([far]))
    if truth.ndim == 1:
        yield truth[[row]]

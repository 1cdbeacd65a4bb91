"""Whether a column only cuts the model's own score into bands, as rating grades do.

Any model ranks poorly within such a band, and flags all of its rows or none. So a band is no weak slice.
"""

import numpy as np

from reportgen.inputs.dataset import Slicing
from reportgen.metrics.predictions import Predictions
from reportgen.result.base import SMALLEST_GROUP
from reportgen.stats.arrays import Array, Floats
from reportgen.tasks import task_of

LIKE_EXACT_BANDS, LIKE_ONE_EXACT_CUT = 0.8, 0.995
"""Bands explain at least this share of what exact cuts would explain of the score's ranks. Two real groups,
such as the young and the old, may lie far apart, so two values must be all but an exact cut."""
SHARE_IN_THEIR_BAND = 0.75
"""Exact cuts give this share of the rows their own value, which leaves room for overrides."""


def are_bands(slicing: Slicing, model: Predictions, times: Floats | None) -> bool:
    """Returns whether the column's values are bands of a binary model's score. Its name plays no part."""
    if model.score is None or not task_of(model).has_positive_class:
        return False
    sizes = np.bincount(slicing.codes, times, len(slicing.labels))
    is_usable = sizes >= SMALLEST_GROUP
    is_usable[-1] &= not slicing.has_gaps
    rows = np.flatnonzero(is_usable[slicing.codes])
    if is_usable.sum() < 2 or 2 * sizes[is_usable].sum() < sizes.sum():
        return False

    codes, counts = slicing.codes[rows], np.ones(len(rows)) if times is None else times[rows]
    tie = np.unique(model.score[rows], return_inverse=True)[1]
    ranks = _middles(np.bincount(tie, counts))[tie]
    values, codes = np.unique(codes, return_inverse=True)
    sizes = np.bincount(codes, counts)
    means = np.bincount(codes, counts * ranks) / sizes
    order = np.argsort(means)
    explained = sizes @ means**2 / (sizes[order] @ _middles(sizes[order]) ** 2)
    by_exact_cuts = order[np.searchsorted(sizes[order].cumsum()[:-1] / sizes.sum() - 0.5, ranks)]
    return bool(
        explained >= (LIKE_EXACT_BANDS if len(values) > 2 else LIKE_ONE_EXACT_CUT)
        and np.average(by_exact_cuts == codes, weights=counts) >= SHARE_IN_THEIR_BAND
    )


def _middles(sizes: Array) -> Floats:
    """Returns the mean rank, from −½ to ½, of each of these groups if they stand one after another."""
    return np.asarray((sizes.cumsum() - sizes / 2) / sizes.sum() - 0.5)

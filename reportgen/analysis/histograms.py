"""Numbers binned for a chart."""

import numpy as np

from reportgen.result.base import Histogram
from reportgen.stats.arrays import Array

_MOST_BINS = 40


def histogram(values: Array) -> Histogram:
    """Equal bins over all the values; one bin where they are the same but for rounding."""
    low, high = float(values.min()), float(values.max())
    size = max(abs(low), abs(high))
    if high - low <= 1e-12 * size:
        margin = size / 100 or 0.5
        return Histogram(edges=[low - margin, high + margin], counts=[len(values)])
    bins = min(_MOST_BINS, round(2 * len(values) ** (1 / 3)) + 1)
    counts, edges = np.histogram(values, bins, (low, high))
    return Histogram(edges=edges.tolist(), counts=counts.tolist())

"""Places many numbers among a few edges."""

from collections.abc import Sequence

import numpy as np

from reportgen.stats.arrays import Array, Ints

_BLOCK = 1 << 16  # numbers that stay in the processor's cache while every edge is tried
_MOST_EDGES = 255  # so that a byte holds the count
_FEWEST_NUMBERS = 5000


def edges_reached(numbers: Array, edges: Array | Sequence[float]) -> Ints:
    """Returns how many of the rising edges each number reaches, which is its bin. That of NaN is arbitrary.

    That is `numpy.searchsorted(edges, numbers, "right")`. A binary search mispredicts a branch at each step,
    so with few edges it is several times slower than comparing all numbers with every edge.
    """
    if len(edges) > _MOST_EDGES or len(numbers) < _FEWEST_NUMBERS:
        return np.searchsorted(edges, numbers, "right")
    reached = np.zeros(len(numbers), dtype=np.uint8)
    for start in range(0, len(numbers), _BLOCK):
        block, counts = np.ascontiguousarray(numbers[start : start + _BLOCK]), reached[start : start + _BLOCK]
        for edge in np.asarray(edges):
            counts += (block >= edge).view(np.uint8)
    return reached.astype(np.intp)

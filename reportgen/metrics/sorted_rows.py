"""A model's rows in the order of their scores, which all its rank metrics share."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import DTypeLike

from reportgen.stats.arrays import Array, Bools, Floats, Ints
from reportgen.stats.resampling.statistic import Tally
from reportgen.stats.threads import cached_property


@dataclass(frozen=True, eq=False)
class Ranking:
    """The positive and the negative rows, each from the highest score down.

    The other three arrays count, for each positive, the rows that score higher, or at least as high.
    """

    positives: Ints
    negatives: Ints
    negatives_above: Ints
    negatives_at_or_above: Ints
    positives_at_or_above: Ints

    @classmethod
    def of(cls, is_positive: Bools, score: Floats, row_type: DTypeLike) -> "Ranking":
        """Returns the ranking by this score, with its positions and counts stored as `row_type`."""
        order = np.argsort(-score)
        is_positive, falling = is_positive.take(order), score.take(order)
        places = np.flatnonzero(is_positive)
        # Each run of equal scores starts at an edge and stops at the next.
        is_edge = np.ones(len(score) + 1, dtype=bool)
        np.not_equal(falling[1:], falling[:-1], out=is_edge[1:-1])
        edges = np.flatnonzero(is_edge)
        run = is_edge.astype(np.intp).cumsum().take(places)  # each positive's run, counted from 1
        positives_in_run = np.bincount(run)
        positives_so_far = positives_in_run.cumsum().take(run)
        arrays = {
            "positives": order.take(places),
            "negatives": order.compress(~is_positive),
            "negatives_above": edges.take(run - 1) - positives_so_far + positives_in_run.take(run),
            "negatives_at_or_above": edges.take(run) - positives_so_far,
            "positives_at_or_above": positives_so_far,
        }
        return cls(**{name: array.astype(row_type) for name, array in arrays.items()})

    @cached_property
    def has_ties(self) -> bool:
        """Whether some positive has the same score as a negative."""
        return not np.array_equal(self.negatives_above, self.negatives_at_or_above)

    def outranked_by(self, weights: Array) -> tuple[Array, Array]:
        """Returns the weight of the negatives above each positive, ties counting half, and their total."""
        first = weight_of_first(weights, self.negatives)
        above = first(self.negatives_above)
        if self.has_ties:
            above = (above + first(self.negatives_at_or_above)) / 2
        return above, first(len(self.negatives))

    def reaching(self, places: Ints, amounts: Floats, length: int) -> Floats:
        """Returns, for each of `length` sorted rows, the sum of the `amounts` whose place lies past it."""
        at_each_place = np.bincount(places, amounts, length + 1)
        at_or_past = at_each_place[::-1].cumsum()[::-1]
        return at_or_past[1:].astype(float, copy=False)


def _are_equal(weights: Array) -> bool:
    """Returns whether each resample's weights are one number, broadcast to all the rows."""
    return weights.strides[1] == 0


def weights_of(weights: Array, rows: Ints) -> Array:
    """Returns these rows' weights in each resample. Equal weights, held as one number, need no look-up."""
    return weights[:, : len(rows)] if _are_equal(weights) else weights.take(rows, axis=1)


def weight_of_first(weights: Array, rows: Ints) -> Callable[[Ints | int], Array]:
    """Returns a function from a count to the weight of that many of `rows`, in each resample."""
    if _are_equal(weights):
        return lambda count: np.multiply.outer(weights[:, 0], count)
    running = np.empty((len(weights), len(rows) + 1), dtype=weights.dtype)
    running[:, 0] = 0
    np.cumsum(weights.take(rows, axis=1), axis=1, out=running[:, 1:])
    return partial(running.take, axis=1)


@dataclass(frozen=True, eq=False)
class SortedRows:
    """One model's rankings."""

    rankings: tuple[Ranking, ...]
    """One for the positive class, or one for each class that occurs."""
    rows: int

    @classmethod
    def of(cls, truth: Array, score: Floats) -> "SortedRows":
        """Returns the rows sorted by one score, or by each class's column of scores."""
        # Narrow numbers save memory where many models, or many classes, each list every row.
        row_type = np.min_scalar_type(-len(truth) - 1)
        if score.ndim == 1:
            return cls((Ranking.of(truth == 1, score, row_type),), len(truth))
        classes = np.flatnonzero(np.bincount(truth))
        return cls(tuple(Ranking.of(truth == k, score[:, k], row_type) for k in classes), len(truth))

    @cached_property
    def by_class(self) -> Tally:
        """The weight of each ranked class, then of the other rows."""
        cells = np.full(self.rows, len(self.rankings))
        for k, ranking in enumerate(self.rankings):
            cells[ranking.positives] = k
        return Tally(None, cells, len(self.rankings) + 1)

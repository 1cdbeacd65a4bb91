"""The conditions that can be put on the searched columns, and sums over every one, two or three of them."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np

from reportgen.inputs.columns.slices import MAX_SLICES, range_labels
from reportgen.inputs.dataset import Slicing
from reportgen.result.performance import Slice
from reportgen.stats.arrays import Bools, Floats, Ints
from reportgen.wording import _

FEWEST_ROWS = 20
Candidate = tuple[int, ...]
"""Conditions, by number, that all hold."""
Series = Sequence[Floats | None]
"""Numbers to add up over the rows; None counts them."""


class Conditions:
    """A condition is a set of one column's bins, so its sums follow from the bins' sums by a product."""

    def __init__(self, columns: Mapping[str, Slicing], times: Floats | None) -> None:
        self.codes: list[Ints] = []
        self.words: list[Slice] = []
        self._holds: list[Bools] = []
        column_of, self._starts = [], [0]
        for place, (name, slicing) in enumerate(columns.items()):
            codes, conditions = _conditions_on(slicing, times)
            self.codes.append(codes)
            self._starts.append(self._starts[-1] + int(codes.max()) + 1)
            self.words += [Slice(column=name, value=text) for text in conditions]
            self._holds += conditions.values()
            column_of += [place] * len(conditions)
        self.column_of = np.array(column_of, dtype=np.intp)
        self._matrix = np.zeros((len(self.words), self._starts[-1]))
        for row, place, holds in zip(self._matrix, column_of, self._holds, strict=True):
            row[self._bins(place)] = holds

    def __len__(self) -> int:
        return len(self.words)

    def _bins(self, column: int) -> slice:
        return slice(self._starts[column], self._starts[column + 1])

    def rows_of(self, candidate: Candidate, among: Ints) -> Ints:
        for condition in candidate:
            among = among[self.holds(condition, among)]
        return among

    def holds(self, condition: int, among: Ints) -> Bools:
        return np.asarray(self._holds[condition].take(self.codes[self.column_of[condition]].take(among)))

    def singles(self, series: Series, among: Ints) -> Floats:
        """(series, conditions)."""
        parts = [None if values is None else values[among] for values in series]
        sums = np.zeros((len(series), self._starts[-1]))
        for column, whole in enumerate(self.codes):
            codes, bins = whole.take(among), self._bins(column)
            sums[:, bins] = [np.bincount(codes, part, bins.stop - bins.start) for part in parts]
        return sums @ self._matrix.T

    def pairs(self, series: Series, among: Ints) -> Floats:
        """(series, conditions, conditions), with each condition alone on the diagonal."""
        parts = [None if values is None else values[among] for values in series]
        codes, widths = [whole.take(among) for whole in self.codes], np.diff(self._starts)
        sums = np.zeros((len(series), self._starts[-1], self._starts[-1]))
        for first, second in combinations(range(len(codes)), 2):
            cell, shape = codes[first] * widths[second] + codes[second], (widths[first], widths[second])
            tables = [np.bincount(cell, part, shape[0] * shape[1]).reshape(shape) for part in parts]
            sums[:, self._bins(first), self._bins(second)] = tables
        sums += sums.transpose(0, 2, 1)
        for column, own in enumerate(codes):
            bins = self._bins(column)
            sums[:, bins, bins] = [np.diag(np.bincount(own, part, widths[column])) for part in parts]
        return np.asarray(self._matrix @ sums @ self._matrix.T)


def _conditions_on(slicing: Slicing, times: Floats | None) -> tuple[Ints, dict[str, Bools]]:
    """The rows' bins, and each condition in words with the bins that meet it."""
    labels, codes = list(slicing.labels), slicing.codes
    sizes = np.bincount(codes, times, len(labels))
    if len(labels) > MAX_SLICES:  # the rare values share a last bin, which meets no condition
        kept = np.sort(np.argsort(-sizes, kind="stable")[:MAX_SLICES])
        place = np.full(len(labels), len(kept))
        place[kept] = np.arange(len(kept))
        codes, labels, sizes = place[codes], [labels[code] for code in kept], np.r_[sizes[kept], 0]
    bins, known = np.arange(len(sizes)), len(labels) - slicing.has_gaps
    conditions = {
        label: bins == code for code, label in enumerate(labels) if not slicing.edges or code >= known
    }
    if slicing.edges:
        for code, edge in enumerate(slicing.edges, start=1):
            below, above = range_labels([edge])
            conditions |= {below: bins < code, above: (bins >= code) & (bins < known)}
    elif slicing.is_ordered and len(labels) == len(sizes) and not slicing.are_places:
        for code in range(1, known - 1):
            conditions[_("up to {value}", value=labels[code])] = bins <= code
            conditions[_("{shown} and over", shown=labels[code])] = (bins >= code) & (bins < known)
    used = int(codes.max()) + 1
    return codes, {text: holds[:used] for text, holds in conditions.items() if sizes @ holds >= FEWEST_ROWS}

"""The conditions that can be put on the searched columns, and sums over every one, two or three of them."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from reportgen.inputs.columns.slices import MAX_SLICES, range_labels
from reportgen.inputs.dataset import Slicing
from reportgen.result.scores import Slice
from reportgen.stats.arrays import Bools, Floats, Ints
from reportgen.wording import _

FEWEST_ROWS = 20
Candidate = tuple[int, ...]
"""Conditions, by number, that all hold."""
Series = Sequence[Floats | None]
"""Numbers to add up over the rows; None counts them."""


class Conditions:
    """Every condition on the searched columns, numbered column by column.

    A condition is a set of one column's bins, so its sums follow from the bins' sums by a matrix product.
    """

    def __init__(self, columns: Mapping[str, Slicing], times: Floats | None) -> None:
        self.codes: list[Ints] = []
        self.words: list[Slice] = []
        self._holds: list[Bools] = []
        self._matrices: list[Floats] = []
        """For each column, a (conditions, bins) matrix with 1 where the bin meets the condition."""
        for name, slicing in columns.items():
            codes, conditions = _conditions_on(slicing, times)
            self.codes.append(codes)
            self.words += [Slice(column=name, value=text) for text in conditions]
            self._holds += conditions.values()
            self._matrices.append(np.array([*conditions.values()], dtype=float).reshape(-1, codes.max() + 1))
        self.column_of = np.arange(len(columns)).repeat([len(matrix) for matrix in self._matrices])

    def __len__(self) -> int:
        return len(self.words)

    def rows_of(self, candidate: Candidate, among: Ints) -> Ints:
        """Returns those of the rows `among` that meet all of the candidate's conditions."""
        for condition in candidate:
            among = among[self.holds(condition, among)]
        return among

    def holds(self, condition: int, among: Ints) -> Bools:
        """Returns, for each of the rows `among`, whether it meets the condition."""
        return np.asarray(self._holds[condition].take(self.codes[self.column_of[condition]].take(among)))

    def singles(self, series: Series, among: Ints) -> Floats:
        """Returns (series, conditions): each series' sum over the rows that meet each condition."""
        parts = [None if values is None else values[among] for values in series]
        return np.hstack(
            [
                _by_bin(codes.take(among), parts, matrix.shape[1]) @ matrix.T
                for codes, matrix in zip(self.codes, self._matrices, strict=True)
            ]
        )

    def pairs(self, series: Series, among: Ints) -> Iterator[Floats]:
        """Yields the sums over the rows that meet each pair of conditions, one column at a time.

        Each table is (series, the column's conditions, those and all later ones). Its diagonal has each
        condition alone.
        """
        parts = [None if values is None else values[among] for values in series]
        columns = [
            (codes.take(among), matrix) for codes, matrix in zip(self.codes, self._matrices, strict=True)
        ]
        for place, (first, left) in enumerate(columns):
            blocks = []
            for second, right in columns[place:]:
                height, width = left.shape[1], right.shape[1]
                # The two columns' cross-table of bins, which the matrices turn into one of conditions.
                table = _by_bin(first * width + second, parts, height * width).reshape(-1, height, width)
                blocks.append(left @ table @ right.T)
            yield np.concatenate(blocks, axis=2)


def _by_bin(codes: Ints, parts: Series, bins: int) -> Floats:
    """Returns (series, bins): each series' sum in each bin."""
    return np.array([np.bincount(codes, part, bins) for part in parts], dtype=float)


def _conditions_on(slicing: Slicing, times: Floats | None) -> tuple[Ints, dict[str, Bools]]:
    """Returns each row's bin, and each condition in words with the bins that meet it.

    A number gives one condition for each side of each edge, and a category one for each value. Ordered
    categories also give "up to" and "and over". Conditions that too few rows meet are dropped.
    """
    labels, codes = list(slicing.labels), slicing.codes
    sizes = np.bincount(codes, times, len(labels))
    if len(labels) > MAX_SLICES:  # the rare values share a last bin, which meets no condition
        kept = np.sort(np.argsort(-sizes, kind="stable")[:MAX_SLICES])
        place = np.full(len(labels), len(kept))
        place[kept] = np.arange(len(kept))
        codes, labels, sizes = place[codes], [labels[code] for code in kept], np.r_[sizes[kept], 0]
    # The bin of missing values, if there is one, comes after the `known` ones.
    bins, known = np.arange(len(sizes)), len(labels) - slicing.has_gaps
    conditions = {
        label: bins == code for code, label in enumerate(labels) if not slicing.edges or code >= known
    }
    if slicing.edges:
        for code, edge in enumerate(slicing.edges, start=1):
            below, above = range_labels([edge])
            conditions |= {below: bins < code, above: (bins >= code) & (bins < known)}
    elif slicing.is_ordered and len(labels) == len(sizes):
        for code in range(1, known - 1):
            conditions[_("up to {value}", value=labels[code])] = bins <= code
            conditions[_("{shown} and over", shown=labels[code])] = (bins >= code) & (bins < known)
    used = int(codes.max()) + 1
    return codes, {text: holds[:used] for text, holds in conditions.items() if sizes @ holds >= FEWEST_ROWS}

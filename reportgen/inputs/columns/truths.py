"""The truths of a set of rows, of which some or all may not have arrived yet."""

from dataclasses import dataclass

import numpy as np

from reportgen.inputs.column import Column
from reportgen.inputs.columns.score_types import quantities
from reportgen.stats.arrays import Array, Ints

_PLACEHOLDER_NUMBER = 0.5


@dataclass(frozen=True, eq=False)
class Truths:
    """The values that are known. Only these are parsed and checked.

    The arrays of the analysis need a value in every row, so `for_each_row` afterwards gives a row without a
    truth a placeholder. `Rows.is_labelled` and `Dataset.is_unlabelled` mark such rows, and none is scored.
    """

    known: Column
    places: Ints | None = None
    """For each row, the place in `known` of its truth or its placeholder. None if each row has its truth."""

    def for_each_row(self, values: Array) -> Array:
        """Returns a value for each row, given one for each known truth."""
        return values if self.places is None else values[self.places]

    def numbers(self) -> Array:
        """Returns a number for each row."""
        if self.places is not None and not len(self.known):
            return np.full(len(self.places), _PLACEHOLDER_NUMBER)
        return self.for_each_row(quantities(self.known))

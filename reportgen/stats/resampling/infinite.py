"""A mean that is infinite, because the value of some row is."""

from collections.abc import Sequence

import numpy as np

from reportgen.stats.arrays import Floats
from reportgen.stats.resampling.statistic import ROW_WEIGHT, Statistic, Tally


class Infinite(Statistic):
    """Nothing can be computed from it, so it gives NaN as an undefined statistic does, with its `reason`."""

    def __init__(self, rows: int, weight: Floats | None, reason: str) -> None:
        super().__init__(rows, weight)
        self.undefined = reason

    @property
    def tallies(self) -> Sequence[Tally]:
        return [ROW_WEIGHT]

    def combine(self, sums: Floats) -> Floats:
        return np.full(len(sums), np.nan)

"""The median of the sizes of errors, with an interval from their order statistics."""

from collections.abc import Sequence

import numpy as np

from reportgen.result.base import SMALLEST_GROUP
from reportgen.stats.arrays import Array, Floats
from reportgen.stats.intervals.quantiles import Ends, critical
from reportgen.stats.intervals.ranks import from_both_sides
from reportgen.stats.intervals.route import Route
from reportgen.stats.intervals.wilson import effective_size
from reportgen.stats.resampling.bootstrap import Draws
from reportgen.stats.resampling.statistic import ROW_WEIGHT, Statistic, Tally, ratio
from reportgen.stats.threads import cached_property

_ROWS_TO_PIN_A_MEDIAN = 30


class Median(Statistic, Route):
    """The weighted median of absolute errors. Linearised through the share of rows in the lower half."""

    bounds = (0.0, np.inf)
    is_linearised = True
    rests_on_spread = True

    def __init__(self, errors: Floats, weight: Floats | None) -> None:
        super().__init__(len(errors), weight)
        self._order = np.argsort(errors)
        self._sorted = errors[self._order]

    def exact(self, weights: Array) -> Floats:
        """Returns the weighted median on each resample; between two rows, it is the mean of the two."""
        running = weights.take(self._order, axis=1).cumsum(axis=1)
        half = running[:, -1:] / 2
        below = (running >= half * (1 - 1e-12)).argmax(axis=1)
        above = (running > half * (1 + 1e-12)).argmax(axis=1)
        return np.asarray((self._sorted[below] + self._sorted[above]) / 2)

    @cached_property
    def _places(self) -> Floats:
        """The share of the weight below the middle of each sorted row."""
        weights = self.row_weights[self._order]
        return np.asarray((weights.cumsum() - weights / 2) / weights.sum())

    @cached_property
    def _knots(self) -> tuple[Floats, Floats]:
        """The shares and errors between which a quantile is read. A row that stands for many gives two."""
        if self.times is None:
            return self._places, self._sorted
        half_span = (self.row_weights * (1 - 1 / self.times))[self._order] / self.row_weights.sum() / 2
        places = np.column_stack([self._places - half_span, self._places + half_span])
        return places.ravel(), self._sorted.repeat(2)

    def quantile(self, share: Floats) -> Floats:
        """Returns the error below which this share of the weight lies, interpolated between rows."""
        return np.interp(share, *self._knots)

    def is_value_of_a_row(self, figure: float) -> bool:
        """Returns whether this is the error of some row, and fewer than ten rows share it."""
        start = np.searchsorted(self._sorted, figure * (1 - 1e-9), "left")
        stop = np.searchsorted(self._sorted, figure * (1 + 1e-9), "right")
        return 0 < self.count(self._order[start:stop]) < SMALLEST_GROUP

    @cached_property
    def tallies(self) -> Sequence[Tally]:
        """The rows' weight, and how far the weight in the upper half of the errors exceeds a half."""
        side = np.empty(self.rows)
        side[self._order] = np.where(self._places < 0.5, -0.5, 0.5)
        return ROW_WEIGHT, Tally(side - np.average(side, weights=self.weight))

    def share(self, sums: Floats) -> Floats:
        """Returns the quantile of these rows at which each resample has its median."""
        return 0.5 + ratio(sums[:, 1], sums[:, 0])

    def combine(self, sums: Floats) -> Floats:
        # The interpolated median may differ from the exact one, on which the replicates must centre.
        offset = self.value - float(self.quantile(np.array(0.5)))
        return self.quantile(self.share(sums)) + offset

    def own_ends(self, draws: Draws, tail: float) -> Ends:
        """Returns Woodruff's (1952) interval: that of the share below the median, read back as quantiles."""
        trials, excess = draws.group_sums[:, :1], draws.group_sums[:, 1:]
        squares = self.squared_weight_totals[:1]
        (size,) = effective_size(draws.bootstrap, (trials / 2 + excess, trials), (squares / 2, squares), tail)
        margin = critical(tail) * 0.5 / np.sqrt(size)
        low, high = self.quantile(np.array([0.5 - margin, 0.5 + margin]))
        if (high > self._sorted[-2] or 0.5 + margin > 1) and self.is_value_of_a_row(self._sorted[-1]):
            high = np.inf  # the end would be read from the largest error, and the truth may lie beyond it
        return Ends(float(low), float(high), "order statistics")

    at_any_size = own_ends

    def on_a_thin_sample(self, draws: Draws, tail: float) -> Ends:
        return from_both_sides(draws, tail)

    def is_pinned(self, rounding: float) -> bool:
        """Returns whether the rows are many and not all equal, so that ties can truly fix the median."""
        return self.count() >= _ROWS_TO_PIN_A_MEDIAN and bool(np.ptp(self._sorted) > rounding)

"""How far a fit's true score moves from one training sample to another.

The refits' scores on the held-out rows spread much further than that. Each refit is also lucky or unlucky on
just those rows, which would cancel on new ones. That noise is measured here by the jackknife, and taken out.
"""

import math
from collections.abc import Sequence

import numpy as np

from reportgen.metrics.definition import Definition
from reportgen.metrics.predictions import Predictions
from reportgen.stats.arrays import Floats
from reportgen.stats.intervals.quantiles import critical
from reportgen.stats.resampling.design import Design
from reportgen.stats.resampling.influence import leave_one_out

_MOST_REFITS = 200
_FEWEST_REFITS = 5
_MOSTLY = critical(0.025)
"""So many standard deviations hold 95% of the training samples."""


class Movement:
    """Running sums of how much each held-out row, cluster or block of time moves each refit's score."""

    def __init__(self, metric: Definition, design: Design) -> None:
        self.metric, self._design = metric, design
        self._scores: list[float] = []
        self._sums, self._sum_of_squares = np.zeros(design.units), 0.0

    @classmethod
    def for_each(cls, metrics: Sequence[Definition], design: Design) -> "dict[Definition, Movement]":
        """Returns one for each built-in metric. A user's function would need a call for every row."""
        return {metric: cls(metric, design) for metric in metrics if not metric.is_users}

    def add(self, predictions: Predictions, score: float) -> None:
        """Adds one refit's predictions of the held-out rows, and its score on them."""
        if len(self._scores) == _MOST_REFITS or not math.isfinite(score):
            return
        changes = leave_one_out(self.metric.formula(predictions, self._design.weight))
        if changes is None or not np.isfinite(changes).all():
            return
        by_unit: Floats = changes
        if self._design.codes is not None:
            by_unit = np.bincount(self._design.codes, changes, self._design.units).astype(float)
        by_unit = by_unit - by_unit.mean()
        self._scores.append(score)
        self._sums += by_unit
        self._sum_of_squares += float(by_unit @ by_unit)

    def reach(self) -> float | None:
        """Returns how far the true score moves either way in 95% of training samples; None if unknown."""
        refits = len(self._scores)
        if refits < _FEWEST_REFITS or self._design.units < 2:
            return None
        observed = float(np.var(self._scores, ddof=1))
        # The variance between refits of each unit's effect on the score, summed over the units.
        noise = (self._sum_of_squares - float(self._sums @ self._sums) / refits) / (refits - 1)
        # What is left cannot be known to be less than the standard error of the observed variance.
        least = observed * math.sqrt(2 / (refits - 1))
        return _MOSTLY * math.sqrt(max(observed - noise, least))

"""The mean mark that people would give, from a judge's marks of all items and people's marks of a few.

This is prediction-powered inference with power tuning, or PPI++ (Angelopoulos, Duchi and Zrnic 2023).
"""

import math
from collections.abc import Sequence

import numpy as np

from reportgen.result.base import SMALLEST_GROUP
from reportgen.stats.arrays import Array, Floats
from reportgen.stats.intervals.quantiles import Ends, critical, student
from reportgen.stats.intervals.route import Route
from reportgen.stats.resampling.bootstrap import Bootstrap, Draws
from reportgen.stats.resampling.statistic import Statistic, Tally, kish, ratio
from reportgen.stats.threads import cached_property
from reportgen.wording import N_, _

METHOD = "prediction-powered"
_IMAGINED_CHECKS = 0.25
"""This many times z² checks are imagined on which the judge is too kind, and as many on which it is harsh."""
_FEWEST_UNITS = 8


class Corrected(Statistic, Route):
    """People's mean on the checked items, plus λ times the judge's on the others less that on the checked.

    `people` is NaN for an item that nobody checked. λ, the `trust`, is the one that gives the least variance.
    """

    undefined = N_("people checked fewer than ten of these items")

    def __init__(
        self, judge: Array, people: Floats, weight: Floats | None, bounds: tuple[float, float]
    ) -> None:
        super().__init__(len(judge), weight)
        self.judge, self.people, self.bounds = judge, people, bounds
        self.is_checked = ~np.isnan(people)
        self.checked = np.flatnonzero(self.is_checked)

    @cached_property
    def tallies(self) -> Sequence[Tally]:
        cells = self.is_checked.astype(np.intp)
        return Tally(None, cells, 2), Tally(self.judge, cells, 2), Tally(np.nan_to_num(self.people))

    def combine(self, sums: Floats) -> Floats:
        others, checked, judge_on_others, judge_on_checked, people = sums.T
        if self.count(self.checked) < SMALLEST_GROUP:
            return np.full(len(sums), np.nan)
        # A resample without unchecked items has nothing to correct.
        gap = np.nan_to_num(ratio(judge_on_others, others) - ratio(judge_on_checked, checked))
        return np.asarray(ratio(people, checked) + self.trust * gap)

    @cached_property
    def checked_share(self) -> float:
        """The share of the rows' weight that people checked."""
        return float(self.totals[1] / self.totals[:2].sum())

    @cached_property
    def trust(self) -> float:
        """The λ of PPI++, from 0 for a judge that says nothing of people's marks to 1."""
        centred = self.judge - np.average(self.judge, weights=self.weight)
        spread = float(np.average(centred**2, weights=self.weight))
        if not len(self.checked) or spread <= 1e-24 * np.abs(self.judge).max() ** 2:
            return 0.0
        together = self._mean_of_checked(self._centred(self.people) * centred[self.checked])
        return min(max(together / spread * (1 - self.checked_share), 0), 1)

    def _mean_of_checked(self, values: Array) -> float:
        return float(np.average(values, weights=self.row_weights[self.checked]))

    def _centred(self, marks: Array) -> Floats:
        """Returns the checked items' marks, less their mean."""
        return np.asarray(marks[self.checked] - self._mean_of_checked(marks[self.checked]))

    @cached_property
    def _explained(self) -> float:
        """The part of the variance of people's marks that the judge's explain."""
        people, judge = self._centred(self.people), self._centred(self.judge)
        together = self._mean_of_checked(people * judge)
        return together**2 / self._mean_of_checked(judge**2) if self.trust and together else 0.0

    @cached_property
    def share_from_checks(self) -> float:
        """The share of the variance that checking every item would remove."""
        of_people = self._mean_of_checked(self._centred(self.people) ** 2)
        of_checks = max(of_people - self._explained, 0) * (1 / self.checked_share - 1)
        return of_checks / (of_checks + of_people) if of_people else 1 - self.checked_share

    def checked_units(self, bootstrap: Bootstrap) -> float:
        """Returns Kish's count of the units that hold the checked items."""
        if bootstrap.design.is_counted:
            return float(self.totals[1] ** 2 / self.squared_weight_totals[1])
        return float(kish(np.bincount(bootstrap.unit_of_row, self.row_weights * self.is_checked)))

    @cached_property
    def _imagined_residuals(self) -> Floats:
        """How far below and above the mean an imagined check puts people's mark, less λ times the judge's.

        A few checks often lack the judge's rare blunders. A blunder turns a pass into a fail. On a graded
        scale it gives an ordinary item an extreme mark: towards the ends of the scale, if those are known,
        but never so far that it costs more than the judge has saved.
        """
        people, is_bounded = self.people[self.checked], self.bounds == (0, 1)
        if is_bounded and np.isin(people, (0, 1)).all():
            residuals = np.array([0, 1]) - self.trust * np.array([self.judge.max(), self.judge.min()])
            return np.asarray(
                residuals - self._mean_of_checked(people - self.trust * self.judge[self.checked])
            )
        mean = self._mean_of_checked(people)
        seen = np.array([people.min(), people.max()]) - mean
        if not is_bounded or not np.ptp(people):
            return np.asarray(np.array(self.bounds) - mean if is_bounded else seen)
        furthest = np.sqrt(seen**2 + self.count(self.checked) * self._explained / 2)
        return np.asarray(np.clip(np.array(self.bounds) - mean, -furthest, furthest))

    def is_rich(self) -> bool:
        return False

    def on_a_thin_sample(self, draws: Draws, tail: float) -> Ends:
        """Returns Student's interval with imagined checks added, as Bonett and Price (2012) do for pairs."""
        sides = [
            (sign, side.statistic)
            for sign, side in zip((1, -1), draws.sides, strict=False)
            if isinstance(side.statistic, Corrected)
        ]
        imagined = _IMAGINED_CHECKS * critical(tail) ** 2 / len(sides)
        fewest = min(side.checked_units(draws.bootstrap) for _sign, side in sides)
        centre, variance = draws.value, draws.variance * (fewest / (fewest + 2 * imagined)) ** 2
        for sign, side in sides:
            residuals = side._imagined_residuals / (side.checked_units(draws.bootstrap) + 2 * imagined)
            centre += sign * imagined * float(residuals.sum())
            variance += imagined * float(residuals @ residuals)
        margin = float(student(tail, fewest - 2)) * math.sqrt(variance)
        return Ends(centre - margin, centre + margin, METHOD)

    def fixed_share(self) -> float:
        return self.share_from_checks

    def doubt_on(self, bootstrap: Bootstrap) -> str | None:
        if self.checked_units(bootstrap) >= _FEWEST_UNITS:
            return None
        return _("the checked items come from too few independent groups")

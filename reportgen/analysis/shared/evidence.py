"""What the rows say about one column: do its groups share a truth, or go wrong together?

Only the cells are looked at. A column's name plays no part, so renaming it changes nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import bdtr, chdtri

from reportgen.analysis.shared.dependence import DesignEffect, centred, design_effect
from reportgen.inputs.columns.sampling import FEWEST_GROUPS, joint_codes
from reportgen.inputs.dataset import Grouping, Rows, take_rows
from reportgen.result.data import DESIGN_EFFECT_THAT_MATTERS, FEWEST_UNITS
from reportgen.stats.arrays import Array, Floats, Ints
from reportgen.stats.resampling.statistic import kish

ERROR_RATE = 0.005
"""The rate of calling any of an audit's columns dependent by chance."""
MOST_MIXED = 0.1
"""The most groups that may hold several truths, as a share of those that chance would give several.
It is above zero, since a few ids are typed wrongly."""
MOST_MIXED_COPIES = 1 / 3
"""The same share for groups of equal predictions. Different cases also meet in a rounded score."""
MANY_GROUPS, SMALL_GROUP = 30, 20
"""With so many groups, and so few rows in a typical one, new rows will mostly be of new groups."""
MOST_REPEATS, GROUPS_PER_CLASS = 50, 20
"""A few large groups with one truth each are kinds of a class, not cases, unless they are equal in size."""
EQUAL_SHARE = 0.8
STRONG_EFFECT = 2
FEWEST_COPIED = 12
"""So many counts have a common divisor by chance about once in 4,000 times."""
_NO_SIGN = 0.2
"""Above this p-value the rows of one number do not err alike, so there is nothing for neighbours to share."""


@dataclass(frozen=True, eq=False)
class Evidence:
    """How one column's groups lie against the truth and the errors, in the rows that have a value."""

    name: str | None
    """The column, or None if the groups are those of equal predictions."""
    grouping: Grouping
    rows: Rows
    series: Sequence[Array]
    """One number a row each: the errors' size and sign, or the truth where there is no prediction yet."""
    columns: int
    """How many are looked at, since one of many stands out by chance."""

    @property
    def is_of_predictions(self) -> bool:
        """Whether the groups are those of equal predictions, and not those of a column."""
        return self.name is None

    @property
    def column(self) -> str:
        """The name of the column, for groups that are those of a column."""
        assert self.name is not None
        return self.name

    @cached_property
    def _filled(self) -> Ints | slice:
        """The rows that have a value in the column."""
        is_filled = self.grouping.codes < self.grouping.first_gap
        return slice(None) if is_filled.all() else np.flatnonzero(is_filled)

    @cached_property
    def _codes(self) -> Ints:
        """The group of each filled row, numbered from 0 in the order of the column's own codes."""
        codes = self.grouping.codes[self._filled]
        return np.asarray(np.cumsum(np.bincount(codes) > 0)[codes] - 1)

    @cached_property
    def _times(self) -> Floats | None:
        return None if self.rows.times is None else self.rows.times[self._filled]

    @cached_property
    def sizes(self) -> Floats:
        """The number of rows in each group."""
        return np.bincount(self._codes, self._times).astype(float)

    @property
    def groups(self) -> int:
        return len(self.sizes)

    @property
    def filled_share(self) -> float:
        """The share of the rows that have a value in the column."""
        return float(self.sizes.sum() / self.rows.cases)

    @cached_property
    def typical_size(self) -> float:
        """The size of the group that a row finds itself in, had the column no gaps."""
        return self._without_gaps(float(self.sizes @ self.sizes / self.sizes.sum()))

    def _without_gaps(self, among_filled: float) -> float:
        """Returns a size or a design effect as it would be without blank cells.

        Each is 1 plus a sum over a row's companions, of whom only the filled share can be seen.
        """
        return 1 + (among_filled - 1) / self.filled_share

    @cached_property
    def _strongest(self) -> tuple[DesignEffect, Floats]:
        """The test of the series that goes together most clearly, and that series.

        It is centred on the filled rows: where a blank means "does not apply", those differ from the rest.
        """
        weight = None if self.rows.weight is None else self.rows.weight[self._filled]
        influences = [centred(values[self._filled], weight) for values in self.series]
        tests = [(design_effect(influence, self._codes, self._times), influence) for influence in influences]
        return min(tests, key=lambda test: (test[0].p_value, -test[0].effect))

    @property
    def p_value(self) -> float:
        """The chance of so large a design effect among independent rows, allowing for the series tried."""
        return min(1.0, self._strongest[0].p_value * len(self.series))

    @property
    def effect(self) -> float:
        """The design effect of resampling the groups, with each blank row as a group of its own."""
        return 1 + (self._strongest[0].effect - 1) * self.filled_share

    @property
    def effect_without_gaps(self) -> float:
        """The design effect if the blank rows belong to groups as the filled ones do."""
        return self._without_gaps(self._strongest[0].effect)

    @property
    def hidden_effect(self) -> float:
        """The factor by which the gaps would then hide variance."""
        return max(1.0, self.effect_without_gaps / self.effect) if self.effect > 1 else 1.0

    def highest_effect(self, confidence: float) -> float:
        """Returns the upper confidence limit of `effect_without_gaps`."""
        test = self._strongest[0]
        if not test.freedom:
            return 1.0
        return self._without_gaps(test.effect * test.freedom / float(chdtri(test.freedom, confidence)))

    @property
    def goes_together(self) -> bool:
        """Whether the rows of a group clearly err alike, and by enough to matter."""
        is_clear = self.p_value * self.columns < ERROR_RATE
        return is_clear and self.effect_without_gaps >= DESIGN_EFFECT_THAT_MATTERS

    @cached_property
    def is_smooth(self) -> bool:
        """Whether neighbouring numbers err alike too, as those of an age or an area do."""
        if not self.grouping.is_ordered or self.p_value > _NO_SIGN:
            return False
        influence, sizes = self._strongest[1], self.sizes
        sums = np.bincount(self._codes, influence)
        squares = influence @ (influence if self._times is None else influence / self._times)
        # The mean product of two rows' influences: within one group, and between neighbouring groups.
        within = (sums @ sums - squares) / (sizes @ (sizes - 1))
        between_neighbours = sums[1:] @ sums[:-1] / (sizes[1:] @ sizes[:-1])
        return bool(between_neighbours > within / 2)

    @cached_property
    def _are_equal(self) -> bool:
        """Whether most groups have the same size."""
        return bool(np.mean(self.sizes == np.median(self.sizes)) >= EQUAL_SHARE)

    @cached_property
    def _repeated_groups(self) -> float:
        """How many groups of equal size those with several rows are worth."""
        return float(kish(self.sizes[self.sizes > 1]))

    @property
    def are_many(self) -> bool:
        """Whether many groups have several rows."""
        return self._repeated_groups >= MANY_GROUPS

    @property
    def may_be_a_sample(self) -> bool:
        """Whether new rows could bring new groups. A few levels, an amount or a count is a predictor."""
        if self._repeated_groups < FEWEST_UNITS or self.is_smooth:
            return False
        return not self.grouping.is_like_an_amount or (self.are_many and self.is_strong)

    @property
    def is_strong(self) -> bool:
        """Whether resampling the groups would at least double the variance."""
        return self.effect_without_gaps >= STRONG_EFFECT

    @property
    def are_like_cases(self) -> bool:
        """Whether the groups are many and small, or many and of one size as in a planned study."""
        is_small = self.typical_size <= SMALL_GROUP
        return self.are_many and (is_small or self._are_equal) and self.may_be_a_sample

    @cached_property
    def holds_one_truth(self) -> bool:
        """Whether the rows of a group nearly always share their truth, as repeats of a case do.

        This must be far beyond chance, and not because the column is the truth in other words, or predicts
        it.
        """
        sizes, repeated, truth = self.sizes, self.sizes > 1, self.rows.truth[self._filled]
        if self.typical_size < DESIGN_EFFECT_THAT_MATTERS or kish(sizes) < FEWEST_GROUPS:
            return False
        truth_of_group = np.empty(len(sizes), dtype=truth.dtype)
        truth_of_group[self._codes] = truth
        # Each group was given the truth of its last row, so a group is mixed if any row differs from that.
        mixed = np.count_nonzero(np.bincount(self._codes, truth != truth_of_group[self._codes]))
        most = MOST_MIXED_COPIES if self.is_of_predictions else MOST_MIXED
        if mixed > most * repeated.sum():
            return False
        shares = pd.Series(truth_of_group).value_counts(normalize=True).to_numpy()
        # The chance that a group of independent rows holds several truths, averaged over the groups' sizes.
        distinct, place = np.unique(sizes[repeated], return_inverse=True)
        chance = 1 - np.mean(np.array([(shares**size).sum() for size in distinct])[place])
        if self.is_of_predictions or (self.grouping.is_ordered and not self._are_equal):
            # A number that predicts the truth gives it to its neighbours too, and an id does not.
            truth_of_neighbour = np.r_[truth_of_group[1:], truth_of_group[-2]]
            chance = min(chance, np.mean((truth_of_group != truth_of_neighbour)[repeated]))
        # The binomial chance of so few mixed groups, with Bonferroni's adjustment for the columns.
        is_clear = bdtr(mixed, repeated.sum(), max(chance, 0)) * self.columns < ERROR_RATE
        return bool(
            is_clear
            and mixed <= most * chance * repeated.sum()
            and self._are_cases(truth_of_group, len(shares))
        )

    def _are_cases(self, truth_of_group: Array, truths: int) -> bool:
        """Returns whether groups with one truth each are cases, not kinds of a class or steps of it."""
        if self.is_of_predictions:
            return self.typical_size <= MOST_REPEATS
        if truth_of_group.dtype.kind == "f":
            steps = np.diff(truth_of_group)
            follows_truth = self.grouping.is_ordered and ((steps >= 0).all() or (steps <= 0).all())
            return self._are_equal or (not follows_truth and self.typical_size <= MOST_REPEATS)
        is_large = self.typical_size > MOST_REPEATS and len(truth_of_group) < GROUPS_PER_CLASS * truths
        return len(truth_of_group) >= 2 * truths and (self._are_equal or not is_large)

    @property
    def clusters(self) -> Ints:
        """The cluster of every row, numbered as --cluster would, so that the resamples are the same."""
        if not self.is_of_predictions:
            return pd.factorize(self.grouping.codes)[0]
        if not self.is_copied:
            return self._cells
        # Equal rows may be copies of several cases, so they are dealt into clusters of one case's copies.
        clusters = np.empty_like(self._cells)
        clusters[np.argsort(self._cells, kind="stable")] = np.arange(len(clusters)) // self._copies
        return clusters

    @cached_property
    def _cells(self) -> Ints:
        """A code for each row's pair of a group and a truth."""
        return joint_codes(self._codes, pd.factorize(self.rows.truth)[0])

    @property
    def is_copied(self) -> bool:
        """Whether every row is there several times over, as after a faulty join."""
        return self._copies > 1

    @cached_property
    def _copies(self) -> int:
        """How many times over every pair of a prediction and a truth is there."""
        if not self.is_of_predictions or self.sizes.min() == 1:
            return 1
        counts = np.bincount(self._cells)
        copies = int(np.gcd.reduce(counts))
        return copies if len(counts) >= FEWEST_COPIED and counts.min() == copies else 1

    @property
    def has_repeats(self) -> bool:
        """Whether there are enough groups to judge, and some have several rows."""
        return self.groups >= FEWEST_GROUPS and self.sizes.max() > 1

    def within(self, members: Ints) -> "Evidence":
        """Returns the same column's evidence in some of the rows, given by position."""
        rows = Rows(
            self.rows.truth[members],
            self.rows.numbers[members],
            weight=take_rows(self.rows.weight, members),
            times=take_rows(self.rows.times, members),
        )
        series = [values[members] for values in self.series]
        return Evidence(self.name, self.grouping.take(members), rows, series, self.columns)

"""A slice against the other rows, like with like."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.analysis.shared.dependence import centred, row_values
from reportgen.analysis.shared.pooling import smallest_group
from reportgen.analysis.shared.scoring import MainMetric, bootstrap_within, value_without
from reportgen.analysis.slices.difficulty import Difficulty
from reportgen.inputs.dataset import Rows, take_rows
from reportgen.result.base import Interval
from reportgen.result.scores import Slice
from reportgen.result.slices import SliceGap
from reportgen.stats.arrays import Floats, Ints
from reportgen.stats.counted import counts_by_code
from reportgen.stats.intervals.compare import independent_difference, mean_of, outcome_of, recovered_margins
from reportgen.stats.intervals.rounding import shown
from reportgen.stats.resampling.design import Design
from reportgen.stats.resampling.statistic import ratio
from reportgen.tasks import task_of
from reportgen.wording import _

_LARGE_REST = 2000
_SMALL_SHARE, _SMALL_SHARE_BY_MARGINS = 0.25, 0.4
"""The limits within which the rows outside a slice are scored by the shortcut of `_like_the_whole`."""
_HIGHEST_CORRELATION = 0.8


@dataclass(frozen=True, eq=False)
class SliceScore:
    """A slice with its interval in one metric, adjusted for the number of slices."""

    slice: Slice
    members: Ints
    interval: Interval
    is_band: bool = False
    """It is a band of the model's own score."""


class Gaps:
    """Sets slices against the other rows in one metric, with intervals adjusted for `family` slices."""

    def __init__(self, rows: Rows, main: MainMetric, difficulty: Difficulty, family: int) -> None:
        self.rows, self.main, self.difficulty, self.family = rows, main, difficulty, family
        self.design = main.scored.bootstrap.design

    def of_column(self, slices: Sequence[SliceScore]) -> list[SliceGap]:
        """Returns the gap of each slice of one column that leaves enough other rows."""
        compared = [score for score in slices if has_a_rest(score.members, self.design)]
        if not compared:
            return []
        values = self.difficulty.values(self.main.metric, [score.members for score in compared])
        implied = dict(zip(compared, values, strict=True))
        sizes = {score: self._informative_rows(score.members) for score in slices}
        return [
            self._gap(part, {other: size for other, size in sizes.items() if other is not part}, implied)
            for part in compared
        ]

    def _informative_rows(self, members: Ints) -> float:
        """Returns a slice's weight among the slices: its rows, less those of its commonest class.

        For rates it is the slice's exposure.
        """
        if self.design.exposure is not None and self.design.weight is not None:
            return float(self.design.weight[members].sum())
        if not task_of(self.difficulty.model).has_classes:
            return self.design.count(members)
        if self.design.follow_up is not None:
            members = members[~self.design.follow_up.is_censored[members]]
        sizes = counts_by_code(self.rows.truth[members], take_rows(self.design.times, members))
        return float(sizes.sum() - sizes.max(initial=0) + 0.5)

    def _gap(
        self, part: SliceScore, others: dict[SliceScore, float], implied: dict[SliceScore, float | None]
    ) -> SliceGap:
        """Returns one slice's gap. `others` holds the other slices' weights, by `_informative_rows`."""
        metric, members, model = self.main.metric, part.members, self.difficulty.model
        correlation = self._correlation(members)
        if metric.gains_from_pooling:
            # Pooled rows would outscore every slice, as in ROC AUC, so the slices' scores are averaged.
            outside = _mean_of(others)
            if len(others) != 1:
                correlation = min(correlation, 0)
        else:
            outside = self._like_the_whole(part) or self._scored_afresh(members)
        gap = _difference(part.interval, outside, correlation)
        # All of this slice's rows have one score, while in most other slices the scores vary.
        has_one_score = self._is_flat(part) and 2 * sum(map(self._is_flat, others)) < len(others)
        if part.is_band and len(others) > 1:  # a scale's first or last grade may be a floor or a cap
            has_one_score = False
        expected = (
            None if has_one_score and metric.gains_from_pooling else self._expected(part, others, implied)
        )
        events = (
            self.design.count(members[model.truth[members] == 1])
            if task_of(model).has_positive_class
            else None
        )
        return SliceGap(
            **dict(gap),
            metric=metric.name,
            slice=part.slice,
            n=self.design.count(members),
            family=self.family,
            outcome=outcome_of(gap, metric.better) if gap.ends and not part.is_band else None,
            inside=part.interval.value,
            outside=outside.value,
            within_others=metric.gains_from_pooling,
            expected=None if expected is None else shown(expected, self.main.draws),
            has_one_score=has_one_score,
            events=events,
            is_band=part.is_band,
        )

    def _expected(
        self, part: SliceScore, others: dict[SliceScore, float], implied: dict[SliceScore, float | None]
    ) -> float | None:
        """Returns what the slice's difficulty implies, moved by as much as the other slices exceed theirs."""
        expected = implied[part]
        excesses, sizes = [], []
        for other, size in others.items():
            implied_for_other = implied.get(other)
            if other.interval.value is not None and implied_for_other is not None:
                excesses.append(other.interval.value - implied_for_other)
                sizes.append(size)
        if expected is None or not excesses or not self.difficulty.is_stated:
            return expected
        lowest, highest = self.main.draws.statistic.bounds
        return min(max(expected + float(np.average(excesses, weights=sizes)), lowest), highest)

    def _is_flat(self, part: SliceScore) -> bool:
        """Returns whether all rows of the slice have the same score. The first few rule most slices out."""
        score = self.difficulty.model.score
        if score is None:
            return False
        return not any(np.ptp(score[rows], axis=0).any() for rows in (part.members[:20], part.members))

    def _others(self, members: Ints) -> Ints:
        """Returns the rows outside a slice."""
        return np.delete(np.arange(self.design.rows), members)

    def _scored_afresh(self, members: Ints) -> Interval:
        """Returns the metric on the rows outside a slice, under their own bootstrap."""
        others, whole = self._others(members), self.main.scored
        bootstrap = bootstrap_within(self.rows, others, whole.predictions, whole.bootstrap)
        return self.main.on_rows(others, bootstrap, self.family)

    @cached_property
    def _values(self) -> Floats | None:
        return row_values(self.main)

    @cached_property
    def _variance_shares(self) -> Floats | None:
        """Each row's share of the metric's sampling variance, if that is known."""
        if self._values is None:
            return None
        influence = centred(self._values, self.design.weight)
        squares = influence**2 if self.design.times is None else influence**2 / self.design.times
        return np.asarray(squares / squares.sum()) if influence.any() else None

    def _like_the_whole(self, part: SliceScore) -> Interval | None:
        """Returns the metric outside a small slice by a shortcut, or None if the slice is too large.

        The value is exact. The margins are those of all the rows, lengthened for the rows that are lacking.
        This saves sorting and resampling nearly all the rows for each slice.
        """
        whole = self.main.scored.interval(self.main.metric, self.family)
        if self.design.follow_up is not None:  # the other rows have their own weights for censoring
            return None
        if whole.value is None or whole.ends is None:
            return None
        by_calls = self.main.metric.is_users and self._variance_shares is None
        factor = self._lengthening_by_margins(part, whole) if by_calls else self._lengthening(part.members)
        value = None if factor is None else value_without(self.main, part.members)
        if factor is None or value is None:
            return None
        return whole.stretched(factor).moved(value - whole.value)

    def _lengthening(self, members: Ints) -> float | None:
        """Returns the factor on the margins when these rows are left out; None if they matter too much."""
        inside, rows = self.design.count(members), self.design.count()
        if rows - inside < _LARGE_REST or self._variance_shares is None:
            return None
        share = max(inside / rows, self._variance_shares[members].sum())
        return 1 / math.sqrt(1 - share) if share <= _SMALL_SHARE else None

    def _lengthening_by_margins(self, part: SliceScore, whole: Interval) -> float | None:
        """Returns the factor on the margins for a user's function, whose variance by row is not known.

        A slice that is nearly as precise as the whole holds more of what counts than its rows suggest.
        """
        width = sum(_margins(part.interval)) if part.interval.ends else 0
        if not width:
            return None
        share = max(len(part.members) / self.design.rows, (sum(_margins(whole)) / width) ** 2)
        return 1 / (1 - share) if share <= _SMALL_SHARE_BY_MARGINS else None

    def _correlation(self, members: Ints) -> float:
        """Returns the correlation of the sampling errors inside and outside a slice.

        It comes from the clusters or time blocks that have rows on both sides.
        """
        codes, weight, units = self.design.codes, self.design.weight, self.design.units
        if codes is None or self._values is None:
            return 0.0
        weight = (
            weight
            if self.design.follow_up is None
            else np.maximum(self.design.follow_up.scoring_weight, 1e-9)
        )
        inside, outside = (
            np.bincount(
                codes[rows], centred(self._values[rows], None if weight is None else weight[rows]), units
            )
            for rows in (members, self._others(members))
        )
        measured = float(
            np.nan_to_num(ratio(inside @ outside, np.sqrt((inside @ inside) * (outside @ outside))))
        )
        # A positive correlation narrows the interval, so it counts only as far as it is clear.
        two_standard_errors = 2 * (1 - measured**2) / math.sqrt(np.count_nonzero(inside) or 1)
        cautious = max(measured - two_standard_errors, min(measured, 0.0))
        return min(cautious, _HIGHEST_CORRELATION)


def has_a_rest(members: Ints, design: Design) -> bool:
    """Returns whether the rows outside a slice are enough for a figure of their own."""
    return design.count(members) <= design.count() - smallest_group(design.count())


def _mean_of(slices: dict[SliceScore, float]) -> Interval:
    """Returns the weighted mean of the slices' own scores; of the reliable ones, if there are any."""
    usable = [score for score in slices if score.interval.ends]
    usable = [score for score in usable if not score.interval.unreliable] or usable
    if not usable:
        return Interval(value=None, reason=_("no other slice has an interval"))
    return mean_of([(score.interval, slices[score]) for score in usable])


def _difference(inside: Interval, outside: Interval, correlation: float) -> Interval:
    """Returns inside less outside, with the margins joined by their correlation (Zou and Donner 2008)."""
    gap = independent_difference(inside, outside)
    if gap.value is None or gap.ends is None:
        return gap
    down, up = recovered_margins(_margins(inside), _margins(outside), correlation)
    noise = math.hypot(inside.monte_carlo_error or 0, outside.monte_carlo_error or 0)
    return gap.model_copy(
        update={"low": gap.value - down, "high": gap.value + up, "monte_carlo_error": noise}
    )


def _margins(interval: Interval) -> tuple[float, float]:
    """Returns the distances from the value down and up to the interval's ends."""
    assert interval.value is not None and interval.ends is not None
    return interval.value - interval.ends[0], interval.ends[1] - interval.value

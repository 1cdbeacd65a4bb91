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
from reportgen.inputs.dataset import Rows
from reportgen.result.base import Interval
from reportgen.result.scores import Slice
from reportgen.result.slices import SliceGap
from reportgen.stats.arrays import Floats, Ints
from reportgen.stats.intervals.compare import independent_difference, mean_of, outcome_of, recovered_margins
from reportgen.stats.intervals.rounding import shown
from reportgen.stats.resampling.statistic import ratio
from reportgen.tasks import task_of
from reportgen.wording import _

_LARGE_REST = 2000
_SMALL_SHARE, _SMALL_SHARE_BY_MARGINS = 0.25, 0.4


@dataclass(frozen=True, eq=False)
class SliceScore:
    """A slice with its interval in one metric, adjusted for the number of slices."""

    slice: Slice
    members: Ints
    interval: Interval


class Gaps:
    """In one metric."""

    def __init__(self, rows: Rows, main: MainMetric, difficulty: Difficulty, family: int) -> None:
        self.rows, self.main, self.difficulty, self.family = rows, main, difficulty, family
        self.design = main.card.bootstrap.design

    def of_column(self, slices: Sequence[SliceScore]) -> list[SliceGap]:
        compared = [one for one in slices if has_a_rest(one.members, self.design.rows)]
        if not compared:
            return []
        metric, truth = self.main.metric, self.rows.truth
        implied = dict(
            zip(compared, self.difficulty.values(metric, [one.members for one in compared]), strict=True)
        )
        # A slice tells as much as it has rows outside its commonest class.
        has_classes = task_of(self.difficulty.model).has_classes
        sizes = {
            one: len(one.members) - (np.bincount(truth[one.members]).max() - 0.5 if has_classes else 0)
            for one in slices
        }
        return [
            self._gap(one, {other: n for other, n in sizes.items() if other is not one}, implied)
            for one in compared
        ]

    def _gap(
        self, one: SliceScore, others: dict[SliceScore, float], implied: dict[SliceScore, float | None]
    ) -> SliceGap:
        metric, members, correlation = self.main.metric, one.members, self._correlation(one.members)
        if metric.gains_from_pooling:
            outside = _mean_of(others)
            correlation = correlation if len(others) == 1 else min(correlation, 0)
        else:
            outside = self._like_the_whole(one) or self._scored_afresh(members)
        gap, expected = _difference(one.interval, outside, correlation), implied[one]
        model = self.difficulty.model
        is_flat = self._is_flat(one) and 2 * sum(map(self._is_flat, others)) < len(others)
        expected = None if is_flat and metric.gains_from_pooling else expected
        beyond = [
            (other.interval.value - theirs, size)
            for other, size in others.items()
            if other.interval.value is not None and (theirs := implied.get(other)) is not None
        ]
        if expected is not None and beyond and self.difficulty.is_stated:
            lowest, highest = self.main.draws.statistic.bounds
            by, sizes = zip(*beyond, strict=True)
            expected = min(max(expected + float(np.average(by, weights=sizes)), lowest), highest)
        return SliceGap(
            **dict(gap),
            metric=metric.name,
            slice=one.slice,
            n=self.design.count(members),
            family=self.family,
            outcome=outcome_of(gap, metric.better) if gap.ends else None,
            inside=one.interval.value,
            outside=outside.value,
            within_others=metric.gains_from_pooling,
            expected=None if expected is None else shown(expected, self.main.draws),
            has_one_score=is_flat,
            events=self.design.count(members[model.truth[members] == 1])
            if task_of(model).has_positive_class
            else None,
        )

    def _is_flat(self, one: SliceScore) -> bool:
        score = self.difficulty.model.score
        return score is not None and all(
            not np.ptp(score[rows], axis=0).any() for rows in (one.members[:20], one.members)
        )

    def _others(self, members: Ints) -> Ints:
        return np.delete(np.arange(self.design.rows), members)

    def _scored_afresh(self, members: Ints) -> Interval:
        others, whole = self._others(members), self.main.card
        bootstrap = bootstrap_within(self.rows, others, whole.predictions, whole.bootstrap)
        return self.main.on_rows(others, bootstrap, self.family)

    @cached_property
    def _values(self) -> Floats | None:
        return row_values(self.main)

    @cached_property
    def _variance_shares(self) -> Floats | None:
        if self._values is None or not (pull := centred(self._values, self.design.weight)).any():
            return None
        return np.asarray(pull**2 / (pull @ pull))

    def _like_the_whole(self, one: SliceScore) -> Interval | None:
        """Beside a small slice, the rest's margins are the whole's, lengthened for the rows that it lacks.

        Its value is still exact. This saves sorting and resampling nearly all the rows for each slice.
        """
        whole = self.main.card.interval(self.main.metric, self.family)
        if self.design.times is not None or whole.value is None or whole.ends is None:
            return None
        by_calls = self.main.metric.is_users and self._variance_shares is None
        factor = self._lengthening_by_margins(one, whole) if by_calls else self._lengthening(one.members)
        if factor is None or (value := value_without(self.main, one.members)) is None:
            return None
        return whole.stretched(factor).moved(value - whole.value)

    def _lengthening(self, members: Ints) -> float | None:
        if self.design.rows - len(members) < _LARGE_REST or self._variance_shares is None:
            return None
        share = max(len(members) / self.design.rows, self._variance_shares[members].sum())
        return 1 / math.sqrt(1 - share) if share <= _SMALL_SHARE else None

    def _lengthening_by_margins(self, one: SliceScore, whole: Interval) -> float | None:
        """For a user's function, which has no share of the variance for each row: as if the rest held it all.

        A slice that is nearly as precise as the whole holds more of what counts than its rows suggest.
        """
        if one.interval.ends is None or not (own := sum(_margins(one.interval))):
            return None
        share = max(len(one.members) / self.design.rows, (sum(_margins(whole)) / own) ** 2)
        return 1 / (1 - share) if share <= _SMALL_SHARE_BY_MARGINS else None

    def _correlation(self, members: Ints) -> float:
        """Of the two sides' errors, through the clusters or time blocks that have rows on both."""
        codes, weight, units = self.design.codes, self.design.weight, self.design.units
        if codes is None or self._values is None:
            return 0.0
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
        doubt = 2 * (1 - measured**2) / math.sqrt(np.count_nonzero(inside) or 1)
        return min(max(measured - doubt, min(measured, 0.0)), 0.8)


def has_a_rest(members: Ints, rows: int) -> bool:
    """The other rows are a group too, which must be large enough for a figure."""
    return len(members) <= rows - smallest_group(rows)


def _mean_of(slices: dict[SliceScore, float]) -> Interval:
    """Of their own values, by these weights; the reliable ones if there are any."""
    usable = [one for one in slices if one.interval.ends]
    usable = [one for one in usable if not one.interval.unreliable] or usable
    if not usable:
        return Interval(value=None, reason=_("no other slice has an interval"))
    return mean_of([(one.interval, slices[one]) for one in usable])


def _difference(inside: Interval, outside: Interval, correlation: float) -> Interval:
    gap = independent_difference(inside, outside)
    if gap.value is None or gap.ends is None:
        return gap
    down, up = recovered_margins(_margins(inside), _margins(outside), correlation)
    noise = math.hypot(inside.monte_carlo_error or 0, outside.monte_carlo_error or 0)
    return gap.model_copy(
        update={"low": gap.value - down, "high": gap.value + up, "monte_carlo_error": noise}
    )


def _margins(interval: Interval) -> tuple[float, float]:
    assert interval.value is not None and interval.ends is not None
    return interval.value - interval.ends[0], interval.ends[1] - interval.value

"""Outcomes at a horizon, when some rows were not followed that long.

Such a row is censored: its outcome is unknown. It hands its weight on to the rows that were still followed
when it left, so that each known row weighs 1 / G, where G is the Kaplan-Meier chance of being followed for as
long as it was. These are the inverse probability of censoring weights. The weighted share of events is then
the Kaplan-Meier risk, or with competing events that of Aalen and Johansen.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import chdtrc

from reportgen.stats.arrays import Array, Bools, Floats, Ints
from reportgen.stats.resampling.statistic import Tally, ratio
from reportgen.stats.threads import cached_property
from reportgen.wording import _

TOO_FEW_LEFT = ((10, 0.5), (30, 0.1))
"""Too few rows reach the horizon if they are under this many, and under this share escaped censoring."""
_TESTED_GROUPS = 5
_RISK_GROUPS = ((20, 10_000), (10, 2500), (5, 0), (3, 0), (2, 0))
"""So many groups of risk are tried from so many rows up, since the bias left within them must shrink too."""
_A_TREND, _UNEVEN = 0.05, 0.001
"""Censoring depends on the risk below these log-rank p-values, for a trend and for any difference.

The first is lenient, since groups that were not needed cost no precision, and a missed trend is a bias.
"""
_SHIFT_THAT_MATTERS = 1 / 3
"""The groups are used only if they move an estimate by more than this many standard errors."""
_STAGES = 24
"""For the variance alone, the times of censoring are rounded to so many."""
_OF_EACH_ROW = ("time", "ends_in_event", "ends_in_competing", "weight", "times", "risk", "groups")


@dataclass(frozen=True, eq=False)
class FollowUp:
    """How long some rows were followed, and how that ended. A part of them estimates G again."""

    horizon: float
    time: Floats
    ends_in_event: Bools
    ends_in_competing: Bools
    """It ended in something that rules the event out."""
    weight: Floats | None = None
    """The rows' weights apart from censoring. They include `times`."""
    times: Floats | None = None
    """How many identical rows each stands for."""
    risk: Floats | None = None
    """A predicted risk, on which censoring may depend."""
    groups: Ints | None = None
    """G is to be estimated within each of these."""

    def take(self, rows: Array) -> "FollowUp":
        """Returns the follow-up of these rows."""
        arrays = {name: getattr(self, name) for name in _OF_EACH_ROW}
        return replace(self, **{name: values[rows] for name, values in arrays.items() if values is not None})

    def count(self, is_counted: Bools) -> int:
        """Returns the number of rows that the marked ones stand for."""
        return round(float(is_counted.sum() if self.times is None else self.times @ is_counted))

    @cached_property
    def is_event(self) -> Bools:
        """Which rows were seen to have the event by the horizon."""
        return self.ends_in_event & (self.time <= self.horizon)

    @cached_property
    def is_competing(self) -> Bools:
        """Which rows had a competing event by the horizon."""
        return self.ends_in_competing & (self.time <= self.horizon)

    @cached_property
    def is_censored(self) -> Bools:
        """Which rows left before the horizon, with their outcome unknown."""
        return np.asarray((self.time < self.horizon) & ~self.is_event & ~self.is_competing)

    @cached_property
    def plain_weight(self) -> Floats:
        """The rows' weights apart from censoring, with a mean of 1."""
        return np.ones(len(self.time)) if self.weight is None else self.weight / self.weight.mean()

    @cached_property
    def scoring_weight(self) -> Floats:
        """The rows' weights with censoring allowed for, with a mean of 1. A censored row has none."""
        factor = np.empty(len(self.time))
        for rows, curve in self._curves:
            factor[rows] = curve.factor
        return self.plain_weight * factor

    @property
    def known_share(self) -> float:
        """The share of the rows that is not censored."""
        return float(self.plain_weight @ ~self.is_censored) / len(self.time)

    @property
    def observed_risk(self) -> float:
        """The share of the rows that have the event by the horizon."""
        return min(float(self.scoring_weight @ self.is_event) / len(self.time), 1.0)

    @property
    def is_stratified(self) -> bool:
        """Whether G is estimated within groups."""
        return len(self._curves) > 1

    @cached_property
    def reached(self) -> int:
        """The number of rows that were followed to the horizon without any event."""
        return self.count((self.time >= self.horizon) & ~self.is_event & ~self.is_competing)

    @cached_property
    def _pooled(self) -> "_Curve":
        return _Curve(self)

    def why_unknown(self) -> str | None:
        """Returns why these rows say nothing of the risk by the horizon, or None if they do."""
        return _("no row is followed to the horizon") if self._pooled.ends_early else None

    def doubt(self) -> str | None:
        """Returns a doubt if a few rows stand for all who have no event by the horizon."""
        is_few = any(self.reached < rows and self._pooled.followed < share for rows, share in TOO_FEW_LEFT)
        return _("too few rows are followed to the horizon") if is_few else None

    @cached_property
    def _curves(self) -> list[tuple[Ints | slice, "_Curve"]]:
        """The rows of each group that has a G of its own, with that G."""
        if self.groups is not None:
            return [(rows, _Curve(self.take(rows))) for rows in _rows_of(self.groups)]
        if self.risk is not None and self.is_censored.any() and self._depends_on(self.risk):
            for count, fewest_rows in _RISK_GROUPS:
                if self._rows_per_weight * len(self.time) < fewest_rows:
                    continue
                grouped = replace(self, groups=self._risk_groups(self.risk, count))
                if not any(curve.of.doubt() for _rows, curve in grouped._curves):
                    if self._is_moved_by(grouped, self.risk):
                        return grouped._curves
                    break
        return [(slice(None), self._pooled)]

    def _risk_groups(self, risk: Floats, count: int) -> Ints:
        """Returns groups of about equal size by risk. Equal risks stay together."""
        place = np.unique(risk, return_inverse=True)[1]
        sizes = np.bincount(place, self.times)
        return np.asarray(((sizes.cumsum() - sizes / 2) * count / sizes.sum()).astype(np.intp)[place])

    @cached_property
    def _rows_per_weight(self) -> float:
        """Kish's effective number of rows for each unit of `plain_weight`."""
        squares = self.plain_weight**2 / (1 if self.times is None else self.times)
        return len(self.time) / float(squares.sum())

    def _depends_on(self, risk: Floats) -> bool:
        """Returns whether groups of risk are censored at different rates, by the log-rank tests."""
        groups, weight = self._risk_groups(risk, _TESTED_GROUPS), self.plain_weight * self._rows_per_weight
        expected = np.bincount(groups, weight * self._pooled.hazard_met)
        excess = np.bincount(groups, weight * self.is_censored) - expected
        freedom = np.count_nonzero(expected) - 1
        if freedom < 1:
            return False
        place = np.arange(len(expected)) - np.average(np.arange(len(expected)), weights=expected)
        trend, uneven = (place @ excess) ** 2 / (place**2 @ expected), np.nansum(ratio(excess**2, expected))
        return bool(chdtrc(1, trend) < _A_TREND or chdtrc(freedom, uneven) < _UNEVEN)

    def _is_moved_by(self, grouped: "FollowUp", risk: Floats) -> bool:
        """Returns whether the groups' own G moves the observed risk or the Brier score enough to matter."""
        rows, pooled = len(self.time), self.plain_weight * self._pooled.factor
        known = max(self.known_share * rows, 1) * self._rows_per_weight
        watched = [1.0 * self.is_event]
        if 0 <= risk.min() <= risk.max() <= 1:
            watched.append((self.is_event - risk) ** 2)
        for values in watched:
            mean = pooled @ values / rows
            error = np.sqrt(pooled @ (values - mean) ** 2 / rows / known)
            if abs(grouped.scoring_weight @ values / rows - mean) > _SHIFT_THAT_MATTERS * error:
                return True
        return False

    @cached_property
    def states(self) -> Tally:
        """Sorts the rows by when they left and whether they were censored. These are the rows of `handed`."""
        cells, width = np.empty(len(self.time), dtype=np.intp), 0
        for rows, curve in self._curves:
            cells[rows] = width + curve.state
            width += 2 * (len(curve.stages) + 1)
        return Tally(None, cells, width)

    def handed(self, tally: Tally) -> Floats:
        """Returns what a row of each state adds to the tally through its effect on G, as (states, cells).

        A censored row gains what its heirs add for it, and they give that up, so the total stays the same. A
        resample of rows that carry this varies as if G were estimated again.
        """
        states = self.states
        assert states.cells is not None
        sums = tally.by_group(self.scoring_weight, states.cells, states.width)
        ends = np.cumsum([2 * (len(curve.stages) + 1) for _rows, curve in self._curves])
        parts = zip(self._curves, np.split(sums, ends[:-1]), strict=True)
        # A group's own weights have a mean of 1, so its sums are brought to that scale.
        return np.vstack(
            [curve.handed(part / self.plain_weight[rows].mean()) for (rows, curve), part in parts]
        )

    def pseudo_values(self, values: Array) -> Floats:
        """Returns a number for every row, censored or not, whose plain mean estimates that of `values`."""
        own = self.scoring_weight / self.plain_weight * values
        return np.asarray(own + self.handed(Tally(values))[self.states.cells, 0])


def _rows_of(codes: Ints) -> list[Ints]:
    """Returns the positions of the rows with each code that occurs."""
    order = np.argsort(codes, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(codes[order])) + 1)


def _from_here_on(values: Floats) -> Floats:
    """Returns the sum of each item and those after it, along the first axis."""
    return np.asarray(values[::-1].cumsum(axis=0)[::-1])


class _Curve:
    """The Kaplan-Meier estimate of G in some rows. An event comes before a censoring of the same time."""

    def __init__(self, of: FollowUp) -> None:
        self.of, time, weight = of, of.time, of.plain_weight
        last = time.max()
        self.ends_early = bool((of.is_censored & (time == last)).any())
        """The last rows are censored. They have no heirs, so they keep their weight."""
        self._leaves = of.is_censored & (time < last)
        self._steps = np.unique(time[self._leaves])
        self._passed = np.searchsorted(self._steps, time)  # the censorings before each row's own time
        self._hazard = self._hazard_of(self._passed, len(self._steps), weight)
        self._chance = np.r_[1.0, np.cumprod(1 - self._hazard)]
        self.factor = np.where(self._leaves, 0.0, 1 / self._chance[self._passed])
        self.followed = 0.0 if self.ends_early else float(self._chance[-1])
        """G at the horizon."""

    def _hazard_of(self, passed: Ints, steps: int, weight: Floats) -> Floats:
        """Returns the share of the rows at risk that is censored at each step, given the steps passed."""
        leaving = np.bincount(passed, weight * self._leaves, steps + 1)[:-1]
        staying = _from_here_on(np.bincount(passed, weight, steps + 1).astype(float))[1:]
        return np.asarray(leaving / (leaving + staying))

    @property
    def hazard_met(self) -> Floats:
        """The cumulative hazard of censoring to which each row was exposed."""
        return np.asarray(np.r_[0.0, self._hazard.cumsum()][self._passed + self._leaves])

    @cached_property
    def stages(self) -> Ints:
        """The last step of each stage. From one stage to the next, G falls by about the same factor."""
        if len(self._steps) <= _STAGES:
            return np.arange(len(self._steps))
        fall = -np.log(self._chance[1:])
        ends = np.searchsorted(fall, fall[-1] * np.arange(1, _STAGES) / _STAGES * (1 + 1e-9))
        return np.unique(np.r_[ends, len(fall) - 1])

    @cached_property
    def state(self) -> Ints:
        """Twice the stages that each row passed, plus 1 if it was censored in the next."""
        return np.asarray(2 * np.searchsorted(self.stages, self._passed) + self._leaves)

    @cached_property
    def _by_stage(self) -> tuple[Floats, Floats]:
        """The hazard of censoring in each stage, and the weight of the rows that outlast it."""
        passed, weight, stages = self.state // 2, self.of.plain_weight, len(self.stages)
        staying = _from_here_on(np.bincount(passed, weight, stages + 1).astype(float))[1:]
        return self._hazard_of(passed, stages, weight), staying

    def handed(self, sums: Floats) -> Floats:
        """Returns `FollowUp.handed` for these rows, from the tally's weighted sums in each state."""
        hazard, staying = self._by_stage
        of_heirs = _from_here_on(sums[::2])[1:] / staying[:, None]
        given_up = (hazard[:, None] * of_heirs).cumsum(axis=0)
        table = np.zeros_like(sums)
        table[2::2], table[1:-1:2] = -given_up, of_heirs - given_up
        return table

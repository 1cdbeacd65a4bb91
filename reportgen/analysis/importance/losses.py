"""How much worse a model scores when an input is shuffled, with an interval for new rows.

A shuffled row is made of two rows: one keeps its truth and its other inputs, and one gives the input. The
loss is thus a mean over pairs (Fisher, Rudin and Dominici 2019), and a row moves it in both roles. Counting
only the first makes the interval too short for the inputs that matter most. So each row's influence is summed
over both roles, as for dyadic data (Aronow, Samii and Assenova 2015), and the audit's bootstrap resamples
those sums, with its clusters, time blocks and weights.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtr

from reportgen.errors import InputError
from reportgen.metrics.definition import Definition
from reportgen.metrics.predictions import Predictions
from reportgen.result.base import Interval
from reportgen.result.data import FEWEST_UNITS, units_in_words
from reportgen.stats.arrays import Floats, Ints
from reportgen.stats.intervals.interval import interval_of
from reportgen.stats.intervals.means import jackknife_t
from reportgen.stats.intervals.quantiles import Ends, critical, student
from reportgen.stats.intervals.route import Route, route_of
from reportgen.stats.resampling.bootstrap import Bootstrap, Draws, difference
from reportgen.stats.resampling.custom import Custom, leniently
from reportgen.stats.resampling.influence import first_order
from reportgen.stats.resampling.statistic import Mean, Statistic
from reportgen.wording import _

_JACKKNIFE_GROUPS = 20
_ROUNDING = 1e-9
"""A change of less than this share of a score, or of a row's influence, is floating-point noise."""


@dataclass(frozen=True, eq=False)
class Loss:
    """The loss without one input, before it has an interval."""

    value: float
    by_row: Floats | None = None
    """Pseudo-values: their weighted mean is the loss, and varies from sample to sample as the loss does."""
    standard_error: float = 0.0
    """Of the jackknife, where there are no pseudo-values."""
    reason: str | None = None
    pair: tuple[Statistic, Statistic] | None = None
    """For a metric that is no ranking, two scores whose difference is the loss in the first shuffle."""


class _MeanOfPseudoValues(Mean, Route):
    """A loss as a mean, which gets the allowances of a difference between two models."""

    def __init__(self, loss: Loss, weight: Floats | None) -> None:
        assert loss.by_row is not None
        super().__init__(loss.by_row, weight)
        self._pair = loss.pair

    def with_unseen(self, ends: Ends, draws: Draws, level: float) -> Ends:
        """Returns the ends no shorter than Student's, and widened for errors that the sample may lack."""
        ends = ends.holding(jackknife_t(draws, float(ndtr(-level * critical(0.025)))))
        if self._pair is None:
            return ends
        paired = replace(difference(*draws.bootstrap.run(self._pair)), value=draws.value)
        return route_of(self._pair[0]).with_unseen(ends, paired, level)


class Scorer:
    """Sets a model's predictions of shuffled rows against those of the intact rows."""

    def __init__(self, metric: Definition, intact: Predictions, bootstrap: Bootstrap) -> None:
        self.metric, self._bootstrap = metric, bootstrap
        self._sign = -1 if metric.better == "higher" else 1
        self._intact = statistic = metric.formula(intact, bootstrap.design.weight)
        self.score = statistic.value
        self._doubt = route_of(statistic).doubt()
        # A user's function has no gradient, and that of a median is too rough.
        is_rough = statistic.is_linearised and route_of(statistic).rests_on_spread
        self._influence = None if isinstance(statistic, Custom) or is_rough else _influence_on(statistic)
        units = bootstrap.design.units
        self._groups = min(_JACKKNIFE_GROUPS, units)
        self._group_of_row = bootstrap.unit_of_row * self._groups // units
        if bootstrap.design.unit != "time blocks":  # whose neighbours are best kept together
            shuffled_units = np.random.default_rng(bootstrap.plan.seed).permutation(units)
            self._group_of_row = shuffled_units[bootstrap.unit_of_row] % self._groups

    def loss(self, shuffled: Sequence[Predictions], donors: Sequence[Ints]) -> Loss:
        """Returns the mean loss over the shuffles. `donors` say which row gave each row its input."""
        statistics = [self.metric.formula(one, self._bootstrap.design.weight) for one in shuffled]
        try:
            with leniently():
                value = self._sign * float(np.mean([one.value - self.score for one in statistics]))
        except InputError:  # a user's function refuses them
            value = math.nan
        if not math.isfinite(value):
            return Loss(value, reason=_("the score is undefined or infinite on the shuffled rows"))
        value = value if abs(value) > _ROUNDING * abs(self.score) else 0.0
        if self._influence is None:
            return self._by_jackknife(value, statistics, donors)
        changes = self._sign * (np.array([_influence_on(one) for one in statistics]) - self._influence)
        if np.abs(changes).max() <= _ROUNDING * np.abs(self._influence).max():
            return Loss(value)
        by_row = self._pseudo_values(value, changes / len(changes), donors)
        if self._intact.is_linearised:
            return Loss(value, by_row)
        first = statistics[0]
        return Loss(value, by_row, pair=(first, self._intact) if self._sign > 0 else (self._intact, first))

    def _pseudo_values(self, value: float, changes: Floats, donors: Sequence[Ints]) -> Floats:
        """Returns `Loss.by_row`, from each shuffled row's influence on the loss as (shuffles, rows)."""
        weight, unit = self._intact.row_weights, self._bootstrap.unit_of_row
        as_receiver = changes.sum(axis=0)
        in_both_roles = as_receiver + np.bincount(np.concatenate(donors), changes.ravel(), len(weight))
        of_receivers, of_both = (
            float(np.square(np.bincount(unit, part)).sum()) for part in (as_receiver, in_both_roles)
        )
        # Each shuffled row is in two units' sums, so its own square was counted twice.
        variance = max(of_both - float(np.square(changes).sum()), of_receivers)
        influence = in_both_roles * math.sqrt(variance / of_both) if of_both else as_receiver
        return np.asarray(value + (influence * weight.sum() / weight - influence.sum()))

    def _by_jackknife(self, value: float, statistics: Sequence[Statistic], donors: Sequence[Ints]) -> Loss:
        """Returns the loss with its standard error, from leaving out each group of rows in both roles."""
        group, left_out = self._group_of_row, np.arange(self._groups)[:, None]
        losses = np.zeros(self._groups)
        for statistic, given_by in zip(statistics, donors, strict=True):
            kept = (group != left_out) & (group[given_by] != left_out)
            losses += (_on_rows(statistic, kept) - _on_rows(self._intact, kept)) / len(statistics)
        if self._groups < 2 or not np.isfinite(losses).all():
            return Loss(value, reason=_("it is undefined on most resamples"))
        return Loss(value, standard_error=float(losses.std() * math.sqrt(self._groups - 1)))

    def intervals(self, losses: Sequence[Loss]) -> list[tuple[Interval, bool]]:
        """Returns each loss's interval, and whether it is clearly above zero among so many losses."""
        weight, family = self._bootstrap.design.weight, len(losses)
        means = {loss: _MeanOfPseudoValues(loss, weight) for loss in losses if loss.by_row is not None}
        draws = dict(zip(means, self._bootstrap.run(list(means.values())), strict=True))

        def interval(loss: Loss, among: int) -> Interval:
            if loss not in draws:
                return self._from_standard_error(loss, among)
            resampled = interval_of(draws[loss], among)
            doubt = resampled.unreliable or self._doubt
            return resampled.model_copy(update={"value": loss.value, "unreliable": doubt})

        def is_clear(one: Interval) -> bool:
            return one.clearly_differs_from(0) and (one.value or 0) > 0

        alone = [interval(loss, 1) for loss in losses]
        pairs = zip(alone, losses, strict=True)
        return [(one, is_clear(one) and is_clear(interval(loss, family))) for one, loss in pairs]

    def _from_standard_error(self, loss: Loss, family: int) -> Interval:
        """Returns the interval of a loss without pseudo-values. It is a point if no row's part changed."""
        value, design = loss.value, self._bootstrap.design
        if loss.reason:
            return Interval(value=value if math.isfinite(value) else None, reason=loss.reason)
        if not loss.standard_error:
            return Interval(value=value, low=value, high=value, method="identical")
        tail = (1 - self._bootstrap.plan.confidence) / 2 / family
        margin = float(student(tail, self._groups - 1)) * loss.standard_error
        doubt = self._doubt
        if design.units < FEWEST_UNITS:
            doubt = _("it rests on only {units}", units=units_in_words(design.units, design.unit))
        return Interval(
            value=value, low=value - margin, high=value + margin, method="jackknife t", unreliable=doubt
        )


def _influence_on(statistic: Statistic) -> Floats:
    """Returns how much each row raises the statistic, to first order. They sum to zero."""
    return -first_order(statistic)


def _on_rows(statistic: Statistic, kept: Floats) -> Floats:
    """Returns the statistic on each set of rows that `kept` marks, as (sets, rows)."""
    if isinstance(statistic, Custom):
        return statistic.on_counts(kept)
    return statistic.exact(kept * statistic.row_weights)

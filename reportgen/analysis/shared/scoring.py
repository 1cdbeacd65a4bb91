"""The resamples of a set of rows, and one model's metrics under them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Protocol

import numpy as np

from reportgen.errors import InputError
from reportgen.inputs.dataset import Rows, take_rows
from reportgen.metrics.definition import Definition
from reportgen.metrics.predictions import Predictions
from reportgen.metrics.rates import dispersion_of
from reportgen.result.base import Interval
from reportgen.result.scores import Estimate, Slice
from reportgen.stats.arrays import Floats, Ints
from reportgen.stats.intervals.interval import histogram_of, interval_of
from reportgen.stats.intervals.rounding import shown
from reportgen.stats.resampling.bootstrap import Bootstrap, Draws, difference
from reportgen.stats.resampling.custom import Custom
from reportgen.stats.resampling.design import FEWEST_BLOCKS, Design, make_design
from reportgen.stats.resampling.influence import leave_one_out
from reportgen.stats.resampling.plan import Plan
from reportgen.stats.resampling.runs import mean_of_runs
from reportgen.stats.resampling.statistic import Statistic
from reportgen.tasks import series_to_watch
from reportgen.wording import _


def bootstrap_for(rows: Rows, plan: Plan) -> Bootstrap:
    """Returns a bootstrap that respects the rows' clusters, time order and weights.

    A topic takes that of the scored rows from `context.bootstrap`.
    """
    watch = series_to_watch(rows.predictions.values())
    design = make_design(
        len(rows), cluster=rows.cluster, time=rows.time, weight=rows.weight, times=rows.times, watch=watch
    )
    if rows.follow_up is not None:
        design = design.followed(rows.follow_up)
    return Bootstrap(_with_exposure(design, rows, rows.exposure), plan)


def bootstrap_for_stretch(rows: Rows, members: Ints, predictions: Predictions, plan: Plan) -> Bootstrap:
    """Returns a bootstrap for a stretch of time. `members` are positions in `rows` and `predictions`.

    The stretch chooses its own block length: over all the rows, a shift would pass for long memory. A few
    distinct times are no sample of times. They are taken as given, and their rows or clusters are resampled.
    """
    time = take_rows(rows.time, members)
    design = make_design(
        len(members),
        cluster=take_rows(rows.cluster, members),
        time=time if time is not None and len(np.unique(time)) >= FEWEST_BLOCKS else None,
        weight=take_rows(rows.weight, members),
        times=take_rows(rows.times, members),
        watch=series_to_watch([predictions.take(members)]),
    )
    if rows.follow_up is not None:
        design = design.followed(rows.follow_up.take(members))
    return Bootstrap(_with_exposure(design, rows, take_rows(rows.exposure, members)), plan, is_part=True)


def _with_exposure(design: Design, rows: Rows, exposure: Floats | None) -> Design:
    """Returns the design with its rows' exposure, if they have one, and the dispersion of all the `rows`."""
    if rows.exposure is None:
        return design
    dispersion = dispersion_of(rows.truth, rows.predictions.values(), rows.exposure, rows.times)
    return replace(design, exposure=exposure, dispersion=dispersion)


def bootstrap_within(
    rows: Rows, members: Ints, predictions: Predictions, whole: Bootstrap, *, is_a_cluster: bool = False
) -> Bootstrap:
    """Returns a bootstrap for the slice of the rows at the positions `members`.

    A slice that is itself one cluster, as a hospital is, is asked about as it is, so its rows are resampled.
    """
    design = whole.design.take(members)
    if is_a_cluster and len(np.unique(take_rows(rows.cluster, members))) == 1:
        return bootstrap_for_stretch(replace(rows, cluster=None), members, predictions, whole.plan)
    if design.unit == "time blocks" and design.units < FEWEST_BLOCKS:  # a slice such as one month
        return bootstrap_for_stretch(rows, members, predictions, whole.plan)
    return Bootstrap(design, whole.plan, is_part=True)


def rows_of_each(codes: Ints, count: int) -> list[Ints]:
    """Returns the positions of the rows that have each code, from 0 to `count` - 1."""
    order = np.argsort(codes.astype(np.min_scalar_type(count)), kind="stable")  # small integers sort fastest
    return np.split(order, np.bincount(codes, minlength=count).cumsum()[:-1])


class Widen(Protocol):
    """Adds to one model's interval what the rows alone cannot show."""

    def __call__(
        self,
        of_rows: Interval,
        metric: Definition,
        tail: float,
        *,
        members: Ints | None = None,
        against: Predictions | None = None,
    ) -> Interval:
        """Returns the wider interval. `tail` is the chance of missing on each side.

        It is about the rows at the positions `members`, or all rows. With `against`, which predicts the same
        rows, it is the interval of the model's lead over those predictions.
        """


class ScoredModel:
    """One model on one set of rows. Each metric's draws and interval are made once.

    A group of training runs is scored by their mean, with the luck of the seeds in every interval.
    On a part of the rows, such as a slice of one class, a user's function may fail and the audit go on.
    `widen` applies to every interval of the model: on all rows, on a part of them, and of a lead.
    """

    def __init__(
        self,
        predictions: Predictions,
        bootstrap: Bootstrap,
        metrics: Sequence[Definition],
        *,
        is_part: bool = False,
        widen: Widen | None = None,
    ) -> None:
        self.predictions, self.bootstrap, self.asked = predictions, bootstrap, metrics
        self.metrics = [metric for metric in metrics if metric.why_not(predictions) is None]
        first, *others = (_draws_of(run, bootstrap, self.metrics, is_part) for run in predictions.each_run)
        self.draws: dict[Definition, Draws] = first
        if others:
            self.draws = {
                metric: mean_of_runs([draws, *(run[metric] for run in others)])
                for metric, draws in first.items()
                if all(metric in run for run in others)
            }
        self._widen = widen
        self._intervals: dict[tuple[Definition, int], Interval] = {}

    def on(self, metric: Definition) -> "ScoredModel":
        """Returns the model scored on this metric: itself, unless the metric was not asked for."""
        if metric in self.metrics:
            return self
        return ScoredModel(self.predictions, self.bootstrap, [metric], widen=self._widen)

    def part(self, members: Ints, bootstrap: Bootstrap, metrics: Sequence[Definition]) -> "ScoredModel":
        """Returns the model scored on the rows at the positions `members`, under their own bootstrap."""
        widen = partial(self._widen, members=members) if self._widen else None
        return ScoredModel(self.predictions.take(members), bootstrap, metrics, is_part=True, widen=widen)

    def lead_over(self, baseline: "ScoredModel", metric: Definition) -> Interval:
        """Returns the interval of this model's score less that of a baseline, on the same resamples."""
        lead = interval_of(difference(self.draws[metric], baseline.draws[metric]))
        if self._widen is None:
            return lead
        return self._widen(lead, metric, self._tail, against=baseline.predictions)

    @property
    def _tail(self) -> float:
        """The chance that a single interval misses on each side."""
        return (1 - self.bootstrap.plan.confidence) / 2

    def interval(self, metric: Definition, family: int = 1) -> Interval:
        """Returns the metric's interval, adjusted for `family` comparisons, or the reason for none."""
        if metric not in self.draws:
            reason = metric.why_not(self.predictions) or _("the function fails on these rows")
            return Interval(value=None, reason=reason)
        if (metric, family) not in self._intervals:
            interval = interval_of(self.draws[metric], family)
            if self._widen:
                interval = self._widen(interval, metric, self._tail / family)
            self._intervals[metric, family] = interval
        return self._intervals[metric, family]


def _draws_of(
    predictions: Predictions, bootstrap: Bootstrap, metrics: Sequence[Definition], is_part: bool
) -> dict[Definition, Draws]:
    """Returns the draws of each metric for one set of predictions."""
    prepared = {metric: metric.formula(predictions, bootstrap.design.weight) for metric in metrics}
    if is_part:
        prepared = {metric: statistic for metric, statistic in prepared.items() if _can_run(statistic)}
    return dict(zip(prepared, bootstrap.run([*prepared.values()]), strict=True))


def _can_run(statistic: Statistic) -> bool:
    """Returns whether the statistic can be computed, which a user's function may refuse."""
    try:
        _value = statistic.value
    except InputError:
        return False
    return True


@dataclass(frozen=True, eq=False)
class MainMetric:
    """The reviewed model and the one metric by which its rows, slices and periods are judged."""

    scored: ScoredModel
    metric: Definition

    @classmethod
    def of(cls, scored: ScoredModel) -> "MainMetric | None":
        """Returns the first metric that is defined, preferring one with a better side; None if none is."""
        defined = [metric for metric in scored.metrics if scored.interval(metric).value is not None]
        if scored.bootstrap.design.exposure is not None:  # periods differ in the exposure of their rows
            defined.sort(key=lambda metric: metric.depends_on_row_size)
        usable = [metric for metric in defined if metric.better] or defined
        return cls(scored, usable[0]) if usable else None

    @property
    def draws(self) -> Draws:
        return self.scored.draws[self.metric]

    def on_rows(self, members: Ints, bootstrap: Bootstrap, family: int) -> Interval:
        """Returns the metric on some of the rows, under their own bootstrap."""
        return self.scored.part(members, bootstrap, [self.metric]).interval(self.metric, family)

    @cached_property
    def changes(self) -> Floats | None:
        """How the metric moves without each row; NaN for a row that it cannot do without."""
        return leave_one_out(self.draws.statistic)


def score_of(metric: Definition, predictions: Predictions, weight: Floats | None) -> float:
    """Returns the metric's value, or NaN where it is undefined or a user's function refuses these rows."""
    try:
        value = metric.value(predictions, weight)
    except InputError:
        return np.nan
    return np.nan if value is None else value


def estimates_of(
    model: str,
    scored: ScoredModel,
    metrics: Sequence[Definition],
    *,
    within: Slice | None = None,
    with_histograms: bool = False,
) -> list[Estimate]:
    """Returns an estimate for each metric. One that the model cannot give has a reason and no value."""
    return [
        Estimate(
            **dict(scored.interval(metric)),
            model=model,
            metric=metric.name,
            slice=within,
            n=scored.bootstrap.design.count(),
            histogram=histogram_of(scored.draws[metric])
            if with_histograms and metric in scored.draws
            else None,
        )
        for metric in metrics
    ]


def value_without(main: MainMetric, rows: Ints, left: Floats | float = 0.0) -> float | None:
    """Returns the metric when only the share `left` of each of these rows is kept. Nothing is sorted anew."""
    statistic = main.draws.statistic
    kept = np.ones((1, statistic.rows))
    kept[0, rows] = left
    if isinstance(statistic, Custom):
        value = float(statistic.on_counts(kept)[0])
    else:
        value = float(statistic.exact(kept * statistic.row_weights)[0])
    return shown(value, main.draws) if math.isfinite(value) else None


def random_halves(bootstrap: Bootstrap) -> Ints:
    """Returns 0 or 1 for each row, at random. Rows that are resampled together are on one side."""
    stream = 5  # keeps these draws apart from other uses of the seed
    shuffled = np.random.default_rng([bootstrap.plan.seed, stream]).permutation(bootstrap.groups)
    return shuffled[bootstrap.group_of_row] % 2

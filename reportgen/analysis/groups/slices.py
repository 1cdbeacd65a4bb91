"""Does the model do worse for some group of rows?"""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from reportgen.analysis.groups.dependence import centred, row_values
from reportgen.analysis.groups.pooling import Pooling, smallest_group
from reportgen.analysis.predictions.influence import value_without
from reportgen.analysis.predictions.performance import estimates_of
from reportgen.analysis.scoring import MainMetric, ScoredModel, bootstrap_for_stretch
from reportgen.inputs.dataset import Rows
from reportgen.metrics.definition import Definition
from reportgen.metrics.predictions import Predictions
from reportgen.result.base import Interval
from reportgen.result.performance import Estimate, Slice, SliceColumn, SliceGap
from reportgen.stats.arrays import Floats, Ints
from reportgen.stats.intervals.compare import independent_difference, outcome_of, recovered_margins
from reportgen.stats.resampling.bootstrap import Bootstrap
from reportgen.stats.resampling.design import FEWEST_BLOCKS
from reportgen.stats.resampling.statistic import ratio

# Beyond either limit, only the reviewed model is sliced.
_MOST_MODEL_SLICES = 100
_MOST_ROWS_SCORED = 3_000_000

_LARGE_REST = 2000
_SMALL_SHARE = 0.25


def slices_of(
    rows: Rows,
    poolings: Sequence[Pooling],
    reviewed: str,
    metrics: Sequence[Definition],
    bootstrap: Bootstrap,
    main: MainMetric | None,
) -> tuple[list[Estimate], list[SliceGap]]:
    """Every metric on every slice that is shown, and each slice's gap to the rest in the main metric."""
    slices = [
        (Slice(column=pooling.column, value=label), members)
        for pooling in poolings
        for label, members in pooling.shown()
    ]
    if not slices or not rows.predictions:
        return [], []
    models = sorted(rows.predictions, key=lambda name: name != reviewed)
    passes = len(models) * len(rows.by)
    if len(models) * len(slices) > _MOST_MODEL_SLICES or passes * len(rows) > _MOST_ROWS_SCORED:
        models = models[:1]
    most = len(rows) - smallest_group(len(rows))  # the other rows are a group too
    family = sum(len(members) <= most for _, members in slices)
    rest = _Rest(rows, main, family) if main else None

    estimates, gaps = list[Estimate](), list[SliceGap]()
    for within, members in slices:
        resamples = _bootstrap_within(rows, members, rows.predictions[models[0]], bootstrap)
        for model in models:
            card = ScoredModel(rows.predictions[model].take(members), resamples, metrics, is_part=True)
            estimates += estimates_of(model, card, card.metrics, within=within)
            if rest and model == reviewed and len(members) <= most:
                gaps.append(rest.gap(within, members, card))
    return estimates, gaps


def slice_column(
    pooling: Pooling, rows: Rows, model: str, card: ScoredModel, required: Sequence[Definition]
) -> SliceColumn:
    """With the `required` metrics on each value that has no slice of its own."""
    estimates = []
    for label, members in pooling.not_shown() if required else ():
        resamples = _bootstrap_within(rows, members, card.predictions, card.bootstrap)
        own = ScoredModel(card.predictions.take(members), resamples, required, is_part=True)
        estimates += estimates_of(model, own, own.metrics, within=Slice(column=pooling.column, value=label))
    return pooling.summary().model_copy(update={"estimates": estimates})


def _bootstrap_within(rows: Rows, members: Ints, predictions: Predictions, whole: Bootstrap) -> Bootstrap:
    design = whole.design.take(members)
    if design.unit == "time blocks" and design.units < FEWEST_BLOCKS:  # a slice such as one month
        return bootstrap_for_stretch(rows, members, predictions, whole.plan)
    return Bootstrap(design, whole.plan)


class _Rest:
    """The rows outside a slice."""

    def __init__(self, rows: Rows, main: MainMetric, family: int) -> None:
        self.rows, self.main, self.family = rows, main, family
        self.design = main.card.bootstrap.design

    def gap(self, within: Slice, members: Ints, card: ScoredModel) -> SliceGap:
        metric = self.main.metric
        inside = card.interval(metric, self.family)
        outside = self._like_the_whole(members) or self._scored_afresh(members)
        gap = _difference(inside, outside, self._correlation(members))
        return SliceGap(
            **dict(gap),
            metric=metric.name,
            slice=within,
            n=self.design.count(members),
            family=self.family,
            outcome=outcome_of(gap, metric.better) if gap.ends else None,
            inside=inside.value,
            outside=outside.value,
        )

    def _others(self, members: Ints) -> Ints:
        return np.delete(np.arange(self.design.rows), members)

    def _scored_afresh(self, members: Ints) -> Interval:
        others, whole = self._others(members), self.main.card
        bootstrap = _bootstrap_within(self.rows, others, whole.predictions, whole.bootstrap)
        return self.main.on_rows(others, bootstrap, self.family)

    @cached_property
    def _values(self) -> Floats | None:
        return row_values(self.main)

    @cached_property
    def _variance_shares(self) -> Floats | None:
        if self._values is None or not (pull := centred(self._values, self.design.weight)).any():
            return None
        return np.asarray(pull**2 / (pull @ pull))

    def _like_the_whole(self, members: Ints) -> Interval | None:
        """Beside a small slice, the rest's margins are the whole's, lengthened for the rows that it lacks.

        Its value is still exact. This saves sorting and resampling nearly all the rows for each slice.
        """
        rows, whole = self.design.rows, self.main.card.interval(self.main.metric, self.family)
        if (
            rows - len(members) < _LARGE_REST
            or self.design.times is not None
            or self._variance_shares is None
        ):
            return None
        share = max(len(members) / rows, self._variance_shares[members].sum())
        if share > _SMALL_SHARE or whole.value is None or whole.ends is None:
            return None
        value = value_without(self.main, members)
        if value is None:
            return None
        return whole.stretched(1 / math.sqrt(1 - share)).moved(value - whole.value)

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

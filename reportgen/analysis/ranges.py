"""Do predicted quantiles and ranges hold as many of the true values as they promise?"""

from dataclasses import replace

import numpy as np

from reportgen.analysis.shared.context import Context
from reportgen.analysis.shared.histograms import equal_count_bins
from reportgen.analysis.shared.scoring import ScoredModel, bootstrap_within, rows_of_each
from reportgen.metrics.confusion import ACCURACY
from reportgen.metrics.marks import as_answers
from reportgen.metrics.predictions import Predictions
from reportgen.metrics.quantiles import central_ranges, holds, main_range, promised, width_between
from reportgen.result.base import Interval
from reportgen.result.ranges import Held, Ranges, RangesPart
from reportgen.result.scores import Slice
from reportgen.stats.arrays import Bools, Floats, Ints
from reportgen.stats.resampling.bootstrap import Bootstrap

_SIZES = ("smallest", "middle", "largest")


def applies(context: Context) -> bool:
    """Returns whether the model predicts quantiles."""
    return context.is_scored and context.task.form_field == "levels"


def measure(context: Context) -> RangesPart:
    """Returns the share of true values below each quantile and inside each central range."""
    model, bootstrap = context.predictions, context.bootstrap
    levels, values = model.form, model.parts["values"]
    pairs = central_ranges(levels)
    is_inner = [0 < level < 1 for level in levels]  # the 0 and 1 quantiles may rightly be infinite
    ranges = Ranges(
        quantiles=[_held(model, bootstrap, None, place, len(levels)) for place in range(len(levels))],
        ranges=[_held(model, bootstrap, low, high, len(pairs)) for low, high in pairs],
        parts=_held_in_parts(context),
        crossing=_share(_do_cross(values), bootstrap).interval(ACCURACY),
        unbounded=_share(np.isinf(values[:, is_inner]).sum(axis=1) > 0, bootstrap).interval(ACCURACY),
    )
    return RangesPart(ranges=ranges)


def _held_in_parts(context: Context) -> list[Held]:
    """Returns what the widest range holds in each third of the predictions by size, and in each slice."""
    model = context.predictions
    third = equal_count_bins(np.asarray(model.pred), len(_SIZES), context.rows.times)
    by_size = {}
    if third.max() == len(_SIZES) - 1:
        by_size = dict(zip(_SIZES, rows_of_each(third, len(_SIZES)), strict=True))
    slices = [(pooling, label, members) for pooling in context.poolings for label, members in pooling.shown()]

    def held_in(members: Ints, *, is_a_cluster: bool = False) -> Held:
        bootstrap = bootstrap_within(
            context.rows, members, model, context.bootstrap, is_a_cluster=is_a_cluster
        )
        low, high = main_range(model.form)
        return _held(model.take(members), bootstrap, low, high, family=len(by_size) + len(slices))

    parts = [held_in(members).model_copy(update={"size": size}) for size, members in by_size.items()]
    for pooling, label, members in slices:
        held = held_in(members, is_a_cluster=pooling.are_clusters)
        parts.append(held.model_copy(update={"slice": Slice(column=pooling.column, value=label)}))
    return parts


def _share(hit: Bools, bootstrap: Bootstrap) -> ScoredModel:
    """Returns the share of hits as a scored accuracy, which gives it an interval under the bootstrap."""
    return ScoredModel(as_answers(hit), bootstrap, [ACCURACY])


def _held(model: Predictions, bootstrap: Bootstrap, low: int | None, high: int, family: int) -> Held:
    """Returns the share of truths between two quantiles, given by position; without `low`, below one."""
    scored = _share(holds(model, low, high), bootstrap)
    below: Interval | None = None
    width: Interval | None = None
    if low is None:
        below = _share(model.truth < model.parts["values"][:, high], bootstrap).interval(ACCURACY, family)
    else:
        metric = width_between(low, high)
        width = ScoredModel(model, bootstrap, [metric]).interval(metric)
    return Held(
        **dict(scored.interval(ACCURACY)),
        levels=[model.form[place] for place in (low, high) if place is not None],
        promised=promised(model.form, low, high),
        n=bootstrap.design.count(),
        adjusted=scored.interval(ACCURACY, family).ends,
        strictly_below=below,
        width=width,
        when_sorted=_held_when_sorted(model, bootstrap, low, high),
    )


def _held_when_sorted(
    model: Predictions, bootstrap: Bootstrap, low: int | None, high: int
) -> Interval | None:
    """Returns what the range would hold with each row's quantiles sorted, or None if that changes nothing.

    Sorting is the rearrangement of Chernozhukov, Fernández-Val and Galichon (2010).
    """
    values = model.parts["values"]
    if low is None or not _do_cross(values).any():
        return None
    inside = holds(replace(model, parts={"values": np.sort(values, axis=1)}), low, high)
    return None if (inside == holds(model, low, high)).all() else _share(inside, bootstrap).interval(ACCURACY)


def _do_cross(values: Floats) -> Bools:
    """Returns the rows in which a higher quantile lies below a lower one."""
    return np.asarray((values[:, 1:] < values[:, :-1]).any(axis=1))

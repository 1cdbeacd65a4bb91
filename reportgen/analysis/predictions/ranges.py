"""Do predicted quantiles and ranges hold as many of the true values as they promise?"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from reportgen.analysis.groups.pooling import Pooling
from reportgen.analysis.histograms import equal_count_bins
from reportgen.analysis.scoring import ScoredModel, bootstrap_within, rows_of_each
from reportgen.inputs.dataset import Rows
from reportgen.metrics.confusion import ACCURACY
from reportgen.metrics.marks import as_answers
from reportgen.metrics.predictions import Predictions
from reportgen.metrics.quantiles import central_ranges, holds, main_range, promised, width_between
from reportgen.result.base import Interval
from reportgen.result.ranges import Held, Ranges
from reportgen.result.scores import Slice
from reportgen.stats.arrays import Bools, Floats
from reportgen.stats.resampling.bootstrap import Bootstrap

_SIZES = ("smallest", "middle", "largest")


def ranges_of(rows: Rows, model: Predictions, bootstrap: Bootstrap, poolings: Sequence[Pooling]) -> Ranges:
    levels, values = model.form, model.parts["values"]
    pairs, thirds = central_ranges(levels), equal_count_bins(np.asarray(model.pred), len(_SIZES))
    parts: list[tuple[dict[str, Any], Any, bool]] = [
        ({"size": size}, members, False)
        for size, members in zip(_SIZES, rows_of_each(thirds, len(_SIZES)), strict=True)
        if thirds.max() == len(_SIZES) - 1
    ]
    parts += [
        ({"slice": Slice(column=pooling.column, value=label)}, members, pooling.are_clusters)
        for pooling in poolings
        for label, members in pooling.shown()
    ]
    is_inner = [0 < level < 1 for level in levels]  # the 0 and 1 quantiles may rightly be infinite
    return Ranges(
        quantiles=[_held(model, bootstrap, None, place, len(levels)) for place in range(len(levels))],
        ranges=[_held(model, bootstrap, *pair, len(pairs)) for pair in pairs],
        parts=[
            _held(
                model.take(members),
                bootstrap_within(rows, members, model, bootstrap, is_a_cluster=is_a_cluster),
                *main_range(levels),
                len(parts),
            ).model_copy(update=where)
            for where, members, is_a_cluster in parts
        ],
        crossing=_share(_do_cross(values), bootstrap).interval(ACCURACY),
        unbounded=_share(np.isinf(values[:, is_inner]).sum(axis=1) > 0, bootstrap).interval(ACCURACY),
    )


def _share(hit: Bools, bootstrap: Bootstrap) -> ScoredModel:
    return ScoredModel(as_answers(hit), bootstrap, [ACCURACY])


def _held(model: Predictions, bootstrap: Bootstrap, low: int | None, high: int, family: int) -> Held:
    card = _share(holds(model, low, high), bootstrap)
    below: Interval | None = None
    width: Interval | None = None
    if low is None:
        below = _share(model.truth < model.parts["values"][:, high], bootstrap).interval(ACCURACY, family)
    else:
        metric = width_between(low, high)
        width = ScoredModel(model, bootstrap, [metric]).interval(metric)
    return Held(
        **dict(card.interval(ACCURACY)),
        levels=[model.form[place] for place in (low, high) if place is not None],
        promised=promised(model.form, low, high),
        n=bootstrap.design.count(),
        adjusted=card.interval(ACCURACY, family).ends,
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

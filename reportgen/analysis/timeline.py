"""Has performance changed over the time that the rows span?"""

import math

import numpy as np

from reportgen.analysis.shared.context import Context
from reportgen.analysis.shared.histograms import joined_with_neighbours
from reportgen.analysis.shared.pooling import smallest_group
from reportgen.analysis.shared.scoring import bootstrap_for_stretch
from reportgen.result.base import Interval
from reportgen.result.timeline import Period, Timeline, TimelinePart
from reportgen.stats.arrays import Floats, Ints
from reportgen.stats.intervals.compare import independent_difference, outcome_of

_MOST_PERIODS = 12
_FEWEST_ROWS_PER_PERIOD = 100
"""The rows are cut into as many periods of about equal size as these two allow, and at least two."""
_CUTS = (0.5, 0.8)  # a slow drift shows best between the halves, a recent break in the last fifth
_FEWEST_ROWS_FOR_LATE_CUT = 250


def applies(context: Context) -> bool:
    """Returns whether the rows have times, and some metric is defined on them."""
    return context.rows.time is not None and context.main_metric is not None


def measure(context: Context) -> TimelinePart:
    """Returns the main metric by period, and its clearest shift between earlier and later rows.

    There is no timeline without two distinct times that leave enough rows on each side.
    """
    rows, main = context.rows, context.main_metric
    assert rows.time is not None and main is not None
    order = np.argsort(rows.time, kind="stable")
    time = rows.time[order]
    # The rows may be cut only where a new time starts, and where that leaves enough on each side.
    starts = np.flatnonzero(time[1:] != time[:-1]) + 1
    starts = np.r_[0, starts[np.minimum(starts, len(rows) - starts) >= smallest_group(len(rows))]]
    if len(starts) < 2:
        return TimelinePart()

    def score(members: Ints, family: int = 1) -> Interval:
        """Returns the main metric on one stretch of time."""
        bootstrap = bootstrap_for_stretch(rows, members, context.predictions, context.plan)
        return main.on_rows(members, bootstrap, family)

    shares = _CUTS if len(rows) >= _FEWEST_ROWS_FOR_LATE_CUT else _CUTS[:1]
    cuts = _nearest(starts, np.array(shares), len(rows))
    later = {cut: score(order[cut:], len(cuts)) for cut in cuts}
    earlier = {cut: score(order[:cut], len(cuts)) for cut in cuts}
    shifts = {cut: independent_difference(later[cut], earlier[cut]) for cut in cuts}
    cut = max(cuts, key=lambda cut: _clarity(shifts[cut]))

    period_starts = _starts_of_periods(starts, len(rows))
    labelled_places = sorted({*period_starts, cut})
    labels = _labels(time[labelled_places], context.dataset.sampling.time_is_date)
    label = dict(zip(labelled_places, labels, strict=True))
    periods = [
        Period(**dict(score(members)), label=label[first], n=context.bootstrap.design.count(members))
        for first, members in zip(period_starts, np.split(order, period_starts[1:]), strict=True)
    ]
    timeline = Timeline(
        metric=main.metric.name,
        periods=periods,
        shift=shifts[cut],
        outcome=outcome_of(shifts[cut], main.metric.better) if shifts[cut].ends else None,
        later_from=label[cut],
        later=later[cut].value,
        earlier=earlier[cut].value,
        family=len(cuts),
    )
    return TimelinePart(timeline=timeline)


def _starts_of_periods(starts: Ints, rows: int) -> list[int]:
    """Returns where each period starts among the rows in time order. `starts` says where each time does."""
    count = min(max(rows // _FEWEST_ROWS_PER_PERIOD, 2), _MOST_PERIODS)
    firsts = starts.tolist()
    if len(starts) > count:
        firsts = [0, *_nearest(starts, np.arange(1, count) / count, rows)]
    period = joined_with_neighbours(np.diff(firsts, append=rows))
    return [firsts[place] for place in np.unique(period, return_index=True)[1]]


def _nearest(starts: Ints, shares: Floats, rows: int) -> list[int]:
    """Returns, for each share of the rows, the nearest place where a new time starts."""
    return sorted({int(starts[1 + np.abs(starts[1:] - share * rows).argmin()]) for share in shares})


def _clarity(shift: Interval) -> tuple[bool, float]:
    """Returns a key for choosing a cut: a reliable shift first, then its size over its margin toward zero."""
    if shift.value is None or shift.ends is None:
        return False, -1.0
    low, high = shift.ends
    is_reliable = shift.unreliable is None
    margin = abs((high if shift.value < 0 else low) - shift.value)
    if not margin:
        return is_reliable, math.inf if shift.value else 0.0
    return is_reliable, abs(shift.value) / margin


def _labels(times: Floats, is_date: bool) -> list[str]:
    """Returns the times as text, in the shortest form that tells them apart."""
    if is_date:
        moments = np.round(times * 1000).astype(np.int64).astype("datetime64[ms]")
        forms = [
            [str(m).replace("T", " ") for m in moments.astype(f"datetime64[{unit}]")]
            for unit in ("D", "m", "s", "ms")
        ]
    else:
        forms = [[f"{time:.{digits}g}" for time in times] for digits in (10, 17)]
    return next((labels for labels in forms if len(set(labels)) == len(labels)), forms[-1])

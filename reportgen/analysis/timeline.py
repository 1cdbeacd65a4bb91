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
    rows_before = starts if rows.times is None else rows.times[order].cumsum()[starts - 1].astype(np.intp)
    is_allowed = np.minimum(rows_before, rows.cases - rows_before) >= smallest_group(rows.cases)
    starts, rows_before = np.r_[0, starts[is_allowed]], np.r_[0, rows_before[is_allowed]]
    if len(starts) < 2:
        return TimelinePart()

    def score(members: Ints, family: int = 1) -> Interval:
        """Returns the main metric on one stretch of time."""
        bootstrap = bootstrap_for_stretch(rows, members, context.predictions, context.plan)
        return main.on_rows(members, bootstrap, family)

    shares = _CUTS if rows.cases >= _FEWEST_ROWS_FOR_LATE_CUT else _CUTS[:1]
    cuts = starts[_nearest(rows_before, np.array(shares), rows.cases)].tolist()
    later = {cut: score(order[cut:], len(cuts)) for cut in cuts}
    earlier = {cut: score(order[:cut], len(cuts)) for cut in cuts}
    shifts = {cut: independent_difference(later[cut], earlier[cut]) for cut in cuts}
    cut = max(cuts, key=lambda cut: _clarity(shifts[cut]))

    period_starts = starts[_starts_of_periods(rows_before, rows.cases)].tolist()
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


def _starts_of_periods(rows_before: Ints, rows: int) -> Ints:
    """Returns which of the times start a period, given the number of rows before each time."""
    count = min(max(rows // _FEWEST_ROWS_PER_PERIOD, 2), _MOST_PERIODS)
    firsts = np.arange(len(rows_before))
    if len(firsts) > count:
        firsts = np.r_[0, _nearest(rows_before, np.arange(1, count) / count, rows)]
    period = joined_with_neighbours(np.diff(rows_before[firsts], append=rows))
    return firsts[np.unique(period, return_index=True)[1]]


def _nearest(rows_before: Ints, shares: Floats, rows: int) -> Ints:
    """Returns which of the times, other than the first, start nearest to these shares of the rows."""
    return np.unique([1 + np.abs(rows_before[1:] - share * rows).argmin() for share in shares])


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

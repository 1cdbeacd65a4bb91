"""Has performance changed over the time that the rows span?"""

import math

import numpy as np

from reportgen.analysis.groups.pooling import smallest_group
from reportgen.analysis.histograms import joined_with_neighbours
from reportgen.analysis.scoring import MainMetric, bootstrap_for_stretch
from reportgen.inputs.dataset import Rows
from reportgen.result.base import Interval
from reportgen.result.timeline import Period, Timeline
from reportgen.stats.arrays import Floats, Ints
from reportgen.stats.intervals.compare import independent_difference, outcome_of

_MOST_PERIODS = 12
_FEWEST_ROWS_PER_PERIOD = 100
_CUTS = (0.5, 0.8)  # a slow drift shows best between the halves, a recent break in the last fifth
_FEWEST_ROWS_FOR_LATE_CUT = 250


def timeline_of(rows: Rows, main: MainMetric, time_is_date: bool) -> Timeline | None:
    """None without two distinct times that leave enough rows on each side."""
    if rows.time is None or not np.ptp(rows.time):
        return None
    order = np.argsort(rows.time, kind="stable")
    time = rows.time[order]
    starts = np.flatnonzero(time[1:] != time[:-1]) + 1
    starts = np.r_[0, starts[np.minimum(starts, len(rows) - starts) >= smallest_group(len(rows))]]
    if len(starts) < 2:
        return None

    def score(first: int, stop: int, family: int = 1) -> Interval:
        members, whole = order[first:stop], main.card
        bootstrap = bootstrap_for_stretch(rows, members, whole.predictions, whole.bootstrap.plan)
        return main.on_rows(members, bootstrap, family)

    count = min(max(len(rows) // _FEWEST_ROWS_PER_PERIOD, 2), _MOST_PERIODS)
    firsts = (
        starts.tolist()
        if len(starts) <= count
        else [0, *_nearest(starts, np.arange(1, count) / count, len(rows))]
    )
    joined = joined_with_neighbours(np.diff(firsts, append=len(rows)))
    firsts = [firsts[place] for place in np.unique(joined, return_index=True)[1]]
    cuts = _nearest(starts, np.array(_CUTS[: 1 + (len(rows) >= _FEWEST_ROWS_FOR_LATE_CUT)]), len(rows))
    sides = {cut: (score(cut, len(rows), len(cuts)), score(0, cut, len(cuts))) for cut in cuts}
    cut = max(cuts, key=lambda cut: _clarity(independent_difference(*sides[cut])))
    shift = independent_difference(*sides[cut])
    named = sorted({*firsts, cut})
    label = dict(zip(named, _labels(time[named], time_is_date), strict=True))
    return Timeline(
        metric=main.metric.name,
        periods=[
            Period(
                **dict(score(first, stop)),
                label=label[first],
                n=main.card.bootstrap.design.count(order[first:stop]),
            )
            for first, stop in zip(firsts, [*firsts[1:], len(rows)], strict=True)
        ],
        shift=shift,
        outcome=outcome_of(shift, main.metric.better) if shift.ends else None,
        later_from=label[cut],
        later=sides[cut][0].value,
        earlier=sides[cut][1].value,
        family=len(cuts),
    )


def _nearest(starts: Ints, shares: Floats, rows: int) -> list[int]:
    """For each share of the rows, the nearest place where a new time starts."""
    return sorted({int(starts[1 + np.abs(starts[1:] - share * rows).argmin()]) for share in shares})


def _clarity(shift: Interval) -> tuple[bool, float]:
    """Reliable first, then the shift in lengths of its margin toward zero."""
    if shift.value is None or shift.ends is None:
        return False, -1.0
    margin = abs(shift.ends[shift.value < 0] - shift.value)
    return shift.unreliable is None, abs(shift.value) / margin if margin else math.inf if shift.value else 0.0


def _labels(times: Floats, is_date: bool) -> list[str]:
    """In the shortest form that tells them apart."""
    if is_date:
        moments = np.round(times * 1000).astype(np.int64).astype("datetime64[ms]")
        forms = [
            [str(m).replace("T", " ") for m in moments.astype(f"datetime64[{unit}]")]
            for unit in ("D", "m", "s", "ms")
        ]
    else:
        forms = [[f"{time:.{digits}g}" for time in times] for digits in (10, 17)]
    return next((labels for labels in forms if len(set(labels)) == len(labels)), forms[-1])

"""Judges from the sample when an interval cannot be trusted, and says why."""

import numpy as np

from reportgen.result.data import FEWEST_UNITS, units_in_words
from reportgen.result.digits import percent
from reportgen.stats.arrays import Floats
from reportgen.stats.intervals.auto import PLENTY
from reportgen.stats.intervals.route import route_of
from reportgen.stats.intervals.unseen import largest_at
from reportgen.stats.resampling.bootstrap import Draws
from reportgen.stats.resampling.custom import Custom
from reportgen.wording import N_, _

_FEWEST_EFFECTIVE_UNITS = 3
_COMMONLY_UNDEFINED = 0.1
_SHARE_AT_AN_EXTREME, _FEWEST_STEPS = 0.015, 5
"""More than this share of replicates tied at an end is a doubt, if they rise in at least this many steps."""
_ENDS_OF_A_SHARE = (0, 1, 100)
"""No share or percentage lies beyond these, so replicates may rightly stop at them."""
# The share of the squared error that three rows seldom exceed while the interval still covers.
_ROWS = np.log([5, 20, 30, 200, 2000, 20000])
_ORDINARY_SHARE = (1.0, 0.67, 0.58, 0.37, 0.14, 0.1)
_LOPSIDED = {
    "rows": N_("one or two rows hold most of the weight"),
    "clusters": N_("one or two clusters hold most of the weight"),
    "time blocks": N_("one or two time blocks hold most of the weight"),
}


def doubt_about(draws: Draws, *, is_resampled: bool) -> str | None:
    """Returns the reason, for readers, to distrust this interval, or None if there is none.

    `is_resampled` says whether its ends were read from the replicates.
    """
    design, side = draws.bootstrap.design, draws.sides[0].statistic
    route, units = route_of(side), design.independent_units
    if units < FEWEST_UNITS and (
        design.codes is not None or route.rests_on_spread or isinstance(side, Custom)
    ):
        return _("it rests on only {units}", units=units_in_words(units, design.unit))
    if draws.bootstrap.effective_units < min(_FEWEST_EFFECTIVE_UNITS, units / 2):
        return _(_LOPSIDED[design.unit])
    if (
        doubt := route.doubt()
        or route.doubt_on(draws.bootstrap)
        or (design.follow_up.doubt() if design.follow_up else None)
    ):
        return doubt
    if is_resampled and draws.undefined_share > _COMMONLY_UNDEFINED:
        return _("it is undefined on {share} of the resamples", share=percent(draws.undefined_share))
    if any(map(_reaches_an_extreme, draws.sides)):
        return _("it reaches the most extreme of these {cases}, and others may lie beyond")
    for part in draws.sides:
        if part.informative_units < PLENTY and (doubt := route_of(part.statistic).doubt_when_thin()):
            return doubt
    return route_of(draws.statistic).why_it_may_flatter()


def _reaches_an_extreme(draws: Draws) -> bool:
    """Returns whether many resamples stop at the largest or smallest value, which the truth need not.

    That happens to a high quantile of few errors.
    """
    if not isinstance(draws.statistic, Custom) or draws.statistic.is_of_classes:
        return False
    ordered = draws.ordered
    if np.count_nonzero(np.diff(ordered) > draws.rounding) < _FEWEST_STEPS:
        return False  # a median of whole numbers is tied at both ends, far from any extreme
    ends = [end for end in ordered[[0, -1]] if end not in _ENDS_OF_A_SHARE]
    tied = [np.count_nonzero(np.abs(ordered - end) <= draws.rounding) for end in ends]
    return bool(max(tied, default=0) > max(_SHARE_AT_AN_EXTREME * len(ordered), 2))


def l_skewness(values: Floats) -> float:
    """Returns Hosking's (1990) L-skewness, from −1 to 1, of three or more values that are not all equal.

    Unlike the usual skewness, it is not made large by one far value in a symmetric tail.
    """
    ordered, below, count = np.sort(values - values.mean()), np.arange(len(values)), len(values)
    # The probability-weighted moments b₁ and b₂. Centring makes b₀ zero, which shortens the formula.
    b1 = np.mean(ordered * below / (count - 1))
    b2 = np.mean(ordered * below * (below - 1) / ((count - 1) * (count - 2)))
    return float(3 * (b2 - b1) / b1)


def share_of_three(losses: Floats, times: Floats | None) -> tuple[float, float]:
    """Returns the share that the three largest carry, and the most that is ordinary for squared errors."""
    rows, total = (len(losses), losses.sum()) if times is None else (times.sum(), losses @ times)
    ordinary = float(np.interp(np.log(rows), _ROWS, _ORDINARY_SHARE))
    if rows <= 3 or not total > 0:
        return 0.0, ordinary
    return float(largest_at(np.arange(3), losses, times).sum() / total), ordinary

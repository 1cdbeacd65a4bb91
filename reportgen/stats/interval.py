"""From a statistic's draws to its interval."""

import math

import numpy as np

from reportgen.result.base import Histogram, Interval, Range
from reportgen.stats.auto import auto
from reportgen.stats.bootstrap import Draws
from reportgen.stats.custom import Custom
from reportgen.stats.quantiles import FEWEST_REPLICATES, Ends, bca, critical, percentile
from reportgen.stats.reliability import doubt_about

_REPLICATES_IN_A_TAIL = 10


def interval_of(draws: Draws, family: int = 1) -> Interval:
    """With `family` > 1, one of that many intervals that all hold together (Bonferroni)."""
    bootstrap, statistic = draws.bootstrap, draws.statistic
    if not math.isfinite(draws.value):
        return Interval(value=None, reason=statistic.undefined)
    value = float(np.clip(draws.value, *statistic.bounds))
    if bootstrap.design.units < 2:
        return Interval(value=value, reason=f"an interval needs at least two {bootstrap.design.unit}")

    tail = (1 - bootstrap.plan.confidence) / 2 / family
    plain, corrected = percentile(draws, tail), bca(draws, tail)
    ends = {"auto": None, "bca": corrected, "percentile": plain}[bootstrap.plan.method]
    if not _has_width(ends, draws):
        ends = auto(draws, tail)
    is_resampled = ends is not None and ends.method.endswith(("bca", "percentile", "studentised"))
    readable = min(tail * family, _REPLICATES_IN_A_TAIL / bootstrap.plan.resamples)
    if is_resampled and tail < readable:
        # Too few replicates lie in so thin a tail: read a thicker one and scale it as a normal would.
        thicker = {"auto": auto, "bca": bca, "percentile": percentile}[bootstrap.plan.method](draws, readable)
        ends = thicker.stretched(value, critical(tail) / critical(readable)) if thicker else ends

    beside = Interval(
        value=value,
        percentile=_within_bounds(plain, draws),
        bca=_within_bounds(corrected, draws),
        shortcut=_shortcut(draws),
        undefined_share=draws.undefined_share,
    )
    found = _within_bounds(ends, draws) if _has_width(ends, draws) else None
    if ends is None or found is None:
        return beside.model_copy(update={"reason": _why_no_interval(draws)})
    is_approximate = beside.shortcut is not None and is_resampled
    return beside.model_copy(
        update={
            "low": min(found[0], value),
            "high": max(found[1], value),
            "method": ends.method + (" (grouped)" if is_approximate else ""),
            "monte_carlo_error": math.hypot(ends.noise, _grouping_noise(draws, found) * is_approximate),
            "unreliable": doubt_about(draws, is_resampled=is_resampled),
        }
    )


def _has_width(ends: Ends | None, draws: Draws) -> bool:
    return ends is not None and draws.rounding < ends.high - ends.low < math.inf


def _within_bounds(ends: Ends | None, draws: Draws) -> Range | None:
    if ends is None:
        return None
    lowest, highest = draws.statistic.bounds
    return min(max(ends.low, lowest), highest), min(max(ends.high, lowest), highest)


def _shortcut(draws: Draws) -> str | None:
    bootstrap, side = draws.bootstrap, draws.sides[0].statistic
    if not bootstrap.takes_shortcut or isinstance(side, Custom):
        return None
    linearised = ", linearised" if side.is_linearised else ""
    return f"{bootstrap.groups:,} random groups of {bootstrap.design.unit}{linearised}"


def _grouping_noise(draws: Draws, ends: Range) -> float:
    """Another seed forms other groups, whose variance differs a little."""
    groups, units = draws.bootstrap.groups, draws.bootstrap.design.units
    return (ends[1] - ends[0]) / 2 * math.sqrt((1 - groups / units) / (2 * groups))


def _why_no_interval(draws: Draws) -> str:
    ordered = draws.ordered
    if len(ordered) < len(draws.replicates) / 2:
        return "it is undefined on most resamples"
    if ordered[-1] - ordered[0] <= 100 * draws.rounding:
        return "every resample gives the same value, so these rows cannot show how it varies"
    return "it rests on the most extreme rows, and resampling cannot go beyond them"


def histogram_of(draws: Draws, bins: int = 30) -> Histogram | None:
    """Of the replicates. A metric with few distinct values gets whole numbers of them in each bin."""
    ordered = draws.ordered
    if len(ordered) < FEWEST_REPLICATES or ordered[-1] - ordered[0] <= 100 * draws.rounding:
        return None
    low, high = ordered[0], ordered[-1]
    gaps = np.diff(ordered)
    gaps = gaps[gaps > 1e-9 * (high - low)]
    lattice = gaps.min()
    width = (high - low) / bins
    if np.median(gaps) < 1.001 * lattice:
        width, low = lattice * math.ceil(width / lattice), low - lattice / 2
    edges = low + width * np.arange(math.floor((high - low) / width * (1 + 1e-9)) + 2)
    return Histogram(edges=edges.tolist(), counts=np.histogram(ordered, edges)[0].tolist())

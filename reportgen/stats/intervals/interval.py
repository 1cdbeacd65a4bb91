"""Makes a statistic's interval from its bootstrap draws, and the p-value and histogram that go with it."""

import math

import numpy as np
from scipy.special import ndtr

from reportgen.result.base import Histogram, Interval, Range
from reportgen.result.data import units_in_words
from reportgen.stats.intervals.auto import auto
from reportgen.stats.intervals.dependence import between_units
from reportgen.stats.intervals.flawless import with_imagined_misses
from reportgen.stats.intervals.quantiles import FEWEST_REPLICATES, Ends, bca, critical, percentile
from reportgen.stats.intervals.reliability import doubt_about
from reportgen.stats.intervals.rounding import rounded, without_row_values
from reportgen.stats.intervals.route import route_of
from reportgen.stats.intervals.runs import Variances, ends_of_runs, has_runs, single_runs
from reportgen.stats.resampling.bootstrap import Draws
from reportgen.stats.resampling.custom import Custom
from reportgen.stats.resampling.infinite import Infinite
from reportgen.wording import _

_ROUTES = {"auto": auto, "bca": bca, "percentile": percentile}
_REPLICATES_IN_A_TAIL = 10
"""A tail that holds fewer replicates is too thin to read an end from."""


def interval_of(draws: Draws, family: int = 1) -> Interval:
    """Returns the interval as a report may hold it, with no figure that is a single row's own value.

    With `family` > 1, it is one of that many intervals that all hold together (Bonferroni).
    """
    return without_row_values(unrounded_interval_of(draws, family), draws)


def unrounded_interval_of(draws: Draws, family: int = 1) -> Interval:
    """Returns the interval in full, for a caller who holds the rows anyway."""
    bootstrap, statistic = draws.bootstrap, draws.statistic
    if not math.isfinite(draws.value):
        return Interval(
            value=None, reason=_(statistic.undefined), is_infinite=isinstance(statistic, Infinite)
        )
    if bootstrap.design.follow_up and (reason := bootstrap.design.follow_up.why_unknown()):
        return Interval(value=None, reason=reason)
    value = float(np.clip(draws.value, *statistic.bounds))
    if bootstrap.design.independent_units < 2:
        return Interval(
            value=value,
            reason=_("an interval needs at least {units}", units=units_in_words(2, bootstrap.design.unit)),
        )
    if all(route_of(side.statistic).is_constant_by_construction() for side in draws.sides):
        # Twelve figures, so that the error of subtracting decimals does not put 20 above a bound of 20.
        value = float(f"{value:.12g}") if abs(value) > 1000 * draws.rounding else 0.0
        return Interval(value=value, low=value, high=value, method="constant", monte_carlo_error=0)

    tail = (1 - bootstrap.plan.confidence) / 2 / family
    without_ends = Interval(
        value=value,
        percentile=_within_bounds(percentile(draws, tail), draws),
        bca=_within_bounds(bca(draws, tail), draws),
        shortcut=_shortcut(draws),
        undefined_share=draws.undefined_share,
    )
    ends = _ends_at(draws, tail, family)
    bounded = _within_bounds(ends, draws)
    if ends is None or bounded is None:
        return without_ends.model_copy(update={"reason": _why_no_interval(draws, tail)})
    is_approximate = without_ends.shortcut is not None and ends.is_resampled
    suffix = " (grouped)" if bootstrap.is_grouped else " (linearised)"
    grouping_noise = _grouping_noise(draws, bounded) if is_approximate else 0.0
    return without_ends.model_copy(
        update={
            "low": min(bounded[0], value),
            "high": max(bounded[1], value),
            "method": ends.method + (suffix if is_approximate else ""),
            "allowance": ends.allowance,
            "allowance_shares": _allowance_shares(ends, bounded, value),
            "mean_loss": ends.mean_loss,
            "monte_carlo_error": math.hypot(ends.noise, grouping_noise),
            "unreliable": _doubt(draws, is_resampled=ends.is_resampled),
            "fixed_share": _fixed_share(draws, bounded, tail),
        }
    )


def _doubt(draws: Draws, *, is_resampled: bool) -> str | None:
    """Returns the reason to distrust the interval. For a mean over runs, half of them must give one."""
    doubts = [doubt_about(single, is_resampled=is_resampled) for single in single_runs(draws)]
    given = [doubt for doubt in doubts if doubt]
    return given[0] if 2 * len(given) >= len(doubts) else None


def _fixed_share(draws: Draws, ends: Range, tail: float) -> float | None:
    """Returns the share of the squared margin that more rows alone would leave, if there is any such."""
    margin = (ends[1] - ends[0]) / 2
    if not has_runs(draws) or not margin:
        return route_of(draws.sides[0].statistic).fixed_share()
    # Squaring the margin would overflow for a ratio whose divisor is nearly zero.
    return min(Variances.of(draws).left_with_endless_rows(tail) / margin / margin, 1.0)


def p_value_of(draws: Draws, interval: Interval, family: int = 1) -> float | None:
    """Returns the p-value for a true value of zero: 1 − the confidence at which the interval reaches it.

    It is adjusted for `family` comparisons, and is significant exactly when `interval` leaves out zero.
    """
    if interval.value is None or interval.ends is None:
        return None
    value, alpha = interval.value, 1 - draws.bootstrap.plan.confidence
    z = critical_z = critical(alpha / 2 / family)

    def z_to_zero(ends: Range, z: float) -> float:
        """Returns the z at which these ends, made for `z`, would just reach zero."""
        end_facing_zero = ends[1] if value < 0 else ends[0]
        margin = abs(end_facing_zero - value)
        if not margin:
            return math.inf if value else 0.0
        return z * abs(value) / margin

    z = z_to_zero(interval.ends, z)
    # Margins are nearly in proportion to z. Those from a formula are cheap to ask for again.
    refinements = 2 if interval.monte_carlo_error == 0 and 0.5 < z < 6 else 0
    for _step in range(refinements):
        if ends := _ends_at(draws, float(ndtr(-z)), 1):
            z = min(z_to_zero((ends.low, ends.high), z), 8)
    # Keep z on the side of the critical value that agrees with the interval.
    is_clear = not interval.ends[0] <= 0 <= interval.ends[1]
    z = max(z, critical_z + 1e-6) if is_clear else min(z, critical_z - 1e-6)
    return min(1.0, 2 * family * float(ndtr(-z)))


def _ends_at(draws: Draws, tail: float, family: int) -> Ends | None:
    """Returns the ends with this probability beyond each, widened for what the units share."""
    if has_runs(draws):
        singles = [(single, _ends_at(single, tail, family)) for single in single_runs(draws)]
        known = [(single, ends) for single, ends in singles if ends]
        return ends_of_runs(draws, known, tail) if known else None
    ends = _chosen(draws, tail, family)
    if ends and (shared := between_units(draws, tail)) > 1:
        return ends.stretched(float(np.clip(draws.value, *draws.statistic.bounds)), math.sqrt(shared))
    return ends


def _chosen(draws: Draws, tail: float, family: int) -> Ends | None:
    """Returns the ends by the method asked for, or by `auto` where that one collapses to a point."""
    if isinstance(draws.sides[0].statistic, Custom) and all(map(_is_constant, draws.sides)):
        return with_imagined_misses(draws, tail)
    if _is_an_extreme(draws):
        return None
    for route in dict.fromkeys([_ROUTES[draws.bootstrap.plan.method], auto]):
        ends = route(draws, tail)
        if ends is None or not _is_honest(ends, draws):
            continue
        resamples = draws.bootstrap.plan_for(draws.sides[0].statistic).resamples
        readable = min(tail * family, _REPLICATES_IN_A_TAIL / resamples)
        if ends.is_resampled and tail < readable and (thicker := route(draws, readable)):
            # Too few replicates lie in so thin a tail: read a thicker one, and scale it as a normal would.
            return ends.holding(thicker.stretched(draws.value, critical(tail) / critical(readable)))
        return ends
    return Ends(0.0, 0.0, "identical") if _are_identical(draws) else None


def _is_honest(ends: Ends, draws: Draws) -> bool:
    """Returns whether the ends are finite and apart. A point counts only if many ties pin a median."""
    if not math.isfinite(ends.high - ends.low):
        return False
    if ends.high - ends.low > draws.rounding:
        return True
    return not ends.is_resampled and route_of(draws.statistic).is_pinned(draws.rounding)


def _is_constant(draws: Draws) -> bool:
    """Returns whether every resample gives the same value, but for rounding error."""
    return len(draws.ordered) > 0 and draws.ordered[-1] - draws.ordered[0] <= 100 * draws.rounding


def _are_identical(draws: Draws) -> bool:
    """Returns whether this is the difference of two models that vary, yet agree on every resample."""
    agree = abs(draws.value) <= draws.rounding and _is_constant(draws)
    return draws.parts is not None and agree and not _is_constant(draws.parts[0])


def _is_an_extreme(draws: Draws) -> bool:
    """Returns whether no resample gets past the estimate, as with a minimum, though the truth may."""
    ordered = draws.ordered
    if not isinstance(draws.statistic, Custom) or len(ordered) < FEWEST_REPLICATES:
        return False
    return bool(ordered[0] >= draws.value - draws.rounding or ordered[-1] <= draws.value + draws.rounding)


def _within_bounds(ends: Ends | None, draws: Draws) -> Range | None:
    """Returns the ends, cut to the values that the statistic can take."""
    if ends is None:
        return None
    lowest, highest = draws.statistic.bounds
    return min(max(ends.low, lowest), highest), min(max(ends.high, lowest), highest)


def _allowance_shares(ends: Ends, bounded: Range, value: float) -> Range | None:
    """Returns the share of each margin that allows for what the sample may lack, or None if none does.

    Shares stay true when the interval is later moved or stretched, as a second pair of ends would not.
    """
    if ends.before_allowance is None:
        return None
    of_lower, of_upper = (
        min(max(0.0, (end - before) / (end - value)), 1.0) if end != value else 0.0
        for end, before in zip(bounded, ends.before_allowance, strict=True)
    )
    return of_lower, of_upper


def _shortcut(draws: Draws) -> str | None:
    """Returns the words for the approximation that stood in for a full bootstrap, or None if none did."""
    if not draws.is_shortcut:
        return None
    design, shortcuts = draws.bootstrap.design, []
    if draws.bootstrap.is_grouped:
        units = units_in_words(design.independent_units, design.unit)
        shortcuts.append(_("{n:,} random groups of the {units}", n=len(draws.influence), units=units))
    if draws.sides[0].statistic.is_linearised:
        shortcuts.append(_("linearised"))
    return ", ".join(shortcuts)


def _grouping_noise(draws: Draws, ends: Range) -> float:
    """Returns the standard error of an end that comes from forming the groups at random.

    A standard deviation measured on g groups has a relative error of 1 / √(2g). That vanishes as the groups
    become single units.
    """
    groups, units = len(draws.influence), draws.bootstrap.design.independent_units
    return (ends[1] - ends[0]) / 2 * math.sqrt(max(1 - groups / units, 0) / (2 * groups))


def _why_no_interval(draws: Draws, tail: float) -> str:
    """Returns the reason, for readers, why no method gave an interval."""
    if draws.undefined_share > 0.5 or len(draws.ordered) < FEWEST_REPLICATES:
        return _("it is undefined on most resamples")
    if _is_constant(draws):
        return _("every resample gives the same value, so these rows cannot show how it varies")
    if _is_an_extreme(draws) or ((ends := auto(draws, tail)) and math.isinf(ends.high)):
        return _("it rests on the most extreme rows, and resampling cannot go beyond them")
    return _("nearly every resample gives the same value, so these rows cannot show how it varies")


def histogram_of(draws: Draws, bins: int = 30) -> Histogram | None:
    """Returns a histogram of the replicates, or None if they are too few or all the same.

    Where a metric takes only evenly spaced values, each bin spans the same number of them.
    """
    ordered = draws.ordered
    if len(ordered) < FEWEST_REPLICATES or _is_constant(draws):
        return None
    low, high = ordered[0], ordered[-1]
    if any(map(draws.statistic.is_value_of_a_row, (low, high))):
        # The outer edges are rounded outward, so that they show no row's own value.
        edges = np.linspace(rounded(low, draws, math.floor), rounded(high, draws, math.ceil), bins + 1)
        counts, _edges = np.histogram(ordered.clip(edges[0], edges[-1]), edges)
        return Histogram(edges=edges.tolist(), counts=counts.tolist())
    gaps = np.diff(ordered)
    gaps = gaps[gaps > 1e-9 * (high - low)]  # smaller gaps are ties, but for rounding error
    spacing = gaps.min()
    width = (high - low) / bins
    is_evenly_spaced = np.median(gaps) < 1.001 * spacing
    if is_evenly_spaced:
        width, low = spacing * math.ceil(width / spacing), low - spacing / 2
    bins_needed = math.floor((high - low) / width * (1 + 1e-9)) + 1
    edges = low + width * np.arange(bins_needed + 1)
    return Histogram(edges=edges.tolist(), counts=np.histogram(ordered, edges)[0].tolist())

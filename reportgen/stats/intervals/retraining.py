"""Intervals for a recipe's expected score, and for the difference between two recipes."""

import math

import numpy as np
from scipy.special import ndtr

from reportgen.result.base import Interval
from reportgen.stats.arrays import Floats
from reportgen.stats.intervals.interval import interval_of
from reportgen.stats.intervals.quantiles import critical, student
from reportgen.stats.resampling.bootstrap import Bootstrap
from reportgen.stats.resampling.design import make_design
from reportgen.stats.resampling.plan import Plan
from reportgen.stats.resampling.statistic import ROW_WEIGHT, UNBOUNDED, Smooth, Tally, ratio
from reportgen.wording import _

METHOD = "corrected resampled t"
FEWEST_SPLITS = 5
_FEWEST_FOR_SPREAD = 10


def corrected_t(
    scores: Floats,
    test_to_train: float,
    tail: float,
    bounds: tuple[float, float] = UNBOUNDED,
    most_counted: float = math.inf,
    fewest: int | None = None,
) -> Interval:
    """Returns mean ± t · s · √(1/J + n_test/n_train) over J random splits (Nadeau and Bengio 2003).

    Splits beyond `most_counted` steady the mean and s, but do not shorten the interval.

    `test_to_train` is n_test/n_train, which allows for the overlap of the training sets. There is no value
    unless half of the splits, and at least `fewest` (by default `FEWEST_SPLITS`), have a score.
    """
    finite_scores = scores[np.isfinite(scores)]
    if len(finite_scores) < max(fewest or FEWEST_SPLITS, len(scores) / 2):
        reason = _("the time budget left too few splits")
        if len(finite_scores) < len(scores):
            reason = _("most splits failed, or their test parts are too small to give the metric")
        return Interval(value=None, reason=reason)
    mean, deviation = float(finite_scores.mean()), float(finite_scores.std(ddof=1))
    if deviation <= 1e-12 * abs(mean):
        return Interval(
            value=mean, reason=_("every split gives the same value, so they cannot show how it varies")
        )
    splits = min(len(finite_scores), most_counted)
    margin = float(student(tail, splits - 1)) * deviation * math.sqrt(1 / splits + test_to_train)
    return Interval(
        value=mean,
        low=max(mean - margin, bounds[0]),
        high=min(mean + margin, bounds[1]),
        method=METHOD,
        undefined_share=1 - len(finite_scores) / len(scores),
    )


def no_narrower_than(interval: Interval, floor: Interval, bounds: tuple[float, float]) -> Interval:
    """Returns the interval with each margin at least that of `floor`, the interval of as many fresh rows.

    Near a perfect score the splits agree, and the t interval shrinks to nothing however few the rows are.
    """
    if interval.value is None:
        return interval
    value, ends = interval.value, interval.ends
    changes: dict[str, object] = {}
    if floor.value is not None and floor.ends is not None:
        low, high = (end + value - floor.value for end in floor.ends)
        ends = (min(low, ends[0]), max(high, ends[1])) if ends else (low, high)
        changes = {"method": METHOD, "reason": None, "unreliable": floor.unreliable}
    if ends is None:
        return interval
    return interval.model_copy(
        update=changes | {"low": max(ends[0], bounds[0]), "high": min(ends[1], bounds[1])}
    )


def p_value_from_margin(gap: Interval, confidence: float, family: int) -> float | None:
    """Returns the two-sided p-value for no difference, taking the margin towards zero to be a normal one.

    `gap` is adjusted for `family` comparisons, and so is the p-value. The two always agree.
    """
    if gap.value is None or gap.ends is None:
        return None
    margin = abs(gap.ends[1 if gap.value < 0 else 0] - gap.value)
    if not margin:
        return 0.0 if gap.value else 1.0
    z = critical((1 - confidence) / 2 / family) * abs(gap.value) / margin
    return min(1.0, 2 * family * float(ndtr(-z)))


def with_margins_of(interval: Interval, other: Interval) -> Interval:
    """Returns the interval around its own value, with each margin the longer of its own and the other's."""
    if interval.value is None or interval.ends is None or other.value is None or other.ends is None:
        return interval
    low, high = (end + interval.value - other.value for end in other.ends)
    if interval.ends[0] <= low and high <= interval.ends[1]:
        return interval
    ends = {"low": min(low, interval.ends[0]), "high": max(high, interval.ends[1])}
    return interval.model_copy(update=ends | {"method": other.method, "monte_carlo_error": None})


def with_refit_noise(interval: Interval, differences: Floats, tail: float) -> Interval:
    """Returns the interval for two single fits, widened by how much their difference varies across refits."""
    if interval.value is None or interval.ends is None or len(differences) < 2:
        return interval
    if not np.ptp(differences):
        return interval
    noise = float(student(tail, len(differences) - 1) * differences.std(ddof=1))
    return Interval(
        value=interval.value,
        low=interval.value - math.hypot(interval.value - interval.ends[0], noise),
        high=interval.value + math.hypot(interval.ends[1] - interval.value, noise),
        method=_("{method} on the held-out rows, widened by the refits", method=interval.method),
        unreliable=interval.unreliable,
    )


def spread_ratio(first: Floats, second: Floats, plan: Plan) -> Interval | None:
    """Returns the ratio of two recipes' standard deviations over paired refits.

    More refits narrow its interval; more rows do not. Returns None if the refits are few or one does not
    vary.
    """
    if len(first) < _FEWEST_FOR_SPREAD:
        return None
    if any(np.ptp(scores) <= 1e-9 * np.abs(scores).max() for scores in (first, second)):
        return None

    def combine(sums: Floats) -> Floats:
        means = ratio(sums[:, 1:], sums[:, :1])  # of first, first², second and second²
        mean, mean_square = means[:, ::2], means[:, 1::2]
        variances = np.maximum(mean_square - mean**2, 0)
        return np.sqrt(ratio(variances[:, 0], variances[:, 1]))

    centred = [scores - scores.mean() for scores in (first, second)]
    tallies = [ROW_WEIGHT, *(Tally(scores**power) for scores in centred for power in (1, 2))]
    statistic = Smooth(len(first), None, tallies, combine, (0, np.inf))
    (draws,) = Bootstrap(make_design(len(first)), plan).run([statistic])
    return interval_of(draws)

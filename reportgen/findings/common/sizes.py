"""What the rules on predictions share: how large an effect is, and how sure a warning must be."""

from reportgen.findings.common.rule import CannotCheck
from reportgen.result.audit import Result
from reportgen.result.base import Interval
from reportgen.result.digits import percent
from reportgen.result.scores import Estimate, MetricInfo
from reportgen.stats.intervals.compare import at_level
from reportgen.wording import _, lower_first, quoted

RELATIVE_GAP = 0.2
ABSOLUTE_GAP = 0.02
GAP_THAT_MATTERS = (
    f"the worse side is {RELATIVE_GAP:.0%} further from a perfect score (and by {ABSOLUTE_GAP} or more, for "
    "a metric with a fixed range)"
)
"""The test of `gap_matters` in words, for docs/findings.md."""


def is_scored(result: Result) -> bool:
    """Returns whether the model under review was scored on rows. A recipe without a holdout was not."""
    estimates = result.fit_estimates if result.judges_recipes else result.estimates
    return any(estimate.model == result.reviewed for estimate in estimates)


def leading(result: Result) -> tuple[MetricInfo, Estimate]:
    """Returns the first metric that is defined and has a better side, with its estimate.

    That is usually the headline. If none has a better side, the first that is defined serves.
    """
    defined = []
    for metric in result.metrics:
        estimate = result.estimate(metric.name)
        if estimate and estimate.value is not None:
            if metric.direction:
                return metric, estimate
            defined.append((metric, estimate))
    if not defined:
        raise CannotCheck(_("No metric is defined on these {cases}."))
    return defined[0]


def is_bounded(metric: MetricInfo) -> bool:
    """Returns whether the metric has a fixed range, as accuracy has and RMSE has not."""
    return metric.lowest is not None and metric.highest is not None


def gap_matters(first: float | None, second: float | None, metric: MetricInfo, share: float = 1) -> bool:
    """Returns whether two scores differ by an amount that matters, or by `share` of such an amount."""
    if first is None or second is None:
        return False
    better, worse = sorted(metric.shortfall(value) for value in (first, second))
    least_gap = max(RELATIVE_GAP * better, ABSOLUTE_GAP if is_bounded(metric) else 0)
    return worse - better >= share * least_gap


def headroom(result: Result, metric: MetricInfo) -> float | None:
    """Returns the distance from the baseline to a perfect score.

    That is the scale on which a metric's gaps are judged. It is None if the baseline is itself perfect, or if
    the metric has neither a baseline nor a fixed range.
    """
    baseline = result.baseline(metric.name)
    if baseline is None:
        return 1.0 if is_bounded(metric) else None
    return baseline.scale or metric.shortfall(baseline.value) or None


def firmly_excludes(
    interval: Interval, value: float, result: Result, confidence: float, family: int = 1
) -> bool:
    """Returns whether `value` stays outside the interval when its margins are lengthened to `confidence`.

    An audit makes many checks, so each must err far less often than once in twenty, whatever --confidence is.
    """
    shown = result.provenance.confidence
    ends = at_level(interval, shown, max(confidence, shown), family).ends
    return interval.value is not None and ends is not None and not ends[0] <= value <= ends[1]


def plain_name(metric: MetricInfo) -> str:
    """Returns the metric's name for use inside a sentence."""
    return metric.label if metric.is_measure else lower_first(metric.label)


def named(model: str, result: Result) -> str:
    """Returns what a sentence calls the model: "the model" if it is under review, and otherwise its name."""
    return _("the model") if model == result.reviewed else quoted(model)


def level(result: Result) -> str:
    """Returns the audit's confidence as text, such as '95%'."""
    return percent(result.provenance.confidence, exact=True)

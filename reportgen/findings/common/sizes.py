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


def is_scored(result: Result) -> bool:
    """False for a recipe without a holdout."""
    return any(estimate.model == result.reviewed for estimate in result.estimates)


def leading(result: Result) -> tuple[MetricInfo, Estimate]:
    """The headline, unless it is undefined or has no better side and another metric serves."""
    found = [
        (info, e) for info in result.metrics if (e := result.estimate(info.name)) and e.value is not None
    ]
    if not found:
        raise CannotCheck(_("No metric is defined on these {cases}."))
    return next((pair for pair in found if pair[0].direction), found[0])


def is_bounded(metric: MetricInfo) -> bool:
    return metric.lowest is not None and metric.highest is not None


def gap_matters(first: float | None, second: float | None, metric: MetricInfo, share: float = 1) -> bool:
    if first is None or second is None:
        return False
    better, worse = sorted(metric.shortfall(value) for value in (first, second))
    return worse - better >= share * max(RELATIVE_GAP * better, ABSOLUTE_GAP if is_bounded(metric) else 0)


def headroom(result: Result, metric: MetricInfo) -> float | None:
    """The distance from the baseline to a perfect score: the scale on which a metric's sizes are judged."""
    baseline = result.baseline(metric.name)
    if baseline is None:
        return 1.0 if is_bounded(metric) else None
    return metric.shortfall(baseline.value) or None


def firmly_excludes(
    interval: Interval, value: float, result: Result, confidence: float, family: int = 1
) -> bool:
    """Whether `value` stays outside the interval when its margins are lengthened to `confidence`.

    An audit makes many checks, so each must err far less often than once in twenty, whatever --confidence is.
    """
    shown = result.provenance.confidence
    ends = at_level(interval, shown, max(confidence, shown), family).ends
    return interval.value is not None and ends is not None and not ends[0] <= value <= ends[1]


def plain_name(metric: MetricInfo) -> str:
    """For use inside a sentence."""
    return lower_first(metric.label)


def named(model: str, result: Result) -> str:
    return _("the model") if model == result.reviewed else quoted(model)


def level(result: Result) -> str:
    return percent(result.provenance.confidence, exact=True)

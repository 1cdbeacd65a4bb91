"""What the rules on predictions share: how large an effect is, and how sure a warning must be."""

from statistics import NormalDist

from reportgen.findings.rule import CannotCheck
from reportgen.result.audit import Result
from reportgen.result.base import Interval
from reportgen.result.digits import percent
from reportgen.result.performance import Estimate, MetricInfo


def is_scored(result: Result) -> bool:
    """False for a recipe without a holdout."""
    return any(estimate.model == result.reviewed for estimate in result.estimates)


def leading(result: Result) -> tuple[MetricInfo, Estimate]:
    """The headline, unless it is undefined or has no better side and another metric serves."""
    found = [
        (info, e) for info in result.metrics if (e := result.estimate(info.name)) and e.value is not None
    ]
    if not found:
        raise CannotCheck("No metric is defined on these rows.")
    return next((pair for pair in found if pair[0].direction), found[0])


def is_bounded(metric: MetricInfo) -> bool:
    return metric.lowest is not None and metric.highest is not None


def headroom(result: Result, metric: MetricInfo) -> float | None:
    """The distance from the baseline to a perfect score: the scale on which a metric's sizes are judged."""
    baseline = result.baseline(metric.name)
    if baseline is None:
        return 1.0 if is_bounded(metric) else None
    return metric.shortfall(baseline.value) or None


def firmly_excludes(
    interval: Interval, value: float, result: Result, confidence: float, family: int = 1
) -> bool:
    """Whether `value` stays outside the interval when its arms are lengthened to `confidence`.

    An audit makes many checks, so each must err far less often than once in twenty, whatever --confidence is.
    """
    if interval.value is None or interval.ends is None:
        return False

    def reach(level: float) -> float:
        return -NormalDist().inv_cdf((1 - level) / 2 / family)

    arm = abs(interval.ends[interval.value < value] - interval.value)
    shown = reach(result.provenance.confidence)
    return abs(interval.value - value) * shown > arm * max(reach(confidence), shown)


def plain_name(metric: MetricInfo) -> str:
    """For a reader who does not know the metric."""
    return "error" if metric.direction == "lower" else "score"


def named(model: str, result: Result) -> str:
    return "the model" if model == result.reviewed else f"“{model}”"


def level(result: Result) -> str:
    return percent(result.provenance.confidence)


def counted(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}" + ("" if round(count) == 1 else "s")


def listed(items: list[str], total: int | None = None, most: int = 5) -> str:
    """'a, b and c', or 'a, b and 7 more'."""
    left = (len(items) if total is None else total) - len(items[:most])
    *first, last = [*items[:most], *([f"{left:,} more"] if left else [])]
    return f"{', '.join(first)} and {last}" if first else last

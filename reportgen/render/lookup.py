"""Questions that several parts of the report ask of a result."""

from collections.abc import Iterable
from typing import get_args

from reportgen.result.audit import Result
from reportgen.result.base import Interval, Severity
from reportgen.result.performance import Baseline, Comparison
from reportgen.result.stability import RefitComparison, RefitScore
from reportgen.result.verdicts import Check, Finding


def title(result: Result) -> str:
    return result.review.title or f"Audit of {result.review.model_name or result.reviewed}"


def threshold(result: Result) -> float | None:
    return next((model.threshold for model in result.models if model.name == result.reviewed), None)


def definition(result: Result) -> dict[str, object]:
    """What gives the metrics their meaning: two runs compare only if they agree on all of it."""
    return {
        "task": result.task,
        "truth": result.data.truth,
        "positive class": result.data.positive,
        "threshold": threshold(result),
        "weight column": result.data.weight,
        "estimate": "from refits" if result.data.scored == "none" else "from scored rows",
    }


def refit(result: Result, metric: str, model: str | None = None) -> RefitScore | None:
    wanted = (metric, model or result.reviewed)
    return next((r for r in result.refits if (r.metric, r.model) == wanted), None)


def score(result: Result, metric: str, model: str | None = None) -> Interval | None:
    """The estimate on the scored rows; for a recipe without any, its expected score."""
    refitted = refit(result, metric, model)
    return result.estimate(metric, model) or (refitted.expected if refitted else None)


def leading_metric(result: Result, available: Iterable[str]) -> str | None:
    """The headline metric if it is among those available, else the next in the report's order."""
    names = set(available)
    return next((info.name for info in result.metrics if info.name in names), None)


def baseline(result: Result, metric: str) -> Baseline | None:
    return next((b for b in result.baselines if b.metric == metric), None)


def leading_comparisons(result: Result) -> list[Comparison | RefitComparison]:
    """The reviewed model against each other one, on the first metric that the two share."""
    order = {info.name: place for place, info in enumerate(result.metrics)}
    refitted = result.stability.comparisons if result.stability else []
    first: dict[str, Comparison | RefitComparison] = {}
    comparisons: list[Comparison | RefitComparison] = list(result.comparisons or refitted)
    for comparison in sorted(comparisons, key=lambda c: order[c.metric]):
        if comparison.outcome and comparison.model == result.reviewed:
            first.setdefault(comparison.against, comparison)
    return list(first.values())


def ranked_findings(result: Result) -> list[Finding]:
    """Gravest first and waived last; among equals, those about the model under review first."""
    return sorted(
        result.findings,
        key=lambda f: (
            f.waived is not None,
            get_args(Severity).index(f.severity),
            f.model not in (None, result.reviewed),
        ),
    )


def checks(result: Result, status: str) -> list[Check]:
    return [check for check in result.checks if check.status == status]


def fired(result: Result, code: str) -> bool:
    return any(f.code == code and f.model in (None, result.reviewed) for f in result.findings)

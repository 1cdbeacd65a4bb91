"""Questions that several parts of the report ask of a result."""

from collections.abc import Iterable
from typing import get_args

from reportgen.render.text import lower_first, quoted
from reportgen.result.audit import Result
from reportgen.result.base import Interval, Severity
from reportgen.result.performance import Baseline, Comparison
from reportgen.result.stability import RefitComparison, RefitScore
from reportgen.result.verdicts import Check, Finding, Requirement


def title(result: Result) -> str:
    return result.review.title or f"Audit of {subject(result)}"


def subject(result: Result) -> str:
    """The model under review, for a title. Its name is often only that of a column."""
    if result.review.model_name:
        return result.review.model_name
    if result.reviewed == "model":
        return f"a model of {quoted(result.data.truth)}"
    return f"the model {quoted(result.reviewed)}"


def label(result: Result, metric: str) -> str:
    """For use inside a sentence."""
    return lower_first(result.metric(metric).label)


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


def has_long_numbers(result: Result) -> bool:
    """Errors of prices, or of tiny amounts, need more room than a score between 0 and 1."""
    edges = result.data.truth_histogram.edges if result.data.truth_histogram else []
    return bool(edges) and not 0.5 <= edges[-1] - edges[0] <= 500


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


def message(result: Result, finding: Finding) -> str:
    """A finding about another model than the one under review must say so."""
    if finding.model is None or finding.model == result.reviewed or f"“{finding.model}”" in finding.message:
        return finding.message
    return f"About {quoted(finding.model)}: {lower_first(finding.message)}"


def explanation(requirement: Requirement) -> str:
    if requirement.rows_to_settle is None:
        return requirement.explanation
    return f"{requirement.explanation} About {requirement.rows_to_settle:,} rows would settle it."


def checks(result: Result, status: str) -> list[Check]:
    return [check for check in result.checks if check.status == status]


def passed(result: Result, code: str) -> bool:
    return any(check.code == code for check in checks(result, "passed"))


def fired(result: Result, code: str) -> bool:
    return any(f.code == code and f.model in (None, result.reviewed) for f in result.findings)

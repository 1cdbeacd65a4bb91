"""Requirements, judged on the interval: pass if all of it meets the bound, fail if none does."""

import operator
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from reportgen.findings.history import HISTORY_CODES
from reportgen.inputs.names import name_key
from reportgen.inputs.requirements import (
    Bound,
    Criterion,
    Difference,
    NoFindings,
    Operator,
    check_requirements,
    metric_of,
)
from reportgen.result.audit import Result
from reportgen.result.base import Interval, Severity, Verdict
from reportgen.result.digits import decimals_for, number, percent
from reportgen.result.performance import Comparison, Estimate
from reportgen.result.stability import RefitComparison
from reportgen.result.verdicts import Requirement
from reportgen.stats.compare import rows_to_settle

MAX_UNPREDICTED_SHARE = 0.05

_MEETS = {">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt}
_WORDS = {">=": "at least", ">": "above", "<=": "at most", "<": "below"}
_AS_BAD: dict[Severity, tuple[Severity, ...]] = {
    "critical": ("critical",),
    "warning": ("critical", "warning"),
    "note": ("critical", "warning", "note"),
}
_NO_FINDINGS = {"critical": "No critical finding", "warning": "No warning or worse", "note": "No finding"}
_SLICES_NAMED = 3


@dataclass(frozen=True)
class _Judgement:
    verdict: Verdict
    explanation: str
    rows_to_settle: int | None = None


def with_verdict(result: Result, criteria: Sequence[Criterion]) -> Result:
    if not criteria:
        return result
    columns = {e.slice.column for e in result.estimates if e.slice}
    check_requirements(criteria, result.metrics, result.models, result.reviewed, columns)
    requirements = [_requirement(result, criterion) for criterion in criteria]
    verdict = _worst(requirement.verdict for requirement in requirements)
    return result.model_copy(update={"requirements": requirements, "verdict": verdict})


def _worst(verdicts: Iterable[Verdict]) -> Verdict:
    return max(verdicts, key=("pass", "inconclusive", "fail").index)


def _requirement(result: Result, criterion: Criterion) -> Requirement:
    if isinstance(criterion, NoFindings):
        description, judged = _judge_findings(result, criterion)
    elif isinstance(criterion, Difference):
        description, judged = _judge_difference(result, criterion)
    else:
        description, judged = _judge_bound(result, criterion)
    if judged.verdict != "fail" and result.data.unpredicted_share > MAX_UNPREDICTED_SHARE:
        share = percent(result.data.unpredicted_share)
        caveat = f"It cannot pass while {share} of the labelled rows have no prediction."
        judged = _Judgement("inconclusive", f"{judged.explanation} {caveat}")
    return Requirement(rule=criterion.rule, description=description, **vars(judged))


def _judge(
    interval: Interval, sign: Operator, bound: float, rows: int, confidence: float, subject: str = "It"
) -> _Judgement:
    if interval.value is None or interval.ends is None:
        missing = "is undefined" if interval.value is None else "has no interval"
        return _Judgement("inconclusive", f"{subject} {missing}{_because(interval.reason)}")
    meets = [_MEETS[sign](end, bound) for end in interval.ends]
    found = f"{subject} is {_figures(interval, interval.ends, bound)}."
    if not any(meets):
        return _Judgement("fail", found)
    if interval.unreliable:
        return _Judgement("inconclusive", f"{found} That range is unreliable{_because(interval.unreliable)}")
    if all(meets):
        return _Judgement("pass", found)
    needed = rows_to_settle(interval, bound, rows, confidence) if rows else None
    return _Judgement("inconclusive", f"{found} That reaches both sides of the bound.", needed)


def _because(reason: str | None) -> str:
    return f": {reason[0].lower()}{reason[1:].rstrip('.')}." if reason else "."


def _figures(interval: Interval, ends: tuple[float, float], bound: float) -> str:
    """With enough digits that no end seems to be on the bound, or on its other side."""
    usual = decimals = decimals_for(interval)
    while decimals < usual + 4 and any(e != bound and abs(e - bound) <= 10**-decimals / 2 for e in ends):
        decimals += 1
    value, low, high = (number(figure, decimals) for figure in (interval.value, *ends))
    return f"{value}; the data allow {low} to {high}"


def _exact(bound: float) -> str:
    return f"{bound:,.12g}".replace("-", "−")


def _judge_bound(result: Result, criterion: Bound) -> tuple[str, _Judgement]:
    info = metric_of(criterion, result.metrics)
    metric, label = info.name, info.label
    description = f"{label} is {_WORDS[criterion.operator]} {_exact(criterion.bound)}"
    if criterion.every_slice:
        of = f" of {criterion.column}" if criterion.column else ""
        return f"{description} in every slice{of}", _judge_slices(result, criterion, metric)
    reviewed = next(model for model in result.models if model.name == result.reviewed)
    reason = reviewed.skipped_metrics.get(metric)
    interval = result.score(metric) or Interval(value=None, reason=reason)
    rows = interval.n if isinstance(interval, Estimate) else result.data.training_rows or 0
    return description, _judge(
        interval, criterion.operator, criterion.bound, rows, result.provenance.confidence
    )


def _judge_slices(result: Result, criterion: Bound, metric: str) -> _Judgement:
    confidence, wanted = result.provenance.confidence, name_key(criterion.column or "")
    judged = []
    for e in result.estimates:
        if e.slice and (e.model, e.metric) == (result.reviewed, metric):
            if wanted and wanted != name_key(e.slice.column):
                continue
            subject = f"Where {e.slice.column} is “{e.slice.value}”, it"
            one = _judge(e, criterion.operator, criterion.bound, e.n, confidence, subject)
            # A slice grows only as the whole sample does.
            in_all = one.rows_to_settle and int(float(f"{one.rows_to_settle * result.rows / e.n:.2g}"))
            judged.append(replace(one, rows_to_settle=in_all))
    if not judged:
        return _Judgement("inconclusive", "No slice has this metric for the model under review.")
    verdict = _worst(one.verdict for one in judged)
    if verdict == "pass":
        every = {1: "the only slice", 2: "both slices"}.get(len(judged), f"all {len(judged)} slices")
        return _Judgement(verdict, f"It is met in {every}.")
    worst = [one for one in judged if one.verdict == verdict]
    needed = [one.rows_to_settle or 0 for one in worst]
    state = "fails" if verdict == "fail" else "is unsettled"
    details = " ".join(one.explanation for one in worst[:_SLICES_NAMED])
    explanation = f"It {state} in {len(worst)} of {len(judged)} slices. {details}"
    return _Judgement(verdict, explanation, max(needed) if all(needed) else None)


def _judge_difference(result: Result, criterion: Difference) -> tuple[str, _Judgement]:
    info = metric_of(criterion, result.metrics)
    metric, label = info.name, info.label
    against, bound = criterion.resolved([model.name for model in result.models], result.reviewed)
    if against is None:
        other, interval = "in the last run", _change(result, metric)
    else:
        other, interval = f"for “{against}”", _comparison(result, metric, against)
    # More rows now cannot narrow the last run's share of the uncertainty.
    rows = 0 if against is None else result.rows or result.data.training_rows or 0
    judged = _judge(interval, criterion.operator, bound, rows, result.provenance.confidence, "The difference")
    return f"{label} is {_relation(criterion.operator, bound)} than {other}", judged


def _relation(sign: Operator, bound: float) -> str:
    toward, away = ("higher", "lower") if sign[0] == ">" else ("lower", "higher")
    strict, size = len(sign) == 1, _exact(abs(bound))
    if bound == 0:
        return toward if strict else f"no {away}"
    if (bound > 0) == (sign[0] == ">"):
        return f"{'more than' if strict else 'at least'} {size} {toward}"
    return f"{'less than' if strict else 'at most'} {size} {away}"


def _comparison(result: Result, metric: str, against: str) -> Interval:
    comparisons: list[Comparison | RefitComparison] = [*result.comparisons]
    comparisons += result.stability.comparisons if result.stability else []
    found = (c for c in comparisons if (c.model, c.against, c.metric) == (result.reviewed, against, metric))
    return next(found, None) or Interval(value=None, reason="the two models do not both have this metric")


def _change(result: Result, metric: str) -> Interval:
    since = result.since_last_run
    if since is None or since.incomparable:
        return Interval(value=None, reason=since.incomparable if since else "there is no earlier run yet")
    change = next((change for change in since.changes if change.metric == metric), None)
    if change is None:
        return Interval(value=None, reason="the two runs do not both have this metric")
    low, high = change.unadjusted or (None, None)
    return change.model_copy(update={"low": low, "high": high})


def _judge_findings(result: Result, criterion: NoFindings) -> tuple[str, _Judgement]:
    severity, code = criterion.severity, criterion.code
    description = _NO_FINDINGS[severity] if severity else f"No {code} finding"
    found = [
        finding
        for finding in result.findings
        if not result.is_about_rival(finding)
        and (finding.severity in _AS_BAD[severity] if severity else finding.code == code)
    ]
    if standing := dict.fromkeys(finding.code for finding in found if not finding.waived):
        return description, _Judgement("fail", f"The audit found {', '.join(standing)}.")
    check = next((check for check in result.checks if check.code == code), None)
    if check and check.status in ("skipped", "explained"):
        return description, _Judgement("inconclusive", f"The check gave no answer{_because(check.reason)}")
    if code in HISTORY_CODES and result.since_last_run is None:
        return description, _Judgement("pass", "This is the first run.")
    if code and not check:
        return description, _Judgement("inconclusive", "That check does not apply to this audit.")
    waived = ", ".join(dict.fromkeys(finding.code for finding in found))
    return description, _Judgement("pass", f"None, apart from the waived {waived}." if waived else "None.")

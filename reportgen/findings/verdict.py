"""Requirements, judged on the interval: pass if all of it meets the bound, fail if none does."""

import operator
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from reportgen.findings.history import HISTORY_CODES
from reportgen.findings.review import settles
from reportgen.findings.sample import MOST_UNPREDICTED
from reportgen.findings.sizes import counted, listed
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
from reportgen.result.base import SMALLEST_GROUP, Interval, Severity, Verdict
from reportgen.result.data import Unpredicted
from reportgen.result.digits import decimals_for, number, two_figures
from reportgen.result.performance import Comparison, Estimate, SliceColumn
from reportgen.result.stability import RefitComparison
from reportgen.result.verdicts import Requirement
from reportgen.stats.compare import rows_to_settle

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
    columns = [column.column for column in result.slice_columns]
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
    if judged.verdict == "pass" and result.doubts():
        doubts = listed(list(dict.fromkeys(finding.code for finding in result.doubts())))
        caveat = (
            f"But the audit itself is in doubt, so it cannot pass until this is mended or waived: {doubts}."
        )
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
        of += f" with at least {counted(criterion.fewest_rows, 'row')}" if criterion.fewest_rows else ""
        return f"{description} in every slice{of}", _judge_slices(result, criterion, metric)
    reviewed = next(model for model in result.models if model.name == result.reviewed)
    reason = reviewed.skipped_metrics.get(metric)
    interval = result.score(metric) or Interval(value=None, reason=reason)
    rows = interval.n if isinstance(interval, Estimate) else result.data.training_rows or 0
    return description, _judge_score(result, metric, interval, criterion.operator, criterion.bound, rows)


def _is_waived(result: Result, code: str) -> bool:
    return any(finding.code == code and finding.waived for finding in result.findings)


def _judge_score(
    result: Result,
    metric: str,
    interval: Interval,
    sign: Operator,
    bound: float,
    rows: int,
    subject: str = "It",
) -> _Judgement:
    """As `_judge`, but a pass must also stand without what a tuned threshold adds."""
    judged = _judge(interval, sign, bound, rows, result.provenance.confidence, subject)
    tuned = result.tuned_threshold
    optimism = tuned.optimism.get(metric, 0) if tuned and not _is_waived(result, "tuned-threshold") else 0
    if judged.verdict == "pass" and not _MEETS[sign]((interval.low or 0) - optimism, bound):
        caveat = (
            f"But about {two_figures(optimism)} of that may come from choosing the threshold on these rows."
        )
        return _Judgement("inconclusive", f"{judged.explanation} {caveat}")
    return judged


def _judge_slices(result: Result, criterion: Bound, metric: str) -> _Judgement:
    """Every value of the columns, whether or not it has a slice of its own in the report."""
    columns = [column for column in result.slice_columns if criterion.is_about(column.column)]
    estimates = [e for e in result.estimates if e.slice and e.model == result.reviewed]
    lacking = {gap.slice: gap for gap in result.data.unpredicted if gap.slice and gap.truth is None}
    judged: list[tuple[int, _Judgement]] = []  # with the number of slices that each is about
    for column in columns:
        own = [e for e in column.estimates if e.metric == metric]
        shown = [e for e in estimates if e.slice and (e.slice.column, e.metric) == (column.column, metric)]
        for estimate in [*(e for e in shown if e.slice and e.slice.value != column.pooled), *own]:
            gaps = lacking.pop(estimate.slice, None) if estimate.slice else None
            if max(estimate.n, gaps.rows if gaps else 0) >= criterion.fewest_rows:
                judged.append((1, _judge_slice(result, criterion, estimate, gaps)))
        if len(own) < column.not_shown:
            judged.append(
                (
                    column.not_shown,
                    _Judgement("inconclusive", f"Some values of {column.column} lack this metric."),
                )
            )
        if column.too_small and column.largest_too_small >= criterion.fewest_rows:
            judged.append((column.too_small, _too_small(column, lacking.values())))
    total = sum(count for count, _ in judged)
    if not total:
        size = f" of at least {counted(criterion.fewest_rows, 'row')}" if criterion.fewest_rows else ""
        return _Judgement("inconclusive", f"No slice{size} has this metric for the model under review.")
    verdict = _worst(one.verdict for _, one in judged)
    if verdict == "pass":
        every = {1: "the only slice", 2: "both slices"}.get(total, f"all {total:,} slices")
        return _Judgement(verdict, f"It is met in {every}{' of that size' if criterion.fewest_rows else ''}.")
    worst = [one for _, one in judged if one.verdict == verdict]
    count = sum(count for count, one in judged if one.verdict == verdict)
    needed = [one.rows_to_settle or 0 for one in worst]
    state = "fails" if verdict == "fail" else "is unsettled"
    details = " ".join(
        one.explanation for one in sorted(worst, key=lambda one: bool(one.rows_to_settle))[:_SLICES_NAMED]
    )
    explanation = f"It {state} in {count:,} of {total:,} slices. {details}"
    return _Judgement(verdict, explanation, max(needed) if all(needed) else None)


def _judge_slice(
    result: Result, criterion: Bound, estimate: Estimate, gaps: Unpredicted | None
) -> _Judgement:
    assert estimate.slice is not None
    subject = f"Where {estimate.slice.column} is “{estimate.slice.value}”, it"
    one = _judge_score(
        result, estimate.metric, estimate, criterion.operator, criterion.bound, estimate.n, subject
    )
    if (
        one.verdict == "pass"
        and gaps
        and gaps.share > MOST_UNPREDICTED
        and not _is_waived(result, "rows-dropped")
    ):
        caveat = f"But {gaps.missing:,} of its {gaps.rows:,} rows have no prediction."
        return _Judgement("inconclusive", f"{one.explanation} {caveat}")
    # A slice grows only as the whole sample does.
    in_all = one.rows_to_settle and int(float(f"{one.rows_to_settle * result.rows / estimate.n:.2g}"))
    return replace(one, rows_to_settle=in_all)


def _too_small(column: SliceColumn, lacking: Iterable[Unpredicted]) -> _Judgement:
    for gap in lacking:
        if gap.slice and gap.slice.column == column.column and gap.rows - gap.missing < SMALLEST_GROUP:
            return _Judgement(
                "inconclusive",
                f"Where {column.column} is “{gap.slice.value}”, {gap.missing:,} of {gap.rows:,} rows have no "
                "prediction.",
            )
    return _Judgement(
        "inconclusive",
        f"{counted(column.too_small, 'value')} of {column.column} "
        f"{'has' if column.too_small == 1 else 'have'} under {SMALLEST_GROUP} scored rows, too few to judge. "
        "To leave small ones out, require it “in every slice of at least 100 rows”.",
    )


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
    judged = _judge_score(result, metric, interval, criterion.operator, bound, rows, "The difference")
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
    if check and check.status == "undecided":
        if settles(check):
            return description, _Judgement("pass", check.reason or "")
        return description, _Judgement("inconclusive", f"These rows cannot rule it out. {check.reason}")
    if code in HISTORY_CODES and result.since_last_run is None:
        return description, _Judgement("pass", "This is the first run.")
    if code and not check:
        return description, _Judgement("inconclusive", "That check does not apply to this audit.")
    waived = ", ".join(dict.fromkeys(finding.code for finding in found))
    told = f"None, apart from the waived {waived}." if waived else "None."
    if severity and (open_ := [check.code for check in result.checks if check.status == "undecided"]):
        told += f" These rows are too few to rule out {listed(open_)}."
    return description, _Judgement("pass", told)

"""Requirements, judged on the interval: pass if all of it meets the bound, fail if none does."""

import operator
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from reportgen import wording
from reportgen.findings.history import HISTORY_CODES
from reportgen.findings.review import settles
from reportgen.findings.sample import MOST_UNPREDICTED
from reportgen.result.audit import Result
from reportgen.result.base import SMALLEST_GROUP, Interval, Severity, Verdict
from reportgen.result.data import Unpredicted
from reportgen.result.digits import decimals_for, number, two_figures
from reportgen.result.performance import Comparison, Estimate, SliceColumn
from reportgen.result.stability import RefitComparison
from reportgen.result.verdicts import Requirement
from reportgen.stats.intervals.compare import rows_to_settle
from reportgen.verdict.requirements import (
    Bound,
    Criterion,
    Difference,
    NoFindings,
    Operator,
    check_requirements,
    metric_of,
)
from reportgen.wording import N_, _, listed, n_, sentences

_MEETS = {">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt}
_BOUNDS = {
    ">=": N_("{metric} is at least {bound}"),
    ">": N_("{metric} is above {bound}"),
    "<=": N_("{metric} is at most {bound}"),
    "<": N_("{metric} is below {bound}"),
}
_RELATIONS = {
    (">", 0): N_("{metric} is higher than {other}"),
    (">=", 0): N_("{metric} is no lower than {other}"),
    (">", 1): N_("{metric} is more than {size} higher than {other}"),
    (">=", 1): N_("{metric} is at least {size} higher than {other}"),
    (">", -1): N_("{metric} is less than {size} lower than {other}"),
    (">=", -1): N_("{metric} is at most {size} lower than {other}"),
    ("<", 0): N_("{metric} is lower than {other}"),
    ("<=", 0): N_("{metric} is no higher than {other}"),
    ("<", -1): N_("{metric} is more than {size} lower than {other}"),
    ("<=", -1): N_("{metric} is at least {size} lower than {other}"),
    ("<", 1): N_("{metric} is less than {size} higher than {other}"),
    ("<=", 1): N_("{metric} is at most {size} higher than {other}"),
}
"""By the operator, and the sign of the margin."""
_AS_BAD: dict[Severity, tuple[Severity, ...]] = {
    "critical": ("critical",),
    "warning": ("critical", "warning"),
    "note": ("critical", "warning", "note"),
}
_NO_FINDINGS = {
    "critical": N_("No critical finding"),
    "warning": N_("No warning or worse"),
    "note": N_("No finding"),
}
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
        caveat = _(
            "But the audit itself is in doubt, so it cannot pass until this is mended or waived: {doubts}.",
            doubts=doubts,
        )
        judged = _Judgement("inconclusive", f"{judged.explanation} {caveat}")
    metric = None if isinstance(criterion, NoFindings) else metric_of(criterion, result.metrics).name
    return Requirement(rule=criterion.rule, description=description, metric=metric, **vars(judged))


def _judge(
    interval: Interval, sign: Operator, bound: float, size: int, confidence: float, subject: str | None
) -> _Judgement:
    subject, reason = subject or _("It"), _clause(interval.reason)
    if interval.value is None:
        return _Judgement(
            "inconclusive", _("{subject} is undefined: {reason}.", subject=subject, reason=reason)
        )
    if interval.ends is None:
        return _Judgement(
            "inconclusive", _("{subject} has no interval: {reason}.", subject=subject, reason=reason)
        )
    meets = [_MEETS[sign](end, bound) for end in interval.ends]
    value, low, high = _figures(interval, interval.ends, bound)
    found = _(
        "{subject} is {value}; the data allow {low} to {high}.",
        subject=subject,
        value=value,
        low=low,
        high=high,
    )
    if not any(meets):
        return _Judgement("fail", found)
    if interval.unreliable:
        return _Judgement(
            "inconclusive",
            sentences(found, _("That range is unreliable: {reason}.", reason=_clause(interval.unreliable))),
        )
    if all(meets):
        return _Judgement("pass", found)
    needed = rows_to_settle(interval, bound, size, confidence) if size else None
    return _Judgement("inconclusive", sentences(found, _("That reaches both sides of the bound.")), needed)


def _clause(reason: str | None) -> str:
    return reason[0].lower() + reason[1:].rstrip(".") if reason else _("these rows do not give it")


def _figures(interval: Interval, ends: tuple[float, float], bound: float) -> list[str]:
    """With enough digits that no end seems to be on the bound, or on its other side."""
    usual = decimals = decimals_for(interval)
    while decimals < usual + 4 and any(e != bound and abs(e - bound) <= 10**-decimals / 2 for e in ends):
        decimals += 1
    return [number(figure, decimals) for figure in (interval.value, *ends)]


def _exact(bound: float) -> str:
    return f"{bound:,.12g}".replace("-", "−")


def _judge_bound(result: Result, criterion: Bound) -> tuple[str, _Judgement]:
    info = metric_of(criterion, result.metrics)
    metric, label = info.name, info.label
    description = _(_BOUNDS[criterion.operator], metric=label, bound=_exact(criterion.bound))
    if criterion.every_slice:
        slices = (
            _("every slice of {column}", column=criterion.column) if criterion.column else _("every slice")
        )
        if least := criterion.fewest_rows:
            description = _(
                "{description} in {slices} with at least {rows}",
                description=description,
                slices=slices,
                rows=wording.rows(least),
            )
        else:
            description = _("{description} in {slices}", description=description, slices=slices)
        return description, _judge_slices(result, criterion, metric)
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
    subject: str | None = None,
) -> _Judgement:
    """As `_judge`, but a pass must also stand without what a tuned threshold adds."""
    judged = _judge(interval, sign, bound, rows, result.provenance.confidence, subject)
    tuned = result.tuned_threshold
    if judged.verdict != "pass" or tuned is None or _is_waived(result, "tuned-threshold"):
        return judged
    if tuned.is_from_these_rows and result.metric(metric).given == "labels":
        caveat = _(
            "But the threshold was chosen on these rows, which flatters this metric by an unknown amount."
        )
        return _Judgement("inconclusive", sentences(judged.explanation, caveat))
    optimism = tuned.optimism.get(metric, 0)
    if not _MEETS[sign]((interval.low or 0) - optimism, bound):
        caveat = _(
            "But about {optimism} of that may come from choosing the threshold on these rows.",
            optimism=two_figures(optimism),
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
                    _Judgement(
                        "inconclusive", _("Some values of {column} lack this metric.", column=column.column)
                    ),
                )
            )
        if column.too_small and column.largest_too_small >= criterion.fewest_rows:
            judged.append((column.too_small, _too_small(column, lacking.values())))
    total = sum(count for count, _other in judged)
    if not total:
        return _Judgement(
            "inconclusive",
            _(
                "No slice of at least {rows} has this metric for the model under review.",
                rows=wording.rows(criterion.fewest_rows),
            )
            if criterion.fewest_rows
            else _("No slice has this metric for the model under review."),
        )
    verdict = _worst(one.verdict for _n, one in judged)
    if verdict == "pass":
        every = {1: _("the only slice"), 2: _("both slices")}.get(
            total, _("all {total:,} slices", total=total)
        )
        return _Judgement(
            verdict,
            _("It is met in {every} of that size.", every=every)
            if criterion.fewest_rows
            else _("It is met in {every}.", every=every),
        )
    worst = [one for _other, one in judged if one.verdict == verdict]
    count = sum(count for count, one in judged if one.verdict == verdict)
    needed = [one.rows_to_settle or 0 for one in worst]
    state = (
        _("It fails in {count:,} of {total:,} slices.", count=count, total=total)
        if verdict == "fail"
        else _("It is unsettled in {count:,} of {total:,} slices.", count=count, total=total)
    )
    details = " ".join(
        one.explanation for one in sorted(worst, key=lambda one: bool(one.rows_to_settle))[:_SLICES_NAMED]
    )
    explanation = sentences(state, details)
    return _Judgement(verdict, explanation, max(needed) if all(needed) else None)


def _judge_slice(
    result: Result, criterion: Bound, estimate: Estimate, gaps: Unpredicted | None
) -> _Judgement:
    assert estimate.slice is not None
    subject = _("Where {column} is “{value}”, it", column=estimate.slice.column, value=estimate.slice.value)
    one = _judge_score(
        result, estimate.metric, estimate, criterion.operator, criterion.bound, estimate.n, subject
    )
    if (
        one.verdict == "pass"
        and gaps
        and gaps.share > MOST_UNPREDICTED
        and not _is_waived(result, "rows-dropped")
    ):
        caveat = _(
            "But {missing:,} of its {rows:,} rows have no prediction.", missing=gaps.missing, rows=gaps.rows
        )
        return _Judgement("inconclusive", f"{one.explanation} {caveat}")
    # A slice grows only as the whole sample does.
    in_all = one.rows_to_settle and int(float(f"{one.rows_to_settle * result.rows / estimate.n:.2g}"))
    return replace(one, rows_to_settle=in_all)


def _too_small(column: SliceColumn, lacking: Iterable[Unpredicted]) -> _Judgement:
    for gap in lacking:
        if gap.slice and gap.slice.column == column.column and gap.rows - gap.missing < SMALLEST_GROUP:
            return _Judgement(
                "inconclusive",
                _(
                    "Where {column} is “{value}”, {missing:,} of {rows:,} rows have no prediction.",
                    column=column.column,
                    value=gap.slice.value,
                    missing=gap.missing,
                    rows=gap.rows,
                ),
            )
    return _Judgement(
        "inconclusive",
        n_(
            "{n} value of {column} has under {fewest} scored rows, too few to judge.",
            "{n} values of {column} have under {fewest} scored rows, too few to judge.",
            column.too_small,
            column=column.column,
            fewest=SMALLEST_GROUP,
        )
        + " "
        + _("To leave small ones out, require it “in every slice of at least 100 rows”."),
    )


def _judge_difference(result: Result, criterion: Difference) -> tuple[str, _Judgement]:
    info = metric_of(criterion, result.metrics)
    metric, label = info.name, info.label
    against, bound = criterion.resolved([model.name for model in result.models], result.reviewed)
    if against is None:
        other, interval = _("in the last run"), _change(result, metric)
    else:
        other, interval = _("for “{against}”", against=against), _comparison(result, metric, against)
    # More rows now cannot narrow the last run's share of the uncertainty.
    rows = 0 if against is None else result.rows or result.data.training_rows or 0
    judged = _judge_score(result, metric, interval, criterion.operator, bound, rows, _("The difference"))
    relation = _RELATIONS[criterion.operator, (bound > 0) - (bound < 0)]
    return _(relation, metric=label, size=_exact(abs(bound)), other=other), judged


def _comparison(result: Result, metric: str, against: str) -> Interval:
    comparisons: list[Comparison | RefitComparison] = [*result.comparisons]
    comparisons += result.stability.comparisons if result.stability else []
    found = (c for c in comparisons if (c.model, c.against, c.metric) == (result.reviewed, against, metric))
    return next(found, None) or Interval(value=None, reason=_("the two models do not both have this metric"))


def _change(result: Result, metric: str) -> Interval:
    since = result.since_last_run
    if since is None or since.incomparable:
        return Interval(value=None, reason=since.incomparable if since else _("there is no earlier run yet"))
    change = next((change for change in since.changes if change.metric == metric), None)
    if change is None:
        return Interval(value=None, reason=_("the two runs do not both have this metric"))
    low, high = change.unadjusted or (None, None)
    return change.model_copy(update={"low": low, "high": high})


def _judge_findings(result: Result, criterion: NoFindings) -> tuple[str, _Judgement]:
    severity, code = criterion.severity, criterion.code
    description = _(_NO_FINDINGS[severity]) if severity else _("No {code} finding", code=code)
    found = [
        finding
        for finding in result.findings
        if not result.is_about_rival(finding)
        and (finding.severity in _AS_BAD[severity] if severity else finding.code == code)
    ]
    if standing := dict.fromkeys(finding.code for finding in found if not finding.waived):
        return description, _Judgement("fail", _("The audit found {items}.", items=", ".join(standing)))
    check = next((check for check in result.checks if check.code == code), None)
    if check and check.status in ("skipped", "explained"):
        return description, _Judgement(
            "inconclusive", _("The check gave no answer: {reason}.", reason=_clause(check.reason))
        )
    if check and check.status == "undecided":
        if settles(check):
            return description, _Judgement("pass", check.reason or "")
        return description, _Judgement(
            "inconclusive", sentences(_("These rows cannot rule it out."), check.reason)
        )
    if code in HISTORY_CODES and result.since_last_run is None:
        return description, _Judgement("pass", _("This is the first run."))
    if code and not check:
        return description, _Judgement("inconclusive", _("That check does not apply to this audit."))
    waived = ", ".join(dict.fromkeys(finding.code for finding in found))
    told = _("None, apart from the waived {waived}.", waived=waived) if waived else _("None.")
    if severity and (open_ := [check.code for check in result.checks if check.status == "undecided"]):
        told += " " + _("These rows are too few to rule out {items}.", items=listed(open_, 5))
    return description, _Judgement("pass", told)

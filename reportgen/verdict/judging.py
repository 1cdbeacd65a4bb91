"""Puts each requirement into words, and gives it a verdict."""

from collections.abc import Sequence

from reportgen import wording
from reportgen.errors import InputError
from reportgen.findings.changes.drop import leading_metric
from reportgen.findings.common.review import ALL_RULES, settles
from reportgen.result.audit import Result
from reportgen.result.base import Code, Interval, Severity
from reportgen.result.breaks import BROKEN_INPUT
from reportgen.result.changes import PERFORMANCE_DROP, STALE_DATA, SinceLastRun
from reportgen.result.digits import with_span
from reportgen.result.drift import PENDING_LABELS, POPULATION_SHIFT
from reportgen.result.importance import WRONG_DIRECTION
from reportgen.result.scores import Estimate
from reportgen.result.verdicts import Requirement
from reportgen.verdict.bounds import (
    Judgement,
    clause,
    judge_limits,
    judge_score,
    with_overturning_error,
    worst_of,
)
from reportgen.verdict.every_slice import judge_groups, judge_slices
from reportgen.verdict.requirements import (
    PSI,
    Bound,
    Criterion,
    Difference,
    NoFindings,
    metric_of,
)
from reportgen.wording import N_, _, listed, n_, quoted, sentences

_HISTORY_CODES = (STALE_DATA, PERFORMANCE_DROP, POPULATION_SHIFT, BROKEN_INPUT)
"""The checks that need an earlier run or a reference."""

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
"""The words for a comparison, by its operator and the sign of its margin."""
_AS_BAD: dict[Severity, tuple[Severity, ...]] = {
    "critical": ("critical",),
    "warning": ("critical", "warning"),
    "note": ("critical", "warning", "note"),
}
"""The severities that `no SEVERITY` rules out."""
_REASONS_GIVEN = 2
_NO_FINDINGS = {
    "critical": N_("No critical finding"),
    "warning": N_("No warning or worse"),
    "note": N_("No finding"),
}


def with_verdict(result: Result, criteria: Sequence[Criterion]) -> Result:
    """Returns the result with each criterion judged, and the worst of their verdicts as its own."""
    if not criteria:
        return result
    requirements = [_requirement(result, criterion) for criterion in criteria]
    verdict = worst_of(requirement.verdict for requirement in requirements)
    return result.model_copy(update={"requirements": requirements, "verdict": verdict})


def _requirement(result: Result, criterion: Criterion) -> Requirement:
    """Returns the record of one criterion. Nothing passes while a finding puts the audit in doubt."""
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
        judged = Judgement("inconclusive", f"{judged.explanation} {caveat}")
    metric = None if isinstance(criterion, NoFindings) else metric_of(criterion, result.metrics).name
    score = result.score(metric) if metric else None
    is_overall = isinstance(criterion, Bound) and not (criterion.every_slice or criterion.is_on_groups)
    is_plain = is_overall and not (result.doubts() or result.tuned_threshold or result.data.unpredicted_share)
    return Requirement(
        rule=criterion.rule,
        description=description,
        metric=metric,
        verdict=judged.verdict,
        explanation=judged.explanation,
        is_plain=bool(is_plain and judged.is_plain and score and score.ends and not score.unreliable),
        rows_to_settle=judged.rows_to_settle,
    )


def _exact(bound: float) -> str:
    """Returns a bound as text, with all the digits that the user gave."""
    return f"{bound:,.12g}".replace("-", "−")


def _judge_bound(result: Result, criterion: Bound) -> tuple[str, Judgement]:
    """Returns a bound on a score in words, and its judgement."""
    info = metric_of(criterion, result.metrics)
    metric, label = info.name, info.label
    description = _(_BOUNDS[criterion.operator], metric=label, bound=_exact(criterion.bound))
    if criterion.at_most is not None:
        description = _(
            "{metric} is between {low} and {high}",
            metric=label,
            low=_exact(criterion.bound),
            high=_exact(criterion.at_most),
        )
    if criterion.is_on_drift:
        return description, _judge_drift(result, criterion)
    if result.data.scored == "unlabelled":
        return description, _without_outcomes(result, metric)
    if criterion.is_on_groups:
        description = _("{description} for every protected group", description=description)
        return description, judge_groups(result, criterion, metric)
    if criterion.every_slice:
        slices = (
            _("every slice of {column}", column=criterion.column) if criterion.column else _("every slice")
        )
        if criterion.fewest_rows:
            description = _(
                "{description} in {slices} with at least {rows}",
                description=description,
                slices=slices,
                rows=wording.rows(criterion.fewest_rows),
            )
        else:
            description = _("{description} in {slices}", description=description, slices=slices)
        return description, judge_slices(result, criterion, metric)
    reviewed = next(model for model in result.models if model.name == result.reviewed)
    reason = reviewed.skipped_metrics.get(metric)
    interval = result.score(metric) or Interval(value=None, reason=reason)
    rows = interval.n if isinstance(interval, Estimate) else result.data.training_rows or 0
    judged = judge_limits(result, metric, interval, criterion, _sample_behind(result, rows))
    return description, with_overturning_error(result, judged, info, interval, criterion, rows)


def _sample_behind(result: Result, rows: int) -> int:
    """Returns the size of the sample that gave a score on `rows` rows. For a holdout it is the table's."""
    return result.rows_in_all if result.data.scored == "holdout" else rows


def _without_outcomes(result: Result, metric: str) -> Judgement:
    """Returns the inconclusive judgement for unlabelled rows, with the estimated score if there is one."""
    expected = next((score for score in result.expected if score.metric == metric), None)
    return Judgement(
        "inconclusive",
        sentences(
            _("There are no outcomes yet."),
            expected
            and _(
                "The estimate is {estimate}, and an estimate passes nothing.", estimate=with_span(expected)
            ),
        ),
    )


def _judge_drift(result: Result, criterion: Bound) -> Judgement:
    """Returns the worst verdict of the output and the watched columns. One not compared is no pass."""
    judged = [Judgement("inconclusive", each.reason) for each in result.uncompared]
    for each in result.drift:
        column = sentences(wording.quoted(each.column), each.part)
        psi = Interval(value=each.psi, low=each.low, high=each.high)
        judged.append(judge_limits(result, PSI, psi, criterion, 0, _("For {column} it", column=column)))
    if not judged:
        return Judgement("inconclusive", _("There is no earlier run of this model to compare with."))
    worst = worst_of(each.verdict for each in judged)
    return next(each for each in judged if each.verdict == worst)


def _judge_difference(result: Result, criterion: Difference) -> tuple[str, Judgement]:
    """Returns a comparison with a rival, the last run or the reference in words, and its judgement."""
    info = metric_of(criterion, result.metrics)
    metric, label = info.name, info.label
    models = [model.name for model in result.models]
    against, bound = criterion.resolved(models, result.reviewed, result.since_reference is not None)
    if against is None:
        other, interval = _("in the last run"), _change(result.since_last_run, metric)
    elif against not in models or against == result.reviewed:
        other, interval, against = _("in the reference"), _change(result.since_reference, metric), None
    else:
        other, interval = _("for “{against}”", against=against), _comparison(result, metric, against)
    # More rows now cannot narrow the last run's share of the uncertainty.
    own = result.estimate(metric)
    rows = 0 if against is None else _sample_behind(result, own.n if own else result.rows_in_all)
    judged = judge_score(result, metric, interval, criterion.operator, bound, rows, _("The difference"))
    judged = _without_outcomes(result, metric) if result.data.scored == "unlabelled" else judged
    sign_of_margin = (bound > 0) - (bound < 0)
    relation = _RELATIONS[criterion.operator, sign_of_margin]
    return _(relation, metric=label, size=_exact(abs(bound)), other=other), judged


def _comparison(result: Result, metric: str, against: str) -> Interval:
    """Returns the reviewed model's score less the rival's, or an empty interval that says why there is
    none."""
    matching = (c for c in result.contests() if (c.against, c.metric) == (against, metric))
    return next(matching, None) or Interval(
        value=None, reason=_("the two models do not both have this metric")
    )


def _change(since: SinceLastRun | None, metric: str) -> Interval:
    """Returns the change since an earlier run for this metric alone, or an empty interval that says why there
    is none."""
    if since and since.damaged:
        return Interval(value=None, reason=_("the last run is damaged"))
    if since is None or since.incomparable:
        return Interval(value=None, reason=since.incomparable if since else _("there is no earlier run yet"))
    change = next((change for change in since.changes if change.metric == metric), None)
    if change is None:
        return Interval(value=None, reason=_("the two runs do not both have this metric"))
    low, high = change.unadjusted or (None, None)
    return change.model_copy(update={"low": low, "high": high})


def _judge_findings(result: Result, criterion: NoFindings) -> tuple[str, Judgement]:
    """Returns `no CODE` or `no SEVERITY` in words, and its judgement. Findings about rivals do not count."""
    severity, code = criterion.severity, criterion.code
    description = _(_NO_FINDINGS[severity]) if severity else _("No {code} finding", code=code)
    if criterion.beyond is not None:
        label = leading_metric(result.metrics).label
        description = _("No drop in {label} beyond {size}", label=label, size=_exact(criterion.beyond))
    relevant = [finding for finding in result.findings if not result.is_about_rival(finding)]
    if severity:
        matching = [finding for finding in relevant if finding.severity in _AS_BAD[severity]]
    else:
        matching = [finding for finding in relevant if finding.code == code and not finding.is_expected]
    standing = dict.fromkeys(finding.code for finding in matching if not finding.waived)
    if standing:
        return description, Judgement("fail", _("The audit found {items}.", items=", ".join(standing)))
    waived = ", ".join(dict.fromkeys(finding.code for finding in matching))
    none_found = (
        _("None, apart from the waived {waived}.", waived=waived) if waived else _("The audit found none.")
    )
    if severity:
        return description, _judge_all_checks(result, severity, none_found)
    assert code is not None
    of_rivals = [one.model for one in result.findings if one.code == code and result.is_about_rival(one)]
    if of_rivals and not waived:
        rivals = listed(quoted(model) for model in dict.fromkeys(of_rivals) if model)
        none_found = _("The audit found it only in {rivals}, not in the model under review.", rivals=rivals)
    return description, _judge_check(result, code, none_found)


def _judge_check(result: Result, code: Code, none_found: str) -> Judgement:
    """Returns the verdict on `no CODE` when no such finding stands. A check that did not run is no pass."""
    check = next((check for check in result.checks if check.code == code), None)
    if check is None:
        return _judge_absent_check(result, code)
    if check.status == "explained" and code == POPULATION_SHIFT:  # the column has moved, whatever the cause
        return Judgement("fail", _("The audit found {items}.", items=BROKEN_INPUT))
    if check.status in ("skipped", "explained"):
        return Judgement(
            "inconclusive", _("The check gave no answer: {reason}.", reason=clause(check.reason))
        )
    if not settles(check):
        explanation = sentences(_("These data cannot rule it out."), check.reason, check.lacking)
        return Judgement("inconclusive", explanation, check.rows_to_settle)
    if check.status == "undecided":
        return Judgement("pass", check.reason or "")
    return Judgement("pass", none_found)


def _judge_absent_check(result: Result, code: Code) -> Judgement:
    """Returns the verdict on `no CODE` when that check does not apply. It passes only where the fault cannot
    exist."""
    rule = next((rule for rule in ALL_RULES if rule.code == code), None)
    if rule is None:
        raise InputError(f"No finding has the code {code!r}. docs/findings.md lists the codes.")
    if result.data.scored == "unlabelled" and rule.labels != "none":
        return _without_outcomes(result, "")
    is_first_run = result.provenance.has_history and result.since_last_run is None
    if code == BROKEN_INPUT and not result.column_summaries:
        return Judgement("inconclusive", _("No column is watched."))
    if code in _HISTORY_CODES and is_first_run and (code == STALE_DATA or not result.since_reference):
        if result.later_periods:
            return _before_the_history(result)
        return Judgement(
            "pass",
            _(
                "The history holds no earlier run, so nothing was compared. That is right only for its first "
                "run: otherwise the folder was not kept between runs."
            ),
        )
    if code == PENDING_LABELS:
        return Judgement("pass", _("Every prediction has its outcome."))
    return Judgement("inconclusive", _("That check does not apply to this audit."))


def _before_the_history(result: Result) -> Judgement:
    """Returns the verdict on a comparison when every stored period is later, as after a mistyped year."""
    return Judgement(
        "inconclusive",
        n_(
            "The history has {n} period after {period} and none before it, so nothing was compared. Check "
            "the period.",
            "The history has {n} periods after {period} and none before it, so nothing was compared. Check "
            "the period.",
            result.later_periods,
            period=result.review.period,
        ),
    )


def _judge_all_checks(result: Result, severity: Severity, none_found: str) -> Judgement:
    """Returns the verdict on `no warnings` and its like when no such finding stands.

    They ask only that none was raised, since some check is undecided in nearly every audit. But the model
    must have been checked, and so must the comparisons and directions that the user asked for.
    """
    if result.data.scored == "unlabelled":
        return _without_outcomes(result, "")
    if result.later_periods and severity != "critical":
        return _before_the_history(result)
    for check in result.checks if severity != "critical" else ():
        if check.status == "skipped" and check.code in (*_HISTORY_CODES, WRONG_DIRECTION):
            unchecked = _("The check for {code} gave no answer.", code=check.code)
            return Judgement("inconclusive", sentences(unchecked, check.reason))
    undecided = [check for check in result.checks if check.status == "undecided"]
    if not undecided:
        return Judgement("pass", none_found)
    reasons = [check.reason for check in undecided[:_REASONS_GIVEN]]
    caveat = _("It could not rule out {items}.", items=listed([check.code for check in undecided], 5))
    return Judgement("pass", sentences(none_found, caveat, *reasons))

"""Runs every rule over a result."""

from collections.abc import Mapping, Sequence
from functools import partial

from reportgen.errors import InputError
from reportgen.findings import (
    bias,
    ensembles,
    fairness,
    history,
    leakage,
    monitoring,
    precision,
    probabilities,
    ranges,
    sample,
    selection,
    skill,
    slices,
    stability,
    timeline,
)
from reportgen.findings.rule import CannotCheck, Concern, Rule, Undecided
from reportgen.inputs.names import suggestion
from reportgen.result.audit import Result
from reportgen.result.base import Code
from reportgen.result.drift import PENDING_LABELS
from reportgen.result.provenance import UnusedOption
from reportgen.result.verdicts import Check, Finding
from reportgen.wording import _

# Among findings of one severity, earlier topics come first.
_TOPICS = (
    leakage,
    skill,
    selection,
    history,
    monitoring,
    fairness,
    bias,
    ranges,
    slices,
    timeline,
    probabilities,
    sample,
    precision,
    stability,
    ensembles,
)
ALL_RULES: tuple[Rule, ...] = tuple(rule for topic in _TOPICS for rule in topic.RULES)


def settles(check: Check) -> bool:
    """Whether it gave an answer on which `no CODE` can be judged."""
    is_enough = any(rule.code == check.code and rule.passes_undecided for rule in ALL_RULES)
    return check.status in ("fired", "passed") or (check.status == "undecided" and is_enough)


def check_waivers(waive: Mapping[str, str]) -> None:
    """Refuses unknown codes and empty reasons, all at once."""
    codes, mistakes = [rule.code for rule in ALL_RULES], []
    for code, reason in waive.items():
        if code not in codes:
            hint = suggestion(code, sorted(codes), "codes")
            mistakes.append(f"Cannot waive {code!r}: no finding has that code. {hint}")
        elif not reason.strip():
            mistakes.append(
                f'The waiver of {code} needs a written reason: --waive "{code}=why it is acceptable".'
            )
    if mistakes:
        raise InputError("\n".join(mistakes))


def with_findings(result: Result, waive: Mapping[str, str], rules: Sequence[Rule] = ALL_RULES) -> Result:
    """The result with its findings, gravest first and waived ones last, and the checks that were made."""
    raised: dict[Rule, list[Concern]] = {}
    unsettled: dict[Rule, CannotCheck | Undecided] = {}
    is_unlabelled = result.data.scored == "unlabelled"
    is_lopsided = monitoring.labelled_rows_differ(result) and PENDING_LABELS not in waive
    for rule in rules:
        if (rule.labels == "none" or not is_unlabelled) and rule.applies(result):
            raised[rule] = []
            try:
                if is_lopsided and rule.labels == "all":
                    raise Undecided(
                        _("The {cases} that have an outcome differ from the others, which would distort it.")
                    )
                raised[rule].extend(rule.check(result))  # what it yields before it raises is kept
            except (CannotCheck, Undecided) as reason:
                unsettled[rule] = reason

    by_code = {rule.code: concerns for rule, concerns in raised.items()}
    findings, checks = list[Finding](), list[Check]()
    for rule, concerns in raised.items():
        causes = [_cause_of(concern, rule, by_code) for concern in concerns]
        own = [concern for concern, cause in zip(concerns, causes, strict=True) if cause is None]
        findings += [_finding(rule, concern, waive.get(rule.code)) for concern in own]
        own = [concern for concern in own if not concern.is_expected]
        concerns = [concern for concern in concerns if not concern.is_expected]
        check = partial(Check, code=rule.code, question=_(rule.question))
        only_rivals = all(concern.model not in (None, result.reviewed) for concern in concerns)
        if rule in unsettled and only_rivals:
            why = unsettled[rule]
            checks.append(
                check(status="undecided" if isinstance(why, Undecided) else "skipped", reason=str(why))
            )
        elif own:
            checks.append(check(status="fired"))
        elif concerns:
            checks.append(
                check(
                    status="explained", reason=_("Its cause is already reported as {code}.", code=causes[0])
                )
            )
        else:
            checks.append(check(status="passed"))
    unused = [*result.unused_options, *_unused_waivers(waive, findings)]
    checked = result.model_copy(update={"findings": findings, "checks": checks, "unused_options": unused})
    return checked.model_copy(update={"findings": checked.ranked_findings()})


def _unused_waivers(waive: Mapping[str, str], findings: Sequence[Finding]) -> list[UnusedOption]:
    raised = {finding.code for finding in findings}
    return [
        UnusedOption(option="waive", value=code, reason=_("there is no such finding to waive"))
        for code in waive
        if code not in raised
    ]


def _cause_of(concern: Concern, rule: Rule, raised: Mapping[Code, list[Concern]]) -> str | None:
    """The code of another finding on the same model that names this one's cause. A note hides only notes."""
    for code in (*rule.explained_by, *concern.explained_by):
        for other in raised.get(code, ()):
            same_model = None in (other.model, concern.model) or other.model == concern.model
            if same_model and (other.severity != "note" or concern.severity == "note"):
                return code
    return None


def _finding(rule: Rule, concern: Concern, waived: str | None) -> Finding:
    return Finding(
        code=rule.code,
        severity=concern.severity,
        model=concern.model,
        message=concern.message,
        advice=concern.advice,
        evidence=concern.evidence,
        names_model=concern.names_model,
        slices=list(concern.slices),
        is_expected=concern.is_expected,
        waived=waived and waived.strip(),
        doubts_audit=rule.doubts_audit and concern.severity != "note" and not concern.is_benign,
    )

"""Runs the rules of every topic over a result."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import get_args

from reportgen.errors import InputError
from reportgen.findings.common.rule import CannotCheck, Concern, Needs, Rule, Undecided
from reportgen.findings.drift import labelled_rows_differ
from reportgen.inputs.names import suggestion
from reportgen.result.audit import Result
from reportgen.result.base import Code, Severity
from reportgen.result.drift import PENDING_LABELS
from reportgen.result.provenance import UnusedOption
from reportgen.result.topics import topics_in
from reportgen.result.verdicts import Check, Finding
from reportgen.wording import _, quoted, sentences


def _rules_of_all_topics() -> tuple[Rule, ...]:
    """Returns every rule, by priority and then in the order of the topics."""
    rules = [rule for topic in topics_in("reportgen.findings").values() for rule in topic.RULES]
    return tuple(sorted(rules, key=lambda rule: rule.priority))


ALL_RULES = _rules_of_all_topics()


@dataclass(frozen=True)
class _Answer:
    """What one rule's check gave."""

    rule: Rule
    concerns: list[Concern]
    unsettled: CannotCheck | Undecided | None
    """What the check raised. It may have yielded concerns before that, such as about rival models."""


def settles(check: Check) -> bool:
    """Returns whether the check gave an answer on which `no CODE` can be judged."""
    if check.status == "undecided":
        return any(rule.code == check.code and rule.passes_undecided for rule in ALL_RULES)
    return check.status in ("fired", "passed")


def check_waivers(waive: Mapping[str, str]) -> None:
    """Raises one InputError that names every unknown code and every empty reason among the user's waivers."""
    codes = [rule.code for rule in ALL_RULES]
    mistakes = []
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


def with_findings(
    result: Result,
    waive: Mapping[str, str],
    rules: Sequence[Rule] = ALL_RULES,
    other_runs: Sequence[Result] = (),
) -> Result:
    """Returns the result with the checks that were made, and its findings: gravest first, waived ones last.

    `waive` maps codes, as the user wrote them, to the reasons for accepting those findings.
    `other_runs` are the same result with each further training run in the place of the first.
    """
    is_unlabelled = result.data.scored == "unlabelled"
    labels_mislead = bool(labelled_rows_differ(result)) and PENDING_LABELS not in waive
    answers = []
    for rule in (rule for rule in rules if rule.labels == "none" or not is_unlabelled):
        views = enumerate([result] if rule.sees_first_run_only else [result, *other_runs])
        by_place = {place: _run(rule, view, labels_mislead) for place, view in views if rule.applies(view)}
        if by_place:
            answers.append(_over_runs(rule, by_place, result))
    raised = {answer.rule.code: answer.concerns for answer in answers}
    findings = [
        _finding(answer.rule, concern, waive.get(answer.rule.code))
        for answer in answers
        for concern in answer.concerns
        if _cause_of(concern, answer.rule, raised) is None
    ]
    checks = [_check(answer, raised, result.reviewed) for answer in answers]
    unused = [*result.unused_options, *_unused_waivers(waive, findings)]
    checked = result.model_copy(update={"findings": findings, "checks": checks, "unused_options": unused})
    return checked.model_copy(update={"findings": checked.ranked_findings()})


def _run(rule: Rule, result: Result, labels_mislead: bool) -> _Answer:
    """Returns the rule's answer. `labels_mislead` says that the labelled rows are unlike the others."""
    if labels_mislead and rule.labels == "all":
        reason = _("The {cases} that have an outcome differ from the others, which would distort it.")
        return _Answer(
            rule, [], Undecided(reason, Needs(other=_("It needs the outcomes that are still missing.")))
        )
    concerns: list[Concern] = []
    try:
        for concern in rule.check(result):
            concerns.append(concern)
    except (CannotCheck, Undecided) as unsettled:
        return _Answer(rule, concerns, unsettled)
    return _Answer(rule, concerns, None)


def _over_runs(rule: Rule, by_place: Mapping[int, _Answer], result: Result) -> _Answer:
    """Returns one answer from those with each training run in turn, so that their order does not matter.

    Each model gets the concerns of its worst run. The check passes only if it does for every run.
    """

    def run_at(place: int, model: str | None) -> str | None:
        runs = result.runs_of(model or result.reviewed)
        return quoted(runs[place % len(runs)]) if runs else None

    concerns = []
    for model in dict.fromkeys(one.model for answer in by_place.values() for one in answer.concerns):
        own = {at: [one for one in answer.concerns if one.model == model] for at, answer in by_place.items()}
        worst = min(own, key=lambda place: _mildness(own[place]))
        is_of_one_run = rule.sees_first_run_only or any(each != own[worst] for each in own.values())
        run = run_at(worst, model) if is_of_one_run else None
        seen_in = run and _("This is seen in the run {run}.", run=run)
        concerns += [replace(one, message=sentences(one.message, seen_in)) for one in own[worst]]
    open_ = {place: answer.unsettled for place, answer in by_place.items() if answer.unsettled}
    if not open_:
        first = rule.sees_first_run_only and run_at(0, None)
        only_one = CannotCheck(_("Only one run, {run}, was checked.", run=first)) if first else None
        return _Answer(rule, concerns, only_one)
    place = min(open_, key=lambda place: isinstance(open_[place], Undecided))
    unsettled, run = open_[place], run_at(place, None)
    if run and any(str(answer.unsettled) != str(unsettled) for answer in by_place.values()):
        unsettled.args = (sentences(str(unsettled), _("This is seen in the run {run}.", run=run)),)
    return _Answer(rule, concerns, unsettled)


def _mildness(concerns: Sequence[Concern]) -> tuple[int, bool]:
    """Returns a key that puts the gravest concerns first, and none at all last."""
    severities = get_args(Severity)
    keys = ((severities.index(concern.severity), concern.is_expected) for concern in concerns)
    return min(keys, default=(len(severities), True))


def _check(answer: _Answer, raised: Mapping[Code, list[Concern]], reviewed: str) -> Check:
    """Returns the record of how the rule's question was answered."""
    rule = answer.rule
    code, question = rule.code, _(rule.question)
    faults = [concern for concern in answer.concerns if not concern.is_expected]
    are_all_about_rivals = all(fault.model not in (None, reviewed) for fault in faults)
    if answer.unsettled is not None and are_all_about_rivals:
        if isinstance(answer.unsettled, Undecided):
            return Check(
                code=code,
                question=question,
                status="undecided",
                reason=str(answer.unsettled),
                rows_to_settle=answer.unsettled.needs.rows,
                lacking=answer.unsettled.needs.other,
                doubts_audit=rule.doubts_audit,
            )
        return Check(code=code, question=question, status="skipped", reason=str(answer.unsettled))
    if not faults:
        return Check(code=code, question=question, status="passed")
    causes = [_cause_of(fault, rule, raised) for fault in faults]
    if None in causes:
        return Check(code=code, question=question, status="fired")
    reason = _("Its cause is already reported as {code}.", code=causes[0])
    return Check(code=code, question=question, status="explained", reason=reason)


def _unused_waivers(waive: Mapping[str, str], findings: Sequence[Finding]) -> list[UnusedOption]:
    """Returns a record of each waiver whose finding was not raised."""
    raised = {finding.code for finding in findings}
    return [
        UnusedOption(option="waive", value=code, reason=_("there is no such finding to waive"))
        for code in waive
        if code not in raised
    ]


def _cause_of(concern: Concern, rule: Rule, raised: Mapping[Code, list[Concern]]) -> Code | None:
    """Returns the code of another concern about the same model that names this one's cause, or None.

    A note can explain only a note, so that a warning never hides behind something milder.
    """
    for code in (*rule.explained_by, *concern.explained_by):
        for other in raised.get(code, ()):
            same_model = None in (other.model, concern.model) or other.model == concern.model
            if same_model and (other.severity != "note" or concern.severity == "note"):
                return code
    return None


def _finding(rule: Rule, concern: Concern, waived: str | None) -> Finding:
    """Returns the concern as it is stored. `waived` is the user's reason for accepting it, if any."""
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
        waived=waived.strip() if waived else waived,
        doubts_audit=rule.doubts_audit and concern.severity != "note" and not concern.is_benign,
    )

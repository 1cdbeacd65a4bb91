"""The box at the top of page one: can the model be used?

Without requirements its headline follows from what the checks settled. Finding nothing does not show that all
is well, so "No fault was found" needs every check to have given an answer.
"""

from dataclasses import dataclass, replace

from reportgen.render.frame import requirements
from reportgen.render.page_one.one_run import of_one_run
from reportgen.render.sections.breaks import alert
from reportgen.render.sections.comparison import is_beaten
from reportgen.render.sections.performance.classes import classes_never_found
from reportgen.render.sections.slices import weaker_slices
from reportgen.render.shared import lookup
from reportgen.render.topics import PAGE_ONE_OFFERS
from reportgen.result.audit import Result
from reportgen.result.performance import NO_BETTER_THAN_BASELINE, SUSPICIOUSLY_PERFECT
from reportgen.result.slices import WEAK_SLICE
from reportgen.result.verdicts import Finding
from reportgen.wording import N_, _, listed, n_, quoted, sentences

_DEPARTURES = [offer.departure for offer in PAGE_ONE_OFFERS if offer.departure]
_MAY_BE_A_LEAK = N_("A score this good often means that the outcome has leaked into the model's inputs.")


@dataclass(frozen=True)
class Decision:
    """What the box says."""

    tone: str
    """A verdict, or else `open`. It gives the box its colour."""
    headline: str
    reason: str


def decision_of(result: Result) -> Decision:
    """Returns what the box says. A broken input comes first, since it may be the cause of all the rest."""
    decision = _decision(result)
    return replace(decision, reason=sentences(alert(result), decision.reason))


def _decision(result: Result) -> Decision:
    """Returns the box by the findings. A reader may stop there, so it owns up to what is still wrong."""
    model_findings = [finding for finding in result.findings if not result.is_about_rival(finding)]
    standing = [finding for finding in model_findings if finding.waived is None]
    serious = [finding for finding in standing if finding.severity != "note"]
    is_too_good = lookup.is_among(SUSPICIOUSLY_PERFECT, standing)
    if result.verdict:
        return _by_requirements(result, result.verdict, len(serious), is_too_good)
    need_attention = n_("{n} finding needs attention.", "{n} findings need attention.", len(serious))
    if any(finding.severity == "critical" for finding in serious):
        return Decision("fail", _("Not as it is."), need_attention)
    if is_too_good:
        reason = sentences(_(_MAY_BE_A_LEAK), need_attention if serious else None)
        return Decision("inconclusive", _("Too good to take on trust."), reason)
    if serious:
        return Decision("inconclusive", _("Only with care."), need_attention)
    headline, reason = _without_warnings(result, model_findings)
    return Decision("open", headline, reason)


def _by_requirements(result: Result, verdict: str, serious: int, is_too_good: bool) -> Decision:
    """Returns the box for a model with requirements. A pass also counts the `serious` findings that stand."""
    headlines = {"pass": _("Pass."), "fail": _("Fail."), "inconclusive": _("Inconclusive.")}
    reasons = [requirements.conclusion(result)]
    if verdict == "pass" and serious:
        reasons.append(
            n_("Even so, {n} finding needs attention.", "Even so, {n} findings need attention.", serious)
        )
    if verdict == "pass" and is_too_good:
        reasons.append(_(_MAY_BE_A_LEAK))
    return Decision(verdict, headlines[verdict], sentences(*reasons))


def _without_warnings(result: Result, model_findings: list[Finding]) -> tuple[str, str]:
    """Returns the headline and its reason for a model with neither requirements nor standing warnings."""
    if is_beaten(result):
        return _("Another model does better."), _("No warning stands against this one.")
    if result.data.scored == "unlabelled":
        return _("Not known yet."), _("There are no outcomes to judge it by.")
    missed = classes_never_found(result)
    if missed:
        reason = _("It finds none of the {cases} of {classes}.", classes=listed(map(quoted, missed), 3))
        return _("It misses a whole class."), sentences(
            *of_one_run(result, [reason]), _unsettled_checks(result)
        )
    left_open = _left_open(result)
    if left_open:
        return _("Some questions are open."), left_open
    left_to_the_reader = _(
        "No requirements were set, so whether the scores are good enough is for you to judge."
    )
    if any(finding.severity != "note" for finding in model_findings):
        return _("Every serious finding was waived."), left_to_the_reader
    if model_findings or _is_clearly_off(result) or _is_clearly_behind(result):
        return _("Nothing serious was found."), left_to_the_reader
    return _("No fault was found."), left_to_the_reader


def _is_clearly_off(result: Result) -> bool:
    """Returns whether the data prove that the predictions depart from what happened."""
    return any(departure.sentence(result) for departure in _DEPARTURES)


def _is_clearly_behind(result: Result) -> bool:
    """Returns whether some slice is behind the others, or the model is behind a guess on any metric."""
    return bool(weaker_slices(result)) or any(baseline.outcome == "worse" for baseline in result.baselines)


def _left_open(result: Result) -> str:
    """Returns what the checks did not settle, or an empty text if they settled everything."""
    parts = []
    may_matter = any(lookup.undecided(result, departure.check) for departure in _DEPARTURES)
    if may_matter and _is_clearly_off(result):
        parts.append(_("Its predictions are clearly off, which may matter."))
    if lookup.status(result, NO_BETTER_THAN_BASELINE) == "skipped":
        parts.append(_("It is not known whether the model beats the baseline."))
    if lookup.status(result, WEAK_SLICE) == "skipped":
        parts.append(_("It is not known whether it does worse in some groups."))
    return sentences(*parts, _unsettled_checks(result))


def _unsettled_checks(result: Result) -> str | None:
    """Returns how many checks are undecided, or None if none is."""
    count = len(lookup.checks(result, "undecided"))
    if not count:
        return None
    return n_(
        "{n} check could neither find a fault nor rule one out.",
        "{n} checks could neither find a fault nor rule one out.",
        count,
    )

"""The box at the top of page one: can the model be used?

Without requirements its headline follows from what the checks settled. Finding nothing does not show that all
is well, so "No fault was found" needs every check to have given an answer.
"""

from dataclasses import dataclass

from reportgen.render import leanings, lookup
from reportgen.result.audit import Result
from reportgen.result.calibration import MISCALIBRATED
from reportgen.result.performance import NO_BETTER_THAN_BASELINE, SUSPICIOUSLY_PERFECT
from reportgen.result.ranges import UNDERCOVERING_RANGE
from reportgen.result.residuals import SYSTEMATIC_ERROR
from reportgen.result.slices import WEAK_SLICE
from reportgen.result.verdicts import Finding
from reportgen.wording import _, listed, n_, quoted, sentences


@dataclass(frozen=True)
class Decision:
    tone: str
    """A verdict, or else `open`."""
    headline: str
    reason: str


def decision_of(result: Result) -> Decision:
    """Returns what the box says. A reader may stop there, so it owns up to what is still wrong."""
    own = [one for one in result.findings if not result.is_about_rival(one)]
    serious = [one for one in own if one.severity != "note" and one.waived is None]
    is_too_good = any(one.code == SUSPICIOUSLY_PERFECT and one.waived is None for one in own)
    doubt = _("A score this good often means that the outcome has leaked into the model's inputs.")
    if result.verdict:
        headlines = {"pass": _("Pass."), "fail": _("Fail."), "inconclusive": _("Inconclusive.")}
        even_so = n_(
            "Even so, {n} finding needs attention.", "Even so, {n} findings need attention.", len(serious)
        )
        owned_up = [serious and even_so, is_too_good and doubt] if result.verdict == "pass" else []
        return Decision(
            result.verdict, headlines[result.verdict], sentences(verdict_sentence(result), *owned_up)
        )
    count = n_("{n} finding needs attention.", "{n} findings need attention.", len(serious))
    if any(one.severity == "critical" for one in serious):
        return Decision("fail", _("Not as it is."), count)
    if is_too_good:
        return Decision("inconclusive", _("Too good to take on trust."), sentences(doubt, serious and count))
    if serious:
        return Decision("inconclusive", _("Only with care."), count)
    return Decision("open", *_without_warnings(result, own))


def _without_warnings(result: Result, own: list[Finding]) -> tuple[str, str]:
    """Returns the headline and its reason for a model with neither requirements nor standing warnings."""
    if lookup.is_beaten(result):
        return _("Another model does better."), _("No warning stands against this one.")
    if result.data.scored == "unlabelled":
        return _("Not known yet."), _("There are no outcomes to judge it by.")
    if missed := leanings.never_found(result):
        told = _("It finds none of the {cases} of {classes}.", classes=listed(map(quoted, missed), 3))
        return _("It misses a whole class."), sentences(told, _unsettled_checks(result))
    if left_open := _left_open(result):
        return _("Some questions are open."), left_open
    yours = _("No requirements were set, so whether the scores are good enough is for you to judge.")
    if any(one.severity != "note" for one in own):
        return _("Every serious finding was waived."), yours
    if own or _is_clearly_off(result) or _is_clearly_behind(result):
        return _("Nothing serious was found."), yours
    return _("No fault was found."), yours


def _is_clearly_off(result: Result) -> bool:
    return any(lean(result) for lean in (leanings.of_probabilities, leanings.of_numbers, leanings.of_ranges))


def _is_clearly_behind(result: Result) -> bool:
    """Returns whether some slice is behind the others, or the model is behind a guess on any metric."""
    return bool(leanings.weaker_slices(result)) or any(one.outcome == "worse" for one in result.baselines)


def _left_open(result: Result) -> str:
    """Returns what the checks did not settle, or an empty text if they settled everything."""
    may_matter = any(
        lookup.undecided(result, code) for code in (MISCALIBRATED, SYSTEMATIC_ERROR, UNDERCOVERING_RANGE)
    )
    return sentences(
        may_matter and _is_clearly_off(result) and _("Its predictions are clearly off, which may matter."),
        lookup.status(result, NO_BETTER_THAN_BASELINE) == "skipped"
        and _("It is not known whether the model beats a guess."),
        lookup.status(result, WEAK_SLICE) == "skipped"
        and _("It is not known whether it does worse in some groups."),
        _unsettled_checks(result),
    )


def _unsettled_checks(result: Result) -> str | None:
    if not (count := len(lookup.checks(result, "undecided"))):
        return None
    return n_(
        "{n} check could neither find a fault nor rule one out.",
        "{n} checks could neither find a fault nor rule one out.",
        count,
    )


def verdict_sentence(result: Result) -> str | None:
    """Returns how the requirements came out, or None if there are none."""
    total = len(result.requirements)
    if not total:
        return None
    failed, open_ = (sum(r.verdict == v for r in result.requirements) for v in ("fail", "inconclusive"))
    if not failed and not open_:
        return {1: _("The requirement is met."), 2: _("Both requirements are met.")}.get(
            total, _("All {total} requirements are met.", total=total)
        )
    if not failed and result.doubts():
        return _("No requirement can pass while the audit itself is in doubt; see the findings.")
    if total == 1:
        return _("The requirement is not met.") if failed else _("These data cannot settle the requirement.")
    parts = (
        failed and n_("{n} is not met", "{n} are not met", failed),
        open_ and _("{open} cannot be settled by these data", open=open_),
    )
    return _("Of {total} requirements, {items}.", total=total, items=listed(part for part in parts if part))

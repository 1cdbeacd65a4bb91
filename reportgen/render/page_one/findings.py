"""Which findings page one states, and what it says of the others and of the checks that are still open."""

from collections.abc import Iterator, Sequence

from reportgen.render.frame.findings import counted
from reportgen.render.questions import Question
from reportgen.render.shared import lookup
from reportgen.render.shared.text import word
from reportgen.render.topics import PAGE_ONE_OFFERS
from reportgen.result.audit import Result
from reportgen.result.slices import WEAK_SLICE
from reportgen.result.verdicts import Finding
from reportgen.wording import _, sentences

_QUESTION_OF: dict[str, Question] = {
    code: question for offer in PAGE_ONE_OFFERS for code, question in offer.findings_under.items()
}
_ROUTINE_NOTES: set[str] = {code for offer in PAGE_ONE_OFFERS for code in offer.routine_notes}
_FEWEST_FINDINGS = 2
"""Notes are shown only to bring the findings on the page up to this number."""


def main_findings(result: Result, places: int) -> list[Finding]:
    """Returns the findings for the page, gravest first. The vital ones stand even if the places run out."""
    candidates = _candidates(result)
    free = places - sum(_is_vital(result, finding) for finding in candidates)
    chosen = []
    for finding in candidates:
        if _is_vital(result, finding):
            chosen.append(finding)
        elif free > 0:
            chosen.append(finding)
            free -= 1
    return chosen


def _is_vital(result: Result, finding: Finding) -> bool:
    """Returns whether a finding is critical, or a reason not to trust the figures, such as a broken input."""
    if finding.severity == "critical":
        return True
    stands = finding.severity == "warning" and finding.waived is None and not result.is_about_rival(finding)
    return stands and (finding.doubts_audit or question_of(result, finding) is Question.QUALITY)


def _candidates(result: Result) -> list[Finding]:
    """Returns every warning and critical finding, waived or not, and notes if there are few of those."""
    chosen: list[Finding] = []
    for finding in result.ranked_findings():
        is_repeat = any(finding.code == other.code for other in chosen)
        has_place = len(chosen) < _FEWEST_FINDINGS and not is_repeat
        if finding.severity != "note" or (has_place and _is_news(result, finding)):
            chosen.append(finding)
    return chosen


def _is_news(result: Result, note: Finding) -> bool:
    """Returns whether a note tells a manager something about the model under review."""
    if note.code in _ROUTINE_NOTES or result.is_about_rival(note):
        return False
    # A weak slice answers "Where does it fail?" even if the difficulty of its cases explains it.
    return not note.is_expected or note.code == WEAK_SLICE


def question_of(result: Result, finding: Finding) -> Question:
    """Returns the question that the finding answers."""
    question = _QUESTION_OF.get(finding.code, Question.FAILURES)
    if question.value.is_of_the_recipe and finding.model != result.reviewed:
        return Question.FAILURES
    return question


def tag_of(finding: Finding, shown: Sequence[Finding]) -> str:
    """Returns a finding's severity, with a number for its advice to refer to if several are shown."""
    kind = word(finding.severity if finding.waived is None else "waived")
    place = next(place for place, other in enumerate(shown, start=1) if other is finding)
    return f"{kind} {place}" if len(shown) > 1 else kind


def left_over(findings: Sequence[Finding]) -> str:
    """Returns how many findings of each severity have no place on the page, or an empty text if all have."""
    return _("Not on this page: {findings}.", findings=counted(findings)) if findings else ""


def still_open(result: Result) -> str:
    """Returns what the undecided checks leave open, or an empty text if there are none."""
    return sentences(*_open_points(result))


def _open_points(result: Result) -> Iterator[str]:
    """Yields the subjects of the undecided checks, and in full those that could put the audit in doubt."""
    undecided = lookup.checks(result, "undecided")
    grave = [check for check in undecided if check.doubts_audit]
    asked = {_QUESTION_OF.get(check.code, Question.FAILURES) for check in undecided if check not in grave}
    if asked:
        subjects = [_(question.value.subject) for question in Question if question in asked]
        yield _("Still open: {subjects}.", subjects=_("; ").join(subjects))
    for check in grave:
        yield sentences(check.question, _("Not settled."), check.reason)

"""Page one's questions, each answered with the findings and the sentences that the topics offer for it."""

from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.render.display import Question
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
_REPLIES = sorted(
    (reply for offer in PAGE_ONE_OFFERS for reply in offer.replies), key=lambda reply: reply.order
)

_ONLY_OF_THE_REVIEWED_MODEL = (Question.STEADINESS, Question.JOINT_FAILURES)
"""A rival's finding would read as the answer to these, so it stands under `FAILURES` instead."""
_FEWEST_FINDINGS = 2
"""Notes are shown only to bring the findings on the page up to this number."""


@dataclass(frozen=True)
class Answer:
    """A question with what stands under it. It is false if nothing does."""

    question: str
    findings: list[Finding]
    sentences: list[str]

    @property
    def text(self) -> str:
        """The sentences as one paragraph."""
        return sentences(*self.sentences)

    def __bool__(self) -> bool:
        return bool(self.findings or self.sentences)


def answers_of(result: Result, most_findings: int) -> dict[Question, Answer]:
    """Returns the answer to every question, in the order of the page."""
    findings = _main_findings(result)[:most_findings]
    answers = {}
    for question in Question:
        shown = [finding for finding in findings if _question_of(result, finding) is question]
        answers[question] = Answer(_wording(result, question), shown, _sentences(result, question, shown))
    return answers


def _main_findings(result: Result) -> list[Finding]:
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


def _question_of(result: Result, finding: Finding) -> Question:
    """Returns the question under which the finding stands."""
    question = _QUESTION_OF.get(finding.code, Question.FAILURES)
    if question in _ONLY_OF_THE_REVIEWED_MODEL and finding.model != result.reviewed:
        return Question.FAILURES
    return question


def _wording(result: Result, question: Question) -> str:
    """Returns the question as the page asks it."""
    match question:
        case Question.QUALITY:
            return _("How good is it?")
        case Question.CALIBRATION:
            if result.ranges:
                return _("Do its ranges hold?")
            return _("Are the probabilities right?") if result.calibration else _("Is it right on average?")
        case Question.FAILURES:
            return _("Where does it fail?")
        case Question.STEADINESS:
            return _("Is it weak, or unsteady?")
        case Question.JOINT_FAILURES:
            return _("Do its parts fail together?")


def _sentences(result: Result, question: Question, shown: Sequence[Finding]) -> list[str]:
    """Returns what the topics say under the question, beyond the findings that are shown there."""
    replies = [reply for reply in _REPLIES if reply.question is question]
    replies_given = [text for reply in replies for text in reply.sentences(result, shown) if text]
    if replies_given or shown or question is not Question.FAILURES:
        return replies_given
    if result.data.scored == "unlabelled" or lookup.sliced_columns(result):
        return []
    # Silence would be taken to mean that the model fails nowhere.
    return [_("This was not looked into: no groups of {cases} were named to compare (--by, --search).")]


def tag_of(finding: Finding, shown: Sequence[Finding]) -> str:
    """Returns a finding's severity, with a number for its advice to refer to if several are shown."""
    kind = word(finding.severity if finding.waived is None else "waived")
    place = next(place for place, other in enumerate(shown, start=1) if other is finding)
    return f"{kind} {place}" if len(shown) > 1 else kind

"""Page one's questions, each answered with the findings and the sentences that the topics offer for it."""

from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.render.page_one.findings import question_of, tag_of
from reportgen.render.page_one.one_run import of_one_run
from reportgen.render.questions import Question
from reportgen.render.shared import lookup
from reportgen.render.topics import OFFERS_OF_ONE_RUN, PAGE_ONE_OFFERS
from reportgen.result.audit import Result
from reportgen.result.verdicts import Finding
from reportgen.wording import _, listed, sentences

_REPLIES = sorted(
    (reply for offer in PAGE_ONE_OFFERS for reply in offer.replies), key=lambda reply: reply.order
)
_OF_ONE_RUN = [reply for offer in OFFERS_OF_ONE_RUN for reply in offer.replies]


@dataclass(frozen=True)
class Answer:
    """A question with what answers it. It is false if nothing does."""

    question: str
    findings: list[Finding]
    sentences: list[str]
    """What the topics say beyond those findings."""
    pointer: str
    """The sentence that refers to those findings, which stand higher on the page."""

    @property
    def text(self) -> str:
        """The sentences as one paragraph."""
        return sentences(*self.sentences)

    def __bool__(self) -> bool:
        return bool(self.findings or self.sentences)


def answers_of(result: Result, findings: Sequence[Finding]) -> dict[Question, Answer]:
    """Returns the answer to every question, in the order of the page, given the findings on it."""
    answers = {}
    for question in Question:
        shown = [finding for finding in findings if question_of(result, finding) is question]
        tags = listed(tag_of(finding, findings) for finding in shown)
        answers[question] = Answer(
            question=_(question.value.wording(result)),
            findings=shown,
            sentences=_sentences(result, question, shown),
            pointer=_("See {findings} above.", findings=tags) if shown else "",
        )
    return answers


def _sentences(result: Result, question: Question, shown: Sequence[Finding]) -> list[str]:
    """Returns what the topics say under the question, beyond the findings that are shown there."""
    replies_given = []
    for reply in (reply for reply in _REPLIES if reply.question is question):
        texts = [text for text in reply.sentences(result, shown) if text]
        replies_given += of_one_run(result, texts) if reply.is_of_one_run or reply in _OF_ONE_RUN else texts
    if replies_given or shown or question is not Question.FAILURES:
        return replies_given
    if result.data.scored == "unlabelled" or lookup.sliced_columns(result):
        return []
    # Silence would be taken to mean that the model fails nowhere.
    return [_("This was not looked into: no groups of {cases} were named to compare (--by, --search).")]

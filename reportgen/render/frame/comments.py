"""Where each of the reviewer's comments stands, and the label that marks it as theirs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from markupsafe import Markup

from reportgen.render.shared import markdown
from reportgen.result.audit import Result
from reportgen.result.provenance import Comment
from reportgen.wording import _

CONCLUSION = "conclusion"
"""The name under which a comment goes to page one."""
_REVIEW = "review"
_LETTERS_ON_PAGE_ONE = 900


class Named(Protocol):
    """A section of a report."""

    @property
    def name(self) -> str: ...


@dataclass(frozen=True)
class Shown:
    """A comment as it stands on a page."""

    label: str
    html: Markup
    note: str = ""


def on_page_one(result: Result, is_alone: bool) -> Iterator[Shown]:
    """Yields the conclusion. Of a long one it yields the opening, unless page one is all that there is."""
    text, label = _text_for(result, CONCLUSION), _("Reviewer's conclusion")
    opening = None if is_alone else _opening(result)
    if opening:
        yield Shown(label, opening, _("This is its opening. The whole is under “Review and sign-off”."))
    elif text:
        yield Shown(label, markdown.as_html(text))


def conclusion_lines(result: Result) -> list[str]:
    """Returns the conclusion as lines of plain text."""
    text = _text_for(result, CONCLUSION)
    return list(markdown.plain_lines(text)) if text else []


def in_section(result: Result, name: str, sections: Sequence[Named]) -> Iterator[Shown]:
    """Yields a section's comment. The review also takes a long conclusion, and what has no other place."""
    if name == _REVIEW and _opening(result):
        yield Shown(_("Reviewer's conclusion"), markdown.as_html(_text_for(result, CONCLUSION)))
    if text := _text_for(result, name):
        yield Shown(_("Reviewer's comment"), markdown.as_html(text))
    for comment in without_a_section(result, sections) if name == _REVIEW else ():
        label = _("Reviewer's comment on “{section}”, which this report lacks", section=comment.section)
        yield Shown(label, markdown.as_html(comment.text))


def without_a_section(result: Result, sections: Sequence[Named]) -> list[Comment]:
    """Returns the comments on sections that this report lacks, as it may lack Findings in a good month."""
    places = {CONCLUSION, *(section.name for section in sections)}
    return [comment for comment in result.comments if comment.section not in places]


def _text_for(result: Result, section: str) -> str:
    """Returns the Markdown of all the comments on one section."""
    return "\n\n".join(comment.text for comment in result.comments if comment.section == section)


def _opening(result: Result) -> Markup | None:
    """Returns the opening of a conclusion that is too long for page one, and otherwise None."""
    text = _text_for(result, CONCLUSION)
    return markdown.opening(text, _LETTERS_ON_PAGE_ONE) if text else None

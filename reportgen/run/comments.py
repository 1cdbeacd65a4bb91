"""`--comment`: reads the reviewer's Markdown files, and adds them to a finished result."""

import codecs
from collections.abc import Sequence
from pathlib import Path

from reportgen.errors import InputError, flag
from reportgen.inputs.names import did_you_mean
from reportgen.output.places import check_local, user_path
from reportgen.output.writing import reason_of
from reportgen.render.contents import APPENDIX, BODY, sections_of
from reportgen.render.frame.comments import CONCLUSION, without_a_section
from reportgen.result.audit import Result
from reportgen.result.provenance import Comment
from reportgen.result.voice import in_voice_of
from reportgen.run.log import LOG
from reportgen.settings import Settings

MAX_COMMENT_BYTES = 200_000


def read_comments(settings: Settings) -> list[Comment]:
    """Returns the comments that the settings name, or raises an error for a wrong section or file."""
    return [Comment(section=_section(name), text=_text_of(file)) for name, file in settings.comment_files]


def with_comments(result: Result, comments: Sequence[Comment]) -> Result:
    """Returns the result with these comments in place of any in the same sections. An empty one is none."""
    if not comments:
        return result
    replaced = {comment.section for comment in comments}
    kept = [comment for comment in result.comments if comment.section not in replaced]
    result = result.model_copy(update={"comments": [*kept, *(one for one in comments if one.text)]})
    with in_voice_of(result):
        moved = without_a_section(result, sections_of(result))
    for name in dict.fromkeys(comment.section for comment in moved):
        LOG.warning("This report has no section %s, so its comment stands under Review and sign-off.", name)
    return result


def _section(typed: str) -> str:
    """Returns the name of the section that is meant. Its English title serves too."""

    def plain(name: str) -> str:
        return "_".join(name.lower().replace("-", " ").split())

    sections = [*BODY, *APPENDIX]
    names = [CONCLUSION, *(section.name for section in sections)]
    known = {plain(section.title): section.name for section in sections} | {name: name for name in names}
    if plain(typed) not in known:
        parts = (
            f"{flag('comment')} names the section {typed!r}, and there is none.",
            did_you_mean(plain(typed), names),
            f"The sections are {', '.join(names)}.",
        )
        raise InputError(" ".join(filter(None, parts)))
    return known[plain(typed)]


def _text_of(name: str) -> str:
    """Returns the text of a comment's file."""
    check_local(name, "A comment")
    try:
        with user_path(name).open("rb") as file:
            content = file.read(MAX_COMMENT_BYTES + 1)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot read the comment {name[:200]!r}: {reason_of(error)}. Write your words in a Markdown "
            f"file, and name that, as in {flag('comment', 'conclusion=opinion.md')}."
        ) from None
    if len(content) > MAX_COMMENT_BYTES:
        raise InputError(f"The comment {Path(name).name} is over 200 kB. Check that it is the right file.")
    is_utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))  # as PowerShell writes
    try:
        text = content.decode("utf-16" if is_utf16 else "utf-8-sig")
    except UnicodeDecodeError:
        text = None
    if text is None or "\0" in text:
        raise InputError(f"The comment {Path(name).name} is not UTF-8 text. Save it as plain text in UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n").rstrip().lstrip("\n")

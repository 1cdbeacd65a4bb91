"""Keeps users' right-to-left text, such as Hebrew or Arabic, from reordering the words around it.

Left alone, the Unicode bidirectional algorithm draws nearby numbers and signs into a right-to-left name,
so that "NAME - 0.02" is shown as "0.02 - NAME". Sentences are stored as plain text, and so the names are
isolated here, in the finished HTML, where it covers every template and the PDF too.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from html import unescape

from markupsafe import Markup, escape

from reportgen.render.shared.text import printable
from reportgen.result.base import Record

# The blocks that Unicode sets aside for right-to-left scripts, and the right-to-left mark.
_LETTERS = "\u0590-\u08ff\u200f\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff"
_RIGHT_TO_LEFT = re.compile(f"[{_LETTERS}]")
_WORDS = f"[{_LETTERS}]+(?:[ _…\u200c\u200d][{_LETTERS}]+)*"
"""Text that is not known as a whole, such as a name that was shortened to fit."""
_MARKUP = re.compile(r"(<(?:style|title|svg)\b.*?</(?:style|title|svg)>|<[^>]*>)", re.DOTALL)
_TITLE = re.compile(r"<h1\b([^>]*)>(.*?)</h1>", re.DOTALL)
_ISOLATES = {
    '<bdi dir="ltr">': "\N{LEFT-TO-RIGHT ISOLATE}",
    '<bdi dir="rtl">': "\N{RIGHT-TO-LEFT ISOLATE}",
    "</bdi>": "\N{POP DIRECTIONAL ISOLATE}",
}

_USERS_FIELDS = frozenset(
    {
        *("name", "model", "members", "features", "truth", "positive", "label", "labels", "source"),
        *("column", "columns", "value", "group", "reference", "bins", "cluster", "time", "weight", "count"),
        *("title", "model_name", "model_version", "period", "owner", "intended_use", "data_source"),
        *("known_limits", "sign_off", "cases", "events", "waived"),
    }
)
"""The fields of a result that hold a user's name or sentence and nothing else."""


def isolated(html: str, results: Iterable[Record]) -> str:
    """Returns the page with each right-to-left text of the results' users in a `bdi` element of its own."""
    if not _RIGHT_TO_LEFT.search(html):
        return html
    texts = {text for result in results for text in _users_texts(result.model_dump())}
    known = {str(escape(printable(text.strip()))) for text in texts if _RIGHT_TO_LEFT.search(text)}
    # The longest come first, so that a title is kept whole and not cut at a name within it.
    whole_texts = "".join(
        f"{re.escape(text)}(?![ _…]?[{_LETTERS}])|" for text in sorted(known, key=len, reverse=True)
    )
    pattern = re.compile(whole_texts + _WORDS)
    parts = _MARKUP.split(html)
    # The split leaves the text at the even places, and the markup between them.
    parts[::2] = [pattern.sub(_in_its_own_direction, text) for text in parts[::2]]
    return _TITLE.sub(_with_running_header, "".join(parts))


def _with_running_header(title: re.Match[str]) -> str:
    """Returns the page's title with its text in `data-header` too, from where print.css takes the header.

    CSS copies only text into a running header, so Unicode's isolates stand there for the `bdi` elements.
    """
    attributes, content = title.groups()
    text = content
    for tag, isolate in _ISOLATES.items():
        text = text.replace(tag, isolate)
    if text == content:
        return title[0]
    return f'<h1{attributes} data-header="{escape(Markup(text).striptags())}">{content}</h1>'


def _in_its_own_direction(match: re.Match[str]) -> str:
    """Returns the matched text in a `bdi` element.

    Its first letter gives its direction, which is written out because only browsers would work it out.
    """
    kinds = map(unicodedata.bidirectional, unescape(match[0]))
    first = next((kind for kind in kinds if kind in ("L", "R", "AL")), "R")
    return f'<bdi dir="{"ltr" if first == "L" else "rtl"}">{match[0]}</bdi>'


def _users_texts(stored: object, field: str = "") -> Iterator[str]:
    """Yields the users' own texts from a dumped result, or from the value of one `field` of it."""
    if isinstance(stored, dict):
        for name, value in stored.items():
            yield from _users_texts(value, name)
    elif isinstance(stored, list):
        for value in stored:
            yield from _users_texts(value, field)
    elif isinstance(stored, str) and field in _USERS_FIELDS:
        yield stored

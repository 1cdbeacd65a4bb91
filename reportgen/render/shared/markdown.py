"""A user's Markdown as HTML in which nothing is live: tags stay text, and so do links and images."""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

from markupsafe import Markup

from reportgen.render.shared.text import clip

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_ENDS_A_LINE = ("paragraph_close", "heading_close", "tr_close")
_LETTERS_FOR_A_BREAK = 50
"""A paragraph, an item or a table's row leaves about half a line empty."""


def as_html(text: str) -> Markup:
    """Returns the Markdown as HTML."""
    return _rendered(_parsed(text))


def opening(text: str, letters: int) -> Markup | None:
    """Returns the first blocks that fit in the room of so many letters, or None if the whole text fits."""
    tokens, used, end = _parsed(text), 0, 0
    for place, token in enumerate(tokens):
        used += _room_for(token)
        if used > letters:
            cut = Markup("<p>{}</p>").format(clip(" ".join(plain_lines(text)), letters))
            return _rendered(tokens[:end]) if end else cut
        if token.level == 0 and token.nesting <= 0 and token.type != "heading_close":
            end = place + 1
    return None


def _room_for(token: "Token") -> int:
    """Returns about how many Latin letters would fill the room that the token takes."""
    breaks = token.content.count("\n") if token.tag == "code" else token.type in _ENDS_A_LINE
    wide = sum(unicodedata.east_asian_width(letter) in "WF" for letter in token.content)
    return len(token.content) + wide + _LETTERS_FOR_A_BREAK * breaks


def plain_lines(text: str) -> Iterator[str]:
    """Yields the words of each paragraph, heading, item and table row, without their markup."""
    cells: list[str] = []
    is_in_row = False
    for token in _parsed(text):
        if token.type in ("tr_open", "tr_close"):
            is_in_row = token.type == "tr_open"
        if token.content:
            cells.append(_words_of(token))
        if cells and not is_in_row:
            yield " · ".join(cells)
            cells = []


def _words_of(token: "Token") -> str:
    """Returns a block's text. Words that were struck out are left out, since they would seem to stand."""
    words, is_struck = [], False
    for part in token.children or [token]:
        is_struck = part.type == "s_open" or (is_struck and part.type != "s_close")
        if not is_struck:
            words.append(" " if part.type.endswith("break") else part.content)
    return "".join(words)


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False, "xhtmlOut": False}).enable(["table", "strikethrough"])
    parser.validateLink = lambda url: True  # type: ignore[method-assign]  # every address becomes plain text
    # It would take a line such as "[1]: policy.pdf" for the definition of a link, and print nothing.
    return parser.disable("reference")


def _parsed(text: str) -> list["Token"]:
    """Returns the text's tokens. Its headings rank below the report's own, whatever their level."""
    tokens = _parser().parse(text)
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = "h3"
        if token.children:
            token.children = list(_without_links(token.children))
    return tokens


def _without_links(tokens: Sequence["Token"]) -> Iterator["Token"]:
    """Yields the inline tokens, with each link and image as its words and then its address in brackets."""
    from markdown_it.token import Token

    def in_brackets(address: object) -> Token:
        return Token("text", "", 0, content=f" ({_parser().normalizeLinkText(str(address))})")

    link = None
    for token in tokens:
        if token.type == "image":
            yield from _without_links(token.children or [])
            if not str(token.attrs["src"]).startswith("data:"):
                yield in_brackets(token.attrs["src"])
        elif token.type == "link_open":
            link = token
        elif token.type != "link_close":
            yield token
        elif link and link.markup != "autolink":
            yield in_brackets(link.attrs["href"])


def _rendered(tokens: Sequence["Token"]) -> Markup:
    return Markup(_parser().renderer.render(tokens, _parser().options, {}))

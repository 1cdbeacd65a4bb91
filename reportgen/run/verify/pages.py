"""Whether the figures that a PDF prints are those of the result that is attached to it."""

import io
import re
from dataclasses import dataclass
from pathlib import Path

from reportgen.errors import InputError
from reportgen.render.formats.files import render
from reportgen.result.audit import Result

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*%?")
_FIGURE = re.compile(r"\d+\.\d+%?|\d+%")
"""A decimal or a percentage. Unlike a page's number, it does not depend on the layout."""


@dataclass(frozen=True)
class Pages:
    """How a PDF's text compares with that of the report which its result gives here."""

    misprints: list[str]
    """A sentence for each number that differs."""
    other_text: list[int]
    """The pages whose words differ, as they also do with other fonts, paper or templates."""


def compare_pages(pdf: Path, result: Result, templates: Path | None) -> Pages:
    """Returns how the pages compare.

    On a page with the same words, each number must stand in its place. On any other, each figure must
    be one that the report prints somewhere.
    """
    try:
        printed = _texts_of(pdf.read_bytes())
    except Exception:  # a damaged PDF can make its parser raise anything
        raise InputError(f"The pages of {pdf.name} cannot be read. Check that the file is whole.") from None
    expected = _texts_of(render(result, ".pdf", templates=templates))
    whole_page_one = render(result, ".md").decode()  # with other fonts, more of it may have fitted
    known = set(_FIGURE.findall(" ".join([*expected, whole_page_one])))
    misprints, other_text = [], list(range(len(printed) + 1, len(expected) + 1))
    for page, text in enumerate(printed, start=1):
        ours = expected[page - 1] if len(printed) == len(expected) else ""
        if _NUMBER.split(text) == _NUMBER.split(ours):
            misprints += [
                f"Page {page} prints {one} where the attached result gives {other}."
                for one, other in zip(_NUMBER.findall(text), _NUMBER.findall(ours), strict=True)
                if one != other
            ]
        else:
            other_text.append(page)
            unknown = dict.fromkeys(figure for figure in _FIGURE.findall(text) if figure not in known)
            misprints += [f"Page {page} prints {one}, which the attached result lacks." for one in unknown]
    return Pages(misprints[:10], sorted(other_text))


def _texts_of(pdf: bytes) -> list[str]:
    """Returns the text of each page."""
    from pypdf import PdfReader

    return [page.extract_text() for page in PdfReader(io.BytesIO(pdf)).pages]

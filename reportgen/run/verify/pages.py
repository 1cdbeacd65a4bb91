"""Whether the figures that a PDF prints are those of the result that is attached to it."""

import io
import re
from collections import Counter
from pathlib import Path

from reportgen.errors import InputError
from reportgen.render.formats.files import render
from reportgen.result.audit import Result

_FIGURE = re.compile(r"\d+\.\d+%?|\d+%")
"""Whole numbers are left out, since page numbers move with the fonts."""


def misprinted_figures(pdf: Path, result: Result, templates: Path | None) -> list[str]:
    """Returns a sentence for each figure that the PDF prints more often than the result's own report does."""
    try:
        printed = _figures_by_page(pdf.read_bytes())
    except Exception:  # a damaged PDF can make its parser raise anything
        raise InputError(f"The pages of {pdf.name} cannot be read. Check that the file is whole.") from None
    expected = sum(_figures_by_page(render(result, ".pdf", templates=templates)), Counter[str]())
    sentences = []
    for figure in sum(printed, Counter[str]()) - expected:
        pages = ", ".join(str(number) for number, page in enumerate(printed, start=1) if figure in page)
        sentences.append(
            f"The PDF prints {figure} (page {pages}) where its attached result does not give it."
        )
    return sentences[:10]


def _figures_by_page(pdf: bytes) -> list[Counter[str]]:
    """Returns how often each page prints each decimal and percentage."""
    from pypdf import PdfReader

    return [Counter(_FIGURE.findall(page.extract_text())) for page in PdfReader(io.BytesIO(pdf)).pages]

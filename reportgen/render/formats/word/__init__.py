"""Turns a page's HTML into a Word file, so that Word has the same sections and sentences, written once.

Only the HTML itself is read, with the pictures that it holds as `data:` URIs. No address is ever opened.
"""

import base64
import logging
from pathlib import Path

from reportgen.render.charts.chart import Chart
from reportgen.render.charts.painter import Painter, Picture
from reportgen.render.formats.office import check_library
from reportgen.render.formats.pdf import font_advice

REFERENCE_FILE = "reference.docx"
"""The user's own styles, page and letterhead, in their templates folder."""


class PngPainter(Painter):
    """Gives charts as PNG pictures, which every word processor shows."""

    def __init__(self, templates: Path | None) -> None:
        super().__init__(templates)
        self._has_warned = False

    def uri(self, chart: Chart) -> str:
        """Returns the chart as a `data:` URI, and warns once of letters that no font has."""
        from reportgen.render.charts.images import png_of

        png, missing = png_of(Picture(chart.plots).chart, self._templates, stands_alone=False)
        if missing and not self._has_warned:
            logging.getLogger("reportgen").warning("%s", font_advice(missing, "Word file"))
            self._has_warned = True
        return "data:image/png;base64," + base64.b64encode(png).decode()


def check_reference(templates: Path | None) -> None:
    """Raises an error if the folder has a reference.docx that cannot be used."""
    from reportgen.render.formats.word.document import opened

    opened(_reference_in(templates))


def word_file(html: str, templates: Path | None, paper: str, created: str) -> bytes:
    """Returns the page as a .docx file. It is called in the page's language, which its captions take."""
    check_library(".docx")
    from lxml.html import HTMLParser, document_fromstring

    from reportgen.render.formats.word.document import WordDocument
    from reportgen.render.formats.word.flow import write_page
    from reportgen.render.formats.word.sketches import Sketcher

    page = document_fromstring(html.encode(), HTMLParser(encoding="utf-8", huge_tree=True))
    document = WordDocument(_reference_in(templates), paper, page.get("lang", "en"))
    write_page(page.body, document, Sketcher(templates))
    author = "".join(page.xpath("head/meta[@name='author']/@content"))
    return document.saved(page.findtext("head/title", ""), author, created)


def _reference_in(templates: Path | None) -> Path | None:
    return templates / REFERENCE_FILE if templates and (templates / REFERENCE_FILE).exists() else None

"""The PDF's running header has the title's words in the same order as the title itself."""

import pytest

from reportgen.render.formats.files import render
from tests.render.made_up import small
from tests.render.reading import Page, pdf_of


def titled(title):
    return small(review={"title": title})


def test_a_hebrew_title_with_a_latin_word_runs_from_the_right(caplog):
    # The Latin words can be found in the PDF's text, and from right to left the second comes first.
    page_two = pdf_of(titled("מודל Alpha חדש Omega ישן")).pages[1].extract_text()
    assert page_two.index("Omega") < page_two.index("Alpha")
    assert "No installed font" not in caplog.text


@pytest.mark.parametrize("title", ['מודל "a" <b> & c', "מודל &lt;"])
def test_the_header_holds_the_title_as_text(title):
    (heading,) = Page(render(titled(title), ".html").decode()).all("h1")
    assert heading["data-header"] == f"\N{RIGHT-TO-LEFT ISOLATE}{title}\N{POP DIRECTIONAL ISOLATE}"

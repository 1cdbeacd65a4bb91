"""Column names, labels, titles and notes are text, whatever they look like."""

import html

import pytest

from reportgen.render.formats.files import notebook_html, render, render_history
from reportgen.render.formats.terminal import terminal_safe, terminal_summary
from reportgen.render.shared.text import markdown_safe
from tests.render.made_up import full, small
from tests.render.reading import Page, page_of, pdf_of

ODD = '<script>"{{ 7*7 }}$x$|\x1b[31m</style>'
SHOWN = ODD.replace("\x1b", r"\x1b")


@pytest.fixture(scope="module")
def odd_page():
    return page_of(full(ODD))


def test_it_adds_no_element_or_attribute_to_the_html(odd_page, full_html):
    def kinds(page):
        return {(tag, *attributes) for tag, attributes in page.elements}

    assert kinds(odd_page) <= kinds(Page(full_html))
    assert SHOWN in odd_page.text and "\x1b" not in odd_page.text


def test_it_is_escaped_once_and_not_twice(odd_page):
    assert "&lt;" not in odd_page.text and "&#34;" not in odd_page.text


def test_it_stays_text_in_charts(odd_page):
    tags = {element.tag.split("}")[1] for chart in odd_page.charts for element in chart.iter()}
    assert "script" not in tags
    assert any("<script>" in text for chart in odd_page.charts for text in chart.itertext())


def test_dollars_in_a_chart_are_not_mathematics():
    assert any("$x^$" in text for chart in page_of(full("$x^$")).charts for text in chart.itertext())


def test_it_stays_text_in_the_pdf():
    assert pdf_of(full(ODD), summary=True).metadata.title == SHOWN


def test_it_stays_text_in_markdown():
    text = render(full(ODD + "\n# heading"), ".md").decode()
    assert r'\<script\>"{{ 7\*7 }}\$x\$\|\\x1b\[31m\</style\> \# heading' in text
    assert "<script>" not in text and "\x1b" not in text


def test_markdown_makes_no_link_image_or_mention():
    assert markdown_safe("![a](http://b) www.c @d") == r"!\[a\](http\://b) www\.c \@d"


def test_the_terminal_gets_no_control_codes():
    assert not set(terminal_summary(full("\x1b[2J\x9b\r\x07\u202e"))) & set("\x1b\x9b\r\x07\u202e")
    assert terminal_safe("a\x1b[31m\n\tb\udc80") == "a\\x1b[31m\n\tb\\udc80"


def test_it_stays_text_in_the_history():
    page = Page(render_history([(full(ODD), {}, False)], [(ODD, ODD)], ".html").decode())
    assert not page.all("script") and SHOWN in page.text


def test_the_notebook_gets_one_sealed_frame():
    ((tag, attributes),) = Page(notebook_html(small(ODD))).elements
    assert tag == "iframe" and attributes["sandbox"] is None
    assert html.escape("<script>") in attributes["srcdoc"]


@pytest.mark.parametrize("logo", ["logo.png", "file:///logo.png", "data:text/html;base64,AAAA"])
def test_a_logo_that_is_not_an_embedded_image_is_left_out(logo):
    assert not page_of(small(review={"logo": logo}), summary=True).all("img")

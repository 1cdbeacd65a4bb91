"""Drawing and typesetting in other processes."""

import logging
from pathlib import Path

import psutil
import pytest

from reportgen.render.charts import painter
from reportgen.render.formats.files import render
from reportgen.render.formats.head_start import HeadStart
from reportgen.render.formats.pdf import Typesetter
from reportgen.render.formats.second_process import SecondProcess
from tests.render.made_up import full, small


def typesetter():
    return SecondProcess("reportgen.render.formats.pdf", "Typesetter")


def painter_ahead():
    return SecondProcess("reportgen.render.charts.painter", "PainterAhead")


@pytest.fixture
def typesetters():
    """Told by being new: a process that has just started may not show its command line yet."""
    before = psutil.Process().children()
    return lambda: [one for one in psutil.Process().children() if one not in before]


def test_it_makes_the_same_pdf_and_tells_of_the_same_gap(tmp_path, monkeypatch, caplog, typesetters):
    result = small("\U0010fffd")
    here = render(result, ".pdf")
    monkeypatch.chdir(tmp_path)
    Path("weasyprint.py").write_text("raise SystemExit")  # a user's file is not taken for the library
    monkeypatch.setattr(Typesetter, "load", lambda self: pytest.fail("The work was done here."))
    caplog.clear()
    with caplog.at_level(logging.WARNING), typesetter() as process:
        assert render(result, ".pdf", head_start=HeadStart(typesetter=process)) == here
        assert len(typesetters()) == 1
    assert caplog.text.count("U+10FFFD") == 1
    assert typesetters() == []


def test_the_pdf_is_written_though_the_process_dies(typesetters):
    with typesetter() as second:
        (process,) = typesetters()
        process.kill()
        written = render(small(), ".pdf", summary=True, head_start=HeadStart(typesetter=second))
    assert written == render(small(), ".pdf", summary=True)


def test_it_draws_every_chart_to_the_same_bytes(monkeypatch):
    result = full("名 $x$")
    here = render(result, ".html")
    monkeypatch.setattr(painter, "_svg_drawn_here", lambda *arguments: pytest.fail("A chart was drawn here."))
    with painter_ahead() as process:
        assert render(result, ".html", head_start=HeadStart(process)) == here


def test_the_charts_are_drawn_though_the_process_dies(typesetters, full_html):
    with painter_ahead() as second:
        typesetters()[0].kill()
        assert render(full(), ".html", head_start=HeadStart(second)).decode() == full_html

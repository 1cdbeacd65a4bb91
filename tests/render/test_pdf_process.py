"""The typesetter in a second process."""

import logging
from pathlib import Path

import psutil
import pytest

from reportgen.render.formats import render
from reportgen.render.pdf import Typesetter
from reportgen.render.pdf_process import typesetter_started
from tests.render.made_up import small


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
    with caplog.at_level(logging.WARNING), typesetter_started():
        assert render(result, ".pdf") == here
        assert len(typesetters()) == 1
    assert caplog.text.count("U+10FFFD") == 1
    assert typesetters() == []


def test_the_pdf_is_written_though_the_process_dies(typesetters):
    with typesetter_started():
        (process,) = typesetters()
        process.kill()
        written = render(small(), ".pdf", summary=True)
    assert written == render(small(), ".pdf", summary=True)

import base64
import builtins
import io
import logging
import os
import subprocess
import sys
from pathlib import Path

import pytest
from matplotlib import rcParams
from PIL import Image
from pypdf import PdfReader

from reportgen.errors import OutputError
from reportgen.render.charts.style import choose_fonts, styled
from reportgen.render.contents import sections_of
from reportgen.render.formats.files import render
from reportgen.render.formats.pdf import Typesetter, font_advice
from reportgen.result.audit import Result
from tests.render.made_up import finding, full, requirement, small
from tests.render.reading import pdf_of


def test_it_is_a_tagged_pdf_a_3_with_the_result_attached(full_pdf):
    root = full_pdf.root_object
    assert root["/MarkInfo"]["/Marked"] and "/StructTreeRoot" in root and root["/Lang"] == "en"
    assert (full_pdf.xmp_metadata.pdfaid_part, full_pdf.xmp_metadata.pdfaid_conformance) == ("3", "A")
    assert Result.model_validate_json(full_pdf.attachments["result.json"][0]) == full()


def test_every_figure_has_alt_text(full_pdf):
    def figures(node):
        node = node.get_object()
        if isinstance(node, list):
            return [figure for child in node for figure in figures(child)]
        if isinstance(node, dict):
            return [node] if node.get("/S") == "/Figure" else figures(node["/K"]) if "/K" in node else []
        return []

    found = figures(full_pdf.root_object["/StructTreeRoot"])
    assert len(found) > 10 and all("/Alt" in figure for figure in found)


def test_bookmarks_and_contents_give_each_sections_page(full_pdf):
    marks = [mark for mark in full_pdf.outline[1] if not isinstance(mark, list)][1:]
    contents = "".join(full_pdf.pages[1].extract_text(extraction_mode="layout").split())
    for section, mark in zip(sections_of(full()), marks, strict=True):
        assert mark.title.endswith(section.title)
        page = full_pdf.get_destination_page_number(mark) + 1
        assert f"{section.number}{section.title}{page}".replace(" ", "") in contents


def test_pages_are_numbered_and_headed(full_pdf):
    for number, page in enumerate(full_pdf.pages, 1):
        text = "".join(page.extract_text().split())
        assert f"{number}/{len(full_pdf.pages)}" in text and "1March2026" in text


def test_the_lines_to_sign_stay_with_what_is_signed(tmp_path):
    (tmp_path / "custom.css").write_text("#limits { break-before: page; height: 215mm }")
    pages = pdf_of(small(review={"owner": "Ann", "sign_off": ["Reviewer"]}), templates=tmp_path).pages
    (last,) = (page for page in pages if "Signature" in page.extract_text())
    assert "No requirements were set" in last.extract_text() and "Review and sign-off" in last.extract_text()


def test_paper_comes_from_the_result_unless_given():
    letter = small(review={"paper": "letter"})
    assert round(pdf_of(letter, summary=True).pages[0].mediabox.width) == 612
    assert round(pdf_of(letter, summary=True, paper="a4").pages[0].mediabox.width) == 595


@pytest.mark.parametrize("words", ["Many wide words ", "模型审计"])
def test_page_one_fits_one_page_however_much_there_is_to_say(words, tmp_path):
    (tmp_path / "custom.css").write_text('html { font-family: "DejaVu Sans" }')  # the widest that users have
    long = words * 200
    crowd = {
        "findings": [finding(message=long, advice=long)] * 9,
        "requirements": [requirement("fail", long)] * 9,
    }
    result = Result(**{**dict(full(long)), **crowd})
    assert len(pdf_of(result, summary=True, paper="letter", templates=tmp_path).pages) == 1


def test_only_embedded_images_are_read(tmp_path):
    Image.new("RGB", (4, 4), "red").save(picture := tmp_path / "picture.png")
    logo = "data:image/png;base64," + base64.b64encode(picture.read_bytes()).decode()
    assert len(pdf_of(small(review={"logo": logo}), summary=True).pages[0].images) == 1

    (tmp_path / "page_one.html").write_text(f'<img src="{picture.as_uri()}" alt="a file">')
    assert len(pdf_of(small(), summary=True, templates=tmp_path).pages[0].images) == 0


def test_a_gap_in_the_fonts_is_told_once(caplog):
    with caplog.at_level(logging.WARNING):
        render(small("\U0010fffc\U0010fffd"), ".pdf", summary=True)  # private use: in no font
    (told,) = [record for record in caplog.records if record.name == "reportgen"]
    assert "U+10FFFD" in told.getMessage() and "Install" in told.getMessage()
    assert "fonts-noto-cjk" in font_advice({"猫"})


def test_without_pango_the_message_says_what_to_install(monkeypatch, capsys):
    def failing_import(name, *rest, real=builtins.__import__, **named):
        if name == "weasyprint":
            print("WeasyPrint could not import some external libraries")
            raise OSError("cannot load library 'libpango-1.0-0'")
        return real(name, *rest, **named)

    monkeypatch.setattr(builtins, "__import__", failing_import)
    with pytest.raises(OutputError, match="apt install libpango"):
        render(small(), ".pdf")
    assert render(small(), ".html") and not capsys.readouterr().out


@pytest.mark.slow
def test_another_process_writes_the_same_bytes(monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    script = (
        "import sys; from reportgen.render.formats.files import render; "
        "from tests.render.made_up import full; "
        "sys.stdout.buffer.write(render(full(), '.html') + render(full(), '.pdf'))"
    )
    elsewhere = {**os.environ, "PYTHONHASHSEED": "1", "TZ": "Asia/Tokyo"}
    other = subprocess.run(
        [sys.executable, "-c", script],
        env=elsewhere,
        cwd=Path(__file__).parents[2],
        capture_output=True,
        check=True,
    )
    assert other.stdout == render(full(), ".html") + render(full(), ".pdf")


def test_charts_are_drawn_in_the_font_that_their_layout_was_measured_in(full_pdf):
    fonts = {}

    def note(text, _matrix, _text_matrix, font, _size):
        fonts[text.strip()] = font and font["/BaseFont"].partition("+")[2]

    for page in full_pdf.pages[:4]:
        page.extract_text(visitor_text=note)
    with styled(None):
        choose_fonts([])
        measured = rcParams["font.family"][0]
    ticks = {fonts[text] for text in ("20%", "40%", "60%", "80%") if text in fonts}
    assert ticks == {measured.replace(" ", "-")}


def test_a_line_that_is_just_full_does_not_break_after_its_first_word():
    # One of these widths holds the words, and not the space after them.
    lines = (f'<p style="width:{width / 2}ch">In one full line <b>x</b></p>' for width in range(28, 38))
    page = f'<body style="font-family:monospace">{"".join(lines)}</body>'
    (printed,) = PdfReader(io.BytesIO(Typesetter().pdf(page, "2027-01-01T00:00:00Z"))).pages
    assert "In" not in map(str.strip, printed.extract_text().splitlines())

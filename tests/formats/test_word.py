"""The Word file: that it says what the HTML says, in Word's own styles or the house's, and reads nothing."""

import io
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import docx
import pytest
from docx.shared import Pt, RGBColor
from lxml import html
from PIL import Image
from pypdf import PdfReader

from reportgen.render.formats.files import render
from reportgen.render.formats.word import word_file
from reportgen.result.provenance import Comment
from tests.formats.test_comments import AUDIT, LIVE
from tests.render.made_up import full, small
from tests.support.commands import ROOT

EXAMPLE = ROOT / "examples" / "custom_templates"
OPINION = Comment(section="conclusion", text="**Fit**\n\n3. Third\n4. Fourth\n\n| a | b |\n|-|-|\n| 1 | 2 |")


def opened(content):
    return docx.Document(io.BytesIO(content))


def of_html(body, templates=None):
    return word_file(f"<head><title>New</title></head><body>{body}</body>", templates, "a4", "")


def texts(document):
    return ["".join(line.xpath(".//w:t/text()")) for line in document.element.body.xpath(".//w:p")]


def styled(document, name):
    lines = document.element.body.xpath(f".//w:p[w:pPr/w:pStyle/@w:val='{document.styles[name].style_id}']")
    return ["".join(line.xpath(".//w:t/text()")) for line in lines]


def squeezed(text):
    return re.sub(r"\s", "", text)


def pictures(document):
    parts = (document.part.related_parts[key] for key in document.element.xpath(".//a:blip/@r:embed"))
    return [Image.open(io.BytesIO(part.blob)).convert("RGB") for part in parts]


def check_against_the_html(result, figure):
    document, page = opened(render(result, ".docx")), html.fromstring(render(result, ".html").decode())
    said = squeezed("".join(texts(document)))
    # The ends of a scale change places, and a sketch's title is its alternative text.
    for apart in page.xpath("//div[@class='ends'] | //svg"):
        apart.drop_tree()
    place = 0
    for words in map(squeezed, page.body.itertext()):
        assert words in said[place:]
        place = said.index(words, place) + len(words)
    headings = page.xpath("//section[@id != 'page-one']//h2")
    assert list(map(squeezed, styled(document, "Heading 1"))) == [
        squeezed(h.text_content()) for h in headings
    ]
    captions = [text for text in styled(document, "Caption") if text.startswith(figure)]
    assert [re.search(r"\d+", text)[0] for text in captions] == [
        str(number + 1) for number in range(len(page.xpath("//figcaption")))
    ]
    assert set(page.xpath("//figure//img/@alt")) <= set(document.element.xpath(".//wp:docPr/@descr"))
    tables = [table for table in document.tables if table.style.name != "Side by Side"]
    assert [len(table.rows) for table in tables] == [
        len(one.xpath(".//tr")) for one in page.xpath("//table[.//tr]")
    ]
    targets = document.element.xpath(".//w:bookmarkStart/@w:name")
    assert set(document.element.xpath(".//w:hyperlink/@w:anchor")) <= set(targets)


def test_it_has_every_word_heading_table_and_chart_of_the_html(report):
    check_against_the_html(report.result.model_copy(update={"comments": [OPINION]}), "Figure")


@pytest.mark.slow
def test_so_it_has_with_every_section_and_in_chinese():
    result = full("<b>=名")
    review = result.review.model_copy(update={"language": "zh"})
    check_against_the_html(result.model_copy(update={"review": review}), "图")


def test_a_comment_has_a_style_of_its_own_and_real_lists():
    content = render(small(comments=[OPINION]), ".docx", summary=True)
    document = opened(content)
    assert styled(document, "Reviewer Comment")[1:] == ["Fit", "Third", "Fourth"]
    (number,) = document.element.xpath(".//w:p[.//w:t='Third']//w:numId/@w:val")
    kind = f"w:abstractNum[@w:abstractNumId='{number}']/w:lvl[1]"
    assert document.part.numbering_part.element.xpath(f"{kind}/w:start/@w:val") == ["3"]
    assert [cell.text for cell in document.tables[0].rows[1].cells] == ["1", "2"]
    assert {member.date_time[0] for member in zipfile.ZipFile(io.BytesIO(content)).infolist()} == {1980}


def test_a_bar_is_drawn_where_the_html_has_it():
    bar = '<div class="bar c0"><i style="margin-left:50%;width:40%"></i><b style="margin-left:75%"></b></div>'
    (picture,) = pictures(opened(of_html(bar, EXAMPLE)))
    upper = [picture.getpixel((int(x * picture.width), 12)) for x in (0.25, 0.6, 0.748, 0.95)]
    assert upper == [(255, 255, 255), (174, 159, 193), (0x4B, 0x2A, 0x75), (255, 255, 255)]


def test_no_file_that_a_text_names_is_read_or_linked(folder, caplog):
    Image.new("RGB", (9, 9), "red").save("chart.png")
    name = f'<img src="{folder}/chart.png">\x00'
    result = small(name, comments=[Comment(section="conclusion", text=f"{LIVE}\n![]({folder}/chart.png)")])
    for content in (render(result, ".docx", summary=True), of_html('<img src="chart.png" alt="Seal">')):
        document = opened(content)
        assert all(picture.size != (9, 9) for picture in pictures(document))
        assert not any(relation.is_external for relation in document.part.rels.values())
        assert set(document.element.xpath(".//w:instrText/text()")) <= {"SEQ Figure \\* ARABIC"}
    assert "lacks the picture 'Seal'" in caplog.text


def test_a_reference_gives_its_styles_and_letterhead_and_none_of_its_text(tmp_path):
    reference = docx.Document()
    reference.styles["Heading 1"].font.size = Pt(31)
    reference.styles["Heading 1"].element.styleId = "berschrift1"  # as a German Word has it
    reference.styles["Normal"].element.styleId = "Standard"
    reference.sections[0].header.paragraphs[0].text = "Letterhead"
    reference.add_comment(reference.add_paragraph().add_run("Secret"), "Secret")
    reference.add_section().left_margin = Pt(144)
    del reference.part.rels[next(k for k, r in reference.part.rels.items() if "numbering" in r.reltype)]
    reference.save(tmp_path / "reference.docx")

    content = of_html('<h2>A</h2><p class="lead">B</p><ul><li>C</li></ul><table><tr><td>D</table>', tmp_path)
    document, archive = opened(content), zipfile.ZipFile(io.BytesIO(content))
    heading, lead, *_rest = document.paragraphs
    assert heading.style.font.size == Pt(31) and lead.style.base_style.name == "Normal"
    (page,) = document.sections
    assert page.header.paragraphs[0].text == "Letterhead"
    assert document.tables[0].columns[0].width == page.page_width - Pt(144) - page.right_margin
    assert not any(b"Secret" in archive.read(name) for name in archive.namelist())


def test_a_report_serves_as_a_reference_without_its_title_or_pictures(tmp_path):
    (tmp_path / "reference.docx").write_bytes(render(small("earlier"), ".docx", summary=True))
    archive = zipfile.ZipFile(io.BytesIO(of_html("<p>Now</p>", tmp_path)))
    assert not any(b"earlier" in archive.read(name) or "media" in name for name in archive.namelist())
    assert b">New<" in archive.read("word/footer1.xml")


def test_the_example_restyles_word_and_its_charts(report):
    document = opened(render(report.result, ".docx", summary=True, templates=EXAMPLE))
    assert document.styles["Title"].font.color.rgb == RGBColor(0x4B, 0x2A, 0x75)
    assert "Example Bank" in document.sections[0].header.paragraphs[0].text
    chart = max(pictures(document), key=lambda picture: picture.height)
    colours = {colour for _count, colour in chart.getcolors(1 << 24)}
    assert (0x4B, 0x2A, 0x75) in colours and (0x00, 0x72, 0xB2) not in colours


@pytest.mark.parametrize(("out", "module"), [("a.docx", "docx"), ("a.xlsx", "openpyxl")])
def test_a_missing_library_is_named_before_the_audit(command, no_audit, monkeypatch, out, module):
    monkeypatch.setitem(sys.modules, module, None)
    done = command(*AUDIT, "--out", out)
    assert done.status == 2 and "reportgen-audit[office]" in done.err


def test_a_damaged_reference_is_named_before_the_audit(command, no_audit):
    Path("house").mkdir()
    Path("house/reference.docx").write_text("no Word file")
    done = command(*AUDIT, "--out", "a.docx", "--templates", "house")
    assert done.status == 2 and "reference.docx cannot be read" in done.err


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_libreoffice_opens_it(tmp_path):
    (tmp_path / "a.docx").write_bytes(render(small(comments=[OPINION]), ".docx", templates=EXAMPLE))
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(
        ["soffice", profile, "--headless", "--convert-to", "pdf", "a.docx"], cwd=tmp_path, check=True
    )
    said = squeezed("".join(page.extract_text() for page in PdfReader(tmp_path / "a.pdf").pages))
    assert all(words in said for words in ("ExampleBank·internal", "4.Fourth", "Table1.", "twelvemonths"))


def test_a_table_with_a_title_has_it_for_a_caption():
    body = '<h2>Slices</h2><table aria-label="Recall in each slice"><tr><td>1</td></tr></table>'
    assert styled(opened(of_html(body)), "Caption") == ["Table 1. Recall in each slice"]


def test_page_ones_chart_floats_and_a_lead_stays_with_its_section():
    document = opened(of_html('<div class="aside"><p>Chart</p></div><p class="lead">Lead</p>'))
    assert document.element.body.xpath("w:tbl[w:tblPr/w:tblpPr]//w:t/text()") == ["Chart"]
    assert document.element.body.xpath("w:p[w:pPr/w:keepNext]//w:t/text()") == ["Lead"]

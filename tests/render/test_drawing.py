"""The charts' names, style and text, and what drawing leaves as it was."""

import io
import subprocess
import sys
import warnings
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

import reportgen
from reportgen.render.charts.chart import Axis, Chart, Line, plot
from reportgen.render.charts.images import figure_of, png_of, svg_of
from reportgen.render.charts.lettering import fallbacks_for
from reportgen.render.charts.painter import Painter
from reportgen.render.contents import charts_of
from reportgen.render.formats.files import render
from reportgen.result.voice import in_voice_of
from tests.render import reading
from tests.render.made_up import CURVE, full, small

FIXTURES = sorted((Path(__file__).parents[1] / "fixtures").glob("result-v*.json"))


def chart_named(name):
    return Chart("one", name, "", "", plot(Axis(name), Axis("y"), Line((0, 1), (0, 1), label=name)))


def with_roc(**fields):
    return small(classification={"roc": CURVE}, **fields)


def texts_in(svg):
    return [text for text in ElementTree.fromstring(svg).itertext() if text.strip()]


def test_the_report_shows_every_named_chart_and_no_other(full_html):
    with in_voice_of(full()):
        named = {Painter().uri(part) for chart in charts_of(full()).values() for part in chart.parts()}
    assert {image["src"] for image in reading.Page(full_html).all("img") if "class" not in image} == named


def test_names_come_neither_from_the_models_nor_from_the_language():
    names = list(charts_of(full()))
    chinese = full("../名").model_copy(update={"review": full().review.model_copy(update={"language": "zh"})})
    assert list(charts_of(chinese)) == names and all(name.isidentifier() for name in names)
    assert {"roc", "calibration", "bootstrap", "bias_variance", "error_overlap"} <= set(names)


@pytest.mark.parametrize("file", FIXTURES, ids=lambda file: file.stem)
def test_a_stored_result_of_any_version_has_its_figures(file):
    report = reportgen.load(file)
    for name in ("roc", "calibration", "bootstrap"):
        assert report.figure(name).axes[0].has_data()


def test_a_figure_is_in_the_results_language():
    figure = reportgen.Report(with_roc(review={"language": "zh"})).figure("roc")
    assert figure.get_suptitle() == "ROC 曲线"


def test_a_wrong_name_or_wrong_axes_are_told():
    report = reportgen.Report(with_roc())
    with pytest.raises(reportgen.InputError, match=r"no figure 'rock'\. Use one of roc"):
        report.figure("rock")
    with pytest.raises(reportgen.InputError, match="ax cannot be a Figure"):
        report.figure("roc", ax=Figure())


@pytest.mark.parametrize("name", ["roc", "bootstrap", "error_overlap"])
def test_a_chart_is_drawn_within_the_room_of_the_users_axes(name):
    figure = Figure()
    other, ax = figure.subplots(1, 2)
    room = ax.get_position().padded(1e-9)
    assert reportgen.Report(full("$x^$")).figure(name, ax=ax) is figure
    assert ax.has_data() and not other.has_data()
    assert all(room.contains(*corner) for own in figure.axes[1:] for corner in own.get_position().corners())
    figure.savefig(io.BytesIO(), format="svg")  # as mathematics, the name would raise an error


def test_the_users_settings_neither_change_nor_change_the_bytes():
    chart = chart_named("x")
    usual = svg_of(chart, None, stands_alone=True), png_of(chart, None)
    with matplotlib.rc_context({"font.size": 30, "text.usetex": True, "savefig.bbox": "tight"}):
        before = dict(dict.items(matplotlib.rcParams))
        assert (svg_of(chart, None, stands_alone=True), png_of(chart, None)) == usual
        figure_of(chart, None, Figure().subplots())
        assert dict(dict.items(matplotlib.rcParams)) == before


def test_matplotlib_is_imported_only_to_draw_and_pyplot_never(tmp_path):
    program = f"""
import sys, reportgen
report = reportgen.audit(truth=[0, 1] * 50, score=[0.2, 0.9, 0.6, 0.4] * 25, resamples=200)
report.save(*({str(tmp_path)!r} + "/a" + suffix for suffix in (".json", ".md", ".xml")))
assert "roc" in report.figures and repr(report) and "matplotlib" not in sys.modules
sys.stdout.buffer.write(report.figure("roc").get_suptitle().encode())
import matplotlib
assert "matplotlib.pyplot" not in sys.modules and matplotlib.get_backend(auto_select=False) is None
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.stderr, done.stdout) == ("", "ROC curve")


def test_a_png_is_a_column_wide_at_300_dpi():
    image = Image.open(io.BytesIO(png_of(chart_named("x"), None)[0]))
    assert image.info["dpi"] == pytest.approx((300, 300), abs=0.01)
    assert 25.4 * image.width / 300 == pytest.approx(85, abs=1)


def test_the_users_style_sets_colours_and_fonts_and_is_read_again(tmp_path):
    for colour in ("6a1b9a", "00897b"):
        style = f"axes.prop_cycle: cycler('color', ['{colour}'])\nfont.family: DejaVu Serif\n"
        (tmp_path / "charts.mplstyle").write_text(style)
        (chart,) = reading.Page(render(with_roc(), ".html", templates=tmp_path).decode()).charts
        svg = ElementTree.tostring(chart, "unicode")
        assert f"#{colour}" in svg and "#0072b2" not in svg and "font-family: 'DejaVu Serif'" in svg
    (ax,) = figure_of(chart_named("x"), tmp_path).axes
    assert ax.lines[0].get_color() == "#00897b"
    assert {text.get_fontname() for text in (ax.xaxis.label, *ax.get_yticklabels())} == {"DejaVu Serif"}


@pytest.mark.parametrize("line", ["font.size: huge!", "font.colour: red"])
def test_a_mistake_in_the_style_names_its_file(tmp_path, line):
    (tmp_path / "charts.mplstyle").write_text(line)
    with pytest.raises(reportgen.OutputError, match=r"The style .*charts\.mplstyle cannot be used"):
        render(with_roc(), ".html", templates=tmp_path)


@pytest.mark.parametrize("name", ["$x^$ <b>", "_first", "贷款"])
def test_text_stays_text(name):
    assert texts_in(svg_of(chart_named(name), None, stands_alone=True)).count(name) == 3


@pytest.mark.skipif(bool(fallbacks_for({"贷"}, [])[1]), reason="no Chinese font is installed")
def test_chinese_has_its_glyphs_also_when_the_user_saves_the_figure(caplog):
    assert png_of(chart_named("贷款"), None)[1] == set()
    with warnings.catch_warnings(action="error"):
        figure_of(chart_named("贷款"), None).savefig(io.BytesIO(), format="png")
    assert caplog.text == ""


def test_a_letter_that_no_font_has_is_reported():
    assert png_of(chart_named("\U0010fffd"), None)[1] == {"\U0010fffd"}


def test_a_hebrew_name_stays_before_its_number():
    def ink_at_the_start(title):
        pixels = np.array(Image.open(io.BytesIO(png_of(chart_named(title), None)[0])).convert("L"))
        return pixels[:70, :80] < 128

    alone = ink_at_the_start("שלום")
    assert alone.any() and (ink_at_the_start("שלום 80") == alone).mean() > 0.99


def test_a_pdf_gets_right_to_left_text_as_outlines_since_it_would_reverse_the_letters():
    def texts(name, for_pdf):
        return "".join(reading.svg_of(Painter(for_pdf=for_pdf).uri(chart_named(name))).itertext())

    assert "שלום" in texts("שלום", False) and "שלום" not in texts("שלום", True)
    assert "贷款" in texts("贷款", True)

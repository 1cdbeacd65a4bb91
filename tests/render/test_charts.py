from reportgen.render.charts import images
from reportgen.render.charts.palette import MODEL_COLOURS
from reportgen.render.formats.files import render
from reportgen.render.formats.templating import BUILT_IN
from reportgen.render.shared.bars import centred_scale, scale_for
from reportgen.render.shared.model_colours import colour_of
from reportgen.result.base import Interval
from tests.render.made_up import full
from tests.render.reading import Page


def test_every_chart_has_alt_text_and_a_caption(full_html):
    page = Page(full_html)
    assert len(page.all("figure")) == len(page.all("figcaption")) > 10
    assert all(len(image["alt"]) > 20 for image in page.all("img"))


def test_a_second_format_draws_nothing_again(full_html, monkeypatch):
    first = render(full(), ".html")
    monkeypatch.delattr(images, "svg_of")
    assert Page(render(full(), ".html", paper="letter").decode()).all("img") == Page(first.decode()).all(
        "img"
    )


def test_a_model_has_one_colour_in_charts_and_in_tables():
    assert [colour_of(full(), name) for name in ("new words", "old words", None)] == [
        MODEL_COLOURS[i] for i in (0, 1, -1)
    ]
    css = (BUILT_IN / "report.css").read_text(encoding="utf-8")
    assert all(f".c{number} i" in css for number in range(1, len(MODEL_COLOURS)))


def test_a_scale_has_round_ends_within_the_metrics_range():
    scale = scale_for([Interval(value=0.97, low=0.9, high=1.0)], (0, 1))
    assert scale.labels == ("0.89", "1.00") and scale.at(1) == 100
    assert 0 < scale_for([5.0]).at(5) < 100 and centred_scale([Interval(value=0)]).at(0) == 50

"""Right-to-left names leave the words and numbers around them in their order."""

import re
import unicodedata

import numpy as np
import pandas as pd
import pytest
import weasyprint

import reportgen
from reportgen.render.formats.direction import isolated
from reportgen.render.formats.files import render, render_history
from tests.render.made_up import full, small

OLD, RULE = "ישן", "roc_auc > ישן - 0.02"
TITLE = "מודל XGBoost חדש, גרסה 2"


@pytest.fixture(scope="module")
def result():
    rng = np.random.default_rng(0)
    risk = rng.random(300)
    table = pd.DataFrame({"a": risk, "b": (risk + rng.random(300)) / 2})
    table["תוצאה"] = np.where(rng.random(300) < risk, "مريض", "سليم")
    table["עיר"] = rng.choice(["חיפה 2", "القاهرة (شمال)"], 300)
    options = {"positive": "مريض", "by": "עיר", "require": RULE, "title": TITLE, "resamples": 50}
    return reportgen.audit(table, "תוצאה", score={"חדש": "a", OLD: "b"}, **options).result


def loose_letters(html):
    """Return the right-to-left letters of the page's visible text that no `bdi` element holds."""
    body = html[html.index("<body") :]
    text = re.sub(r"<bdi.*?</bdi>|<svg.*?</svg>|<[^>]*>", "", body, flags=re.DOTALL)
    return [letter for letter in text if unicodedata.bidirectional(letter) in ("R", "AL")]


def test_each_name_is_isolated_whole_and_without_its_neighbours(result):
    html = render(result, ".html").decode()
    assert f'roc_auc &gt; <bdi dir="rtl">{OLD}</bdi> - 0.02' in html
    for whole in (TITLE, "חיפה 2", "القاهرة (شمال)"):
        assert f'<bdi dir="rtl">{whole}</bdi>' in html
    assert f"<title>{TITLE}</title>" in html


def test_no_section_and_no_history_page_is_missed(result):
    assert not loose_letters(render(full("שלום עולם " * 12), ".html").decode())
    assert not loose_letters(render(result, ".html").decode())
    assert not loose_letters(render_history([(result, {}, False)], [], ".html").decode())


def test_two_names_in_a_list_stay_apart_and_a_latin_start_stays_left_to_right():
    html = isolated("<p>אחד, שניים; v2 חדש</p>", [small("v2 חדש")])
    assert re.findall(r'<bdi dir="(\w+)">(.*?)</bdi>', html) == [
        ("rtl", "אחד"),
        ("rtl", "שניים"),
        ("ltr", "v2 חדש"),
    ]


def test_the_pdf_lays_the_rule_out_from_left_to_right(result):
    html = render(result, ".html").decode()
    rule = re.search(r"<code>roc_auc.*?</code>", html)[0]
    page = weasyprint.HTML(string=rule).render().pages[0]
    pieces = sorted(
        (box.position_x, box.text) for box in page._page_box.descendants() if hasattr(box, "text")
    )
    assert [text.strip() for _x, text in pieces] == ["roc_auc >", OLD, "- 0.02"]


def test_the_stored_result_has_no_control_characters(result):
    stored = render(result, ".json").decode().strip()
    assert RULE in stored and not [char for char in stored if unicodedata.category(char) in ("Cc", "Cf")]

import io

import pytest
from pypdf import PdfReader

from reportgen.errors import OutputError
from reportgen.render.formats.files import render_history
from reportgen.render.history_page import trends_of
from tests.render.made_up import finding, interval, small
from tests.render.reading import Page


def week(number, value=0.9, **fields):
    estimates = [interval(value, value - 0.02, value + 0.02, model="new", metric="roc_auc", n=500)]
    result = small(created=f"2026-03-{number:02}T08:00:00Z", estimates=estimates, **fields)
    return result, {".html": f"reports/{number}.html"}, False


def test_it_shows_trends_verdicts_links_and_skipped_files():
    runs = [week(1, verdict="pass"), week(8, 0.85, verdict="fail", findings=[finding("performance-drop")])]
    page = Page(render_history(runs, [("000003.json", "it was cut short")], ".html").decode())
    assert "scores 0.850 (0.830 to 0.870)" in page.text and "1 passed and 1 failed" in page.text
    assert "performance-drop" in page.text and "000003.json: it was cut short" in page.text
    assert [link["href"] for link in page.all("a")] == ["reports/8.html", "reports/1.html"]
    (chart,) = trends_of(runs).charts()
    trend, failures, began, tint = chart.plots[0].marks
    assert trend.y == (0.9, 0.85) and trend.low == pytest.approx((0.88, 0.83))
    assert failures.x == (1,) and began.x == 1 and tint.ends == (0.6, 1.4)


def test_a_run_with_another_truth_is_listed_but_not_joined_to_the_trend():
    other = {"source": "a.csv", "truth": "other", "scored": "all", "rows_read": 500, "positive": "yes"}
    runs = [week(1, 0.5, data=other), week(8), week(15)]
    assert next(trends_of(runs).charts()).plots[0].marks[0].y == (0.9, 0.9)
    assert "not comparable" in Page(render_history(runs, [], ".html").decode()).text


def test_a_pdf_repeats_the_table_header_and_keeps_links_relative():
    pdf = PdfReader(io.BytesIO(render_history([week(1)] * 50, [], ".pdf")))
    assert len(pdf.pages) > 1 and all("Made (UTC)" in page.extract_text() for page in pdf.pages)
    assert pdf.pages[0]["/Annots"][0]["/A"]["/URI"] == "reports/1.html"


def test_no_runs_and_no_such_format():
    assert b"no runs" in render_history([], [], ".html")
    with pytest.raises(OutputError, match=r"Use \.html, \.pdf, \.docx or \.xlsx"):
        render_history([week(1)], [], ".md")


@pytest.mark.parametrize(
    ("latest", "step"),
    [
        ({"verdict": "pass"}, "Audit it again"),
        ({}, "Decide what it must achieve"),
        ({"verdict": "inconclusive"}, "read page one of the latest"),
        ({"verdict": "pass", "findings": [finding("population-shift")]}, "read page one of the latest"),
        ({"verdict": "pass", "findings": [finding("performance-drop")]}, "Find what changed"),
    ],
)
def test_it_says_what_should_be_done(latest, step):
    assert step in Page(render_history([week(1), week(8, **latest)], [], ".html").decode()).text


@pytest.mark.parametrize(("doubt", "words"), [(None, "is clearly better"), ("too few days", "seems better")])
def test_only_a_reliable_change_is_called_clear(doubt, words):
    change = interval(
        0.05, 0.02, 0.08, metric="roc_auc", before=0.85, now=0.9, outcome="better", unreliable=doubt
    )
    since = {"previous_created": "2026-03-01T08:00:00Z", "changes": [change]}
    assert words in trends_of([week(1, 0.85), week(8, since_last_run=since)]).conclusion

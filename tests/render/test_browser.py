"""The reports in a real browser, at a phone's width."""

import os
import shutil
from pathlib import Path

import pytest

from reportgen.render.formats.files import notebook_html, render, render_history
from tests.render.made_up import full, small

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
DOCUMENTS = {
    "report": lambda: render(full(), ".html"),
    "long names": lambda: render(full("a_name_without_a_single_space_" * 4), ".html"),
    "history": lambda: render_history(
        [(full(), {".html": "1.html"}, False)] * 3, [("a.json", "cut short")], ".html"
    ),
}


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        pytest.skip("chromium is not on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=QUIET)
        yield browser
        browser.close()


@pytest.fixture(scope="module", params=DOCUMENTS)
def opened(request, browser, tmp_path_factory):
    file = tmp_path_factory.mktemp("browser") / "page.html"
    file.write_bytes(DOCUMENTS[request.param]())
    page, complaints = browser.new_page(viewport={"width": 390, "height": 800}), []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(str(error)))
    page.on("request", lambda sent: sent.url == file.as_uri() or complaints.append(sent.url))
    page.goto(file.as_uri())
    yield page, list(complaints)
    page.close()


def test_no_console_error_request_or_sideways_scroll(opened):
    page, complaints = opened
    assert complaints == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")


def test_axe_finds_nothing_serious(opened):
    if not (axe := os.environ.get("REPORTGEN_AXE")):
        pytest.skip("REPORTGEN_AXE does not name axe-core's axe.min.js")
    page, _ = opened
    page.evaluate(Path(axe).read_text(encoding="utf-8"))
    violations = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
    assert [
        (v["id"], v["nodes"][0]["html"]) for v in violations if v["impact"] in ("serious", "critical")
    ] == []


def test_the_notebook_keeps_its_own_style_and_links_stay_in_the_frame(browser):
    page = browser.new_page()
    page.set_content(f"<h1 style='font-family: serif'>Notebook</h1>{notebook_html(small())}")
    assert page.evaluate("getComputedStyle(document.querySelector('h1')).fontSize") == "32px"
    frame = page.frame_locator("iframe")
    frame.locator("nav a").last.click()
    assert frame.locator("h1").inner_text() == "Audit of the model “new”"
    assert frame.locator("section:target").get_attribute("id") == "reproducibility"
    page.close()

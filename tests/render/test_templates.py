from pathlib import Path

import pytest

from reportgen.errors import OutputError
from reportgen.render.formats.files import render
from tests.render.made_up import small

EXAMPLE = Path(__file__).parents[2] / "examples" / "custom_templates"


def test_the_example_adds_to_the_style_and_to_a_section():
    html = render(small(), ".html", templates=EXAMPLE).decode()
    assert "#4b2a75" in html and "twelve months of 1 March 2026" in html and "Sampling error only" in html
    assert "Example Bank" not in render(small(), ".html").decode()


def test_an_overriding_partial_is_escaped_like_ours(tmp_path):
    (tmp_path / "page_one.html").write_text("[{{ result.reviewed }}]")
    (tmp_path / "summary.md").write_text("[{{ result.reviewed }}]")
    assert b"[&lt;b&gt;]" in render(small("<b>"), ".html", templates=tmp_path)
    assert render(small("<b>"), ".md", templates=tmp_path) == rb"[\<b\>]"


@pytest.mark.parametrize(
    "broken", ["{% if %}", "{{ result.nonsense }}", "{{ 1 / 0 }}", "{% include 'absent' %}"]
)
def test_a_broken_template_is_named_with_its_line(tmp_path, broken):
    (tmp_path / "page_one.html").write_text("<p>\n" + broken)
    with pytest.raises(OutputError, match=r"page_one\.html, line 2"):
        render(small(), ".html", templates=tmp_path)


def test_a_missing_folder_or_an_unknown_format_is_refused(tmp_path):
    with pytest.raises(OutputError, match="does not exist"):
        render(small(), ".html", templates=tmp_path / "absent")
    with pytest.raises(OutputError, match=r"Use \.html"):
        render(small(), ".pptx")

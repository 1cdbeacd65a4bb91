"""Every topic declares what it shows, and the report is gathered from those declarations alone."""

import logging
import re
from importlib import import_module
from pathlib import Path

import pytest

import reportgen
from reportgen.render.contents import APPENDIX, BODY, TABLES
from reportgen.render.formats.templating import BUILT_IN
from reportgen.render.topics import PAGE_ONE_OFFERS, TOPIC_DISPLAYS, TOPIC_MODULES
from reportgen.result.topics import TOPICS
from tests.render.made_up import small

TEMPLATES = {file.name: file.read_text(encoding="utf-8") for file in BUILT_IN.rglob("*.html")}


@pytest.mark.parametrize("topic", TOPICS)
def test_a_topic_has_a_template_and_its_sections_bear_its_name(topic):
    display = TOPIC_MODULES[topic].DISPLAY
    assert (BUILT_IN / "sections" / f"{topic}.html").exists()
    assert display.body is None or display.body.name == topic
    assert display.appendix is None or display.appendix.name in (topic, f"{topic}_details")


@pytest.mark.parametrize("topic", TOPICS)
def test_a_topic_places_only_its_own_findings_on_page_one(topic):
    constants = vars(import_module(f"reportgen.result.{topic}")).values()
    offer = TOPIC_MODULES[topic].DISPLAY.page_one
    assert {*offer.findings_under, *offer.routine_notes} <= {
        value for value in constants if type(value) is str
    }


def test_every_section_has_a_template_and_every_partial_an_owner():
    names = [section.name for section in (*BODY, *APPENDIX)]
    templates = {file.stem for file in (BUILT_IN / "sections").glob("*.html")}
    assert len(set(names)) == len(names) and set(names) <= templates
    owners = (*TOPICS, *names)
    assert all(any(name == owner or name.startswith(f"{owner}_") for owner in owners) for name in templates)


def test_no_two_topics_give_a_table_the_same_name():
    assert all(TABLES[table.name] is table for display in TOPIC_DISPLAYS for table in display.tables)


def test_no_template_picks_a_record_by_its_place_or_names_a_finding():
    codes = [code for offer in PAGE_ONE_OFFERS for code in offer.findings_under]
    forbidden = re.compile(r"\[-?\d+\]|\[-?1:\]|\[:-1\]|\| (first|last)\b|" + "|".join(codes))
    assert [name for name, source in TEMPLATES.items() if forbidden.search(source)] == []


def warnings_of(folder, files, caplog):
    """Returns what saving a report in two formats logs, with these files as the user's templates."""
    for name, source in files.items():
        (folder / "ours" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "ours" / name).write_text(source)
    with caplog.at_level(logging.WARNING, "reportgen"):
        reportgen.Report(small()).save(folder / "a.html", folder / "a.md", templates=folder / "ours")
    return caplog.messages


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("sections/overlap.html", "meant as sections/error_overlap.html"),
        ("sections/refits.html", "meant as sections/stability_details.html"),
        ("section/limits.html", "meant as sections/limits.html"),
        ("brand.css", "take it out of the folder"),
    ],
)
def test_a_template_that_nothing_reads_is_warned_of_once(tmp_path, caplog, name, advice):
    (message,) = warnings_of(tmp_path, {name: "words"}, caplog)
    assert str(Path(name)) in message and advice in message


def test_files_that_are_read_or_are_no_templates_get_no_warning(tmp_path, caplog):
    files = {"sections/limits.html": '{% include "parts/legal.html" %}', "parts/legal.html": "Small print"}
    files |= dict.fromkeys(["custom.css", "charts.mplstyle", "README.md", "logo.svg"], "")
    assert warnings_of(tmp_path, files, caplog) == []
    assert "Small print" in (tmp_path / "a.html").read_text(encoding="utf-8")

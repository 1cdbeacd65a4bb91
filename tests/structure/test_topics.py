"""A topic has one name in every layer, and whatever else lies beside the topics is named here."""

import pytest

from reportgen.render.contents import APPENDIX, BODY
from reportgen.result.base import Part
from reportgen.result.topics import TOPICS, Topics, topics_in
from tests.support.commands import ROOT

SHARED = {
    "reportgen/result": """
        audit base digits measure_words periods phrases portfolio
        provenance scores subject topics unsettled verdicts voice
    """,
    "reportgen/analysis": "mistakes refits shared",
    "reportgen/findings": "common",
    "reportgen/render/sections": "",
    "tests": """
        analysis api cli findings history inputs metrics render stats tasks verdict
        combinations conftest fixtures formats manual mistakes pins structure support tables
    """,
}
"""In each folder, the modules and packages that belong to no topic."""


def entries_of(folder):
    """Returns the names of the folder's modules and packages. A folder of caches or of data is neither."""
    files = [file.relative_to(ROOT / folder) for file in (ROOT / folder).rglob("*.py")]
    return {file.parts[0].removesuffix(".py") for file in files} - {"__init__"}


@pytest.mark.parametrize("folder", SHARED)
def test_a_folder_holds_every_topic_and_otherwise_only_shared_parts(folder):
    shared, topics = set(SHARED[folder].split()), set(TOPICS)
    if folder == "reportgen/findings":  # findings/test_codes.py checks that each topic with codes is there
        topics = {topic for topic, module in topics_in("reportgen.findings").items() if module.RULES}
    assert not shared & set(TOPICS)
    assert entries_of(folder) == topics | shared


@pytest.mark.parametrize("topic", TOPICS)
def test_a_topic_gives_each_layer_what_it_asks_for(topic):
    part = getattr(topics_in("reportgen.result")[topic], f"{topic.title().replace('_', '')}Part")
    analysis = topics_in("reportgen.analysis")[topic]
    assert issubclass(part, Part) and part in Topics.__bases__
    assert callable(analysis.applies) and callable(analysis.measure)
    assert topics_in("reportgen.render.sections")[topic].DISPLAY
    assert list((ROOT / "tests" / topic).glob("test_*.py"))


def test_each_topic_has_a_template_and_the_others_are_named_for_a_topic_or_for_the_frame():
    frame = entries_of("reportgen/render/frame") - {"comments"}  # which stand inside any section
    templates = {file.stem for file in (ROOT / "templates/sections").iterdir()}
    owners = {*TOPICS, *frame}
    assert owners <= templates
    assert {name for name in templates - owners if name.rpartition("_")[0] not in owners} == set()
    assert {section.name.removesuffix("_details") for section in (*BODY, *APPENDIX)} <= owners

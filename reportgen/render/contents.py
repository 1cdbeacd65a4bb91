"""A report's sections, charts and tables, gathered from the topics and the frame."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from string import ascii_uppercase

from reportgen.errors import InputError
from reportgen.render.charts.chart import Chart
from reportgen.render.display import Display, Section
from reportgen.render.frame import (
    checks,
    findings,
    limits,
    methods,
    more_charts,
    reproducibility,
    requirements,
    review,
    standards,
)
from reportgen.render.shared.text import without_flags
from reportgen.render.table import Row, Table, table
from reportgen.render.topics import TOPIC_DISPLAYS, TOPIC_MODULES
from reportgen.result.audit import Result
from reportgen.result.runs import TOPICS_OF_ALL_RUNS
from reportgen.result.voice import in_voice_of
from reportgen.wording import _, quoted, sentences

_DISPLAYS: list[Display] = [
    requirements.DISPLAY,
    findings.DISPLAY,
    checks.DISPLAY,
    *TOPIC_DISPLAYS,
    limits.DISPLAY,
    review.DISPLAY,
    more_charts.DISPLAY,
    methods.DISPLAY,
    standards.DISPLAY,
    reproducibility.DISPLAY,
]
"""In the order of their sections, both in the body and in the appendix."""

BODY: list[Section] = [display.body for display in _DISPLAYS if display.body]
APPENDIX: list[Section] = [display.appendix for display in _DISPLAYS if display.appendix]
_SECTIONS = [section for display in _DISPLAYS for section in (display.body, display.appendix) if section]
_OF_ONE_FIT = [display.body for display in TOPIC_DISPLAYS if display.body and display.body.is_of_one_fit]
_OF_ONE_RUN = [
    module.DISPLAY.body for topic, module in TOPIC_MODULES.items() if topic not in TOPICS_OF_ALL_RUNS
]


@dataclass(frozen=True)
class NumberedSection:
    """A section as it stands in one report. The templates see it as `section`."""

    name: str
    title: str
    conclusion: str
    number: str
    is_appendix: bool


def sections_of(result: Result) -> list[NumberedSection]:
    """Returns the sections that apply: those of the body with numbers, then the appendix with letters."""
    commented = {comment.section for comment in result.comments}  # the reviewer has found that these matter
    in_body = [section for section in BODY if section.earns_body(result) or section.name in commented]
    others = [section for section in _SECTIONS if section not in in_body]
    body = _numbered(result, in_body, map(str, count(1)), is_appendix=False)
    appendix = _numbered(result, others, iter(ascii_uppercase), is_appendix=True)
    return [*body, *appendix]


def _numbered(
    result: Result, sections: Iterable[Section], numbers: Iterator[str], *, is_appendix: bool
) -> Iterator[NumberedSection]:
    """Yields each section that has a conclusion for this result, with the next of the numbers."""
    for section in sections:
        conclusion = section.conclusion(result)
        if conclusion and result.fit_estimates and section in _OF_ONE_FIT:
            conclusion = sentences(conclusion, _("This section is about one fit, on the {cases} held out."))
        runs = result.runs_of(result.reviewed)
        if conclusion and runs and section in _OF_ONE_RUN:
            conclusion = sentences(
                conclusion, _("This section is about one run, {run}.", run=quoted(runs[0]))
            )
        if conclusion:
            conclusion = conclusion if is_appendix else without_flags(conclusion)
            yield NumberedSection(section.name, _(section.title), conclusion, next(numbers), is_appendix)


def charts_of(result: Result) -> dict[str, Chart]:
    """Returns every chart of the report by its name, in the result's language. Nothing is drawn."""
    charts: list[Chart | None] = []
    with in_voice_of(result):
        for display in _DISPLAYS:
            charts += display.charts(result)
            charts += display.more_charts(result)
    return {chart.name: chart for chart in charts if chart}


@table("standards", standard=str, item=str, asks_for=str, see=str)
def _standards_table(result: Result) -> Iterator[Row]:
    """Yields the index to standards. It is declared here because it needs the whole report's sections."""
    titles = {section.name: section.title for section in sections_of(result)}
    return standards.index_rows(result, titles)


TABLES: dict[str, Table] = {declared.name: declared for display in _DISPLAYS for declared in display.tables}
"""Every table that a report may have. The HTML names them in each table's `data-table`."""
TABLES[_standards_table.name] = _standards_table


def tables_of(result: Result) -> list[Table]:
    """Returns the tables that have at least one row for this result."""
    return [declared for declared in TABLES.values() if declared.rows(result)]


def table_named(name: str) -> Table:
    """Returns the table of this name, or raises an error that lists the names."""
    if not isinstance(name, str) or name not in TABLES:
        raise InputError(f"There is no table {name!r}. Use one of {', '.join(TABLES)}.")
    return TABLES[name]

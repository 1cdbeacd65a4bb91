"""Turns a result, or a history of results, into the bytes of a file in the format that a suffix names."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

from markupsafe import escape

from reportgen.errors import OutputError
from reportgen.render.charts.chart import Chart
from reportgen.render.charts.painter import Painter
from reportgen.render.contents import NumberedSection, charts_of, sections_of
from reportgen.render.formats.direction import isolated
from reportgen.render.formats.head_start import NO_HEAD_START, HeadStart
from reportgen.render.formats.junit import junit
from reportgen.render.formats.pdf import Typesetter
from reportgen.render.formats.templating import fill
from reportgen.render.formats.word import PngPainter, word_file
from reportgen.render.formats.workbook import history_sheets, report_sheets, workbook
from reportgen.render.frame import more_charts
from reportgen.render.history_page import trends_of
from reportgen.render.page_one.page import ROOMS, Room, main_chart, page_one
from reportgen.render.shared import lookup
from reportgen.render.shared.text import one_line
from reportgen.result.audit import Result
from reportgen.result.voice import in_voice_of


def render(
    result: Result,
    suffix: str,
    *,
    summary: bool = False,
    paper: str | None = None,
    templates: Path | None = None,
    head_start: HeadStart = NO_HEAD_START,
) -> bytes:
    """Returns the report as a file. `summary` gives page one alone, which is all that Markdown ever holds."""
    with in_voice_of(result):
        match suffix.lower():
            case ".json":
                return _json(result)
            case ".xml":
                return junit(result)
            case ".md":
                return fill("summary.md", templates, result=result, page=page_one(result)).encode()
            case ".xlsx":
                return workbook(report_sheets(result), result.provenance.created)
            case ".docx":
                return _word(result, summary, paper or result.review.paper, templates)
            case ".html" | ".pdf":
                is_pdf = suffix.lower() == ".pdf"
                painter = Painter(templates, head_start.painter, for_pdf=is_pdf)
                if head_start.painter:
                    painter.expect(_charts_as_needed(result, summary))
                sections = [] if summary else sections_of(result)
                pages = _Pages(
                    result, sections, templates, painter, paper or result.review.paper, summary, is_pdf
                )
                return _pdf(pages, Typesetter(head_start.typesetter)) if is_pdf else pages.html().encode()
    raise OutputError(
        f"A report cannot be written as {suffix!r}. Use .html, .pdf, .docx, .xlsx, .md, .json or .xml."
    )


@dataclass(frozen=True)
class _Pages:
    """All that the report's HTML is made from, apart from how much page one holds."""

    result: Result
    sections: list[NumberedSection]
    templates: Path | None
    painter: Painter
    paper: str
    summary: bool
    is_paged: bool

    def html(self, room: Room = ROOMS[0], *, has_contents: bool = False, is_draft: bool = False) -> str:
        """Returns the HTML. A draft stops after page one, with the contents if it `has_contents`."""
        page = fill(
            "report.html",
            self.templates,
            self.painter,
            result=self.result,
            page=page_one(self.result, room),
            sections=[] if is_draft and not has_contents else self.sections,
            is_draft=is_draft,
            contents_on_page_one=has_contents,
            paged=self.is_paged,
            summary=self.summary,
            paper=self.paper,
        )
        return isolated(page, [self.result])


def _word(result: Result, summary: bool, paper: str, templates: Path | None) -> bytes:
    """Returns the Word file, which is made from the same HTML as the PDF."""
    sections = [] if summary else sections_of(result)
    pages = _Pages(result, sections, templates, PngPainter(templates), paper, summary, is_paged=True)
    return word_file(pages.html(), templates, paper, result.provenance.created)


def _pdf(pages: _Pages, typesetter: Typesetter) -> bytes:
    """Returns the PDF. The result is attached, unless the PDF is page one alone."""
    room, has_contents = _fullest_page_one(pages, typesetter)
    attachment = None if pages.summary else _json(pages.result)
    return typesetter.pdf(
        pages.html(room, has_contents=has_contents), pages.result.provenance.created, attachment
    )


def _fullest_page_one(pages: _Pages, typesetter: Typesetter) -> tuple[Room, bool]:
    """Returns the largest room with which page one fits on one page, and whether the contents fit too."""

    def fits(room: Room, *, has_contents: bool) -> bool:
        return typesetter.page_count(pages.html(room, has_contents=has_contents, is_draft=True)) == 1

    *larger, smallest = ROOMS
    if pages.sections and fits(ROOMS[0], has_contents=True):
        return ROOMS[0], True
    return next((room for room in larger if fits(room, has_contents=False)), smallest), False


def _charts_as_needed(result: Result, summary: bool) -> list[Chart]:
    """Returns the charts in about the order of the pages, so that no template waits long for its own."""
    charts = [main_chart(result)]
    if not summary:
        in_appendix = more_charts.charts(result)
        charts += sorted(charts_of(result).values(), key=lambda chart: chart in in_appendix)
    return [chart for chart in charts if chart]


def render_history(
    runs: Sequence[tuple[Result, Mapping[str, str], bool]],
    skipped: Sequence[tuple[str, str]],
    suffix: str,
    *,
    paper: str = "a4",
    templates: Path | None = None,
) -> bytes:
    """Returns the history page as a file.

    `runs` are oldest first, each with its reports' links by suffix, and whether it was restated. `skipped`
    has the name of each file that could not be read, with the reason.
    """
    suffix, created = suffix.lower(), runs[-1][0].provenance.created if runs else ""
    if suffix == ".xlsx":
        return workbook(history_sheets([(run, is_restated) for run, _links, is_restated in runs]), created)
    if suffix not in (".html", ".pdf", ".docx"):
        raise OutputError(f"A history cannot be written as {suffix!r}. Use .html, .pdf, .docx or .xlsx.")
    with in_voice_of(runs[-1][0]) if runs else nullcontext():
        painter = PngPainter(templates) if suffix == ".docx" else Painter(templates, for_pdf=suffix == ".pdf")
        html = fill("history.html", templates, painter, trends=trends_of(runs), skipped=skipped, paper=paper)
        html = isolated(html, [result for result, _links, _is_restated in runs])
        return page_as(suffix, html, created, paper, templates)


def page_as(suffix: str, html: str, created: str, paper: str, templates: Path | None) -> bytes:
    """Returns the HTML of a history or a portfolio as a .html, .pdf or .docx file."""
    if suffix == ".docx":
        return word_file(html, templates, paper, created)
    return html.encode() if suffix == ".html" else Typesetter().pdf(html, created)


def notebook_html(result: Result, reworded: Callable[[str], str] = str) -> str:
    """Returns the report in a frame of its own, so that neither it nor the notebook restyles the other."""
    # In a frame without an address, a link to a section would load the notebook's own page.
    document = reworded(render(result, ".html").decode()).replace('href="#', 'href="about:srcdoc#')
    return (
        f'<iframe sandbox title="{escape(one_line(lookup.title(result)))}" srcdoc="{escape(document)}" '
        'style="width:100%;height:46rem;border:1px solid #d5d9de;background:#fff"></iframe>'
    )


def _json(result: Result) -> bytes:
    """Returns the result as one line of JSON."""
    return result.model_dump_json().encode() + b"\n"

"""A result as the bytes of a file."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path

from markupsafe import escape

from reportgen.errors import OutputError
from reportgen.render.charts.chart import Chart
from reportgen.render.charts.painter import Painter
from reportgen.render.contents import charts_of, sections_of
from reportgen.render.formats.direction import isolated
from reportgen.render.formats.head_start import NO_HEAD_START, HeadStart
from reportgen.render.formats.junit import junit
from reportgen.render.formats.pdf import Typesetter
from reportgen.render.formats.templating import fill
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
    """`summary` gives page one alone, which is all that Markdown ever holds."""

    with in_voice_of(result):
        return _rendered(result, suffix, summary, paper, templates, head_start)


def _rendered(
    result: Result,
    suffix: str,
    summary: bool,
    paper: str | None,
    templates: Path | None,
    head_start: HeadStart,
) -> bytes:
    has_pages = suffix.lower() in (".html", ".pdf")
    painter = Painter(templates, head_start.painter, for_pdf=suffix.lower() == ".pdf")
    if has_pages and head_start.painter:
        painter.expect(_charts_as_needed(result, summary))
    sections = sections_of(result) if has_pages and not summary else []

    def html(room: Room, *, is_draft: bool = False, has_contents: bool = False) -> str:
        """A draft stops after page one, or after the contents if it `has_contents` on that page."""
        page = fill(
            "report.html",
            templates,
            painter,
            result=result,
            page=page_one(result, room),
            sections=[] if is_draft and not has_contents else sections,
            is_draft=is_draft,
            contents_on_page_one=has_contents,
            paged=suffix.lower() == ".pdf",
            summary=summary,
            paper=paper or result.review.paper,
        )
        return isolated(page, [result])

    match suffix.lower():
        case ".json":
            return _json(result)
        case ".xml":
            return junit(result)
        case ".md":
            return fill("summary.md", templates, result=result, page=page_one(result)).encode()
        case ".html":
            return html(ROOMS[0]).encode()
        case ".pdf":
            typesetter = Typesetter(head_start.typesetter)
            choices = [(ROOMS[0], True)] * bool(sections) + [(room, False) for room in ROOMS[:-1]]
            room, has_contents = next(
                (
                    c
                    for c in choices
                    if typesetter.page_count(html(c[0], is_draft=True, has_contents=c[1])) == 1
                ),
                (ROOMS[-1], False),
            )
            document = html(room, has_contents=has_contents)
            return typesetter.pdf(document, result.provenance.created, None if summary else _json(result))
    raise OutputError(f"A report cannot be written as {suffix!r}. Use .html, .pdf, .md, .json or .xml.")


def _charts_as_needed(result: Result, summary: bool) -> list[Chart]:
    """Returns the charts in about the order of the pages, so that no template waits long for its own."""
    first, last = main_chart(result), more_charts.charts(result)
    others = [] if summary else sorted(charts_of(result).values(), key=lambda chart: chart in last)
    return [first, *others] if first else others


def render_history(
    runs: Sequence[tuple[Result, Mapping[str, str], bool]],
    skipped: Sequence[tuple[str, str]],
    suffix: str,
    *,
    paper: str = "a4",
    templates: Path | None = None,
) -> bytes:
    """`runs` are oldest first, each with its reports' links by suffix, and whether it was restated."""
    if suffix.lower() not in (".html", ".pdf"):
        raise OutputError(f"A history cannot be written as {suffix!r}. Use .html or .pdf.")
    with in_voice_of(runs[-1][0]) if runs else nullcontext():
        painter = Painter(templates, for_pdf=suffix.lower() == ".pdf")
        html = fill("history.html", templates, painter, trends=trends_of(runs), skipped=skipped, paper=paper)
    html = isolated(html, [result for result, _links, _is_restated in runs])
    if suffix.lower() == ".html":
        return html.encode()
    return Typesetter().pdf(html, runs[-1][0].provenance.created if runs else "")


def notebook_html(result: Result) -> str:
    """The report in a frame of its own, so that neither it nor the notebook restyles the other."""
    # In a frame without an address, a link to a section would load the notebook's own page.
    document = render(result, ".html").decode().replace('href="#', 'href="about:srcdoc#')
    return (
        f'<iframe sandbox title="{escape(one_line(lookup.title(result)))}" srcdoc="{escape(document)}" '
        'style="width:100%;height:46rem;border:1px solid #d5d9de;background:#fff"></iframe>'
    )


def _json(result: Result) -> bytes:
    return result.model_dump_json().encode() + b"\n"

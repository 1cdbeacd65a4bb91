"""A result as the bytes of a file."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from markupsafe import escape

from reportgen.errors import OutputError
from reportgen.render import lookup
from reportgen.render.junit import junit
from reportgen.render.page_one import ROOMS, Room, page_one
from reportgen.render.pdf import Typesetter
from reportgen.render.sections import sections_of
from reportgen.render.templating import fill
from reportgen.render.text import one_line
from reportgen.render.trends import trends_of
from reportgen.result.audit import Result


def render(
    result: Result,
    suffix: str,
    *,
    summary: bool = False,
    paper: str | None = None,
    templates: Path | None = None,
) -> bytes:
    """`summary` gives page one alone, which is all that Markdown ever holds."""

    def html(room: Room, *, alone: bool) -> str:
        return fill(
            "report.html",
            templates,
            result=result,
            page=page_one(result, room),
            sections=[] if alone else sections_of(result),
            summary=summary,
            paper=paper or result.review.paper,
        )

    match suffix.lower():
        case ".json":
            return _json(result)
        case ".xml":
            return junit(result)
        case ".md":
            return fill("summary.md", templates, result=result, page=page_one(result)).encode()
        case ".html":
            return html(ROOMS[0], alone=summary).encode()
        case ".pdf":
            typesetter = Typesetter()
            room = next((r for r in ROOMS[:-1] if typesetter.page_count(html(r, alone=True)) == 1), ROOMS[-1])
            return typesetter.pdf(
                html(room, alone=summary), result.provenance.created, None if summary else _json(result)
            )
    raise OutputError(f"A report cannot be written as {suffix!r}. Use .html, .pdf, .md, .json or .xml.")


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
    html = fill("history.html", templates, trends=trends_of(runs), skipped=skipped, paper=paper)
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

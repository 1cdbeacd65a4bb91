"""Renders a result in each format that was asked for, and writes the files."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from reportgen.errors import InputError
from reportgen.output.writing import write_whole
from reportgen.render.formats.files import render
from reportgen.render.formats.head_start import NO_HEAD_START, HeadStart
from reportgen.render.formats.unused_templates import warn_of_unused_templates
from reportgen.result.audit import Result
from reportgen.urls import Place


def write_reports(
    result: Result,
    outputs: Iterable[Place],
    *,
    summary: bool,
    paper: Any,
    templates: Path | None,
    head_start: HeadStart = NO_HEAD_START,
) -> tuple[dict[Place, bytes], list[str]]:
    """Returns the content of each file that was written, and the reasons why the others were not.

    Trouble with one format never costs the others.
    """
    warn_of_unused_templates(templates)
    rendered: dict[str, bytes] = {}
    written, problems = {}, []
    for out in outputs:
        suffix = out.suffix.lower()
        try:
            if suffix not in rendered:
                rendered[suffix] = render(
                    result, suffix, summary=summary, paper=paper, templates=templates, head_start=head_start
                )
            write_whole(out, rendered[suffix])
            written[out] = rendered[suffix]
        except InputError as error:
            problems.append(error.template)
    return written, list(dict.fromkeys(problems))

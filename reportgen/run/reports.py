"""Renders a result in each format that was asked for, and writes the files."""

from collections.abc import Iterable
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from reportgen.errors import InputError, OutputError, flag
from reportgen.output.writing import write_whole
from reportgen.render.formats.files import render
from reportgen.render.formats.head_start import NO_HEAD_START, HeadStart
from reportgen.render.formats.office import OFFICE_SUFFIXES, check_library
from reportgen.render.formats.unused_templates import warn_of_unused_templates
from reportgen.render.formats.word import check_reference
from reportgen.result.audit import Result
from reportgen.urls import Place


def check_formats(outputs: Iterable[Place], templates: Path | None) -> None:
    """Raises an error, before there is a result, if a Word file or a workbook could not be made."""
    suffixes = {out.suffix.lower() for out in outputs}
    for suffix in sorted(suffixes.intersection(OFFICE_SUFFIXES)):
        check_library(suffix)
    if ".docx" in suffixes:
        check_reference(templates)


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
            _refuse_an_input(out, result)
            if suffix not in rendered:
                rendered[suffix] = render(
                    result, suffix, summary=summary, paper=paper, templates=templates, head_start=head_start
                )
            write_whole(out, rendered[suffix])
            written[out] = rendered[suffix]
        except InputError as error:
            problems.append(error.template)
    return written, list(dict.fromkeys(problems))


def _refuse_an_input(out: Place, result: Result) -> None:
    """Raises if a workbook would replace the audited one, of which a stored result knows only the name."""
    names = [result.data.source, *(file.name for file in result.provenance.inputs)]
    is_named = any(fnmatch(out.name.lower(), name.lower()) or out.name == name for name in names)
    if is_named and out.suffix.lower() == ".xlsx" and isinstance(out, Path) and out.exists():
        raise OutputError(
            f"Cannot write {out}: it has the name of one of the audit's inputs. Choose another name for "
            f"{flag('out')}."
        )

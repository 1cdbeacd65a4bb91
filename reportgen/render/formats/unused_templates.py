"""Warns of files in the user's templates folder that would have no effect, such as a misspelt one."""

import logging
from difflib import get_close_matches
from pathlib import Path

import jinja2
from jinja2.meta import find_referenced_templates

from reportgen.render.charts.palette import STYLE_FILE
from reportgen.render.formats.templating import BUILT_IN
from reportgen.render.formats.word import REFERENCE_FILE

_SUFFIXES = (".html", ".css", ".md", ".mplstyle", ".docx", ".dotx")
_WITHOUT_COUNTERPART = ("custom.css", STYLE_FILE, REFERENCE_FILE)
"""These are read, though they replace no built-in file."""
_FORMER_NAMES = {
    "sections/overlap.html": "sections/error_overlap.html",
    "sections/diversity.html": "sections/error_overlap_details.html",
    "sections/refits.html": "sections/stability_details.html",
    "sections/slice_details.html": "sections/slices_details.html",
}
"""What to suggest for a name of release 0.2.0, since the most similar name would be the wrong one."""


def warn_of_unused_templates(folder: Path | None) -> None:
    """Logs a warning for each file that replaces no built-in template, and that none of the others names."""
    if folder is None:
        return
    known = {*_templates_in(BUILT_IN), *_WITHOUT_COUNTERPART}
    users_templates = _templates_in(folder)
    included = {name for including in users_templates for name in _included_by(folder / including)}
    for name in sorted(users_templates - known - included):
        logging.getLogger("reportgen").warning(
            "%s replaces no built-in template, and no template includes it by name. %s",
            folder / name,
            _advice(name, known),
        )


def _templates_in(folder: Path) -> set[str]:
    """Returns the names of the templates in the folder and one level below, as Jinja writes them."""
    files = [*folder.glob("*"), *folder.glob("[!.]*/*")]
    return {
        file.relative_to(folder).as_posix()
        for file in files
        if file.suffix.lower() in _SUFFIXES and not file.name.upper().startswith(("README", ".", "~$"))
    }


def _included_by(file: Path) -> set[str]:
    """Returns the names that a template includes, imports or extends, apart from those that it computes."""
    try:
        parsed = jinja2.Environment(extensions=["jinja2.ext.do"]).parse(file.read_text(encoding="utf-8"))
    except (OSError, UnicodeError, jinja2.TemplateSyntaxError):
        return set()  # if the file is used, filling it reports the fault with its line
    return {name.removeprefix("./") for name in find_referenced_templates(parsed) if name}


def _advice(name: str, known: set[str]) -> str:
    """Returns what to do with an unused file, with the built-in name that was probably meant."""
    similar = get_close_matches(name, sorted(known), n=1, cutoff=0.8)
    meant = _FORMER_NAMES.get(name) or next(iter(similar), None)
    if name.lower().endswith((".docx", ".dotx")):
        return f"If it is the house style for Word, save it as {REFERENCE_FILE}."
    if meant:
        return f"If it is meant as {meant}, give it that name."
    return "Give it the name of the template that it should replace, or take it out of the folder."

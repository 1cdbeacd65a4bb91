"""Bring a language's catalogue up to date with the source, or start a new one.

    python -m tools.languages zh

A new message is added without a translation, and one that the source no longer has is removed. A reworded
message keeps its old translation, marked "fuzzy": reports leave that in English until the mark is removed.
"""

import sys
from collections.abc import Iterator

from babel.messages.catalog import Catalog, Message
from babel.messages.extract import DEFAULT_KEYWORDS, extract_from_dir
from babel.messages.pofile import read_po, write_po

from reportgen.wording import CATALOGUES

ROOT = CATALOGUES.parents[1]
_EXTRACTORS = [("reportgen/**.py", "python"), ("templates/**.html", "jinja2"), ("templates/**.md", "jinja2")]
_HEADER = """\
# The sentences of reportgen's reports. Keep each {placeholder} as it is.
# `python -m tools.languages CODE` brings this file up to date with the source."""


def source_messages() -> Iterator[str | tuple[str, str]]:
    """Yield each message for readers, as often as it occurs: one text, or a singular and a plural."""
    options = {files: {"extensions": "jinja2.ext.do", "silent": "false"} for files, _ in _EXTRACTORS}
    sources = (str(ROOT / "reportgen"), str(ROOT / "templates"))
    for _file, _line, message, *_rest in extract_from_dir(
        ROOT,
        _EXTRACTORS,
        options,
        DEFAULT_KEYWORDS | {"n_": (1, 2)},
        directory_filter=lambda folder: folder.startswith(sources),
    ):
        yield message


def read_catalogue(language: str) -> Catalog:
    """Return the language's catalogue, or an empty one with the language's plural rule if it has none."""
    file = CATALOGUES / f"{language}.po"
    if not file.exists():
        return Catalog(language, header_comment=_HEADER, project="reportgen", version="1", fuzzy=False)
    with file.open("rb") as opened:
        return read_po(opened, abort_invalid=True)


def write_catalogue(language: str, catalogue: Catalog) -> None:
    """Write the messages in alphabetical order and without their places, so moving code changes nothing."""
    for message in catalogue:
        message.flags.discard("python-format")  # Babel takes the "% o" of "95% of" for a placeholder
    with (CATALOGUES / f"{language}.po").open("wb") as opened:
        write_po(opened, catalogue, width=None, no_location=True, sort_output=True, ignore_obsolete=True)


def update_catalogue(language: str) -> Catalog:
    """Give the language's file the messages that the source has now, and return its catalogue."""
    template = Catalog()
    for message in source_messages():
        template.add(message)
    catalogue = read_catalogue(language)
    catalogue.update(template, update_creation_date=False)
    write_catalogue(language, catalogue)
    return catalogue


def needs_translating(message: Message) -> bool:
    """Return whether a form of the message is empty, or is only Babel's guess from a similar message."""
    forms = message.string if message.pluralizable else [message.string]
    return message.fuzzy or not all(forms)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    code = sys.argv[1]
    left = [message for message in update_catalogue(code) if message.id and needs_translating(message)]
    print(f"Messages to translate in {CATALOGUES / code}.po: {len(left)}")

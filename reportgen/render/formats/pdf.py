"""Typesets HTML as a tagged PDF/A-3 with WeasyPrint, in this process or in a second one."""

import contextlib
import gc
import io
import logging
import re
import unicodedata
from collections.abc import Callable, Iterator
from typing import Any, TypeVar, cast

from reportgen.errors import OutputError
from reportgen.render.formats.office import moment_of
from reportgen.render.formats.second_process import SecondProcess

_NO_PANGO = (
    "PDF output needs the Pango and HarfBuzz-Subset libraries, which could not be loaded. Install them with "
    "`apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0` (Debian, Ubuntu), "
    "`dnf install pango` (Fedora), "
    "`brew install pango` (macOS) or `pacman -S mingw-w64-x86_64-pango` (Windows, in MSYS2). "
    "HTML, Markdown and JSON do not need them."
)
_MISSING_GLYPH = re.compile(r"\.notdef glyph .*\(U\+([0-9A-F]+)\)", re.DOTALL)
_EAST_ASIAN = ("CJK", "HIRAGANA", "KATAKANA", "HANGUL", "IDEOGRAPHIC", "FULLWIDTH")

T = TypeVar("T")

_OPENING_WORDS = re.compile(r"(<(?:p|li)(?: [^<>]*)?>)([^<]*[^<\s])(?=\s+<)")
"""A paragraph's first text, if a space ends it. When only that space does not fit, WeasyPrint breaks the line
after the first word, unless the words have an element of their own."""


class Typesetter:
    """Lays out several drafts with one set of fonts, which are slow to find."""

    def __init__(self, process: SecondProcess | None = None) -> None:
        """`process` does the work, if it is given. Its worker is a `Typesetter`."""
        self._process = process
        self._weasyprint: Any = None

    def load(self) -> None:
        """Imports WeasyPrint and finds the fonts, or raises an error that says what to install."""
        try:
            # Without Pango, WeasyPrint prints its own advice to stdout, where our summary goes.
            with contextlib.redirect_stdout(io.StringIO()), _collector_paused():
                import weasyprint
                from weasyprint.text.fonts import FontConfiguration
        except OSError as error:
            raise OutputError(_NO_PANGO) from error
        self._weasyprint, self._fonts = weasyprint, FontConfiguration()

    def page_count(self, html: str) -> int:
        """Returns the number of pages that the HTML would fill."""
        return self._run(Typesetter._page_count, html)

    def pdf(self, html: str, created: str, result_json: bytes | None = None) -> bytes:
        """Returns the PDF, with the result attached if it is given, and warns of letters that no font has."""
        content, missing = self._run(Typesetter._pdf, html, created, result_json)
        if missing:
            logging.getLogger("reportgen").warning("%s", font_advice(missing))
        return content

    def _run(self, work: Callable[..., T], *arguments: Any) -> T:
        """Returns what the second process makes of the work. If that fails, it is done here to show why."""
        if self._process:
            wait_for_answer = self._process.ask(work.__name__, *arguments)
            answer = wait_for_answer()
            if answer is not None:
                return cast(T, answer)
        if self._weasyprint is None:
            self.load()
        return work(self, *arguments)

    def _page_count(self, html: str) -> int:
        """Returns the number of pages, in whichever process this runs."""
        with _collector_paused():
            return len(self._lay_out(html).pages)

    def _pdf(self, html: str, created: str, result_json: bytes | None) -> tuple[bytes, set[str]]:
        """Returns the PDF and the letters that no font has, in whichever process this runs."""
        options: dict[str, Any] = {"pdf_variant": "pdf/a-3a", "pdf_tags": True}
        if result_json is not None:
            options["attachments"] = [self._attachment(result_json, created)]
        with _collector_paused(), _font_gaps() as missing:
            return bytes(self._lay_out(html, **options).write_pdf(**options)), missing

    def _lay_out(self, html: str, **options: Any) -> Any:
        """Returns WeasyPrint's document of the laid-out pages."""
        # The default fetcher would read local files and the network.
        fetcher = self._weasyprint.URLFetcher(allowed_protocols={"data"})
        html = _OPENING_WORDS.sub(r"\1<span>\2</span>", html)
        return self._weasyprint.HTML(string=html, url_fetcher=fetcher).render(self._fonts, **options)

    def _attachment(self, result_json: bytes, created: str) -> Any:
        """Returns the result as an attachment, dated like the audit so that the bytes are reproducible."""
        moment = moment_of(created)
        return self._weasyprint.Attachment(
            file_obj=io.BytesIO(result_json),
            name="result.json",
            description="Every figure in this report; `reportgen render` rebuilds the report from it",
            created=moment,
            modified=moment,
            relationship="Source",
        )


@contextlib.contextmanager
def _collector_paused() -> Iterator[None]:
    """Pauses the garbage collector, which would spend much of the layout's time on objects that live on."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@contextlib.contextmanager
def _font_gaps() -> Iterator[set[str]]:
    """Gathers the characters that no font has, in place of WeasyPrint's warning for each."""
    missing: set[str] = set()

    def keep(record: logging.LogRecord) -> bool:
        """Returns whether to log the record. One about a missing glyph is noted in `missing` instead."""
        match = _MISSING_GLYPH.search(record.getMessage())
        if match:
            missing.add(chr(int(match[1], 16)))
        return match is None

    logger = logging.getLogger("weasyprint")
    logger.addFilter(keep)
    try:
        yield missing
    finally:
        logger.removeFilter(keep)


def font_advice(missing: set[str], kind: str = "PDF") -> str:
    """Returns the warning for letters that no font has, in a file of this `kind`."""
    fonts = sorted({_font_for(character) for character in missing})
    examples = ", ".join(f"{character} (U+{ord(character):04X})" for character in sorted(missing)[:3])
    return (
        f"No installed font covers some of the text, such as {examples}, so the {kind} shows boxes there. "
        f"Install {' and '.join(fonts)}, then write the {kind} again."
    )


def _font_for(character: str) -> str:
    """Returns the name of a font that has the character, with the command that installs it."""
    if unicodedata.name(character, "").startswith(_EAST_ASIAN):
        return "Noto Sans CJK (`apt install fonts-noto-cjk`)"
    if unicodedata.category(character) == "So":  # "Symbol, other", which holds the emoji
        return "Noto Color Emoji (`apt install fonts-noto-color-emoji`)"
    return "the Noto Sans family (`apt install fonts-noto-core`)"

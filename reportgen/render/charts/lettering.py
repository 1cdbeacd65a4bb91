"""Keeps a chart's text as it was written, in any script, and measures it."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache

from matplotlib import font_manager
from matplotlib.font_manager import FontProperties, fontManager
from matplotlib.ft2font import LoadFlags

_LEFT_TO_RIGHT_MARK = "\u200e"
_RIGHT_TO_LEFT = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
_RIGHT_TO_LEFT_RUN = re.compile(f"[{_RIGHT_TO_LEFT}]+(?:[ _-]+[{_RIGHT_TO_LEFT}]+)*")
# A word with the spaces after it, or one Chinese or Japanese character with the punctuation after it.
_UNBREAKABLE = re.compile(r"[“（]?[\u3040-\u9fff][”），。：；、]* *|[^ \u3040-\u9fff]+ *| +")
_FIRST_FALLBACKS = ("DejaVu Sans", "Noto Sans CJK SC", "PingFang SC", "Microsoft YaHei", "Noto Sans")


def shown(text: str) -> str:
    """Returns the text on one line, with control codes spelled out and right-to-left words kept in place.

    Without the marks, a Hebrew name would swap places with the number or the name that follows it.
    """
    # `ascii` gives a code's escape sequence between quotes, which the slice takes off.
    text = "".join(ascii(letter)[1:-1] if _is_code(letter) else letter for letter in " ".join(text.split()))
    return _RIGHT_TO_LEFT_RUN.sub(rf"{_LEFT_TO_RIGHT_MARK}\g<0>{_LEFT_TO_RIGHT_MARK}", text)


def _is_code(letter: str) -> bool:
    """Returns whether it is a control code, a change of direction, or something that XML cannot hold."""
    is_direction = "\u202a" <= letter <= "\u202e" or "\u2066" <= letter <= "\u2069"
    return is_direction or unicodedata.category(letter) in ("Cc", "Cs") or letter in "\ufffe\uffff"


def width_of(text: str, font: FontProperties) -> float:
    """Returns the width of the text's longest line, in points."""
    file = fontManager.findfont(font)
    ems = max(sum(_advance(file, letter) for letter in line) for line in text.split("\n"))
    return ems * font.get_size_in_points()


@cache
def _advance(file: str, letter: str) -> float:
    """Returns a letter's width in ems. One that the font lacks is taken to be square, as Chinese is."""
    face = font_manager.get_font(file)
    if not face.get_char_index(ord(letter)):
        return 1.0
    size = 100
    face.set_size(size, 72)  # at 72 dots an inch, a pixel is a point
    glyph = face.load_char(ord(letter), LoadFlags.NO_HINTING)
    return glyph.linearHoriAdvance / 65536 / size  # FreeType counts in 65,536ths of a pixel


def wrapped(text: str, font: FontProperties, room: float) -> str:
    """Returns the text as it is shown, broken into lines that are no wider than `room` points."""
    lines = [""]
    for piece in _UNBREAKABLE.findall(" ".join(text.split())):
        if lines[-1] and width_of(lines[-1] + piece.rstrip(), font) > room:
            lines.append("")
        lines[-1] += piece
    return "\n".join(map(shown, lines))


def is_installed(family: str) -> bool:
    """Returns whether matplotlib knows a font of this family."""
    return any(font.name.lower() == family.lower() for font in fontManager.ttflist)


def fallbacks_for(letters: set[str], families: Sequence[str]) -> tuple[list[str], set[str]]:
    """Returns further families that have the letters which `families` lack, and the letters that none has."""
    missing = {letter for letter in letters if not letter.isspace() and not _is_code(letter)}
    for family in families:
        missing -= _letters_in(family, missing)
    further = []
    for family in _installed_families() if missing else ():
        covered = _letters_in(family, missing)
        if covered:
            further.append(family)
            missing -= covered
        if not missing:
            break
    return further, missing


def _installed_families() -> Iterator[str]:
    """Yields the families to try for a missing letter. The slow search for new fonts comes only if needed."""
    yield from filter(is_installed, _FIRST_FALLBACKS)
    find_new_fonts()
    yield from filter(is_installed, _FIRST_FALLBACKS)
    regular = {font.name for font in fontManager.ttflist if font.weight == 400 and font.style == "normal"}
    # Last Resort has a box for every letter, and the others are matplotlib's fonts for formulas.
    yield from sorted(name for name in regular if not name.startswith(("Last Resort", "cm", "STIX")))


@cache
def find_new_fonts() -> None:
    """Tells matplotlib of the fonts that were installed after it made its list, which it never renews."""
    known = {font.fname for font in fontManager.ttflist}
    for file in sorted(set(font_manager.findSystemFonts()) - known):
        with suppress(OSError, RuntimeError, ValueError):  # such as a font of bitmaps, which it cannot use
            fontManager.addfont(file)


def _letters_in(family: str, letters: set[str]) -> set[str]:
    """Returns those of the letters that the family has."""
    face = font_manager.get_font(fontManager.findfont(FontProperties(family=[family])))
    return {letter for letter in letters if face.get_char_index(ord(letter))}

"""Numbers in text, as people and spreadsheets write them."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.stats.arrays import Bools, Floats, Ints

TEXT = pd.StringDtype("pyarrow", na_value=np.nan)
"""What pandas 3 calls "str". In pandas 2 that name turns a gap into a word."""

GAPS = ("", "nan", "NaN", "#N/A", "<NA>", "NaT", "\\N")
"""Always a missing value."""
GAP_WORDS = ("NA", "N/A", "na", "n/a", "NULL", "Null", "null", "None", "none", "NAN")
"""A missing value among numbers, but among words a region or a class like any other."""

Spellings = tuple[Ints, "pd.Series[str]"]
"""Each cell's place among the different texts of its column, and those texts as they first appear."""

_SPACERS = " '’\u00a0\u202f\u2009"


def _pattern(mark: str, separator: str) -> str:
    """Returns the pattern of a number with this decimal mark and this separator of thousands."""
    whole = rf"([0-9]+|[1-9][0-9]{{0,2}}([{separator}{_SPACERS}][0-9]{{3}})+)"
    return rf"[+-]?({whole}([{mark}][0-9]*)?|[{mark}][0-9]+)([eE][+-]?[0-9]+)?"


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}


@dataclass(frozen=True, eq=False)
class Numbers:
    """A column as numbers, and the cells that could not be read as one."""

    values: Floats
    """NaN for a gap, and for a cell that is no number."""
    is_bad: Bools
    """The cells that are neither a finite number nor a gap."""
    two_ways: int | None = None
    """A row such as 1,234, when nothing in the column shows which mark is the decimal one."""


def parse_numbers(
    text: "pd.Series[str]", decimal: str | None, doubt_dots: bool, spellings: Callable[[], Spellings]
) -> Numbers:
    """Returns the cells as numbers. Without `decimal`, the cells show which mark is the decimal one.

    `doubt_dots` is for tables in which 1.234 may well be a thousand and more. `spellings` factorizes the
    text, which is needed only if the numbers are not written plainly.
    """
    if decimal != "," and not (doubt_dots and decimal is None):
        with suppress(pa.ArrowInvalid):
            _cast(text.iloc[:100])  # a cast that fails on every cell is slow
            values = _cast(text)
            return Numbers(values, np.isinf(values))
    places, distinct = spellings()
    read = _parse_spellings(distinct, decimal, doubt_dots)
    two_ways = None if read.two_ways is None else int(np.argmax(places == read.two_ways))
    return Numbers(read.values[places], read.is_bad[places], two_ways)


def has_words(text: "pd.Series[str]") -> bool:
    """Returns whether some cell is no number, whichever mark is the decimal one."""
    return bool(text[~text.isin(GAPS + GAP_WORDS)].str.contains("[a-df-zA-DF-Z]").any())


def has_decimal_comma(text: "pd.Series[str]") -> bool:
    """Returns whether some cell is a number only if the comma is its decimal mark."""
    return bool((_fits(text, _PATTERNS[","]) & ~_fits(text, _PATTERNS["."])).any())


def _parse_spellings(text: "pd.Series[str]", decimal: str | None, doubt_dots: bool) -> Numbers:
    """Returns the cells as numbers, allowing for decimal commas, separators and percent signs."""
    is_gap = text.isin(GAPS + GAP_WORDS).to_numpy()
    is_percent = text.str.endswith("%").to_numpy()
    text = text.str.replace("−", "-").str.removesuffix("%").str.rstrip()
    fits = {mark: _fits(text, pattern) for mark, pattern in _PATTERNS.items()}

    two_ways = None
    if decimal is None:
        # A cell that is a number under only one of the marks is a vote for that mark.
        votes = {".": (fits["."] & ~fits[","]).sum(), ",": (fits[","] & ~fits["."]).sum()}
        decimal = max(votes, key=lambda mark: votes[mark])
        if not votes[decimal]:
            is_doubtful = fits["."] & text.str.contains("[.,]" if doubt_dots else ",").to_numpy()
            two_ways = int(is_doubtful.argmax()) if is_doubtful.any() else None

    is_number = fits[decimal]
    separators = ("," if decimal == "." else ".") + _SPACERS
    plain = text.where(is_number, "").str.replace(f"[{separators}]", "", regex=True).str.replace(",", ".")
    if is_percent.any():
        # Shifting the exponent gives the very float that 0.81 gives; dividing by 100 may not.
        shift = is_percent & is_number & ~plain.str.contains("[eE]").to_numpy()
        values = _cast(plain.mask(shift, plain + "e-2")) / np.where(is_percent & ~shift, 100, 1)
    else:
        values = _cast(plain)
    return Numbers(values, ~(is_number | is_gap) | np.isinf(values), two_ways)


def _fits(text: "pd.Series[str]", pattern: str) -> Bools:
    return text.str.fullmatch(pattern).to_numpy(dtype=bool, na_value=False)


def _cast(text: "pd.Series[str]") -> Floats:
    """Returns plainly written numbers as floats, with NaN for gaps. Arrow raises at any other cell."""
    cells = pa.array(text)
    with suppress(pa.ArrowInvalid):  # most columns have no gaps to look for
        pc.cast(cells[:1000], pa.float64())
        return np.array(pc.cast(cells, pa.float64()), dtype=np.float64)
    is_gap = pc.is_in(cells, pa.array(GAPS + GAP_WORDS, cells.type))
    if pc.any(is_gap).as_py():
        cells = pc.if_else(is_gap, None, cells)
    return np.array(pc.cast(cells, pa.float64()), dtype=np.float64)

"""A column of times: dates in their usual spellings, spreadsheet serials, or plain numbers."""

import warnings
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from reportgen.errors import flag
from reportgen.inputs.column import Column
from reportgen.inputs.names import quote
from reportgen.inputs.numbers import TEXT
from reportgen.stats.arrays import Floats
from reportgen.wording import _

_DAY = 86_400
_SERIAL_OF_1970 = 25_569
_SERIALS = (20_000, 60_000)  # 1954 to 2064
_UNIX_SECONDS = (9e8, 2.5e9)  # 1998 to 2049
_DAYS_SINCE_1960 = (14_000, 38_000)  # 1998 to 2064
_DAYS_FROM_1960_TO_1970 = 3653
_YEAR_LAST = r"^([0-9]{1,2})[/.-] ?([0-9]{1,2})[/.-] ?([0-9]{4}|[0-9]{2})((?:[ T,].*)?)$"
_YEAR_FIRST = r"^(\d{4})[/.年] ?(\d{1,2})[/.月] ?(\d{1,2})日?"
_WEEK = r"\d{4}-?W\d{2}"
_HAS_YEAR = r"\d{4}|\d[ -][A-Za-z]{3,9}[ -]\d\d|^[A-Za-z]{3,9}\.? \d\d?,? \d\d"
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = (
    r"(\d{4}[/.-]\d\d?[/.-]\d\d?|\d\d?[/.-]\d\d?[/.-]\d{2,4}"
    rf"|\d\d?[ -]{_MONTH}[ -]\d{{4}}|{_MONTH} \d\d?,? \d{{4}})([ T].*)?"
)
_ZONE = r"(\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(?:Z|UTC|[+-]\d\d(?::?\d\d)?)$"
_FIX = "Write dates like 2024-12-31 or 2024-12-31 23:59."


def read_times(column: Column) -> tuple[Floats, bool, list[str]]:
    """Returns the times, whether they are dates, and notes for the reader.

    Dates become seconds since 1970, and other numbers stay as they are.
    """
    column.require(column.gaps(), "time")
    if column.values.dtype.kind == "M":
        return _seconds(column.values), True, []
    if column.values.dtype.kind == "m":
        return column.values.dt.total_seconds().to_numpy(), False, []
    # The first cells usually show that it is text, which spares parsing them all as numbers.
    if not column.take(np.arange(min(len(column), 100))).is_numeric or not column.is_numeric:
        return _from_text(column), True, []
    numbers = column.numbers()
    dates = _dates_in(numbers, column.spelling.counts_from_1960)
    if dates is None:
        return numbers, False, []
    form, seconds = dates
    return (
        seconds,
        True,
        [_("The numbers in {name} were read as {form}.", name=quote(column.name), form=form)],
    )


def is_dates(column: Column) -> bool:
    """Returns whether every cell of a column without gaps is a date."""
    if column.values.dtype.kind == "M":
        return True
    return (
        len(column) > 0
        and not column.is_typed
        and all(text.str.fullmatch(_DATE).all() for text in (column.text[:20], column.text))
    )


def is_year_last(column: Column) -> bool:
    """Returns whether some date is written like 03/04/2027, where the day or the month may come first."""
    return column.values.dtype.kind != "M" and bool(column.text.drop_duplicates().str.match(_YEAR_LAST).any())


def on_the_clock(column: Column) -> Column:
    """Returns the times without their zones, so that 1 January in Berlin belongs to January."""
    if column.values.dtype.kind == "M":
        return replace(column, values=column.values.dt.tz_localize(None))
    if column.is_typed or not column.text.str.contains(":", regex=False).any():
        return column
    return replace(column, values=column.text.str.replace(_ZONE, r"\1", regex=True))


def _dates_in(numbers: Floats, counts_from_1960: bool) -> tuple[str, Floats] | None:
    """Returns the kind of date that the numbers are, with their seconds since 1970, or None."""
    low, high = numbers.min(), numbers.max()
    if counts_from_1960:
        units = {
            _("days since 1960"): 1,
            _("seconds since 1960"): _DAY,
            _("milliseconds since 1960"): 1000 * _DAY,
        }
        for form, in_a_day in units.items():
            if _DAYS_SINCE_1960[0] <= low / in_a_day and high / in_a_day <= _DAYS_SINCE_1960[1]:
                return form, numbers * _DAY / in_a_day - _DAYS_FROM_1960_TO_1970 * _DAY
    elif _SERIALS[0] <= low and high <= _SERIALS[1]:
        return "spreadsheet dates", _from_serials(numbers)
    for unit, size in (("seconds", 1), ("milliseconds", 1000)):
        if _UNIX_SECONDS[0] <= low / size and high / size <= _UNIX_SECONDS[1]:
            return _("{unit} since 1970", unit=unit), numbers / size
    # Whole numbers such as 20241231, from the years 1900 to 2100.
    if low >= 19000101 and high <= 21001231 and (numbers == numbers.round()).all():
        codes, distinct = pd.factorize(numbers.astype(np.int64))
        seconds = _parse(pd.Series(distinct).astype(TEXT), "%Y%m%d")
        if not np.isnan(seconds).any():
            return "year, month and day", seconds[codes]
    return None


def _from_serials(serials: Floats) -> Floats:
    """Returns a spreadsheet's counts of days as seconds since 1970, to a hundredth of a second."""
    return np.round((serials - _SERIAL_OF_1970) * _DAY, 2)


def _from_text(column: Column) -> Floats:
    """Returns written dates as seconds since 1970, trying the quickest and strictest forms first."""
    with suppress(pa.ArrowInvalid):  # plain ISO 8601, ten times faster
        cells = pa.array(column.text)
        cells[:100].cast(pa.timestamp("us"))
        return np.asarray(cells.cast(pa.timestamp("us")).cast(pa.int64()).to_numpy() / 1e6)
    codes, distinct = pd.factorize(column.text)
    text = pd.Series(distinct).str.replace(_YEAR_FIRST, r"\1-\2-\3", regex=True)
    is_year_last = text.str.match(_YEAR_LAST)
    if is_year_last.any():
        text[is_year_last] = _reordered(text[is_year_last], column, codes)

    seconds = np.full(len(text), np.nan)
    # A spreadsheet may have left some dates as its own numbers.
    is_serial = text.str.fullmatch(r"[2-5][0-9]{4}(\.[0-9]+)?").to_numpy()
    seconds[is_serial] = _from_serials(text[is_serial].to_numpy(dtype=np.float64))
    is_week = text.str.fullmatch(_WEEK).to_numpy()
    # An ISO week such as 2024-W05 stands for its day 1, the Monday.
    seconds[is_week] = _parse(text[is_week].str.replace("-", "") + "1", "%GW%V%u")
    has_year = text.str.contains(_HAS_YEAR).to_numpy()
    for form in ("ISO8601", "%Y-%m-%d %I:%M:%S %p", "%Y-%m-%d %I:%M %p", "mixed"):
        unread = np.flatnonzero(np.isnan(seconds) & has_year)
        if form == "mixed":  # slow, and it would swap day and month to make a date fit
            unread = unread[text.iloc[unread].str.contains("[A-Za-z]").to_numpy()]
            if len(unread) and np.isnan(_parse(text.iloc[unread[:1]], form)[0]):
                break
        seconds[unread] = _parse(text.iloc[unread], form)
    if np.isnan(seconds).any():
        row = int(np.isnan(seconds)[codes].argmax())
        if column.parsed.is_bad.mean() < 0.5:
            column.numbers()  # most cells are numbers, so this raises the more helpful error
        raise column.fault(row, "is not a date or a number", _FIX)
    return seconds[codes]


def _reordered(text: "pd.Series[str]", column: Column, codes: Any) -> "pd.Series[str]":
    """Returns dates such as 31/12/2024 and 12/31/24 as 2024-12-31, or stops if the order is unclear.

    `text` holds distinct dates, and `codes` gives each row's index among them, so that an error can name a
    row.
    """
    first, second, year, rest = (text.str.replace(_YEAR_LAST, rf"\{i}", regex=True) for i in range(1, 5))
    left, right = first.astype(int), second.astype(int)
    order = column.spelling.date_order
    if order is None:
        if (left <= 12).all() and (right <= 12).all() and (left != right).any():
            row = int(np.argmax(codes == (left != right).idxmax()))
            fix = f"Say which comes first: {flag('date_order', 'dmy')} or {flag('date_order', 'mdy')}."
            raise column.fault(row, "could have the day or the month first", fix)
        order = "dmy" if (left > 12).sum() > (right > 12).sum() else "mdy"
    day, month = (first, second) if order == "dmy" else (second, first)
    clock = rest.str.replace(r"^[ T,]+", " ", regex=True)
    return year.map(_with_century) + "-" + month + "-" + day + clock


def _with_century(year: str) -> str:
    """Returns the year in four digits. Two stand for 1969 to 2068, as in POSIX."""
    if len(year) == 4:
        return year
    return f"20{year}" if year < "69" else f"19{year}"


def _parse(text: "pd.Series[str]", form: str) -> Floats:
    """Returns the dates as seconds since 1970, with NaN for each that does not fit the format."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of time zones that it knows only by name
        return _seconds(pd.to_datetime(text, format=form, errors="coerce", utc=True))


def _seconds(dates: "pd.Series[Any]") -> Floats:
    """Returns the seconds since 1970, or NaN for a gap. Times without a zone count as UTC."""
    instants = pd.to_datetime(dates, utc=True).dt.tz_localize(None).to_numpy().astype("datetime64[us]")
    return np.where(np.isnat(instants), np.nan, instants.astype(np.int64) / 1e6)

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
    """Seconds since 1970 for dates, else the numbers as given; whether they are dates; and notes."""
    column.require(column.gaps(), "time")
    if column.values.dtype.kind == "M":
        return _seconds(column.values), True, []
    if column.values.dtype.kind == "m":
        return column.values.dt.total_seconds().to_numpy(), False, []
    if not column.take(np.arange(min(len(column), 100))).is_numeric or not column.is_numeric:
        return _from_text(column), True, []
    numbers = column.numbers()
    for form, seconds in _dates_in(numbers, column.spelling.counts_from_1960):
        return (
            seconds,
            True,
            [_("The numbers in {name} were read as {form}.", name=quote(column.name), form=form)],
        )
    return numbers, False, []


def is_dates(column: Column) -> bool:
    if column.values.dtype.kind == "M":
        return True
    return (
        len(column) > 0
        and not column.is_typed
        and all(text.str.fullmatch(_DATE).all() for text in (column.text[:20], column.text))
    )


def on_the_clock(column: Column) -> Column:
    """Without zones: 1 January in Berlin belongs to January, though in UTC it is still December."""
    if column.values.dtype.kind == "M":
        return replace(column, values=column.values.dt.tz_localize(None))
    if column.is_typed or not column.text.str.contains(":", regex=False).any():
        return column
    return replace(column, values=column.text.str.replace(_ZONE, r"\1", regex=True))


def _dates_in(numbers: Floats, counts_from_1960: bool) -> list[tuple[str, Floats]]:
    """Returns the kind of date that the numbers are, with their seconds since 1970; or nothing."""
    low, high = numbers.min(), numbers.max()
    if counts_from_1960:
        units = {
            _("days since 1960"): 1,
            _("seconds since 1960"): _DAY,
            _("milliseconds since 1960"): 1000 * _DAY,
        }
        for form, in_a_day in units.items():
            if _DAYS_SINCE_1960[0] <= low / in_a_day and high / in_a_day <= _DAYS_SINCE_1960[1]:
                return [(form, numbers * _DAY / in_a_day - _DAYS_FROM_1960_TO_1970 * _DAY)]
    elif _SERIALS[0] <= low and high <= _SERIALS[1]:
        return [("spreadsheet dates", _from_serials(numbers))]
    for unit, size in (("seconds", 1), ("milliseconds", 1000)):
        if _UNIX_SECONDS[0] <= low / size and high / size <= _UNIX_SECONDS[1]:
            return [(_("{unit} since 1970", unit=unit), numbers / size)]
    if low >= 19000101 and high <= 21001231 and (numbers == numbers.round()).all():
        codes, distinct = pd.factorize(numbers.astype(np.int64))
        seconds = _parse(pd.Series(distinct).astype(TEXT), "%Y%m%d")
        if not np.isnan(seconds).any():
            return [("year, month and day", seconds[codes])]
    return []


def _from_serials(serials: Floats) -> Floats:
    return np.round((serials - _SERIAL_OF_1970) * _DAY, 2)


def _from_text(column: Column) -> Floats:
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
    is_serial = text.str.fullmatch(
        r"[2-5][0-9]{4}(\.[0-9]+)?"
    ).to_numpy()  # cells that a spreadsheet left as numbers
    seconds[is_serial] = _from_serials(text[is_serial].to_numpy(dtype=np.float64))
    is_week = text.str.fullmatch(_WEEK).to_numpy()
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
            column.numbers()
        raise column.fault(row, "is not a date or a number", _FIX)
    return seconds[codes]


def _reordered(text: "pd.Series[str]", column: Column, codes: Any) -> "pd.Series[str]":
    """31/12/2024 and 12/31/24 as 2024-12-31."""
    first, second, year, rest = (text.str.replace(_YEAR_LAST, rf"\{i}", regex=True) for i in range(1, 5))
    one, two = first.astype(int), second.astype(int)
    order = column.spelling.date_order
    if order is None:
        if (one <= 12).all() and (two <= 12).all() and (one != two).any():
            row = int(np.argmax(codes == (one != two).idxmax()))
            fix = f"Say which comes first: {flag('date_order', 'dmy')} or {flag('date_order', 'mdy')}."
            raise column.fault(row, "could have the day or the month first", fix)
        order = "dmy" if (one > 12).sum() > (two > 12).sum() else "mdy"
    day, month = (first, second) if order == "dmy" else (second, first)
    century = year.map(lambda digits: "" if len(digits) == 4 else "20" if digits < "69" else "19")
    clock = rest.str.replace(r"^[ T,]+", " ", regex=True)
    return century + year + "-" + month + "-" + day + clock


def _parse(text: "pd.Series[str]", form: str) -> Floats:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of time zones that it knows only by name
        return _seconds(pd.to_datetime(text, format=form, errors="coerce", utc=True))


def _seconds(dates: "pd.Series[Any]") -> Floats:
    """Times without a zone count as UTC."""
    instants = pd.to_datetime(dates, utc=True).dt.tz_localize(None).to_numpy().astype("datetime64[us]")
    return np.where(np.isnat(instants), np.nan, instants.astype(np.int64) / 1e6)

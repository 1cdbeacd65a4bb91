"""`--where` on an engine, with the meaning that it has for a table in memory.

Numbers and dates are compared by the engine, which can then skip files and blocks. Of any other column the
engine lists the values, the ordinary code says which of them meet the condition, and the engine keeps those.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

import narwhals as nw
import numpy as np
import pandas as pd

from reportgen.errors import InputError, flag
from reportgen.inputs.columns.markers import MARKERS
from reportgen.inputs.engines.lazy_table import LazyTable
from reportgen.inputs.engines.native import column_at
from reportgen.inputs.names import name_key, quote
from reportgen.inputs.numbers import GAP_WORDS, GAPS
from reportgen.inputs.shapes.where import Condition, no_row_left, period_of

MOST_LISTED = 20_000
_ISO_DAY = r"\d{4}-\d\d-\d\d"


@dataclass(frozen=True, eq=False)
class Chosen:
    """The rows of a table that the engine has kept."""

    table: LazyTable
    met: dict[str, bool]
    """The conditions that all these rows meet, each with whether it left out any row."""


def choose(
    whole: LazyTable, where: Sequence[str], predictions: Collection[str], truths: Collection[str]
) -> Chosen:
    """Returns the rows that meet the conditions. Those on other tables' columns, or on fields, are left.

    Gaps and markers among the predictions, and markers among the truths, are kept whatever a condition says.
    Such a condition is applied again to the fetched rows, where these count as missing and are not hidden.
    """
    table, met = whole, {}
    for text in where:
        condition = Condition.of(text)
        if (place := whole.place_of(condition.column)) is None:
            continue
        holds, key = meets(condition, table, place), name_key(condition.column)
        if key in predictions or key in truths:
            holds |= _may_be_missing(whole, place, counts_gaps=key in predictions)
        narrower = table.filtered(holds)
        if not narrower.top.rows:
            raise no_row_left(table.top, condition)
        met[text] = whole.filtered(~holds).top.rows > 0
        table = narrower
    return Chosen(table, met)


def leaving_rows(table: LazyTable, where: Sequence[str]) -> dict[str, bool]:
    """Returns, for each condition in turn, whether it leaves any row. One that leaves none is skipped."""
    answers = {}
    for text in where:
        condition = Condition.of(text)
        # A field of a record is compared only after the rows have been fetched.
        if table.place_of(condition.column.partition(".")[0]) is not None:
            answers[text] = True
        if (place := table.place_of(condition.column)) is not None:
            narrower = table.filtered(meets(condition, table, place))
            answers[text] = narrower.top.rows > 0
            table = narrower if answers[text] else table
    return answers


def meets(condition: Condition, table: LazyTable, place: int) -> nw.Expr:
    """Returns whether each row meets the condition. It is never null."""
    kind, first = table.type_at(place), table.top.column_at(place)
    column, bound = nw.col(column_at(place)), condition.bound(first)
    if kind.is_nested():
        raise InputError(f"{flag('where')} cannot compare {quote(first.name)}, which holds lists or records.")
    if kind in (nw.Date, nw.Datetime) and condition.value:
        start, end = (datetime.fromtimestamp(time, UTC).replace(tzinfo=None) for time in period_of(bound))
        times = clock_at(table, place)
        return _by_sign(condition.sign, times, times < start, times >= end, (times >= start) & (times < end))
    if kind.is_numeric() and condition.value and bound.is_numeric and not bound.gaps().any():
        (value,) = bound.numbers().astype(np.float32 if kind == nw.Float32 else float).tolist()
        if kind.is_integer() and condition.value.isdecimal():
            value = int(condition.value)  # a long id has more digits than a float
        numbers = table.key_at(place)
        return _by_sign(condition.sign, numbers, numbers < value, numbers > value, numbers == value)
    if not condition.value and kind != nw.String and kind not in (nw.Categorical, nw.Enum):
        return ~table.key_at(place).is_null() if condition.sign == "!=" else table.key_at(place).is_null()

    key = table.key_at(place) if ":" in condition.value else day_or_value_at(table, place)
    counts = table.value_counts(key, MOST_LISTED)
    if counts is None:
        return _among_many_texts(condition, table, place, column.cast(nw.String).str.strip_chars())
    values = counts["value"]
    holds = condition.holds(table.table_of(values.to_frame(column_at(place))))
    is_null = values.isna().to_numpy()
    listed = values[holds & ~is_null].tolist()
    is_listed = key.is_in(listed) & ~key.is_null() if listed else key.is_null() & ~key.is_null()
    return is_listed | key.is_null() if (holds & is_null).any() else is_listed


def clock_at(table: LazyTable, place: int) -> nw.Expr:
    """Returns a column of dates or times as times without a zone."""
    column, kind = nw.col(column_at(place)), table.type_at(place)
    if kind == nw.Date:
        return column.cast(nw.Datetime)
    # Spark's times are always on the clock of its session.
    has_zone = getattr(kind, "time_zone", None) and table.engine != "Spark"
    return column.dt.replace_time_zone(None) if has_zone else column


def day_or_value_at(table: LazyTable, place: int) -> nw.Expr:
    """Returns a column with its times cut to days, so that it has few values. Others stay as they are."""
    kind, first = table.type_at(place), table.top.column_at(place)
    if kind == nw.Datetime:
        return clock_at(table, place).dt.truncate("1d")
    texts = first.text[~first.gaps()] if kind == nw.String else pd.Series([], dtype=str)
    if len(texts) and texts.str.match(rf"{_ISO_DAY}[ T]\d\d:").all():
        return table.key_at(place).str.slice(0, len("2024-12-31"))
    return table.key_at(place)


def _among_many_texts(condition: Condition, table: LazyTable, place: int, text: nw.Expr) -> nw.Expr:
    """Returns whether each row meets a condition on text whose values are too many to list."""
    first = table.top.column_at(place)
    bound, is_equality = condition.bound(first), condition.sign in ("=", "==", "!=")
    if not condition.value:
        is_gap = text.is_null() | text.is_in(GAPS + GAP_WORDS if first.is_numeric else GAPS)
        return ~is_gap if condition.sign == "!=" else is_gap
    is_code = is_equality and (len(condition.value) > 15 or first.text.str.match(r"0\d").any())
    if first.is_numeric and bound.is_numeric and not is_code:
        numbers, value = table.number_at(place), float(bound.numbers()[0])
        return _by_sign(condition.sign, numbers, numbers < value, numbers > value, numbers == value)
    if is_equality and ":" not in condition.value:
        is_equal = text.str.to_lowercase() == condition.value.strip().lower()
        return _by_sign(condition.sign, text, is_equal, is_equal, is_equal)
    raise InputError(
        f"{quote(first.name)} is text with over {MOST_LISTED:,} different values, which {flag('where')} "
        "cannot compare in so large a table. Store it as numbers or dates, or compare with a whole day."
    )


def _by_sign(sign: str, cells: nw.Expr, below: nw.Expr, above: nw.Expr, equal: nw.Expr) -> nw.Expr:
    """Returns the comparison that the sign asks for. A gap differs from a value, and is on neither side."""
    if sign == "!=":
        return cells.is_null() | ~equal
    return {"<": below, "<=": ~above, ">": above, ">=": ~below}.get(sign, equal) & ~cells.is_null()


def _may_be_missing(table: LazyTable, place: int, *, counts_gaps: bool) -> nw.Expr:
    """Returns whether each cell is a customary marker of a missing number, or with `counts_gaps` is empty."""
    key, kind = table.key_at(place), table.type_at(place)
    is_gap = key.is_null() | key.is_in(GAPS + GAP_WORDS) if kind == nw.String else key.is_null()
    if kind != nw.String and not kind.is_numeric():
        return is_gap if counts_gaps else is_gap & ~is_gap
    numbers = table.number_at(place)
    is_marker = numbers.is_in(sorted(map(float, MARKERS))) & ~numbers.is_null()
    return is_marker | is_gap if counts_gaps else is_marker

"""`--where`: the rows that meet conditions."""

import logging
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass, replace

import numpy as np
import pandas as pd

from reportgen.errors import InputError, flag
from reportgen.inputs.column import Column
from reportgen.inputs.columns.dates import is_dates, on_the_clock, read_times
from reportgen.inputs.columns.given import names_in
from reportgen.inputs.columns.labels import rows_with
from reportgen.inputs.columns.markers import marked_rows, with_gaps
from reportgen.inputs.limits import MAX_CLASSES
from reportgen.inputs.names import did_you_mean, listing, name_key, quote
from reportgen.inputs.numbers import TEXT
from reportgen.inputs.options import ColumnOptions
from reportgen.inputs.readers.table import Table
from reportgen.stats.arrays import Bools

_CONDITION = re.compile(r"(?P<column>.+?)\s*(?P<sign><=|>=|!=|<>|==|=|<|>)\s*(?P<value>.*)", re.DOTALL)
_PERIOD = re.compile(r"\d{4}|\d{4}[-/]\d\d?|\d{4}-?Q[1-4]|[A-Za-z]{3,9} \d{4}")


@dataclass(frozen=True)
class Condition:
    """One condition of `--where`, such as `age>=18`."""

    column: str
    sign: str
    value: str

    @classmethod
    def of(cls, text: str) -> "Condition":
        """Returns the condition that the text states."""
        if not (match := _CONDITION.fullmatch(text.strip())):
            raise InputError(
                f"Cannot read {flag('where', quote(text))}. Write COL=VALUE, or use !=, <, <=, > or >=; in "
                "a shell, put it in quotes."
            )
        value = match["value"]
        is_quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "'\""
        return cls(match["column"], match["sign"].replace("<>", "!="), value[1:-1] if is_quoted else value)

    def holds(self, table: Table) -> Bools:
        """Returns which rows meet it. A gap equals only an empty VALUE, and is never above or below."""
        column = table.column(self.column)
        is_gap = column.gaps()
        if not self.value:
            return ~is_gap if self.sign == "!=" else is_gap
        known = np.flatnonzero(~is_gap)
        below, above = np.zeros((2, len(column)), dtype=bool)
        if len(known):
            below[known], above[known] = self._sides(column.take(known))
        equal = ~(below | above | is_gap)
        by_sign = {"<": below, "<=": below | equal, ">": above, ">=": above | equal, "!=": ~equal}
        return by_sign.get(self.sign, equal)

    def bound(self, cells: Column) -> Column:
        """Returns the value as a column of one cell, which is spelt as these cells are."""
        value = pd.Series([self.value], dtype=TEXT)
        return Column(cells.name, value, lambda row: flag("where"), cells.spelling)

    def _sides(self, cells: Column) -> tuple[Bools, Bools]:
        """Returns which cells are below the value, and which above. A word that differs counts as both."""
        bound = self.bound(cells)
        is_equality = self.sign in ("=", "==", "!=")
        labelled = [n for n, label in cells.value_labels.items() if name_key(label) == name_key(self.value)]
        if labelled and not bound.is_numeric:  # a value label of Stata's stands for its numbers
            numbers = cells.numbers()
            differs = ~np.isin(numbers, labelled)
            return (differs, differs) if is_equality else (numbers < min(labelled), numbers > max(labelled))
        if is_dates(cells) or not (is_equality or cells.parsed.is_bad.mean() < 0.5):
            times, (start, end) = read_times(on_the_clock(cells))[0], period_of(bound)
            return times < start, times >= end
        if is_equality and (not (cells.is_numeric and bound.is_numeric) or _are_spelt_codes(cells)):
            differs = ~rows_with(cells, self.value)
            if differs.all() and any(rows_with(cells, part).any() for part in self.value.split(",")):
                raise InputError(
                    f"{flag('where')} takes one value, not {quote(self.value)}. Repeat it, with != for each "
                    "to leave out."
                )
            if differs.all() and self.sign == "!=":
                self._warn_if_misspelt(cells)
            return differs, differs
        (value,) = bound.numbers().astype(np.float32 if cells.values.dtype == np.float32 else float)
        return cells.numbers() < value, cells.numbers() > value

    def _warn_if_misspelt(self, cells: Column) -> None:
        """Logs a warning if the value is near one in the column.

        It is no error, since a scheduled run may well have no row to leave out this time.
        """
        labels = cells.text.unique()
        if len(labels) <= MAX_CLASSES and (hint := did_you_mean(self.value, labels)):
            message = "--where %s leaves out no row. %s"
            logging.getLogger("reportgen").warning(message, quote("".join(astuple(self))), hint)


def period_of(bound: Column) -> tuple[float, float]:
    """Returns the start of the year, quarter, month, week or day, and of the next, in seconds."""
    text = bound.text.iloc[0]
    if _PERIOD.fullmatch(text):
        with suppress(ValueError):
            period = pd.Period(text)
            return period.start_time.timestamp(), (period + 1).start_time.timestamp()
    (start,) = read_times(on_the_clock(bound))[0]
    if ":" in text:  # a moment
        return start, start + 1e-3
    days = 7 if re.search(r"W\d\d", text) else 1
    return start, start + days * 86_400


@dataclass(frozen=True, eq=False)
class Selection:
    """The rows of a table that meet the conditions."""

    table: Table
    """All its rows, with gaps for the markers that a condition names among the predictions or the truth."""
    kept: Bools
    acting: set[Condition]
    """The conditions that some row does not meet."""


def select(
    table: Table,
    conditions: Sequence[Condition],
    predictions: Collection[str] = (),
    truths: Collection[str] = (),
) -> Selection:
    """Applies the conditions whose column the table has.

    A marker that a condition leaves out of the predictions or the truth is read as an empty cell. A missing
    prediction stays one, whatever a condition says, so that it is counted and not hidden.
    """
    kept = np.ones(table.rows, dtype=bool)
    acting = {condition for condition in conditions if condition in table.acting}
    audited = {*predictions, *truths}
    # These come last, because a marker is told from the values of the rows that the others choose.
    for condition in sorted(conditions, key=lambda condition: name_key(condition.column) in audited):
        if not table.matches(condition.column) or condition in table.met:
            continue
        holds = condition.holds(table)
        if not (kept & holds).any():
            raise no_row_left(table, condition)
        if not holds.all():
            acting.add(condition)
        if name_key(condition.column) in audited:
            table = _with_markers_as_gaps(table, condition.column, kept, ~holds)
        if name_key(condition.column) in predictions:
            holds = holds | table.column(condition.column).gaps()
        elif name_key(condition.column) in truths:
            holds = condition.holds(table)
        kept &= holds
    return Selection(table, kept, acting)


def no_row_left(table: Table, condition: Condition) -> InputError:
    """Returns the error for a condition that none of the table's rows meets."""
    examples = listing(table.column(condition.column).text.unique()[:9])
    return InputError(
        f"No row of {table.name} is left after {flag('where', quote(''.join(astuple(condition))))}. "
        f"That column holds values such as {examples}."
    )


def prediction_names(options: ColumnOptions) -> set[str]:
    """Returns every name that may be a column of predictions."""
    return set(names_in([options.score, options.pred, options.item_score, options.measure, options.quantile]))


def _with_markers_as_gaps(table: Table, name: str, kept: Bools, is_left_out: Bools) -> Table:
    """Returns the table with gaps for the markers among the rows that a condition would leave out."""
    column = table.column(name)
    is_marked = marked_rows(np.where(kept, column.parsed.values, np.nan), is_left_out)
    if not is_marked.any():
        return table
    return replace(table, cells=table.cells | {table.position(name): with_gaps(column, is_marked).values})


def _are_spelt_codes(cells: Column) -> bool:
    """Returns whether numbers would lose what tells the cells apart: leading zeros, or a 16th digit."""
    if (np.abs(cells.parsed.values) >= 1e15).any():
        return True
    return not cells.is_typed and bool(cells.text.str.match(r"0\d").any())

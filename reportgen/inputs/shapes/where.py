"""`--where`: the rows that meet conditions."""

import operator
import re
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import InputError
from reportgen.inputs.column import Column
from reportgen.inputs.columns.dates import is_dates, on_the_clock, read_times
from reportgen.inputs.columns.labels import rows_with
from reportgen.inputs.names import listing, number_in, quote
from reportgen.inputs.numbers import TEXT
from reportgen.inputs.readers.table import Table
from reportgen.stats.arrays import Bools

_CONDITION = re.compile(r"(?P<column>.+?)\s*(?P<sign><=|>=|!=|==|=|<|>)\s*(?P<value>.*)", re.DOTALL)
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


@dataclass(frozen=True)
class Condition:
    column: str
    sign: str
    value: str

    @classmethod
    def of(cls, text: str) -> "Condition":
        if not (match := _CONDITION.fullmatch(text.strip())):
            raise InputError(
                f"Cannot read --where {quote(text)}. Write COL=VALUE, or use !=, <, <=, > or >=; in a shell, "
                "put it in quotes."
            )
        value = match["value"]
        is_quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "'\""
        return cls(match["column"], match["sign"], value[1:-1] if is_quoted else value)

    def holds(self, table: Table) -> Bools:
        """A gap equals only an empty VALUE, and is neither above nor below anything."""
        column = table.column(self.column)
        if self.sign in _ORDERS:
            return self._in_order(column, _ORDERS[self.sign])
        if not self.value:
            equal = column.gaps()
        elif is_dates(column.take(np.flatnonzero(~column.gaps()))):
            equal = self._in_order(column, operator.eq)
        else:
            equal = rows_with(column, self.value)
        return ~equal if self.sign == "!=" else equal

    def _in_order(self, column: Column, compare: Callable[[Any, Any], Any]) -> Bools:
        known = np.flatnonzero(~column.gaps())
        cells, bound = (
            column.take(known),
            Column("--where", pd.Series([self.value], dtype=TEXT), lambda row: "its value", column.spelling),
        )
        holds = np.zeros(len(column), dtype=bool)
        if number_in(self.value) is not None and cells.values.dtype.kind != "M":
            holds[known] = compare(cells.numbers(), number_in(self.value))
        elif len(known):
            times, (moment,) = (read_times(on_the_clock(part))[0] for part in (cells, bound))
            # A date stands for its whole day.
            holds[known] = compare(times if ":" in self.value else times // 86_400 * 86_400, moment)
        return holds


def meeting(conditions: Sequence[Condition], table: Table) -> Bools:
    """Of the conditions whose column the table has."""
    kept = np.ones(table.rows, dtype=bool)
    for condition in (condition for condition in conditions if table.matches(condition.column)):
        kept &= condition.holds(table)
        if not kept.any():
            found = listing(table.column(condition.column).text.unique()[:9])
            raise InputError(
                f"No row of {table.name} is left after --where {quote(''.join(astuple(condition)))}. That "
                f"column holds values such as {found}."
            )
    return kept

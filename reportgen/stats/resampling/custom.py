"""Wraps a user's own function as a statistic, which is resampled by calling it on repeated rows."""

import inspect
import math
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from reportgen.errors import InputError
from reportgen.stats.arrays import Array, Floats, Ints
from reportgen.stats.resampling.statistic import Statistic, Tally
from reportgen.stats.threads import cached_property
from reportgen.wording import N_

_ROUNDING = 1e-14
"""A change of less than this share of the value is floating-point noise."""
_NUDGE = 1e-7
"""The share by which numbers are changed, to see how the function follows them."""
_NUDGED_GROUPS, _MOST_GROUPS_THAT_MATTER = 16, 4
"""The rows are nudged in groups. An order statistic follows only a few of those."""
_ROWS_INSPECTED, _MOST_CLASSES, _FEWEST_ROWS_A_CLASS = 10_000, 20, 5
"""The truth looks like classes if its first rows hold few distinct values, with several rows for each."""


def name_of(function: Callable[..., Any]) -> str:
    """Returns the function's name, for messages."""
    inner = getattr(function, "func", function)  # functools.partial
    return str(getattr(inner, "__name__", type(inner).__name__)).strip("<>")


def _takes_weights(function: Callable[..., Any]) -> bool:
    """Returns whether the function's signature accepts `sample_weight`, by name or through `**kwargs`."""
    try:
        parameters = inspect.signature(function).parameters
    except (TypeError, ValueError):
        return False
    return "sample_weight" in parameters or any(p.kind is p.VAR_KEYWORD for p in parameters.values())


def leniently() -> "warnings.catch_warnings[None]":
    """Returns a context that hides warnings, for calls on made-up rows, where they mean nothing."""
    return warnings.catch_warnings(action="ignore")


class Custom(Statistic):
    """`function(*columns)` on repeated rows, with `sample_weight` when the rows have weights."""

    is_linearised = True
    undefined = N_("the function did not return a finite number")

    def __init__(self, function: Callable[..., Any], columns: Sequence[Array], weight: Floats | None) -> None:
        super().__init__(len(columns[0]), weight)
        self._function, self.columns = function, columns
        if weight is not None and not _takes_weights(function):
            raise InputError(f"{name_of(function)} must accept sample_weight, because weights were given.")

    def _call(self, rows: Ints, columns: Sequence[Array] | None = None) -> float:
        """Returns the function's value on these rows, or NaN if it is not finite.

        `columns`, if given, stand in for the statistic's own.
        """
        extra = {} if self.weight is None else {"sample_weight": self.weight[rows]}
        arguments = [column[rows] for column in columns or self.columns]
        returned = self._function(*arguments, **extra)
        if returned is None:  # NumPy would take it for NaN, and hide a forgotten `return`
            raise ValueError("it returned None")
        answer = float(np.asarray(returned, dtype=float).item())
        return answer if math.isfinite(answer) else np.nan

    @cached_property
    def value(self) -> float:
        try:
            return self._call(np.arange(self.rows))
        except Exception as error:
            raise InputError(
                f"{name_of(self._function)} must return one number, but on these rows it gave "
                f"{type(error).__name__}: {error}"
            ) from error

    @property
    def is_of_classes(self) -> bool:
        """Whether the truth looks like classes. Then a large influence shows a rare class, not a tail."""
        if len(self.columns) < 2:
            return False
        distinct = set(self.columns[0][:_ROWS_INSPECTED].ravel().tolist())
        return len(distinct) <= min(_MOST_CLASSES, self.rows // _FEWEST_ROWS_A_CLASS)

    def is_value_of_a_row(self, figure: float) -> bool:
        return self._is_order_statistic

    @cached_property
    def _is_order_statistic(self) -> bool:
        """Whether the function passes on the numbers of a few rows, as a percentile or a maximum does.

        That shows when the numbers are nudged. A count of rows stays or jumps, a mean follows every row,
        and an order statistic follows only the rows at its place in the order.
        """
        if not any(column.dtype.kind == "f" for column in self.columns):
            return False
        everyone = np.ones(self.rows)
        change = self._change_if_nudged(everyone)
        if not (change and math.isclose(self._change_if_nudged(2 * everyone), 2 * change, rel_tol=0.1)):
            return False  # the value does not move in proportion to the nudge
        group, groups_that_matter = np.arange(self.rows) % _NUDGED_GROUPS, 0
        for nudged in range(min(_NUDGED_GROUPS, self.rows)):
            groups_that_matter += bool(self._change_if_nudged(group == nudged))
            if groups_that_matter > min(_MOST_GROUPS_THAT_MATTER, self.rows - 1):
                return False
        return True

    def _change_if_nudged(self, amounts: Array) -> float:
        """Returns how the value moves when each row's numbers shrink by that many nudges; 0 if it fails."""
        columns = [
            # Each column by another factor, or a ratio of two would stay as it is.
            (column.T * (1 - _NUDGE * place * amounts)).T if column.dtype.kind == "f" else column
            for place, column in enumerate(self.columns, start=1)
        ]
        try:
            with leniently():
                change = self._call(np.arange(self.rows), columns) - self.value
        except (ValueError, ArithmeticError, LookupError):
            return 0.0
        return change if abs(change) > _ROUNDING * abs(self.value) else 0.0

    def with_rows_added(self, like: Ints, output: Array, count: float) -> float:
        """Returns the value with `count` more rows, or NaN if the function fails on them.

        They are copies of the first of the rows `like`, with `output` in the last column and the mean weight
        of those rows. A fraction of a row is interpolated.
        """
        copies = math.ceil(count)
        rows = np.r_[np.arange(self.rows), np.full(copies, like[0])]
        try:
            columns = [column[rows] for column in self.columns[:-1]]
            columns.append(np.concatenate([self.columns[-1], output.repeat(copies, axis=0)]))
            weight = self.weight
            if weight is not None:
                weight = np.r_[weight, np.full(copies, weight[like].sum() / self.count(like))]
            with leniently():
                value = Custom(self._function, columns, weight).value
        except (InputError, TypeError):
            return math.nan
        return self.value + (value - self.value) * count / copies

    def on_counts(self, counts: Array, count_call: Callable[[], object] | None = None) -> Floats:
        """Returns the function's value on each resample, given as a row of how often each row is drawn."""
        every_row = np.arange(self.rows)
        answers = np.full(len(counts), np.nan)
        with leniently():
            for index, times in enumerate(counts.astype(np.intp, copy=False)):
                if count_call:
                    count_call()
                try:
                    answers[index] = self._call(every_row.repeat(times))
                except (ValueError, ArithmeticError, LookupError):
                    continue  # such as a resample with one class; it is counted as undefined
        return answers

    @property
    def tallies(self) -> Sequence[Tally]:
        return ()

    def combine(self, sums: Floats) -> Floats:
        raise TypeError("a user's function is not a function of sums")

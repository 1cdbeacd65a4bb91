"""The forms that options take: names, `NAME=COL` strings, lists, dicts and arrays."""

from collections.abc import Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import InputError, flag
from reportgen.inputs.column import Column, Spelling, as_array, check_length, column_of
from reportgen.inputs.limits import MAX_CLASSES
from reportgen.inputs.names import loose_key, name_key, quote, tidy
from reportgen.inputs.readers.sources import as_frame
from reportgen.inputs.readers.table import Table
from reportgen.inputs.shapes.nested import one_value, spread_out


@dataclass(frozen=True, eq=False)
class Outputs:
    """One model, given as columns."""

    name: str
    scores: tuple[Column, ...] = ()
    pred: Column | None = None
    is_named: bool = True
    """False for bare arrays, whose made-up names say nothing about classes."""

    @property
    def columns(self) -> list[Column]:
        return [*self.scores, *([] if self.pred is None else [self.pred])]

    def take(self, rows: Any) -> "Outputs":
        pred = None if self.pred is None else self.pred.take(rows)
        return replace(self, scores=tuple(column.take(rows) for column in self.scores), pred=pred)


def names_in(option: Any) -> Iterator[str]:
    """Yields every column name that an option could mean, before the header is known."""
    if isinstance(option, str):
        for text in (option, option.partition("=")[2]):
            yield from (name_key(name) for name in (text, *text.split(",")) if name.strip())
    elif isinstance(option, int | np.integer):
        yield str(option)
    elif isinstance(option, Mapping):
        for item in option.values():
            yield from names_in(item)
    elif isinstance(option, list | tuple | pd.Index) and len(option) <= MAX_CLASSES:
        for item in option:
            yield from names_in(item) if isinstance(item, str | list | tuple) else ()


def pandas_objects(name: str, option: Any) -> Iterator[tuple[str, Any]]:
    """Yields each series or frame inside an option, with what a message would call it."""
    if isinstance(option, pd.Series | pd.DataFrame):
        yield name, option
    elif isinstance(option, Mapping):
        for key, item in option.items():
            yield from pandas_objects(f"{name} {quote(key)}", item)
    elif isinstance(option, list | tuple) and len(option) <= MAX_CLASSES:
        for place, item in enumerate(option, start=1):
            yield from pandas_objects(f"{name} {place}", item)


def split_name(text: Any) -> tuple[str | None, Any]:
    """Returns the two sides of `NAME=REST`, or None and the text itself."""
    if isinstance(text, str) and "=" in text:
        name, _, rest = text.partition("=")
        if not name.strip() or not rest.strip():
            raise InputError(f"{quote(text)} lacks a side of its =. Write NAME=VALUE, or the value alone.")
        return tidy(name), rest.strip()
    return None, text


def named_specs(option: Any) -> list[tuple[str | None, Any]]:
    """Returns each model of `--model` or `--estimator` as its name, if any, and its SPEC or object."""
    if option is None:
        return []
    if isinstance(option, Mapping):
        return [(tidy(name), spec) for name, spec in option.items()]
    if (
        isinstance(option, tuple)
        and len(option) == 2
        and hasattr(option[1], "fit")
        and isinstance(option[0], str)
    ):
        return [(tidy(option[0]), option[1])]  # a pair, as in a scikit-learn ensemble
    if isinstance(option, list | tuple):
        return [pair for item in option for pair in named_specs(item)]
    return [(None, option) if isinstance(option, PathLike) else split_name(option)]


@dataclass(frozen=True, eq=False)
class Columns:
    """Finds what options refer to: a column of the table, or values that go with its rows."""

    table: Table

    def one(self, option: Any, role: str) -> Column:
        """Returns the single column that the option gives. An array without a name is called `role`."""
        return one_value(self._column(option, role))

    def truth(self, option: Any) -> list[Column]:
        """Returns the truth's one or more columns."""
        if isinstance(option, str):
            is_several = len(self.names(option)) > 1
        elif isinstance(option, list | tuple):
            is_several = len(option) > 1 and self._is_names(option)
        else:
            # An array or a frame with more than one column.
            is_several = getattr(option, "shape", (0, 0))[1:] > (1,)
        return self._side_by_side(option, "truth")[0] if is_several else [self._column(option, "truth")]

    def label_columns(self, pred: Any, scored: Sequence[Outputs]) -> dict[str, list[Column]]:
        """Returns each model's columns of `--pred` where a row may have several labels. Lists stay whole."""
        items, by_model = self._items(pred, split=True), dict[str, list[Column]]()
        for place, (name, item) in enumerate(items, start=1):
            columns = self.truth(item)
            fallback = columns[0].name if len(columns) == 1 and isinstance(item, str) else f"model {place}"
            if len(items) == 1 and not name:
                fallback = scored[0].name if len(scored) == 1 else fallback.removesuffix(" 1")
            name = name or fallback
            if name in by_model:
                raise same_name(name)
            by_model[name] = columns
        return by_model

    def _column(self, option: Any, role: str) -> Column:
        """Returns the table's column of that name, or the given values as a column of the table's length."""
        if isinstance(option, list | tuple) and len(option) == 1 and self.table.rows_as_given > 1:
            option = option[0]
        if isinstance(option, str | int | np.integer):
            return self.table.column(option)
        own_name = getattr(option, "name", None)
        name = tidy(own_name) if isinstance(own_name, str) and own_name.strip() else role
        spelling = Spelling(self.table.spelling.decimal, self.table.spelling.date_order)
        column = self._of_the_chosen_rows(column_of(option, name, spelling))
        return replace(column, name=f"{name} (given)") if self._has_other(column) else column

    def _of_the_chosen_rows(self, values: Column) -> Column:
        """Returns values that came beside the table, after the same `--where` and `--count` as its rows."""
        check_length(values, self.table.rows_as_given, self.table.name)
        if self.table.numbers is None:
            return values
        return replace(values.gather(self.table.numbers - 1), times=self.table.times)

    def _has_other(self, column: Column) -> bool:
        """Returns whether the table has a column of this name whose first values differ from this one's."""
        top = np.arange(min(len(column), 200))
        places = self.table.cells.keys() & self.table.matches(column.name)
        namesakes = [self.table.column_at(i).take(top).text for i in places]
        return any(
            list(map(loose_key, text)) != list(map(loose_key, column.take(top).text)) for text in namesakes
        )

    def several(self, option: Any, role: str) -> list[Column]:
        """Returns all the columns that an option such as `--by` or `--cluster` gives."""
        all_columns = []
        items = self._items(option, split=False)
        for place, (name, item) in enumerate(items, start=1):
            columns = self._side_by_side(item, role if len(items) == 1 else f"{role} {place}")[0]
            all_columns += [replace(columns[0], name=name)] if name and len(columns) == 1 else columns
        return all_columns

    def outputs(self, score: Any, pred: Any) -> list[Outputs]:
        """Returns the models that `--score` and `--pred` give, those with scores first.

        A score and a label of one NAME are one model, and so are a single score and label without any.
        """
        models = self._scored_models(score)
        score_items, items = self._items(score, split=True), self._items(pred, split=True)
        is_one_pair = len(score_items) == len(items) == 1 and not score_items[0][0]
        partner = next(iter(models)) if is_one_pair else None
        for place, (given, item) in enumerate(items, start=1):
            fallback = "model" if len(items) == 1 else f"model {place}"
            columns, are_named = self._side_by_side(item, given or fallback)
            if len(columns) > 1:
                raise InputError(
                    f"{flag('pred')} takes one column for each model, but got {len(columns)}. Repeat "
                    f"{flag('pred')} for several models, or use {flag('score')} for one probability per "
                    "class."
                )
            name = given or partner or columns[0].name
            if name in models and models[name].pred is not None:
                raise same_name(name)
            models[name] = replace(models.get(name, Outputs(name, is_named=are_named)), pred=columns[0])
        return list(models.values())

    def _scored_models(self, score: Any) -> dict[str, Outputs]:
        """Returns the models of `--score` by name. One without a NAME is called after its column."""
        models: dict[str, Outputs] = {}
        items = self._items(score, split=True)
        for place, (given, item) in enumerate(items, start=1):
            fallback = "model" if len(items) == 1 else f"model {place}"
            columns, are_named = self._side_by_side(item, given or fallback)
            name = given or (columns[0].name if len(columns) == 1 else fallback)
            if name in models:
                raise same_name(name)
            models[name] = Outputs(name, tuple(columns), is_named=are_named)
        return models

    def names(self, text: str) -> list[str]:
        """Returns the names in `COL,COL,...`, unless a column is called just that."""
        names = [name for name in text.split(",") if name.strip()]
        return [text] if self.table.matches(text) or not names else names

    def _items(self, option: Any, split: bool) -> list[tuple[str | None, Any]]:
        """Returns the repeats of an option, each with its NAME or None. `split` allows `NAME=COL`."""
        if option is None:
            return []
        if isinstance(option, Mapping):
            return [(tidy(name), item) for name, item in option.items()]
        if isinstance(option, pd.Index) and len(option) != self.table.rows_as_given:  # as frame.columns[2:]
            option = list(option)
        if isinstance(option, list | tuple) and not self._is_values(option):
            return [pair for item in option for pair in self._items(item, split)]
        if split and isinstance(option, str) and not self.table.matches(option):
            return [split_name(option)]
        return [(None, option)]

    def _is_values(self, items: Sequence[Any]) -> bool:
        """Returns whether a list holds a value for each row, and not columns or their names."""
        if not items or self._is_names(items):
            return False
        if all(isinstance(item, str) for item in items):
            return True
        is_column = [
            isinstance(i, str | Mapping) or _length(i) == self.table.rows_as_given for i in items[:2]
        ]
        return len(items) == self.table.rows_as_given or not any(is_column)

    def _is_names(self, items: Sequence[Any]) -> bool:
        """Returns whether a list of texts names columns. One as long as the table must leave no doubt."""
        if not self.table.header or len(items) > MAX_CLASSES or not all(isinstance(i, str) for i in items):
            return False
        is_known = all(any(map(self.table.matches, names_in(item))) for item in items)
        is_distinct = len(set(items)) == len(items)
        if len(items) == self.table.rows_as_given:
            return is_distinct and is_known
        return is_distinct or is_known

    def _side_by_side(self, item: Any, role: str) -> tuple[list[Column], bool]:
        """Returns the one or more columns in an item, and whether they have names of their own."""
        if isinstance(item, str):
            columns = [self.table.column(name) for name in self.names(item)]
            spread = spread_out(columns[0]) if len(columns) == 1 else None
            return spread or (columns, True)
        if isinstance(item, list | tuple) and item and self._is_names(item):
            return [self.table.column(name) for name in item], True
        frame = as_frame(item)
        if frame is not None and frame.shape[1]:
            columns = [self.one(frame.iloc[:, i].rename(str(name)), role) for i, name in enumerate(frame)]
            return columns, not isinstance(frame.columns, pd.RangeIndex)
        if not isinstance(item, int) and not hasattr(item, "name"):
            array = as_array(item, role)
            if array.ndim == 2 and array.shape[1] > 1:
                check_length(column_of(array[:, 0], role), self.table.rows_as_given, self.table.name)
                return [self.one(values, f"{role} {i}") for i, values in enumerate(array.T, start=1)], False
        column = self._column(item, role)
        return spread_out(column) or ([column], column.name != role)


def _length(item: Any) -> int | None:
    """Returns the length, or None for a single value, be it an array of no dimensions."""
    return len(item) if isinstance(item, Sized) and getattr(item, "ndim", None) != 0 else None


def columns_beside(truth: Any, spelling: Spelling) -> Columns:
    """Returns the finder of columns for input without a table, where the truth sets the number of rows."""
    rows = 0
    if not isinstance(truth, str):
        is_table = len(getattr(truth, "shape", ())) == 2
        rows = truth.shape[0] if is_table else len(column_of(truth, "truth"))
        if not rows:
            raise InputError("The truth is empty. Give one value for each row.")
    return Columns(Table("the truth", [], {}, rows, spelling=spelling))


def same_name(name: str) -> InputError:
    """Returns the error for two models that have one name."""
    return InputError(
        f"Two models are called {quote(name)}. Give each its own name, as in NAME=COL or NAME=SPEC."
    )

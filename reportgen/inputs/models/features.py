"""Which columns each model reads, and those columns typed as its pipeline expects."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from reportgen.errors import InputError, flag
from reportgen.inputs.column import Column, is_nested, stack
from reportgen.inputs.columns.codes import numbers_the_rows
from reportgen.inputs.columns.given import Columns, split_name
from reportgen.inputs.dataset import Learner, take_rows
from reportgen.inputs.models.as_fitted import AsFitted, Prepared
from reportgen.inputs.models.categories import Known, known_values
from reportgen.inputs.models.cells import decimals_as_numbers, typed
from reportgen.inputs.models.learners import Loaded
from reportgen.inputs.models.statsmodels_results import check_response
from reportgen.inputs.models.wrapped import Wrapped, library_of
from reportgen.inputs.names import listing, name_key, quote, suggestion, tidy
from reportgen.inputs.readers.table import Table
from reportgen.stats.arrays import Ints
from reportgen.wording import _

_KEEP_NAMES = ("sklearn", "lightgbm", "xgboost", "catboost", "statsmodels")
"""A model of these that holds no names was fitted on an array, and reads columns by position."""
_ROWS_TRIED_FOR_IDS = 200

Chosen = dict[str | None, list[Any]]
"""The columns of `--features` or `--exclude`: for the model of that name, or under None for all."""


def chosen_columns(option: Any, option_name: str, table: Table | None, learners: Sequence[Loaded]) -> Chosen:
    """Returns the columns that `--features` or `--exclude` names, by model.

    Without a table, only the keys are reliable, since a comma may be part of a column's name.
    """
    chosen: Chosen = {}
    if option is None:
        return chosen
    is_one = isinstance(option, str | Mapping) or not np.iterable(option)
    for item in [option] if is_one else option:
        is_column = table is not None and not isinstance(item, Mapping) and table.matches(item)
        pairs: Iterable[tuple[Any, Any]]  # a model's name or None, and its columns
        if isinstance(item, Mapping):
            pairs = item.items()
        else:
            pairs = [(None, item) if is_column else split_name(item)]
        for name, columns in pairs:
            if isinstance(columns, str):
                columns = Columns(table).names(columns) if table else [columns]
            chosen.setdefault(name, []).extend(columns if np.iterable(columns) else [columns])
    names = [learner.name for learner in learners]
    for name in chosen:
        if table is not None and not learners:
            raise InputError(
                f"{flag(option_name)} is for a {flag('model')} or an {flag('estimator')}, and none is "
                "given. Leave it out."
            )
        if table is not None and name is not None and name not in names:
            raise InputError(
                f"{flag(option_name)} names no model {quote(name)}. {suggestion(name, names, 'models')}"
            )
    return chosen


class Features:
    """The features of all models of an audit. The first table is the one that trains."""

    def __init__(self, tables: Sequence[Table], truth: str, roles: Collection[str]) -> None:
        self._tables, self._table = tables, tables[0]
        self._truth, self._roles = truth, roles
        self._used: dict[Any, None] = {}
        """The columns that any model reads, as a set that keeps its order."""
        self._fitted: dict[Learner, tuple[str, dict[Any, Known]]] = {}
        """Each fitted model's name, and the values that it knows in each column."""
        self._boosted: list[Learner] = []
        """The recipes of LightGBM and XGBoost."""
        self._prepared: dict[Learner, Learner] = {}
        self.notes: list[str] = []
        """Complete once `values` has been called."""
        if len({bool(table.header) for table in tables}) > 1:
            raise InputError(
                "Only one of the data and the test set has column names. Give both in the same form."
            )

    def choose(self, learner: Loaded, features: Chosen, exclude: Chosen) -> tuple[Learner, list[str]]:
        """Returns the learner with the columns that it reads, and their names for the report.

        The columns are remembered, so that `values` can read them once for all the learners.
        """
        self.notes += learner.notes
        if library_of(learner.core) == "statsmodels" and learner.kind == "numbers":
            check_response(learner.core, self._truth, quote(learner.name))
        named = features.get(learner.name, features.get(None))
        excluded = [*exclude.get(None, ()), *exclude.get(learner.name, ())]
        if not self._table.header:
            return self._choose_positions(learner, named, excluded)

        labels = self._choose_labels(learner, named, excluded)
        _check_count(learner, labels)
        self.notes += self._doubts_about(learner, labels, are_named=named is not None)
        self._used |= dict.fromkeys(labels)
        # A pipeline for text takes one column by itself, and not a table with one column.
        takes_one_column = learner.reads_text and isinstance(labels[0], str)
        chosen = Learner(learner.estimator, labels[0] if takes_one_column else tuple(labels))
        self._remember_for_typing(chosen, learner, labels)
        return chosen, [tidy(label) for label in labels]

    def _remember_for_typing(self, chosen: Learner, learner: Loaded, labels: list[Any]) -> None:
        """Keeps what `values` needs to give this learner its columns in the types that it expects."""
        if learner.role == "model":
            known = known_values(learner.estimator, [self._tables[-1].column(label) for label in labels])
            self._fitted[chosen] = learner.name, {labels[place]: entry for place, entry in known.items()}
        elif library_of(learner.estimator) in ("lightgbm", "xgboost"):
            self._boosted.append(chosen)

    def _choose_labels(self, learner: Loaded, named: list[Any] | None, excluded: list[Any]) -> list[Any]:
        """Returns the columns that were named, or else those it was fitted on, or else all without a role."""
        unwanted = {self._table.position(name) for name in excluded}
        if named is not None:
            labels = list(dict.fromkeys(self._label(self._table.position(name)) for name in named))
            if self._truth in map(tidy, labels):
                raise InputError(
                    f"The truth {quote(self._truth)} cannot be a feature. Take it out of {flag('features')}."
                )
        elif learner.fitted_on is not None:
            labels = [self._as_fitted(name, learner) for name in learner.fitted_on]
        else:
            labels = [self._label(position) for position in self._defaults()]
        labels = [label for label in labels if self._table.position(label) not in unwanted]
        if named is None and isinstance(learner.estimator, Wrapped) and learner.estimator.choose_columns:
            return learner.estimator.choose_columns({x: self._table.column(x).values for x in labels})
        if learner.role == "model" and learner.fitted_on:
            return self._in_fitted_order(labels, learner.fitted_on, learner)
        return labels

    def _doubts_about(self, learner: Loaded, labels: list[Any], *, are_named: bool) -> list[str]:
        """Returns notes for the reader if the learner gets the truth, or its columns in a guessed order."""
        notes = []
        if self._truth in map(tidy, labels):
            notes.append(
                _(
                    "{name} was fitted with the truth among its columns, and gets it.",
                    name=quote(learner.name),
                )
            )
        is_nameless = learner.role == "model" and learner.core is not None and learner.fitted_on is None
        if is_nameless and not are_named and len(labels) > 1 and library_of(learner.core) in _KEEP_NAMES:
            notes.append(
                _(
                    "{name} holds no column names, so it got these in the table's order: {items}. If it was "
                    "fitted in another order, name them (--features).",
                    name=quote(learner.name),
                    items=listing(labels),
                )
            )
        return notes

    def simplified(self, learner: Learner) -> Learner:
        """Returns the learner in its final form, without a choice of columns if it reads them all.

        Selecting all columns at each of thousands of refits would cost more than many a fit.
        """
        if learner in self._prepared:
            return self._prepared[learner]
        return Learner(learner.estimator) if self._used and learner.columns == tuple(self._used) else learner

    def values(self, kept: Sequence[Ints]) -> list[Any]:
        """Returns the features of the kept rows of each table, with the columns of every model."""
        if not self._table.header:
            return [_rows_of(table.original, rows) for table, rows in zip(self._tables, kept, strict=True)]
        frames: list[dict[Any, Any]] = [{} for _other in self._tables]
        scored = {}  # the cells of the last table, as they were read
        for label in self._used:
            parts = [table.column(label).take(rows) for table, rows in zip(self._tables, kept, strict=True)]
            for frame, values in zip(frames, self._typed_parts(label, parts), strict=False):
                frame[label] = values
            scored[label] = parts[-1]
        for learner in self._fitted:
            self._prepare_model(learner, scored, frames[-1])
        for learner in self._boosted:
            self._prepare_recipe(learner, frames)
        return [pd.DataFrame(frame) for frame in frames]

    def _typed_parts(self, label: Any, parts: list[Column]) -> list[Any]:
        """Returns one column's values in each table. Text is typed together, so that all get one type."""
        if not any(table.is_text for table in self._tables):
            return [decimals_as_numbers(part.values) for part in parts]
        as_words = any(label in known and known[label].has_words for _name, known in self._fitted.values())
        whole, first_rows = typed(stack(parts), as_words), len(parts[0])
        return [whole.iloc[:first_rows], whole.iloc[first_rows:].reset_index(drop=True)]

    def _prepare_model(self, learner: Learner, scored: dict[Any, Column], shared: dict[Any, Any]) -> None:
        """Gives a fitted model its own version of each column that it reads otherwise than the others."""
        name, known = self._fitted[learner]
        reader = AsFitted(name, learner, known)
        values = reader.values({label: scored[label] for label in _labels(learner)}, self._tables[-1].is_text)
        self.notes += reader.notes
        differing = {
            label: column
            for label, column in values.items()
            if column.dtype == "category" or not column.equals(shared[label])
        }
        if differing:
            self._prepared[learner] = Prepared(learner.estimator, learner.columns, own=differing)

    def _prepare_recipe(self, learner: Learner, frames: list[dict[Any, Any]]) -> None:
        """Has a booster's words turned into categoricals, which it needs and a text file cannot hold."""
        dtypes = {
            label: pd.CategoricalDtype(sorted(set(pd.concat([frame[label] for frame in frames]).dropna())))
            for label in _labels(learner)
            if all(infer_dtype(frame[label]) == "string" for frame in frames)
        }
        if dtypes:
            self._prepared[learner] = Prepared(learner.estimator, learner.columns, dtypes=dtypes)

    def _label(self, position: int) -> Any:
        """Returns the column's label in the user's own frame, which need not be text, or else its name."""
        frame = self._table.original
        if frame is not None and position < frame.shape[1]:
            return frame.columns[position]
        return tidy(self._table.header[position])

    def _as_fitted(self, name: str, learner: Loaded) -> Any:
        """Returns the table's label for a column that the model was fitted on, or stops."""
        if self._table.matches(name):
            return name
        for position, column in enumerate(self._table.header):
            is_alike = name_key(column.replace("_", " ")) == name_key(name.replace("_", " "))
            if is_alike and position in self._table.cells:  # LightGBM stores "a b" as "a_b"
                return self._label(position)
        raise InputError(
            f"{quote(learner.name)} was fitted on a column {quote(name)}, which {self._table.name} lacks. "
            f"{suggestion(name, self._table.header, 'columns')}"
        )

    def _in_fitted_order(self, labels: list[Any], fitted_names: list[str], learner: Loaded) -> list[Any]:
        """Returns the columns in the model's own order, and stops unless they are just its own."""
        fitted = [self._as_fitted(name, learner) for name in fitted_names]
        if set(map(self._table.position, fitted)) != set(map(self._table.position, labels)):
            raise InputError(
                f"{quote(learner.name)} was fitted on {listing(fitted_names)}, and needs just those "
                f"columns. Leave out {flag('features')} and {flag('exclude')}, or give them for one "
                f"model: {flag('features')} NAME=COL,COL."
            )
        return fitted

    def _defaults(self) -> list[int]:
        """Returns the places of all columns without another role, less row names and unique ids."""
        frame = self._table.original
        columns = range(len(self._table.header) if frame is None else frame.shape[1])
        taken = {position for name in self._roles for position in self._table.matches(name)}
        free = [i for i in columns if i not in taken]
        ids = [i for i in free if _names_rows(self._table.column_at(i))]
        if len(ids) == len(free):
            return free
        if named := [self._table.header[i] for i in ids if self._table.header[i].strip()]:
            self.notes.append(
                _("Not used as features, because they only name the rows: {items}.", items=listing(named))
            )
        return [i for i in free if i not in ids]

    def _choose_positions(
        self, learner: Loaded, named: list[Any] | None, excluded: list[Any]
    ) -> tuple[Learner, list[str]]:
        """Returns the learner with its columns and their names, where the data is a bare array."""
        shapes = {table.original.shape[1:] for table in self._tables}
        if len(shapes) > 1:
            raise InputError(
                "The data and the test set have different numbers of columns. Give both the same."
            )
        (shape,) = shapes
        width = shape[0] if len(shape) == 1 else 0
        if named is None and not excluded:
            if width:
                _check_count(learner, range(width))
            return Learner(learner.estimator), []
        for name in [*(named or ()), *excluded]:
            if not str(name).isdecimal() or int(name) >= width:
                raise InputError(
                    f"An array has no column {quote(name)}. Give positions below {width}, or a frame."
                )
        wanted = range(width) if named is None else named
        positions = [i for i in map(int, wanted) if i not in map(int, excluded)]
        _check_count(learner, positions)
        return Learner(learner.estimator, tuple(positions)), [f"column {i}" for i in positions]


def _labels(learner: Learner) -> Sequence[Any]:
    """Returns the learner's columns as a sequence, even if it reads a single one or has chosen none."""
    return [learner.columns] if isinstance(learner.columns, str) else learner.columns or ()


def _rows_of(matrix: Any, rows: Ints) -> Any:
    """Returns these rows of the matrix, without a copy if they are all of them."""
    return matrix if len(rows) == matrix.shape[0] else take_rows(matrix, rows)


def _check_count(learner: Loaded, columns: Sequence[Any]) -> None:
    """Stops if there are no columns, or not as many as the model was fitted on."""
    name = quote(learner.name)
    if not columns:
        raise InputError(f"No columns are left as features of {name}. Name some with {flag('features')}.")
    needed = learner.width
    if needed is not None and needed != len(columns):
        raise InputError(
            f"{name} reads {needed} column(s), but would get {len(columns)}: {listing(columns)}. Name its "
            f"columns, in order, with {flag('features')}."
        )


def _names_rows(column: Column) -> bool:
    """Returns whether the column never repeats, and holds single words or numbers the rows."""
    top = column.take(np.arange(min(len(column), _ROWS_TRIED_FOR_IDS)))
    if not column.name:  # a frame's index, as it is written to a file
        return not top.is_numeric or not (top.parsed.values % 1 > 0).any()  # words or whole numbers
    if column.values.dtype.kind == "M" or is_nested(top.values) or not top.text.is_unique:
        return False
    if top.is_numeric:
        return bool((top.parsed.values % 1 == 0).all()) and numbers_the_rows(column)
    is_mostly_words = top.parsed.is_bad.mean() > 0.5
    return is_mostly_words and not top.text.str.contains(" ").any() and column.text.is_unique

"""A fitted model's columns, with the values and types that it was fitted on."""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

import pandas as pd
from pandas.api.types import infer_dtype

from reportgen.errors import InputError
from reportgen.inputs.column import Column
from reportgen.inputs.dataset import Learner
from reportgen.inputs.models.categories import Known
from reportgen.inputs.models.cells import as_known, as_read_csv, decimals_as_numbers
from reportgen.inputs.models.trials import DEFAULT, Readings, Trials, readings_of
from reportgen.inputs.names import quote
from reportgen.wording import _, n_


@dataclass(frozen=True, eq=False)
class Prepared(Learner):
    """A learner that gets its own version of some columns.

    The audit's frame has one reading of each column, but two models may each need their own.
    """

    own: dict[Any, "pd.Series[Any]"] = field(default_factory=dict)
    """For a fitted model: columns of the scored rows, found again by the frame's index."""
    dtypes: dict[Any, pd.CategoricalDtype] = field(default_factory=dict)
    """For a recipe: the columns to turn into categoricals, and their categories."""

    def select(self, features: Any) -> Any:
        """Returns the learner's columns, with its own versions in place of the shared ones."""
        frame = features.astype(self.dtypes) if self.dtypes else features.copy(deep=False)
        for label, values in self.own.items():
            frame[label] = values.iloc[features.index]
        return super().select(frame)


class AsFitted:
    """Reads the scored rows for one model, and notes what a reader should know of it."""

    def __init__(self, name: str, learner: Learner, known: dict[Any, Known]) -> None:
        self._name, self._learner, self._known = quote(name), learner, known
        self.notes: list[str] = []

    def values(self, columns: dict[Any, Column], is_text: bool) -> dict[Any, "pd.Series[Any]"]:
        """Returns each column as the model was fitted on it.

        Where a text file leaves that in doubt, the model is tried on each reading.
        """
        values: dict[Any, pd.Series[Any]] = {}
        doubts: dict[Any, Readings] = {}
        for label, column in columns.items():
            known = self._known.get(label)
            if not is_text:
                listed = () if known is None or known.values is None else known.values
                knows_decimals = any(isinstance(value, Decimal) for value in listed)
                values[label] = column.values if knows_decimals else decimals_as_numbers(column.values)
            elif known is not None and (known.values is not None or known.needs_dtype):
                values[label] = self._spelled(column, known) if known.has_words else as_read_csv(column)
            else:
                readings = readings_of(column, is_categorical=known is not None)
                values[label] = readings[DEFAULT]
                if len(readings) > 1 or infer_dtype(values[label]) == "string":
                    doubts[label] = readings
            if known is not None:
                values[label] = self._checked(column.name, values[label], known)
        if doubts:
            trials = Trials(self._output, pd.DataFrame(values), doubts)
            for label, (style, settled) in trials.settle().items():
                values[label] = settled
                doubt = _(
                    "{name} does not show how column {column} was read when it was fitted, and its "
                    "predictions depend on that; a frame or a Parquet file would settle it.",
                    name=self._name,
                    column=quote(columns[label].name),
                )
                self.notes.append(f"{doubt} {_(style)}")
        return values

    def _output(self, frame: pd.DataFrame) -> Any:
        """Returns the model's most detailed output, which best shows whether a reading matters."""
        model = self._learner.estimator
        method = next(
            name for name in ("predict_proba", "decision_function", "predict") if hasattr(model, name)
        )
        return getattr(model, method)(self._learner.select(frame))

    def _spelled(self, column: Column, known: Known) -> "pd.Series[Any]":
        """Returns the column's words as the model spells them, and notes it if the file differs."""
        assert known.values is not None
        values, respelled = as_known(column, known.values, known.takes_gaps)
        if respelled:
            self.notes.append(
                _(
                    "{name} got the values of column {column} as it spells them, which differs from the file "
                    "in spaces, quotes or the encoding of accents.",
                    name=self._name,
                    column=quote(column.name),
                )
            )
        return values

    def _checked(self, column: str, values: "pd.Series[Any]", known: Known) -> "pd.Series[Any]":
        """Returns the values, as categories if the model needs that, and notes any that it does not know."""
        if known.values is None:
            return self._as_codes(column, values) if known.needs_dtype else values
        places = known.values.astype(object).get_indexer(pd.Index(values.astype(object), dtype=object))
        is_gap = values.isna().to_numpy()
        is_unknown = (places < 0) & ~(is_gap & known.takes_gaps)
        if count := int(is_unknown.sum()):
            self.notes.append(
                n_(
                    "In {n} row of {rows:,}, column {column} holds a value that {name} was not fitted on.",
                    "In {n} rows of {rows:,}, column {column} holds a value that {name} was not fitted on.",
                    count,
                    rows=len(values),
                    column=quote(column),
                    name=self._name,
                )
            )
        return pd.Series(pd.Categorical.from_codes(places, known.values)) if known.needs_dtype else values

    def _as_codes(self, column: str, values: "pd.Series[Any]") -> "pd.Series[Any]":
        """Returns the values for XGBoost before 3.1, which keeps only the codes of categories."""
        if values.dtype != "category" and values.dtype.kind not in "iuf":
            raise InputError(
                f"{self._name} reads {quote(column)} as categories, but has not kept their order. Give a "
                "frame or a Parquet file in which it has the categories of training, or refit with "
                "XGBoost 3.1 or later."
            )
        self.notes.append(
            _(
                "{name} has not kept the categories of column {column}. Its predictions are right only if "
                "they are coded as in training.",
                name=self._name,
                column=quote(column),
            )
        )
        return values

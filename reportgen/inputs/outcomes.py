"""The truth and the columns of predictions, checked against each other. `audit` and `interval` share this."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from reportgen.errors import InputError
from reportgen.inputs.classes import make_target
from reportgen.inputs.column import Column
from reportgen.inputs.dataset import Target
from reportgen.inputs.given import Outputs
from reportgen.inputs.labels import Labels, read_labels
from reportgen.inputs.names import find_labels, quote
from reportgen.inputs.numbers import GAP_WORDS
from reportgen.inputs.scores import classes_of_scores, predictions_of
from reportgen.inputs.task import Hints, kind_of_truth
from reportgen.stats.arrays import Array, Bools, Ints
from reportgen.stats.predictions import Predictions

_LARGEST = 1e50
"""Intervals need the fourth powers of squared errors."""


@dataclass(frozen=True, eq=False)
class Outcomes:
    target: Target
    kept: Ints
    """The rows that remain, by position."""
    labelled: Ints
    """Those that have a truth and were not left out on purpose, with or without a prediction."""
    unlabelled: Ints
    truth: Array
    predictions: dict[str, Predictions]
    """Of the kept rows that are scored."""
    dropped: dict[str, int]
    unpredicted_share: float
    notes: list[str]


@dataclass(eq=False)
class _Sieve:
    """Leaves rows out of all columns alike. Models have values only for the scored rows, which come last."""

    truth: Column
    models: list[Outputs]
    kept: Ints
    unscored: int
    dropped: dict[str, int] = field(default_factory=dict)

    def drop(self, is_out: Bools, reason: str) -> int:
        if not (count := int(np.count_nonzero(is_out))):
            return 0
        self.dropped[reason] = count
        rows = np.flatnonzero(~is_out)
        scored = rows[rows >= self.unscored] - self.unscored
        if not len(scored) or (self.unscored and len(scored) == len(rows)):
            reasons = ", ".join(f"{reason} ({n:,})" for reason, n in self.dropped.items())
            raise InputError(
                f"No rows are left, for these reasons: {reasons}. Check that the right columns are named."
            )
        self.truth, self.kept = self.truth.take(rows), self.kept[rows]
        self.models = [model.take(scored) for model in self.models]
        self.unscored = len(rows) - len(scored)
        return count


def read_outcomes(
    truth: Column,
    models: Sequence[Outputs],
    hints: Hints,
    unscored: int = 0,
    weightless: Bools | None = None,
) -> Outcomes:
    """The first `unscored` rows only train; `models` and `weightless` cover the rest."""
    sieve = _Sieve(truth, list(models), np.arange(len(truth)), unscored)
    if weightless is not None:
        sieve.drop(np.append(np.zeros(unscored, bool), weightless), "a weight of zero")
    unlabelled = sieve.kept[is_gap := sieve.truth.gaps()]
    sieve.drop(is_gap, "no truth")
    for label in hints.drop_truth:
        sieve.drop(_holds(sieve.truth, label), f"a truth of {quote(label)}, as asked")
    labelled, to_score = sieve.kept, len(sieve.kept) - sieve.unscored
    unpredicted = sieve.drop(_lacks_prediction(sieve), "no prediction")
    if len(sieve.kept) - sieve.unscored < 2:
        raise InputError("Only one row has a truth and a prediction. An interval needs more rows.")

    kind, notes = kind_of_truth(sieve.truth, sieve.models, hints)
    if kind == "numbers":
        target, values = Target(truth.name, "regression"), _quantities(sieve.truth)
        predictions = {
            model.name: Predictions("regression", values[sieve.unscored :], _quantities(model.columns[0]))
            for model in sieve.models
        }
    else:
        target, values, predictions = _classified(sieve, hints, notes)
    share = unpredicted / to_score
    return Outcomes(
        target, sieve.kept, labelled, unlabelled, values, predictions, sieve.dropped, share, notes
    )


def _holds(column: Column, label: object) -> Bools:
    codes, distinct = pd.factorize(column.text)
    return np.asarray(np.array(find_labels(distinct.tolist(), [label]))[codes] == 0)


def _lacks_prediction(sieve: _Sieve) -> Bools:
    """NA in a column of labels is a gap, unless the truth has a class of that name."""
    lacks = np.zeros(len(sieve.kept), dtype=bool)
    scored = lacks[sieve.unscored :]
    for model in sieve.models:
        for column in model.scores:
            scored |= np.isnan(column.numbers())
        if model.pred is not None:
            scored |= model.pred.gaps()
            if not model.pred.is_typed and (is_word := model.pred.text.isin(GAP_WORDS)).any():
                classes = [
                    word for word in model.pred.text[is_word].unique() if _holds(sieve.truth, word).any()
                ]
                scored |= (is_word & ~model.pred.text.isin(classes)).to_numpy()
    return lacks


def _quantities(column: Column) -> Array:
    values = column.numbers()
    column.require(np.isnan(values), "number")
    if max(values.max(), -values.min()) > _LARGEST:
        row = int(np.abs(values).argmax())
        raise column.fault(row, "is too large to compute with", "Correct it, or rescale the columns.")
    return values


def _classified(
    sieve: _Sieve, hints: Hints, notes: list[str]
) -> tuple[Target, Array, dict[str, Predictions]]:
    truth = read_labels(sieve.truth)
    labels = {model.name: read_labels(model.pred) for model in sieve.models if model.pred is not None}
    classes = {}
    for model in sieve.models:
        classes[model.name], remarks = classes_of_scores(model, truth.names, hints.classes)
        notes += remarks
    scored = list(dict.fromkeys(name for names in classes.values() for name in names))
    target, remarks = make_target(truth, list(labels.values()), scored, sieve.models, hints)
    notes += remarks

    codes = _coded(truth, target)
    predictions = {}
    for model in sieve.models:
        pred = _coded(labels[model.name], target) if model.name in labels else None
        predictions[model.name] = predictions_of(
            model, classes[model.name], pred, codes[sieve.unscored :], target
        )
    return target, codes, predictions


def _coded(labels: Labels, target: Target) -> Ints:
    return np.array(find_labels(labels.names, target.classes), dtype=np.intp)[labels.codes]

"""Predictions of the tasks that have several values a row, from the columns that `shapes` has prepared."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
import pandas as pd
from scipy.special import expit

from reportgen.errors import InputError, flag
from reportgen.inputs.column import Column
from reportgen.inputs.columns.given import Outputs
from reportgen.inputs.columns.marks import read_marks
from reportgen.inputs.columns.score_types import as_scores, quantities, threshold_for
from reportgen.inputs.columns.stray_answers import without_stray_labels
from reportgen.inputs.columns.task import Hints
from reportgen.inputs.columns.truths import Truths
from reportgen.inputs.limits import MAX_LABELS
from reportgen.inputs.names import find_labels, listing, quote
from reportgen.metrics.predictions import Predictions
from reportgen.settings import ScoreType
from reportgen.stats.arrays import Bools, Floats, Ints
from reportgen.stats.counted import counts_by_code
from reportgen.tasks import ITEM_SCORES, MULTILABEL, QUANTILES
from reportgen.tasks.base import Task

Reader = Callable[[Truths, Sequence[Outputs], Hints], dict[str, Predictions]]


def _quantile_values(column: Column) -> Floats:
    """Returns the column's numbers. An outer quantile may be infinite, and the rest are checked as usual."""
    values = column.numbers()
    if len(finite := np.flatnonzero(~np.isinf(values))):
        quantities(column.take(finite))
    return values


def _middles(values: Floats) -> Floats:
    """Returns the middle of each row's outermost finite quantiles, or a typical middle if it has none."""
    ends = values[:, [0, -1]]
    if np.isfinite(ends).all():
        return np.asarray(ends.mean(axis=1))
    finite = np.where(np.isinf(values), np.nan, values)
    middles = (np.fmin.reduce(finite, axis=1) + np.fmax.reduce(finite, axis=1)) / 2
    known = middles[~np.isnan(middles)]
    return np.asarray(np.nan_to_num(middles, nan=float(np.median(known)) if len(known) else 0.0))


def _quantiles(truths: Truths, models: Sequence[Outputs], hints: Hints) -> dict[str, Predictions]:
    """Returns each model's quantiles, with their median or middle as its single prediction."""
    numbers, levels, predictions = truths.numbers(), hints.form, {}
    for model in models:
        values = np.column_stack([_quantile_values(column) for column in model.scores])
        if np.mean(values[:, -1] < values[:, 0]) > 0.5:
            raise InputError(
                f"In most rows the {levels[-1]:g} quantile of {quote(model.name)} is below its "
                f"{levels[0]:g} quantile. Check which column goes with which level in {flag('quantile')}."
            )
        middle = values[:, levels.index(0.5)] if 0.5 in levels else _middles(values)
        predictions[model.name] = Predictions(
            QUANTILES.name, numbers, middle, parts={"values": values}, form=levels
        )
    return predictions


def _label_sets(truths: Truths, models: Sequence[Outputs], hints: Hints) -> dict[str, Predictions]:
    """Returns each model's labels and scores beside the true ones, as tables of rows by labels."""
    truth = truths.known
    columns = [truth, *(model.pred for model in models if model.pred is not None)]
    sets = {column: _sets_in(column) for column in columns}
    known = [*hints.form, *dict.fromkeys(chain(*sets[truth][1]))]
    for column in columns[1:]:
        codes, cells = sets[column]
        sets[column] = codes, without_stray_labels(cells, counts_by_code(codes, column.times), known)
    used = sorted({label for _codes, lists in sets.values() for label in chain(*lists)})
    labels = _all_labels(used, models, hints)
    places = dict(zip(used, find_labels(used, labels), strict=True))

    def marks_of(column: Column, state: bool | None = True) -> Bools:
        """Returns a table of rows by labels, true where the cell gives the label this state."""
        codes, cells = sets[column]
        lists = [[label for label, label_state in cell.items() if label_state is state] for cell in cells]
        marks = np.zeros((len(lists), len(labels)), dtype=bool)
        rows = np.arange(len(lists)).repeat([len(cell) for cell in lists])
        marks[rows, [places[label] for label in chain(*lists)]] = True
        return marks[codes]

    has, is_unknown = truths.for_each_row(marks_of(truth)), truths.for_each_row(marks_of(truth, None))
    codes = np.unique(_keys(has), return_inverse=True)[1]
    template, predictions = Predictions(MULTILABEL.name, codes, form=hints.class_names.of_labels(labels)), {}
    for model in models:
        score = _label_scores(model, hints.score_type) if model.scores else None
        threshold = None
        if model.pred is not None:
            given = marks_of(model.pred)
        else:
            assert score is not None
            threshold = _label_threshold(model, score, hints)
            given = score >= threshold
        # As classes, each set of labels has a code, and a prediction is right only if all its labels are.
        pred: Ints = np.where(((given == has) | is_unknown).all(axis=1), codes, -1)
        parts = {"has": has, "given": given} | ({"known": ~is_unknown} if is_unknown.any() else {})
        predictions[model.name] = replace(template, pred=pred, score=score, threshold=threshold, parts=parts)
    return predictions


def _all_labels(used: list[str], models: Sequence[Outputs], hints: Hints) -> list[str]:
    """Returns the truth's labels, and after them any others that are `used`, which no scores may cover."""
    labels = list(hints.form)
    for label in used:
        if len(labels) <= MAX_LABELS and find_labels([label], labels)[0] < 0:
            labels.append(label)
    further = labels[len(hints.form) :]
    if len(labels) > MAX_LABELS or (further and any(model.scores for model in models)):
        raise InputError(
            f"The labels {listing(further)} are not among the truth's or those of "
            f"{flag('classes')}. Correct them, or list all the labels there."
        )
    return labels


def _label_threshold(model: Outputs, score: Floats, hints: Hints) -> float:
    """Returns the score from which a row is given a label: the user's, or 0.5 for probabilities."""
    asked = threshold_for(hints.score_type, hints.threshold)
    if asked is not None:
        return asked
    if hints.score_type in ("rank", "reversed") or not 0 <= score.min() <= score.max() <= 1:
        raise InputError(
            f"The scores of {quote(model.name)} are not probabilities. Give {flag('threshold')}, or "
            f"say what they are, as in {flag('score_type', 'logit')}."
        )
    return 0.5


def _label_scores(model: Outputs, kind: ScoreType | None) -> Floats:
    """Returns a column for each label. Each is read as a single score, since a row may have several."""
    if kind is None:
        return np.column_stack([column.numbers() for column in model.scores])
    if kind == "logit":  # one label's log odds may well lie between 0 and 1
        return np.asarray(expit(_label_scores(model, None)))
    if kind == "confidence":
        raise InputError(
            f"{flag('score_type', 'confidence')} is for two classes, not for several labels a row."
        )
    return np.hstack(
        [as_scores(replace(model, scores=(column,)), None, kind, None)[0] for column in model.scores]
    )


def _sets_in(column: Column) -> tuple[Ints, list[dict[str, bool | None]]]:
    """Returns each row's code, and each code's labels: true where it has one, None where that is unknown."""
    codes, cells = pd.factorize(column.text)
    return codes, json.loads(f"[{','.join(cells.tolist())}]")


def _keys(marks: Bools) -> Ints:
    """Returns each row of the table as one value, so that equal rows can be found by sorting."""
    packed = np.packbits(marks, axis=1)
    return packed.view(f"V{packed.shape[1]}").ravel()


READERS: dict[Task, Reader] = {
    ITEM_SCORES: read_marks,
    QUANTILES: _quantiles,
    MULTILABEL: _label_sets,
}

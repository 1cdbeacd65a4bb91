"""The truth and the columns of predictions, checked against each other. `audit` and `interval` share this."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from reportgen.errors import InputError, flag
from reportgen.inputs.columns.classes import checked_classes, make_target, refuse_marker_as_class
from reportgen.inputs.columns.given import Outputs
from reportgen.inputs.columns.kept_rows import KeptRows, without_truths_of, without_unpredicted
from reportgen.inputs.columns.labels import Labels, read_labels
from reportgen.inputs.columns.letter_case import with_case_settled
from reportgen.inputs.columns.score_types import quantities
from reportgen.inputs.columns.scores import classes_of_scores, predictions_of, refuse_codes_from_one
from reportgen.inputs.columns.several_values import READERS
from reportgen.inputs.columns.stray_answers import (
    has_only_two_classes,
    with_strays_as_the_wrong_class,
    without_stray_answers,
)
from reportgen.inputs.columns.task import Hints, kind_of_truth
from reportgen.inputs.columns.truths import Truths
from reportgen.inputs.dataset import Target
from reportgen.inputs.names import find_labels
from reportgen.inputs.readers.table import Dropped
from reportgen.metrics.predictions import Predictions
from reportgen.result.data import NO_CLASS
from reportgen.stats.arrays import Array, Ints
from reportgen.tasks import MULTICLASS, REGRESSION
from reportgen.wording import _

_NO_ROWS = np.empty(0, dtype=np.intp)


@dataclass(frozen=True, eq=False)
class Outcomes:
    """What happened and what was predicted, as arrays. Rows are given by their position in the tables."""

    target: Target
    truth: Array
    predictions: dict[str, Predictions]
    """They cover the kept rows that are scored."""
    kept: Ints
    eligible: Ints
    """The kept rows, and those that were left out only because they lack a prediction."""
    unlabelled: Ints
    """The rows that were left out because they lack a truth."""
    dropped: list[Dropped]
    unpredicted_share: float
    notes: list[str]


@dataclass(frozen=True, eq=False)
class _Parsed:
    """The target, its value in each row, each model's predictions, and notes for the reader."""

    target: Target
    truth: Array
    predictions: dict[str, Predictions]
    notes: list[str]


def read_outcomes(rows: KeptRows, hints: Hints) -> Outcomes:
    """Returns the outcomes of the rows that have a truth and every model's prediction."""
    is_gap = rows.truth.gaps()
    eligible = without_truths_of(rows.without(is_gap, "no truth", _("no truth")), hints.drop_truth)
    kept = without_unpredicted(eligible, eligible.truth, names_models=hints.names_lacking)
    return _outcomes(Truths(kept.truth), kept, eligible, hints, unlabelled=rows.positions[is_gap])


def read_with_pending(rows: KeptRows, hints: Hints) -> Outcomes:
    """Returns the outcomes of the rows that have every model's prediction, with or without a truth."""
    is_pending = np.zeros(rows.positions[-1] + 1, dtype=bool)
    is_pending[rows.positions] = rows.truth.gaps()
    eligible = without_truths_of(rows, hints.drop_truth, is_pending)
    known = eligible.truth.take(np.flatnonzero(~is_pending[eligible.positions]))
    kept = without_unpredicted(eligible, known, names_models=hints.names_lacking)

    has_truth = ~is_pending[kept.positions]
    # A row without a truth borrows the first known one as its placeholder.
    places = np.where(has_truth, np.cumsum(has_truth) - 1, 0)
    return _outcomes(Truths(kept.truth.take(np.flatnonzero(has_truth)), places), kept, eligible, hints)


def read_without_truth(rows: KeptRows, classes: Sequence[str], hints: Hints) -> Outcomes:
    """Returns the outcomes of rows that all await their truth.

    The predictions are checked against the `classes` of an earlier run, of which a regression has none.
    """
    known = replace(rows.truth, values=pd.Series(list(classes), dtype="string"), times=None)
    kept = without_unpredicted(rows, known, names_models=hints.names_lacking)
    # The classes take turns as placeholders.
    places = kept.positions % max(len(classes), 1)
    return _outcomes(Truths(known, places), kept, rows, hints)


def _outcomes(
    truths: Truths, kept: KeptRows, eligible: KeptRows, hints: Hints, unlabelled: Ints = _NO_ROWS
) -> Outcomes:
    """Returns the parsed truth and predictions of the kept rows, with an account of the other rows."""
    parsed = _parse(truths, kept, hints)
    unpredicted = sum(part.rows for part in kept.dropped if part.reason == "no prediction")
    return Outcomes(
        target=parsed.target,
        truth=parsed.truth,
        predictions=parsed.predictions,
        kept=kept.positions,
        eligible=eligible.positions,
        unlabelled=unlabelled,
        dropped=list(kept.dropped),
        unpredicted_share=unpredicted / eligible.count(eligible.scored),
        notes=parsed.notes,
    )


def _parse(truths: Truths, rows: KeptRows, hints: Hints) -> _Parsed:
    """Returns the columns as arrays, in the way of the task, which is inferred if nothing has settled it."""
    name = truths.known.name
    if hints.task is not None and hints.task in READERS:
        predictions = READERS[hints.task](truths, rows.models, hints)
        target = Target(name, hints.task, threshold=hints.threshold)
        return _Parsed(target, next(iter(predictions.values())).truth, predictions, [])

    kind, notes = kind_of_truth(truths.known, rows.models, hints)
    if kind == "classes":
        parsed = _parse_classes(truths, rows, hints)
        return replace(parsed, notes=[*notes, *parsed.notes])
    numbers = truths.numbers()
    task = hints.task or REGRESSION
    predictions = {
        model.name: Predictions(task.name, numbers[rows.unscored :], quantities(model.columns[0]))
        for model in rows.models
    }
    return _Parsed(Target(name, task), numbers, predictions, notes)


def _parse_classes(truths: Truths, rows: KeptRows, hints: Hints) -> _Parsed:
    """Returns the classes, gathered from the truth and the models, and the columns as codes and scores."""
    models = rows.models
    label_columns = {model.name: model.pred for model in models if model.pred is not None}
    truth, *predicted = map(read_labels, with_case_settled(truths.known, list(label_columns.values()), hints))
    notes = _check_score_type(truth, models, hints)
    refuse_marker_as_class(truth, predicted, models, hints)

    score_classes = {}
    for model in models:
        score_classes[model.name], remarks = classes_of_scores(model, truth.names, hints)
        notes += remarks
    scored = list(dict.fromkeys(name for names in score_classes.values() for name in names))
    known = checked_classes(truth, predicted, scored, models, hints)

    true_places = truths.for_each_row(np.array(find_labels(truth.names, known))[truth.codes])
    labels = {}
    for name, answers in zip(label_columns, predicted, strict=True):
        labels[name], remarks = _with_strays_settled(answers, true_places, known, rows, hints)
        notes += remarks
    hints = replace(hints, positive=hints.class_names.code_of(hints.positive, known))
    target, remarks = make_target(truth, list(labels.values()), known, models, hints)
    target = replace(
        target,
        score_type=hints.score_type,
        has_score_columns=any(model.scores for model in models),
        needs_margins=hints.needs_margins,
    )

    codes = truths.for_each_row(_class_codes(truth, target))
    predictions = {}
    for model in models:
        pred = _class_codes(labels[model.name], target) if model.name in labels else None
        predictions[model.name] = predictions_of(
            model, score_classes[model.name], pred, codes[rows.unscored :], target, hints.score_type
        )
        refuse_codes_from_one(model, predictions[model.name], target, hints)
    if (shown := tuple(hints.class_names.shown(target.classes))) != target.classes:
        target = replace(target, classes=shown, class_codes=target.classes)
    return _Parsed(target, codes, predictions, [*notes, *remarks])


def _with_strays_settled(
    predicted: Labels, true_places: Array, classes: list[str], rows: KeptRows, hints: Hints
) -> tuple[Labels, list[str]]:
    """Returns the labels with rare answers that are no class counted as wrong, and notes for the reader.

    `true_places` gives each row's truth as its place in `classes`.
    """
    times = None if rows.times is None else rows.times[rows.scored]
    labels, notes = without_stray_answers(predicted, [*classes, *hints.listed_classes], times)
    if NO_CLASS in labels.names and hints.task is not MULTICLASS and has_only_two_classes(labels, classes):
        labels, note = with_strays_as_the_wrong_class(labels, classes, true_places[rows.unscored :])
        return labels, [note]
    return labels, notes


def _check_score_type(truth: Labels, models: Sequence[Outputs], hints: Hints) -> list[str]:
    """Stops if `--score-type` cannot apply here, and otherwise returns what the reader must know of it."""
    if hints.score_type == "confidence" and len(truth.names) > 2:
        raise InputError(
            "With more than two classes, the probability of the predicted label does not give the others. "
            f"Give {flag('pred')} alone, or one {flag('score')} column for each class."
        )
    has_scores = hints.has_estimators or any(model.scores for model in models)
    if hints.score_type and not has_scores:
        raise InputError(
            f"{flag('score_type')} says what the columns in {flag('score')} are, and there are none. Leave "
            "it out."
        )
    if hints.score_type == "reversed":
        return [_("Lower scores mean likelier, so the scores and the threshold are shown with a minus sign.")]
    return []


def _class_codes(labels: Labels, target: Target) -> Ints:
    """Returns each row's label as its place among the target's classes."""
    return np.array(find_labels(labels.names, target.classes), dtype=np.intp)[labels.codes]

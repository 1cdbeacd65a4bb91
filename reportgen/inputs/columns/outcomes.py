"""The truth and the columns of predictions, checked against each other. `audit` and `interval` share this."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from reportgen.errors import InputError, flag
from reportgen.inputs.column import Column
from reportgen.inputs.columns.classes import checked_classes, make_target, refuse_marker_as_class
from reportgen.inputs.columns.given import Outputs
from reportgen.inputs.columns.labels import Labels, read_labels, rows_with
from reportgen.inputs.columns.letter_case import with_case_settled
from reportgen.inputs.columns.score_types import quantities
from reportgen.inputs.columns.scores import classes_of_scores, predictions_of
from reportgen.inputs.columns.several_values import READERS
from reportgen.inputs.columns.stray_answers import (
    NO_CLASS,
    has_only_two_classes,
    with_strays_as_the_wrong_class,
    without_stray_answers,
)
from reportgen.inputs.columns.task import Hints, kind_of_truth
from reportgen.inputs.dataset import Target
from reportgen.inputs.names import find_labels, quote
from reportgen.inputs.numbers import GAP_WORDS
from reportgen.inputs.readers.table import Dropped
from reportgen.metrics.predictions import Predictions
from reportgen.result.data import DropReason
from reportgen.stats.arrays import Array, Bools, Floats, Ints
from reportgen.tasks import MULTICLASS, REGRESSION
from reportgen.wording import _, listed, quoted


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
    dropped: list[Dropped]
    unpredicted_share: float
    notes: list[str]


@dataclass(eq=False)
class _RowFilter:
    """Leaves rows out of all columns alike. Models have values only for the scored rows, which come last."""

    truth: Column
    models: list[Outputs]
    kept: Ints
    unscored: int
    times: Floats | None = None
    dropped: list[Dropped] = field(default_factory=list)

    def count(self, rows: Ints) -> int:
        return len(rows) if self.times is None else round(self.times[rows].sum())

    def drop(self, is_out: Bools, reason: DropReason, words: str) -> int:
        if not is_out.any():
            return 0
        count = self.count(self.kept[is_out])
        self.dropped.append(Dropped(reason, words, count))
        rows = np.flatnonzero(~is_out)
        scored = rows[rows >= self.unscored] - self.unscored
        if not len(scored) or (self.unscored and len(scored) == len(rows)):
            reasons = ", ".join(f"{part.words} ({part.rows:,})" for part in self.dropped)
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
    times: Floats | None = None,
) -> Outcomes:
    """The first `unscored` rows only train; `models` and `weightless` cover the rest."""
    remaining = _RowFilter(truth, list(models), np.arange(len(truth)), unscored, times)
    if weightless is not None:
        remaining.drop(np.append(np.zeros(unscored, bool), weightless), "zero weight", _("a weight of zero"))
    unlabelled = remaining.kept[is_gap := remaining.truth.gaps()]
    remaining.drop(is_gap, "no truth", _("no truth"))
    for label in hints.drop_truth:
        remaining.drop(
            rows_with(remaining.truth, label),
            "as asked",
            _("a truth of {label}, as asked", label=quote(label)),
        )
    labelled, to_score = remaining.kept, remaining.count(remaining.kept[remaining.unscored :])
    lacks = {model.name: _lacks_prediction(remaining, model) for model in remaining.models}
    lacking, words = [name for name, gaps in lacks.items() if gaps.any()], _("no prediction")
    if hints.names_lacking:
        words = _("no prediction from {models}", models=listed(map(quoted, lacking), 5))
    unpredicted = remaining.drop(np.any([*lacks.values()], axis=0), "no prediction", words) if lacking else 0
    if len(remaining.kept) - remaining.unscored < 2:
        raise InputError("Only one row has a truth and a prediction. An interval needs more rows.")

    reader = READERS.get(hints.task)
    kind, notes = (None, list[str]()) if reader else kind_of_truth(remaining.truth, remaining.models, hints)
    if reader and hints.task:
        predictions = reader(remaining.truth, remaining.models, hints)
        target = Target(truth.name, hints.task, threshold=hints.threshold)
        values = next(iter(predictions.values())).truth
    elif kind == "numbers":
        target, values = Target(truth.name, REGRESSION), quantities(remaining.truth)
        predictions = {
            model.name: Predictions(
                REGRESSION.name, values[remaining.unscored :], quantities(model.columns[0])
            )
            for model in remaining.models
        }
    else:
        target, values, predictions = _classified(remaining, hints, notes)
    share = unpredicted / to_score
    return Outcomes(
        target, remaining.kept, labelled, unlabelled, values, predictions, remaining.dropped, share, notes
    )


def _lacks_prediction(remaining: _RowFilter, model: Outputs) -> Bools:
    """NA in a column of labels is a gap, unless the truth has a class of that name."""
    lacks = np.zeros(len(remaining.kept), dtype=bool)
    scored = lacks[remaining.unscored :]
    for column in model.scores:
        scored |= np.isnan(column.numbers())
    if model.pred is not None:
        scored |= model.pred.gaps()
        if not model.pred.is_typed and (is_word := model.pred.text.isin(GAP_WORDS)).any():
            classes = [
                word for word in model.pred.text[is_word].unique() if rows_with(remaining.truth, word).any()
            ]
            scored |= (is_word & ~model.pred.text.isin(classes)).to_numpy()
    return lacks


def _classified(
    remaining: _RowFilter, hints: Hints, notes: list[str]
) -> tuple[Target, Array, dict[str, Predictions]]:
    preds = {model.name: model.pred for model in remaining.models if model.pred is not None}
    truth, *predicted = map(read_labels, with_case_settled(remaining.truth, list(preds.values()), hints))
    labels = dict(zip(preds, predicted, strict=True))
    if hints.score_type == "confidence" and len(truth.names) > 2:
        raise InputError(
            "With more than two classes, the probability of the predicted label does not give the others. "
            f"Give {flag('pred')} alone, or one {flag('score')} column for each class."
        )
    has_score_columns = any(model.scores for model in remaining.models)
    if hints.score_type and not (has_score_columns or hints.has_estimators):
        raise InputError(
            f"{flag('score_type')} says what the columns in {flag('score')} are, and there are none. Leave "
            "it out."
        )
    if hints.score_type == "reversed":
        notes.append(
            _("Lower scores mean likelier, so the scores and the threshold are shown with a minus sign.")
        )
    refuse_marker_as_class(truth, predicted, remaining.models, hints)
    classes = {}
    for model in remaining.models:
        classes[model.name], remarks = classes_of_scores(model, truth.names, hints.listed_classes)
        notes += remarks
    scored = list(dict.fromkeys(name for names in classes.values() for name in names))
    known = checked_classes(truth, predicted, scored, remaining.models, hints)
    for name, own in labels.items():
        labels[name], remarks = _with_strays_settled(own, truth, known, remaining, hints)
        notes += remarks
    target, remarks = make_target(truth, list(labels.values()), known, remaining.models, hints)
    target = replace(
        target,
        score_type=hints.score_type,
        has_score_columns=has_score_columns,
        needs_margins=hints.needs_margins,
    )
    notes += remarks

    codes = _coded(truth, target)
    predictions = {}
    for model in remaining.models:
        pred = _coded(labels[model.name], target) if model.name in labels else None
        predictions[model.name] = predictions_of(
            model, classes[model.name], pred, codes[remaining.unscored :], target, hints.score_type
        )
    return target, codes, predictions


def _with_strays_settled(
    predicted: Labels, truth: Labels, classes: list[str], remaining: _RowFilter, hints: Hints
) -> tuple[Labels, list[str]]:
    """Returns the labels with rare answers that are no class counted as wrong, and notes for the reader."""
    times = None if remaining.times is None else remaining.times[remaining.kept[remaining.unscored :]]
    labels, notes = without_stray_answers(predicted, [*classes, *hints.listed_classes], times)
    if NO_CLASS in labels.names and hints.task is not MULTICLASS and has_only_two_classes(labels, classes):
        true_places = np.array(find_labels(truth.names, classes))[truth.codes[remaining.unscored :]]
        labels, note = with_strays_as_the_wrong_class(labels, classes, true_places)
        return labels, [note]
    return labels, notes


def _coded(labels: Labels, target: Target) -> Ints:
    return np.array(find_labels(labels.names, target.classes), dtype=np.intp)[labels.codes]

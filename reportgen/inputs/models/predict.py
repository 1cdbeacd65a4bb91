"""A fitted estimator's output, in our class codes. The refit loop calls this thousands of times."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from reportgen.errors import InputError, flag
from reportgen.inputs.columns.class_names import are_among
from reportgen.inputs.columns.score_types import are_probabilities, from_logits
from reportgen.inputs.dataset import Target
from reportgen.inputs.models.boosters import is_one_against_all
from reportgen.inputs.models.output_scores import read_scores, summing_to_one
from reportgen.inputs.models.wrapped import Wrapped, final_step
from reportgen.inputs.names import find_labels, listing, number_in
from reportgen.inputs.tensors import without_tensors
from reportgen.metrics.predictions import Predictions
from reportgen.metrics.responses import with_margins
from reportgen.stats.arrays import Array, Floats, Ints

# These scikit-learn methods return the most probable class, so calling them would do the work twice.
_MOST_PROBABLE = {"BaseDecisionTree.predict", "ForestClassifier.predict", "BaggingClassifier.predict"}
_NOT_FINITE = "The model predicts NaN or infinity. Fill the gaps in its features, or fix the model."
_VALUES_TRIED_AS_NUMBERS = 100


class _ClassOutputs(NamedTuple):
    """What a classifier's methods for scores give. Each is None if the classifier does not offer it."""

    score: Floats | None = None
    """A column for each of our classes: its probabilities if there are any, and else its margins."""
    is_probability: bool = False
    margins: Floats | None = None
    pred: Ints | None = None
    """The most probable class, where that is known to be what the classifier would predict."""


def predict(
    estimator: Any, features: Any, truth: Array, target: Target, *, on_codes: bool = False
) -> Predictions:
    """Returns the estimator's predictions. Its labels are its own, unless `target.threshold` cuts a score.

    `on_codes` says that the estimator was fitted on our codes 0..K-1, not on the user's labels.
    """
    if target.task.predicts_numbers:
        numbers = _one_a_row(estimator.predict(features), len(truth))
        return Predictions(target.task.name, truth, _finite(numbers))
    if isinstance(estimator, Wrapped):
        return _of_wrapped(estimator, features, truth, target)

    score, is_probability, margins, pred = _class_outputs(estimator, features, len(truth), target, on_codes)
    threshold = None
    if score is not None and target.task.has_positive_class:
        # Of two classes, only the positive one's column is kept.
        score = np.ascontiguousarray(score[:, 1])
        margins = None if margins is None else margins[:, 1]
        threshold = target.threshold
        if threshold is not None:
            pred = (score >= threshold).astype(np.intp)
    if pred is None:
        pred = class_codes(_one_a_row(estimator.predict(features), len(truth)), target, on_codes=on_codes)
    predictions = Predictions(
        target.task.name, truth, pred, score, len(target.classes), is_probability, threshold
    )
    return with_margins(predictions, margins if target.needs_margins else None)


def _class_outputs(estimator: Any, features: Any, rows: int, target: Target, on_codes: bool) -> _ClassOutputs:
    """Returns what `predict_proba` and `decision_function` give. The second is called only if needed."""
    has_probabilities = hasattr(estimator, "predict_proba")
    wants_margins = target.needs_margins or not has_probabilities
    uses_margins = wants_margins and hasattr(estimator, "decision_function")
    if not has_probabilities and not uses_margins:
        return _ClassOutputs()

    codes, n_classes = _column_codes(estimator, target, on_codes), len(target.classes)
    shape = (rows, len(codes))
    own_margins = _margins(estimator, features, shape) if uses_margins else None
    margins = None
    if own_margins is not None:
        margins = _in_class_order(own_margins, codes, n_classes, unseen=own_margins.min() - 1)

    pred = None
    if has_probabilities:
        probabilities = _probabilities(estimator, features, shape)
        if _predicts_most_probable(estimator):
            pred = codes[probabilities.argmax(axis=1)]
    elif own_margins is not None and target.score_type == "logit":
        # With two classes, each column is the log odds of its own class. The softmax of their halves is then
        # the logistic function of the log odds.
        probabilities = from_logits(own_margins / 2 if len(codes) == 2 else own_margins)
    else:
        return _ClassOutputs(score=margins, margins=margins)
    score = _in_class_order(probabilities, codes, n_classes, unseen=0.0)
    return _ClassOutputs(score=score, is_probability=True, margins=margins, pred=pred)


def class_codes(labels: Array, target: Target, *, on_codes: bool = False) -> Ints:
    """Returns our codes for the labels that an estimator gave."""
    if on_codes:
        return labels.astype(np.intp)
    distinct, places = np.unique(
        labels.astype(str) if labels.dtype == object else labels, return_inverse=True
    )
    return _codes_of(tuple(distinct.tolist()), target.own_classes)[places]


def _of_wrapped(model: Wrapped, features: Any, truth: Array, target: Target) -> Predictions:
    """Returns a wrapped model's predictions. Its output's shape and values show if those are labels."""
    output, n_classes, task = without_tensors(model.predict(features)), len(target.classes), target.task
    values = np.asarray(output)
    if values.ndim == 2 and values.shape[0] == len(truth) and values.shape[1] > 1:
        return _of_class_scores(model, _finite(values), _wrapped_codes(model, output, target), truth, target)

    values = _one_a_row(values, len(truth))
    if pd.isna(values).any():
        raise InputError(_NOT_FINITE)
    our_codes = _wrapped_codes(model, None, target) if model.has_codes else None
    if model.scale != "margins" and _are_labels(values, model, target):
        labels = _codes_of_labels(values, target) if our_codes is None else our_codes[values.astype(np.intp)]
        return Predictions(task.name, truth, labels, None, n_classes, False, None)
    if not task.has_positive_class:
        raise InputError(
            f"The model gives one score a row, but the truth has {n_classes} classes. Give a label or a "
            f"score for each class, or set {flag('task', 'regression')} for numbers."
        )
    return _of_single_score(model, _finite(values), truth, target)


def _codes_of_labels(labels: Array, target: Target) -> Ints:
    """Returns our codes for a function's labels. If the two classes are words, True is the positive one."""
    are_flags = labels.dtype.kind == "b" and target.task.has_positive_class
    if are_flags and not are_among((0, 1), target.own_classes):
        return labels.astype(np.intp)
    return class_codes(labels, target)


def _of_single_score(model: Wrapped, values: Floats, truth: Array, target: Target) -> Predictions:
    """Returns the predictions of a wrapped model that gives one score a row, for two classes."""
    scores = read_scores(model, values[:, None], target)
    score, is_probability = scores.values[:, 0], scores.are_probabilities
    margins = scores.logits[:, 0] if target.needs_margins and scores.logits is not None else None
    if model.labels and _wrapped_codes(model, None, target)[-1] == 0:  # it scores the negative class
        score = 1 - score if is_probability else -score
        margins = None if margins is None else -margins
    threshold = 0.5 if scores.threshold is None and is_probability else scores.threshold
    pred = None if threshold is None else (score >= threshold).astype(np.intp)
    predictions = Predictions(
        target.task.name, truth, pred, score, len(target.classes), is_probability, threshold
    )
    return with_margins(predictions, margins)


def _of_class_scores(
    model: Wrapped, columns: Floats, codes: Ints, truth: Array, target: Target
) -> Predictions:
    """Returns the predictions of a wrapped model that gives a column for each of the classes in `codes`."""
    if not are_probabilities(columns) and _is_pairwise(model.native):
        raise InputError("Its scores belong to pairs of classes. Give the model itself, not its method.")
    scores, n_classes = read_scores(model, columns, target), len(target.classes)
    # A class that the model has never seen gets no chance, or a score below all others.
    unseen = 0.0 if scores.are_probabilities else scores.values.min() - 1
    score = _in_class_order(scores.values, codes, n_classes, unseen)
    pred = codes[scores.values.argmax(axis=1)]
    margins = threshold = None
    if target.needs_margins and scores.logits is not None:
        margins = _in_class_order(scores.logits, codes, n_classes, scores.logits.min() - 1)
    if target.task.has_positive_class:
        score = np.ascontiguousarray(score[:, 1]) if scores.are_probabilities else score[:, 1] - score[:, 0]
        margins = None if margins is None else margins[:, 1] - margins[:, 0]
        threshold = scores.threshold
        if threshold is not None:
            pred = (score >= threshold).astype(np.intp)
    predictions = Predictions(
        target.task.name, truth, pred, score, n_classes, scores.are_probabilities, threshold
    )
    return with_margins(predictions, margins)


def _are_labels(values: Array, model: Wrapped, target: Target) -> bool:
    """Returns whether the values are labels. Whole numbers that are no classes, as points, are a score."""
    distinct = pd.unique(values)
    tried = distinct[:_VALUES_TRIED_AS_NUMBERS].tolist()
    if values.dtype.kind == "b" or any(number_in(value) is None for value in tried):
        return values.dtype.kind != "f"
    if len(distinct) > len(target.classes):
        return False
    known = range(len(model.labels)) if model.has_codes else target.own_classes
    is_other_coding = len(distinct) > 1 and values.dtype.kind != "f"
    return is_other_coding or are_among(distinct.tolist(), known)


def _wrapped_codes(model: Wrapped, columns: Any, target: Target) -> Ints:
    """Returns our codes for the model's classes: by its labels, its columns' names, or sorted order."""
    labels = model.labels
    if not labels and isinstance(columns, pd.DataFrame) and list(columns) != list(range(columns.shape[1])):
        labels = tuple(columns.columns)
    elif not labels:
        labels = tuple(sorted(target.labels or target.own_classes))
    if model.has_codes and (len(labels) < len(target.classes) or not are_among(labels, target.own_classes)):
        raise InputError(
            f"The model knows its classes only as {listing(labels)}, but those of the truth are "
            f"{listing(target.own_classes)}. Name the classes in the order of those codes with "
            f"{flag('classes')}."
        )
    if columns is not None and np.shape(columns)[1] != len(labels):
        raise InputError(
            f"The model gives {np.shape(columns)[1]} scores a row, for the classes {listing(labels)}. Give "
            f"one for each class, and name the classes in order with {flag('classes')}."
        )
    return _codes_of(labels, target.own_classes)


def _is_pairwise(estimator: Any) -> bool:
    """Returns whether its margins are for pairs of classes. Wrappers pass on those of their estimator."""
    last = final_step(estimator)
    inner = getattr(last, "estimator_", None)
    return getattr(last, "decision_function_shape", None) == "ovo" or (
        inner is not None and _is_pairwise(inner)
    )


@lru_cache(maxsize=256)
def _codes_of(labels: tuple[Any, ...], classes: tuple[str, ...]) -> Ints:
    """Returns each label's place among the classes, and stops at one that is none of them."""
    codes = np.array(find_labels(labels, classes), dtype=np.intp)
    if (codes < 0).any():
        unknown = [label for label, code in zip(labels, codes, strict=True) if code < 0]
        raise InputError(
            f"The model predicts {listing(unknown)}, but the classes of the truth are {listing(classes)}. "
            "Give the truth in the labels that the model was fitted on, or set "
            f"{flag('task', 'regression')} for numbers."
        )
    return codes


def _column_codes(estimator: Any, target: Target, on_codes: bool) -> Ints:
    """Returns our code for the class of each of the estimator's columns of scores."""
    known = getattr(estimator, "classes_", None)
    if known is None:
        known = range(len(target.classes))
        if not on_codes and not are_among(known, target.own_classes):
            raise InputError(
                "The model has no classes_ attribute, so its columns of scores cannot be matched to classes. "
                "Set classes_ to their labels, in order."
            )
    if on_codes:
        return np.asarray(known, dtype=np.intp)
    return _codes_of(tuple(np.asarray(known).tolist()), target.own_classes)


def _predicts_most_probable(estimator: Any) -> bool:
    """Returns whether `predict` is known to give the most probable class."""
    last = final_step(estimator)
    method = getattr(type(last), "predict", None)
    is_stock = all(type(part).__module__.startswith("sklearn.") for part in (estimator, last))
    return is_stock and getattr(method, "__qualname__", "") in _MOST_PROBABLE


def _probabilities(estimator: Any, features: Any, shape: tuple[int, int]) -> Floats:
    """Returns the output of `predict_proba`, checked to have this shape and rows that sum to one."""
    columns = _finite(estimator.predict_proba(features))
    if columns.shape != shape:
        raise InputError(
            f"The model's predict_proba gave an array of shape {columns.shape}, not {shape}. "
            "It must give one row for each row, and one column for each class."
        )
    if not are_probabilities(columns):
        if is_one_against_all(final_step(estimator)):
            return summing_to_one(columns)
        raise InputError(
            "The model's predict_proba gave rows that are negative or do not sum to one. "
            "Offer scores that are not probabilities as decision_function."
        )
    return columns.clip(0, 1)


def _margins(estimator: Any, features: Any, shape: tuple[int, int]) -> Floats | None:
    """Returns a column of margins for each class, or None if they belong to pairs of classes."""
    columns = _finite(estimator.decision_function(features))
    if columns.size == shape[0] and shape[1] == 2:
        return np.column_stack([-columns.ravel(), columns.ravel()])
    return columns if columns.shape == shape and not _is_pairwise(estimator) else None


def _in_class_order(columns: Floats, codes: Ints, n_classes: int, unseen: float) -> Floats:
    """Returns a column for each of our classes, with `unseen` for those that the model lacks."""
    ordered = np.full((len(columns), n_classes), unseen)
    ordered[:, codes] = columns
    return ordered


def _one_a_row(output: Any, rows: int) -> Array:
    """Returns the output as a flat array, and stops unless it has one value for each row."""
    values = np.asarray(without_tensors(output))
    if values.size != rows:
        raise InputError(
            f"The model's predict gave an array of shape {values.shape} for {rows:,} rows. "
            "It must give one value a row; audit several outputs one at a time."
        )
    return values.reshape(rows)


def _finite(output: Any) -> Floats:
    """Returns the output as floats, and stops at NaN or infinity."""
    values = np.asarray(without_tensors(output), dtype=np.float64)
    if not np.isfinite(values).all():
        raise InputError(_NOT_FINITE)
    return values

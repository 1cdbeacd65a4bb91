"""Columns of scores: which class each belongs to, and whether they are probabilities."""

from os.path import commonprefix

import numpy as np

from reportgen.errors import InputError, flag
from reportgen.inputs.columns.given import Outputs
from reportgen.inputs.columns.labels import in_natural_order
from reportgen.inputs.columns.score_types import FLOAT_NOISE, HALF_PRECISION, as_scores, refuse_contradiction
from reportgen.inputs.columns.task import Hints
from reportgen.inputs.dataset import Target
from reportgen.inputs.names import find_labels, label_key, listing, name_key, quote, spell
from reportgen.metrics.predictions import Predictions
from reportgen.metrics.responses import with_margins
from reportgen.settings import ScoreType
from reportgen.stats.arrays import Array, Floats
from reportgen.wording import _


def classes_of_scores(model: Outputs, true_classes: list[str], hints: Hints) -> tuple[list[str], list[str]]:
    """Returns the class of each column of scores, and notes for the reader. One column has none."""
    headers = [column.name for column in model.scores]
    if len(headers) < 2:
        return [], []
    listed, by_name = hints.listed_classes, _by_name(headers, true_classes) if model.is_named else None
    if listed:
        _check_listed(listed, model, true_classes)
        # p1, p2 and p3 may only number the columns, and then say nothing against the user's list.
        may_be_numbered = all(name[-1:].isdigit() for name in headers)
        if by_name and not may_be_numbered and find_labels(by_name, listed) != list(range(len(listed))):
            raise InputError(
                f"{flag('classes')} gives {listing(listed)}, but the columns are named {listing(headers)}. "
                f"Leave {flag('classes')} out, or put the two in the same order."
            )
        return listed, []
    if by_name:
        return by_name, []
    ordered, names = in_natural_order(true_classes), hints.class_names
    coded = names.of_columns(len(headers), true_classes)
    if coded and len(names.by_code) == len(headers):
        if not model.is_named:
            return coded, []
        if places := _places_by_name(headers, names.names):
            return [coded[place] for place in places], []
    # Beside two classes, further columns of logits are as likely to be those of several models.
    may_be_models = len(ordered) <= 2 and hints.score_type in ("logit", "rank", "reversed")
    if coded and not model.is_named and len(headers) > len(ordered) and not may_be_models:
        ordered = coded
    if not model.is_named and len(headers) == len(ordered):
        return ordered, [
            _(
                "The scores of {name} were read in sorted order: {items}.",
                name=quote(model.name),
                items=listing(ordered),
            )
        ]
    fix = (
        f"Give a column for each class, or leave a class out with {flag('drop_truth')}"
        if len(headers) < len(ordered)
        else f"Give the class of each column, in order, with {flag('classes')}"
    )
    raise InputError(
        f"The {len(headers)} score columns {listing(headers)} cannot be matched by name to the "
        f"{len(ordered)} classes {listing(ordered)}. {fix}. For several models, repeat {flag('score')}."
    )


def _places_by_name(headers: list[str], names: list[str]) -> list[int] | None:
    """Returns each column's place among the names, if the columns are named after them."""
    by_name = _by_name(headers, names)
    return None if by_name is None else find_labels(by_name, names)


def refuse_codes_from_one(model: Outputs, predictions: Predictions, target: Target, hints: Hints) -> None:
    """Stops if unnamed columns were read as the classes 0, 1, ..., and the truth seems to count from 1.

    The truth alone cannot tell, if its sample has neither the first class nor the last.
    """
    score, truth = predictions.score, predictions.truth
    is_guessed = not (model.is_named or hints.listed_classes or hints.class_names.by_code)
    if not is_guessed or score is None or score.ndim < 2 or target.classes[0] != "0" or not truth.all():
        return
    as_read, from_one = (np.count_nonzero(score.argmax(axis=1) + first == truth) for first in (0, 1))
    if from_one - as_read > 3 * np.sqrt(from_one + as_read):  # a sign test, at three standard errors
        raise InputError(
            f"The {score.shape[1]} score columns of {quote(model.name)} fit the truth better as classes that "
            f"count from 1 than from 0. Give the class of each column, in order, with {flag('classes')}."
        )


def _check_listed(listed: list[str], model: Outputs, true_classes: list[str]) -> None:
    """Stops unless `--classes` names one class for each column, and every true class."""
    if len(listed) != len(model.scores) or len(set(map(label_key, listed))) != len(listed):
        raise InputError(
            f"{flag('classes')} names {listing(listed)}, but {quote(model.name)} has {len(model.scores)} "
            "columns. Name a different class for each column."
        )
    if lacking := _lacking(listed, true_classes):
        raise InputError(
            f"The truth holds {listing(lacking)}, which {flag('classes')} does not name. Give a score "
            f"column for each class, or leave those rows out with {flag('drop_truth')}."
        )


def _lacking(labels: list[str], true_classes: list[str]) -> list[str]:
    """Returns the true classes that none of the labels matches."""
    matched = set(find_labels(labels, true_classes))
    return [name for code, name in enumerate(true_classes) if code not in matched]


def _by_name(headers: list[str], true_classes: list[str]) -> list[str] | None:
    """Returns the names without what they share, such as `p_`, if each true class is then among them."""
    keys = [name_key(header) for header in headers]
    prefix, suffix = commonprefix(keys), commonprefix([key[::-1] for key in keys])  # noqa: RUF071 (not paths)
    cuts = [(start, end) for start in range(len(prefix) + 1) for end in range(len(suffix) + 1)]
    # The shortest cut is tried first, since the classes themselves may share a beginning or an end.
    for start, end in sorted(cuts, key=sum):
        cores = [key[start : len(key) - end] for key in keys]
        if all(cores) and len(set(map(label_key, cores))) == len(cores) and not _lacking(cores, true_classes):
            return [spell(core) for core in cores]
    return None


def predictions_of(
    model: Outputs,
    classes: list[str],
    pred: Array | None,
    truth: Array,
    target: Target,
    kind: ScoreType | None,
) -> Predictions:
    """Returns a model's scores in the order of the target's classes, with its labels.

    `classes` are those of the score columns, and `pred` is the model's own labels as codes. Without those,
    the label is the likeliest class, or for two classes a cut of the score.
    """
    n_classes = len(target.classes)
    if not model.scores:
        return Predictions(target.task.name, truth, pred, n_classes=n_classes)

    score, is_probability, threshold = as_scores(model, pred, kind, target.threshold)
    margins = _logits_of(model, classes, target) if kind == "logit" and target.needs_margins else None
    if classes:
        if is_probability:
            _check_sums(score, model)
        score = _in_order_of_target(score, classes, target, is_probability)
    if target.task.has_positive_class:
        is_pair_of_margins = bool(classes) and not is_probability
        score = score[:, 1] - score[:, 0] if is_pair_of_margins else np.ascontiguousarray(score[:, -1])

    cut = None
    if pred is not None:
        refuse_contradiction(model, score, pred, is_probability, kind)
    elif not target.task.has_positive_class:
        pred = score.argmax(axis=1)
    else:
        cut = _threshold(model, threshold, is_probability)
        # One byte a row, since there may be 200 models.
        pred = None if cut is None else (score >= cut).view(np.int8)
    predictions = Predictions(target.task.name, truth, pred, score, n_classes, is_probability, cut)
    return with_margins(predictions, margins)


def _in_order_of_target(score: Floats, classes: list[str], target: Target, is_probability: bool) -> Floats:
    """Returns a column for each of the target's classes. One that the model lacks gets the lowest score."""
    places = find_labels(classes, target.classes)
    if places == list(range(len(target.classes))):
        return score
    ordered = np.full((len(score), len(target.classes)), 0.0 if is_probability else score.min() - 1)
    ordered[:, places] = score
    return ordered


def _logits_of(model: Outputs, classes: list[str], target: Target) -> Floats:
    """Returns the columns as they were given, in the shape of a model's decision_function."""
    given = np.column_stack([column.numbers() for column in model.scores])
    if not classes:
        return given[:, 0]
    ordered = np.full((len(given), len(target.classes)), given.min() - 1)
    ordered[:, find_labels(classes, target.classes)] = given
    return ordered[:, 1] - ordered[:, 0] if target.task.has_positive_class else ordered


def _threshold(model: Outputs, given: float | None, is_probability: bool) -> float | None:
    """Returns the user's threshold, or else 0.5 for probabilities and None for a ranking."""
    if given is None:
        return 0.5 if is_probability else None
    if is_probability and not 0 <= given <= 1:
        raise InputError(
            f"{flag('threshold')} is {given:g}, but the scores of {quote(model.name)} lie between 0 and 1. "
            "Give a threshold on their scale."
        )
    return given


def _check_sums(probabilities: Floats, model: Outputs) -> None:
    """Stops unless each row sums to one. A column may be off by half of its last printed digit."""
    sums = probabilities.sum(axis=1)
    sample = probabilities[: min(1000, 100_000 // probabilities.shape[1])]
    # The decimals that were printed are the fewest, from 2 to 7, at which rounding changes nothing.
    digits = next((d for d in range(2, 7) if np.allclose(sample, sample.round(d), rtol=0, atol=1e-7)), 7)
    rounding = min(probabilities.shape[1] * 0.5 * 10.0**-digits, 0.1)
    is_off = np.abs(sums - 1) > max(rounding + FLOAT_NOISE, HALF_PRECISION)
    if is_off.any():
        row = int(is_off.argmax())
        names = listing(column.name for column in model.scores)
        raise InputError(
            f"The probabilities {names} sum to {sums[row]:.4g}, not 1, in {model.scores[0].place(row)} "
            f"({is_off.sum():,} such rows in all). Give a column for every class, or divide each row by its "
            f"sum. For several models, repeat {flag('score')}."
        )

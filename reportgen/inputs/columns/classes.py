"""The classes of a task, gathered from the truth and the models, and checked against each other."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from reportgen.errors import InputError, flag
from reportgen.inputs.columns.given import Outputs
from reportgen.inputs.columns.labels import Labels, as_typed, in_natural_order, too_many_classes
from reportgen.inputs.columns.markers import marker_among_classes
from reportgen.inputs.columns.positive import NEGATIVE_AND_POSITIVE, positive_class
from reportgen.inputs.columns.task import Hints
from reportgen.inputs.dataset import Target
from reportgen.inputs.limits import MAX_CLASSES
from reportgen.inputs.names import find_labels, label_key, listing, number_in, quote, spell
from reportgen.inputs.numbers import GAP_WORDS
from reportgen.result.data import NO_CLASS
from reportgen.tasks import BINARY, MULTICLASS
from reportgen.wording import _

_FEW = 5
_LEAST_PADDING = 99
"""Predictions are often padded with -100 as the truth is, whereas a model that predicts -1 means it."""


def refuse_marker_as_class(
    truth: Labels, predicted: Sequence[Labels], models: Sequence[Outputs], hints: Hints
) -> None:
    """Stops at a truth such as -100 among the classes 0 to 9, unless the user or a model knows that class."""
    numbers = [number_in(name) for name in truth.names]
    if None in numbers or (marker := marker_among_classes(np.array(numbers))) is None:
        return
    known = [*hints.listed_classes, *hints.known_classes]
    if abs(marker) < _LEAST_PADDING:
        known += [name for labels in predicted for name in labels.names]
    has_own_column = any(model.is_named and len(model.scores) >= len(numbers) for model in models)
    if has_own_column or marker in map(number_in, known):
        return
    name = truth.names[numbers.index(marker)]
    raise truth.column.fault(
        truth.first_row(name),
        "stands apart from the other classes, and looks like a marker for rows to ignore",
        f"Leave those rows out with {flag('drop_truth', name)}. If it is a class, list all classes with "
        f"{flag('classes')}.",
    )


def checked_classes(
    truth: Labels, predicted: Sequence[Labels], scored: Sequence[str], models: Sequence[Outputs], hints: Hints
) -> list[str]:
    """Returns the true classes, then those that have scores or that a fitted model knows.

    `scored` holds the classes that have a column of scores. Labels in another coding stop the audit.
    """
    single = _with_single_score(models)
    is_binary = hints.task is BINARY or single is not None
    if is_binary and len(truth.names) > 2:
        raise _third_outcome(truth, single)
    if not hints.task:
        _refuse_odd_truth(truth, [*scored, *(name for labels in predicted for name in labels.names)])
    names = _with(truth.names, scored)
    if hints.known_classes:
        codes = find_labels(hints.known_classes, truth.names)
        # Fitted models code their classes otherwise if one of them is never true, and too few match.
        is_other_coding = min(codes) < 0 and len(set(codes) - {-1}) < min(2, len(truth.names))
        names = names if is_other_coding else _with(names, hints.known_classes)
    for labels in predicted:
        _check_predicted(labels, truth, names, is_binary, hints)
    return names


def make_target(
    truth: Labels, predicted: Sequence[Labels], known: list[str], models: Sequence[Outputs], hints: Hints
) -> tuple[Target, list[str]]:
    """Returns the target and notes for the reader. `known` comes from `checked_classes`."""
    single = _with_single_score(models)
    is_binary = hints.task is BINARY or single is not None
    names = known
    for labels in predicted:
        names = _with(names, labels.names)
    if len(names) > MAX_CLASSES:
        raise too_many_classes(truth.column, len(names))
    if len(truth.names) < 2:
        names = _with_second_class(names, truth, hints)

    notes, column = [], truth.column.name
    if never_true := [name for name in names[len(truth.names) :] if name != NO_CLASS]:
        notes.append(
            _(
                "The models know classes that are never true in these rows: {items}.",
                items=listing(never_true),
            )
        )
    if words := [name for name in truth.names if name in GAP_WORDS]:
        notes.append(
            _(
                "{items} in {column} was read as a class, not as a missing value.",
                items=listing(words),
                column=quote(column),
            )
        )
    names = in_natural_order(names)
    if len(names) > 2 or (hints.task is MULTICLASS and not single):
        _refuse_binary_options(names, is_binary, hints)
        typed_labels, listed = _own_labels(names, truth, hints), tuple(hints.listed_classes)
        return Target(column, MULTICLASS, tuple(names), typed_labels, listed_classes=listed), notes
    positive, remarks = positive_class(names, models, hints)
    names = [names[1 - positive], names[positive]]
    target = Target(column, BINARY, tuple(names), _own_labels(names, truth, hints), hints.threshold)
    return target, notes + remarks


def _with_single_score(models: Sequence[Outputs]) -> Outputs | None:
    """Returns the first model with only one column of scores, which makes the task binary, or None."""
    return next((model for model in models if len(model.scores) == 1), None)


def _with(names: list[str], labels: Sequence[Any]) -> list[str]:
    """Returns the names, and after them each of the labels that is none of them."""
    codes = find_labels(labels, names)
    new = {label_key(label): spell(label) for label, code in zip(labels, codes, strict=True) if code < 0}
    return [*names, *new.values()]


def _own_labels(names: list[str], truth: Labels, hints: Hints) -> tuple[Any, ...]:
    """Returns the classes as values of the user's own type, on which a recipe is fitted.

    scikit-learn refuses fractions and mixed types as labels, so those are fitted as text.
    """
    true_values = truth.own_values()
    is_whole = all(not isinstance(value, float) or value.is_integer() for value in true_values.values())
    if hints.from_text or not is_whole or len({type(value) for value in true_values.values()}) > 1:
        return tuple(as_typed(names))
    fallbacks = names if isinstance(next(iter(true_values.values())), str) else as_typed(names)
    return tuple(true_values.get(name, fallback) for name, fallback in zip(names, fallbacks, strict=True))


def _third_outcome(truth: Labels, single: Outputs | None) -> InputError:
    """Returns the error for a truth with over two classes where only two can be audited."""
    column, extra = truth.column, truth.names[2:]
    if len(extra) > _FEW:
        problem = f"it has {len(truth.names):,} different values"
        fix = f"Check the column's name. For a quantity use {flag('pred')}"
    else:
        seen = [
            f"{quote(name)} ({truth.count(name):,} of them, first in {column.place(truth.first_row(name))})"
            for name in extra
        ]
        problem = (
            f"beside {quote(truth.names[0])} and {quote(truth.names[1])} it has a third, {', '.join(seen)}"
        )
        words = [name if name.replace(".", "").isalnum() else quote(name) for name in extra]
        fix = "Leave those rows out with " + " ".join(flag("drop_truth", word) for word in words)
    needs = f"the single score {quote(single.name)}" if single else "a binary task"
    return InputError(
        f"Column {quote(column.name)} must have two outcomes for {needs}, but {problem}. {fix}, or give one "
        f"probability for each class: {flag('score', 'COL')},COL,COL."
    )


def _refuse_odd_truth(truth: Labels, predicted: list[str]) -> None:
    """Stops if true labels that no model knows look like ids, gaps, or slips among numbers."""
    known_to_models = {truth.names[code] for code in find_labels(predicted, truth.names) if code >= 0}
    unknown = set(truth.names) - known_to_models
    if len(unknown) > max(20, 0.9 * len(truth.codes)):
        raise InputError(
            f"Nearly every row of {quote(truth.column.name)} has a value of its own, so it looks like an id "
            "or a continuous column, not labels. Check the column's name; a quantity must be plain numbers."
        )
    if set(map(label_key, truth.names)) == {"yes", "no", "none"} and "none" in map(label_key, unknown):
        raise InputError(
            f"Column {quote(truth.column.name)} holds None beside yes and no, and no model predicts it. If "
            f"it is a missing value, give {flag('drop_truth', 'None')}; if it is an answer, set "
            f"{flag('task', 'multiclass')}."
        )
    words = [name for name in truth.names if number_in(name) is None]
    is_mostly_numbers = len(truth.names) - len(words) >= max(2, len(words))
    if not is_mostly_numbers:
        return
    for word in words:
        if word in unknown and (predicted or truth.count(word) < _FEW):
            fix = f"Correct it or leave the cell empty; if it is a class, set {flag('task', 'multiclass')}."
            raise truth.column.fault(truth.first_row(word), "is text among numbers", fix)


def _check_predicted(labels: Labels, truth: Labels, known: list[str], is_binary: bool, hints: Hints) -> None:
    """Stops if predicted labels are in another coding than the truth.

    A label that is never true may also be a class, which is allowed where there are more than two.
    """
    codes = find_labels(labels.names, known)
    unknown = [name for name, code in zip(labels.names, codes, strict=True) if code < 0]
    if not unknown or len(known) == 1:
        return
    may_be_class = not is_binary and len(unknown) < len(codes)
    if may_be_class and (hints.task is MULTICLASS or not _is_other_coding(labels.names, codes, known)):
        return
    fix = "Write both columns in the same labels"
    if may_be_class:
        fix += f"; if it is a class that is never true, set {flag('task', 'multiclass')}"
    elif number_in(unknown[0]) is not None:
        fix += f", or give probabilities with {flag('score')}"
    problem = f"is not a class of {quote(truth.column.name)}, which has {listing(in_natural_order(known))}"
    raise labels.column.fault(labels.first_row(unknown[0]), problem, fix + ".")


def _is_other_coding(predicted: list[str], codes: list[int], known: list[str]) -> bool:
    """Returns whether labels are coded otherwise, as 0 and 1 for 1 and 2, or words for numbers."""
    if len(known) == 2 and len(set(codes) - {-1}) < 2:
        return True
    true, given = ({number_in(name) for name in names} for names in (known, predicted))
    if None in true:
        return False
    numbers = {number for number in given if number is not None}
    has_words_or_fractions = None in given or any(number % 1 for number in numbers - true)
    is_off_by_one = any({number + step for number in numbers} == true for step in (-1, 1))
    return has_words_or_fractions or is_off_by_one


def _with_second_class(names: list[str], truth: Labels, hints: Hints) -> list[str]:
    """Returns two classes for a truth that holds only one, or stops if an audit needs both."""
    if hints.needs_two_classes:
        raise InputError(
            f"Column {quote(truth.column.name)} has only one class, {quote(names[0])}, in the rows that can "
            "be audited. An audit needs at least two: check the column's name, and any filter on the rows."
        )
    if len(names) == 1 and hints.positive is not None:
        names = _with(names, [hints.positive])
    pairs = [pair for pair in NEGATIVE_AND_POSITIVE if label_key(names[0]) in map(label_key, pair)]
    return names if len(names) > 1 else _with(names, pairs[0] if pairs else [f"not {names[0]}"])


def _refuse_binary_options(names: list[str], is_binary: bool, hints: Hints) -> None:
    """Stops at options that need two classes, when there are more."""
    problem = f"the task is multiclass, with {listing(names)}"
    if is_binary:
        raise InputError(
            f"A single score and {flag('task', 'binary')} need two classes, but {problem}. Audit these apart."
        )
    for option in ("positive", "threshold"):
        if getattr(hints, option) is not None:
            raise InputError(
                f"{flag(option)} is for a binary task, but {problem}. Leave it out, or leave classes out "
                f"with {flag('drop_truth')}."
            )

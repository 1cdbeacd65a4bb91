"""The classes of a task, their order, and which of two is the positive one."""

import re
from collections.abc import Sequence
from typing import Any

from reportgen.errors import InputError
from reportgen.inputs.dataset import Target
from reportgen.inputs.given import Outputs
from reportgen.inputs.labels import Labels, as_typed, in_natural_order, too_many_classes
from reportgen.inputs.limits import MAX_CLASSES
from reportgen.inputs.names import find_labels, label_key, listing, number_in, quote, spell, suggestion
from reportgen.inputs.numbers import GAP_WORDS
from reportgen.inputs.task import Hints

_NEGATIVE_AND_POSITIVE = (
    ("0", "1"),
    ("-1", "1"),
    ("False", "True"),
    ("no", "yes"),
    ("n", "y"),
    ("negative", "positive"),
    ("neg", "pos"),
)
_SCORE_WORD = r"(p|pr|prob|proba|probability|pred|score)"
_NAMED_AFTER = re.compile(rf"\.?{_SCORE_WORD}[ ._:(\[]+(?P<last>.+?)[)\]]?|(?P<first>.+?)[ ._]{_SCORE_WORD}")


def make_target(
    truth: Labels, predicted: Sequence[Labels], scored: Sequence[str], models: Sequence[Outputs], hints: Hints
) -> tuple[Target, list[str]]:
    """`scored` holds the classes that have a column of probabilities. Also gives notes for the reader."""
    single = next((model for model in models if len(model.scores) == 1), None)
    is_binary = hints.task == "binary" or single is not None
    if is_binary and len(truth.names) > 2:
        raise _third_outcome(truth, single)
    if not hints.task:
        _refuse_stray_text(truth, [*scored, *(name for labels in predicted for name in labels.names)])

    names = list(truth.names)
    _add(names, scored)
    if hints.known_classes and max(find_labels(hints.known_classes, names)) >= 0:
        _add(names, hints.known_classes)
    vouched_for = list(names)
    for labels in predicted:
        _check_predicted(labels, truth, vouched_for, is_binary, hints)
        _add(names, labels.names)
    if len(truth.names) == 1:
        names = _with_second_class(names, truth, hints)
    if len(names) > MAX_CLASSES:
        raise too_many_classes(truth.column, len(names))

    notes = []
    if never_true := names[len(truth.names) :]:
        notes.append(f"These classes are predicted but never true: {listing(never_true)}.")
    if words := [name for name in truth.names if name in GAP_WORDS]:
        notes.append(
            f"{listing(words)} in {quote(truth.column.name)} was read as a class, not as a missing value."
        )
    names = in_natural_order(names)
    if len(names) == 2 and (hints.task != "multiclass" or single):
        positive = _positive(names, models, hints, notes)
        names = [names[1 - positive], names[positive]]
        return Target(
            truth.column.name, "binary", tuple(names), _labels(names, truth, hints), hints.threshold
        ), notes
    _refuse_binary_options(names, is_binary, hints)
    return Target(truth.column.name, "multiclass", tuple(names), _labels(names, truth, hints)), notes


def _add(names: list[str], labels: Sequence[Any]) -> None:
    names += [
        spell(label) for label, code in zip(labels, find_labels(labels, names), strict=True) if code < 0
    ]


def _labels(names: list[str], truth: Labels, hints: Hints) -> tuple[Any, ...]:
    own = truth.own_values()
    is_whole = all(not isinstance(value, float) or value.is_integer() for value in own.values())
    if hints.from_text or not is_whole or len({type(value) for value in own.values()}) > 1:
        return tuple(as_typed(names))
    others = names if isinstance(next(iter(own.values())), str) else as_typed(names)
    return tuple(own.get(name, other) for name, other in zip(names, others, strict=True))


def _third_outcome(truth: Labels, single: Outputs | None) -> InputError:
    column, extra = truth.column, truth.names[2:]
    needs = f"the single score {quote(single.name)}" if single else "a binary task"
    if len(extra) > 8:
        found = f"it has {len(truth.names):,} different values"
        fix = "Check the column's name. For a quantity use --pred"
    else:
        seen = [
            f"{quote(name)} ({truth.count(name):,} rows, the first in {column.place(truth.first_row(name))})"
            for name in extra
        ]
        found = f"beside {listing(truth.names[:2])} it has {', '.join(seen)}"
        flags = " ".join(
            f"--drop-truth {name if name.replace('.', '').isalnum() else quote(name)}" for name in extra
        )
        fix = f"Leave those rows out with {flags}"
    return InputError(
        f"Column {quote(column.name)} must have two outcomes for {needs}, but {found}. "
        f"{fix}, or give one probability for each class: --score COL,COL,COL."
    )


def _refuse_stray_text(truth: Labels, predicted: list[str]) -> None:
    """A word among numbers that no model knows is a slip, not a class."""
    words = [name for name in truth.names if number_in(name) is None]
    if predicted and len(truth.names) - len(words) >= max(2, len(words)):
        for word, code in zip(words, find_labels(words, list(set(predicted))), strict=True):
            if code < 0:
                fix = "Correct it or leave the cell empty; if it is a class, set --task multiclass."
                raise truth.column.fault(truth.first_row(word), "is text among numbers", fix)


def _check_predicted(labels: Labels, truth: Labels, known: list[str], is_binary: bool, hints: Hints) -> None:
    """A predicted label may be a class that is never true, but more often it is another coding."""
    codes = find_labels(labels.names, known)
    unknown = [name for name, code in zip(labels.names, codes, strict=True) if code < 0]
    if not unknown or len(known) == 1:
        return
    numbers = [{number_in(name) for name in names} for names in (known, labels.names)]
    is_stray = None not in numbers[0] and any(number_in(name) is None for name in unknown)
    is_shifted = None not in numbers[0] | numbers[1] and any(
        {(number or 0) + step for number in numbers[1]} == numbers[0] for step in (-1, 1)
    )
    is_suspect = is_stray or is_shifted or (len(known) == 2 and len(set(codes) - {-1}) < 2)
    if is_binary or len(unknown) == len(codes) or (is_suspect and hints.task != "multiclass"):
        fix = "Write both columns in the same labels"
        if not is_binary and len(unknown) < len(codes):
            fix += "; if it is a class that is never true, set --task multiclass"
        elif None not in numbers[1]:
            fix += "; give probabilities with --score"
        problem = f"is not among the classes of {quote(truth.column.name)}, which are {listing(in_natural_order(known))}"
        raise labels.column.fault(labels.first_row(unknown[0]), problem, fix + ".")


def _with_second_class(names: list[str], truth: Labels, hints: Hints) -> list[str]:
    if not hints.needs_two_classes:
        if hints.positive is not None:
            _add(names, [hints.positive])
        pair = next(
            (pair for pair in _NEGATIVE_AND_POSITIVE if label_key(names[0]) in map(label_key, pair)), ()
        )
        _add(names, () if len(names) > 1 else pair or [f"not {names[0]}"])
        return names
    raise InputError(
        f"Column {quote(truth.column.name)} has only one class, {quote(names[0])}, in the rows that can be audited. "
        "An audit needs rows of at least two classes: check the column's name and any filter on the rows."
    )


def _refuse_binary_options(names: list[str], is_binary: bool, hints: Hints) -> None:
    has = f"there are {len(names)} classes ({listing(names)})"
    if is_binary:
        raise InputError(
            f"A single score or --task binary needs two classes, but with the models' own {has}. Drop the one or the other."
        )
    for option in ("positive", "threshold"):
        if getattr(hints, option) is not None:
            raise InputError(
                f"--{option} is for two classes, but {has}. Leave it out, or leave classes out with --drop-truth."
            )


def _positive(names: list[str], models: Sequence[Outputs], hints: Hints, notes: list[str]) -> int:
    singles = [model.scores[0].name for model in models if len(model.scores) == 1 and model.scores_are_named]
    named = {code: column for column in singles if (code := _class_named_by(column, names)) >= 0}
    if hints.positive is not None:
        (positive,) = find_labels([hints.positive], names)
        if positive < 0:
            hint = suggestion(hints.positive, names, "classes")
            raise InputError(f"--positive {quote(hints.positive)} is not a class of the truth. {hint}")
        if list(named) == [1 - positive]:
            notes.append(
                f"The score {quote(named[1 - positive])} is named after the class {quote(names[1 - positive])}, "
                f"but was read as a score for {quote(names[positive])}, as asked."
            )
        return positive

    keys = [label_key(name) for name in names]
    pairs = [[label_key(name) for name in pair] for pair in _NEGATIVE_AND_POSITIVE]
    usual = next((keys.index(pair[1]) for pair in pairs if set(pair) == set(keys)), None)
    is_numbered = any(number_in(name) is not None for name in names)
    if len(named) == 1 and not is_numbered:
        return next(iter(named))
    # With numbers for classes, p_0 may be the probability of class 0, or just the first of several models.
    if usual is not None and (len(singles) > 1 or 1 - usual not in named):
        return usual
    if usual is None and len(named) == len(singles) == 1:
        return next(iter(named))
    if not hints.needs_positive:
        return 1
    raise InputError(
        f"It is not clear whether {quote(names[0])} or {quote(names[1])} is the positive class: "
        "the one that a high score stands for, and that precision and recall are about. Name it with --positive."
    )


def _class_named_by(column: str, names: list[str]) -> int:
    affixed = _NAMED_AFTER.fullmatch(column.casefold())
    readings = [column, *([affixed["last"] or affixed["first"]] if affixed else [])]
    return next((code for code in find_labels(readings, names) if code >= 0), -1)

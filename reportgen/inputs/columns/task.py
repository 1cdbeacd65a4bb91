"""Whether the truth holds classes or quantities. It is inferred only where one reading makes sense."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from reportgen.errors import InputError, flag
from reportgen.inputs.column import Column
from reportgen.inputs.columns.class_names import ClassNames
from reportgen.inputs.columns.given import Outputs
from reportgen.inputs.limits import MAX_CLASSES
from reportgen.inputs.names import quote, spell
from reportgen.settings import ScoreType
from reportgen.stats.arrays import Floats
from reportgen.tasks import MULTICLASS, RATES, REGRESSION
from reportgen.tasks.base import Task
from reportgen.wording import _

Kind = Literal["classes", "numbers"]

_FEW_VALUES = 20
_MOST_GRADES = 10
_SAMPLE = 5000
_MOST_VALUES_PER_TRUE_VALUE = 1.5
"""Predicted classes add few values to those of the truth. Predicted quantities add many."""
_MOST_NUMBERS_PER_CLASS = 1.2
"""Classes that are numbered from 0 or 1 skip few numbers."""
_NEAR_MISS = 0.8
"""Misses are near if they average under this share of the misses of shuffled predictions."""
_MOST_MISSES_OF_CLASSES = 0.9
"""Predictions that miss in a greater share of the rows are seldom exact, as those of quantities are."""
_SHUFFLES = 5
"""Each row is paired with this many predictions at random, to steady the size of a miss by chance."""


@dataclass(frozen=True)
class Hints:
    """What the user has said about the target, outright or through the models and metrics."""

    task: Task | None = None
    positive: Any = None
    classes: Any = None
    class_names: ClassNames = field(default_factory=ClassNames)
    threshold: float | None = None
    drop_truth: Sequence[Any] = ()
    implied: Kind | None = None
    """What the models or the named metrics take the truth to be."""
    known_classes: Sequence[Any] = ()
    """The classes of the fitted models."""
    from_text: bool = False
    """Whether the truth came from a text file, whose labels have no type of their own."""
    score_type: ScoreType | None = None
    letter_case: Literal["keep", "ignore"] | None = None
    names_lacking: bool = False
    """Whether the reason for leaving rows out names the models that lack them."""
    form: Any = None
    """The labels or the levels; for item scores, whether lower is better."""
    needs_positive: bool = True
    needs_two_classes: bool = True
    needs_margins: bool = False
    has_estimators: bool = False
    """There are fitted models or recipes, whose scores come later than those in columns."""

    @property
    def listed_classes(self) -> list[str]:
        """The labels in `classes`, which may be a list or one text with commas."""
        given = self.classes
        if given is None:
            return []
        items = [given] if isinstance(given, str) or not np.iterable(given) else list(given)
        return [spell(name) for name in (str(items[0]).split(",") if len(items) == 1 else items)]


def kind_of_truth(truth: Column, models: Sequence[Outputs], hints: Hints) -> tuple[Kind, list[str]]:
    """Returns whether the truth holds classes or numbers, and notes for the reader."""
    scored = next((model for model in models if model.scores), None)
    if hints.task in (REGRESSION, RATES) or (
        hints.task is None and hints.implied == "numbers" and not scored
    ):
        _refuse_class_options(scored, hints)
        return "numbers", []
    has_class_options = any(option is not None for option in (hints.positive, hints.classes, hints.threshold))
    has_class_options |= hints.class_names.is_given
    preds = [model.pred for model in models if model.pred is not None]
    gives_scores = scored or (hints.score_type and hints.has_estimators)
    if hints.task or hints.implied or gives_scores or has_class_options:
        # Codes such as 250.01 are classes if the user says so, and if they repeat.
        if hints.task is not MULTICLASS or len(_distinct(truth)) > len(truth) / 4:
            _refuse_continuous(
                truth, f"for a quantity use {flag('pred')} or a regressor, with {flag('task', 'regression')}"
            )
        if not _is_continuous(truth):
            for pred in preds:
                _refuse_continuous(pred, f"give probabilities with {flag('score')}")
        return "classes", []
    return _kind_by_values(truth, preds)


def _kind_by_values(truth: Column, preds: list[Column]) -> tuple[Kind, list[str]]:
    """Returns the kind and notes where nothing but the values can say."""
    if _is_continuous(truth):
        return "numbers", []
    if _mostly_numbers(truth):
        return _kind_of_numbers(truth, preds)
    for pred in filter(_is_continuous, preds):
        if truth.text.nunique() > _FEW_VALUES:  # amounts in a spelling that is then refused
            return "numbers", []
        _refuse_continuous(pred, f"give probabilities with {flag('score')}")
    return "classes", []


def _refuse_class_options(scored: Outputs | None, hints: Hints) -> None:
    """Stops at scores or at options about classes, when the task is regression."""
    if scored:
        raise InputError(
            f"{flag('score')} is for classes. Give the numbers of {quote(scored.name)} with {flag('pred')}."
        )
    for name in ("positive", "classes", "threshold"):
        if getattr(hints, name) is not None:
            raise InputError(f"{flag(name)} is for classes, but the task is regression. Leave it out.")


def _is_continuous(column: Column) -> bool:
    """Returns whether a sample of the column has many different values, most with fractions."""
    if column.values.dtype.kind in "biu":
        return False
    values = _distinct(column.take(np.arange(0, len(column), 1 + len(column) // _SAMPLE)))
    return bool(len(values) > _FEW_VALUES and _is_fractional(values).mean() > 0.5)


def _refuse_continuous(column: Column, fix: str) -> None:
    """Stops if a column that should hold labels looks like a measurement."""
    if _is_continuous(column):
        raise InputError(
            f"Column {quote(column.name)} looks continuous, not like labels: it has many "
            f"different values, with fractions. Check the column's name, or {fix}."
        )


def _kind_of_numbers(truth: Column, preds: list[Column]) -> tuple[Kind, list[str]]:
    """Returns the kind and notes for a truth of numbers. Fractions on either side mean quantities."""
    values = _distinct(truth)
    predicted = [_distinct(pred) for pred in preds]
    if _is_fractional(values).any():
        return "numbers", []
    for pred, distinct in zip(preds, predicted, strict=True):
        if _is_fractional(distinct).any():
            if len(values) <= 2:
                raise InputError(
                    f"Column {quote(truth.name)} has two values, but {quote(pred.name)} holds fractions. "
                    f"Give a probability or a ranking with {flag('score')}; for a quantity, set "
                    f"{flag('task', 'regression')}; for a rate, give {flag('exposure')}."
                )
            return "numbers", []

    return _kind_of_whole_numbers(truth, preds, len(values), np.unique(np.concatenate([values, *predicted])))


def _kind_of_whole_numbers(
    truth: Column, preds: list[Column], count: int, all_values: Floats
) -> tuple[Kind, list[str]]:
    """Returns whether whole numbers are classes or quantities, with a note, or stops if both make sense.

    `count` is the number of different true values, and `all_values` adds the predicted ones, sorted.
    """
    if count <= 2:
        return "classes", []
    misses_are_near = count > 3 and any(_misses_are_near(truth, pred) for pred in preds)
    if misses_are_near and count <= _MOST_GRADES:
        raise InputError(
            f"Column {quote(truth.name)} holds {count} different whole numbers, and wrong predictions lie "
            f"close to them, as for counts or grades. Say which they are: {flag('task', 'regression')} or "
            f"{flag('task', 'multiclass')}."
        )
    predicts_few_others = len(all_values) <= _MOST_VALUES_PER_TRUE_VALUE * count
    repeats_true_values = predicts_few_others and count < len(truth)
    if not misses_are_near and _look_like_classes(truth, preds, all_values, repeats_true_values):
        note = _(
            "The {count:,} different whole numbers in {name} were read as classes. If they are quantities, "
            "say so (--task regression).",
            count=count,
            name=quote(truth.name),
        )
        return "classes", [note]
    if misses_are_near or count > min(MAX_CLASSES, len(truth) / 2) or not predicts_few_others:
        note = _(
            "The {count:,} different whole numbers in {name} were read as quantities. If they are classes, "
            "say so (--task multiclass).",
            count=count,
            name=quote(truth.name),
        )
        return "numbers", [note]
    raise InputError(
        f"Column {quote(truth.name)} holds {count:,} different whole numbers, which could be classes or "
        f"quantities. Say which: {flag('task', 'multiclass')} or {flag('task', 'regression')}."
    )


def _look_like_classes(
    truth: Column, preds: list[Column], all_values: Floats, repeats_true_values: bool
) -> bool:
    """Returns whether the values are a few codes, or many that every model guesses as it would classes."""
    is_numbered = all_values[0] in (0, 1) and all_values[-1] < _MOST_NUMBERS_PER_CLASS * len(all_values)
    if len(all_values) <= _FEW_VALUES and (is_numbered or repeats_true_values):
        return True
    if not preds or len(all_values) > MAX_CLASSES:
        return False
    return all(_guesses_classes(truth, pred, is_numbered) for pred in preds)


def _misses_are_near(truth: Column, pred: Column) -> bool:
    """Returns whether wrong predictions lie far nearer to the truth than they would by chance."""
    true = truth.parsed.values[len(truth) - len(pred) :][: _SAMPLE * 10]  # rows that only train come first
    predicted = pred.parsed.values[: _SAMPLE * 10]
    shuffled = np.random.default_rng(0).permutation(np.tile(predicted, _SHUFFLES))
    errors, errors_by_chance = np.abs(true - predicted), np.abs(np.tile(true, _SHUFFLES) - shuffled)
    misses, by_chance = errors[errors > 0], errors_by_chance[errors_by_chance > 0]
    if len(misses) < _MOST_GRADES or not len(by_chance):
        return False
    standard_error = by_chance.std() / len(misses) ** 0.5
    is_far_nearer = misses.mean() < _NEAR_MISS * by_chance.mean()
    is_beyond_luck = misses.mean() < by_chance.mean() - 3 * standard_error
    return bool(is_far_nearer and is_beyond_luck)


def _guesses_classes(truth: Column, pred: Column, is_numbered: bool) -> bool:
    """Returns whether predictions are often exact and otherwise lie anywhere, as for classes."""
    true = truth.parsed.values[len(truth) - len(pred) :]
    errors = np.abs(true - pred.parsed.values)
    misses = errors[errors > 0]
    if not len(misses):
        return is_numbered
    values_hit = len(pd.unique(true[errors == 0]))
    is_often_exact = values_hit > _FEW_VALUES / 2 and len(misses) < _MOST_MISSES_OF_CLASSES * len(errors)
    misses_are_far = np.median(misses) > 0.5 * np.nanstd(true)
    return bool((is_numbered or is_often_exact) and misses_are_far)


def _mostly_numbers(column: Column) -> bool:
    """Returns whether the column holds numbers, but for a few slips."""
    slips = np.count_nonzero(column.parsed.is_bad)
    return bool(slips <= 1 + len(column) / 10 and np.isfinite(column.parsed.values).any())


def _distinct(column: Column) -> Floats:
    """Returns the different finite numbers in the column."""
    if isinstance(column.values.dtype, pd.StringDtype):  # labels repeat, so parse each only once
        column = replace(column, values=pd.Series(column.values.unique()), times=None)
    values = pd.unique(column.parsed.values)
    return np.asarray(values[np.isfinite(values)])


def _is_fractional(values: Floats) -> Any:
    return values != np.round(values)

"""Whether the truth holds classes or quantities. It is inferred only where one reading makes sense."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from reportgen.errors import InputError, flag
from reportgen.inputs.column import Column
from reportgen.inputs.columns.given import Outputs
from reportgen.inputs.limits import MAX_CLASSES
from reportgen.inputs.names import quote, spell
from reportgen.settings import ScoreType
from reportgen.stats.arrays import Floats
from reportgen.tasks import MULTICLASS, REGRESSION
from reportgen.tasks.base import Task
from reportgen.wording import _

Kind = Literal["classes", "numbers"]

_FEW_VALUES = 20
_MOST_GRADES = 10
_SAMPLE = 5000


@dataclass(frozen=True)
class Hints:
    """What the user has said about the target, outright or through the models and metrics."""

    task: Task | None = None
    positive: Any = None
    classes: Any = None
    threshold: float | None = None
    drop_truth: Sequence[Any] = ()
    implied: Kind | None = None
    known_classes: Sequence[Any] = ()
    """Those of the fitted models."""
    from_text: bool = False
    score_type: ScoreType | None = None
    letter_case: Literal["keep", "ignore"] | None = None
    names_lacking: bool = False
    """Say which models lack predictions."""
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
    """The kind, and notes for the reader."""
    scored = next((model for model in models if model.scores), None)
    if hints.task is REGRESSION or (hints.task is None and hints.implied == "numbers" and not scored):
        _refuse_class_options(scored, hints)
        return "numbers", []
    has_class_options = any(option is not None for option in (hints.positive, hints.classes, hints.threshold))
    preds = [model.pred for model in models if model.pred is not None]
    gives_scores = scored or (hints.score_type and hints.has_estimators)
    if hints.task or hints.implied or gives_scores or has_class_options:
        # Codes such as 250.01 are classes if the user says so, and if they repeat.
        if hints.task is not MULTICLASS or len(_distinct(truth)) > len(truth) / 4:
            _refuse_continuous(
                truth, f"for a quantity use {flag('pred')} or a regressor, with {flag('task', 'regression')}"
            )
        for pred in () if _is_continuous(truth) else preds:
            _refuse_continuous(pred, f"give probabilities with {flag('score')}")
        return "classes", []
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
    if scored:
        raise InputError(
            f"{flag('score')} is for classes. Give the numbers of {quote(scored.name)} with {flag('pred')}."
        )
    for name in ("positive", "classes", "threshold"):
        if getattr(hints, name) is not None:
            raise InputError(f"{flag(name)} is for classes, but the task is regression. Leave it out.")


def _is_continuous(column: Column) -> bool:
    if column.values.dtype.kind in "biu":
        return False
    values = _distinct(column.take(np.arange(0, len(column), 1 + len(column) // _SAMPLE)))
    return bool(len(values) > _FEW_VALUES and _is_fractional(values).mean() > 0.5)


def _refuse_continuous(column: Column, fix: str) -> None:
    if _is_continuous(column):
        raise InputError(
            f"Column {quote(column.name)} looks continuous, not like labels: it has many "
            f"different values, with fractions. Check the column's name, or {fix}."
        )


def _kind_of_numbers(truth: Column, preds: list[Column]) -> tuple[Kind, list[str]]:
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
                    f"{flag('task', 'regression')}."
                )
            return "numbers", []

    return _kind_of_whole_numbers(truth, preds, len(values), np.unique(np.concatenate([values, *predicted])))


def _kind_of_whole_numbers(
    truth: Column, preds: list[Column], count: int, every: Floats
) -> tuple[Kind, list[str]]:
    """`count` is that of the different true values, and `every` holds those and the predicted ones."""
    classes: tuple[Kind, list[str]] = (
        "classes",
        [
            _(
                "The {count:,} different whole numbers in {name} were read as classes. For quantities, set "
                "--task regression.",
                count=count,
                name=quote(truth.name),
            )
        ],
    )
    if count <= 2:
        return "classes", []
    is_numbered = every[0] in (0, 1) and every[-1] < 1.2 * len(every)
    stays_within = len(every) <= 1.5 * count
    misses_are_near = count > 3 and any(_misses_are_near(truth, pred) for pred in preds)
    if misses_are_near and count <= _MOST_GRADES:
        raise InputError(
            f"Column {quote(truth.name)} holds {count} different whole numbers, and wrong predictions lie "
            f"close to them, as for counts or grades. Say which they are: {flag('task', 'regression')} or "
            f"{flag('task', 'multiclass')}."
        )
    if (
        not misses_are_near
        and len(every) <= _FEW_VALUES
        and (is_numbered or (stays_within and count < len(truth)))
    ):
        return classes
    if (
        preds
        and not misses_are_near
        and len(every) <= MAX_CLASSES
        and all(_guesses_classes(truth, p, is_numbered) for p in preds)
    ):
        return classes
    if misses_are_near or count > min(MAX_CLASSES, len(truth) / 2) or not stays_within:
        return "numbers", [
            _(
                "The {count:,} different whole numbers in {name} were read as quantities. For classes, set "
                "--task multiclass.",
                count=count,
                name=quote(truth.name),
            )
        ]
    raise InputError(
        f"Column {quote(truth.name)} holds {count:,} different whole numbers, which could be classes or "
        f"quantities. Say which: {flag('task', 'multiclass')} or {flag('task', 'regression')}."
    )


def _misses_are_near(truth: Column, pred: Column) -> bool:
    """Far nearer than those between the same values paired at random."""
    true, said = (
        truth.parsed.values[len(truth) - len(pred) :][: _SAMPLE * 10],
        pred.parsed.values[: _SAMPLE * 10],
    )
    shuffled = np.random.default_rng(0).permutation(np.tile(said, 5))
    own, chance = (
        errors[errors > 0] for errors in (np.abs(true - said), np.abs(np.tile(true, 5) - shuffled))
    )
    if len(own) < _MOST_GRADES or not len(chance):
        return False
    return bool(own.mean() < min(0.8 * chance.mean(), chance.mean() - 3 * chance.std() / len(own) ** 0.5))


def _guesses_classes(truth: Column, pred: Column, is_numbered: bool) -> bool:
    """Guesses of a class are often exact, and otherwise lie anywhere; those of a quantity lie near it."""
    true = truth.parsed.values[len(truth) - len(pred) :]
    errors = np.abs(true - pred.parsed.values)
    misses = errors[errors > 0]
    if not len(misses):
        return is_numbered
    is_often_exact = len(pd.unique(true[errors == 0])) > _FEW_VALUES / 2 and len(misses) < 0.9 * len(errors)
    return bool((is_numbered or is_often_exact) and np.median(misses) > 0.5 * np.nanstd(true))


def _mostly_numbers(column: Column) -> bool:
    """A few slips do not make a column of numbers into labels."""
    slips = np.count_nonzero(column.parsed.is_bad)
    return bool(slips <= 1 + len(column) / 10 and np.isfinite(column.parsed.values).any())


def _distinct(column: Column) -> Floats:
    if isinstance(column.values.dtype, pd.StringDtype):  # labels repeat, so parse each only once
        column = replace(column, values=pd.Series(column.values.unique()))
    values = pd.unique(column.parsed.values)
    return np.asarray(values[np.isfinite(values)])


def _is_fractional(values: Floats) -> Any:
    return values != np.round(values)

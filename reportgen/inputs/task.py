"""Whether the truth holds classes or quantities. It is inferred only where one reading makes sense."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from reportgen.errors import InputError
from reportgen.inputs.column import Column
from reportgen.inputs.given import Outputs
from reportgen.inputs.limits import MAX_CLASSES
from reportgen.inputs.names import quote
from reportgen.result.base import Task
from reportgen.stats.arrays import Floats

Kind = Literal["classes", "numbers"]

_FEW_VALUES = 20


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
    needs_positive: bool = True
    needs_two_classes: bool = True


def kind_of_truth(truth: Column, models: Sequence[Outputs], hints: Hints) -> tuple[Kind, list[str]]:
    """The kind, and notes for the reader."""
    scored = next((model for model in models if model.scores), None)
    if hints.task == "regression" or (hints.task is None and hints.implied == "numbers" and not scored):
        _refuse_class_options(scored, hints)
        return "numbers", []
    has_class_options = any(option is not None for option in (hints.positive, hints.classes, hints.threshold))
    if hints.task or hints.implied or scored or has_class_options:
        _refuse_continuous(truth, "for a quantity use --pred or a regressor, with --task regression")
        for model in models:
            if model.pred is not None:
                _refuse_continuous(model.pred, "give probabilities with --score")
        return "classes", []
    if not _mostly_numbers(truth):
        return "classes", []
    return _kind_of_numbers(truth, [model.pred for model in models if model.pred is not None])


def _refuse_class_options(scored: Outputs | None, hints: Hints) -> None:
    if scored:
        raise InputError(f"--score is for classes. Give the numbers of {quote(scored.name)} with --pred.")
    for name in ("positive", "classes", "threshold"):
        if getattr(hints, name) is not None:
            raise InputError(f"--{name} is for classes, but the task is regression. Leave it out.")


def _refuse_continuous(column: Column, fix: str) -> None:
    if column.values.dtype.kind in "biu" or not _mostly_numbers(column):
        return
    values = _distinct(column)
    if len(values) > _FEW_VALUES and _is_fractional(values).mean() > 0.5:
        raise InputError(
            f"Column {quote(column.name)} looks continuous, not like labels: it has {len(values):,} different "
            f"values, with fractions. Check the column's name, or {fix}."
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
                    "Give a probability or a ranking with --score; for a quantity, set --task regression."
                )
            return "numbers", []

    every = np.unique(np.concatenate([values, *predicted]))
    if len(every) <= 2 or len(values) <= 2:
        return "classes", []
    note = (
        f"The {len(values):,} whole numbers in {quote(truth.name)} were read as classes. "
        "If they are quantities, set the task to regression."
    )
    if len(every) <= _FEW_VALUES:
        return "classes", [note]
    if len(values) > min(MAX_CLASSES, len(truth) / 2) or len(every) > 1.5 * len(values):
        return "numbers", []
    is_numbered = every[0] in (0, 1) and every[-1] < 1.2 * len(every)
    if is_numbered and preds and not any(_misses_are_near(truth, pred) for pred in preds):
        return "classes", [note]
    raise InputError(
        f"Column {quote(truth.name)} holds {len(values):,} different whole numbers, which could be classes or "
        "quantities. Say which: --task multiclass or --task regression."
    )


def _misses_are_near(truth: Column, pred: Column) -> bool:
    """Wrong guesses of a quantity lie near it; those of a class number lie anywhere."""
    true, guessed = truth.parsed.values[len(truth) - len(pred) :], pred.parsed.values
    errors = np.abs(true - guessed)
    errors = errors[errors > 0]
    return bool(len(errors) and np.median(errors) < 0.7 * np.nanstd(true))


def _mostly_numbers(column: Column) -> bool:
    return bool(np.count_nonzero(column.parsed.is_bad) <= len(column) / 10 + (len(column) > 2)) and bool(
        np.isfinite(column.parsed.values).any()
    )


def _distinct(column: Column) -> Floats:
    values = pd.unique(column.parsed.values)
    return np.asarray(values[np.isfinite(values)])


def _is_fractional(values: Floats) -> Any:
    return values != np.round(values)

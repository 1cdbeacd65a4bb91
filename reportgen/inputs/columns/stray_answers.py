"""Predicted labels that are no class at all, such as a language model's sentence about one customer."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from reportgen.inputs.columns.labels import Labels
from reportgen.inputs.names import find_labels, number_in, quote
from reportgen.result.base import SMALLEST_GROUP
from reportgen.result.data import NO_CLASS
from reportgen.stats.arrays import Array, Floats, Ints
from reportgen.wording import _


def without_stray_answers(
    predicted: Labels, classes: Sequence[str], times: Floats | None
) -> tuple[Labels, list[str]]:
    """Returns the labels with every rare answer outside `classes` renamed, and a note if there was one.

    Such an answer may quote one row's data, so its text must go no further. It still counts as wrong.
    `times` says how many rows each row stands for.
    """
    rows = np.bincount(predicted.codes, times, len(predicted.names))
    lowest, highest = _plausible_numbers(classes)
    names = [
        name if code >= 0 or count >= SMALLEST_GROUP or _is_between(name, lowest, highest) else NO_CLASS
        for name, code, count in zip(
            predicted.names, find_labels(predicted.names, classes), rows, strict=True
        )
    ]
    if names == predicted.names:
        return predicted, []
    places = {name: place for place, name in enumerate(dict.fromkeys(names))}
    codes = np.array([places[name] for name in names], dtype=predicted.codes.dtype)[predicted.codes]
    note = _(
        "Rare answers in {column} that match no class count as wrong. Their text is withheld, and they are "
        "shown together as {label}.",
        column=quote(predicted.column.name),
        label=quote(NO_CLASS),
    )
    return Labels(predicted.column, codes, list(places)), [note]


def has_only_two_classes(predicted: Labels, classes: Sequence[str]) -> bool:
    """Returns whether there are two classes, and every answer is one of them or a stray one."""
    answers = [name for name in predicted.names if name != NO_CLASS]
    return len(classes) == 2 and all(code >= 0 for code in find_labels(answers, classes))


def with_strays_as_the_wrong_class(
    predicted: Labels, classes: Sequence[str], truth: Array
) -> tuple[Labels, str]:
    """Returns the labels with each stray answer as the one of two classes that is wrong, and a note.

    So a few such answers do not turn a binary task into another. `truth` holds places in `classes`.
    """
    codes = np.array(find_labels(predicted.names, classes))[predicted.codes]
    wrong_class = truth == 0  # 1 where the truth is 0, and 0 where it is 1
    codes, used = pd.factorize(np.where(codes < 0, wrong_class, codes))
    note = _(
        "Rare answers in {column} that match neither class count as the wrong one. Their text is withheld.",
        column=quote(predicted.column.name),
    )
    return Labels(predicted.column, codes, [classes[code] for code in used]), note


def without_stray_labels(
    cells: list[dict[str, bool | None]], rows: Ints, labels: Sequence[str]
) -> list[dict[str, bool | None]]:
    """Returns sets of predicted labels with every rare one outside `labels` renamed.

    Set i fills `rows[i]` rows. Two in one row get two names, since each is a false label.
    """
    counts = Counter[str]()
    for cell, count in zip(cells, rows.tolist(), strict=True):
        counts.update(dict.fromkeys(cell, count))
    rare = [label for label, count in counts.items() if count < SMALLEST_GROUP]
    lowest, highest = _plausible_numbers(labels)
    strays = {
        label
        for label, code in zip(rare, find_labels(rare, labels), strict=True)
        if code < 0 and not _is_between(label, lowest, highest)
    }
    return [
        {label: state for label, state in cell.items() if label not in strays}
        | {NO_CLASS + (f" {i + 1}" if i else ""): True for i in range(len(strays.intersection(cell)))}
        for cell in cells
    ]


def _plausible_numbers(classes: Sequence[str]) -> tuple[float, float]:
    """Returns the range in which a number is just another grade or code. Among words it is empty."""
    numbers = [number for name in classes if (number := number_in(name)) is not None]
    if not numbers:
        return np.inf, -np.inf
    reach = max(max(numbers) - min(numbers), SMALLEST_GROUP)
    return min(numbers) - reach, max(numbers) + reach


def _is_between(name: str, lowest: float, highest: float) -> bool:
    """Returns whether the label spells a number from `lowest` to `highest`."""
    return (number := number_in(name)) is not None and lowest <= number <= highest

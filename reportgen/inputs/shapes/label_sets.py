"""Several labels a row, from indicator columns, lists or text such as `a|b`.

Each cell becomes a JSON object, in which a label is true if the row has it, and null if that is unknown.
"""

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from os.path import commonprefix
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import InputError, flag
from reportgen.inputs.column import Column
from reportgen.inputs.columns.given import Outputs
from reportgen.inputs.columns.labels import rows_with
from reportgen.inputs.limits import MAX_LABELS
from reportgen.inputs.names import find_labels, listing, loose_key, quote
from reportgen.inputs.numbers import TEXT
from reportgen.inputs.shapes.nested import spread_out, unpacked
from reportgen.inputs.shapes.one_hot import indicators, own_names

_SEPARATORS = "|;,"
_NO_LABELS = re.compile(r"\(no .*\)|none|n/?a|null|-", re.IGNORECASE)
_ROWS_LOOKED_AT = 5000
_UNKNOWN = 2
"""Beside the indicators 0 and 1."""
_STATES = {1: True, _UNKNOWN: None}
_SLIPS_IN_ONE_HOT = 0.02


def _lists_of(values: "pd.Series[Any]") -> list[Any] | None:
    """Returns each cell's list of labels, or None if the column does not hold lists."""
    return unpacked(values, are_labels=True)


def with_unknown_cells(truth: Sequence[Column], markers: Sequence[Any]) -> list[Column]:
    """Returns the indicator columns with a gap wherever one holds a value of --drop-truth."""
    columns = list(truth)
    for marker in markers:
        columns = [
            replace(column, values=column.values.mask(rows_with(column, marker))) for column in columns
        ]
    return columns


def refuse_positive(positive: Any) -> None:
    """Stops at any `--positive` but 1, which is what a label's indicator means anyway."""
    if positive is not None and find_labels([positive], ["0", "1"]) != [1]:
        raise InputError(
            f"{flag('positive', positive)} does not apply to several labels a row, where 1 always means "
            "that a row has the label. Leave it out, or audit one label at a time."
        )


def are_label_sets(truth: Sequence[Column], has_several_preds: bool) -> bool:
    """Returns whether the truth gives rows several labels, as against one class, one-hot or not."""
    if len(truth) > 1:
        marks = indicators(truth)
        marks = marks[~np.isnan(marks).all(axis=1)]
        not_one_hot = np.count_nonzero(np.nansum(marks, axis=1) != 1)
        return has_several_preds or bool(not_one_hot > max(1, _SLIPS_IN_ONE_HOT * len(marks)))
    (column,) = truth
    if column.is_typed:
        return False
    top = column.values.iloc[:_ROWS_LOOKED_AT]
    cells = _lists_of(top)
    if cells is None:
        distinct = [cell for cell in top.dropna().unique() if isinstance(cell, str)]
        return _separator_of(distinct) is not None and not column.is_numeric
    lists = [list(cell) for cell in cells if isinstance(cell, list | tuple | np.ndarray)]
    if _are_indicators(lists):
        return any(sum(cell) != 1 for cell in lists)
    return len({len(cell) for cell in lists}) > 1


def _are_indicators(lists: Sequence[Any]) -> bool:
    """Returns whether the lists hold only 0 and 1, and are all of one length above one."""
    if len({len(cell) for cell in lists}) != 1 or len(lists[0]) < 2:
        return False
    return all(value in (0, 1) for cell in lists for value in cell)


def _separator_of(distinct: Sequence[str]) -> str | None:
    """Returns the mark that separates several labels in these cells, or None if each cell is one label.

    A mark is a separator if the same few words recur in varied combinations. The comma in a class such as
    'Sports, Outdoors' is none, since its words always come together.
    """
    for separator in (*_SEPARATORS, " "):
        sets = [_split(cell, separator) for cell in distinct]
        several = [words for words in sets if len(words) > 1]
        alone = {words[0] for words in sets if len(words) == 1}
        # No class has a bar or a semicolon between the names of two others.
        if separator in "|;" and any(len(alone.intersection(words)) > 1 for words in several):
            return separator
        seen = Counter(word for words in sets for word in words)
        mixed = sum(min(seen[word] for word in words) > 1 for words in several)
        is_varied = len({len(words) for words in sets if words}) > 1
        has_few_words = len(seen) * (2 if separator == " " else 1) < len(sets)
        if is_varied and has_few_words and mixed >= max(1, len(several) / 2):
            return separator
    return None


def _split(cell: str, separator: str) -> list[str]:
    """Returns the words between the separators, without outer spaces or empty ones."""
    return [word.strip() for word in cell.split(separator) if word.strip()]


def _lists_in(column: Column, separator: str | None) -> tuple[Any, list[list[str] | None]]:
    """Returns a code for each row, and for each code its labels, or None for a gap."""
    if (cells := _lists_of(column.values)) is not None:
        keys = [None if cell is None else tuple(map(str, cell)) for cell in cells]
        codes, distinct = pd.factorize(pd.Series(keys, dtype=object))
        return codes, [*map(list, distinct), None]
    codes, texts = pd.factorize(column.text.mask(column.gaps(), ""))
    return codes, [[] if _NO_LABELS.fullmatch(text) else _split(text, separator or "\n") for text in texts]


def _as_column(template: Column, codes: Any, lists: Sequence[Sequence[str] | None]) -> Column:
    """Returns a column of sets, given a code for each row and each code's labels."""
    return _of_cells(template, codes, [None if cell is None else dict.fromkeys(cell, True) for cell in lists])


def _of_cells(template: Column, codes: Any, cells: Sequence[Mapping[str, bool | None] | None]) -> Column:
    """Returns a column of JSON objects, given a code for each row and each code's object."""
    texts = ["" if cell is None else json.dumps(cell, sort_keys=True) for cell in cells]
    return replace(template, values=pd.Series(np.array(texts, dtype=object)[codes], dtype=TEXT))


def _from_indicators(columns: Sequence[Column], labels: Sequence[str], *, is_truth: bool) -> Column:
    """Returns a column of sets, from a column of 0 and 1 for each label.

    A truth is a gap only where all its cells are, and a prediction wherever one is.
    """
    marks = np.nan_to_num(indicators(columns), nan=_UNKNOWN).astype(np.uint8)
    # Each row is viewed as one value, so that equal rows are found and converted only once.
    patterns, codes = np.unique(
        np.ascontiguousarray(marks).view(f"V{len(columns)}").ravel(), return_inverse=True
    )
    rows = patterns.view(np.uint8).reshape(-1, len(columns))
    are_gaps = (rows.min(axis=1) if is_truth else rows.max(axis=1)) == _UNKNOWN
    cells = [
        None if is_gap else {labels[at]: _STATES[row[at]] for at in np.flatnonzero(row).tolist()}
        for row, is_gap in zip(rows, are_gaps, strict=True)
    ]
    return _of_cells(columns[0], codes, cells)


def _spread(columns: Sequence[Column]) -> Sequence[Column]:
    """Returns one column of lists of 0 and 1 as indicator columns, and any other columns as they are."""
    top = _lists_of(columns[0].values.iloc[:_ROWS_LOOKED_AT]) if len(columns) == 1 else None
    if not top or not _are_indicators([list(cell) for cell in top if cell is not None]):
        return columns
    spread = spread_out(columns[0])
    return columns if spread is None else spread[0]


def _in_order_of(labels: Sequence[str], columns: Sequence[Column], *, by_position: bool) -> list[Column]:
    """Returns the columns in the order of the labels, by the longest label in each one's name.

    If the names do not say, and `by_position` allows it, the columns are taken as they come.
    """
    keys = [loose_key(label) for label in labels]
    label_of_column = [
        max((key for key in keys if key in loose_key(column.name)), key=len, default="") for column in columns
    ]
    start = len(commonprefix([column.name for column in columns]))  # noqa: RUF071 (not paths)
    for place, column in enumerate(columns):  # a name may be cut short
        stub = loose_key(re.split(r"[ ._-]", column.name[start:])[0])
        fits = [key for key in keys if len(stub) > 2 and key.startswith(stub)]
        label_of_column[place] = label_of_column[place] or (fits[0] if len(fits) == 1 else "")
    if sorted(label_of_column) == sorted(keys) and len(set(keys)) == len(keys):
        return [columns[label_of_column.index(key)] for key in keys]
    is_contradicted = any(
        len(named) > 2 and named != key for named, key in zip(label_of_column, keys, strict=False)
    )
    if by_position and len(columns) == len(labels) and not is_contradicted:
        return list(columns)
    raise InputError(
        f"The columns {listing(column.name for column in columns)} cannot be matched to the labels "
        f"{listing(labels)}. Give one column for each label, and their order with {flag('classes')}."
    )


def as_label_sets(
    truth: Sequence[Column],
    outputs: Sequence[Outputs],
    preds: dict[str, list[Column]],
    classes: Sequence[str],
    empty_rows: int,
    drop_truth: Sequence[Any],
) -> tuple[Column, list[Outputs], tuple[str, ...]]:
    """Returns the truth and the models with their labels as sets, and all the labels in order.

    `outputs` hold the models' scores, and `preds` their columns of labels.
    """
    name = ", ".join(column.name for column in truth)
    truth, separator = _spread(truth), None
    if len(truth) > 1:
        labels = list(classes) if len(classes) == len(truth) else own_names(truth)
        _check_count(labels)
        sets = _from_indicators(truth, labels, is_truth=True)
    else:
        separator = _separator_in_truth(truth[0], empty_rows)
        sets, used = _true_sets_from_lists(truth[0], separator, drop_truth)
        labels = list(classes) or used
        _check_count(labels)

    # Columns can be matched to labels by position only if the user has put the labels in an order.
    are_ordered = len(truth) > 1 or bool(classes)
    models = {
        model.name: replace(model, scores=tuple(_in_order_of(labels, model.scores, by_position=are_ordered)))
        for model in outputs
    }
    for model, columns in preds.items():
        spread = _spread(columns)
        if len(spread) > 1:
            ordered = _in_order_of(labels, spread, by_position=are_ordered)
            pred = _from_indicators(ordered, labels, is_truth=False)
        else:
            pred = _predicted_sets_from_lists(columns[0], separator, labels)
        models[model] = replace(models.get(model, Outputs(model)), pred=pred)
    return replace(sets, name=name), list(models.values()), tuple(labels)


def _separator_in_truth(truth: Column, empty_rows: int) -> str | None:
    """Returns the mark between the labels of a cell, or None if the cells are lists or hold one label."""
    if _lists_of(truth.values.iloc[:_ROWS_LOOKED_AT]):
        return None
    if empty_rows:
        raise InputError(
            f"{empty_rows:,} lines hold only separators. They may be rows without labels, or no rows at "
            "all. Add a column that numbers the rows, or delete those lines."
        )
    texts = truth.text.unique().tolist()
    present = (mark for mark in _SEPARATORS if any(mark in text for text in texts))
    return _separator_of(texts) or next(present, None)


def _true_sets_from_lists(
    truth: Column, separator: str | None, drop_truth: Sequence[Any]
) -> tuple[Column, list[str]]:
    """Returns the truth as sets, and the labels in it, sorted and in one spelling each."""
    codes, lists = _lists_in(truth, separator)
    if drop_truth:  # such a word in a list leaves the whole row unknown
        lists = [None if cell and max(find_labels(cell, drop_truth)) >= 0 else cell for cell in lists]
    spellings = sorted({label for cell in lists for label in cell or ()}, reverse=True)
    by_key = {loose_key(label): label for label in spellings}
    return _as_column(truth, codes, lists), sorted(by_key.values())


def _predicted_sets_from_lists(column: Column, separator: str | None, labels: Sequence[str]) -> Column:
    """Returns a column of predicted labels as sets. `separator` is the truth's, if it has one."""
    if separator is None:
        unused = (mark for mark in _SEPARATORS if not any(mark in label for label in labels))
        separator = next(unused, None)
    codes, lists = _lists_in(column, separator)
    predicted = {label for cell in lists for label in cell or ()}
    if predicted and set(map(loose_key, predicted)).isdisjoint(map(loose_key, labels)):
        raise InputError(
            f"Column {quote(column.name)} has none of the labels {listing(labels)}. For "
            f"indicators, give all of a model's columns at once: {flag('pred', 'COL')},COL."
        )
    if column.gaps().all():
        raise InputError(f"Column {quote(column.name)} is empty. Check that the right one is named.")
    return _as_column(column, codes, lists)


def _check_count(labels: Sequence[str]) -> None:
    """Stops if there are more labels than an audit takes."""
    if len(labels) > MAX_LABELS:
        raise InputError(
            f"There are {len(labels):,} labels, and the limit is {MAX_LABELS}. Audit them in groups."
        )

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
    return unpacked(values, are_labels=True)


def with_unknown_cells(truth: Sequence[Column], markers: Sequence[Any]) -> list[Column]:
    """Returns the indicator columns with a gap wherever one holds a value of --drop-truth."""
    columns = list(truth)
    for marker in markers:
        columns = [replace(one, values=one.values.mask(rows_with(one, marker))) for one in columns]
    return columns


def refuse_positive(positive: Any) -> None:
    if positive is not None and find_labels([positive], ["0", "1"]) != [1]:
        raise InputError(
            f"{flag('positive', positive)} does not apply to several labels a row, where 1 always means "
            "that a row has the label. Leave it out, or audit one label at a time."
        )


def are_label_sets(truth: Sequence[Column], has_several_preds: bool) -> bool:
    if len(truth) > 1:
        marks = indicators(truth)
        marks = marks[~np.isnan(marks).all(axis=1)]
        return has_several_preds or (np.nansum(marks, axis=1) != 1).sum() > max(
            1, _SLIPS_IN_ONE_HOT * len(marks)
        )
    (column,) = truth
    if column.is_typed:
        return False
    top = column.values.iloc[:_ROWS_LOOKED_AT]
    if (cells := _lists_of(top)) is not None:
        lists = [list(cell) for cell in cells if isinstance(cell, list | tuple | np.ndarray)]
        return len({len(cell) for cell in lists}) > 1 or (
            _are_indicators(lists) and any(sum(c) != 1 for c in lists)
        )
    distinct = [cell for cell in top.dropna().unique() if isinstance(cell, str)]
    return _separator_of(distinct) is not None and not column.is_numeric


def _are_indicators(lists: Sequence[Any]) -> bool:
    return (
        len({len(cell) for cell in lists}) == 1
        and len(lists[0]) > 1
        and all(x in (0, 1) for c in lists for x in c)
    )


def _separator_of(distinct: Sequence[str]) -> str | None:
    """Returns the separator between words that come in varied company, as 'Sports, Outdoors' does not."""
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
    return [word.strip() for word in cell.split(separator) if word.strip()]


def _lists_in(column: Column, separator: str | None) -> tuple[Any, list[list[str] | None]]:
    """Each row's code, and each code's labels; None for a gap."""
    if (cells := _lists_of(column.values)) is not None:
        keys = [None if cell is None else tuple(map(str, cell)) for cell in cells]
        codes, distinct = pd.factorize(pd.Series(keys, dtype=object))
        return codes, [*map(list, distinct), None]
    codes, texts = pd.factorize(column.text.mask(column.gaps(), ""))
    return codes, [[] if _NO_LABELS.fullmatch(text) else _split(text, separator or "\n") for text in texts]


def _as_column(like: Column, codes: Any, lists: Sequence[Sequence[str] | None]) -> Column:
    return _of_cells(like, codes, [None if one is None else dict.fromkeys(one, True) for one in lists])


def _of_cells(like: Column, codes: Any, cells: Sequence[Mapping[str, bool | None] | None]) -> Column:
    texts = ["" if cell is None else json.dumps(cell, sort_keys=True) for cell in cells]
    return replace(like, values=pd.Series(np.array(texts, dtype=object)[codes], dtype=TEXT))


def _from_indicators(columns: Sequence[Column], labels: Sequence[str], *, is_truth: bool) -> Column:
    """A truth is a gap only where all its cells are, and a prediction wherever one is."""
    marks = np.nan_to_num(indicators(columns), nan=_UNKNOWN).astype(np.uint8)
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
    """Lists of 0 and 1 are indicator columns."""
    top = _lists_of(columns[0].values.iloc[:_ROWS_LOOKED_AT]) if len(columns) == 1 else None
    is_vector = top and _are_indicators([list(cell) for cell in top if cell is not None] or [[]])
    return ((is_vector and spread_out(columns[0])) or (columns, True))[0]


def _in_order_of(labels: Sequence[str], columns: Sequence[Column], *, by_position: bool) -> list[Column]:
    """By the label in each name, the longest that fits; else as they come."""
    keys = [loose_key(label) for label in labels]
    found = [
        max((key for key in keys if key in loose_key(column.name)), key=len, default="") for column in columns
    ]
    start = len(commonprefix([column.name for column in columns]))  # noqa: RUF071 (not paths)
    for place, column in enumerate(columns):  # a name may be cut short
        stub = loose_key(re.split(r"[ ._-]", column.name[start:])[0])
        fits = [key for key in keys if len(stub) > 2 and key.startswith(stub)]
        found[place] = found[place] or (fits[0] if len(fits) == 1 else "")
    if sorted(found) == sorted(keys) and len(set(keys)) == len(keys):
        return [columns[found.index(key)] for key in keys]
    is_contradicted = any(len(own) > 2 and own != key for own, key in zip(found, keys, strict=False))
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
    """`outputs` hold the models' scores, and `preds` their columns of labels. Also gives the labels."""
    name, truth, separator = ", ".join(column.name for column in truth), _spread(truth), None
    if len(truth) > 1:
        labels = list(classes) if len(classes) == len(truth) else own_names(truth)
        _check_count(labels)
        sets = _from_indicators(truth, labels, is_truth=True)
    else:
        texts = [] if _lists_of(truth[0].values.iloc[:_ROWS_LOOKED_AT]) else truth[0].text.unique().tolist()
        if texts and empty_rows:
            raise InputError(
                f"{empty_rows:,} lines hold only separators. They may be rows without labels, or no rows at "
                "all. Add a column that numbers the rows, or delete those lines."
            )
        separator = _separator_of(texts) or next((s for s in _SEPARATORS if any(s in t for t in texts)), None)
        codes, lists = _lists_in(truth[0], separator)
        if drop_truth:  # such a word in a list leaves the whole row unknown
            lists = [None if one and max(find_labels(one, drop_truth)) >= 0 else one for one in lists]
        spellings = sorted({label for one in lists for label in one or ()}, reverse=True)
        labels = list(classes) or sorted({loose_key(label): label for label in spellings}.values())
        sets = _as_column(truth[0], codes, lists)
    _check_count(labels)
    in_order = len(truth) > 1 or bool(classes)
    models = {
        model.name: replace(model, scores=tuple(_in_order_of(labels, model.scores, by_position=in_order)))
        for model in outputs
    }
    for model, columns in preds.items():
        if len(spread := _spread(columns)) > 1:
            ordered = _in_order_of(labels, spread, by_position=in_order)
            pred = _from_indicators(ordered, labels, is_truth=False)
        else:
            own = separator or next((s for s in _SEPARATORS if not any(s in label for label in labels)), None)
            codes, lists = _lists_in(columns[0], own)
            if (given := {x for one in lists for x in one or ()}) and not {loose_key(x) for x in given} & set(
                map(loose_key, labels)
            ):
                raise InputError(
                    f"Column {quote(columns[0].name)} has none of the labels {listing(labels)}. For "
                    f"indicators, give all of a model's columns at once: {flag('pred', 'COL')},COL."
                )
            if columns[0].gaps().all():
                raise InputError(
                    f"Column {quote(columns[0].name)} is empty. Check that the right one is named."
                )
            pred = _as_column(columns[0], codes, lists)
        models[model] = replace(models.get(model, Outputs(model)), pred=pred)
    return replace(sets, name=name), list(models.values()), tuple(labels)


def _check_count(labels: Sequence[str]) -> None:
    if len(labels) > MAX_LABELS:
        raise InputError(
            f"There are {len(labels):,} labels, and the limit is {MAX_LABELS}. Audit them in groups."
        )

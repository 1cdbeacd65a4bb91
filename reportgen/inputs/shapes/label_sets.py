"""Several labels a row, from indicator columns, lists or text such as `a|b`. Cells become JSON lists."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from os.path import commonprefix
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import InputError
from reportgen.inputs.column import Column, as_text, is_nested
from reportgen.inputs.columns.given import Outputs
from reportgen.inputs.limits import MAX_LABELS
from reportgen.inputs.names import listing, loose_key, number_in, quote
from reportgen.inputs.numbers import GAPS, TEXT
from reportgen.inputs.shapes.nested import spread_out, unpacked
from reportgen.inputs.shapes.one_hot import indicators, own_names

_SEPARATORS = "|;,"
_BRACKETED = re.compile(r"\[(.*)\]|c?\((.*)\)|\{(.*)\}|set\(\)|character\(0\)", re.DOTALL)
_QUOTED = re.compile(r"'([^']*)'|\"([^\"]*)\"")
_NO_LABELS = re.compile(r"\(no .*\)|none|n/?a|null|-", re.IGNORECASE)
_ROWS_LOOKED_AT = 5000
_SLIPS_IN_ONE_HOT = 0.02


def _lists_of(values: "pd.Series[Any]") -> list[Any] | None:
    """The lists in a column, also as Python, NumPy, R and PostgreSQL write them. None if it holds none."""
    if is_nested(values):
        return unpacked(values)
    codes, texts = pd.factorize(as_text(values, ""))
    inner = [_BRACKETED.fullmatch(text) for text in texts]
    is_of_r = any(text.startswith("c(") for text in texts)  # which leaves a single word bare
    if not any(inner) or not (
        is_of_r or all(match or text in GAPS for match, text in zip(inner, texts, strict=True))
    ):
        return None
    lists = [
        _words_in(text, match) if match else None if text in GAPS else [text.strip('"')]
        for text, match in zip(texts, inner, strict=True)
    ]
    return [lists[code] for code in codes]


def _words_in(text: str, match: re.Match[str]) -> list[Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(found := json.loads(text), list):
            return found
    inside = next((part for part in match.groups() if part), "")
    if text.startswith("{") and _QUOTED.match(inside) and ":" in _QUOTED.sub("", inside):
        return [text]  # a record
    if _QUOTED.search(inside) and "'" in inside:
        return [single or double for single, double in _QUOTED.findall(inside)]
    words = [
        word.strip('"')
        for word in _split(inside, "," if "," in inside or text[0] == "{" or '"' in inside else " ")
    ]
    return [
        number_in(word) if re.fullmatch(r"[01]\.0?", word) else int(word) if word.isdecimal() else word
        for word in words
    ]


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
    """One between words that come in varied company. A class such as 'Sports, Outdoors' does not."""
    for separator in (*_SEPARATORS, " "):
        sets = [_split(cell, separator) for cell in distinct]
        seen = Counter(word for words in sets for word in words)
        mixed = sum(len(words) > 1 and min(seen[word] for word in words) > 1 for words in sets)
        is_varied = len({len(words) for words in sets if words}) > 1
        if (
            is_varied
            and mixed
            and mixed >= 0.5 * sum(len(words) > 1 for words in sets)
            and len(seen) * (2 if separator == " " else 1) < len(sets)
        ):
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
    cells = np.array(["" if one is None else json.dumps(sorted(set(one))) for one in lists], dtype=object)
    return replace(like, values=pd.Series(cells[codes], dtype=TEXT))


def _from_indicators(columns: Sequence[Column], labels: Sequence[str]) -> Column:
    """A row with any gap is a gap."""
    marks = np.nan_to_num(indicators(columns), nan=2).astype(np.uint8)
    patterns, codes = np.unique(
        np.ascontiguousarray(marks).view(f"V{len(columns)}").ravel(), return_inverse=True
    )
    rows = patterns.view(np.uint8).reshape(-1, len(columns))
    return _as_column(
        columns[0], codes, [None if row.max() > 1 else np.array(labels)[row > 0].tolist() for row in rows]
    )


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
        f"{listing(labels)}. Give one column for each label, and their order with --classes."
    )


def as_label_sets(
    truth: Sequence[Column],
    outputs: Sequence[Outputs],
    preds: dict[str, list[Column]],
    classes: Sequence[str],
    empty_rows: int,
) -> tuple[Column, list[Outputs], tuple[str, ...]]:
    """`outputs` hold the models' scores, and `preds` their columns of labels. Also gives the labels."""
    name, truth, separator = ", ".join(column.name for column in truth), _spread(truth), None
    if len(truth) > 1:
        labels = list(classes) if len(classes) == len(truth) else own_names(truth)
        _check_count(labels)
        sets = _from_indicators(truth, labels)
    else:
        texts = [] if _lists_of(truth[0].values.iloc[:_ROWS_LOOKED_AT]) else truth[0].text.unique().tolist()
        if texts and empty_rows:
            raise InputError(
                f"{empty_rows:,} lines hold only separators. They may be rows without labels, or no rows at "
                "all. Add a column that numbers the rows, or delete those lines."
            )
        separator = _separator_of(texts) or next((s for s in _SEPARATORS if any(s in t for t in texts)), None)
        codes, lists = _lists_in(truth[0], separator)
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
            pred = _from_indicators(_in_order_of(labels, spread, by_position=in_order), labels)
        else:
            own = separator or next((s for s in _SEPARATORS if not any(s in label for label in labels)), None)
            codes, lists = _lists_in(columns[0], own)
            if (given := {x for one in lists for x in one or ()}) and not {loose_key(x) for x in given} & set(
                map(loose_key, labels)
            ):
                raise InputError(
                    f"Column {quote(columns[0].name)} has none of the labels {listing(labels)}. For "
                    "indicators, give all of a model's columns at once: --pred COL,COL."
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

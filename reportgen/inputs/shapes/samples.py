"""`--item-score`: an item's samples become one row, with their mean, their number and their mean square."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from reportgen.errors import InputError, flag
from reportgen.inputs.column import Column
from reportgen.inputs.columns.given import Outputs
from reportgen.inputs.columns.markers import refuse_marker_below_scale
from reportgen.inputs.names import listing, name_key, quote
from reportgen.inputs.readers.table import Table
from reportgen.inputs.shapes.cases import first_of_each
from reportgen.inputs.shapes.marks import MarkColumns
from reportgen.metrics.marks import Marks
from reportgen.stats.arrays import Floats, Ints
from reportgen.wording import n_

HARNESS_COLUMNS = _FILTER, _HASH, _ID = "filter", "doc_hash", "doc_id"
"""Of lm-evaluation-harness, which logs each answer once for every way of extracting it."""
MOST_UNMARKED = 0.05
_WORDS = {
    **dict.fromkeys(("true", "yes", "c", "correct", "right", "pass", "passed"), 1.0),
    "p": 0.5,
    **dict.fromkeys(("false", "no", "i", "incorrect", "wrong", "fail", "failed"), 0.0),
}
_CONTEST_WORDS = {
    **dict.fromkeys(("win", "wins", "won"), 1.0),
    **dict.fromkeys(("tie", "ties", "tied", "draw"), 0.5),
    **dict.fromkeys(("loss", "losses", "lose", "loses", "lost"), 0.0),
}


def form_of(kind: MarkColumns) -> Marks:
    """Returns what is known of a kind of marks before their values are read."""
    columns = [column for own in (kind.checked or kind.by_system).values() for column in own]
    is_contest = all(_as_words(column, _CONTEST_WORDS) is not None for column in columns)
    return Marks(
        is_lower_better=kind.is_lower_better and not is_contest,
        is_contest=is_contest,
        is_checked=kind.checked is not None,
        measure=kind.measure,
    )


def one_row_an_item(
    table: Table,
    outputs: Sequence[Outputs],
    kinds: Sequence[MarkColumns],
    keys: Sequence[str],
    constant: Sequence[Column],
    model_column: str | None,
) -> tuple[Table, list[Outputs]]:
    """Returns one row for each item, and for each model the mean, number and mean square of its samples.

    Rows that share the `keys` are samples of one item, and so are a model's several columns. The `constant`
    columns must be the same in all samples of an item. Each of the `kinds` of marks gets three columns, and
    three more if people checked it.
    """
    item, first = first_of_each(table, keys)
    _check_harness_log(table, [key for key in keys if key != model_column])
    if len(first) < table.rows:
        for column in constant:
            fix = f"Add the column to {flag('id')}, or choose with {flag('where')}."
            _check_constant(column, item, first, fix)
        table = table.chosen(first)
    models, notes = [], []
    for model in outputs:
        columns, unmarked = _columns_by_item(model.name, kinds, item, first)
        if unmarked:
            notes.append(
                n_(
                    "{n} sample without a mark was left out.",
                    "{n} samples without a mark were left out.",
                    unmarked,
                )
            )
        models.append(replace(model, scores=tuple(columns)))
    return replace(table, notes=(*table.notes, *notes)), models


def _columns_by_item(
    system: str, kinds: Sequence[MarkColumns], item: Ints, first: Ints
) -> tuple[list[Column], int]:
    """Returns the system's summaries of every kind of marks, and how many of its samples have no mark."""
    columns, all_unmarked = list[Column](), 0

    def add(like: Column, summaries: list[Floats]) -> None:
        columns.extend(replace(like.take(first), values=pd.Series(summary)) for summary in summaries)

    for kind in kinds:
        marks = kind.by_system[system]
        summaries, unmarked = _summaries_by_item(marks, item)
        samples = len(item) * len(marks)
        if unmarked > MOST_UNMARKED * samples:
            raise InputError(
                f"{unmarked:,} of the {samples:,} samples in {quote(kind.measure or system)} have no mark, "
                "and they may be the failures. Give them the worst mark, or remove their rows."
            )
        add(marks[0], summaries)
        all_unmarked += unmarked
        if kind.checked:  # an item that nobody checked has no samples, and is no gap
            people = kind.checked[system]
            add(people[0], [np.nan_to_num(summary) for summary in _summaries_by_item(people, item)[0]])
    return columns, all_unmarked


def _summaries_by_item(columns: Sequence[Column], item: Ints) -> tuple[list[Floats], int]:
    """Returns each item's mean, number of samples and mean square; and how many samples have no mark.

    An item without any mark gets gaps, and so counts as lacking a prediction instead.
    """
    marks = np.column_stack([_marks(column) for column in columns])
    samples, total, squares = (
        np.bincount(item, np.nansum(part, axis=1)) for part in (~np.isnan(marks), marks, marks**2)
    )
    unmarked = int(np.isnan(marks)[samples[item] > 0].sum())
    size = np.where(samples > 0, samples, np.nan)
    return [total / size, size, squares / size], unmarked


def _check_harness_log(table: Table, ids: Sequence[str]) -> None:
    """Stops if a log of lm-evaluation-harness mixes filters or tasks, which would pass for samples."""

    def has(name: str) -> bool:
        return bool(table.cells.keys() & table.matches(name))

    is_harness_log = has(_FILTER) and (ids or has(_ID))
    filters = table.column(_FILTER).text.unique().tolist() if is_harness_log else []
    if len(filters) > 1:
        raise InputError(
            f"Each answer is logged under several filters: {listing(filters)}. They are not samples. "
            f"Choose one, as in {flag('where', _FILTER + '=NAME')}."
        )
    if has(_HASH) and ids:
        _check_constant(
            table.column(_HASH),
            *first_of_each(table, ids),
            f"These are different questions: give the logs of one task, or use {flag('id', _HASH)}.",
        )


def _check_constant(column: Column, item: Ints, first: Ints, fix: str) -> None:
    """Stops if the column differs between the samples of an item."""
    codes = pd.factorize(column.text)[0]
    differs = codes != codes[first][item]
    if differs.any():
        raise column.fault(int(differs.argmax()), "differs from another sample of the same item", fix)


def _marks(column: Column) -> Floats:
    """Returns the column's marks as numbers. Words such as "correct" and "wrong" are 1 and 0."""
    for words in (_WORDS, _CONTEST_WORDS):
        if (from_words := _as_words(column, words)) is not None:
            return from_words
    marks = column.numbers()
    refuse_marker_below_scale(column, marks)  # here, since the mean of an item's samples would hide it
    return marks


def _as_words(column: Column, words: Mapping[str, float]) -> Floats | None:
    """Returns the number for each cell's word, or None unless the column holds only these words."""
    if column.is_numeric:
        return None
    codes, distinct = pd.factorize(column.text.mask(column.gaps()))
    if not all(name_key(word) in words for word in distinct):
        return None
    return np.array([*(words[name_key(word)] for word in distinct), np.nan])[codes]

"""The columns of --search, each cut into the few bins from which conditions are made."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from reportgen.errors import InputError, flag
from reportgen.inputs.column import Column, is_nested
from reportgen.inputs.columns.codes import holds_ids
from reportgen.inputs.columns.dates import is_dates
from reportgen.inputs.columns.given import Columns
from reportgen.inputs.columns.slices import read_slices
from reportgen.inputs.dataset import Slicing
from reportgen.inputs.limits import MAX_COLUMNS
from reportgen.inputs.names import name_key, quote
from reportgen.stats.arrays import Ints
from reportgen.wording import _

_BINS = 10
_SAMPLED = 5000
_LONGEST_LABEL, _MOST_WORDS = 60, 6


def means_all(option: Any) -> bool:
    """Returns whether the option says `all`, and does not name columns."""
    only = option[0] if isinstance(option, list | tuple) and len(option) == 1 else option
    return only is True or (isinstance(only, str) and name_key(only) == "all")


def columns_for(role: str, option: Any, columns: Columns, used: Collection[str]) -> list[Column]:
    """Returns the columns of `--search` or `--watch`. `all` passes over those in `used`."""
    if means_all(option):
        every = map(columns.table.column_at, sorted(columns.table.cells))
        chosen = [column for column in every if column.name and column.name not in used]
    else:
        chosen = columns.several(option, role)
    if len(chosen) > (most := MAX_COLUMNS[role]):
        raise InputError(
            f"{flag(role)} has {len(chosen):,} columns, and the limit is {most:,}. Name fewer: "
            f"{flag(role, 'COL')},COL,..."
        )
    return chosen


def read_searched(
    columns: Sequence[Column], rows: Ints, truth: Collection[str]
) -> tuple[dict[str, Slicing], dict[str, str]]:
    """Returns the bins of each column that can be searched, and why each of the others cannot."""
    usable, left_out = {}, {}
    for whole in columns:
        if whole.name in truth:
            raise InputError(
                f"{flag('search')} cannot use {quote(whole.name)}, the truth: it is not known in advance."
            )
        column = whole.take(rows)
        if reason := why_not_a_feature(column):
            left_out[column.name] = reason
            continue
        try:
            slicing = read_slices(column, column.take(np.arange(0)), bins=_BINS, keeps_values=False)[0]
        except InputError:
            left_out[column.name] = _("it is empty, or hardly a value repeats")
            continue
        if len(slicing.labels) < 2:
            left_out[column.name] = _("it has one value")
        else:
            usable[column.name] = slicing
    return usable, left_out


def why_not_a_feature(column: Column) -> str | None:
    """Returns why the column cannot describe cases, as an id or free text cannot, or else None."""
    if is_nested(column.values):
        return _("it holds lists or records")
    filled = column.take(np.flatnonzero(~column.gaps()))
    if not len(filled) or column.values.dtype.kind == "M":
        return None
    sample = filled.take(np.arange(0, len(filled), max(1, len(filled) // _SAMPLED)))
    if sample.is_numeric:
        numbers = sample.parsed.values
        return _("it is an id") if (numbers == numbers.round()).all() and holds_ids(filled) else None
    if sample.text.str.len().mean() > _LONGEST_LABEL or sample.text.str.count(" ").mean() >= _MOST_WORDS:
        return _("it is free text")
    is_of_words = sample.parsed.is_bad.mean() > 0.5 and not is_dates(sample)
    return _("it is an id") if is_of_words and holds_ids(filled) else None

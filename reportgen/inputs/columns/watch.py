"""The columns of --watch, as numbers or as categories."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from reportgen.inputs.column import Column
from reportgen.inputs.columns.dates import is_dates
from reportgen.inputs.columns.labels import read_labels
from reportgen.inputs.columns.order import in_reading_order
from reportgen.inputs.columns.search import why_not_a_feature
from reportgen.inputs.columns.slices import is_quantity
from reportgen.inputs.dataset import Rows
from reportgen.result.base import SMALLEST_GROUP
from reportgen.stats.arrays import Floats, Ints
from reportgen.stats.counted import counts_by_code
from reportgen.stats.threads import map_columns
from reportgen.wording import _, quoted

_MOST_CODES = 100
_MOST_CATEGORIES, _COMMON_SHARE = 30, 0.05
"""A column with more values than this, of which none fills this share of the rows, is taken for an id."""
_FEWEST_IDS = 5
_LIKE_AN_ID = re.compile(
    r"""
    [^\W\d]+ [-_\#\ ]? \d{3,}           # P0042 or customer-1093
    | \d{3,} [1-9]\d | \d{4,} [1-9]      # a long number that is no round amount
    | \S+ @ \S+                         # an email address
    | (?=.*[a-fA-F]) [0-9a-fA-F-]{12,}  # a hash or a UUID
    """,
    re.VERBOSE,
)
_MOST_RANGE_PER_VALUE, _MOST_UNEVEN = 1.1, 1.25
"""Case numbers skip few values, and their widest fifth is little wider than their narrowest."""


def with_watched(rows: Rows, columns: Sequence[Column], *, are_named: bool) -> Rows:
    """Returns the rows with each column as a series, or with a sentence on why it cannot be watched.

    `are_named` is false for `--watch all`, which also passes over ids that repeat.
    """
    watched, unwatched = {}, {}
    kept = rows.numbers - 1
    read = map_columns(lambda column: _series_or_reason(column.take(kept), are_named), columns, len(rows))
    for column, series_or_reason in zip(columns, read, strict=True):
        if isinstance(series_or_reason, str):
            unwatched[column.name] = not_watched(column.name, series_or_reason)
        else:
            watched[column.name] = series_or_reason
    return replace(rows, watched=watched, unwatched=unwatched)


def not_watched(column: str, reason: str) -> str:
    """Returns the sentence that tells the reader why a column is not watched."""
    return _("{column} is not watched: {reason}.", column=quoted(column), reason=reason)


def _series_or_reason(column: Column, is_asked_for: bool) -> Any:
    """Returns the column as a series of numbers or categories, or why it cannot be watched."""
    if reason := why_not_a_feature(column):
        return reason
    known = column.take(present := np.flatnonzero(~column.gaps()))
    if len(known) and is_dates(known):
        return _("dates always move on")
    if not len(known) or is_quantity(known):
        values = column.parsed.values
        if not is_asked_for and _may_number_cases(known.parsed.values):
            return _("it may be an id; if it is not, name it as a column to watch (--watch)")
        return pd.Series(
            np.where(np.isinf(values), np.nan, values) if np.isinf(values).any() else values, copy=False
        )
    labels, codes = read_labels(known, most=None), np.full(len(column), -1, dtype=np.int32)
    sizes = counts_by_code(labels.codes, known.times)
    if reason := _why_no_categories(sizes, is_asked_for):
        return reason
    if not is_asked_for and _are_written_like_ids(labels.names):
        return _("it may be an id; if it is not, name it as a column to watch (--watch)")
    codes[present] = labels.codes
    series = pd.Series(pd.Categorical.from_codes(codes, pd.Index(labels.names)))
    return series.cat.reorder_categories(in_reading_order(labels.names, known)[0])


def _may_number_cases(numbers: Floats) -> bool:
    """Returns whether these are many whole numbers that fill their range evenly.

    Customer numbers do. Credit scores repeat as much, but thin out towards their ends.
    """
    if (numbers[:100] % 1 > 0).any():
        return False
    numbers = numbers[np.isfinite(numbers)]
    if (numbers != numbers.round()).any() or len(pd.unique(numbers)) <= _MOST_CODES:
        return False
    fills_range = np.ptp(numbers) < _MOST_RANGE_PER_VALUE * len(pd.unique(numbers))
    fifths = np.diff(np.quantile(numbers, np.linspace(0, 1, 6)))
    return bool(fills_range and fifths.max() < _MOST_UNEVEN * fifths.min())


def _are_written_like_ids(labels: Sequence[str]) -> bool:
    """Returns whether most labels have the form of an id. Their counts cannot tell 20 patients from sites."""
    like_ids = sum(bool(_LIKE_AN_ID.fullmatch(label)) for label in labels)
    return like_ids >= _FEWEST_IDS and like_ids > len(labels) / 2


def _why_no_categories(sizes: Ints, is_asked_for: bool) -> str | None:
    """Returns why labels with these numbers of rows are not watched. Ids must reach no stored run."""
    if len(sizes) <= _MOST_CATEGORIES:
        return None
    if sizes[sizes >= SMALLEST_GROUP].sum() < sizes.sum() / 2:
        return _("most of its values have under ten rows, as ids do")
    if not is_asked_for and sizes.max() < _COMMON_SHARE * sizes.sum():
        return _("it may be an id; if it is not, name it as a column to watch (--watch)")
    return None

"""The columns of --watch, as numbers or as categories."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from reportgen.inputs.column import Column
from reportgen.inputs.columns.dates import is_dates
from reportgen.inputs.columns.labels import read_labels
from reportgen.inputs.columns.order import in_reading_order
from reportgen.inputs.columns.search import why_not_a_feature
from reportgen.inputs.columns.slices import is_quantity
from reportgen.stats.arrays import Ints
from reportgen.wording import _, quoted


def read_watched(columns: Sequence[Column], rows: Ints) -> tuple[dict[str, Any], list[str]]:
    """Each as a series, and notes on those that are left out."""
    watched: dict[str, Any] = {}
    notes = []
    for column in (column.take(rows) for column in columns):
        reason = why_not_a_feature(column)
        known = column if reason else column.take(present := np.flatnonzero(~column.gaps()))
        if not reason and len(known) and is_dates(known):
            reason = _("dates always move on")
        if reason:
            notes.append(_("{column} is not watched: {reason}.", column=quoted(column.name), reason=reason))
        elif not len(known) or is_quantity(known):
            values = column.parsed.values
            watched[column.name] = pd.Series(np.where(np.isfinite(values), values, np.nan))
        else:
            labels, codes = read_labels(known, most=None), np.full(len(column), -1)
            codes[present] = labels.codes
            series = pd.Series(pd.Categorical.from_codes(codes, pd.Index(labels.names)))
            watched[column.name] = series.cat.reorder_categories(in_reading_order(labels.names, known)[0])
    return watched, notes

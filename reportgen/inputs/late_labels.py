"""Rows whose truth has not come yet. They are read as any others are, with a stand-in for it."""

from dataclasses import replace

import numpy as np
import pandas as pd

from reportgen.inputs.column import Column
from reportgen.inputs.columns.task import Hints
from reportgen.result.audit import Result
from reportgen.result.base import SMALLEST_GROUP
from reportgen.stats.arrays import Bools
from reportgen.tasks import task_of


def are_too_few(truth: Column, is_gap: Bools) -> bool:
    """To be audited: under ten labels, or all of one class."""
    known = truth.take(np.flatnonzero(~is_gap))
    return bool(is_gap.any() and (len(known) < SMALLEST_GROUP or known.values.nunique() < 2))


def with_stand_ins(truth: Column, is_gap: Bools, dropped: Bools) -> Column:
    """Each gap gets the first truth that is kept."""
    values = truth.values.copy()
    values[is_gap] = values.iloc[int(np.argmin(is_gap | dropped))]
    return replace(truth, values=values)


def as_in(earlier: Result, truth: Column, hints: Hints) -> tuple[Column, Hints]:
    """With no truth at all, the task and the classes are those of an earlier run."""
    labels = [one.label for one in earlier.data.classes] or ["0.5"]
    stand_ins = pd.Series(np.resize(np.array(labels, dtype=object), len(truth)), dtype="string")
    positive = earlier.data.positive if hints.positive is None else hints.positive
    known = replace(hints, task=task_of(earlier), positive=positive, drop_truth=(), needs_two_classes=False)
    return replace(truth, values=stand_ins), known

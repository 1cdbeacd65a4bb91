"""The column of `--grade`."""

import numpy as np

from reportgen.errors import InputError, flag
from reportgen.inputs.column import Column
from reportgen.inputs.columns.slices import read_slices
from reportgen.inputs.dataset import Grades
from reportgen.inputs.names import quote

MOST_GRADES = 50
"""A bank's master scale has up to about thirty."""


def read_grades(column: Column, truth: str) -> Grades:
    """Returns each row's grade. Numbers are the names of grades here, and are never cut into ranges."""
    name, is_gap = quote(column.name), column.gaps()
    if column.name == truth:
        raise InputError(f"{flag('grade')} cannot use {name}, the truth: a grade is given in advance.")
    if is_gap.all():
        raise InputError(f"Column {name} is empty, so it holds no grades. Check {flag('grade')}.")
    values = column.text[~is_gap].nunique()
    if values > min(MOST_GRADES, max(column.cases // 2, 1)):
        raise InputError(
            f"Column {name} has {values:,} values in {column.cases:,} rows, which is too many for rating "
            f"grades. Give {flag('grade')} a column of at most {MOST_GRADES} bands, such as A to G."
        )
    slicing, _notes = read_slices(column, column.take(np.arange(0)), are_codes=True)
    return Grades(column.name, slicing)

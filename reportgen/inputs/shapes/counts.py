"""`--count`: rows that each stand for many."""

import numpy as np

from reportgen.errors import InputError, flag
from reportgen.inputs.column import Column
from reportgen.inputs.names import quote
from reportgen.stats.arrays import Floats, Ints

MOST_REPEATED = 500_000
"""Up to this many in all, the rows are simply repeated."""
_MOST_COPIES_IN_ALL = 50_000
MOST_COUNTED = 10**12


def repeats_of(column: Column) -> tuple[Ints, Floats | None]:
    """Returns the table's row for each new row, and how many rows each stands for unless that is always one.

    Beyond `MOST_REPEATED`, a long table keeps each row once. A short one shares each count among some
    copies, since a handful of rows could be neither split at random nor told from a tiny sample.
    """
    counts = _read_counts(column)
    most_copies = counts.max()
    if counts.sum() > MOST_REPEATED:
        most_copies = max(1, _MOST_COPIES_IN_ALL // len(counts))
    copies = np.minimum(counts, most_copies).astype(np.intp)
    rows = np.arange(len(counts)).repeat(copies)
    if (copies == counts).all():
        return rows, None
    share, remainder = np.divmod(counts[rows], copies[rows])
    place_among_copies = np.arange(len(rows)) - (copies.cumsum() - copies)[rows]
    return rows, share + (place_among_copies < remainder)


def _read_counts(column: Column) -> Floats:
    """Returns the column's numbers, which must be whole, not negative, and not all zero."""
    counts = column.numbers()
    column.require(np.isnan(counts), "count")
    is_wrong = (counts < 0) | (counts != counts.round())
    if is_wrong.any():
        raise column.fault(
            int(is_wrong.argmax()), "is not a count", f"For sampling weights, use {flag('weight')}."
        )
    if not 0 < counts.sum() <= MOST_COUNTED:
        raise InputError(f"The counts in {quote(column.name)} must add up to between 1 and {MOST_COUNTED:,}.")
    return counts


def too_many_to_repeat(what: str) -> InputError:
    """Returns the error for a step, named by `what`, that cannot work on counts in place of rows."""
    return InputError(
        f"{what} needs the rows themselves, and the counts add up to more than {MOST_REPEATED:,}. Audit a "
        f"sample of the rows without {flag('count')}."
    )

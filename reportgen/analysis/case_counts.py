"""How many cases, and how many events, has each value of the --by columns?"""

import numpy as np

from reportgen.analysis.shared.context import Context
from reportgen.result.base import SMALLEST_GROUP
from reportgen.result.case_counts import CaseCount, CaseCountsPart
from reportgen.result.scores import MISSING
from reportgen.stats.arrays import Ints


def applies(context: Context) -> bool:
    """Returns whether there are events to count, and columns to count them by."""
    return context.is_scored and context.task.has_positive_class and bool(context.rows.by)


def measure(context: Context) -> CaseCountsPart:
    """Returns the counts of each slice that is shown, and of each column's gaps."""
    counts = []
    for pooling in context.poolings:
        slicing = pooling.slicing
        is_gap = slicing.has_gaps & (slicing.codes == len(slicing.labels) - 1)
        # A few gaps are pooled with the rare values for scoring, but here they are always counted apart.
        filled = [(label, members[~is_gap[members]]) for label, members in pooling.shown()]
        parts = [*(part for part in filled if len(part[1])), (MISSING, np.flatnonzero(is_gap))]
        counts += [_counted(context, pooling.column, label, members) for label, members in parts]
    return CaseCountsPart(case_counts=counts)


def _counted(context: Context, column: str, value: str, members: Ints) -> CaseCount:
    """Returns the counts of the rows at these positions. The outcomes of a few rows are not given away."""
    rows, count = context.rows, context.bootstrap.design.count
    if count(members) < SMALLEST_GROUP:
        return CaseCount(column=column, value=value, n=count(members))
    return CaseCount(
        column=column,
        value=value,
        n=count(members),
        events=count(members[rows.truth[members] == 1]),
        censored=None if rows.follow_up is None else count(members[rows.follow_up.is_censored[members]]),
    )

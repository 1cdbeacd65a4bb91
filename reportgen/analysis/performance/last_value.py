"""Does a forecast beat the previous value of its own series?"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from reportgen.analysis.shared.scoring import ScoredModel, bootstrap_within
from reportgen.inputs.columns.sampling import joint_codes
from reportgen.inputs.dataset import Rows
from reportgen.metrics.errors import MAE
from reportgen.result.base import SMALLEST_GROUP
from reportgen.result.performance import LastValue
from reportgen.stats.arrays import Floats, Ints
from reportgen.stats.intervals.compare import outcome_of

_MOST_SHARED_TIMES = 0.02
"""A series has one value at a time, though this share of its rows may share a time by mistake."""


def last_value_of(rows: Rows, scored: ScoredModel, cluster_name: str | None) -> LastValue | None:
    """Returns the model's MAE against that of the naive forecast, or None if the rows form no time series."""
    model = scored.predictions
    if rows.time is None or rows.times is not None or MAE.lack(model):
        return None
    for name, series in _ways_to_tell_series(rows, cluster_name):
        pairs = _with_previous(series, rows.time)
        if pairs is None:
            continue
        members, previous = pairs
        bootstrap, own = bootstrap_within(rows, members, model, scored.bootstrap), model.take(members)
        ours = scored.part(members, bootstrap, [MAE])
        naive = ScoredModel(replace(own, pred=rows.truth[previous]), bootstrap, [MAE])
        lead = ours.lead_over(naive, MAE)
        return LastValue(
            metric=MAE.name,
            rows=len(members),
            naive=naive.draws[MAE].value,
            own=ours.draws[MAE].value,
            lead=lead,
            outcome=outcome_of(lead, MAE.better),
            series=name,
        )
    return None


def _with_previous(series: Ints, time: Floats) -> tuple[Ints, Ints] | None:
    """Returns the rows that follow another in their series, and those others; None if these are no series."""
    order = np.lexsort((time, series))
    is_same_series, is_later = np.diff(series[order]) == 0, np.diff(time[order]) > 0
    follows = is_same_series & is_later
    shared_times = (is_same_series & ~is_later).sum()
    if shared_times > _MOST_SHARED_TIMES * len(time) or follows.sum() < max(SMALLEST_GROUP, len(time) / 2):
        return None
    members, previous = order[1:][follows], order[:-1][follows]
    return np.sort(members), previous[np.argsort(members)]


def _ways_to_tell_series(rows: Rows, cluster_name: str | None) -> Iterator[tuple[str | None, Ints]]:
    """Yields each column that may tell the series apart, with its codes, the likeliest first.

    The name is None where all the rows are taken for one series.
    """
    if rows.cluster is not None:
        yield cluster_name, rows.cluster
    combined = np.zeros(len(rows), dtype=np.intp)
    yield None, combined
    for name, slicing in rows.by.items():
        codes = (slicing.values or slicing).codes
        yield name, codes
        combined = joint_codes(combined, codes)
    yield ", ".join(rows.by), combined
    for name, grouping in rows.groupings.items():
        yield name, grouping.codes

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
from reportgen.stats.arrays import Ints
from reportgen.stats.intervals.compare import outcome_of
from reportgen.stats.intervals.interval import interval_of
from reportgen.stats.resampling.bootstrap import difference

_SLIPS = 0.02


def last_value_of(rows: Rows, card: ScoredModel, cluster_name: str | None) -> LastValue | None:
    model = card.predictions
    if rows.time is None or rows.times is not None or MAE.lack(model):
        return None
    for name, series in _series(rows, cluster_name):
        order = np.lexsort((rows.time, series))
        follows, is_later = np.diff(series[order]) == 0, np.diff(rows.time[order]) > 0
        twice, follows = (follows & ~is_later).sum(), follows & is_later
        if twice > _SLIPS * len(rows) or follows.sum() < max(SMALLEST_GROUP, len(rows) / 2):
            continue  # a series has one value at a time
        members, previous = order[1:][follows], order[:-1][follows]
        members, previous = np.sort(members), previous[np.argsort(members)]
        bootstrap, own = bootstrap_within(rows, members, model, card.bootstrap), model.take(members)
        ours, naive = (
            ScoredModel(one, bootstrap, [MAE]).draws[MAE]
            for one in (own, replace(own, pred=rows.truth[previous]))
        )
        lead = interval_of(difference(ours, naive))
        return LastValue(
            metric=MAE.name,
            rows=len(members),
            naive=naive.value,
            own=ours.value,
            lead=lead,
            outcome=outcome_of(lead, MAE.better),
            series=name,
        )
    return None


def _series(rows: Rows, cluster_name: str | None) -> Iterator[tuple[str | None, Ints]]:
    """What may tell the series apart, the likeliest first."""
    if rows.cluster is not None:
        yield cluster_name, rows.cluster
    yield None, (every := np.zeros(len(rows), dtype=np.intp))
    for name, slicing in rows.by.items():
        yield name, (own := (slicing.values or slicing).codes)
        every = joint_codes(every, own)
    yield ", ".join(rows.by), every
    yield from ((name, grouping.codes) for name, grouping in rows.groupings.items())

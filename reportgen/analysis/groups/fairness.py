"""Do protected groups get the favourable decision, and suffer mistakes, as often as the reference group?"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from reportgen.analysis.groups.pooling import smallest_group
from reportgen.analysis.monitoring.profile import Today
from reportgen.analysis.predictions.operating_points import Mass, Share
from reportgen.errors import InputError, flag
from reportgen.inputs.columns.protected import reference_group
from reportgen.inputs.dataset import Dataset, Rows, Slicing
from reportgen.inputs.names import quote
from reportgen.metrics.predictions import Predictions
from reportgen.result.base import Interval
from reportgen.result.data import FEWEST_UNITS, units_in_words
from reportgen.result.fairness import Disparity, FairnessMeasure, Favourable, ProtectedColumn
from reportgen.stats.arrays import Bools
from reportgen.stats.intervals.compare import independent_difference, independent_ratio, recovered_margins
from reportgen.stats.resampling.bootstrap import Bootstrap
from reportgen.stats.resampling.statistic import Tally
from reportgen.wording import N_, _

# Cells of a group's confusion table, and of its rows without a truth: declined applicants have none.
_CLEARED, _FALSE_ALARM, _MISSED, _FOUND, _UNFLAGGED, _FLAGGED = _ALL = list(range(6))
_FAVOURED = {"flagged": [_FALSE_ALARM, _FOUND, _FLAGGED], "unflagged": [_CLEARED, _MISSED, _UNFLAGGED]}
_GAPS: dict[FairnessMeasure, tuple[list[int], list[int], str]] = {
    "recall_gap": ([_FOUND], [_FOUND, _MISSED], N_("a group has no true case")),
    "false_positive_gap": ([_FALSE_ALARM], [_FALSE_ALARM, _CLEARED], N_("a group has only true cases")),
    "precision_gap": ([_FOUND], [_FOUND, _FALSE_ALARM], N_("no row of a group is flagged")),
}
"""The hits, the trials, and why it may be undefined."""


def decisions_by_group(dataset: Dataset, today: Today) -> dict[str, Any]:
    """Fields of the Result."""
    if not dataset.favourable:
        return {}
    columns, disparities = _fairness(
        today.rows, today.model, dataset.references, dataset.favourable, today.bootstrap
    )
    return {"protected": columns, "fairness": disparities}


def _fairness(
    rows: Rows,
    model: Predictions,
    references: Mapping[str, Any],
    favourable: Favourable,
    bootstrap: Bootstrap,
) -> tuple[list[ProtectedColumn], list[Disparity]]:
    """`references` holds the reference group that was named for each column, if any."""
    fewest = smallest_group(rows.cases)
    sizes = {
        name: bootstrap.design.counts(rows.by[name].codes, len(rows.by[name].labels)) for name in references
    }
    family = max(sum(int(np.count_nonzero(size >= fewest)) - 1 for size in sizes.values()), 1)
    measures = {"selection_ratio": (_FAVOURED[favourable], _ALL, N_("no rows")), **_GAPS}
    columns, disparities = [], []
    for column, named in references.items():
        slicing, size = rows.by[column], sizes[column]
        reference = reference_group(column, slicing, named)
        against = slicing.labels[reference]
        if size[reference] < fewest:
            raise InputError(
                f"The reference group {quote(against)} of {quote(column)} has under {fewest} scored rows. "
                f"Name a larger one: {flag('protected', column + '=GROUP')}."
            )
        table = _Table(slicing, model, rows.is_labelled, bootstrap)
        groups = [code for code in np.flatnonzero(size >= fewest).tolist() if code != reference]
        columns.append(
            ProtectedColumn(
                column=column,
                reference=against,
                reference_rows=size[reference],
                is_named=named is not None,
                favourable=favourable,
                too_small=len(size) - len(groups) - 1 + len(slicing.unlabelled),
            )
        )
        disparities += [
            Disparity(
                **dict(gap),
                column=column,
                group=slicing.labels[group],
                against=against,
                measure=measure,
                rate=rate,
                reference_rate=theirs,
                n=size[group],
                family=family,
            )
            for group in groups
            for measure, parts in measures.items()
            for gap, rate, theirs in [table.compare(group, reference, *parts, family, measure not in _GAPS)]
        ]
    return columns, disparities


class _Table:
    """Each group's confusion table, kept apart by the units that are resampled."""

    def __init__(
        self, slicing: Slicing, model: Predictions, is_labelled: Bools | None, bootstrap: Bootstrap
    ) -> None:
        assert model.pred is not None
        self.bootstrap = bootstrap
        truth = model.truth if is_labelled is None else np.where(is_labelled, model.truth, 2)
        cells = Tally(
            None, len(_ALL) * slicing.codes + 2 * truth + model.pred, len(_ALL) * len(slicing.labels)
        )
        self.sums, self.squares = (
            bootstrap.by_group(cells),
            cells.total(bootstrap.design.squared_weight, len(model)),
        )

    def _mass(self, group: int, cells: list[int]) -> Mass:
        places = len(_ALL) * group + np.array(cells)
        return Mass(self.sums[:, places].sum(axis=1, keepdims=True), self.squares[places].sum(keepdims=True))

    def _share(self, group: int, hits: list[int], trials: list[int], family: int = 1) -> Share | None:
        among = self._mass(group, trials)
        return Share(self.bootstrap, self._mass(group, hits), among, family) if among.total[0] > 0 else None

    def compare(
        self,
        group: int,
        reference: int,
        hits: list[int],
        trials: list[int],
        lack: str,
        family: int,
        is_ratio: bool,
    ) -> tuple[Interval, Interval, Interval]:
        """The ratio or the difference, by Newcombe's (1998) joining of score intervals; then each rate."""
        missing = Interval(value=None, reason=_(lack))
        own, theirs = (
            share.at(0) if (share := self._share(code, hits, trials)) else missing
            for code in (group, reference)
        )
        first, second = (self._share(code, hits, trials, family) for code in (group, reference))
        if first is None or second is None:
            return missing, own, theirs
        gap = (independent_ratio if is_ratio else independent_difference)(first.at(0), second.at(0))
        design = self.bootstrap.design
        if design.codes is None:
            return gap, own, theirs
        # Shared clusters narrow the interval if the two rates move together, which is not relied on.
        margins = [(float(side.down[0]), float(side.up[0])) for side in (first, second)]
        apart, alone = (
            sum(recovered_margins(margins[0], margins[1], r))
            for r in (min(first.correlation(second)[0], 0), 0)
        )
        gap = gap.stretched(apart / alone if math.isfinite(apart) and alone else 1)
        units = min(np.count_nonzero(self._mass(code, _ALL).by_group) for code in (group, reference))
        doubt = _("it rests on only {units}", units=units_in_words(int(units), design.unit))
        low = gap.low and max(gap.low, 0 if is_ratio else -1)
        return (
            gap.model_copy(update={"low": low, "unreliable": doubt if units < FEWEST_UNITS else None}),
            own,
            theirs,
        )

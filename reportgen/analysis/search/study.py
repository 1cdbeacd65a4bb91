"""Sets up the search for weak slices, and measures those that it finds."""

from collections.abc import Mapping

import numpy as np

from reportgen.analysis.search.conditions import Conditions
from reportgen.analysis.search.finder import LOSS_THAT_MATTERS, Finder, Found, Loss
from reportgen.analysis.shared.bands import are_bands
from reportgen.analysis.shared.histograms import equal_count_bins, risk_groups
from reportgen.analysis.shared.observed import tallied
from reportgen.analysis.shared.scoring import ScoredModel, bootstrap_within
from reportgen.inputs.dataset import Rows, Slicing, take_rows
from reportgen.metrics.definition import Definition
from reportgen.metrics.predictions import Predictions
from reportgen.result.search import FoundSlice, Search
from reportgen.stats.arrays import Array, Floats, Ints
from reportgen.stats.counted import count_in_all
from reportgen.tasks import task_of
from reportgen.wording import _

MOST_FOUND = 4
_MOST_MERELY_HARD = 2
"""Slices that are merely hard are sought only while fewer than this many of any kind have been found."""
_STRATA, _ROWS_PER_STRATUM = 40, 100
_SHARE_FOR_POWER = 0.05
"""The search says how weak a slice with this share of the rows could be, and still be missed."""
_LONGEST_ERROR = 4
"""Times the mean. Beyond it a number's error counts no more, so that one wild row makes no slice."""
_GIVES_AWAY = 0.9
"""The share of the variance of the truth, or of the loss, that a column may not explain."""


def search_of(
    rows: Rows, scored: ScoredModel, left_out: Mapping[str, str]
) -> tuple[Search, list[FoundSlice]]:
    """Returns what was searched, and the weak slices, the worst first.

    Slices that are worse than their own predictions imply are sought first, then those that are merely hard.
    """
    model, design, task = scored.predictions, scored.bootstrap.design, task_of(scored.predictions)
    metric = next(metric for metric in task.row_metrics() if not metric.lack(model))
    assert metric.row_loss is not None
    loss, strata = metric.row_loss(model).astype(float), _alike(model, design.times)
    if np.isinf(loss).any():
        reasons = dict.fromkeys(rows.searched, _("some rows have an infinite error"))
        return Search(columns=[], left_out={**left_out, **reasons}, candidates=0), []
    typical = _mean_by(strata, loss, design.times)
    revealing = [loss, task.truth_series(model.truth)] if task.has_classes else [loss]
    gives_away = {
        name
        for name, column in rows.searched.items()
        if any(_explains(column, values, design.times) for values in revealing)
    }
    bands = [name for name, column in rows.searched.items() if are_bands(column, model, design.times)]
    left_out = {
        **left_out,
        **dict.fromkeys(bands, _("its values are bands of the score")),
        **dict.fromkeys(sorted(gives_away), _("it gives the outcome or the error away")),
    }
    columns = {name: column for name, column in rows.searched.items() if name not in left_out}
    conditions = Conditions(columns, design.times)
    if not len(conditions):
        return Search(columns=list(columns), left_out=left_out, candidates=0), []

    one_stratum = np.zeros(len(loss), dtype=np.intp)
    # The first loss is set against rows with like predictions, and the second against all the rows.
    unexpected, plain = Loss(loss, strata, typical), Loss(loss, one_stratum, None)
    if task.predicts_numbers:
        unexpected = Loss(np.minimum(loss / np.where(typical > 0, typical, 1), _LONGEST_ERROR), strata, None)
        plain = Loss(
            np.minimum(loss, _LONGEST_ERROR * np.average(loss, weights=design.times)), one_stratum, None
        )
    finder = Finder(conditions, [unexpected, plain], design.times, design.codes, scored.bootstrap.plan.seed)
    search = Search(
        columns=list(columns),
        left_out=left_out,
        candidates=int(finder.candidates.sum()),
        could_miss=finder.could_miss(plain, _SHARE_FOR_POWER * design.independent_units / design.count()),
    )
    weak_slices: list[FoundSlice] = []
    figures = _SliceFigures(rows, scored, metric, conditions, loss, _mean_by(strata, loss, design.weight))
    for kind, most in ((unexpected, MOST_FOUND), (plain, _MOST_MERELY_HARD)):
        while len(weak_slices) < most:
            clearest = finder.next(kind)
            if clearest is None:
                break
            weak_slices.append(figures.of(clearest, is_unexpected=kind is unexpected))
    return search, sorted(
        filter(figures.stands, weak_slices), key=lambda weak: metric.info.sign * (weak.value or 0)
    )


def _alike(model: Predictions, times: Floats | None) -> Ints:
    """Returns strata of rows with like predictions; for bare labels, of rows with the same truth."""
    stated = task_of(model).stated(model)
    if stated is None or (model.score is not None and not model.is_probability):
        return np.unique(model.truth, return_inverse=True)[1]
    count = min(max(count_in_all(len(model), times) // _ROWS_PER_STRATUM, 2), _STRATA)
    return (
        risk_groups(stated, count, times) if model.is_probability else equal_count_bins(stated, count, times)
    )


def _mean_by(codes: Ints, values: Array, weight: Floats | None) -> Floats:
    """Returns, for each row, the weighted mean of the values in its group."""
    sums = np.bincount(codes, values if weight is None else values * weight)
    return np.asarray((sums / np.maximum(np.bincount(codes, weight), 1e-300))[codes])


def _explains(column: Slicing, values: Array, times: Floats | None) -> bool:
    """Returns whether the column explains nearly all the variance of the values.

    Ranges and grades may follow a sharp model's scores, but only what is known afterwards comes this close.
    """
    centred = values - np.average(values, weights=times)
    total, between = (
        np.average(part**2, weights=times) for part in (centred, _mean_by(column.codes, centred, times))
    )
    return bool(np.ptp(centred) and _GIVES_AWAY * total <= between)


class _SliceFigures:
    """A found slice's figures, on all of its rows and with their weights."""

    def __init__(
        self,
        rows: Rows,
        scored: ScoredModel,
        metric: Definition,
        conditions: Conditions,
        loss: Floats,
        typical: Floats,
    ) -> None:
        self.rows, self.scored, self.metric, self.conditions = rows, scored, metric, conditions
        self.loss, self.typical = loss, typical

    def _as_metric(self, losses: Floats, members: Ints) -> float:
        """Returns the metric that these rows' mean loss amounts to."""
        info, weight = self.metric.info, take_rows(self.scored.bootstrap.design.weight, members)
        return info.best - info.sign * float(np.average(losses[members], weights=weight))

    def of(self, found: Found, *, is_unexpected: bool) -> FoundSlice:
        """Returns the slice's figures, with its score corrected for having been searched for."""
        every, whole = np.arange(len(self.loss)), self.scored
        members = self.conditions.rows_of(found.candidate, every)
        bootstrap = bootstrap_within(self.rows, members, whole.predictions, whole.bootstrap)
        of_slice = ScoredModel(whole.predictions.take(members), bootstrap, [self.metric])
        interval, tally = of_slice.interval(self.metric), tallied(of_slice.predictions, bootstrap)
        assert interval.value is not None
        expected = self._as_metric(self.typical, members)
        outside = self._as_metric(self.loss, np.delete(every, members))
        standard_error = np.sqrt(of_slice.draws[self.metric].variance) if interval.ends else 0.0
        gap = abs(interval.value - (expected if is_unexpected else outside))
        # The correction for the winner's curse takes back at most half of the gap.
        correction = self.metric.info.sign * min(found.optimism * standard_error, gap / 2)
        corrected = interval.corrected(correction, self.metric.bounds)
        return FoundSlice(
            **dict(corrected),
            conditions=[self.conditions.words[condition] for condition in found.candidate],
            n=bootstrap.design.count(),
            metric=self.metric.name,
            apparent=interval.value,
            outside=outside,
            expected=expected,
            is_unexpected=is_unexpected,
            events=tally.events if tally else None,
            expected_events=tally.expected_events if tally else None,
        )

    def stands(self, found: FoundSlice) -> bool:
        """Returns whether the slice is still weak when all of its rows count, with their weights.

        The search counts rows alike, and only those that no earlier slice took.
        """
        info = self.metric.info
        against = info.shortfall(found.expected if found.is_unexpected else found.outside)
        return bool(info.shortfall(found.apparent) >= LOSS_THAT_MATTERS * against)

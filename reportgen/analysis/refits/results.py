"""Sums up a series of refits as they come in, so that no refit's predictions need be kept."""

from collections import Counter

import numpy as np

from reportgen.analysis.refits.folds import PooledScores
from reportgen.analysis.refits.member_sums import MemberSums
from reportgen.analysis.refits.moments import ROW_LOSSES, Moments, finest_loss, losses_for, squared_distance
from reportgen.analysis.refits.movement import Movement
from reportgen.analysis.refits.series import Refit, Scored, Series, Table
from reportgen.inputs.models.input_table import Columns
from reportgen.metrics.predictions import Predictions
from reportgen.result.stability import Loss
from reportgen.stats.arrays import Array, Floats, Ints
from reportgen.stats.resampling.design import Design

_MOST_BAG_BITS = 1 << 28
"""The memory, 32 MiB, for recording which rows each refit trained on, at one bit a row."""


class ScoredRows:
    """The scores and running sums of one set of rows: the out-of-bag rows, or the held-out ones."""

    def __init__(self, table: Table, series: Series, like: Predictions) -> None:
        self.truth, self.weight = table.truth, table.weight
        self.moments = Moments(table.truth, like, series.metrics, table.weight)
        self.scores = np.full((series.rounds, len(series.metrics)), np.nan)
        self.loss = finest_loss(like)
        self.round_losses = np.full(series.rounds, np.nan)

    def add(self, index: int, rows: Ints | slice, scored: Scored) -> None:
        """Adds the predictions and scores of round `index`, which are of these rows."""
        self.scores[index] = scored.scores
        row_losses = self.moments.add(rows, scored.predictions)[ROW_LOSSES[self.loss]]
        self.round_losses[index] = self.moments.over_rows(row_losses, rows)


class SeriesResults:
    """What is known of a series so far. `tried` counts its refits, and `made` those that succeeded.

    `like` is any prediction of the recipe, and shows which outputs it has. `held_out_design` says which
    held-out rows belong together, and is given for the series whose `movements` are wanted.
    """

    def __init__(
        self,
        series: Series,
        like: Predictions,
        *,
        keeps_bags: bool = False,
        held_out_design: Design | None = None,
    ) -> None:
        self.series, self.like = series, like
        self.out_of_bag = ScoredRows(series.train, series, like) if series.scores_out_of_bag else None
        self.held_out = None if series.held_out is None else ScoredRows(series.held_out, series, like)
        self.tried = self.made = 0
        self.first_error: str | None = None
        self.warnings: Counter[str] = Counter()
        self._in_bag_rows = 0
        self.bags: list[Array] = []
        """For each of the first rounds, which rows it trained on, as packed bits."""
        self._most_bags = _MOST_BAG_BITS // len(series.train.truth) if keeps_bags else 0
        self.twin_distance: dict[Loss, Floats] = {
            loss: np.zeros(len(self.side.truth))
            for loss in losses_for(like)
            if series.twin_rounds and loss != "log"
        }
        self.twin_count = np.zeros(len(self.side.truth) if series.twin_rounds else 0)
        """How many pairs of twins predicted each row. `twin_distance` sums their distances."""
        self.is_repeatable: bool | None = None
        """Whether a fit with the same rows and seed gave the same predictions. None if that was not seen."""
        self.movements = Movement.for_each(series.metrics, held_out_design) if held_out_design else {}
        self.leaders: list[list[Columns]] = []
        """For each refit that was asked, the inputs that it relies on most."""
        self.pooled = None
        if series.folds and series.trains_on_other_folds:
            self.pooled = PooledScores(series.folds, series.metrics, series.train.weight)
        self.members = None if series.member_rows is None else MemberSums(self.side.truth, series.member_rows)

    @property
    def side(self) -> ScoredRows:
        """The held-out rows if there are any, else the out-of-bag rows."""
        side = self.held_out or self.out_of_bag
        assert side is not None
        return side

    @property
    def in_bag_share(self) -> float:
        """The mean share of the training rows that a refit drew."""
        return self._in_bag_rows / self.tried / len(self.series.train.truth)

    def add(self, index: int, refit: Refit) -> None:
        """Adds the refit of round `index`. One that failed is counted, and the first error is kept."""
        self.tried += 1
        self._in_bag_rows += int(np.count_nonzero(refit.in_bag))
        self.warnings.update(refit.warnings)
        if index < self._most_bags:
            self.bags.append(np.packbits(refit.in_bag))
        left_out = np.flatnonzero(~refit.in_bag)
        if self.pooled:
            self.pooled.add(index, left_out, refit.out_of_bag.predictions if refit.out_of_bag else None)
        if refit.error is not None:
            self.first_error = self.first_error or refit.error
            return
        self.made += 1
        if self.out_of_bag and refit.out_of_bag:
            self.out_of_bag.add(index, left_out, refit.out_of_bag)
        if self.held_out and refit.held_out:
            self.held_out.add(index, slice(None), refit.held_out)
            self._add_movements(refit.held_out)
        self._add_twins(refit, left_out)
        if refit.leaders is not None:
            self.leaders.append(refit.leaders)
        if refit.is_repeatable is not None:
            self.is_repeatable = refit.is_repeatable
        if refit.members is not None and self.members is not None:
            self.members.add(refit.members, None if self.held_out else refit.in_bag)

    def _add_movements(self, scored: Scored) -> None:
        """Adds a refit's held-out predictions to the sums that show how far each metric moves."""
        predictions = scored.predictions.for_scoring()
        for metric, score in zip(self.series.metrics, scored.scores.tolist(), strict=True):
            if metric in self.movements:
                self.movements[metric].add(predictions, score)

    def _add_twins(self, refit: Refit, left_out: Ints) -> None:
        """Adds each row's distance between the refit and its twin, if it has one."""
        first = refit.held_out or refit.out_of_bag
        if refit.twin is None or first is None:
            return
        rows = slice(None) if self.held_out else left_out
        self.twin_count[rows] += 1
        for loss, sums in self.twin_distance.items():
            sums[rows] += _distance(loss, first.predictions, refit.twin)


def _distance(loss: Loss, first: Predictions, second: Predictions) -> Array:
    """Returns each row's distance between two fits' predictions, on the scale of this loss."""
    if loss == "zero_one":
        return np.asarray(first.pred != second.pred)
    first_output, second_output = (
        (first.score, second.score) if loss == "brier" else (first.pred, second.pred)
    )
    assert first_output is not None and second_output is not None
    return squared_distance(first_output, second_output)

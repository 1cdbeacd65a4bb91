"""Sums up a series of refits as they come in, so that no refit's predictions need be kept."""

from collections import Counter

import numpy as np

from reportgen.analysis.refits.member_sums import MemberSums
from reportgen.analysis.refits.moments import ROW_LOSSES, Moments, finest_loss, losses_for, squared_distance
from reportgen.analysis.refits.series import Refit, Scored, Series, Table
from reportgen.metrics.predictions import Predictions
from reportgen.result.stability import Loss
from reportgen.stats.arrays import Array, Ints

_MOST_BAG_BITS = 1 << 28


class ScoredRows:
    """The scores and running sums of one set of rows: the out-of-bag rows, or the held-out ones."""

    def __init__(self, table: Table, series: Series, like: Predictions) -> None:
        self.truth, self.weight = table.truth, table.weight
        self.moments = Moments(table.truth, like, series.metrics, table.weight)
        self.scores = np.full((series.rounds, len(series.metrics)), np.nan)
        self.loss = finest_loss(like)
        self.round_losses = np.full(series.rounds, np.nan)

    def add(self, index: int, rows: Ints | slice, scored: Scored) -> None:
        """Add the predictions and scores of round `index`, which are of these rows."""
        self.scores[index] = scored.scores
        row_losses = self.moments.add(rows, scored.predictions)[ROW_LOSSES[self.loss]]
        self.round_losses[index] = self.moments.over_rows(row_losses, rows)


class SeriesResults:
    """What is known of a series so far. `tried` counts its refits, and `made` those that succeeded.

    `like` is any prediction of the recipe, and shows which outputs it has.
    """

    def __init__(self, series: Series, like: Predictions, *, keeps_bags: bool = False) -> None:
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
        self.twin_distance = {
            loss: np.zeros(len(self.side.truth))
            for loss in losses_for(like)
            if series.has_twin and loss != "log"
        }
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
        """Add the refit of round `index`. One that failed is counted, and the first error is kept."""
        self.tried += 1
        self._in_bag_rows += int(np.count_nonzero(refit.in_bag))
        self.warnings.update(refit.warnings)
        if index < self._most_bags:
            self.bags.append(np.packbits(refit.in_bag))
        if refit.error is not None:
            self.first_error = self.first_error or refit.error
            return
        self.made += 1
        left_out = np.flatnonzero(~refit.in_bag)
        if self.out_of_bag and refit.out_of_bag:
            self.out_of_bag.add(index, left_out, refit.out_of_bag)
        if self.held_out and refit.held_out:
            self.held_out.add(index, slice(None), refit.held_out)
        if refit.twin is not None and (first := refit.held_out or refit.out_of_bag):
            rows = slice(None) if self.held_out else left_out
            for loss, sums in self.twin_distance.items():
                sums[rows] += _distance(loss, first.predictions, refit.twin)
        if refit.members is not None and self.members is not None:
            self.members.add(refit.members, None if self.held_out else refit.in_bag)


def _distance(loss: Loss, first: Predictions, second: Predictions) -> Array:
    """Return each row's distance between two fits' predictions, on the scale of this loss."""
    if loss == "zero_one":
        return np.asarray(first.pred != second.pred)
    ours, theirs = (first.score, second.score) if loss == "brier" else (first.pred, second.pred)
    assert ours is not None and theirs is not None
    return squared_distance(ours, theirs)

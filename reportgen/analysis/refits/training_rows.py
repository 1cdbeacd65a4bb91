"""Finds the training rows whose presence in a training set changes the loss on other rows."""

import numpy as np
from scipy.special import ndtri

from reportgen.analysis.refits.moments import ROW_LOSSES
from reportgen.analysis.refits.results import SeriesResults
from reportgen.analysis.refits.sampling import Sampler
from reportgen.result.stability import TrainingRow
from reportgen.stats.arrays import Floats, Ints
from reportgen.stats.intervals.quantiles import critical
from reportgen.stats.resampling.statistic import ratio

_SHOWN = 10
_FEWEST_ROUNDS = 20


def influential_training_rows(
    result: SeriesResults, sampler: Sampler, numbers: Ints, confidence: float
) -> list[TrainingRow]:
    """Returns up to ten training rows whose effect on the loss is beyond chance, the largest first.

    For each row, the refits that drew it are compared with those that did not, by van der Waerden's test of
    normal scores, with Bonferroni's adjustment for the number of rows. A cluster is named by its first row.
    `numbers` are the rows' numbers in the user's table.
    """
    rounds = np.flatnonzero(np.isfinite(result.side.round_losses[: len(result.bags)]))
    if len(rounds) < _FEWEST_ROUNDS or sampler.unit == "time blocks":
        return []
    losses = result.side.round_losses[rounds]
    scale = np.abs(losses).max()
    if result.held_out is None:
        losses = losses - _usual_losses(result, rounds)
    if np.ptp(losses) <= 1e-9 * scale:
        return []

    losses, ranks = losses - losses.mean(), _normal_scores(losses)
    first_rows = np.unique(sampler.unit_of_row, return_index=True)[1]
    times_drawn, loss_sum, rank_sum = np.zeros((3, len(first_rows)))
    for index, loss, rank in zip(rounds, losses, ranks, strict=True):
        in_bag = np.unpackbits(result.bags[index])[first_rows].astype(float)
        times_drawn += in_bag
        loss_sum += loss * in_bag
        rank_sum += rank * in_bag

    # n₁n₂ / n, for the n₁ rounds with a row and the n₂ without it.
    balance = times_drawn * (len(rounds) - times_drawn) / len(rounds)
    z = np.nan_to_num(ratio(rank_sum, np.sqrt(balance * ranks.var(ddof=1))))
    tail = (1 - confidence) / 2 / len(first_rows)
    significant = np.flatnonzero(np.abs(z) > critical(tail))
    # The mean loss of the rounds with the row, less that of the rounds without it.
    effects = loss_sum[significant] / balance[significant]
    return [
        TrainingRow(row=int(numbers[first_rows[significant[place]]]), effect=float(effects[place]))
        for place in np.argsort(-np.abs(effects), kind="stable")[:_SHOWN]
    ]


def _usual_losses(result: SeriesResults, rounds: Ints) -> Floats:
    """Returns, for each round, the loss that its out-of-bag rows have on average over all rounds.

    It is subtracted because a hard row raises the loss of every round that leaves it out, merely by being
    scored.
    """
    side = result.side
    usual = side.moments.losses[ROW_LOSSES[side.loss]] / np.maximum(side.moments.count, 1)
    left_out = (np.flatnonzero(np.unpackbits(result.bags[index], count=len(usual)) == 0) for index in rounds)
    return np.array([side.moments.over_rows(usual[rows], rows) for rows in left_out])


def _normal_scores(values: Floats) -> Floats:
    """Returns the normal quantile of each value's rank, centred on 0. Ties share their middle rank."""
    ordered = np.sort(values)
    # The rows below a value plus those up to it are twice its middle rank, less one.
    places = np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")
    scores = ndtri(places / (2 * len(values)))
    return np.asarray(scores - scores.mean())

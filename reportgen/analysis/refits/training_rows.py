"""The training rows whose presence in the bag moves the loss on other rows, beyond chance."""

import numpy as np
from scipy.special import ndtri

from reportgen.analysis.refits.ledger import Ledger
from reportgen.analysis.refits.pool import Pool
from reportgen.result.stability import TrainingRow
from reportgen.stats.arrays import Floats, Ints
from reportgen.stats.quantiles import critical
from reportgen.stats.statistic import ratio

_SHOWN = 10
_FEWEST_ROUNDS = 20


def telling_rows(ledger: Ledger, pool: Pool, numbers: Ints, confidence: float) -> list[TrainingRow]:
    """By a rank test of the rounds with a row against those without, adjusted for the number of rows."""
    rounds = np.flatnonzero(np.isfinite(ledger.side.round_losses[: len(ledger.bags)]))
    if len(rounds) < _FEWEST_ROUNDS or pool.unit == "time blocks":
        return []
    losses = ledger.side.round_losses[rounds]
    scale = np.abs(losses).max()
    if ledger.held_out is None:
        losses = losses - _usual_losses(ledger, rounds)
    if np.ptp(losses) <= 1e-9 * scale:
        return []

    losses, ranks = losses - losses.mean(), _normal_scores(losses)
    first_rows = np.unique(pool.unit_of_row, return_index=True)[1]
    present, loss_sum, rank_sum = np.zeros((3, len(first_rows)))
    for index, loss, rank in zip(rounds, losses, ranks, strict=True):
        in_bag = np.unpackbits(ledger.bags[index])[first_rows].astype(float)
        present += in_bag
        loss_sum += loss * in_bag
        rank_sum += rank * in_bag

    balance = present * (len(rounds) - present) / len(rounds)
    z = np.nan_to_num(ratio(rank_sum, np.sqrt(balance * ranks.var(ddof=1))))
    clear = np.flatnonzero(np.abs(z) > critical((1 - confidence) / 2 / len(first_rows)))
    effects = loss_sum[clear] / balance[clear]
    return [
        TrainingRow(row=int(numbers[first_rows[clear[place]]]), effect=float(effects[place]))
        for place in np.argsort(-np.abs(effects), kind="stable")[:_SHOWN]
    ]


def _usual_losses(ledger: Ledger, rounds: Ints) -> Floats:
    """What each round's out-of-bag rows usually lose.

    A hard row raises the loss of every round that leaves it out, merely by being scored.
    """
    side = ledger.side
    usual = side.moments.losses[side.loss] / np.maximum(side.moments.count, 1)
    left_out = (np.flatnonzero(np.unpackbits(ledger.bags[index], count=len(usual)) == 0) for index in rounds)
    return np.array([side.mean(usual[rows], rows) for rows in left_out])


def _normal_scores(values: Floats) -> Floats:
    ordered = np.sort(values)
    places = np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")
    scores = ndtri(places / (2 * len(values)))
    return np.asarray(scores - scores.mean())

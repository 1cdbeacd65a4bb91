"""Score intervals for proportions, also of weighted and clustered rows."""

import numpy as np
from scipy.special import betaincinv

from reportgen.result.base import Interval
from reportgen.stats.arrays import Array, Bools, Floats, Ints
from reportgen.stats.bootstrap import Bootstrap
from reportgen.stats.dependence import design_effect
from reportgen.stats.quantiles import critical
from reportgen.stats.statistic import Tally, kish, ratio

_FEW_EVENTS = 3.5


def _lower_end(share: Array, size: Array, tail: float) -> Floats:
    z = critical(tail)
    events = share * size
    end = (events + z**2 / 2 - z * np.sqrt(events * (1 - share) + z**2 / 4)) / (size + z**2)
    # With one to three events Wilson's near end is too high (Brown, Cai and DasGupta 2001).
    exact = betaincinv(np.maximum(events, 1e-9), size - events + 1, min(2 * tail, 0.5))
    return np.where(events < _FEW_EVENTS, np.minimum(end, exact), end).clip(0, 1)


def wilson(share: Array, size: Array, tail: float) -> tuple[Floats, Floats]:
    """Wilson's interval for shares of `size` independent rows; the size need not be whole."""
    share = np.clip(share, 0, 1)
    return _lower_end(share, size, tail), 1 - _lower_end(1 - share, size, tail)


def effective_size(bootstrap: Bootstrap, hits: Floats, trials: Floats, squares: Floats, tail: float) -> Floats:
    """Independent rows that would give each share its precision (Korn and Graubard 1998).

    `hits` and `trials` are (groups, shares); `squares` is the sum of the trials' squared weights.
    """
    total = trials.sum(axis=0)
    if bootstrap.design.is_plain:
        return np.asarray(total)
    share, rows = ratio(hits.sum(axis=0), total), total**2 / squares
    others = np.where(trials < total * (1 - 1e-9), total - trials, 0)
    pull = np.nan_to_num(ratio(hits - share * trials, others))
    variance = (pull * pull).sum(axis=0) * (1 - 1 / np.count_nonzero(trials, axis=0)) ** 2
    measured = np.nan_to_num(ratio(variance * rows, share * (1 - share)))
    events = rows * np.minimum(share, 1 - share).clip(0)
    return np.asarray(rows / design_effect(bootstrap, measured, events, rows / kish(trials), tail))


def proportions(bootstrap: Bootstrap, hit: Bools, cell: Ints, cells: int) -> list[Interval]:
    """For each cell, such as a class or a bin, the share of its rows that are hits."""
    hits, trials = (bootstrap.by_group(Tally(values, cell, cells)) for values in (hit, None))
    shares, tail = ratio(hits.sum(axis=0), trials.sum(axis=0)).clip(0, 1), (1 - bootstrap.plan.confidence) / 2
    present = np.isfinite(shares)
    ends = np.full((2, cells), np.nan)
    weight = bootstrap.design.weight
    squares = np.bincount(cell, None if weight is None else weight**2, cells).astype(float)
    size = effective_size(bootstrap, hits[:, present], trials[:, present], squares[present], tail)
    ends[:, present] = wilson(shares[present], size, tail)
    return [
        Interval(
            value=share, low=min(low, share), high=max(high, share), method="wilson", monte_carlo_error=0
        )
        if np.isfinite(share)
        else Interval(value=None, reason="no rows")
        for share, low, high in zip(shares.tolist(), *ends.tolist(), strict=True)
    ]

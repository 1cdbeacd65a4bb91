"""Score intervals for proportions, also of weighted and clustered rows."""

import numpy as np
from scipy.special import betaincinv, stdtrit

from reportgen.result.base import Interval
from reportgen.stats.arrays import Array, Bools, Floats, Ints
from reportgen.stats.bootstrap import Bootstrap
from reportgen.stats.quantiles import critical
from reportgen.stats.statistic import Tally, ratio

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


def kish(weights: Floats) -> Floats:
    """Along the first axis, the count of equal weights that would give a mean the same precision."""
    return ratio(weights.sum(axis=0) ** 2, (weights * weights).sum(axis=0))


def effective_size(bootstrap: Bootstrap, hits: Floats, trials: Floats, tail: float) -> Floats:
    """Independent rows that would give each share its precision. The arrays are (groups, shares).

    After Korn and Graubard (1998): p(1 − p) over the jackknife variance, less for few units.
    """
    total = trials.sum(axis=0)
    if bootstrap.design.is_plain:
        return np.asarray(total)
    share = ratio(hits.sum(axis=0), total)
    pull = np.nan_to_num(
        ratio(hits - share * trials, np.where(trials < total * (1 - 1e-9), total - trials, 0))
    )
    used = np.maximum(np.count_nonzero(trials, axis=0), 1)
    variance = (pull * pull).sum(axis=0) * (1 - 1 / used)
    units = kish(trials)
    measured = ratio(variance, share * (1 - share))
    events = np.nan_to_num(kish(np.where(share > 0.5, trials - hits, hits).clip(0)))
    return pooled_size(bootstrap, np.nan_to_num(measured), events, units, total, tail)


def pooled_size(
    bootstrap: Bootstrap, measured: Array, events: Array, units: Array, total: Array, tail: float
) -> Floats:
    """Effective rows, from a measured variance per unit of p(1 − p) that rests on `events` units.

    A few events cannot show how much rows go together, so the measure is drawn toward a cautious guess.
    """
    independent = bootstrap.weight_per_row / total
    guess = independent + PRIOR_CORRELATION * np.maximum(1 / units - independent, 0)
    if bootstrap.is_grouped:
        guess = independent * bootstrap.guessed_design_effect(PRIOR_CORRELATION)
    variance = np.maximum((events * measured + PRIOR_EVENTS * guess) / (events + PRIOR_EVENTS), measured)
    if bootstrap.design.codes is not None:
        variance = np.maximum(variance, independent)
    return np.asarray((critical(tail) / stdtrit(np.maximum(units - 1, 1), tail)) ** 2 / variance)


PRIOR_CORRELATION = 0.2
PRIOR_EVENTS = 2.0


def proportions(bootstrap: Bootstrap, hit: Bools, cell: Ints, cells: int) -> list[Interval]:
    """For each cell, such as a class or a bin, the share of its rows that are hits."""
    hits, trials = (bootstrap.by_group(Tally(values, cell, cells)) for values in (hit, None))
    shares, tail = ratio(hits.sum(axis=0), trials.sum(axis=0)).clip(0, 1), (1 - bootstrap.plan.confidence) / 2
    present = np.isfinite(shares)
    ends = np.full((2, cells), np.nan)
    size = effective_size(bootstrap, hits[:, present], trials[:, present], tail)
    ends[:, present] = wilson(shares[present], size, tail)
    return [
        Interval(
            value=share, low=min(low, share), high=max(high, share), method="wilson", monte_carlo_error=0
        )
        if np.isfinite(share)
        else Interval(value=None, reason="no rows")
        for share, low, high in zip(shares.tolist(), *ends.tolist(), strict=True)
    ]

"""Score intervals for proportions, also of weighted and clustered rows."""

import numpy as np
from scipy.special import betaincinv

from reportgen.result.base import Interval
from reportgen.stats.arrays import Array, Bools, Floats, Ints
from reportgen.stats.intervals.dependence import design_effect, trust_in
from reportgen.stats.intervals.quantiles import critical
from reportgen.stats.resampling.bootstrap import Bootstrap
from reportgen.stats.resampling.statistic import Tally, kish, ratio
from reportgen.wording import _

FEW_EVENTS = 3.5
"""With one to three events Wilson's near end is too high (Brown, Cai and DasGupta 2001)."""


def _lower_end(share: Array, size: Array, tail: float) -> Floats:
    """Returns Wilson's lower end, or after few events the exact one-sided bound if that is lower."""
    z = critical(tail)
    events = share * size
    end = (events + z**2 / 2 - z * np.sqrt(events * (1 - share) + z**2 / 4)) / (size + z**2)
    exact = betaincinv(np.maximum(events, 1e-9), size - events + 1, min(2 * tail, 0.5))
    return np.asarray(np.where(events < FEW_EVENTS, np.minimum(end, exact), end).clip(0, 1))


def wilson(share: Array, size: Array, tail: float) -> tuple[Floats, Floats]:
    """Returns (x + z²/2 ± z √(x(1 − x/n) + z²/4)) / (n + z²), for x events in n rows (Wilson 1927).

    The size n need not be whole.
    """
    share = np.clip(share, 0, 1)
    return _lower_end(share, size, tail), 1 - _lower_end(1 - share, size, tail)


def clopper_pearson(share: float, size: float, tail: float) -> tuple[float, float]:
    """Returns the exact interval of a share, for tails so thin that Wilson's normal curve is too rough."""
    events, others = share * size, (1 - share) * size
    low = betaincinv(events, others + 1, tail) if events > 0 else 0.0
    return float(low), 1 - float(betaincinv(others, events + 1, tail) if others > 0 else 0.0)


def effective_size(
    bootstrap: Bootstrap, by_group: tuple[Floats, Floats], squares: tuple[Floats, Floats], tail: float
) -> Floats:
    """Returns how many independent rows would give each share its precision (Korn and Graubard 1998).

    `by_group` holds the weights of the hits and of the trials, each as (groups, shares). `squares` holds the
    sums of their squared weights.
    """
    (hits, trials), (hit_squares, trial_squares) = by_group, squares
    total = trials.sum(axis=0)
    if bootstrap.design.is_plain:
        return np.asarray(total)
    if bootstrap.design.is_counted and bootstrap.design.is_unweighted:
        return np.asarray(total**2 / trial_squares)
    share = ratio(hits.sum(axis=0), total)
    rows = total**2 / trial_squares  # Kish's count
    # The measured design effect is the jackknife's variance over the binomial one.
    trials_elsewhere = np.where(trials < total * (1 - 1e-9), total - trials, 0)
    influence = np.nan_to_num(ratio(hits - share * trials, trials_elsewhere))
    measured = np.nan_to_num(ratio((influence * influence).sum(axis=0) * rows, share * (1 - share)))
    if bootstrap.design.codes is not None and bootstrap.design.is_unweighted:
        measured = np.maximum(measured, 1)  # rows that belong together are never better than independent ones
    # Kish's count of the rarer outcome, hits or misses, says how far that measure can be trusted.
    events = np.minimum(
        ratio((share * total) ** 2, hit_squares),
        ratio(((1 - share) * total) ** 2, trial_squares - hit_squares),
    )
    trust = trust_in(np.nan_to_num(events))
    effect = design_effect(bootstrap, tail, measured=measured, trust=trust, rows=rows, units=kish(trials))
    return np.asarray(rows / effect)


def shares_and_sizes(bootstrap: Bootstrap, hit: Bools, cell: Ints, cells: int) -> tuple[Floats, Floats]:
    """Returns each cell's share of hits and its effective number of rows. Both are NaN if it has no rows."""
    tallies = Tally(hit, cell, cells), Tally(None, cell, cells)
    hits, trials = map(bootstrap.by_group, tallies)
    shares = ratio(hits.sum(axis=0), trials.sum(axis=0)).clip(0, 1)
    tail = (1 - bootstrap.plan.confidence) / 2
    present = np.isfinite(shares)
    sizes = np.full(cells, np.nan)
    hit_squares, squares = (
        tally.total(bootstrap.design.squared_weight, len(hit))[present] for tally in tallies
    )
    by_group = hits[:, present], trials[:, present]
    sizes[present] = effective_size(bootstrap, by_group, (hit_squares, squares), tail)
    return shares, sizes


def proportions(bootstrap: Bootstrap, hit: Bools, cell: Ints, cells: int) -> list[Interval]:
    """Returns, for each cell such as a class or a bin, the share of its rows that are hits."""
    shares, sizes = shares_and_sizes(bootstrap, hit, cell, cells)
    ends = np.array(wilson(shares, sizes, (1 - bootstrap.plan.confidence) / 2))
    return [
        Interval(
            value=share, low=min(low, share), high=max(high, share), method="wilson", monte_carlo_error=0
        )
        if np.isfinite(share)
        else Interval(value=None, reason=_("no rows"))
        for share, low, high in zip(shares.tolist(), *ends.tolist(), strict=True)
    ]

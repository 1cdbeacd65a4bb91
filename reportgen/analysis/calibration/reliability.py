"""The calibration plot: groups of rows, a smooth curve with its band, and the scores by outcome."""

import math

import numpy as np

from reportgen.analysis.shared.histograms import (
    FEW_VALUES,
    joined_with_neighbours,
    quantiles,
    risk_groups,
    round_off,
)
from reportgen.analysis.shared.operating_points import Share, WeightSums, banded
from reportgen.result.base import Curve, Histogram
from reportgen.result.performance import LOW_RISK
from reportgen.stats.arrays import Bools, Floats, Ints
from reportgen.stats.binning import edges_reached
from reportgen.stats.resampling.bootstrap import Bootstrap
from reportgen.stats.resampling.design import Design
from reportgen.stats.resampling.statistic import Tally

GROUPS = 10
_FINE_GROUPS, _POINTS, _HISTOGRAM_BINS = 100, 40, 24


def reliability(probability: Floats, hit: Bools, cell: Ints, bootstrap: Bootstrap) -> Curve:
    """Returns the share that came true against the mean probability, in each group."""
    return _averaged(probability, hit, cell, np.eye(cell.max() + 1), bootstrap)


def smooth_curve(probability: Floats, hit: Bools, bootstrap: Bootstrap) -> Curve | None:
    """Returns a smooth calibration curve, or None if the probabilities have few distinct values.

    Outcomes and probabilities are averaged under the same Gaussian kernel, so smoothing moves no calibrated
    model off the diagonal.
    """
    cell = risk_groups(probability, _FINE_GROUPS, bootstrap.design.known_times)
    count = int(cell.max()) + 1
    if count <= FEW_VALUES:
        return None
    rate = np.average(hit, weights=bootstrap.design.times)
    events = bootstrap.effective_rows * min(rate, 1 - rate)
    # The bandwidth is a share of the groups. It shrinks at the usual rate for a kernel, n^(−1/5), with n the
    # rows of the rarer outcome.
    width = np.clip(0.22 * max(events, 1) ** -0.2, 0.03, 0.15)
    # Centres beyond the ends bring the curve out to the lowest and the highest risks.
    distance = np.linspace(0, 1, count)[:, None] - np.linspace(-width, 1 + width, _POINTS)
    return _averaged(probability, hit, cell, np.exp(-((distance / width) ** 2) / 2), bootstrap)


def _averaged(probability: Floats, hit: Bools, cell: Ints, window: Floats, bootstrap: Bootstrap) -> Curve:
    """Returns the mean outcome against the mean probability, under weights of shape (groups, points)."""
    design, count = bootstrap.design, len(window)
    rows = Tally(None, cell, count)
    mass, squares = (rows.total(weight, len(cell)) for weight in (design.weight, design.squared_weight))
    window = window * (mass @ window) / (squares @ window**2)  # its total is then Kish's count of the rows

    def under_window(tally: Tally) -> WeightSums:
        return WeightSums(
            bootstrap.by_group(tally) @ window, tally.total(design.squared_weight, len(cell)) @ window**2
        )

    share = Share(bootstrap, under_window(Tally(hit, cell, count)), under_window(rows))
    stated = Tally(probability, cell, count).total(design.weight, len(cell)) @ window / (mass @ window)
    return banded(stated.clip(0, 1), share.value, share.low, share.high)


def _risk_edges(low: float, median: float, high: float) -> Floats:
    """Returns the edges of equal bins, of which the lowest are split by equal ratios where risks are low.

    Such bins can be drawn on a linear axis and on a logarithmic one alike.
    """
    step = round_off((high - low) / _HISTOGRAM_BINS, (high - low) / _HISTOGRAM_BINS / 2)
    equal = (step * np.arange(math.floor(low / step), math.floor(high / step) + 2)).clip(0, 1)
    if not 0 < median < LOW_RISK:
        return np.unique(equal)
    by_ratio = np.geomspace(max(low, median / 100) * 0.9, high, _HISTOGRAM_BINS + 1)
    # Geometric edges serve for as long as their bins are narrower than the equal ones.
    finer = by_ratio[:-1][np.diff(by_ratio) < step].tolist() or [by_ratio[0]]
    rounded = [round_off(edge, edge / 30) for edge in finer]
    return np.unique(np.r_[rounded, equal[equal > rounded[-1] + step / 2], equal[-1]])


def by_outcome(probability: Floats, hit: Bools, design: Design) -> list[Histogram]:
    """Returns histograms of the probability, for the rows where it did not come true and where it did.

    A censored row is counted with those that stand for it.
    """
    times = design.known_times
    low, median, high = quantiles(probability, np.array([0.005, 0.5, 1]), times)
    if high <= low:
        return []
    edges = _risk_edges(low, median, high)
    cell = edges_reached(probability, edges[1:-1])
    joined = joined_with_neighbours(np.bincount(cell, times, len(edges) - 1).astype(np.intp))
    edges = np.r_[edges[np.unique(joined, return_index=True)[1]], edges[-1]]
    if design.follow_up is not None and times is not None:
        times = times * design.follow_up.scoring_weight / design.follow_up.plain_weight
    counts = np.bincount(2 * joined[cell] + hit, times, 2 * len(edges) - 2).round().astype(np.intp)
    return [Histogram(edges=edges.tolist(), counts=counts[side::2].tolist(), is_open=True) for side in (0, 1)]

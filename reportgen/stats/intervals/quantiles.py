"""Intervals read from the quantiles of the replicates: percentile, BCa and studentised."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtr, ndtri, stdtrit

from reportgen.result.base import Allowance, Range, stretch
from reportgen.stats.arrays import Array, Floats
from reportgen.stats.resampling.bootstrap import Draws
from reportgen.stats.resampling.counts import resampled_sums
from reportgen.stats.resampling.statistic import ratio

FEWEST_REPLICATES = 10
LEAST_ERROR = 0.05
"""Of the sample's. A resample of equal losses has no spread; its t is huge, but must stay finite."""
MOST_JACKKNIFE_ERROR = 2.0
"""Times the delta method's. That is too small on few or unequal units, and the jackknife overshoots."""
_SIDES = np.array([-1.0, 1.0])


@dataclass(frozen=True)
class Ends:
    """The two ends of an interval, and the name of the method that gave them."""

    low: float
    high: float
    method: str
    noise: float = 0.0
    """Monte Carlo standard error of the less certain end."""
    is_resampled: bool = False
    """The ends were read from the replicates."""
    allowance: Allowance | None = None
    before_allowance: Range | None = None
    """The ends before they were widened for what the sample may lack, if they were."""
    mean_loss: float | None = None
    """The rows' mean loss, if the losses have a long tail."""

    def holding(self, other: "Ends | None") -> "Ends":
        """Returns these ends, widened where `other` reaches further."""
        if other is None or (self.low <= other.low and other.high <= self.high):
            return self
        low, high = min(self.low, other.low), max(self.high, other.high)
        return replace(self, low=low, high=high, noise=max(self.noise, other.noise))

    def stretched(self, centre: float, factor: float) -> "Ends":
        """Returns these ends with their distances from `centre` multiplied by `factor`."""
        low, high = stretch((self.low, self.high), centre, factor)
        before = self.before_allowance and stretch(self.before_allowance, centre, factor)
        return replace(self, low=low, high=high, noise=self.noise * factor, before_allowance=before)


def critical(tail: float) -> float:
    """The value that a standard normal variable exceeds with probability `tail`."""
    return float(-ndtri(tail))


def student(tail: float, freedom: Array | float) -> Floats:
    """Returns the value that Student's t exceeds with probability `tail`, on at least 1 degree of freedom."""
    return np.asarray(-stdtrit(np.maximum(freedom, 1), tail))


def _at(ordered: Floats, z: Array) -> Floats:
    # The k-th of B replicates is on average at k / (B + 1) (Davison and Hinkley 1997).
    return np.asarray(np.interp(ndtr(z) * (len(ordered) + 1) - 1, np.arange(len(ordered)), ordered))


def _read(ordered: Floats, z: Array, method: str, *, bias_is_estimated: bool = False) -> Ends:
    """The quantiles at normal scores `z`, and their Monte Carlo error by the delta method."""
    z = np.clip(z, -8, 8)
    near = np.clip(z, ndtri(2 / (len(ordered) + 4)), -ndtri(2 / (len(ordered) + 4)))
    slope = (_at(ordered, near + 0.4) - _at(ordered, near - 0.4)) / 0.8
    tail, density = ndtr(-np.abs(z)), np.exp(-(z**2) / 2)
    variance = tail * (1 - tail)
    if bias_is_estimated:
        variance = variance + density**2 - 2 * density * tail
    noise = slope * np.minimum(np.sqrt(2 * np.pi * variance / len(ordered)) / density, 1)
    low, high = _at(ordered, z)
    return Ends(float(low), float(high), method, float(noise.max()), is_resampled=True)


def percentile(draws: Draws, tail: float) -> Ends | None:
    """Returns the replicates' quantiles at `tail` and 1 − `tail`, or None if they are too few."""
    if len(draws.ordered) < FEWEST_REPLICATES:
        return None
    return _read(draws.ordered, _SIDES * critical(tail), "percentile")


def acceleration(draws: Draws) -> float:
    """ΣU³ / (6 (ΣU²)^1.5), from the jackknife values U."""
    if not draws.influence.any():
        return 0.0
    influence = draws.influence / np.abs(draws.influence).max()
    return float((influence * influence) @ influence / (6 * (influence @ influence) ** 1.5))


def bca(draws: Draws, tail: float) -> Ends | None:
    """The quantiles at Φ(z₀ + (z₀ + z) / (1 − a(z₀ + z))) (Efron 1987).

    None when all the replicates lie on one side of the estimate, or on it.
    """
    ordered = draws.ordered
    if len(ordered) < FEWEST_REPLICATES:
        return None
    below, up_to = (
        np.searchsorted(ordered, draws.value - draws.rounding, "left"),
        np.searchsorted(ordered, draws.value + draws.rounding, "right"),
    )
    share = (below + up_to) / (2 * len(ordered))  # replicates equal to the estimate count half
    if share in (0, 1) or up_to - below == len(ordered):
        return None
    bias = ndtri(share)
    z = bias + _SIDES * critical(tail)
    return _read(
        ordered, bias + z / np.maximum(1 - acceleration(draws) * z, 1e-9), "bca", bias_is_estimated=True
    )


def studentised(draws: Draws, tail: float) -> Ends | None:
    """θ + se · the quantiles of (θ − θ*) / se*, se* by the delta method (Davison and Hinkley 1997)."""
    statistic, parts = draws.statistic, draws.group_sums
    width, scale = parts.shape[1], np.abs(parts).sum(axis=0)
    products = (parts[:, :, None] * parts[:, None, :]).reshape(len(parts), -1)
    columns = np.hstack([parts, products])

    def estimate_and_error(sums: Floats) -> tuple[Floats, Floats]:
        slope = statistic.gradient(sums[:, :width], scale)
        variance = np.einsum("bi,bij,bj->b", slope, sums[:, width:].reshape(-1, width, width), slope)
        return statistic.combine(sums[:, :width]), np.sqrt(np.maximum(variance, 0))

    _, (error,) = estimate_and_error(columns.sum(axis=0, keepdims=True))
    if not (draws.variance and error > 0):
        return None
    values, errors = estimate_and_error(resampled_sums(columns, draws.bootstrap.plan))
    pivots = ratio(draws.value - values, np.maximum(errors, LEAST_ERROR * error))
    pivots = np.sort(pivots[np.isfinite(pivots)])
    if len(pivots) < max(len(values) / 2, FEWEST_REPLICATES):
        return None
    error = np.clip(np.sqrt(draws.variance), error, MOST_JACKKNIFE_ERROR * error)
    return _read(draws.value + error * pivots, _SIDES * critical(tail), "studentised")

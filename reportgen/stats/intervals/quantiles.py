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
"""A resample's standard error is at least this share of the sample's, so that its t stays finite even if
its losses are all equal."""
MOST_JACKKNIFE_ERROR = 2.0
"""The standard error is the jackknife's, up to this multiple of the delta method's. On few or unequal units
the delta method's is too small, and the jackknife overshoots."""
_SIDES = np.array([-1.0, 1.0])
_SLOPE_STEP = 0.4
"""The slope of the replicates' quantiles is measured this far in z to either side of an end."""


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
    """Returns the value that a standard normal variable exceeds with probability `tail`."""
    return float(-ndtri(tail))


def student(tail: float, freedom: Array | float) -> Floats:
    """Returns the value that Student's t exceeds with probability `tail`, on at least 1 degree of freedom."""
    return np.asarray(-stdtrit(np.maximum(freedom, 1), tail))


def _at(ordered: Floats, z: Array) -> Floats:
    """Returns the quantiles of the sorted replicates at the probabilities Φ(z)."""
    # The k-th of B replicates is on average at k / (B + 1) (Davison and Hinkley 1997).
    return np.asarray(np.interp(ndtr(z) * (len(ordered) + 1) - 1, np.arange(len(ordered)), ordered))


def _read(ordered: Floats, z: Array, method: str, *, bias_is_estimated: bool = False) -> Ends:
    """Returns the quantiles at the two normal scores `z`, with their Monte Carlo error.

    That error is by the delta method: the error of the score, times the slope of the quantiles in z.
    `bias_is_estimated` adds the noise of BCa's z₀, which is read from the same replicates.
    """
    z = np.clip(z, -8, 8)
    lowest_z = ndtri(2 / (len(ordered) + 4))  # about that of the second smallest replicate
    inner_z = np.clip(z, lowest_z, -lowest_z)
    slope = (_at(ordered, inner_z + _SLOPE_STEP) - _at(ordered, inner_z - _SLOPE_STEP)) / (2 * _SLOPE_STEP)
    tail, density = ndtr(-np.abs(z)), np.exp(-(z**2) / 2)
    variance = tail * (1 - tail)
    if bias_is_estimated:
        variance = variance + density**2 - 2 * density * tail
    error_of_z = np.sqrt(2 * np.pi * variance / len(ordered)) / density
    noise = slope * np.minimum(error_of_z, 1)
    low, high = _at(ordered, z)
    return Ends(float(low), float(high), method, float(noise.max()), is_resampled=True)


def percentile(draws: Draws, tail: float) -> Ends | None:
    """Returns the replicates' quantiles at `tail` and 1 − `tail`, or None if they are too few."""
    if len(draws.ordered) < FEWEST_REPLICATES:
        return None
    return _read(draws.ordered, _SIDES * critical(tail), "percentile")


def acceleration(draws: Draws) -> float:
    """Returns BCa's acceleration, ΣU³ / (6 (ΣU²)^1.5), from the jackknife values U (Efron 1987)."""
    if not draws.influence.any():
        return 0.0
    influence = draws.influence / np.abs(draws.influence).max()
    return float((influence * influence) @ influence / (6 * (influence @ influence) ** 1.5))


def bca(draws: Draws, tail: float) -> Ends | None:
    """Returns the BCa ends: the quantiles at Φ(z₀ + (z₀ + z) / (1 − a(z₀ + z))) (Efron 1987).

    z₀ is the bias correction and a the acceleration. Returns None if the replicates are too few, or all lie
    on one side of the estimate, or on it.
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
    adjusted_z = bias + z / np.maximum(1 - acceleration(draws) * z, 1e-9)
    return _read(ordered, adjusted_z, "bca", bias_is_estimated=True)


def studentised(draws: Draws, tail: float) -> Ends | None:
    """Returns the bootstrap-t ends, θ + se · the quantiles of (θ − θ*) / se* (Davison and Hinkley 1997).

    Each resample's se* is by the delta method, so the products of the sums' parts are resampled beside the
    parts. Returns None if the statistic does not vary, or is undefined on most resamples.
    """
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

"""How surprising is a slice's loss, were the columns unrelated to it?"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr

from reportgen.stats.arrays import Floats, Ints

_LEVELS = 64
_TILTS = np.geomspace(0.003, 40, 60)
"""The grid of exponential tilts over which Chernoff's bound is optimised."""
_SIMULATED_CONTESTS = 400
_LEAST_OVERLAP = 0.4
"""Candidates compete with the winner from this cosine between their rows and its rows."""


@dataclass(frozen=True, eq=False)
class ExchangeTest:
    """Tests a slice against rows of one stratum being exchangeable: any could have had another's loss."""

    loss: Floats
    """Not negative, and without a long tail."""
    strata: Ints
    among: Ints
    """The rows that are still in the search."""
    times: Floats | None
    """How many cases each row stands for, if the rows are counted."""
    units: Ints | None
    """Each row's cluster or block of time."""

    @cached_property
    def _level(self) -> Floats:
        """The loss in steps of a sixty-fourth of the largest, so that a stratum is a short histogram."""
        return np.asarray((self.loss * (_LEVELS / (self.loss.max() or 1))).round())

    def _count(self, cells: Ints, rows: Ints, width: int) -> Floats:
        """Returns the number of these rows in each cell."""
        return np.bincount(cells, None if self.times is None else self.times[rows], width).astype(float)

    @cached_property
    def _shares(self) -> Floats:
        """(strata, levels): the distribution of the loss within each stratum."""
        cells = self.strata[self.among] * (_LEVELS + 1) + self._level[self.among].astype(np.intp)
        counts = self._count(cells, self.among, (self.strata.max() + 1) * (_LEVELS + 1)).reshape(
            -1, _LEVELS + 1
        )
        counts[counts.sum(axis=1) == 0, 0] = 1  # an empty stratum must not divide by zero
        return np.asarray(counts / counts.sum(axis=1, keepdims=True))

    @cached_property
    def _cumulants(self) -> Floats:
        """(strata, tilts): log E exp(tilt × loss)."""
        return np.log(self._shares @ np.exp(np.outer(np.arange(_LEVELS + 1) / _LEVELS, _TILTS)))

    def evidence(self, rows: Ints) -> float:
        """Returns the evidence that these rows' loss is high, as a squared normal score.

        It is twice the exponent of Chernoff's bound, which holds for skewed losses and few rows too.
        """
        times = np.ones(len(rows)) if self.times is None else self.times[rows]
        rows_by_stratum = self._count(self.strata[rows], rows, len(self._shares))
        share = times.sum() / (len(self.among) if self.times is None else self.times[self.among].sum())
        summed_levels = times @ self._level[rows]
        exponent = (_TILTS * summed_levels / _LEVELS - rows_by_stratum @ self._cumulants).max()
        # 1 − share is the finite-population correction: the slice is drawn without replacement.
        if_independent = 2 * max(float(exponent), 0) / (1 - share)
        return if_independent if self.units is None else min(if_independent, self._by_unit(rows, share))

    def _by_unit(self, rows: Ints, share: float) -> float:
        """Returns the evidence of a self-normalised sum, which a few bad clusters cannot make large."""
        assert self.units is not None
        stratum_means = self._shares @ np.arange(_LEVELS + 1)
        residual = self._level - stratum_means[self.strata]
        residual = residual if self.times is None else residual * self.times
        inside, whole = (
            np.bincount(self.units[r], residual[r], self.units.max() + 1) for r in (rows, self.among)
        )
        excess = inside - share * whole
        return float(max(excess.sum(), 0) ** 2 / (excess @ excess or 1))


def deviance(observed: Floats, expected: Floats) -> Floats:
    """Returns the Poisson deviance where more was observed than expected, and else 0.

    It is a quick stand-in for the evidence, by which the candidates are screened.
    """
    observed = np.maximum(observed, expected)
    return np.asarray(2 * (observed * np.log(observed / expected) - observed + expected))


def optimism(members: Floats, z: Floats, penalty: Floats, bar: float, seed: int) -> float:
    """Returns by how many standard errors the first candidate is flattered for winning and passing the bar.

    `members` is (candidates, rows). The contest is run again with noise that candidates share as they share
    rows, and the winner's noise is averaged (Efron 1983). Those that hardly overlap are other slices.

    The winner's curse has two parts, which are added: the mean noise of whichever candidate wins, and the
    mean of a normal error given that it cleared the bar (the inverse Mills ratio).
    """
    scaled = members / np.sqrt(np.maximum(members.sum(axis=1, keepdims=True), 1))
    overlap = scaled @ scaled.T
    near = np.flatnonzero(overlap[0] >= min(_LEAST_OVERLAP, overlap[0, 0]))
    rng = np.random.default_rng([seed, 4])
    noise = rng.multivariate_normal(
        np.zeros(len(near)),
        overlap[np.ix_(near, near)],
        _SIMULATED_CONTESTS,
        check_valid="ignore",
        method="eigh",
    )
    winners = ((z[near] + noise) ** 2 - penalty[near]).argmax(axis=1)
    of_winning = max(float((noise[np.arange(len(noise)), winners] - noise[:, 0]).mean()), 0)
    of_passing = 0.0
    for _step in range(2):  # the ratio depends on the true z, so it is refined by iteration
        to_bar = bar - (z[0] - of_passing)
        of_passing = float(np.exp(-(to_bar**2) / 2) / np.sqrt(2 * np.pi) / ndtr(-to_bar))
    return of_winning + of_passing

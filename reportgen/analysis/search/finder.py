"""Picks the clearest weak slice, takes its rows out, and looks again."""

import math
from dataclasses import dataclass
from heapq import nlargest
from operator import itemgetter

import numpy as np

from reportgen.analysis.search.conditions import FEWEST_ROWS, Candidate, Conditions
from reportgen.analysis.search.evidence import ExchangeTest, deviance, optimism
from reportgen.stats.arrays import Floats, Ints
from reportgen.stats.intervals.quantiles import critical

FALSE_ALARMS = (0.004, 0.02, 0.02)
"""The chance of a false slice of one, two and three conditions. Each is shared among the slices of that size
by Bonferroni's rule, which overstates it where slices overlap."""
LOSS_THAT_MATTERS = 1.25
"""A weak slice has at least this many times the expected loss."""
_LARGEST_SHARE = 0.6
_PAIRS_EXTENDED = 12
"""So many of the best pairs are tried with a third condition."""
_POOL, _CONFIRMED = 120, 12
"""So many candidates are kept by the rough screening, and so many of those get the full test."""
_ROWS_OVERLAID = 300
"""The rows are thinned to about this many of the winner's, to measure its overlap with other candidates."""
_MISS_RATE = 0.2
_FOR_A_CONDITION = 5.0
"""Evidence that a further condition must add beyond its share of the luck: plain slices are more use."""


@dataclass(frozen=True, eq=False)
class Loss:
    """Each row's loss, with the strata within which rows are compared."""

    values: Floats
    strata: Ints
    expected: Floats | None
    """For each row; None where it is the same for all."""


@dataclass(frozen=True, eq=False)
class Found:
    """A slice that passed the test, and how much being searched for has flattered it."""

    candidate: Candidate
    optimism: float
    """In standard errors."""


class Finder:
    """Searches all slices of up to three conditions for a high loss, allowing for their number."""

    def __init__(
        self, conditions: Conditions, losses: list[Loss], times: Floats | None, units: Ints | None, seed: int
    ) -> None:
        self.conditions, self.times, self.units, self.seed = conditions, times, units, seed
        # Each series is summed under every pair of conditions, once. The first counts the rows.
        self._summed: list[Floats] = []
        for loss in losses:
            for values in (loss.values, loss.expected):
                if values is not None and not any(values is known for known in self._summed):
                    self._summed.append(values)
        self._series = [times, *(values if times is None else values * times for values in self._summed)]
        self.among = np.arange(len(losses[0].values))
        """The rows that no slice has taken yet."""
        self._pairs = list(conditions.pairs(self._series, self.among))
        self.candidates = np.array(
            [max(math.comb(len(conditions), size), 1) for size in (1, 2, 3)], dtype=float
        )
        """How many slices there are of one, two and three conditions."""
        self._bars = np.array(list(map(critical, FALSE_ALARMS / self.candidates)))
        """The z that a slice of one, two and three conditions must reach."""
        self._penalties = self._bars**2 + _FOR_A_CONDITION * np.arange(3)
        """What is taken off z² when slices with different numbers of conditions compete."""

    def _place_of(self, values: Floats) -> int:
        """Returns the place of these values among the series that are summed."""
        return next(place for place, known in enumerate(self._summed, start=1) if known is values)

    def next(self, loss: Loss) -> Found | None:
        """Returns the clearest weak slice among the remaining rows and takes its rows out; None if none is
        clear.
        """
        pool = self._screened(loss)
        test = ExchangeTest(loss.values, loss.strata, self.among, self.times, self.units)
        rows = {
            candidate: self.conditions.rows_of(candidate, self.among) for candidate in list(pool)[:_CONFIRMED]
        }
        z = {candidate: math.sqrt(test.evidence(members)) for candidate, members in rows.items()}
        clear = [candidate for candidate in rows if z[candidate] >= self._bars[len(candidate) - 1]]
        if not clear:
            return None
        best = max(clear, key=lambda candidate: z[candidate] ** 2 - self._penalties[len(candidate) - 1])
        found = Found(best, self._optimism(best, z[best], pool))
        for sums, taken in zip(self._pairs, self.conditions.pairs(self._series, rows[best]), strict=True):
            sums -= taken
        self.among = np.setdiff1d(self.among, rows[best], assume_unique=True)
        return found

    def could_miss(self, loss: Loss, share: float) -> float | None:
        """Returns how many times the usual loss a slice of this share needs to be found four times in five.

        It is for a slice of two conditions, and None if such a slice would have too few rows.
        """
        totals = self._totals()
        expected = share * totals[self._place_of(loss.values)]
        if not expected or share * totals[0] < FEWEST_ROWS:
            return None
        factors = np.geomspace(1, 100, 400)
        z = np.sqrt(deviance(factors * expected, np.full(len(factors), expected)) / self._dispersion(loss))
        return float(np.interp(self._bars[1] + critical(_MISS_RATE), z, factors))

    def _totals(self) -> Floats:
        """Returns each series' sum over the remaining rows."""
        return np.array(
            [len(self.among) if values is None else values[self.among].sum() for values in self._series]
        )

    def _dispersion(self, loss: Loss) -> float:
        """Returns the loss's variance over its mean."""
        values, times = loss.values[self.among], None if self.times is None else self.times[self.among]
        mean = np.average(values, weights=times)
        residuals = values - (mean if loss.expected is None else loss.expected[self.among])
        return float(np.average(residuals**2, weights=times) / (mean or 1)) or 1.0

    def _screened(self, loss: Loss) -> dict[Candidate, float]:
        """Returns the most promising candidates with their rough evidence, the best first.

        Every single condition and pair is tried, but only those triples that extend the best pairs.
        """
        if not len(self.among):
            return {}
        totals, dispersion = self._totals(), self._dispersion(loss)
        observed_at = self._place_of(loss.values)
        # Where all rows expect the same, a slice expects in proportion to its count of rows.
        expected_at = 0 if loss.expected is None else self._place_of(loss.expected)

        def rough_evidence(sums: Floats, least: float = LOSS_THAT_MATTERS) -> Floats:
            """Returns each candidate's scaled deviance; 0 if it is too small, too large or too mild.

            `sums[0]` counts its rows, `sums[observed_at]` is its loss, and `sums[expected_at]` gives what to
            expect. Its ratio of observed to expected loss must be `least` times that of the other rows.
            """
            share = sums[0] / totals[0]
            expected = np.maximum(sums[expected_at] * totals[observed_at] / (totals[expected_at] or 1), 1e-12)
            observed, total = sums[observed_at], totals[observed_at]
            ratio_outside = (total - observed) / np.maximum(total - expected, 1e-12)
            is_eligible = (
                (sums[0] >= FEWEST_ROWS)
                & (share <= _LARGEST_SHARE)
                & (observed >= least * expected * ratio_outside)
            )
            evidence = np.zeros(share.shape)
            deviances = deviance(observed[is_eligible], expected[is_eligible])
            evidence[is_eligible] = deviances / dispersion / (1 - share[is_eligible])
            return evidence

        def best_pairs(least: float, count: int) -> dict[Candidate, float]:
            """Returns the `count` pairs of conditions with the most rough evidence."""
            pairs: dict[Candidate, float] = {}
            for sums in self._pairs:
                start = len(self.conditions) - sums.shape[2]  # the number of this column's first condition
                best = _best(np.triu(rough_evidence(sums, least), 1), count)
                pairs |= {(start + first, start + second): value for (first, second), value in best.items()}
            return dict(nlargest(count, pairs.items(), key=itemgetter(1)))

        singles = np.hstack([sums.diagonal(axis1=1, axis2=2) for sums in self._pairs])
        evidence_of = _best(rough_evidence(singles), _POOL) | best_pairs(LOSS_THAT_MATTERS, _POOL)
        for pair in best_pairs(1, _PAIRS_EXTENDED):
            thirds = rough_evidence(
                self.conditions.singles(self._series, self.conditions.rows_of(pair, self.among))
            )
            thirds[list(pair)] = 0
            evidence_of |= {
                tuple(sorted(pair + third)): value for third, value in _best(thirds, _POOL // 4).items()
            }
        ranked = sorted(
            evidence_of, key=lambda candidate: self._penalties[len(candidate) - 1] - evidence_of[candidate]
        )
        return {candidate: evidence_of[candidate] for candidate in ranked[:_POOL]}

    def _optimism(self, best: Candidate, z: float, pool: dict[Candidate, float]) -> float:
        """Returns by how many standard errors the winner is flattered, from its overlap with the others."""
        rivals = [best, *(candidate for candidate in pool if candidate != best)]
        step = max(1, len(self.conditions.rows_of(best, self.among)) // _ROWS_OVERLAID)
        sample = self.among[::step]
        holds = {condition: self.conditions.holds(condition, sample) for condition in set().union(*rivals)}
        members = np.array(
            [np.logical_and.reduce([holds[condition] for condition in candidate]) for candidate in rivals]
        )
        # The rivals have only rough evidence, which is put on the scale of the winner's tested z.
        scores = np.sqrt([pool[candidate] / pool[best] for candidate in rivals]) * z
        penalties = self._penalties[[len(candidate) - 1 for candidate in rivals]]
        members = members[:, members.any(axis=0)].astype(float)
        return optimism(members, scores, penalties, self._bars[len(best) - 1], self.seed)


def _best(evidence: Floats, count: int) -> dict[Candidate, float]:
    """Returns the places with the most evidence, if they have any."""
    places = np.flatnonzero(evidence)
    if len(places) > count:
        places = places[np.argpartition(-evidence.ravel()[places], count)[:count]]
    indices = zip(*(part.tolist() for part in np.unravel_index(places, evidence.shape)), strict=True)
    return dict(zip(indices, evidence.ravel()[places].tolist(), strict=True))

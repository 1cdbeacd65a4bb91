"""What a resample draws: single rows, whole clusters, or blocks of time."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from reportgen.result.data import Unit
from reportgen.stats.arrays import Array, Floats, Ints
from reportgen.stats.censoring import FollowUp
from reportgen.stats.counted import count_in_all, counts_by_code
from reportgen.stats.threads import cached_property

FEWEST_BLOCKS = 8
_UNSEEN_CORRELATION = 0.2
_FEWEST_SUMS = 25  # of neighbouring steps, in which to look for a slow drift
SLOW_DRIFT_Z = 2.5
"""Standard errors of correlation between sums of neighbours that show a drift; several lengths are tried."""
BLOCK_LENGTHENING = 1.5
"""Over Politis and White's rule: coverage suffers more from bias than from noise."""


@dataclass(frozen=True, eq=False)
class Design:
    """A partition of the rows into units that are drawn with equal probability."""

    rows: int
    unit: Unit = "rows"
    codes: Ints | None = None
    """Each row's unit, from 0 without gaps; None when each row is its own."""
    weight: Floats | None = None
    """With mean 1; None when all are equal."""
    block_length: int | None = None
    correlation: float = _UNSEEN_CORRELATION
    """Between the losses of two rows in one unit: the guess for when too few events can show it."""
    crossing: Ints | None = None
    """In a panel, each row's other group: its block if clusters are drawn, or the reverse."""
    losses: Array | None = None
    """With `crossing` or blocks of time: they show the dependence where a statistic's own rows cannot."""
    times: Floats | None = None
    """How many identical rows each stands for. `weight` includes it."""
    follow_up: FollowUp | None = None
    """It is given only if some row is censored. `weight` then allows for that, and is 0 for such a row."""

    def followed(self, follow_up: FollowUp) -> "Design":
        """Returns the design with the weights of this follow-up of its rows."""
        if follow_up.is_censored.any():
            return replace(self, weight=follow_up.scoring_weight, follow_up=follow_up)
        return replace(self, follow_up=follow_up).uncensored()

    def uncensored(self) -> "Design":
        """Returns the design for what needs no outcome, in which censored rows count like any other."""
        if self.follow_up is None:
            return self
        weight = self.follow_up.weight
        return replace(self, weight=None if weight is None else _normalise(weight), follow_up=None)

    @property
    def known_times(self) -> Floats | None:
        """How many rows with a known outcome each stands for; None if each is one."""
        if self.follow_up is None:
            return self.times
        return np.where(self.follow_up.is_censored, 0.0, 1.0 if self.times is None else self.times)

    def known_counts(self, cells: Ints, width: int = 0) -> Ints:
        """Returns `counts` without the censored rows."""
        return counts_by_code(cells, self.known_times, width)

    exposure: Floats | None = None
    """Where the truth is a rate, each row's exposure in the user's units. `weight` includes it."""
    dispersion: float = 1.0
    """With `exposure`: the variance of a row's count over its mean, as the whole sample shows it."""

    @cached_property
    def units(self) -> int:
        """The number of units that a resample draws."""
        return self.rows if self.codes is None else int(self.codes.max(initial=-1)) + 1

    @property
    def is_plain(self) -> bool:
        """Whether each row is drawn alone, has no weight, and stands for itself only."""
        return self.codes is None and self.weight is None and self.times is None

    @property
    def is_counted(self) -> bool:
        """Whether each row stands for a count of rows, which are the independent units."""
        return self.times is not None and self.codes is None

    @cached_property
    def is_unweighted(self) -> bool:
        """Whether the rows have equal weights, apart from their counts."""
        if self.times is None or self.weight is None:
            return self.weight is None
        return bool(np.allclose(self.weight / self.times, self.weight[0] / self.times[0], rtol=1e-9, atol=0))

    @cached_property
    def squared_weight(self) -> Floats | None:
        """Each row's squared weight, summed over the rows that it stands for; None if all are 1."""
        if self.times is None:
            return None if self.weight is None else self.weight**2
        # Each of the `times` rows weighs weight / times, so their squares sum to weight² / times.
        return (1 if self.weight is None else self.weight**2) / self.times

    def count(self, rows: Ints | None = None) -> int:
        """Returns the number of rows that these stand for; by default, that all of them do."""
        if rows is None:
            return self._count_in_all
        return count_in_all(len(rows), None if self.times is None else self.times[rows])

    @cached_property
    def _count_in_all(self) -> int:
        return count_in_all(self.rows, self.times)

    def counts(self, cells: Ints, width: int = 0) -> Ints:
        """Returns the number of rows stood for in each cell, given each row's cell."""
        return counts_by_code(cells, self.times, width)

    @property
    def independent_units(self) -> int:
        """The number of clusters or blocks, or else of the rows that are stood for."""
        return self.count() if self.codes is None else self.units

    def take(self, rows: Ints) -> "Design":
        """Returns the same design on some of the rows, given by position."""
        if self.follow_up is not None:  # the rows may be censored more, or less, than the others
            return replace(self, weight=None, follow_up=None).take(rows).followed(self.follow_up.take(rows))
        codes = None if self.codes is None else _renumber(self.codes[rows])
        weight = None if self.weight is None else _normalise(self.weight[rows])
        crossing = None if self.crossing is None else _renumber(self.crossing[rows])
        losses = None if self.losses is None else self.losses[rows]
        times = None if self.times is None else self.times[rows]
        return replace(
            self,
            rows=len(rows),
            codes=_unless_single_rows(codes, times),
            weight=weight,
            crossing=crossing,
            losses=losses,
            times=times,
            exposure=None if self.exposure is None else self.exposure[rows],
        )


def make_design(
    rows: int,
    *,
    cluster: Ints | None = None,
    time: Floats | None = None,
    weight: Floats | None = None,
    times: Floats | None = None,
    watch: Iterable[Array] = (),
) -> Design:
    """Returns the design for rows with these clusters, times, weights and counts.

    `time` is when each row occurred, and `times` is how many identical rows it stands for. `watch` holds
    series with one number a row, the losses first, from which the dependence between rows is measured.
    """
    design = Design(rows, weight=None if weight is None else _normalise(weight), times=times)
    if cluster is None and time is None:
        return design
    watched = list(watch)
    if cluster is not None:
        design = replace(design, unit="clusters", codes=_unless_single_rows(_renumber(cluster), times))
    if time is not None:
        series = [_standardise(values, design.weight) for values in watched]
        by_time = _time_blocks(design, _renumber(time), series)
        design = by_time if design.codes is None else _with_both(design, by_time, time, series)
        design = replace(design, losses=series[0] if series else None)
    if design.codes is None or not watched:
        return design
    if not np.ptp(watched[0].astype(float)):
        return replace(design, correlation=1.0)  # equal losses cannot show that a unit is more than one row
    return replace(design, correlation=_correlation_within(design.codes, watched[0], times))


def coarse_ranks(losses: Floats) -> Ints:
    """Returns which of up to 16 quantile bins each loss is in.

    A good model's raw losses are near zero but for a few, which would hide any pattern.
    """
    sample = losses[:: max(1, len(losses) // 5000)]  # some thousands of rows are enough to place the bins
    return np.searchsorted(np.unique(np.quantile(sample, np.linspace(0, 1, 17)[:-1])), losses)


def _correlation_within(codes: Ints, values: Array, times: Floats | None) -> float:
    """Returns the correlation between the values of two different rows of one unit, or 0 if negative."""
    centred = values - np.average(values, weights=times)
    variance = np.average(centred**2, weights=times)
    sizes = np.bincount(codes, times)
    sums = np.bincount(codes, centred if times is None else centred * times)
    pairs = float(sizes @ (sizes - 1.0))
    # A unit's squared sum holds the product of each pair of its rows, and the square of each row.
    pair_products = sums @ sums / variance - sizes.sum()
    return float(np.clip(pair_products / pairs, 0, 1))


def _with_both(by_cluster: Design, by_time: Design, time: Floats, series: list[Floats]) -> Design:
    """Returns the design for rows that have both clusters and times.

    Short-lived clusters go whole into blocks of time. Clusters that last, as in a panel, cross the blocks.
    Then the units are whichever of the two gives the larger variance, and the other is kept, so that each
    statistic can allow for what it adds.
    """
    assert by_cluster.codes is not None
    codes = by_cluster.codes
    first, last = np.full(by_cluster.units, np.inf), np.full(by_cluster.units, -np.inf)
    np.minimum.at(first, codes, time)
    np.maximum.at(last, codes, time)
    typical_life = np.average(last - first, weights=np.bincount(codes, by_cluster.times))
    if typical_life < np.ptp(time) / FEWEST_BLOCKS:
        midlife_order = _renumber((first + last)[codes])
        nested = _time_blocks(by_cluster, midlife_order, series)
        if nested.units >= min(FEWEST_BLOCKS, by_cluster.units):
            return nested
    if by_time.codes is None:
        return by_cluster
    if _variances(codes, series).sum() >= _variances(by_time.codes, series).sum():
        return replace(by_cluster, crossing=by_time.codes)
    return replace(by_time, crossing=codes)


def _variances(codes: Ints, series: list[Floats]) -> Floats:
    """Returns the variance of each centred series' total, if these units are independent."""
    sums = [np.bincount(codes, values) for values in series]
    return np.array([part @ part * len(part) / max(len(part) - 1, 1) for part in sums])


def _time_blocks(design: Design, step: Ints, series: list[Floats]) -> Design:
    """Returns the design with consecutive blocks of distinct times, long enough to be nearly independent.

    `step` is the rank of each row's time. The series that needs the longest blocks decides. Without a series,
    the length is the cube root of the number of steps.
    """
    steps = int(step.max()) + 1
    wanted = max((block_length(np.bincount(step, values)) for values in series), default=steps ** (1 / 3))
    blocks = min(steps, max(FEWEST_BLOCKS, round(steps / wanted)))
    codes = _unless_single_rows(step * blocks // steps, design.times)
    return replace(design, unit="time blocks", codes=codes, block_length=round(steps / blocks))


def block_length(series: Array) -> float:
    """Returns how many steps of this series a block needs.

    A slow drift under noise is faint at every single lag, so sums of 4, 16, ... neighbours are looked at too.
    """
    length, span = _length_by_autocorrelation(series), 1
    while len(series) >= 4 * _FEWEST_SUMS:
        series, span = series[: len(series) // 4 * 4].reshape(-1, 4).sum(axis=1), 4 * span
        centred = series - series.mean()
        if centred[1:] @ centred[:-1] > SLOW_DRIFT_Z * (centred @ centred) / np.sqrt(len(series)):
            length = max(length, span * _length_by_autocorrelation(series))
    return length


def _length_by_autocorrelation(series: Array) -> float:
    """Returns the block length by the rule of Politis and White (2004), lengthened."""
    steps = len(series)
    # The autocovariances, by a Fourier transform that is padded so that the series does not wrap round.
    spectrum = np.fft.rfft(series - series.mean(), 1 << (2 * steps).bit_length())
    covariance = np.fft.irfft(np.abs(spectrum) ** 2)[: steps // 4 + 2]
    if steps < 2 * FEWEST_BLOCKS or covariance[0] <= 0:
        return 1.0
    correlation = covariance[1:] / covariance[0]
    # The bandwidth is twice the lag after which five autocorrelations in a row are insignificant.
    is_significant = np.abs(correlation) >= 2 * np.sqrt(np.log10(steps) / steps)
    significant_in_next_five = np.convolve(np.r_[is_significant, np.zeros(5)], np.ones(5), "valid")
    quiet_from = np.flatnonzero(significant_in_next_five == 0)[0]
    bandwidth = min(2 * max(quiet_from, 1), len(correlation))
    lags = np.arange(1, bandwidth + 1)
    flat_top_window = np.minimum(1, 2 * (1 - lags / bandwidth))
    tapered = correlation[:bandwidth] * flat_top_window
    memory = 2 * abs(tapered @ lags) / max(1 + 2 * tapered.sum(), 1)
    return max(1.0, float(BLOCK_LENGTHENING * (memory**2 * steps) ** (1 / 3)))


def _standardise(values: Array, weight: Floats | None) -> Floats:
    """Returns the values centred, multiplied by their weights, and scaled to a deviation of 1."""
    centred = values - np.average(values, weights=weight)
    centred = centred if weight is None else centred * weight
    return np.asarray(centred / (centred.std() or 1))


def _renumber(values: Array) -> Ints:
    """Returns codes from 0 without gaps, in the order of the values."""
    return np.unique(values, return_inverse=True)[1]


def _unless_single_rows(codes: Ints | None, times: Floats | None) -> Ints | None:
    """Returns the codes, or None if each row has its own, as the rows behind a count have not."""
    return None if codes is None or codes.max(initial=-1) + 1 == count_in_all(len(codes), times) else codes


def _normalise(weight: Floats) -> Floats | None:
    """Returns the weights with a mean of 1, or None if they are all equal."""
    if not len(weight) or weight.min() == weight.max():
        return None
    scaled = weight / weight.max()
    return np.asarray(scaled / scaled.mean())

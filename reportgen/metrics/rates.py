"""Metrics of predicted rates. The truth is a count over its exposure, and the weights hold the exposure."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import gammaincinv, ndtr, xlogy

from reportgen.metrics.baselines import Guess, Truths
from reportgen.metrics.calibration import OE_RATIO
from reportgen.metrics.definition import RATES, Definition
from reportgen.metrics.errors import ErrorLoss
from reportgen.metrics.predictions import Predictions
from reportgen.metrics.rank_metric import FEWEST_OF_A_CLASS
from reportgen.metrics.ranking import GINI
from reportgen.stats.arrays import Array, Floats
from reportgen.stats.intervals.means import expanded_bca
from reportgen.stats.intervals.quantiles import Ends, student
from reportgen.stats.intervals.route import Route
from reportgen.stats.resampling.bootstrap import Draws
from reportgen.stats.resampling.design import Design
from reportgen.stats.resampling.statistic import ROW_WEIGHT, Smooth, Statistic, Tally, ratio
from reportgen.stats.threads import cached_property
from reportgen.wording import N_, _


def are_counts(truth: Floats, exposure: Floats) -> bool:
    """Returns whether these rates came from whole numbers."""
    counts = truth * exposure
    return bool(np.allclose(counts, counts.round(), rtol=1e-12, atol=0))


def pearson_dispersion(truth: Floats, rate: Floats, exposure: Floats, times: Floats | None) -> float:
    """Returns the counts' squared errors over their total, once the rates are scaled to give that total."""
    total = exposure if times is None else exposure * times
    actual, expected = total @ truth, total @ rate
    if not min(actual, expected) > 0:
        return math.inf
    return float((total * exposure) @ (truth - rate * actual / expected) ** 2 / actual)


def dispersion_of(
    truth: Floats, models: Iterable[Predictions], exposure: Floats, times: Floats | None
) -> float:
    """Returns a count's variance over its mean, which is 1 for Poisson counts and never taken for less.

    A model's misfit passes for spread, so it is measured about the rates that fit best. For amounts it is
    about the size of a claim.
    """
    rates = [np.ones(len(truth)), *(model.pred for model in models if model.pred is not None)]
    least = min(pearson_dispersion(truth, rate, exposure, times) for rate in rates)
    if math.isinf(least):
        return 1.0
    return max(least, 1.0 if are_counts(truth, exposure) else 1e-9 * float(np.mean(truth * exposure)))


def _event_sizes(design: Design) -> Floats:
    """Returns what an event of the usual size would add to the weighted sum of the truth, in each row."""
    assert design.exposure is not None
    weight = 1.0 if design.weight is None else design.weight
    return design.dispersion * weight / design.exposure / (1 if design.times is None else design.times)


def _size_by_skew(draws: Draws) -> float:
    """Returns the third cumulant over the variance, which for a Poisson count is the effect of one event."""
    influence = draws.influence
    return float(np.sum(influence**3) / (influence @ influence)) if influence.any() else 0.0


class ActualOverExpected(Smooth, Route):
    """The total that happened, divided by the total of rate times exposure."""

    undefined = N_("the model expects no event at all")

    def __init__(self, predictions: Predictions, weight: Floats | None) -> None:
        assert predictions.pred is not None
        self.rate = predictions.pred
        tallies = [Tally(predictions.truth), Tally(self.rate)]
        super().__init__(len(predictions), weight, tallies, lambda sums: ratio(*sums.T), (0.0, np.inf))

    def at_any_size(self, draws: Draws, tail: float) -> Ends:
        """Returns Fay and Feuer's (1997) gamma interval, with the variance that the rows show.

        For Poisson counts it is the exact interval. A few events often vary less than their kind does, so the
        variance is no less than the dispersion of all the rows implies, and the upper end allows for one more
        event, as large as those that carry the variance.
        """
        bootstrap, expected = draws.bootstrap, self.row_weights * self.rate.clip(0)
        usual_size = np.average(_event_sizes(bootstrap.design), weights=expected) / self.totals[1]
        variance = max(draws.variance, usual_size * draws.value)
        size = variance / draws.value if draws.value else usual_size
        events = draws.value / size
        tail = float(ndtr(-min(float(student(tail, bootstrap.effective_units - 1)), 8.0)))
        low = size * gammaincinv(events, tail) if events else 0.0
        extra = max(size, _size_by_skew(draws))
        mean, variance = draws.value + extra, variance + extra**2
        return Ends(float(low), float(variance / mean * gammaincinv(mean**2 / variance, 1 - tail)), "gamma")


class LorenzGini(Statistic, Route):
    """Twice the area between the diagonal and the Lorenz curve of the events, in the order of the rates.

    That is 2p − 1, where p is the chance that an event has a higher predicted rate than a unit of exposure
    has, and a tie counts half. The linearisation is by each side's placement values, as for an AUC.
    """

    bounds = (-1.0, 1.0)
    is_linearised = True
    undefined = N_("nothing happened in these rows")

    def __init__(self, predictions: Predictions, weight: Floats | None) -> None:
        super().__init__(len(predictions), weight)
        assert predictions.pred is not None
        self.truth, self._order = predictions.truth, np.argsort(predictions.pred)
        _rates, self._starts, self._ties = np.unique(
            predictions.pred[self._order], return_index=True, return_counts=True
        )

    def _shares(self, amounts: Array) -> tuple[Floats, Floats]:
        """Returns each distinct rate's share of the amounts in (resamples, rows), and the share below it."""
        sums = amounts.take(self._order, axis=1)
        if len(self._starts) < self.rows:
            sums = np.add.reduceat(sums, self._starts, axis=1)
        shares = ratio(sums, sums.sum(axis=1, keepdims=True))
        return shares, shares.cumsum(axis=1) - shares / 2

    def exact(self, weights: Array) -> Floats:
        events, exposure_below = self._shares(weights * self.truth)[0], self._shares(weights)[1]
        return np.asarray(2 * np.einsum("ij,ij->i", events, exposure_below) - 1).round(14)

    def _placements(self, amounts: Floats) -> Floats:
        """Returns, for each row, the share of the amounts that has a lower rate, less that with a higher."""
        placements = np.empty(self.rows)
        placements[self._order] = 2 * self._shares(amounts[None])[1][0].repeat(self._ties) - 1
        return placements

    @cached_property
    def _credit(self) -> Floats:
        """The Gini that an event in each row would give alone."""
        return self._placements(self.row_weights)

    @cached_property
    def tallies(self) -> Sequence[Tally]:
        outranked = -self._placements(self.row_weights * self.truth) - self.value
        return Tally(self.truth * self._credit), Tally(self.truth), Tally(outranked), ROW_WEIGHT

    def combine(self, sums: Floats) -> Floats:
        return ratio(sums[:, 0], sums[:, 1]) + ratio(sums[:, 2], sums[:, 3])

    def on_a_thin_sample(self, draws: Draws, tail: float) -> Ends | None:
        """Returns the expanded BCa interval, with no margin shorter than that of Student's t.

        The degrees of freedom come from the units that carry the variance, which are few where events are.
        """
        ends = expanded_bca(draws, tail)
        freedom = min(2 * draws.informative_units, draws.bootstrap.effective_units - 1)
        margin = float(student(tail, max(freedom, 1))) * math.sqrt(draws.variance)
        by_t = Ends(draws.value - margin, draws.value + margin, "jackknife t")
        return ends.holding(by_t) if ends else by_t

    def is_constant_by_construction(self) -> bool:
        return len(self._starts) == 1

    def doubt(self) -> str | None:
        """Returns a doubt if very few rows have an event."""
        rows = round(self.count(np.flatnonzero(self.truth)))
        return _("only {n} of the rows have an event", n=rows) if rows < FEWEST_OF_A_CLASS else None


def deviances(predictions: Predictions) -> Floats:
    """Returns each row's Poisson deviance; NaN where a value is negative, or an event had a rate of zero."""
    truth, rate = predictions.truth, predictions.pred
    assert rate is not None
    is_defined = (truth >= 0) & ((rate > 0) | ((rate == 0) & (truth == 0)))
    relative = np.divide(truth, rate, out=np.ones(len(truth)), where=is_defined & (truth > 0))
    return np.where(is_defined, np.maximum(2 * (xlogy(truth, relative) - truth + rate), 0), np.nan)


class PoissonDeviance(ErrorLoss):
    """The mean Poisson deviance. A row's part is the square of its deviance residual."""

    is_squared = True
    undefined = N_("a value is negative, or something happened where the prediction is zero")
    carried = N_("three rows carry {share} of the deviance")

    def __init__(self, predictions: Predictions, weight: Floats | None) -> None:
        super().__init__(predictions, weight)
        self._deviances = deviances(predictions)
        # A short exposure makes a large rate of one event, and so the residuals are scaled by the weights.
        self.errors = np.sqrt(self._deviances * self.row_weights / self.row_weights.mean())

    def _summed(self) -> list[Floats]:
        return [self._deviances]

    def with_unseen(self, ends: Ends, draws: Draws, level: float) -> Ends:
        """Returns the ends with room for one more row like the worst, which a sample often lacks."""
        wider = super().with_unseen(ends, draws, level)
        if draws.parts:
            return wider
        return replace(wider, high=max(wider.high, ends.high + level * float(draws.influence.max())))

    def why_it_may_flatter(self) -> None:
        return None


def _flat_rate(truths: Truths) -> Guess:
    """Returns the baseline that gives every row the overall rate.

    A true model's lead over it is about that rate times the squared coefficient of variation of the rates,
    however the table is cut into rows. So the rate is the scale on which a lead is judged.
    """
    rate = float(np.average(truths.blank.truth, weights=truths.weight))
    return replace(truths.constant(_("always giving the overall rate"), rate), scale=rate)


POISSON_DEVIANCE = Definition(
    name="poisson_deviance",
    label=N_("Poisson deviance"),
    plain=N_("Misfit to the counts, Poisson noise included"),
    better="lower",
    limits=(0, None),
    tasks=("regression", *RATES),
    default_tasks=RATES,
    needs="numbers",
    formula=PoissonDeviance,
    baseline=_flat_rate,
    row_loss=deviances,
    depends_on_row_size=True,
    is_bounded_by_luck=True,
    other_names=("mean_poisson_deviance", "deviance", "poisson"),
)
OE_OF_RATES = replace(
    OE_RATIO,
    plain=N_("Actual total over the expected total"),
    tasks=RATES,
    needs="numbers",
    formula=ActualOverExpected,
)
GINI_OF_RATES = replace(
    GINI,
    plain=N_("How well it tells high rates from low; a flat rate has 0"),
    tasks=RATES,
    needs="numbers",
    formula=LorenzGini,
    is_bounded_by_luck=True,
    baseline=lambda truths: Guess(_("always giving the overall rate"), fixed=0.0),
)

METRICS = (POISSON_DEVIANCE,)
"""The other two share their names with metrics of two classes, and the task puts them in their place."""

"""Do the probabilities mean what they say?"""

import numpy as np
from scipy.special import ndtri, stdtrit

from reportgen.analysis.histograms import joined_with_neighbours
from reportgen.analysis.predictions.logistic import Coefficient, Recalibration, log_odds
from reportgen.metrics.predictions import Predictions
from reportgen.result.base import Curve, Interval
from reportgen.result.performance import Calibration
from reportgen.stats.arrays import Bools, Floats, Ints
from reportgen.stats.intervals.interval import interval_of
from reportgen.stats.intervals.wilson import proportions
from reportgen.stats.resampling.bootstrap import Bootstrap
from reportgen.stats.resampling.statistic import Tally, ratio
from reportgen.tasks import task_of
from reportgen.tasks.classes import ClassTask
from reportgen.wording import _

_INNER_EDGES = np.arange(1, 10) / 10
_REDRAWS = 2000


def calibration_of(predictions: Predictions, bootstrap: Bootstrap) -> Calibration | None:
    """Of the positive class's probability, or of the top class's. None without probabilities."""
    task, weight = task_of(predictions), bootstrap.design.weight
    if (probability := task.stated(predictions)) is None or not predictions.is_probability:
        return None
    assert isinstance(task, ClassTask)
    hit = task.came_true(predictions)
    tenth = np.searchsorted(_INNER_EDGES, probability, "left")  # right-closed, with 0 in the first
    cell = (np.cumsum(np.bincount(tenth) > 0) - 1)[tenth]
    bins = shown = _Bins(probability, hit, cell, bootstrap)
    if (joined := joined_with_neighbours(np.bincount(cell)))[-1] < cell.max():
        shown = _Bins(probability, hit, joined[cell], bootstrap)
    slope, intercept, gap, furthest = _recalibration(probability, hit, bootstrap)
    noise = bins.ece_of_calibrated_models()
    floor = max(draws.mean() for draws in noise)
    return Calibration(
        reliability=shown.reliability(),
        bin_rows=bootstrap.design.counts(shown.cell).tolist(),
        slope=slope,
        intercept=intercept,
        ece=bins.ece,
        ece_floor=floor,
        ece_floor_high=max(np.quantile(draws, bootstrap.plan.confidence) for draws in noise),
        ece_p_value=max((1 + np.sum(draws >= bins.ece - 1e-12)) / (1 + len(draws)) for draws in noise),
        mean_probability=np.average(probability, weights=weight),
        observed_share=np.average(hit, weights=weight),
        recalibration_gap=gap,
        largest_gap=None if furthest is None else max(furthest, bins.largest_ece(floor)),
    )


def _recalibration(
    probability: Floats, hit: Bools, bootstrap: Bootstrap
) -> tuple[Interval, Interval, float | None, float | None]:
    """The slope and the intercept; how far they move the average probability, and how far they could."""
    if hit.all() or not hit.any():
        missing = Interval(value=None, reason=_("all rows have the same outcome"))
        return missing, missing, None, None

    def interval(coefficient: Coefficient | None, reason: str | None = None) -> Interval:
        if coefficient is None:
            return Interval(value=None, reason=reason or _("it has no finite estimate"))
        return _holding_wald(coefficient, bootstrap)

    fit = Recalibration(log_odds(probability), hit, bootstrap.design.weight, bootstrap.design.squared_weight)
    slope, intercept = interval(fit.slope(), fit.why_no_slope), interval(fit.intercept())
    return slope, intercept, fit.gap(), intercept.ends and fit.largest_gap(slope.ends, intercept.ends)


def _holding_wald(coefficient: Coefficient, bootstrap: Bootstrap) -> Interval:
    """A sharp model is seldom surprised, and resampling a few surprises understates their variance."""
    found, plan = interval_of(bootstrap.run([coefficient.statistic])[0]), bootstrap.plan
    if plan.method != "auto" or found.value is None or found.ends is None:
        return found
    margin = float(ndtri((1 + plan.confidence) / 2)) * coefficient.model_error
    low, high = min(found.ends[0], found.value - margin), max(found.ends[1], found.value + margin)
    method = found.method if (low, high) == found.ends else _("{method} with wald", method=found.method)
    return found.model_copy(update={"low": low, "high": high, "method": method})


class _Bins:
    """Rows in bins of probability, with codes from 0 without gaps."""

    def __init__(self, probability: Floats, hit: Bools, cell: Ints, bootstrap: Bootstrap) -> None:
        self.cell = cell
        self.count = int(self.cell.max()) + 1
        self.probability, self.hit, self.bootstrap = probability, hit, bootstrap
        self.mass = self._total(None)
        self.expected = (self._total(probability) / self.mass).clip(0, 1)
        self.excess = self._total(hit - probability)
        self.ece = float(np.abs(self.excess).sum() / self.mass.sum())

    def _total(self, values: Floats | None) -> Floats:
        return Tally(values, self.cell, self.count).total(self.bootstrap.design.weight, len(self.cell))

    def largest_ece(self, floor: float) -> float:
        """The upper end of ECE, less the part that noise adds to it in quadrature."""
        bootstrap = self.bootstrap
        signed = np.sign(self.excess)[self.cell] * (self.hit - self.probability)
        by_unit = bootstrap.by_group(Tally(signed - self.ece))[:, 0]
        error = np.sqrt(by_unit @ by_unit) / self.mass.sum()
        return float(np.sqrt(max((self.ece + ndtri(bootstrap.plan.confidence) * error) ** 2 - floor**2, 0)))

    def reliability(self) -> Curve:
        shares = proportions(self.bootstrap, self.hit, self.cell, self.count)
        y, low, high = np.array([(share.value, share.low, share.high) for share in shares], dtype=float).T
        return Curve(x=self.expected.tolist(), y=y.tolist(), low=low.tolist(), high=high.tolist())

    def ece_of_calibrated_models(self) -> list[Floats]:
        """Draws of the ECE that noise alone gives, one array for each view of the noise."""
        design = self.bootstrap.design
        return (
            [self._redrawn()]
            if design.codes is None or design.units < 2
            else [self._redrawn(), self._resampled()]
        )

    def _redrawn(self) -> Floats:
        """Outcomes redrawn from the probabilities, as one binomial count a bin with the rows' variance."""
        squares, p = self.bootstrap.design.squared_weight, self.probability
        variance = Tally(p * (1 - p), self.cell, self.count).total(squares, len(p)) / self.mass**2
        size = np.nan_to_num(ratio(self.expected * (1 - self.expected), variance), nan=1)
        size = size.clip(1, 1e12).round()
        rng = np.random.default_rng([self.bootstrap.plan.seed, 2])
        observed = rng.binomial(size.astype(np.int64), self.expected, (_REDRAWS, self.count)) / size
        return np.asarray(np.abs(observed - self.expected) @ self.mass / self.mass.sum())

    def _resampled(self) -> Floats:
        """Redrawing misses what the rows of a cluster or time block share; resampling them does not."""
        bootstrap, cell = self.bootstrap, self.cell
        noise = self.hit - self.probability - (self.excess / self.mass)[cell]
        sums = bootstrap.sums([Tally(noise, cell, self.count), Tally()])
        units, tail = max(bootstrap.effective_units, 2), (1 - bootstrap.plan.confidence) / 2
        few_units = stdtrit(units - 1, tail) / ndtri(tail) * np.sqrt(units / (units - 1))
        return np.asarray(few_units * np.abs(sums[:, :-1]).sum(axis=1) / sums[:, -1])

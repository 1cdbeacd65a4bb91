"""Do the probabilities mean what they say?"""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import ndtri, stdtrit

from reportgen.analysis.calibration.certain_misses import certain_misses
from reportgen.analysis.calibration.reliability import GROUPS, by_outcome, reliability, smooth_curve
from reportgen.analysis.shared.context import Context
from reportgen.analysis.shared.histograms import risk_groups
from reportgen.analysis.shared.observed import tallied, tallied_by, worst_class
from reportgen.inputs.dataset import Rows
from reportgen.metrics.predictions import Predictions
from reportgen.metrics.recalibration import Recalibration, log_odds
from reportgen.result.base import Curve
from reportgen.result.calibration import Calibration, CalibrationPart, Line
from reportgen.stats.arrays import Bools, Floats, Ints
from reportgen.stats.intervals.interval import interval_of
from reportgen.stats.resampling.bootstrap import Bootstrap
from reportgen.stats.resampling.statistic import Tally, ratio
from reportgen.tasks import task_of
from reportgen.tasks.classes import ClassTask
from reportgen.wording import _

_INNER_EDGES = np.arange(1, 10) / 10
_REDRAWS = 2000


def applies(context: Context) -> bool:
    """Returns whether some model gives probabilities that can be set against outcomes."""
    return context.is_labelled and any(model.is_probability for model in context.rows.predictions.values())


def measure(context: Context) -> CalibrationPart:
    """Returns the reviewed model's calibration, and the rows on which any model was sure and wrong."""
    calibration = None
    if context.is_scored and context.task.has_classes:
        rivals = context.rivals_to_draw(need_probabilities=True)
        calibration = calibration_of(
            context.rows, context.predictions, rivals, context.bootstrap, context.target.classes
        )
    return CalibrationPart(
        calibration=calibration, certain_misses=certain_misses(context.rows.with_known_outcomes())
    )


def calibration_of(
    rows: Rows,
    predictions: Predictions,
    rivals: Mapping[str, Predictions],
    bootstrap: Bootstrap,
    classes: Sequence[str] = (),
) -> Calibration | None:
    """Returns the calibration of the positive class's probability, or of the top class's among several.

    It is None for a model without probabilities. The expected calibration error (ECE) is of ten equal bins,
    and stands beside what a perfectly calibrated model would show by chance.
    """
    if not predictions.is_probability:
        return None
    task, design = task_of(predictions), bootstrap.design
    probability, hit = _stated(predictions)
    tenth = np.searchsorted(_INNER_EDGES, probability, "left")  # right-closed, with 0 in the first
    # A bin without a known outcome gets no code of its own.
    code_of_tenth = np.maximum(np.cumsum(design.known_counts(tenth) > 0) - 1, 0)
    bins = _Bins(probability, hit, code_of_tenth[tenth], bootstrap)
    noise = bins.ece_of_calibrated_models()
    # Where there are two views of the noise, each figure below takes the larger.
    floor = max(draws.mean() for draws in noise)

    fit = Recalibration(log_odds(probability), hit, design.weight)
    slope, intercept = map(interval_of, bootstrap.run([fit.slope(), fit.intercept()]))
    gap_of_fit = fit.largest_gap(slope.ends, intercept.ends) if intercept.ends else None
    if not task.has_positive_class and (hit.all() or not hit.any()):
        # With several classes the fit's outcome is not the truth, but whether the likeliest class was right.
        reason = _("it is right on every {case}") if hit.all() else _("it is wrong on every {case}")
        slope = slope.model_copy(update={"reason": reason})
        intercept = intercept.model_copy(update={"reason": reason})

    group = risk_groups(probability, GROUPS, design.known_times)
    return Calibration(
        reliability=reliability(probability, hit, group, bootstrap),
        bin_rows=design.counts(group).tolist(),
        slope=slope,
        intercept=intercept,
        recalibration=Line(intercept=fit.line[0], slope=fit.line[1])
        if fit.line and task.has_positive_class
        else None,
        ece=bins.ece,
        ece_floor=floor,
        ece_floor_high=max(np.quantile(draws, bootstrap.plan.confidence) for draws in noise),
        ece_p_value=max((1 + np.sum(draws >= bins.ece - 1e-12)) / (1 + len(draws)) for draws in noise),
        mean_probability=np.average(probability, weights=bootstrap.uncensored.design.weight),
        observed_share=np.average(hit, weights=design.weight),
        recalibration_gap=fit.gap(),
        largest_gap=None if gap_of_fit is None else max(gap_of_fit, bins.largest_ece(floor)),
        smooth=smooth_curve(probability, hit, bootstrap),
        overall=tallied(predictions, bootstrap),
        worst_class=worst_class(predictions, bootstrap, classes) if classes else None,
        bands=tallied_by(group, rows, predictions, bootstrap) if task.bias_metric else [],
        by_outcome=by_outcome(probability, hit, design),
        rivals={name: _rivals_curve(rival, bootstrap) for name, rival in rivals.items()},
    )


def _stated(predictions: Predictions) -> tuple[Floats, Bools]:
    """Returns the probability that the model states for each row, and whether it came true."""
    task = task_of(predictions)
    probability = task.stated(predictions)
    assert isinstance(task, ClassTask) and probability is not None
    return probability, task.came_true(predictions)


def _rivals_curve(rival: Predictions, bootstrap: Bootstrap) -> Curve:
    """Returns another model's calibration curve without a band: smooth, or by groups if it has few values."""
    probability, hit = _stated(rival)
    curve = smooth_curve(probability, hit, bootstrap)
    if curve is None:
        group = risk_groups(probability, GROUPS, bootstrap.design.known_times)
        curve = reliability(probability, hit, group, bootstrap)
    return Curve(x=curve.x, y=curve.y)


class _Bins:
    """Rows in bins of probability, with codes from 0 without gaps."""

    def __init__(self, probability: Floats, hit: Bools, cell: Ints, bootstrap: Bootstrap) -> None:
        self.cell = cell
        self.count = int(self.cell.max()) + 1
        self.probability, self.hit, self.bootstrap = probability, hit, bootstrap
        self.weights = self._total(None)
        self.expected = (self._total(probability) / self.weights).clip(0, 1)
        self.excess = self._total(hit - probability)
        self.ece = float(np.abs(self.excess).sum() / self.weights.sum())

    def _total(self, values: Floats | None) -> Floats:
        """Returns the weighted sum of the values in each bin; without values, the bins' weights."""
        return Tally(values, self.cell, self.count).total(self.bootstrap.design.weight, len(self.cell))

    def largest_ece(self, floor: float) -> float:
        """Returns the upper confidence limit of ECE, less what noise adds to it in quadrature."""
        bootstrap = self.bootstrap
        # With each bin's sign held fixed, ECE is a mean over the rows, and has a mean's standard error.
        signed = np.sign(self.excess)[self.cell] * (self.hit - self.probability)
        by_unit = bootstrap.by_group(Tally(signed - self.ece))[:, 0]
        error = np.sqrt(by_unit @ by_unit) / self.weights.sum()
        upper_limit = self.ece + ndtri(bootstrap.plan.confidence) * error
        return float(np.sqrt(max(upper_limit**2 - floor**2, 0)))

    def ece_of_calibrated_models(self) -> list[Floats]:
        """Returns draws of the ECE that noise alone gives, one array for each view of the noise."""
        design = self.bootstrap.design
        if design.units < 2 or (design.codes is None and design.follow_up is None):
            return [self._redrawn()]
        return [self._redrawn(), self._resampled()]

    def _redrawn(self) -> Floats:
        """Returns the ECE of outcomes that are redrawn from the probabilities.

        Each bin is drawn as one binomial count, of a size that gives it the variance of its rows.
        """
        squares, p = self.bootstrap.design.squared_weight, self.probability
        variance = Tally(p * (1 - p), self.cell, self.count).total(squares, len(p)) / self.weights**2
        size = np.nan_to_num(ratio(self.expected * (1 - self.expected), variance), nan=1)
        size = size.clip(1, 1e12).round()
        rng = np.random.default_rng([self.bootstrap.plan.seed, 2])
        observed = rng.binomial(size.astype(np.int64), self.expected, (_REDRAWS, self.count)) / size
        return np.asarray(np.abs(observed - self.expected) @ self.weights / self.weights.sum())

    def _resampled(self) -> Floats:
        """Returns the ECE of resampled noise, which keeps what the rows of a cluster or time block share."""
        bootstrap, cell = self.bootstrap, self.cell
        noise = self.hit - self.probability - (self.excess / self.weights)[cell]
        sums = bootstrap.sums([Tally(noise, cell, self.count), Tally()])
        units, tail = max(bootstrap.effective_units, 2), (1 - bootstrap.plan.confidence) / 2
        # With few units the bootstrap is too narrow, so it is expanded by Student's t and Bessel's factor.
        expansion = stdtrit(units - 1, tail) / ndtri(tail) * np.sqrt(units / (units - 1))
        return np.asarray(expansion * np.abs(sums[:, :-1]).sum(axis=1) / sums[:, -1])

"""Cox's (1958) calibration slope and intercept: a logistic regression of the outcome on the log odds.

Each is fitted on binned rows, then finished by one Newton step on all of them. That step is a smooth function
of sums, so the bootstrap resamples it without refitting.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit

from reportgen.result.base import Range
from reportgen.stats.arrays import Bools, Floats
from reportgen.stats.intervals.quantiles import Ends, critical
from reportgen.stats.intervals.route import Route
from reportgen.stats.logistic import fit_logistic
from reportgen.stats.resampling.bootstrap import Draws
from reportgen.stats.resampling.statistic import ROW_WEIGHT, Smooth, Tally, ratio
from reportgen.stats.threads import cached_property
from reportgen.wording import _

_BINS = 4096
_NEAREST_CERTAINTY = (1e-12, 0.005)
"""The least and the most by which a probability of exactly 0 or 1 is moved."""


def log_odds(probability: Floats) -> Floats:
    """Returns the log odds of probabilities.

    Exactly 0 or 1 is read as rounded: half as far from certainty as the nearest other probability.
    """
    doubt = np.minimum(probability, 1 - probability)
    margin = np.clip(doubt.min(where=doubt > 0, initial=1) / 2, *_NEAREST_CERTAINTY)
    return np.asarray(logit(probability.clip(margin, 1 - margin)))


class Coefficient(Smooth, Route):
    """The calibration slope or intercept, as a statistic."""

    information: Floats | None = None
    """Each row's Fisher information about the coefficient."""

    @property
    def model_error(self) -> float:
        """Its standard error if the rows are independent and the regression is right."""
        if (information := self.information) is None:
            return 0.0
        squares = information.sum() if self.squared_weight is None else information @ self.squared_weight
        return float(ratio(np.sqrt(squares), (information * self.row_weights).sum()))

    def with_unseen(self, ends: Ends, draws: Draws, level: float) -> Ends:
        """Returns the ends, widened to Wald's interval where that reaches further.

        A sharp model is seldom surprised, and resampling a few surprises understates their variance.
        """
        margin = 0.0 if draws.parts else level * critical(0.025) * self.model_error
        held = ends.holding(Ends(draws.value - margin, draws.value + margin, "wald")) if margin else ends
        return ends if held is ends else replace(held, method=_("{method} with wald", method=ends.method))


@dataclass(frozen=True, eq=False)
class Recalibration:
    """The logistic regression of a binary outcome, `hit`, on a model's log odds."""

    x: Floats
    """Log odds."""
    hit: Bools
    weight: Floats | None

    @cached_property
    def _binned(self) -> tuple[Floats, Floats, Floats]:
        """The mean log odds, the outcome and the weight of each bin and outcome that has rows."""
        x, weight = self.x, np.ones(len(self.x)) if self.weight is None else self.weight
        if len(x) <= _BINS:
            return x, self.hit.astype(float), weight
        bin_of_row = ((x - x.min()) * (_BINS / (np.ptp(x) or 1))).astype(np.intp)
        cell = 2 * bin_of_row + self.hit  # a bin's misses are in an even cell, and its hits in the next
        cell_weight = np.bincount(cell, weight).astype(float)
        used = np.flatnonzero(cell_weight)
        return (
            np.bincount(cell, weight * x)[used] / cell_weight[used],
            (used % 2).astype(float),
            cell_weight[used],
        )

    @cached_property
    def _has_both(self) -> bool:
        """Whether both outcomes occur."""
        hit = self.hit[self._counted]
        return bool(hit.any() and not hit.all())

    @cached_property
    def _counted(self) -> Bools | slice:
        """The rows that have weight, as a censored one has not."""
        return slice(None) if self.weight is None else self.weight > 0

    @cached_property
    def why_no_slope(self) -> str | None:
        """Returns why the calibration slope cannot be estimated, or None if it can."""
        if not self._has_both:
            return _("all rows have the same outcome")
        x, hit = self.x[self._counted], self.hit[self._counted]
        if np.ptp(x) < 1e-9:
            return _("all rows have the same probability")
        hits, misses = x[hit], x[~hit]
        if hits.min() >= misses.max() or hits.max() <= misses.min() or self._line is None:
            return _(
                "the probabilities separate the outcomes completely, so the slope has no finite estimate"
            )
        return None

    @cached_property
    def _line(self) -> Floats | None:
        """The fitted intercept and slope, or None if the fit does not settle."""
        x, hit, weight = self._binned
        fit = fit_logistic(np.column_stack([np.ones(len(x)), x]), hit, weight)
        return None if fit is None else fit.coefficients

    @cached_property
    def _shift(self) -> Floats | None:
        """The fitted intercept with the slope held at 1, or None if there is none."""
        x, hit, weight = self._binned
        fit = fit_logistic(np.ones((len(x), 1)), hit, weight, offset=x) if self._has_both else None
        return None if fit is None else fit.coefficients

    @property
    def line(self) -> Range | None:
        """The intercept and the slope that would recalibrate the log odds, fitted together."""
        return None if self.why_no_slope or self._line is None else (self._line[0], self._line[1])

    def slope(self) -> Coefficient:
        """Returns the calibration slope, which is under 1 where the probabilities are too extreme."""
        if self.why_no_slope or self._line is None:
            return self._undefined()
        intercept, slope = self._line
        fitted = expit(intercept + slope * self.x)
        residual, information = self.hit - fitted, fitted * (1 - fitted)
        x = self.x - np.average(self.x, weights=self._weighted(information))

        def combine(sums: Floats) -> Floats:
            """Returns the slope after one Newton step, from the gradient and the information matrix."""
            intercept_gradient, slope_gradient, of_intercept, of_both, of_slope = sums.T
            determinant = of_intercept * of_slope - of_both**2
            determinant = np.where(determinant > 1e-9 * of_intercept * of_slope, determinant, 0)
            step = ratio(of_intercept * slope_gradient - of_both * intercept_gradient, determinant)
            return np.asarray(slope + step)

        parts = residual, residual * x, information, information * x, information * x * x
        return self._coefficient([Tally(part) for part in parts], combine, parts[-1])

    def intercept(self) -> Coefficient:
        """Returns the calibration intercept, with the slope held at 1."""
        if self._shift is None:
            return self._undefined()
        (shift,) = self._shift
        fitted = expit(shift + self.x)
        information = fitted * (1 - fitted)
        tallies = [Tally(self.hit - fitted), Tally(information)]
        return self._coefficient(tallies, lambda sums: shift + ratio(*sums.T), information)

    def _undefined(self) -> Coefficient:
        """Returns a coefficient that is NaN on every resample, with the reason for readers."""
        missing = Coefficient(len(self.x), self.weight, [ROW_WEIGHT], lambda sums: sums[:, 0] * np.nan)
        missing.undefined = self.why_no_slope or _("it has no finite estimate")
        return missing

    def _weighted(self, values: Floats) -> Floats:
        return values if self.weight is None else values * self.weight

    def _coefficient(
        self, tallies: list[Tally], combine: Callable[[Floats], Floats], information: Floats
    ) -> Coefficient:
        coefficient = Coefficient(len(self.x), self.weight, tallies, combine)
        coefficient.information = information
        return coefficient

    def recalibrated(self, x: Floats) -> Floats | None:
        """Returns these log odds moved by the fitted line, or else by the intercept alone."""
        if not self.why_no_slope and self._line is not None:
            return np.asarray(self._line[0] + self._line[1] * x)
        return None if self._shift is None else self._shift[0] + x

    def gap(self) -> float | None:
        """Returns how far recalibration moves a probability, on average."""
        moved = self.recalibrated(self._binned[0])
        return None if moved is None else self._distance(moved)

    def largest_gap(self, slope: Range | None, intercept: Range) -> float:
        """Returns the largest `gap` with either coefficient at an end of its interval."""
        x, _hit, weight = self._binned
        moves = [end + x for end in intercept]
        if slope and self._line is not None:
            line = self._line[0] + self._line[1] * x
            # The line is turned about the point at which its slope and its height are uncorrelated.
            pivot = np.average(x, weights=weight * expit(line) * expit(-line))
            moves += [line + (end - self._line[1]) * (x - pivot) for end in slope]
        return max(map(self._distance, moves))

    def _distance(self, moved: Floats) -> float:
        """Returns the mean absolute change in probability if the binned log odds become `moved`."""
        x, _hit, weight = self._binned
        return float(np.average(np.abs(expit(moved) - expit(x)), weights=weight))

"""Metrics of the errors of predicted numbers."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import cast

import numpy as np

from reportgen.metrics.baselines import Guess, Truths
from reportgen.metrics.definition import NUMBERS, Definition, Lack
from reportgen.metrics.median import Median
from reportgen.metrics.predictions import Predictions
from reportgen.result.digits import percent
from reportgen.stats.arrays import Array, Floats
from reportgen.stats.intervals.quantiles import Ends
from reportgen.stats.intervals.reliability import l_skewness, share_of_three
from reportgen.stats.intervals.route import Route
from reportgen.stats.intervals.unseen import (
    MOST_GROWTH,
    MOST_GROWTH_OF_SQUARES,
    Tail,
    UnseenRow,
    is_notably_longer,
    lengthened,
    plain_margin,
    unseen_row,
)
from reportgen.stats.resampling.bootstrap import Draws
from reportgen.stats.resampling.statistic import ROW_WEIGHT, UNBOUNDED, Statistic, Tally, ratio
from reportgen.stats.threads import cached_property
from reportgen.wording import N_, _

NON_NEGATIVE = (0.0, np.inf)
MOST_IN_THREE_ROWS, BEYOND_ORDINARY = 0.7, 0.15
"""Three rows may carry this share of the squared error, or on few rows this much more than is ordinary."""
MOST_SKEW = 0.16
ROWS_FOR_SKEWED_SQUARES, ROWS_FOR_SKEWED_SIZES = 75, 40
"""On fewer rows, errors with more L-skewness than that come from a tail which the sample often lacks."""
NEAR_ZERO_INDEX = 0.65
"""The tail index of 1 / |truth| is 1 where true values reach zero, and MAPE then has no finite mean."""


def are_equal(differences: Floats, sources: Array) -> bool:
    """Returns whether these differences between `sources` are all equal, but for floating-point error."""
    return bool(np.ptp(differences) <= 1e-12 * np.abs(sources).max() < np.inf)


def residuals(predictions: Predictions) -> Floats:
    """Returns each row's prediction less its truth."""
    assert predictions.pred is not None
    return np.subtract(predictions.pred, predictions.truth, dtype=float)


def absolute_errors(predictions: Predictions) -> Floats:
    return np.abs(residuals(predictions))


def squared_errors(predictions: Predictions) -> Floats:
    return residuals(predictions) ** 2


def relative_errors(predictions: Predictions) -> Floats:
    """Returns each row's absolute error as a share of its absolute truth; NaN where the truth is zero."""
    return ratio(absolute_errors(predictions), np.abs(predictions.truth))


class ErrorLoss(Statistic, Route):
    """The mean absolute error. Subclasses change the rows' losses, or how their sums are combined."""

    bounds = NON_NEGATIVE
    is_squared = False
    rests_on_spread = True
    carried = N_("three rows carry {share} of the squared error")

    def __init__(self, predictions: Predictions, weight: Floats | None) -> None:
        super().__init__(len(predictions), weight)
        self.truth, self.errors = predictions.truth, residuals(predictions)

    @cached_property
    def tallies(self) -> Sequence[Tally]:
        return ROW_WEIGHT, *map(Tally, self._summed())

    @cached_property
    def row_losses(self) -> Floats:
        return self.errors**2 if self.is_squared else np.abs(self.errors)

    def _summed(self) -> list[Floats]:
        """Returns the values that are summed over the rows, after the rows' weights themselves."""
        return [self.row_losses]

    def change_with(self, loss: float) -> float:
        """Returns how far the metric would move if one row of ordinary weight had that much more loss."""
        sums = self.totals.copy()
        sums[1] += loss * self.row_weights.sum() / self.count()
        return float(self.combine(sums[None])[0]) - self.value

    def combine(self, sums: Floats) -> Floats:
        return ratio(sums[:, 1], sums[:, 0])

    def with_unseen(self, ends: Ends, draws: Draws, level: float) -> Ends:
        """Returns the ends widened for a large loss that the sample may lack.

        For two models the tail is that of their rows' differences, so what both get wrong cancels.
        """
        other = cast(ErrorLoss, draws.sides[-1].statistic)
        signed = self.row_losses - other.row_losses if draws.parts else self.row_losses
        if (unseen := unseen_row(signed, 2 if self.is_squared else 1, draws)) is None:
            return ends
        largest = signed[unseen.in_tail]
        times = 1 if self.times is None else self.times[unseen.in_tail]
        # The unseen loss is split between the two signs as the squares of the tail's losses are.
        evidence = (largest / np.abs(largest).max()) ** 2 * times
        most_growth = MOST_GROWTH if draws.parts else self._most_growth()
        wider = ends
        for sign in (1, -1):
            loss = level * unseen.loss * evidence[sign * largest > 0].sum() / evidence.sum()
            # In a difference, a negative loss is one of the other model's.
            shift = -other.change_with(loss) if sign < 0 and draws.parts else self.change_with(sign * loss)
            wider = lengthened(wider, draws, level, shift, most_growth * unseen.length)
        if draws.parts:
            return self._with_shared_error(wider, draws, other, level)
        wider = self._within_reach(wider, ends, unseen, level)
        has_long_tail = (unseen.length >= 0.5 or wider.allowance) and not isinstance(self, MeanError)
        return replace(wider, mean_loss=float(self.totals[1] / self.totals[0])) if has_long_tail else wider

    def _most_growth(self) -> float:
        """Returns the share by which one model's margin may exceed a plain one, for an unseen error."""
        return MOST_GROWTH

    def _with_shared_error(self, ends: Ends, draws: Draws, other: "ErrorLoss", level: float) -> Ends:
        """Returns a difference's ends widened for an unseen error of both models. In a mean it cancels."""
        return ends

    def _within_reach(self, wider: Ends, ends: Ends, unseen: UnseenRow, level: float) -> Ends:
        """Returns `wider`, cut back to where the unseen row could take `ends`. Only R² has such a limit."""
        return wider

    def doubt_when_thin(self) -> str | None:
        """Returns a doubt if three rows carry most of the squared error."""
        share, ordinary = share_of_three(self.errors**2, self.times)
        is_carried = share > max(ordinary + BEYOND_ORDINARY, MOST_IN_THREE_ROWS)
        return _(self.carried, share=percent(share)) if is_carried else None

    def why_it_may_flatter(self) -> str | None:
        """Returns a doubt if the errors are skewed and the rows too few to show their tail."""
        enough = ROWS_FOR_SKEWED_SQUARES if self.is_squared else ROWS_FOR_SKEWED_SIZES
        if not 3 <= self.count() < enough or are_equal(self.errors, self.truth):
            return None
        errors = self.errors if self.times is None else self.errors.repeat(self.times.astype(int))
        if not abs(l_skewness(errors)) > MOST_SKEW:
            return None
        return _("the errors are skewed, and fewer than {n} rows often lack the largest ones", n=enough)


class MeanError(ErrorLoss):
    """The mean of prediction less truth, in which errors of opposite signs cancel."""

    bounds = UNBOUNDED

    def doubt_when_thin(self) -> None:
        return None

    def why_it_may_flatter(self) -> None:
        return None

    @cached_property
    def row_losses(self) -> Floats:
        return self.errors


class Mape(ErrorLoss):
    """The mean absolute percentage error, as a share."""

    undefined = Lack.ZERO_TRUTH.value
    carried = N_("three rows carry {share} of the squared relative error")

    def __init__(self, predictions: Predictions, weight: Floats | None) -> None:
        super().__init__(predictions, weight)
        self.errors = ratio(self.errors, np.abs(self.truth))

    def why_it_may_flatter(self) -> str | None:
        """Returns a doubt if true values come near zero and the errors do not shrink with them."""
        tails = (Tail.of(np.abs(sizes), self.times) for sizes in (self.errors, 1 / self.truth))
        if all(tail and tail.index > NEAR_ZERO_INDEX for tail in tails):
            return _("some true values are near zero, and one still nearer could outweigh all these rows")
        return super().why_it_may_flatter()


class Wape(ErrorLoss):
    """The sum of the absolute errors, as a share of the sum of the absolute true values."""

    undefined = N_("the true values are all zero")

    def _summed(self) -> list[Floats]:
        return [*super()._summed(), np.abs(self.truth)]

    def combine(self, sums: Floats) -> Floats:
        return ratio(sums[:, 1], sums[:, 2])


class Rmse(ErrorLoss):
    """The root of the mean squared error."""

    is_squared = True

    def combine(self, sums: Floats) -> Floats:
        return np.sqrt(np.maximum(super().combine(sums), 0))

    def _most_growth(self) -> float:
        return MOST_GROWTH_OF_SQUARES

    def _with_shared_error(self, ends: Ends, draws: Draws, other: ErrorLoss, level: float) -> Ends:
        """Returns the ends widened towards zero: under the root, a shared error brings two scores closer."""
        shared = unseen_row(np.minimum(self.row_losses, other.row_losses), 2, draws)
        if shared is None or not self.value:
            return ends
        rise = min(self.change_with(level * shared.loss), shared.length * plain_margin(draws.sides[0], level))
        return ends.holding(ends.stretched(0, self.value / (self.value + rise)))


class R2(ErrorLoss):
    """One less the squared error as a share of the variance of the truth."""

    bounds = (-np.inf, 1.0)
    undefined = N_("the true values are all the same")
    is_squared = True

    def _summed(self) -> list[Floats]:
        centred = self.truth - np.average(self.truth, weights=self.weight)
        return [*super()._summed(), centred, centred**2]

    def combine(self, sums: Floats) -> Floats:
        total, squared_error, truth_sum, truth_squares = sums.T
        spread = truth_squares - ratio(truth_sum**2, total)
        return 1 - ratio(squared_error, np.where(spread > 1e-12 * truth_squares, spread, 0))

    def _within_reach(self, wider: Ends, ends: Ends, unseen: UnseenRow, level: float) -> Ends:
        """Returns `wider`, with its lower end no further than the unseen row would move that of `ends`.

        Where the largest errors are far truths, the average misses such a row as badly as the model does.
        The row then adds to the truth's spread too, which takes R² towards zero and never past it.
        """
        weight, in_tail = self.row_weights, unseen.in_tail
        deviations_squared = (self.truth - np.average(self.truth, weights=weight)) ** 2
        by_average, by_model = (
            weight[in_tail] @ losses[in_tail] for losses in (deviations_squared, self.row_losses)
        )
        # What the unseen row adds to the truth's spread, as a share of what it adds to the squared error.
        spread_share = by_average / by_model if by_average < by_model else 1.0
        added = level * unseen.loss / (self.count() * np.average(deviations_squared, weights=weight))
        # 1 − R² is error over spread. `added` is the unseen loss in units of the present spread.
        reach = float(1 - (1 - ends.low + added) / (1 + spread_share * added))
        if not reach > wider.low:
            return wider
        is_notable = is_notably_longer(self.value - reach, self.value - ends.low)
        return replace(wider if is_notable else ends, low=min(reach, ends.low))


def _centred(fit: Predictions, share: Floats) -> tuple[Floats, Floats]:
    """Returns the truths and the predictions, both less the mean truth."""
    assert fit.pred is not None
    return fit.truth - share @ fit.truth, fit.pred - share @ fit.truth


def _rmse_by_chance(fit: Predictions, share: Floats) -> float:
    """Returns the RMSE over all pairings of a truth with a prediction.

    About the mean truth the cross term vanishes, so the two mean squares add.
    """
    return math.sqrt(sum(share @ values**2 for values in _centred(fit, share)))


def _r2_by_chance(fit: Predictions, share: Floats) -> float:
    """Returns R² over all pairings of a truth with a prediction.

    That is minus the predictions' mean square over the truths', both taken about the mean truth.
    """
    spread, of_predictions = (share @ values**2 for values in _centred(fit, share))
    return -float(ratio(np.array(of_predictions), np.array(spread)))


def _distances(fit: Predictions, share: Floats) -> Floats:
    """Returns each truth's mean distance to all the predictions, from running sums and not from all pairs."""
    truth, pred = _centred(fit, share)
    order = np.argsort(pred)
    below = np.searchsorted(pred[order], truth)
    share_below, sum_below = (np.r_[0, values[order].cumsum()][below] for values in (share, share * pred))
    # This is the sum of truth − prediction over those below, and of prediction − truth over the rest.
    return np.asarray(truth * (2 * share_below - 1) + share @ pred - 2 * sum_below)


def _best_for_mape(truths: Truths) -> Guess | None:
    """Returns the constant with the least MAPE, the median weighted by 1 / |truth|; None if a truth is 0."""
    if not (truth := truths.blank.truth).all():
        return None
    weight = (1 if truths.weight is None else truths.weight) / np.abs(truth)
    return truths.constant(_("always predicting the best single number"), truths.middle(weight))


def _loss_that_multiplies(factor: float, mean_loss: float, rows: int) -> float:
    """Returns the loss of one more row that would multiply the mean loss of these rows by `factor`."""
    return mean_loss * ((rows + 1) * factor - rows)


def _error_that_multiplies_squares(factor: float, mean_square: float, rows: int) -> float:
    """Returns the size of one more error that would multiply the mean squared error by `factor`."""
    return math.sqrt(_loss_that_multiplies(factor, mean_square, rows))


_of_numbers = partial(Definition, tasks=NUMBERS, needs="numbers")
_of_sizes = partial(_of_numbers, better="lower", limits=(0, None), is_size_of_errors=True)

R_SQUARED = _of_numbers(
    name="r2",
    label=N_("R²"),
    plain=N_("Share of the variation explained"),
    better="higher",
    limits=(None, 1),
    formula=R2,
    baseline=lambda truths: Guess(_("always predicting the average"), fixed=0.0),
    no_information=_r2_by_chance,
    error_that_worsens=_error_that_multiplies_squares,
    gains_from_pooling=True,
)
RMSE = _of_sizes(
    name="rmse",
    label=N_("RMSE"),
    plain=N_("Size of errors, large ones counting more"),
    formula=Rmse,
    baseline=Truths.mean,
    no_information=_rmse_by_chance,
    error_that_worsens=lambda factor, mean, rows: _error_that_multiplies_squares(factor**2, mean, rows),
    share_explained=R_SQUARED,
    other_names=("mse", "mean_squared_error", "root_mean_squared_error"),
)
MAE = _of_sizes(
    name="mae",
    label=N_("MAE"),
    plain=N_("Average size of an error"),
    formula=ErrorLoss,
    baseline=Truths.median,
    no_information=lambda fit, share: float(share @ _distances(fit, share)),
    row_loss=absolute_errors,
    error_that_worsens=_loss_that_multiplies,
    other_names=("mean_absolute_error",),
)
MEAN_ERROR = _of_numbers(
    name="mean_error",
    label=N_("Mean error"),
    plain=N_("Prediction less truth, on average"),
    better=None,
    limits=(None, None),
    perfect=0.0,
    formula=MeanError,
    baseline=None,
    other_names=("bias",),
)
MEDIAN_ERROR = _of_sizes(
    name="median_absolute_error",
    label=N_("Median absolute error"),
    plain=N_("Size of the typical error"),
    formula=lambda model, weight: Median(absolute_errors(model), weight),
    is_easily_perfect=True,
    baseline=Truths.median,
)
MAPE = _of_sizes(
    name="mape",
    label=N_("MAPE"),
    plain=N_("Average error as a share of the true value"),
    formula=Mape,
    baseline=_best_for_mape,
    no_information=lambda fit, share: float(share @ ratio(_distances(fit, share), np.abs(fit.truth))),
    row_loss=relative_errors,
    error_that_worsens=_loss_that_multiplies,
    percent_from=1,
    divides_by_truth=True,
)
WAPE = _of_sizes(
    name="wape",
    label=N_("WAPE"),
    plain=N_("Total error as a share of the true total"),
    formula=Wape,
    baseline=Truths.median,
    no_information=lambda fit, share: float(
        ratio(np.asarray(share @ _distances(fit, share)), share @ np.abs(fit.truth))
    ),
    error_that_worsens=_loss_that_multiplies,
    percent_from=2,
    default_tasks=(),
    other_names=("wmape",),
)

METRICS = (RMSE, MAE, R_SQUARED, MEAN_ERROR, MEDIAN_ERROR, MAPE, WAPE)

"""Metrics of predicted quantiles. `form` holds their levels, rising, and `parts` their values."""

from dataclasses import replace
from functools import cache, partial

import numpy as np

from reportgen.metrics.baselines import Guess, Truths
from reportgen.metrics.confusion import ACCURACY
from reportgen.metrics.definition import Definition
from reportgen.metrics.errors import ErrorLoss, MeanError, are_equal
from reportgen.metrics.marks import as_answers
from reportgen.metrics.predictions import Predictions
from reportgen.result.base import SMALLEST_GROUP
from reportgen.stats.arrays import Bools, Floats
from reportgen.stats.intervals.quantiles import Ends
from reportgen.stats.resampling.bootstrap import Draws
from reportgen.stats.resampling.infinite import Infinite
from reportgen.stats.resampling.statistic import Statistic
from reportgen.stats.threads import cached_property
from reportgen.wording import N_, _

_COST_OF_A_MISS = 3
"""An unseen truth outside the outer quantiles is taken to add this many times the mean pinball loss."""


def pinball_losses(model: Predictions) -> Floats:
    """Returns each row's pinball loss, averaged over the levels."""
    levels, excess = np.array(model.form), model.truth[:, None] - model.parts["values"]
    slope = np.where(excess < 0, levels - 1, levels)
    # The 0 quantile costs nothing however far below the truth it lies, even at minus infinity.
    return np.asarray((slope * np.where(slope == 0, 0, excess)).mean(axis=1))


def unless_infinite(mean: ErrorLoss) -> Statistic:
    """Returns the mean, or a statistic that says it is infinite where a range has no end."""
    if np.isfinite(mean.row_losses).all():
        return mean
    return Infinite(mean.rows, mean.weight, N_("it is infinite, because some ranges have no end"))


class Pinball(ErrorLoss):
    """The mean pinball loss of predicted quantiles, whose rows' losses take the place of errors."""

    def __init__(self, model: Predictions, weight: Floats | None) -> None:
        super().__init__(model, weight)
        self.errors = pinball_losses(model)

    def why_it_may_flatter(self) -> None:
        """Returns no doubt, since these losses are always skewed and `with_unseen` allows for that."""

    def with_unseen(self, ends: Ends, draws: Draws, level: float) -> Ends:
        """Returns the ends, raised for a truth outside the outer quantiles, which a small sample may lack."""
        ends = super().with_unseen(ends, draws, level)
        allowance = level * _COST_OF_A_MISS * draws.value / draws.bootstrap.effective_rows
        return ends if draws.parts else replace(ends, high=ends.high + allowance)


class Width(MeanError):
    """The mean width of the range between the quantiles at two places; by default, of the main range."""

    bounds = (0.0, np.inf)

    def __init__(
        self, model: Predictions, weight: Floats | None, places: tuple[int | None, int] | None = None
    ) -> None:
        super().__init__(model, weight)
        self.model, self.places = model, places or main_range(model.form)

    @cached_property
    def row_losses(self) -> Floats:
        return widths(self.model, *self.places)

    def is_constant_by_construction(self) -> bool:
        """Returns whether all rows have the same width, as a split conformal method gives them."""
        ends = self.model.parts["values"][:, [self.places[0] or 0, self.places[1]]]
        return self.count() >= SMALLEST_GROUP and are_equal(self.row_losses, ends)


def central_ranges(levels: tuple[float, ...]) -> list[tuple[int, int]]:
    """Returns the places of the pairs of levels that leave as much above as below, the widest first.

    If there is no such pair, the outer two levels serve. A single level has no range.
    """
    pairs = [
        (low, high)
        for low in range(len(levels))
        for high in range(low + 1, len(levels))
        if abs(levels[low] + levels[high] - 1) < 1e-9
    ]
    if not pairs and len(levels) > 1:
        return [(0, len(levels) - 1)]
    return pairs


def main_range(levels: tuple[float, ...]) -> tuple[int | None, int]:
    """Returns the places of the widest central range. A single quantile is a top without a bottom."""
    return next(iter(central_ranges(levels)), (None, 0))


def promised(levels: tuple[float, ...], low: int | None, high: int) -> float:
    """Returns the share of true values that should lie between the quantiles at these places."""
    return round(levels[high] - (0 if low is None else levels[low]), 9)


def holds(model: Predictions, low: int | None, high: int) -> Bools:
    """Returns whether each truth lies between the quantiles at these places. The ends count as inside."""
    values = model.parts["values"]
    return np.asarray((model.truth <= values[:, high]) & (low is None or model.truth >= values[:, low]))


def widths(model: Predictions, low: int | None, high: int) -> Floats:
    """Returns each row's distance between the quantiles at these places, or 0 where they cross."""
    values = model.parts["values"]
    return np.asarray(np.maximum(values[:, high] - values[:, low or 0], 0))


def _overall_quantiles(truths: Truths) -> Guess:
    """Returns the baseline that gives every row the quantiles of all the true values."""
    blank = truths.blank
    values = np.quantile(blank.truth, blank.form, weights=truths.weight, method="inverted_cdf")
    parts = {"values": np.broadcast_to(values, (len(blank), len(values)))}
    return Guess(_("always giving the overall quantiles"), replace(blank, pred=blank.truth, parts=parts))


_of_quantiles = partial(Definition, tasks=("quantiles",), needs="quantiles")
PINBALL = _of_quantiles(
    name="pinball",
    label=N_("Pinball loss"),
    plain=N_("Error of its quantiles"),
    better="lower",
    limits=(0, None),
    formula=lambda model, weight: unless_infinite(Pinball(model, weight)),
    baseline=_overall_quantiles,
    row_loss=pinball_losses,
    is_size_of_errors=True,
    other_names=("mean_pinball_loss", "quantile_loss"),
)
COVERAGE = _of_quantiles(
    name="coverage",
    label=N_("Coverage"),
    plain=N_("Share of true values inside its widest range"),
    better=None,
    limits=(0, 1),
    formula=lambda model, weight: ACCURACY.formula(as_answers(holds(model, *main_range(model.form))), weight),
    baseline=None,
)
INTERVAL_WIDTH = _of_quantiles(
    name="interval_width",
    label=N_("Interval width"),
    plain=N_("Average width of its widest range"),
    better=None,
    limits=(0, None),
    formula=lambda model, weight: unless_infinite(Width(model, weight)),
    baseline=None,
    needs_range=True,
)


def width_between(low: int, high: int) -> Definition:
    """Returns the metric of the width between the quantiles at these two places."""
    return replace(
        INTERVAL_WIDTH, formula=lambda model, weight: unless_infinite(Width(model, weight, (low, high)))
    )


@cache
def coverage_of(levels: tuple[float, ...]) -> Definition:
    """Returns the coverage metric for these levels, which is perfect at the share that they promise."""
    plain = COVERAGE.plain if len(levels) > 1 else N_("True values at or below its quantile")
    return replace(COVERAGE, plain=plain, perfect=promised(levels, *main_range(levels)))


METRICS = (PINBALL, COVERAGE, INTERVAL_WIDTH)

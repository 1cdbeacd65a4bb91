"""Score intervals for any function of a confusion table, or of two models' joint table.

The interval is the range of the metric over all tables that a chi-square test would not reject. For one
proportion that is Wilson's interval, for balanced accuracy Mee's, and for a paired difference in accuracy
Tango's. Tables that the likelihood-ratio test keeps count too, which mends the near end after few events.
"""

from dataclasses import dataclass
from typing import Protocol, cast

import numpy as np

from reportgen.metrics.predictions import Predictions
from reportgen.stats.arrays import Floats, Ints
from reportgen.stats.intervals.dependence import design_effect, trust_in
from reportgen.stats.intervals.quantiles import Ends, critical
from reportgen.stats.resampling.bootstrap import Draws
from reportgen.stats.resampling.statistic import ratio

_MOST_CLASSES = 50
_MOST_CELLS = 3000
_UNSEEN = 1e-7  # rows in a cell that is empty but possible
_LOG_SHIFTS = np.linspace(-38, 12, 126)
"""The grid on which `_furthest` looks for the log of its shift."""
_STEPS = (1.0, 0.8, 0.6, 0.5)
"""The share of the way to the furthest table that each round goes, before the slopes are taken again."""


@dataclass(frozen=True, eq=False)
class _Table:
    """A confusion table as a list of cells, each a true class and a prediction by every model."""

    rows: float
    """Effective rows: within each true class, Kish's count of the weights."""
    truths: Ints
    shares: Floats
    to_sums: Floats
    """(cells, sums): what one row of each cell adds to the statistic's sums."""


class _Side(Protocol):
    """A metric of a confusion matrix, whose sums are each class's rows right, true and predicted."""

    predictions: Predictions
    weight: Floats | None
    totals: Floats
    squared_weight_totals: Floats

    def count(self) -> float: ...

    def split(self, sums: Floats) -> tuple[Floats, Floats, Floats]: ...


def _table(sides: list[_Side]) -> _Table | None:
    """Returns the table of one or two models, or None if it is too large to search.

    Beside the cells that occur, it has nearly empty ones for the mistakes that more rows could show.
    """
    first = sides[0]
    classes = first.predictions.n_classes
    if classes > _MOST_CLASSES:
        return None
    rival = sides[1].predictions if len(sides) > 1 else None
    weights = first.predictions.confusion_table(first.weight, rival)
    possible = weights > 0
    class_weights = first.split(first.totals)[1]
    occurring = np.flatnonzero(class_weights)
    rarest_first = occurring[np.argsort(class_weights[occurring])]
    for truth in range(classes) if classes == 2 else occurring:
        # The error that costs most is the one that names the rarest class.
        others = (k for k in rarest_first if k != truth)
        wrong = 1 - truth if classes == 2 else next(others, (truth + 1) % classes)
        # Each model may be right, or make that error.
        possible[truth][np.ix_(*[[truth, wrong]] * len(sides))] = True
    if possible.sum() > _MOST_CELLS:
        return None
    truths, *preds = np.nonzero(possible)
    typical_weight = ratio(first.split(first.squared_weight_totals)[1], class_weights)
    # A class without rows gets the mean weight. Ours have mean 1, but each may stand for many.
    row_weight = np.nan_to_num(typical_weight, nan=len(first.predictions) / first.count())[truths]
    counts = np.maximum(weights[possible] / row_weight, _UNSEEN)
    to_sums = np.hstack([_to_sums(truths, pred, classes) for pred in preds]) * row_weight[:, None]
    return _Table(float(counts.sum()), truths, counts / counts.sum(), to_sums)


def _to_sums(truth: Ints, pred: Ints, classes: int) -> Floats:
    """Returns what one row of each cell adds to the sums of rows right, true and predicted."""
    one_hot = np.eye(classes)
    return np.hstack([one_hot[truth] * (truth == pred)[:, None], one_hot[truth], one_hot[pred]])


def _furthest(shares: Floats, slopes: Floats, budget: float) -> Floats:
    """Returns, for each row of `slopes`, the accepted table that goes furthest along it.

    It has the form shares / (shift + shortfall)^power, with power ½ for Pearson's test (the first two rows)
    and 1 for the likelihood ratio. The shift that spends the budget is read off a grid.

    `budget` is the largest test statistic, per row, at which a table is accepted.
    """
    shortfall = slopes.max(axis=1, keepdims=True) - slopes
    shortfall /= np.maximum(shortfall.max(axis=1, keepdims=True), 1e-300)
    shortfall[shortfall < 1e-7] = 0  # equal slopes, but for the error of differencing

    def tilted(log_shifts: Floats) -> tuple[Floats, Floats]:
        """Returns the table at each shift, and the log of its test statistic per row."""
        divisor = np.exp(log_shifts)[..., None] + shortfall[:, None]
        divisor[:2] = np.sqrt(divisor[:2])
        total = (1 / divisor) @ shares
        pearson = (divisor[:2] @ shares) * total[:2] - 1
        likelihood_ratio = 2 * (np.log(divisor[2:]) @ shares + np.log(total[2:]))
        spent = np.vstack([pearson, likelihood_ratio])
        return shares / divisor / total[..., None], np.log(np.maximum(spent, 1e-300))

    _, log_spent = tilted(_LOG_SHIFTS[None])
    falling = np.minimum.accumulate(log_spent, axis=1)  # negated below, since `interp` needs a rising curve
    log_shifts_at_budget = np.array([[np.interp(-np.log(budget), -row, _LOG_SHIFTS)] for row in falling])
    return tilted(log_shifts_at_budget)[0][:, 0]


def table_score(draws: Draws, tail: float) -> Ends | None:
    """Returns the range of the metric over the accepted tables, or None if the table is too large."""
    table = _table([cast(_Side, part.statistic) for part in draws.sides])
    if table is None:
        return None
    statistic = draws.statistic

    def slopes_at(shares: Floats) -> Floats:
        """Returns the gradient of the metric in the cells' shares, at each of these tables."""
        sums = shares @ table.to_sums
        return np.nan_to_num(statistic.gradient(sums, sums)) @ table.to_sums.T

    # Four searches run at once: down and up, under each of the two tests.
    shares = np.tile(table.shares, (4, 1))
    slopes = slopes_at(shares)
    budget = critical(tail) ** 2 * _inflation(draws, table, slopes[0], tail) / table.rows
    reached = [draws.value]
    for step in _STEPS:
        furthest = _furthest(table.shares, slopes * [[-1], [1], [-1], [1]], budget)
        shares += step * (furthest - shares)
        reached.extend(statistic.combine(np.vstack([furthest, shares]) @ table.to_sums))
        slopes = slopes_at(shares)
    return Ends(float(np.nanmin(reached)), float(np.nanmax(reached)), "score")


def _inflation(draws: Draws, table: _Table, slopes: Floats, tail: float) -> float:
    """Returns how much more the metric varies than it would if the table's rows were independent."""
    bootstrap = draws.bootstrap
    if bootstrap.design.codes is None and bootstrap.design.is_unweighted and len(table.shares) <= 8:
        return 1.0
    spread, steepest = float(table.shares @ slopes**2), float((slopes**2).max())
    measured = draws.variance * table.rows / spread if spread > 0 else 0.0
    rows, units = table.rows, bootstrap.effective_units
    in_deciding_class = table.truths == table.truths[np.abs(slopes).argmax()]
    if (slopes[~in_deciding_class] ** 2).max(initial=0) < steepest / 2:
        # One class, a rare one, decides the metric, and a unit holds few of its rows.
        rows *= table.shares[in_deciding_class].sum()
    effect = design_effect(
        bootstrap,
        tail,
        measured=max(measured, 1) if bootstrap.design.is_unweighted else measured,
        trust=trust_in(table.rows * spread / steepest if spread > 0 else 0.0),
        rows=rows,
        units=units,
    )
    return float(effect)

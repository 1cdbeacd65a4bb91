"""The loss of the fit that the user would really have, against which a remedy is measured.

A refit is no stand-in for it. A resample holds only 63% of the distinct rows, some of them several times, so
its fit is worse, and averaging such fits mostly wins back what resampling lost.
"""

import numpy as np

from reportgen.analysis.refits.moments import ROW_LOSSES, finest_loss
from reportgen.analysis.refits.more_data import STEP
from reportgen.analysis.refits.savings import OneFit
from reportgen.analysis.refits.schedule import RecipeResults, Schedule


def one_fit(schedule: Schedule, model: str, *, on_held_out: bool) -> OneFit | None:
    """Returns the recipe's losses without resampling, or None if no such fit succeeded.

    On held-out rows they are those of its fit on all the training rows. On the training rows they come from
    the cross-validation, whose fits draw no row twice.
    """
    results = schedule.results[model]
    row_loss = ROW_LOSSES[finest_loss(results.main.like)]
    if on_held_out:
        losses = row_loss(schedule.split.scored.predictions[model])
        return OneFit(np.arange(len(losses)), losses.astype(float))
    if results.splits is None or results.splits.out_of_bag is None:
        return None
    moments = results.splits.out_of_bag.moments
    predicted = np.flatnonzero(moments.count)
    # The folds may also cover the held-out rows, which no refit predicts out of bag.
    _numbers, rows, places = np.intersect1d(
        schedule.train.numbers, schedule.fold_rows.numbers[predicted], return_indices=True
    )
    if not len(rows):
        return None
    order = np.argsort(rows)
    losses = moments.mean_loss(row_loss, predicted[places[order]])
    return OneFit(rows[order], losses * _size_correction(results, len(schedule.train)))


def _size_correction(results: RecipeResults, training_rows: int) -> float:
    """Returns the factor that takes the folds' loss to that of a fit on `training_rows`.

    A fold's fit has somewhat fewer rows, or more if it also uses the held-out ones. The loss is taken to fall
    as a power of the rows, at the rate seen between a third of a fold's training rows and all of them.
    """
    if results.splits is None or results.splits.out_of_bag is None or not results.smaller:
        return 1.0
    folds, smaller = results.splits, results.smaller[-1]
    losses = np.c_[smaller.side.round_losses, results.splits.out_of_bag.round_losses[: smaller.series.rounds]]
    losses = losses[np.isfinite(losses).all(axis=1)]
    with_fewer, with_all = losses.sum(axis=0)
    if with_all <= 0 or folds.series.rows is None:
        return 1.0
    power = np.log(np.clip(with_fewer / with_all, 1, STEP)) / np.log(STEP)
    return float((folds.series.rows / training_rows) ** power)

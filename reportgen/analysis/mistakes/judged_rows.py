"""The rows that can be judged, each with a prediction by a fit that did not train on it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from reportgen.analysis.shared.context import Context
from reportgen.inputs.dataset import Rows, take_rows
from reportgen.metrics.predictions import Predictions
from reportgen.stats.arrays import Array, Ints

if TYPE_CHECKING:
    from reportgen.analysis.refits.moments import Moments


@dataclass(frozen=True, eq=False)
class Misses:
    """For each row, how many models or refits judged it, and how many of those missed it."""

    judging: Ints
    missing: Ints


@dataclass(frozen=True, eq=False)
class JudgedRows:
    """The rows, with the reviewed model's predictions of them, and who else misses each."""

    rows: Rows
    predictions: Predictions
    models: Misses
    refits: Misses | None


@dataclass(frozen=True, eq=False)
class _Refitted:
    """What a recipe's refits made of some rows. Where none judged a row, its prediction is a placeholder."""

    predictions: Predictions
    misses: Misses


def judged_rows(context: Context) -> JudgedRows:
    """Returns the scored rows; or, for a recipe, all rows with the average of the refits that left each out.

    A test set or an order in time asks about one fit and particular rows, so then only those are judged.
    """
    split, dataset, reviewed = context.split, context.dataset, context.reviewed
    if reviewed in split.recipes and split.which != "test" and dataset.rows.time is None:
        of_recipes = {name: _refitted(context, name, dataset.rows) for name in split.recipes}
        kept = np.flatnonzero(of_recipes[reviewed].misses.judging)  # all, unless refits failed or were cut
        rows, own = dataset.rows.take(kept), of_recipes[reviewed].misses
        refits: Misses | None = Misses(own.judging[kept], own.missing[kept])
        models = rows.predictions | {name: one.predictions.take(kept) for name, one in of_recipes.items()}
        has_judged = {name: one.misses.judging[kept] > 0 for name, one in of_recipes.items()}
    else:
        rows = split.scored.with_known_outcomes()  # nobody knows whether a censored row was a mistake
        if follow_up := split.scored.follow_up:  # the list shows the user's own weights
            rows = replace(rows, weight=take_rows(follow_up.weight, np.flatnonzero(~follow_up.is_censored)))
        models, has_judged = rows.predictions, {}
        refits = _refitted(context, reviewed, rows).misses if reviewed in split.recipes else None
        if models[reviewed].runs:  # the user's own training runs are refits too
            refits = _of_runs(context, models[reviewed])

    judging = np.array([has_judged.get(name, np.ones(len(rows), dtype=bool)) for name in models])
    of_runs = (_of_runs(context, model) for model in models.values())
    missing = judging & np.array([2 * runs.missing > runs.judging for runs in of_runs])
    return JudgedRows(rows, models[reviewed], Misses(judging.sum(axis=0), missing.sum(axis=0)), refits)


def _of_runs(context: Context, model: Predictions) -> Misses:
    """Returns how many of a model's training runs miss each row. Most models have a single run."""
    runs = model.each_run
    return Misses(np.full(len(model), len(runs)), np.sum([context.task.misses(run) for run in runs], axis=0))


def _refitted(context: Context, name: str, rows: Rows) -> _Refitted:
    """Returns the mean prediction of each row by the refits that did not train on it, and their misses."""
    like, task = context.split.sample[name], context.task
    judging, missing = np.zeros((2, len(rows)), dtype=np.intp)
    pred, score = (_zeros_like(output, len(rows)) for output in (like.pred, like.score))
    for numbers, moments in _series(context, name):
        judged = np.flatnonzero(moments.count)
        # The copies of a counted row share its number, and one of them answers for all.
        known, first = np.unique(numbers[judged], return_index=True)
        wanted = np.flatnonzero(np.isin(rows.numbers, known) & (judging == 0))
        places = judged[first[np.searchsorted(known, rows.numbers[wanted])]]
        mean = moments.averaged(places)
        judging[wanted], missing[wanted] = moments.count[places], moments.losses[task.misses][places]
        for output, values in ((pred, mean.pred), (score, mean.score)):
            if output is not None:
                output[wanted] = values
    return _Refitted(replace(like, truth=rows.truth, pred=pred, score=score), Misses(judging, missing))


def _zeros_like(output: Array | None, rows: int) -> Array | None:
    """Returns room for such an output for so many rows, or None if the recipe has none."""
    return None if output is None else np.zeros((rows, *output.shape[1:]), dtype=output.dtype)


def _series(context: Context, name: str) -> "Sequence[tuple[Ints, Moments]]":
    """Returns the numbers of the rows, and their sums, in each series of the recipe's refits, the best first.

    The folds come last, for the rows that each of a few resamples happened to draw.
    """
    assert context.refits is not None
    schedule = context.refits.schedule
    results = schedule.results[name]
    sides = [(schedule.held_out, results.main.held_out)]
    if context.split.which != "test":  # whose rows are numbered by themselves
        folds = results.splits.out_of_bag if results.splits else None
        sides += [(schedule.train, results.main.out_of_bag), (schedule.fold_rows, folds)]
    return [(rows.numbers, side.moments) for rows, side in sides if rows is not None and side is not None]

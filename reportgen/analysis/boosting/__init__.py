"""A booster's score round by round, on rows that it has not seen."""

import math
from collections.abc import Iterator

import numpy as np

from reportgen.analysis.boosting.stages import rounds_of, stages
from reportgen.analysis.refits.sampling import on_rows, some_rows
from reportgen.analysis.shared.context import Context
from reportgen.analysis.shared.members import Core
from reportgen.analysis.shared.unseen import Unseen, predictions_in_row_order
from reportgen.metrics.definition import Definition
from reportgen.metrics.predictions import Predictions
from reportgen.result.base import Curve, Interval
from reportgen.result.boosting import Boosting, BoostingPart
from reportgen.stats.arrays import Array, Ints
from reportgen.stats.intervals.interval import interval_of
from reportgen.stats.resampling.bootstrap import Bootstrap, difference

_POINTS = 16
_MOST_IN_CURVE = 200
_CANDIDATES = 3
"""Neighbouring rounds are so alike that picking the best is like picking among a few."""


IS_ABOUT_TRAINING = True

_MOST_STAGED_ROWS = 100_000


def applies(context: Context) -> bool:
    """Returns whether there is a fitted model, which may be a booster."""
    return bool(context.fitted_models)


def measure(context: Context) -> BoostingPart:
    """Returns each booster's curve, in the first metric that it can give and that has a better side."""
    rows = some_rows(len(context.rows), _MOST_STAGED_ROWS, context.plan.seed)
    curves = []
    for unseen in context.fitted_models:
        output = context.split.sample[unseen.model]
        metrics = [metric for metric in context.metrics if metric.better and metric.why_not(output) is None]
        metrics = [metric for metric in metrics if not metric.needs_follow_up]  # a stage has only outcomes
        if metrics and not unseen.has_failed:
            with unseen.unless_it_fails():
                curves.append(_boosting_of(unseen, rows, metrics[0], on_rows(context.bootstrap, rows)))
    return BoostingPart(boosting=[curve for curve in curves if curve])


def _boosting_of(unseen: Unseen, rows: Ints, metric: Definition, bootstrap: Bootstrap) -> Boosting | None:
    """Returns the model's score by round on these rows, which `bootstrap` resamples; None for no booster."""
    booster = Core.of(unseen.estimator).estimator
    last = rounds_of(booster)
    if last < 2:
        return None
    sign = metric.info.sign
    scores: dict[int, float] = {}
    best_score, best_earlier = -math.inf, None
    for count, predictions in _predictions_by_round(unseen, rows, last):
        score = metric.value(predictions, bootstrap.design.weight)
        if score is None:
            continue
        scores[count] = score
        if count < last and (best_earlier is None or sign * score > best_score):
            best_score, best_earlier = sign * score, predictions
    if best_earlier is None or last not in scores:
        return None
    members = len(getattr(booster, "estimators_", ()))
    return Boosting(
        model=unseen.model,
        metric=metric.name,
        score=Curve(x=list(map(float, scores)), y=list(scores.values())),
        best_round=max(scores, key=lambda count: sign * scores[count]),
        late_change=_change(metric, predictions, best_earlier, bootstrap),
        cross_fitted=unseen.is_cross_fitted,
        round_error=_by_round(getattr(booster, "estimator_errors_", None), members),
        round_weight=_by_round(getattr(booster, "estimator_weights_", None), members),
    )


def _predictions_by_round(unseen: Unseen, rows: Ints, last: int) -> Iterator[tuple[int, Predictions]]:
    """Yields some rounds up to `last`, closer together early on, each with its predictions."""
    spaced = np.r_[np.geomspace(1, last, _POINTS), np.linspace(1, last, _POINTS)]
    rounds = np.unique(spaced.round()).astype(int).tolist()
    folds, stages_by_fold = unseen.folds(rows), []
    for fold in folds:
        core = Core.of(fold.estimator)
        stages_by_fold.append(stages(core.estimator, core.transform(fold.features), rounds))
    for count, *models in zip(rounds, *stages_by_fold, strict=True):
        pieces = [unseen.predict(model, None, fold.truth) for model, fold in zip(models, folds, strict=True)]
        yield count, predictions_in_row_order(folds, pieces)


def _change(metric: Definition, last: Predictions, best: Predictions, bootstrap: Bootstrap) -> Interval:
    """Returns the last round's score less the best earlier one's, allowing for that having been picked."""
    draws = bootstrap.run([metric.formula(stage, bootstrap.design.weight) for stage in (last, best)])
    return interval_of(difference(*draws), _CANDIDATES)


def _by_round(values: Array | None, members: int) -> Curve | None:
    """Returns a value of each round as a curve of limited length, or None if the booster keeps none."""
    if values is None:
        return None
    shown = np.linspace(0, members - 1, min(members, _MOST_IN_CURVE)).round().astype(int)
    return Curve(x=(shown + 1.0).tolist(), y=values[shown].tolist())

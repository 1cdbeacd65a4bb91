"""A booster's score round by round, on rows that it has not seen."""

import numpy as np

from reportgen.analysis.ensembles.members import Core
from reportgen.analysis.ensembles.stages import rounds_of, stages
from reportgen.analysis.ensembles.unseen import Unseen, joined
from reportgen.metrics.definition import Definition
from reportgen.metrics.predictions import Predictions
from reportgen.result.base import Curve, Interval
from reportgen.result.boosting import Boosting
from reportgen.stats.arrays import Array, Ints
from reportgen.stats.intervals.interval import interval_of
from reportgen.stats.resampling.bootstrap import Bootstrap, difference

_POINTS = 16
_MOST_IN_CURVE = 200
_CANDIDATES = 3
"""Neighbouring rounds are so alike that picking the best is like picking among a few."""


def boosting_of(unseen: Unseen, rows: Ints, metric: Definition, bootstrap: Bootstrap) -> Boosting | None:
    """`bootstrap` is of the scored rows at `rows`."""
    booster = Core.of(unseen.estimator).estimator
    if (last := rounds_of(booster)) < 2:
        return None
    parts = unseen.parts(rows)
    cores = [Core.of(part.estimator) for part in parts]
    rounds = (
        np.unique(np.r_[np.geomspace(1, last, _POINTS), np.linspace(1, last, _POINTS)].round())
        .astype(int)
        .tolist()
    )
    staged = [
        stages(core.estimator, core.transform(part.features), rounds)
        for core, part in zip(cores, parts, strict=True)
    ]

    sign = metric.info.sign
    scores: dict[int, float] = {}
    best: tuple[float, Predictions] | None = None
    for count, *models in zip(rounds, *staged, strict=True):
        current = joined(
            parts,
            [unseen.predict(model, None, part.truth) for model, part in zip(models, parts, strict=True)],
        )
        if (score := metric.value(current, bootstrap.design.weight)) is not None:
            scores[count] = score
            if count < last and (best is None or sign * score > best[0]):
                best = sign * score, current
    if best is None or last not in scores:
        return None
    members = len(getattr(booster, "estimators_", ()))
    return Boosting(
        model=unseen.model,
        metric=metric.name,
        score=Curve(x=list(map(float, scores)), y=list(scores.values())),
        best_round=max(scores, key=lambda count: sign * scores[count]),
        late_change=_change(metric, current, best[1], bootstrap),
        cross_fitted=unseen.is_cross_fitted,
        round_error=_by_round(getattr(booster, "estimator_errors_", None), members),
        round_weight=_by_round(getattr(booster, "estimator_weights_", None), members),
    )


def _change(metric: Definition, last: Predictions, best: Predictions, bootstrap: Bootstrap) -> Interval:
    draws = bootstrap.run([metric.formula(stage, bootstrap.design.weight) for stage in (last, best)])
    return interval_of(difference(*draws), _CANDIDATES)


def _by_round(values: Array | None, members: int) -> Curve | None:
    if values is None:
        return None
    shown = np.linspace(0, members - 1, min(members, _MOST_IN_CURVE)).round().astype(int)
    return Curve(x=(shown + 1.0).tolist(), y=values[shown].tolist())

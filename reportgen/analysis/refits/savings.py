"""What bagging, or a more flexible model, would take off a recipe's loss."""

import numpy as np

from reportgen.analysis.refits.moments import losses_for
from reportgen.analysis.refits.reference import DESCRIPTION
from reportgen.analysis.refits.results import Side
from reportgen.analysis.refits.sampling import on_rows
from reportgen.metrics.ranking import ROC_AUC
from reportgen.result.stability import Loss, ReferenceModel, Saving
from reportgen.stats.arrays import Floats, Ints
from reportgen.stats.intervals.interval import interval_of
from reportgen.stats.resampling.bootstrap import Bootstrap, difference
from reportgen.stats.resampling.statistic import Mean
from reportgen.tasks import task_of
from reportgen.wording import _

FEWEST_PREDICTIONS = 7
"""A row's mean number. With fewer, the most frequent label is too noisy to stand for the average model."""


def bagging_savings(side: Side, bootstrap: Bootstrap) -> list[Saving]:
    if not _has_enough(side):
        return []
    rows = side.moments.rows
    bootstrap = on_rows(bootstrap, rows)
    return [
        _saving(loss, parts.total, parts.bias, side, rows, bootstrap)
        for loss in losses_for(side.moments.like)
        if loss != "log" and (parts := side.moments.parts(loss))
    ]


def against_reference(side: Side, reference: Side | None, bootstrap: Bootstrap) -> ReferenceModel:
    if reference is None:
        return ReferenceModel(description=_(DESCRIPTION), reason=_("it cannot read columns of free text"))
    if not (_has_enough(side) and _has_enough(reference)):
        return ReferenceModel(description=_(DESCRIPTION), reason=_("too few refits predicted each row"))
    rows, own_places, its_places = np.intersect1d(side.moments.rows, reference.moments.rows, True, True)
    bootstrap = on_rows(bootstrap, rows)
    loss = losses_for(side.moments.like)[0]
    own, its = side.moments.parts(loss), reference.moments.parts(loss)
    assert own is not None and its is not None
    over_bias = [_saving(loss, own.bias[own_places], its.bias[its_places], side, rows, bootstrap)]
    if ranking := _ranking_saving(side, reference, rows, bootstrap):
        over_bias.append(ranking)
    over_total = _saving(loss, own.total[own_places], its.bias[its_places], side, rows, bootstrap)
    return ReferenceModel(description=_(DESCRIPTION), over_bias=over_bias, over_total=over_total)


def _has_enough(side: Side) -> bool:
    return bool(side.moments.count.mean() >= FEWEST_PREDICTIONS)


def _saving(
    loss: Loss, before: Floats, after: Floats, side: Side, rows: Ints, bootstrap: Bootstrap
) -> Saving:
    (saved,) = bootstrap.run([Mean(before - after, bootstrap.design.weight)])
    return Saving(
        loss=loss,
        before=side.mean(before, rows),
        after=side.mean(after, rows),
        saved=interval_of(saved),
        trivial=_trivial_loss(loss, side, rows),
    )


def _trivial_loss(loss: Loss, side: Side, rows: Ints) -> float:
    truth = side.truth[rows]
    if loss == "squared":
        return side.mean((truth - side.mean(truth, rows)) ** 2, rows)
    totals = np.bincount(truth, None if side.weight is None else side.weight[rows])
    shares = totals / totals.sum()
    if loss == "zero_one":
        return float(1 - shares.max())
    return float(1 - shares @ shares) / (2 if task_of(side.moments.like).has_positive_class else 1)


def _ranking_saving(side: Side, reference: Side, rows: Ints, bootstrap: Bootstrap) -> Saving | None:
    """With a rare class every model has much the same error rate, and only the ranking tells them apart."""
    if side.moments.like.score is None:
        return None
    prepare, weight = ROC_AUC.formula, bootstrap.design.weight
    own, its = bootstrap.run([prepare(one.moments.averaged(rows), weight) for one in (side, reference)])
    if not np.isfinite(own.value - its.value):
        return None
    saved = interval_of(difference(its, own))
    return Saving(loss="ranking", before=1 - own.value, after=1 - its.value, saved=saved, trivial=0.5)

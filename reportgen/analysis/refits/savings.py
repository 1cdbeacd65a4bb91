"""What bagging, or a more flexible model, would take off a recipe's loss."""

import numpy as np

from reportgen.analysis.refits.moments import Moments, finest_loss, losses_for
from reportgen.analysis.refits.sampling import on_rows
from reportgen.metrics.ranking import ROC_AUC
from reportgen.result.stability import Loss, ReferenceModel, Saving
from reportgen.stats.arrays import Floats, Ints
from reportgen.stats.intervals.interval import interval_of
from reportgen.stats.resampling.bootstrap import Bootstrap, difference
from reportgen.stats.resampling.statistic import Mean
from reportgen.tasks import task_of
from reportgen.wording import N_, _

DESCRIPTION = N_("an average of extremely randomised trees")

FEWEST_PREDICTIONS = 7
"""A row's mean number. With fewer, the most frequent label is too noisy to stand for the average model."""


def saving_by_averaging(own: Moments, bootstrap: Bootstrap) -> list[Saving]:
    if not len(own.rows):
        return []
    rows = own.rows
    bootstrap = on_rows(bootstrap, rows)
    return [
        _saving(loss, parts.total, parts.bias, own, rows, bootstrap)
        for loss in losses_for(own.like)
        if loss != "log" and (loss != "zero_one" or _has_enough(own)) and (parts := own.parts(loss))
    ]


def against_reference(own: Moments, theirs: Moments | None, bootstrap: Bootstrap) -> ReferenceModel:
    if theirs is None:
        return ReferenceModel(description=_(DESCRIPTION), reason=_("it cannot read columns of free text"))
    if not (_has_enough(own) and _has_enough(theirs)):
        return ReferenceModel(description=_(DESCRIPTION), reason=_("too few refits predicted each row"))
    rows, own_places, its_places = np.intersect1d(own.rows, theirs.rows, True, True)
    bootstrap = on_rows(bootstrap, rows)
    loss = losses_for(own.like)[0]

    def saving(loss: Loss, part: str) -> Saving:
        before, after = own.parts(loss), theirs.parts(loss)
        assert before is not None and after is not None
        return _saving(loss, getattr(before, part)[own_places], after.bias[its_places], own, rows, bootstrap)

    over_bias = [saving(loss, "bias"), *filter(None, [_ranking_saving(own, theirs, rows, bootstrap)])]
    return ReferenceModel(
        description=_(DESCRIPTION), over_bias=over_bias, over_total=saving(finest_loss(own.like), "total")
    )


def _has_enough(own: Moments) -> bool:
    return bool(own.count.mean() >= FEWEST_PREDICTIONS)


def _saving(
    loss: Loss, before: Floats, after: Floats, own: Moments, rows: Ints, bootstrap: Bootstrap
) -> Saving:
    (saved,) = bootstrap.run([Mean(before - after, bootstrap.design.weight)])
    return Saving(
        loss=loss,
        before=own.over_rows(before, rows),
        after=own.over_rows(after, rows),
        saved=interval_of(saved),
        trivial=_trivial_loss(loss, own, rows),
    )


def _trivial_loss(loss: Loss, own: Moments, rows: Ints) -> float:
    truth = own.truth[rows]
    if loss == "squared":
        return own.over_rows((truth - own.over_rows(truth, rows)) ** 2, rows)
    totals = np.bincount(truth, None if own.weight is None else own.weight[rows])
    shares = totals / totals.sum()
    if loss == "zero_one":
        return float(1 - shares.max())
    return float(1 - shares @ shares) / (2 if task_of(own.like).has_positive_class else 1)


def _ranking_saving(own: Moments, theirs: Moments, rows: Ints, bootstrap: Bootstrap) -> Saving | None:
    """With a rare class every model has much the same error rate, and only the ranking tells them apart."""
    if own.like.score is None:
        return None
    prepare, weight = ROC_AUC.formula, bootstrap.design.weight
    ours, its = bootstrap.run([prepare(one.averaged(rows), weight) for one in (own, theirs)])
    if not np.isfinite(ours.value - its.value):
        return None
    saved = interval_of(difference(its, ours))
    return Saving(loss="ranking", before=1 - ours.value, after=1 - its.value, saved=saved, trivial=0.5)

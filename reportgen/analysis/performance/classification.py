"""Which classes does the reviewed model confuse?"""

from collections.abc import Mapping, Sequence

import numpy as np

from reportgen.analysis.performance.column_order import misplaced_columns
from reportgen.analysis.performance.roc import precision_recall_curve, rival_roc_curves, roc_curve
from reportgen.analysis.shared.operating_points import OperatingPoints
from reportgen.analysis.shared.scoring import ScoredModel
from reportgen.metrics.predictions import Predictions
from reportgen.metrics.ranking import ROC_AUC
from reportgen.result.base import Interval
from reportgen.result.performance import Classification, ClassScore, Confusion
from reportgen.stats.arrays import Ints
from reportgen.stats.intervals.wilson import proportions
from reportgen.stats.resampling.bootstrap import Bootstrap
from reportgen.stats.resampling.design import Design
from reportgen.tasks import task_of
from reportgen.wording import _

_MOST_LABELS = 20


def classification_of(
    scored: ScoredModel,
    classes: Sequence[str],
    points: OperatingPoints | None,
    rivals: Mapping[str, Predictions],
) -> Classification:
    """Returns the confusion matrix and each class's scores; for a binary score also its curves."""
    truth, pred = scored.predictions.truth, scored.predictions.pred
    misplaced = misplaced_columns(scored.predictions, scored.bootstrap.design)
    rival_rocs = rival_roc_curves(rivals, scored.bootstrap) if points else {}
    unscored = [] if ROC_AUC in scored.draws else list(rival_rocs)
    return Classification(
        confusion=None if pred is None else _confusion(truth, pred, classes, scored.bootstrap.design),
        per_class=[] if pred is None else _per_class(truth, pred, classes, scored.bootstrap),
        roc=roc_curve(points) if points else None,
        rival_rocs=rival_rocs,
        rival_aucs={name: ROC_AUC.value(rivals[name], scored.bootstrap.design.weight) for name in unscored},
        precision_recall=precision_recall_curve(points) if points else None,
        auc=_auc(scored),
        misplaced_columns={classes[column]: classes[scored] for column, scored in misplaced.items()},
    )


def _auc(scored: ScoredModel) -> Interval | None:
    """Returns ROC AUC. A binary score always gets it, as a check that it does not run the wrong way.

    With many classes that would be too slow, so it is given only if it was asked for.
    """
    if task_of(scored.predictions).has_positive_class:
        scored = scored.on(ROC_AUC)
    return scored.interval(ROC_AUC) if ROC_AUC in scored.draws else None


def _confusion(truth: Ints, pred: Ints, classes: Sequence[str], design: Design) -> Confusion:
    """Returns the counts of truth by prediction, with the rarest of many classes pooled."""
    labels, place = list(classes), np.arange(len(classes))
    if len(classes) > _MOST_LABELS:
        commonest = np.argsort(-design.counts(truth, len(classes)), kind="stable")
        kept = np.sort(commonest[: _MOST_LABELS - 1])
        place = np.full(len(classes), len(kept))
        place[kept] = np.arange(len(kept))
        labels = [*(classes[code] for code in kept), _("{count:,} others", count=len(classes) - len(kept))]
    size = len(labels)
    counts = design.known_counts(place[truth] * size + place[pred], size * size)
    return Confusion(labels=labels, counts=counts.reshape(size, size).tolist())


def _per_class(truth: Ints, pred: Ints, classes: Sequence[str], bootstrap: Bootstrap) -> list[ClassScore]:
    """Returns each class's precision and recall, with Wilson intervals."""

    def share_right(among: Ints, if_none: str) -> list[Interval]:
        shares = proportions(bootstrap, truth == pred, among, len(classes))
        return [Interval(value=None, reason=if_none) if share.value is None else share for share in shares]

    return [
        ClassScore(label=label, n=n, precision=precision, recall=recall)
        for label, n, precision, recall in zip(
            classes,
            bootstrap.design.known_counts(truth, len(classes)).tolist(),
            share_right(pred, _("the class is never predicted")),
            share_right(truth, _("the class never occurs")),
            strict=True,
        )
    ]

"""Which classes does the reviewed model confuse?"""

from collections.abc import Sequence

import numpy as np

from reportgen.analysis.operating_points import OperatingPoints
from reportgen.analysis.roc import precision_recall_curve, roc_curve
from reportgen.analysis.scoring import Scorecard
from reportgen.result.base import Interval
from reportgen.result.performance import Classification, ClassScore, Confusion
from reportgen.stats.arrays import Ints
from reportgen.stats.bootstrap import Bootstrap
from reportgen.stats.metrics import METRICS
from reportgen.stats.wilson import proportions

_MOST_LABELS = 20


def classification_of(
    card: Scorecard, classes: Sequence[str], points: OperatingPoints | None
) -> Classification:
    truth, pred = card.predictions.truth, card.predictions.pred
    return Classification(
        confusion=None if pred is None else _confusion(truth, pred, classes),
        per_class=[] if pred is None else _per_class(truth, pred, classes, card.bootstrap),
        roc=roc_curve(points) if points else None,
        precision_recall=precision_recall_curve(points) if points else None,
        auc=_auc(card),
    )


def _auc(card: Scorecard) -> Interval | None:
    """A binary score is always checked for running the wrong way; with many classes that is too dear."""
    metric = METRICS["roc_auc"]
    if metric not in card.draws and card.predictions.task == "binary":
        card = Scorecard(card.predictions, card.bootstrap, [metric])
    return card.interval(metric) if metric in card.draws else None


def _confusion(truth: Ints, pred: Ints, classes: Sequence[str]) -> Confusion:
    labels, place = list(classes), np.arange(len(classes))
    if len(classes) > _MOST_LABELS:
        commonest = np.argsort(-np.bincount(truth, minlength=len(classes)), kind="stable")
        kept = np.sort(commonest[: _MOST_LABELS - 1])
        place = np.full(len(classes), len(kept))
        place[kept] = np.arange(len(kept))
        labels = [*(classes[code] for code in kept), f"{len(classes) - len(kept):,} others"]
    size = len(labels)
    counts = np.bincount(place[truth] * size + place[pred], minlength=size * size)
    return Confusion(labels=labels, counts=counts.reshape(size, size).tolist())


def _per_class(truth: Ints, pred: Ints, classes: Sequence[str], bootstrap: Bootstrap) -> list[ClassScore]:
    def share_right(among: Ints, if_none: str) -> list[Interval]:
        shares = proportions(bootstrap, truth == pred, among, len(classes))
        return [Interval(value=None, reason=if_none) if share.value is None else share for share in shares]

    return [
        ClassScore(label=label, n=n, precision=precision, recall=recall)
        for label, n, precision, recall in zip(
            classes,
            np.bincount(truth, minlength=len(classes)).tolist(),
            share_right(pred, "the class is never predicted"),
            share_right(truth, "the class never occurs"),
            strict=True,
        )
    ]

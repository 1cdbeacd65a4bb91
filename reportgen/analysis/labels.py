"""Several labels a row: how well is each one found?"""

import math

import numpy as np

from reportgen.analysis.shared.context import Context
from reportgen.analysis.shared.scoring import ScoredModel
from reportgen.metrics.confusion import F1_SCORE, PRECISION, RECALL
from reportgen.metrics.known_labels import known_rows
from reportgen.metrics.label_sets import one_label
from reportgen.metrics.predictions import Predictions
from reportgen.metrics.ranking import ROC_AUC
from reportgen.result.base import SMALLEST_GROUP, Interval
from reportgen.result.labels import LabelScores, LabelsPart
from reportgen.stats.resampling.bootstrap import Bootstrap
from reportgen.wording import _


def applies(context: Context) -> bool:
    """Returns whether a row may have several labels."""
    return context.is_scored and context.task.form_field == "labels"


def measure(context: Context) -> LabelsPart:
    """Returns each label's scores, the worst F1 first and the labels without an F1 last."""
    model = context.predictions
    scores = [_scores_of(model, place, context.bootstrap) for place in range(len(model.form))]
    scores.sort(key=lambda label: (math.inf if label.f1.value is None else label.f1.value, -label.n))
    return LabelsPart(per_label=scores)


def _scores_of(model: Predictions, place: int, bootstrap: Bootstrap) -> LabelScores:
    """Returns one label's scores on the rows where its truth is known."""
    label, binary, known = model.form[place], one_label(model, place), known_rows(model, place)
    rows_with_it = bootstrap.design.count(np.flatnonzero(binary.truth))
    if known is not None:
        if bootstrap.design.count(known) < SMALLEST_GROUP:
            undefined = Interval(value=None, reason=_("its truth is known in too few rows"))
            return LabelScores(
                label=label, n=rows_with_it, precision=undefined, recall=undefined, f1=undefined
            )
        binary = binary.take(known)
        bootstrap = Bootstrap(bootstrap.design.take(known), bootstrap.plan, is_part=True)
    scored = ScoredModel(binary, bootstrap, [PRECISION, RECALL, F1_SCORE, ROC_AUC])
    return LabelScores(
        label=label,
        n=rows_with_it,
        precision=scored.interval(PRECISION),
        recall=scored.interval(RECALL),
        f1=scored.interval(F1_SCORE),
        auc=None if binary.score is None else scored.interval(ROC_AUC),
    )

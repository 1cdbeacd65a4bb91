"""Several labels a row: how well is each one found?"""

import numpy as np

from reportgen.analysis.scoring import ScoredModel
from reportgen.metrics.confusion import F1_SCORE, PRECISION, RECALL
from reportgen.metrics.known_labels import known_rows
from reportgen.metrics.label_sets import one_label
from reportgen.metrics.predictions import Predictions
from reportgen.metrics.ranking import ROC_AUC
from reportgen.result.base import SMALLEST_GROUP, Interval
from reportgen.result.labels import LabelScores
from reportgen.stats.resampling.bootstrap import Bootstrap
from reportgen.wording import _


def labels_of(model: Predictions, bootstrap: Bootstrap) -> list[LabelScores]:
    """Returns each label's scores, the worst F1 first."""
    found = [_scores_of(model, place, bootstrap) for place in range(len(model.form))]
    return sorted(found, key=lambda one: (2 if one.f1.value is None else one.f1.value, -one.n))


def _scores_of(model: Predictions, place: int, bootstrap: Bootstrap) -> LabelScores:
    """Returns one label's scores on the rows where its truth is known."""
    label, one, known = model.form[place], one_label(model, place), known_rows(model, place)
    rows_with_it = bootstrap.design.count(np.flatnonzero(one.truth))
    if known is not None:
        if bootstrap.design.count(known) < SMALLEST_GROUP:
            none = Interval(value=None, reason=_("its truth is known in too few rows"))
            return LabelScores(label=label, n=rows_with_it, precision=none, recall=none, f1=none)
        one, bootstrap = (
            one.take(known),
            Bootstrap(bootstrap.design.take(known), bootstrap.plan, is_part=True),
        )
    card = ScoredModel(one, bootstrap, [PRECISION, RECALL, F1_SCORE, ROC_AUC])
    return LabelScores(
        label=label,
        n=rows_with_it,
        precision=card.interval(PRECISION),
        recall=card.interval(RECALL),
        f1=card.interval(F1_SCORE),
        auc=None if one.score is None else card.interval(ROC_AUC),
    )

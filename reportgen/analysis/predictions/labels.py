"""Several labels a row: how well is each one found?"""

import numpy as np

from reportgen.analysis.scoring import ScoredModel
from reportgen.metrics.confusion import F1_SCORE, PRECISION, RECALL
from reportgen.metrics.label_sets import one_label
from reportgen.metrics.predictions import Predictions
from reportgen.metrics.ranking import ROC_AUC
from reportgen.result.outputs import LabelScores
from reportgen.stats.resampling.bootstrap import Bootstrap


def labels_of(model: Predictions, bootstrap: Bootstrap) -> list[LabelScores]:
    """The worst first, by F1."""
    found = []
    for place, label in enumerate(model.form):
        card = ScoredModel(one := one_label(model, place), bootstrap, [PRECISION, RECALL, F1_SCORE, ROC_AUC])
        found.append(
            LabelScores(
                label=label,
                n=bootstrap.design.count(np.flatnonzero(one.truth)),
                precision=card.interval(PRECISION),
                recall=card.interval(RECALL),
                f1=card.interval(F1_SCORE),
                auc=None if one.score is None else card.interval(ROC_AUC),
            )
        )
    return sorted(found, key=lambda one: (2 if one.f1.value is None else one.f1.value, -one.n))

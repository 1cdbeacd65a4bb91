"""How well does each model do?"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import betainc

from reportgen.analysis.scoring import ScoredModel
from reportgen.inputs.dataset import Rows
from reportgen.metrics.definition import Definition
from reportgen.metrics.predictions import Predictions
from reportgen.metrics.probabilities import CLIP, log_losses, true_class_probability
from reportgen.result.calibration import OFTEN_WRONG_WHEN_SURE, CertainMiss
from reportgen.result.scores import Estimate, Slice
from reportgen.stats.arrays import Floats
from reportgen.stats.intervals.interval import histogram_of

_MOST_ROWS_LISTED = 10


def estimates_of(
    model: str,
    card: ScoredModel,
    metrics: Sequence[Definition],
    *,
    within: Slice | None = None,
    with_histograms: bool = False,
) -> list[Estimate]:
    """One for each metric; one that the model cannot give is null, with the reason."""
    return [
        Estimate(
            **dict(card.interval(metric)),
            model=model,
            metric=metric.name,
            slice=within,
            n=card.bootstrap.design.count(),
            histogram=histogram_of(card.draws[metric]) if with_histograms and metric in card.draws else None,
        )
        for metric in metrics
    ]


def certain_misses(rows: Rows) -> list[CertainMiss]:
    """Rows whose log loss measures the clipping, not the model."""
    found = []
    for model, predictions in rows.predictions.items():
        if not predictions.is_probability:
            continue
        missed = np.flatnonzero(true_class_probability(predictions) < CLIP)
        if len(missed):
            losses = log_losses(predictions) * (1 if rows.weight is None else rows.weight / rows.weight.max())
            found.append(
                CertainMiss(
                    model=model,
                    count=(count := rows.take(missed).cases),
                    rows=pd.unique(rows.numbers[missed])[:_MOST_ROWS_LISTED].tolist(),
                    share_of_log_loss=min(1.0, losses[missed].sum() / losses.sum()),
                    sure_rows=(sure := _sure_rows(predictions, rows.times)),
                    p_value=betainc(count, max(sure - count, 0) + 1, OFTEN_WRONG_WHEN_SURE),
                )
            )
    return found


def _sure_rows(predictions: Predictions, times: Floats | None) -> int:
    score = predictions.score
    assert score is not None
    least = np.minimum(score, 1 - score) if score.ndim == 1 else score.min(axis=1)
    return int(np.sum((least < CLIP) * (1 if times is None else times)))

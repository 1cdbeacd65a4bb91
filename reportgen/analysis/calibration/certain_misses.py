"""Rows on which a model was sure and wrong. Their log loss measures the clipping, and not the model."""

import numpy as np
import pandas as pd
from scipy.special import betainc

from reportgen.inputs.dataset import Rows
from reportgen.metrics.predictions import Predictions
from reportgen.metrics.probabilities import CLIP, log_losses, true_class_probability
from reportgen.result.calibration import OFTEN_WRONG_WHEN_SURE, CertainMiss
from reportgen.stats.arrays import Floats

_MOST_ROWS_LISTED = 10


def certain_misses(rows: Rows) -> list[CertainMiss]:
    """Returns, for each model that has any, the rows whose true class it gave a probability of zero."""
    misses = []
    for model, predictions in rows.predictions.items():
        if not predictions.is_probability:
            continue
        missed = np.flatnonzero(true_class_probability(predictions) < CLIP)
        if not len(missed):
            continue
        losses = log_losses(predictions) * (1 if rows.weight is None else rows.weight / rows.weight.max())
        count, sure = rows.take(missed).cases, _sure_rows(predictions, rows.times)
        misses.append(
            CertainMiss(
                model=model,
                count=count,
                rows=pd.unique(rows.numbers[missed])[:_MOST_ROWS_LISTED].tolist(),
                share_of_log_loss=min(1.0, losses[missed].sum() / losses.sum()),
                sure_rows=sure,
                p_value=betainc(count, max(sure - count, 0) + 1, OFTEN_WRONG_WHEN_SURE),  # the binomial tail
            )
        )
    return misses


def _sure_rows(predictions: Predictions, times: Floats | None) -> int:
    """Returns on how many rows the model ruled some class out, rightly or not."""
    score = predictions.score
    assert score is not None
    least = np.minimum(score, 1 - score) if score.ndim == 1 else score.min(axis=1)
    return int(np.sum((least < CLIP) * (1 if times is None else times)))

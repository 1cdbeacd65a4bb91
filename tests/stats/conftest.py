import numpy as np
import pytest
from scipy.special import expit, softmax

from reportgen.metrics.predictions import Predictions


@pytest.fixture
def simulated():
    """Predictions of a fair model for a task; `decimals` rounds the scores, to make ties."""

    def make(task, rows, rng, decimals=12):
        if task == "regression":
            truth = 20 + 3 * rng.normal(size=rows)
            return Predictions(task, truth.round(decimals), (truth + rng.normal(size=rows)).round(decimals))
        if task == "binary":
            truth = (rng.random(rows) < 0.35).astype(int)
            score = expit(2 * truth - 1 + rng.normal(size=rows)).round(decimals)
            return Predictions(task, truth, (score >= 0.5).astype(int), score, 2, True, 0.5)
        truth = rng.choice(4, rows, p=[0.4, 0.3, 0.15, 0.15])
        score = softmax((rng.normal(size=(rows, 4)) + 1.5 * np.eye(4)[truth]).round(decimals - 1), axis=1)
        return Predictions(task, truth, score.argmax(axis=1), score, 4, True)

    return make

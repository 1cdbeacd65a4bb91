"""Class columns in the wrong order are named as the cause, and weak models are not accused of it."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

from reportgen import audit
from reportgen.analysis.performance.column_order import misplaced_columns
from reportgen.metrics.predictions import Predictions
from reportgen.stats.resampling.design import make_design


def calibrated(rng, rows, classes, skill):
    """Returns a truth drawn from its own probabilities, with classes of unequal size."""
    logits = rng.normal(0, skill, (rows, classes)) + np.linspace(1, -1, classes)
    return (logits + rng.gumbel(size=logits.shape)).argmax(axis=1), softmax(logits, axis=1)


@pytest.mark.parametrize("metric", [None, "accuracy"])
@pytest.mark.parametrize("order", [[1, 0, 2, 3], [1, 2, 0, 3], [3, 2, 1, 0]])
def test_the_wrong_order_is_named_as_the_cause(order, metric):
    truth, score = calibrated(np.random.default_rng(0), 600, 4, 2)
    report = audit(truth=truth, score=score[:, order], metric=metric, resamples=200)
    expected = {str(column): str(scored) for column, scored in enumerate(order) if column != scored}
    assert report.result.classification.misplaced_columns == expected
    (finding,) = [one for one in report.findings if one.code == "inverted-score"]
    assert finding.severity == "critical" and "out of order" in " ".join(str(report).split())
    assert not any("another threshold" in one.advice for one in report.findings)


def test_the_advice_mends_it_and_counts_show_it_too():
    truth, score = calibrated(np.random.default_rng(0), 600, 3, 2)
    mended = audit(truth=truth, score=score[:, [1, 0, 2]], classes=[1, 0, 2], resamples=200)
    assert "inverted-score" not in {one.code for one in mended.findings}
    table = pd.DataFrame(score[:, [1, 0, 2]], columns=["p0", "p1", "p2"]).assign(y=truth, n=50_000)
    counted = audit(table, "y", score="p0,p1,p2", count="n", metric="accuracy", resamples=200)
    assert counted.result.classification.misplaced_columns == {"0": "1", "1": "0"}


@pytest.mark.parametrize("classes", [3, 20])
def test_weak_and_guessing_models_are_not_accused(classes):
    rng = np.random.default_rng(0)
    for _ in range(100):
        truth, score = calibrated(rng, 300, classes, 0.3)
        design = make_design(300, weight=rng.lognormal(size=300))
        for outcomes in (truth, rng.permutation(truth)):
            assert not misplaced_columns(
                Predictions("multiclass", outcomes, None, score, classes, True), design
            )


def test_the_slight_tilt_that_cross_validation_gives_a_guess_is_no_wrong_order():
    truth = np.resize([0, 1, 2], 3000)
    score = 0.34 - 0.02 * np.eye(3)[truth] + np.random.default_rng(0).normal(0, 0.001, (3000, 3))
    score += 0.005 * np.eye(3)[(truth + 1) % 3]
    assert not misplaced_columns(Predictions("multiclass", truth, None, score, 3, True), make_design(3000))

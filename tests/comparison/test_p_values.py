"""The p-values of comparisons."""

import numpy as np
import pytest
from scipy.stats import norm

from tests.support.audits import audit, calibrated

TRUTH, SCORE = calibrated(1500)


@pytest.mark.parametrize(("wins", "losses"), [(16, 2), (30, 18), (60, 50)])
def test_a_p_value_is_near_mcnemars(wins, losses):
    truth, place = np.arange(400) % 2, np.arange(400)
    models = {"new": truth ^ (place < losses), "old": truth ^ (place >= 400 - wins)}
    (found,) = audit(truth=truth, pred=models, metric="accuracy").comparisons
    assert norm.isf(found.p_value / 2) == pytest.approx((wins - losses) / np.sqrt(wins + losses), rel=0.1)


def test_p_values_agree_with_outcomes():
    rng = np.random.default_rng(0)
    rivals = {f"m{k}": (SCORE + rng.normal(0, 0.02 * k, 1500)).clip(0.01, 0.99) for k in range(7)}
    found = [c for c in audit(truth=TRUTH, score=rivals).comparisons if c.outcome]
    assert {(c.p_value < 0.05, c.outcome != "indistinguishable") for c in found} == {
        (True, True),
        (False, False),
    }

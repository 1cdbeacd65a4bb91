"""Where the rule on errors that coincide draws its line."""

from scipy.special import expit, logit

from tests.support.audits import audit, calibrated, severities

TRUTH, SCORE = calibrated(2000)


def test_two_models_that_share_hard_rows_are_no_finding(rng):
    result = audit(truth=TRUTH, score={"new": SCORE, "old": expit(logit(SCORE) + rng.normal(0, 0.5, 2000))})
    assert result.error_overlap[0].excess_ratio.low > 1 and "correlated-errors" not in severities(result)

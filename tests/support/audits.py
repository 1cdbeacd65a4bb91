"""Small audits for the tests of the analyses and the findings."""

import numpy as np
from scipy.special import expit

import reportgen


def audit(data=None, truth=None, **options):
    return reportgen.audit(data, truth, **{"resamples": 400, "jobs": 1, "quiet": True, **options}).result


def calibrated(rows, seed=0):
    """A truth and its exact probability."""
    rng = np.random.default_rng(seed)
    score = expit(rng.normal(0, 1.5, rows))
    return (rng.random(rows) < score).astype(int), score


def severities(result):
    return {finding.code: finding.severity for finding in result.findings}


def finding(result, code):
    (found,) = (finding for finding in result.findings if finding.code == code)
    return found


def check(result, code):
    return next((check for check in result.checks if check.code == code), None)


def with_accuracy(share_right):
    """Labels that are right in exactly that share of each hundred rows, however the shares vary."""
    place = np.arange(len(share_right))
    truth = place // 100 % 2
    return {
        "truth": truth,
        "pred": np.where(place % 100 < 100 * share_right, truth, 1 - truth),
        "metric": "accuracy",
    }

import numpy as np
import pytest
from scipy.special import expit
from sklearn.base import BaseEstimator, RegressorMixin

import reportgen


@pytest.fixture(scope="session")
def audit():
    """A small, quick audit; the tests here are about refits, not about the resamples of the scored rows."""

    def run(*data, **options):
        return reportgen.audit(*data, **({"refits": 30, "resamples": 300, "jobs": 1} | options))

    return run


@pytest.fixture
def numbers():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(200, 3))
    return features, features @ [1, -1, 0.5] + rng.normal(size=200)


@pytest.fixture
def classes():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(300, 3))
    return features, (rng.random(300) < expit(features @ [2, -1, 0.5])).astype(int)


@pytest.fixture(scope="session")
def severities():
    return lambda report: {finding.code: finding.severity for finding in report.findings}


@pytest.fixture
def spy():
    """A recipe that notes, for each fit, the first column of the rows that it trains on and predicts."""
    fits = []

    class Spy(RegressorMixin, BaseEstimator):
        def fit(self, features, truth):
            self.mean_, self.predicted_ = np.mean(truth), []
            fits.append((np.asarray(features)[:, 0].astype(int), self.predicted_))
            return self

        def predict(self, features):
            self.predicted_.append(np.asarray(features)[:, 0].astype(int))
            return np.full(len(features), self.mean_)

    return Spy(), fits

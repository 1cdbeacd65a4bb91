"""A recipe that draws from a global generator is seeded, and its seed is called fixed only if it is."""

import random

import numpy as np
import pytest
from sklearn.base import BaseEstimator, RegressorMixin

import reportgen

X = np.random.default_rng(0).normal(size=(80, 2)).astype(np.float32)


class Noisy(RegressorMixin, BaseEstimator):
    def __init__(self, can_be_seeded=True):
        self.can_be_seeded = can_be_seeded

    def fit(self, features, truth):
        self.shift_ = (random if self.can_be_seeded else random.SystemRandom()).random()
        return self

    def predict(self, features):
        return features[:, 0] + self.shift_


def audit(recipe, truth):
    return reportgen.audit(X, truth, estimator=recipe, refits=3, resamples=20, jobs=1)


def test_a_seed_is_called_fixed_only_if_a_fit_repeats():
    unseeded = audit(Noisy(can_be_seeded=False), X.sum(axis=1))
    state = random.getstate()  # only now, since importing scikit-learn may draw from it
    seeded = audit(Noisy(), X.sum(axis=1))
    assert random.getstate() == state
    assert "seed is fixed" in seeded.stability.recipes[0].scheme
    assert seeded.decompositions[0].fixed_seed_variance > 0
    assert "same seed differed" in unseeded.stability.recipes[0].scheme
    assert unseeded.decompositions[0].fixed_seed_variance is None


@pytest.mark.slow
def test_a_skorch_recipe_gives_the_same_figures_each_time():
    torch, skorch = pytest.importorskip("torch"), pytest.importorskip("skorch")

    class Net(torch.nn.Sequential):
        def __init__(self):
            super().__init__(torch.nn.Linear(2, 8), torch.nn.Dropout(), torch.nn.Linear(8, 2))

    recipe = skorch.NeuralNetClassifier(
        Net, criterion=torch.nn.CrossEntropyLoss, max_epochs=1, train_split=None
    )
    reports = []
    for seed in (1, 2):
        state = torch.manual_seed(seed).get_state()
        reports.append(audit(recipe, (X[:, 0] > 0).astype(int)))
        assert torch.equal(torch.get_rng_state(), state)
    assert reports[0].estimates == reports[1].estimates and reports[0].refits == reports[1].refits
    assert "seed is fixed" in reports[0].stability.recipes[0].scheme

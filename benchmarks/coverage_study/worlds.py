"""Simulated worlds whose true metrics are known.

Every row is made from standard normal numbers. Clusters and time make those numbers depend on each other
without changing what one row looks like, so one large independent sample gives the truth for every design.
"""

from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.special import expit, logit, ndtr, ndtri, softmax
from sklearn import metrics as sk
from sklearn.linear_model import LogisticRegression

from reportgen.metrics.catalogue import METRICS
from reportgen.metrics.decisions import cost_at
from reportgen.metrics.predictions import Predictions
from reportgen.result.thresholds import Costs

POPULATION = 2_000_000
MODEL_CORRELATION = 0.7
STUDIED = METRICS | {"cost": cost_at(Costs(fn=5, fp=1))}
del STUDIED["poisson_deviance"]  # these worlds have negative numbers; benchmarks/rates.py has counts


@dataclass(frozen=True)
class Binary:
    prevalence: float
    auc: float
    spread: float = 1.0
    """Of the positives' scores; the negatives' is 1."""
    columns = 1

    def __str__(self):
        unequal = f", spread {self.spread:g}" if self.spread != 1 else ""
        return f"prevalence {100 * self.prevalence:g}%, AUC {self.auc:g}{unequal}"

    def predictions(self, latent, noise, skill):
        truth = (latent > ndtri(1 - self.prevalence)).astype(np.intp)
        gap = skill * ndtri(self.auc) * np.hypot(1, self.spread)
        raw = np.where(truth, gap + self.spread * noise[:, 0], noise[:, 0]) - gap / (1 + self.spread)
        score = expit(gap / self.spread * raw + logit(self.prevalence))
        return Predictions("binary", truth, (raw >= 0).astype(np.intp), score, 2, True, self.prevalence)


@dataclass(frozen=True)
class Multiclass:
    shares: tuple[float, ...]
    gap: float

    @property
    def columns(self):
        return len(self.shares)

    def __str__(self):
        return f"{len(self.shares)} classes, rarest {min(self.shares):.0%}, gap {self.gap:g}"

    def predictions(self, latent, noise, skill):
        truth = np.searchsorted(np.cumsum(self.shares)[:-1], ndtr(latent))
        gap = skill * self.gap
        score = softmax(gap * (noise + gap * np.eye(self.columns)[truth]) + np.log(self.shares), axis=1)
        return Predictions("multiclass", truth, score.argmax(axis=1), score, self.columns, True)


ERRORS = {
    "normal": lambda z: z,
    "laplace": lambda z: -np.sign(z) * np.log(2 * ndtr(-np.abs(z))) / np.sqrt(2),
    "skewed": lambda z: -np.log(ndtr(-z)) - 1,
    "lognormal": lambda z: (np.exp(z) - np.exp(0.5)) / np.sqrt(np.e * (np.e - 1)),
}


@dataclass(frozen=True)
class Regression:
    errors: str
    r2: float
    columns = 1

    def __str__(self):
        return f"{self.errors} errors, R² {self.r2:g}"

    def predictions(self, latent, noise, skill):
        truth = 10 + latent
        error = np.sqrt(1 - self.r2) / skill * ERRORS[self.errors](noise[:, 0])
        return Predictions("regression", truth, truth + error)


def models_in(world, normals, skills):
    """One model for each skill, on the same rows, with correlated errors."""
    latent, shared = normals(1)[:, 0], np.sqrt(MODEL_CORRELATION) * normals(world.columns)
    own = np.sqrt(1 - MODEL_CORRELATION)
    return [world.predictions(latent, shared + own * normals(world.columns), skill) for skill in skills]


@dataclass(frozen=True)
class Independent:
    def __str__(self):
        return "independent"

    def draw(self, world, rows, skills, rng):
        """The models' predictions, and the keywords that describe the rows to `make_design`."""
        return models_in(world, lambda k: rng.standard_normal((rows, k)), skills), {}


@dataclass(frozen=True)
class Clustered:
    clusters: int
    correlation: float = 0.3
    weighted: bool = False

    def __str__(self):
        return f"{self.clusters} clusters, correlation {self.correlation:g}" + ", weighted" * self.weighted

    def draw(self, world, rows, skills, rng):
        sizes = 1 + rng.multinomial(rows - self.clusters, rng.dirichlet(np.full(self.clusters, 2.0)))
        cluster = np.repeat(np.arange(self.clusters), sizes)

        def normals(k):
            shared = np.sqrt(self.correlation) * rng.standard_normal((self.clusters, k))[cluster]
            return shared + np.sqrt(1 - self.correlation) * rng.standard_normal((rows, k))

        weight = rng.lognormal(0, 0.75, rows) if self.weighted else None
        return models_in(world, normals, skills), {"cluster": cluster, "weight": weight}


@dataclass(frozen=True)
class Timed:
    autocorrelation: float

    def __str__(self):
        return f"autocorrelation {self.autocorrelation:g}"

    def draw(self, world, rows, skills, rng):
        rho = self.autocorrelation

        def normals(k):
            shocks = rng.standard_normal((rows, k))
            shocks[1:] *= np.sqrt(1 - rho**2)
            return lfilter([1], [1, -rho], shocks, axis=0)

        return models_in(world, normals, skills), {"time": np.arange(rows, dtype=float)}


@dataclass(frozen=True)
class Panel:
    """Every cluster at every time. Rows share a part with their cluster and a part with their time."""

    clusters: int
    correlation: float = 0.25

    def __str__(self):
        return f"panel of {self.clusters}, correlation {self.correlation:g} both ways"

    def draw(self, world, rows, skills, rng):
        time, cluster = np.divmod(np.arange(rows), self.clusters)

        def normals(k):
            shared = sum(rng.standard_normal((codes.max() + 1, k))[codes] for codes in (time, cluster))
            own = rng.standard_normal((rows, k))
            return np.sqrt(self.correlation) * shared + np.sqrt(1 - 2 * self.correlation) * own

        return models_in(world, normals, skills), {"cluster": cluster, "time": time.astype(float)}


@dataclass(frozen=True)
class Weighted:
    def __str__(self):
        return "lognormal weights"

    def draw(self, world, rows, skills, rng):
        return Independent().draw(world, rows, skills, rng)[0], {"weight": rng.lognormal(0, 0.75, rows)}


@dataclass(frozen=True)
class Oversampled:
    """Positives are five times as likely to be sampled, and the weights undo that."""

    def __str__(self):
        return "case-control weights"

    def draw(self, world, rows, skills, rng):
        models, _ = Independent().draw(world, 8 * rows, skills, rng)
        chance = np.where(models[0].truth == 1, 1.0, 0.2)
        kept = np.flatnonzero(rng.random(len(chance)) < chance)[:rows]
        return [model.take(kept) for model in models], {"weight": 1 / chance[kept]}


def _slope(truth, score, sample_weight):
    margin = np.clip(np.minimum(score, 1 - score)[(score > 0) & (score < 1)].min() / 2, 1e-12, 0.005)
    odds = logit(score.clip(margin, 1 - margin))[:, None]
    return LogisticRegression(C=np.inf, tol=1e-10).fit(odds, truth, sample_weight).coef_.item()


_OF_SCORES = {
    "roc_auc": partial(sk.roc_auc_score, multi_class="ovr"),
    "average_precision": sk.average_precision_score,
    "brier": sk.brier_score_loss,
    "log_loss": sk.log_loss,
    "gini": lambda truth, score, **weights: 2 * sk.roc_auc_score(truth, score, **weights) - 1,
    "ks": lambda truth, score, **weights: -np.subtract(*sk.roc_curve(truth, score, **weights)[:2]).min(),
    "oe_ratio": lambda truth, score, sample_weight: np.divide(*np.average([truth, score], 1, sample_weight)),
    "calibration_slope": _slope,
}


def _spearman(truth, pred, sample_weight=None):
    """Pearson's correlation of the midranks, where a row takes up as many ranks as it weighs."""
    weight = pd.Series(np.ones(len(truth)) if sample_weight is None else sample_weight, dtype=float)
    totals = [weight.groupby(values).sum() for values in (truth, pred)]
    ranks = [
        (total.cumsum() - total / 2)[values] for total, values in zip(totals, (truth, pred), strict=True)
    ]
    covariance = np.cov(ranks, aweights=weight)
    return covariance[0, 1] / np.sqrt(covariance[0, 0] * covariance[1, 1])


_OF_PREDICTIONS = {
    "accuracy": sk.accuracy_score,
    "balanced_accuracy": sk.balanced_accuracy_score,
    "precision": sk.precision_score,
    "recall": sk.recall_score,
    "specificity": partial(sk.recall_score, pos_label=0),
    "npv": partial(sk.precision_score, pos_label=0),
    "f1": sk.f1_score,
    "f1_macro": partial(sk.f1_score, average="macro"),
    "f1_weighted": partial(sk.f1_score, average="weighted"),
    "spearman": _spearman,
    "mcc": sk.matthews_corrcoef,
    "kappa": sk.cohen_kappa_score,
    "quadratic_kappa": partial(sk.cohen_kappa_score, weights="quadratic"),
    "selection_rate": lambda truth, pred, sample_weight: np.average(pred, weights=sample_weight),
    "cost": lambda truth, pred, sample_weight: np.average(
        np.where(truth, 5, 1) * (truth != pred), weights=sample_weight
    ),
    "wape": lambda truth, pred, sample_weight: np.divide(
        *np.average(np.abs([pred - truth, truth]), 1, sample_weight)
    ),
    "rmse": sk.root_mean_squared_error,
    "mae": sk.mean_absolute_error,
    "r2": sk.r2_score,
    "mean_error": lambda truth, pred, sample_weight: np.average(pred - truth, weights=sample_weight),
    "median_absolute_error": sk.median_absolute_error,
    "mape": sk.mean_absolute_percentage_error,
}


def by_scikit_learn(metric, model, weight=None):
    if metric == "net_benefit":
        (_cleared, alarms), (_missed, found) = sk.confusion_matrix(
            model.truth, model.pred, sample_weight=weight, normalize="all"
        )
        return float(found - alarms * model.threshold / (1 - model.threshold))
    if metric in _OF_SCORES:
        return float(_OF_SCORES[metric](model.truth, model.score, sample_weight=weight))
    return float(_OF_PREDICTIONS[metric](model.truth, model.pred, sample_weight=weight))


@cache
def true_value(world, skill, metric, population=POPULATION):
    """By scikit-learn, on a sample so large that its own error does not matter."""
    rows = population // min(max(1, world.columns // 2), 8)
    (model,), _ = Independent().draw(world, rows, [skill], np.random.default_rng(0))
    return by_scikit_learn(metric, model)

"""Small audits that between them print every kind of table."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

import reportgen
from tests.tables.of_topics import TOPIC_MODULES

ROWS = 600
QUICK = {"resamples": 100, "quiet": True}


def loans(seed, rows=1500):
    """Three groups with different rates, and a score that is blind where `amount` is high."""
    rng = np.random.default_rng(seed)
    group, amount = rng.choice(3, rows, p=[0.5, 0.3, 0.2]), rng.random(rows)
    signal = rng.normal(0.6 * group - 0.5, 2, rows)
    table = {
        "y": 1 * (rng.random(rows) < expit(signal)),
        "new": expit(np.where(amount > 0.8, -signal, signal)),
        "old": expit(signal + rng.normal(0, 3, rows)),
        "group": np.array(["north", "south", "west"])[group],
        "amount": amount,
        "day": pd.Timestamp("2026-01-01") + pd.to_timedelta(np.arange(rows) // 10, "D"),
    }
    return pd.DataFrame(table)


def monitored():
    today = loans(1)
    today["y"] = today["y"].mask(np.arange(len(today)) % 10 == 0)
    return reportgen.audit(
        today,
        "y",
        score={"new": "new", "old": "old"},
        metric=["roc_auc", "recall", "brier"],
        by="group",
        protected="group",
        favourable="unflagged",
        cost="fn=5,fp=1",
        search="amount",
        time="day",
        reference=loans(0),
        watch="amount",
        owner="Risk",
        model_version="7",
        sign_off="Reviewer",
        standard=["tripod", "ai-act"],
        **QUICK,
    )


def refitted():
    table = loans(2, ROWS)[["y", "old", "amount"]]
    recipes = {"forest": RandomForestClassifier(4), "tree": DecisionTreeClassifier(max_depth=4)}
    return reportgen.audit(
        table,
        "y",
        estimator=recipes,
        metric=["accuracy", "brier"],
        refits=20,
        train_size=[0.3, 0.6],
        jobs=1,
        **QUICK,
    )


def classes():
    rng = np.random.default_rng(3)
    truth = rng.choice(3, ROWS, p=[0.5, 0.3, 0.2])
    score = softmax(2 * np.eye(3)[truth] + rng.normal(size=(ROWS, 3)), axis=1)
    return reportgen.audit(truth=np.array(["ash", "elm", "oak"])[truth], score=score, **QUICK)


def numbers():
    rng = np.random.default_rng(4)
    truth = rng.normal(10, 3, ROWS)
    models = {name: truth + rng.normal(0, noise, ROWS) for name, noise in (("a", 1), ("b", 2), ("c", 1.5))}
    return reportgen.audit(
        truth=truth, pred=models, fold=np.arange(ROWS) % 5, metric=["rmse", "mae"], **QUICK
    )


def labels():
    rng = np.random.default_rng(6)
    has = rng.random((ROWS, 3)) < 0.3
    return reportgen.audit(truth=has, score=expit(2 * has - 1 + rng.normal(size=has.shape)), **QUICK)


def quantiles():
    rng = np.random.default_rng(7)
    middle = rng.normal(0, 3, ROWS)
    margin = rng.uniform(1, 2, ROWS)
    predicted = {0.1: middle - margin, 0.5: middle, 0.9: middle + margin}
    return reportgen.audit(truth=middle + rng.normal(size=ROWS), quantile=predicted, **QUICK)


@pytest.fixture(scope="session")
def reports():
    audits = [monitored, refitted, classes, numbers, labels, quantiles]
    audits += [audit for module in TOPIC_MODULES for audit in module.AUDITS]
    return {make.__name__: make() for make in audits}

"""The public `interval`: that each argument reaches the statistics as the user means it."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from reportgen import InputError, interval

RNG = np.random.default_rng(0)
Y = RNG.integers(0, 2, 200)
P = 0.3 * Y + 0.7 * RNG.random(200)
W = RNG.random(200)
PETS = RNG.choice(["cat", "dog", "eel"], 200)
SCORES = RNG.dirichlet([1, 1, 1], 200)


def test_values_equal_scikit_learns():
    words = np.where(Y, "cat", "dog")
    guessed = np.array(["cat", "dog", "eel"])[SCORES.argmax(axis=1)]
    cases = [
        (interval("roc_auc", list(Y), pd.Series(P), weight=W), metrics.roc_auc_score(Y, P, sample_weight=W)),
        (interval("roc_auc", words, P, positive="cat"), metrics.roc_auc_score(Y, P)),
        (interval("roc_auc", PETS, SCORES), metrics.roc_auc_score(PETS, SCORES, multi_class="ovr")),
        (interval("brier", Y, np.c_[1 - P, P]), metrics.brier_score_loss(Y, P)),
        (interval("f1", Y, P), metrics.f1_score(Y, P >= 0.5)),
        (interval("f1", Y, 10 * P, threshold=3), metrics.f1_score(Y, P >= 0.3)),
        (interval("recall", Y, P > 0.4, positive=0), metrics.recall_score(Y, P > 0.4, pos_label=0)),
        (interval("accuracy", words, words[::-1]), metrics.accuracy_score(words, words[::-1])),
        (interval("f1_macro", PETS, guessed), metrics.f1_score(PETS, guessed, average="macro")),
        (interval("f1_macro", Y, P > 0.4), metrics.f1_score(Y, P > 0.4, average="macro")),
        (interval("f1_macro", Y, P), metrics.f1_score(Y, P >= 0.5, average="macro")),
        (interval("mae", Y, Y[::-1]), metrics.mean_absolute_error(Y, Y[::-1])),
        (interval("r2", P, W, against=P / 2), metrics.r2_score(P, W) - metrics.r2_score(P, P / 2)),
        (interval(np.var, P), P.var()),
        (
            interval(lambda y, p: np.mean(y == p), PETS.tolist(), guessed, against=PETS),
            np.mean(guessed == PETS) - 1,
        ),
        (
            interval(metrics.mean_squared_error, Y, P, weight=W, resamples=20),
            np.average((Y - P) ** 2, weights=W),
        ),
    ]
    for ci, expected in cases:
        assert ci.value == pytest.approx(expected)
        assert ci.low <= ci.value <= ci.high


@pytest.mark.parametrize("role", ["cluster", "time"])
def test_copies_of_rows_add_no_precision_when_they_are_grouped(role):
    alone = interval("mae", P, W)
    copied = interval("mae", P.repeat(9), W.repeat(9), **{role: np.arange(200).repeat(9)})
    assert copied.high - copied.low == pytest.approx(alone.high - alone.low, rel=0.35)


def test_a_sample_of_one_class_still_has_an_accuracy():
    ci = interval("accuracy", [1] * 30, [1] * 30)
    assert (ci.value, ci.high) == (1, 1)
    assert 0.8 < ci.low < 0.95
    assert interval("roc_auc", [1] * 30, P[:30]).value is None


def test_incomplete_rows_are_left_out_with_a_warning():
    with pytest.warns(UserWarning, match="1 row"):
        assert interval("roc_auc", [*Y, 1], [*P, np.nan]) == interval("roc_auc", Y, P)


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (("rocauc", Y, P), {}, "Did you mean 'roc_auc'"),
        (("roc_auc", Y), {}, "takes the truth and the predictions"),
        (("roc_auc", Y, P[1:]), {}, "199 values"),
        (("roc_auc", Y + 1, P), {}, "positive="),
        (("roc_auc", pd.Series(Y), pd.Series(P)[::-1]), {}, "indexes"),
        (("roc_auc", Y, P), {"confidence": 95}, "confidence cannot be 95"),
        (("roc_auc", Y, P), {"resamples": 10**7}, "resamples cannot be"),
        (("brier", Y, 10 * P), {}, "only a ranking"),
        (("mape", Y, np.c_[1 - P, P]), {}, "not a metric for a binary task"),
        (("f1", Y, 10 * P), {}, "threshold"),
        ((np.var, P), {"weight": W}, "sample_weight"),
        ((np.corrcoef, P, W[1:]), {}, "different lengths"),
        ((np.var, P), {"positive": 1}, "named metric"),
        ((Y, P), {}, "first argument"),
    ],
)
def test_refusals(arguments, options, message):
    with pytest.raises(InputError, match=message):
        interval(*arguments, **options)


def test_published_bca_interval(reference):
    values = pd.read_csv(reference / "spatial.csv").A
    ci = interval(np.var, values, method="bca", confidence=0.9, resamples=20_000)
    assert ci.value == pytest.approx(171.534, abs=5e-4)
    assert ci.ends == pytest.approx((115.9, 261.5), abs=0.05 * (261.5 - 115.9))

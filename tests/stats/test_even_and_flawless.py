"""Samples that are even by design, on a bounded scale, or without a miss get intervals that can pass."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from scipy.stats import binomtest
from sklearn.metrics import balanced_accuracy_score, mean_absolute_error, recall_score

import reportgen
from reportgen import interval


def even_classes(rng, classes, rows_each, lost=0.0):
    truth = np.repeat(np.arange(classes), rows_each)
    truth = truth[rng.random(len(truth)) >= lost]
    return truth, np.where(rng.random(len(truth)) < 0.75, truth, (truth + 1) % classes)


def share_right(truth, pred, sample_weight=None):
    return np.average(truth == pred, weights=sample_weight)


@pytest.mark.parametrize("rows_each", [1, 2, 4])
@pytest.mark.parametrize("is_clustered", [False, True])
def test_balanced_accuracy_of_equal_classes_has_the_interval_of_accuracy(rows_each, is_clustered):
    truth, pred = even_classes(np.random.default_rng(0), 120, rows_each)
    options = {"task": "multiclass", "resamples": 50, "cluster": truth // 3 if is_clustered else None}
    plain, balanced = (interval(name, truth, pred, **options) for name in ("accuracy", "balanced_accuracy"))
    assert balanced.ends == pytest.approx(plain.ends)


def test_a_few_gaps_in_equal_classes_suggest_no_unseen_ones():
    rng = np.random.default_rng(1)
    truth, pred = even_classes(rng, 80, 2, lost=0.15)
    score = softmax(3 * np.eye(80)[truth] + rng.normal(size=(len(truth), 80)), axis=1)
    options = {"task": "multiclass", "classes": list(range(80)), "resamples": 50}
    for metric, output in (("balanced_accuracy", pred), ("f1_macro", pred), ("roc_auc", score)):
        found = interval(metric, truth, output, **options)
        assert found.allowance is None and found.value - found.low < 0.15


def test_nearly_equal_classes_are_covered():
    rng = np.random.default_rng(2)
    samples = [even_classes(rng, 60, 2, lost=0.1) for _ in range(100)]
    found = [interval("balanced_accuracy", *rows, task="multiclass", resamples=20) for rows in samples]
    assert np.mean([ci.low <= 0.75 <= ci.high for ci in found]) >= 0.9


@pytest.mark.filterwarnings("ignore:y_pred contains classes")
def test_a_sparse_random_sample_still_allows_for_unseen_classes():
    rng = np.random.default_rng(3)
    shares = rng.lognormal(0, 1, 900)
    truth = rng.choice(900, 150, p=shares / shares.sum())
    pred = np.where(rng.random(150) < 0.75, truth, 0)
    found = interval("balanced_accuracy", truth, pred, task="multiclass", resamples=20)
    assert found.value == pytest.approx(balanced_accuracy_score(truth, pred))
    assert found.allowance == "unseen classes"


def test_marks_from_0_to_1_keep_their_intervals_there():
    marks = pd.DataFrame(
        {
            "grounded": [0, 0.5, 0.7, 1, 0.6, 0, 0.1],
            "recall": [0, 1, 1, 1, 1, 0, 0.5],
            "relevant": [0, 0.95, 0.85, 0.8, 0.9, 0, 0.9],
            "precise": [0, 1, 1, 1, 1, 0, 0],
        }
    )
    report = reportgen.audit(marks, item_score=list(marks), resamples=200)
    result = report.result
    for found in (*result.estimates, *result.ranking, result.leader):
        assert 0 <= found.low <= found.value <= found.high <= 1


def test_a_users_share_without_a_miss_has_wilsons_limit():
    truth = (np.arange(250) < 20).astype(int)
    words, numbers = np.arange(250).astype(str), np.linspace(5, 9, 250)
    wilson = binomtest(250, 250).proportion_ci(method="wilson").low
    for function, columns in [
        (share_right, (truth, truth)),
        (share_right, (words, words)),
        (lambda true, pred: np.mean(np.abs(true - pred) < 1), (numbers, numbers + 0.1)),
    ]:
        assert interval(function, *columns, resamples=50).ends == pytest.approx((wilson, 1), abs=1e-4)
    assert interval(share_right, truth, 1 - truth, resamples=50).high == pytest.approx(1 - wilson, abs=1e-4)


def test_a_flawless_recall_rests_on_the_positives_alone():
    truth = (np.arange(60) < 20).astype(int)
    wilson = binomtest(20, 20).proportion_ci(method="wilson").low
    assert interval(recall_score, truth, truth, resamples=20).low == pytest.approx(wilson, abs=0.002)


@pytest.mark.parametrize("design", [{"cluster": np.arange(250) // 10}, {"weight": np.linspace(0.1, 5, 250)}])
def test_a_flawless_share_allows_for_clusters_and_weights(design):
    truth = np.arange(250) % 2
    own, named = (interval(m, truth, truth, resamples=50, **design) for m in (share_right, "accuracy"))
    assert own.low == pytest.approx(named.low, abs=0.002)


def test_an_unbounded_loss_without_a_miss_still_has_no_interval():
    numbers = np.linspace(5, 9, 30)
    assert interval(mean_absolute_error, numbers, numbers, resamples=20).ends is None


@pytest.mark.parametrize("counted", [False, True])
def test_a_users_metric_that_is_always_right_passes(counted):
    truth = np.arange(2 if counted else 250) % 2
    report = reportgen.audit(
        pd.DataFrame({"y": truth, "p": truth, "n": 125}),
        "y",
        pred="p",
        count="n" if counted else None,
        metric=reportgen.Metric(share_right, name="right", needs="labels", better="higher"),
        require="right >= 0.9",
        waive={"suspiciously-perfect": "a test"},
        resamples=50,
    )
    assert report.verdict == "pass"
    assert report.result.estimate("right").low == pytest.approx(0.985, abs=0.001)

"""The ROC curve, the table of classes and the confusion matrix, against scikit-learn's."""

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import metrics

from tests.support.audits import audit, calibrated

TRUTH, SCORE = calibrated(600)
WEIGHT = np.random.default_rng(1).lognormal(0, 0.5, 600)


def test_with_few_distinct_scores_the_curves_are_scikit_learns():
    score = SCORE.round(1) * 10
    curves = audit(truth=TRUTH, score=score, weight=WEIGHT).classification
    alarms, recall, _ = metrics.roc_curve(TRUTH, score, sample_weight=WEIGHT, drop_intermediate=False)
    assert (curves.roc.x, curves.roc.y) == (pytest.approx(alarms), pytest.approx(recall))
    precision, recall, _ = metrics.precision_recall_curve(TRUTH, score, sample_weight=WEIGHT)
    assert curves.precision_recall.x == pytest.approx(recall[-2::-1])
    assert curves.precision_recall.y == pytest.approx(precision[-2::-1])


def test_the_binned_roc_curve_keeps_its_area():
    result = audit(truth=TRUTH, score=SCORE)
    roc = result.classification.roc
    assert np.trapezoid(roc.y, roc.x) == pytest.approx(result.estimate("roc_auc").value, abs=0.002)


def test_the_per_class_table_and_the_confusion_matrix_are_scikit_learns():
    rng = np.random.default_rng(0)
    truth = rng.integers(4, size=600)
    pred = np.where(rng.random(600) < 0.7, truth, 0).clip(0, 2)
    found = audit(truth=truth, pred=pred).classification
    assert found.confusion.counts == metrics.confusion_matrix(truth, pred).tolist()
    precision, recall, _, n = metrics.precision_recall_fscore_support(truth, pred, zero_division=0)
    assert [c.recall.value for c in found.per_class] == pytest.approx(recall)
    assert [c.precision.value for c in found.per_class[:3]] == pytest.approx(precision[:3])
    assert found.per_class[3].precision.reason == "the class is never predicted"
    wilson = binomtest(round(recall[1] * n[1]), n[1]).proportion_ci(method="wilson")
    assert found.per_class[1].recall.ends == pytest.approx(tuple(wilson))


def test_the_rarest_of_many_classes_are_pooled_in_the_matrix_alone():
    truth = np.repeat(np.arange(30), np.arange(30) + 5)
    found = audit(truth=truth, pred=np.roll(truth, 2), task="multiclass", metric="accuracy").classification
    assert found.confusion.labels == [*map(str, range(11, 30)), "11 others"]
    assert np.sum(found.confusion.counts, axis=1).tolist() == [*range(16, 35), sum(range(5, 16))]
    assert len(found.per_class) == 30

"""Faults that users have met in other tools, as whole audits."""

import numpy as np
import pytest
from sklearn import metrics

from tests.support.audits import audit, calibrated

TRUTH, SCORE = calibrated(200)


def numbers(result):
    return [(e.metric, e.value, e.low, e.high) for e in result.estimates]


@pytest.mark.parametrize(
    ("labels", "positive"), [((-1, 1), None), ((False, True), None), (("102", "101"), "101")]
)
def test_the_labels_spelling_changes_no_number(labels, positive):
    spelled = audit(truth=np.array(labels)[TRUTH], score=SCORE, positive=positive)
    plain = audit(truth=TRUTH, score=SCORE)
    assert numbers(spelled) == numbers(plain)
    assert spelled.calibration == plain.calibration


def test_intervals_and_bands_are_nested_across_confidences():
    narrow, wide = (audit(truth=TRUTH, score=SCORE, confidence=level) for level in (0.5, 0.95))
    for inner, outer in zip(narrow.estimates, wide.estimates, strict=True):
        assert outer.low < inner.low < inner.high < outer.high
    assert np.all(np.greater_equal(narrow.classification.roc.low, wide.classification.roc.low))
    assert narrow.calibration.ece_floor_high < wide.calibration.ece_floor_high


def test_the_number_of_jobs_changes_no_number():
    truth, score = calibrated(3000)
    options = {"truth": truth, "score": score, "by": {"g": np.array(["a", "b"] * 1500)}, "metric": "roc_auc"}
    one, two = (
        audit(**options, jobs=jobs, resamples=1200).model_dump(exclude={"provenance"}) for jobs in (1, 2)
    )
    assert one == two


def test_a_perfect_model_and_equal_losses_get_an_honest_interval_or_a_reason():
    accuracy = audit(truth=TRUTH[:30], pred=TRUTH[:30]).estimate("accuracy")
    assert accuracy.low < 0.9 < accuracy.high == 1
    error = audit(truth=np.arange(40.0), pred=np.arange(40.0) + 0.5).estimate("mae")
    assert (error.value, error.ends) == (0.5, None)
    assert error.reason


def test_resamples_without_a_class_are_counted():
    truth = 1 * (np.arange(200) < 2)
    assert audit(truth=truth, score=SCORE).estimate("roc_auc").undefined_share == pytest.approx(
        0.99**200, abs=0.06
    )


def test_whole_number_truth_with_fractional_predictions_is_regression():
    truth = np.arange(200) % 5
    result = audit(truth=truth, pred=truth + SCORE)
    assert result.estimate("mae").value == pytest.approx(metrics.mean_absolute_error(truth, truth + SCORE))


def test_a_class_that_is_never_predicted_leaves_precision_null():
    result = audit(truth=TRUTH, score=SCORE / 3)
    assert result.estimate("precision").value is None
    assert result.estimate("recall").value == 0 < result.estimate("recall").high

"""Where the rule on weak slices draws its line."""

import numpy as np
import pytest

from tests.support.audits import audit, calibrated, severities, with_accuracy

TRUTH, SCORE = calibrated(2000)


def test_a_low_confidence_does_not_make_warnings_easier():
    """Accuracy 0.72 against 0.80 on 100 rows a side is clear at 50%, and weak evidence."""
    options = with_accuracy(np.repeat([0.72, 0.8], 100))
    result = audit(**options, by={"side": np.repeat(["a", "b"], 100)}, confidence=0.5)
    assert result.slice_gaps[0].outcome == "worse"
    assert severities(result)["weak-slice"] == "note"


@pytest.mark.parametrize(("later", "severity"), [(0.79, None), (0.7, "warning")])
def test_a_clear_gap_must_also_be_large(later, severity):
    late = np.arange(100_000) >= 50_000
    options = with_accuracy(np.where(late, later, 0.8))
    result = audit(**options, by={"part": np.where(late, "late", "early")}, time=1 * late)
    assert result.timeline.outcome == result.slice_gaps[1].outcome == "worse"
    assert severities(result).get("weak-slice") == severities(result).get("performance-shift") == severity


def test_a_slice_with_two_positives_is_never_more_than_a_note():
    order = np.argsort(SCORE)
    small = np.zeros(2000, dtype=bool)
    small[order[TRUTH[order] == 1][:2]] = small[np.flatnonzero(TRUTH == 0)[:60]] = True
    result = audit(
        truth=TRUTH, score=SCORE, by={"part": np.where(small, "small", "the rest")}, metric="roc_auc"
    )
    assert result.slice_gaps[0].unreliable
    assert severities(result)["weak-slice"] == "note"

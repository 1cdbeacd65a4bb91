"""Where the rules on influential rows, unreliable intervals and few resamples draw their lines."""

import numpy as np
import pytest

from benchmarks import findings as worlds
from tests.support.audits import audit, calibrated, check, finding, severities, with_accuracy

TRUTH, SCORE = calibrated(2000)


def test_one_wild_row_is_named_and_explains_the_wide_interval(rng):
    errors = rng.normal(size=500)
    errors[41] = 40
    result = audit(**worlds.regression(rng, 500, errors))
    assert severities(result) == {"influential-rows": "warning"}
    assert "row 42 " in finding(result, "influential-rows").advice


def test_a_few_errors_are_influential_only_through_their_weight():
    options = with_accuracy(np.full(400, 0.99))
    assert "influential-rows" not in severities(audit(**options))
    assert "influential-rows" in severities(audit(**options, weight=np.where(np.arange(400) == 99, 100, 1)))


def test_four_clusters_run_and_are_called_unreliable_even_on_few_rows():
    result = audit(truth=TRUTH[:40], score=SCORE[:40], cluster=np.arange(40) % 4)
    assert "only 4 groups" in finding(result, "unreliable-interval").message
    assert check(result, "miscalibrated").status == "skipped"


@pytest.mark.parametrize(
    ("resamples", "confidence", "fires"), [(400, 0.95, False), (400, 0.99, True), (100, 0.5, False)]
)
def test_resamples_are_few_for_the_confidence_asked(rng, resamples, confidence, fires):
    result = audit(**worlds.regression(rng, 300), resamples=resamples, confidence=confidence)
    assert ("few-resamples" in severities(result)) == fires
    if fires:
        assert "--resamples 2000" in finding(result, "few-resamples").advice


def test_few_resamples_are_only_a_note_for_a_closed_formula():
    assert severities(audit(truth=TRUTH, score=SCORE, metric="accuracy", resamples=50)) == {
        "few-resamples": "note"
    }

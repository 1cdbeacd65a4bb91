"""The periods of a timeline, and the test for a shift between them."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from sklearn.metrics import roc_auc_score

from tests.support.audits import audit, calibrated


def test_periods_partition_the_rows_and_never_split_a_time():
    truth, score = calibrated(1300)
    day = np.datetime64("2024-01-01") + np.random.default_rng(0).integers(90, size=1300)
    timeline = audit(truth=truth, score=score, time=day, metric="roc_auc").timeline
    starts = np.array([period.label for period in timeline.periods], dtype="datetime64[D]")
    assert len(starts) == 12
    for index, period in enumerate(timeline.periods):
        rows = np.searchsorted(starts, day, "right") == index + 1
        assert (period.n, period.value) == pytest.approx(
            (rows.sum(), roc_auc_score(truth[rows], score[rows]))
        )
    later = day >= np.datetime64(timeline.later_from)
    expected = roc_auc_score(truth[later], score[later]) - roc_auc_score(truth[~later], score[~later])
    assert timeline.shift.value == pytest.approx(expected)


def test_a_few_distinct_times_are_each_a_period_with_an_interval():
    truth, score = calibrated(600)
    timeline = audit(truth=truth, score=score, time=2020 + np.arange(600) % 3).timeline
    assert [period.label for period in timeline.periods] == ["2020", "2021", "2022"]
    assert all(period.ends for period in timeline.periods)


def test_times_within_one_day_get_distinct_labels():
    truth, score = calibrated(300)
    time = pd.date_range("2024-01-01", periods=300, freq="min").to_numpy()
    labels = [period.label for period in audit(truth=truth, score=score, time=time).timeline.periods]
    assert labels == ["2024-01-01 00:00", "2024-01-01 01:40", "2024-01-01 03:20"]


@pytest.mark.slow
def test_autocorrelated_errors_are_seldom_taken_for_a_shift():
    rng, shifted = np.random.default_rng(0), []
    for _ in range(80):
        errors = lfilter([1], [1, -0.7], rng.normal(size=600))
        truth = rng.normal(0, 5, 600)
        timeline = audit(truth=truth, pred=truth + errors, time=np.arange(600), metric="mae").timeline
        shifted.append(timeline.outcome != "indistinguishable")
    assert np.mean(shifted) <= 0.15  # resampling single rows gives about 0.35

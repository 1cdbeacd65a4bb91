import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from sklearn.metrics import brier_score_loss, roc_auc_score

import reportgen
from tests.analysis.audits import audit, calibrated


def names(codes):
    return np.array([f"s{code}" for code in codes])


def test_every_model_has_every_metric_on_every_slice():
    truth, score = calibrated(300)
    group, weight = names(np.arange(300) % 3), np.random.default_rng(0).lognormal(0, 0.5, 300)
    models = {"a": score, "b": score**2}
    result = audit(truth=truth, score=models, by={"group": group}, weight=weight, metric=["roc_auc", "brier"])
    sliced = [estimate for estimate in result.estimates if estimate.slice]
    assert len(sliced) == 2 * 2 * 3
    for estimate in sliced:
        rows = group == estimate.slice.value
        function = roc_auc_score if estimate.metric == "roc_auc" else brier_score_loss
        assert estimate.n == 100
        assert estimate.value == pytest.approx(
            function(truth[rows], models[estimate.model][rows], sample_weight=weight[rows])
        )


def test_among_very_many_models_only_the_reviewed_one_is_sliced():
    truth, score = calibrated(200)
    models = {f"m{i}": score ** (1 + i / 10) for i in range(30)}
    result = audit(
        truth=truth, score=models, review="m7", by={"g": names(np.arange(200) % 4)}, metric="accuracy"
    )
    assert {estimate.model for estimate in result.estimates if estimate.slice} == {"m7"}


@pytest.mark.parametrize("rows", [1000, 6000])
def test_a_gap_is_the_slice_less_the_rest_adjusted_for_all_slices(rows):
    """On many rows the rest borrows the arms of the whole, which must agree with scoring it afresh."""
    truth, score = calibrated(rows)
    group = names(np.arange(rows) % 5)
    by = {"group": group, "half": names(np.arange(rows) % 2)}
    gap = audit(truth=truth, score=score, by=by, metric="accuracy").slice_gaps[0]
    inside, outside = (
        reportgen.interval("accuracy", truth[side], 1 * (score[side] >= 0.5), confidence=1 - 0.05 / 7)
        for side in (group == "s0", group != "s0")
    )
    assert (gap.family, gap.inside, gap.outside) == pytest.approx((7, inside.value, outside.value))
    assert gap.value - gap.low == pytest.approx(
        np.hypot(inside.value - inside.low, outside.high - outside.value), rel=0.01
    )


def test_a_slices_auc_is_set_against_the_other_slices_own():
    truth, score = calibrated(6000)
    group = names(np.arange(6000) % 6)
    gap = audit(truth=truth, score=score, by={"group": group}, metric="roc_auc").slice_gaps[0]
    others = [group == f"s{place}" for place in range(1, 6)]
    rarer = [np.bincount(truth[rows]).min() + 0.5 for rows in others]
    assert gap.outside == pytest.approx(
        np.average([roc_auc_score(truth[r], score[r]) for r in others], weights=rarer)
    )


def test_a_slice_with_one_class_has_no_auc_and_no_gap():
    truth, score = calibrated(200)
    result = audit(truth=truth, score=score, by={"outcome": names(truth)}, metric="roc_auc")
    assert [(gap.value, gap.outcome) for gap in result.slice_gaps] == [(None, None)] * 2
    assert "one class" in result.slice_gaps[0].reason


@pytest.mark.parametrize("slices_cross_clusters", [False, True])
def test_gaps_between_equal_slices_of_clustered_rows_hold_zero(slices_cross_clusters):
    rng, cluster, held, widths = np.random.default_rng(0), np.arange(600) // 10, [], []
    side = names((np.arange(600) if slices_cross_clusters else cluster) % 2)
    for seed in range(100):
        truth, errors = rng.normal(size=600), rng.lognormal(0, 0.4, 60)[cluster] * rng.uniform(1, 2, 600)
        gap = audit(
            truth=truth, pred=truth + errors, by={"side": side}, cluster=cluster, metric="mae", seed=seed
        ).slice_gaps[0]
        held.append(gap.low <= 0 <= gap.high)
        widths.append(gap.high - gap.low)
    assert np.mean(held) >= 0.92
    # What a cluster's rows share cancels when it lies on both sides. As independent sides the width is 0.58.
    assert (np.median(widths) < 0.35) == slices_cross_clusters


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


def test_autocorrelated_errors_are_seldom_taken_for_a_shift():
    rng, shifted = np.random.default_rng(0), []
    for _ in range(80):
        errors = lfilter([1], [1, -0.7], rng.normal(size=600))
        truth = rng.normal(0, 5, 600)
        timeline = audit(truth=truth, pred=truth + errors, time=np.arange(600), metric="mae").timeline
        shifted.append(timeline.outcome != "indistinguishable")
    assert np.mean(shifted) <= 0.15  # resampling single rows gives about 0.35


def test_copies_of_a_row_add_no_effective_rows():
    truth, score = calibrated(200)
    copies = np.repeat(np.arange(200), 4)
    sampling = audit(truth=truth[copies], score=score[copies], cluster=copies).data.sampling
    assert (sampling.unit, sampling.units) == ("clusters", 200)
    assert sampling.effective_rows == pytest.approx(200, rel=0.02)


def test_weights_unrelated_to_the_errors_give_kishs_effective_rows_at_any_scale():
    truth, score = calibrated(5000)
    weight = np.random.default_rng(1).choice([1.0, 5.0], 5000)
    first, scaled = (audit(truth=truth, score=score, weight=weight * k, metric="accuracy") for k in (1, 1e6))
    assert first.data.sampling.effective_rows == pytest.approx(
        weight.sum() ** 2 / (weight @ weight), rel=0.03
    )
    assert scaled.data.sampling.effective_rows == pytest.approx(first.data.sampling.effective_rows)
    assert scaled.calibration.ece_floor == pytest.approx(first.calibration.ece_floor)


def test_an_id_that_marks_copies_has_their_number_as_its_design_effect():
    truth, score = calibrated(200)
    copies = np.repeat(np.arange(200), 3)
    table = pd.DataFrame({"y": truth[copies], "p": score[copies], "patient_id": copies})
    (found,) = audit(table, "y", score="p", cluster="none").data.repeated_ids
    assert (found.column, found.groups, found.design_effect) == ("patient_id", 200, pytest.approx(3))


def test_a_slice_that_is_a_stretch_of_time_has_an_interval_though_it_fills_one_block():
    rng, time = np.random.default_rng(0), np.arange(1600)
    truth, errors = rng.normal(0, 9, 1600), rng.normal(0, 1 + time // 200)
    result = audit(
        truth=truth, pred=truth + errors, time=time, by={"month": names(time // 200)}, metric="mae"
    )
    assert result.data.sampling.units < 16
    assert all(estimate.ends and not estimate.unreliable for estimate in result.estimates if estimate.slice)


def test_a_users_function_that_fails_on_one_slice_is_null_there():
    def mean_of_positives(truth, score):
        return float(score[truth == 1].sum()) / int(truth.sum())

    truth, score = calibrated(200)
    result = audit(truth=truth, score=score, by={"outcome": names(truth)}, metric=mean_of_positives)
    whole, negatives, positives = result.estimates
    assert (negatives.value, negatives.reason) == (None, "the function fails on these rows")
    assert positives.value == pytest.approx(whole.value)


@pytest.mark.parametrize(
    "labels",
    [["0-4", "5-9", "10-19"], ["1", "2", "10", "unknown"], ["-3", "2", "10"], ["f2", "f10", "(missing)"]],
)
def test_slices_with_numbers_in_their_names_are_in_reading_order(labels):
    truth, score = calibrated(240)
    group = np.resize(np.array([None if label == "(missing)" else label for label in labels], object), 240)
    result = audit(truth=truth, score=score, by={"group": group}, metric="accuracy")
    assert [gap.slice.value for gap in result.slice_gaps] == labels


def test_many_small_groups_are_not_taken_for_an_id():
    truth, score = calibrated(200)
    result = audit(
        truth=truth, score=score, by={"shop": [f"shop {row % 50}" for row in range(200)]}, metric="brier"
    )
    assert [(column.too_small, column.largest_too_small) for column in result.slice_columns] == [(50, 4)]


def test_an_ordered_categorical_keeps_its_order():
    truth, score = calibrated(240)
    group = pd.cut(pd.Series(np.arange(240)), 3, labels=["low", "mid", "high"])
    result = audit(truth=truth, score=score, by={"group": group}, metric="accuracy")
    assert [gap.slice.value for gap in result.slice_gaps] == ["low", "mid", "high"]

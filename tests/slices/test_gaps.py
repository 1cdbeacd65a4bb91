"""The slices of a column, their scores, and their gaps from the other rows."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import brier_score_loss, roc_auc_score

import reportgen
from tests.support.audits import audit, calibrated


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
@pytest.mark.slow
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

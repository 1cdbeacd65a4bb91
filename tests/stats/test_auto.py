"""The default intervals: against published values, on degenerate samples, and their invariants."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from reportgen import interval
from reportgen.metrics.catalogue import METRICS
from reportgen.result.base import Interval
from reportgen.stats.intervals.compare import independent_difference, outcome_of, rows_to_settle
from reportgen.stats.intervals.interval import interval_of
from reportgen.stats.resampling.bootstrap import Bootstrap, difference
from reportgen.stats.resampling.design import make_design
from reportgen.stats.resampling.plan import Plan
from reportgen.tasks import series_to_watch


def answers(right, rows):
    """Alternating truths, and predictions of which the first `right` are right."""
    truth = np.arange(rows) % 2
    return truth, np.where(np.arange(rows) < right, truth, 1 - truth)


@pytest.mark.parametrize(("right", "rows"), [(30, 30), (81, 263), (15, 148), (0, 20)])
def test_a_proportion_gets_wilsons_interval(right, rows):
    found = interval("accuracy", *answers(right, rows))
    assert found.method == "wilson"
    assert found.ends == pytest.approx(tuple(stats.binomtest(right, rows).proportion_ci(method="wilson")))


@pytest.mark.parametrize(("first_only", "second_only", "rows"), [(150, 86, 1600), (12, 5, 60), (0, 0, 40)])
def test_paired_accuracy_gets_tangos_interval(first_only, second_only, rows):
    def score(gap):
        b = -first_only - second_only + (2 * rows - first_only + second_only) * gap
        rarer = (np.sqrt(b**2 + 8 * rows * second_only * gap * (1 - gap)) - b) / (4 * rows)
        return (first_only - second_only - rows * gap) / np.sqrt(rows * (2 * rarer + gap * (1 - gap)))

    truth, place = np.arange(rows) % 2, np.arange(rows)
    first, second = truth ^ (place >= rows - second_only), truth ^ (place < first_only)
    found = interval("accuracy", truth, first, against=second)
    assert [score(end) for end in found.ends] == pytest.approx([1.96, -1.96], abs=0.06)


def test_six_against_three_is_not_a_win():
    truth = np.arange(100) % 2
    new, old = truth.copy(), truth.copy()
    new[:3], old[3:9] = 1 - truth[:3], 1 - truth[3:9]
    assert outcome_of(interval("accuracy", truth, new, against=old), "higher") == "indistinguishable"


def test_auc_is_near_delongs_interval(reference):
    table = pd.read_csv(reference / "two_class_example.csv")
    found = interval("roc_auc", table["truth"], table["Class1"], positive="Class1")
    assert found.ends == pytest.approx((0.92027, 0.95836), abs=0.005)


@pytest.mark.parametrize("method", ["auto", "bca", "percentile"])
@pytest.mark.parametrize(
    "name",
    [
        n
        for n, m in METRICS.items()
        if "binary" in m.tasks and n != "calibration_slope" and not m.needs_follow_up
    ],
)
def test_a_perfect_model_gets_no_point_interval(name, method):
    truth = np.arange(30) % 2
    options = {"cost": {"cost": "fn=5,fp=1"}, "net_benefit": {"threshold": 0.2}}.get(name, {})
    found = interval(name, truth, truth.astype(float), method=method, **options)
    assert found.high - found.low > 0.02
    assert found.low <= found.value <= found.high


@pytest.mark.parametrize("name", ["rmse", "mae", "mean_error", "median_absolute_error"])
def test_equal_losses_give_a_reason(name):
    truth = np.linspace(1, 2, 40)
    found = interval(name, truth, truth + 0.5)
    assert found.value == pytest.approx(0.5)
    assert found.ends is None
    assert "same value" in found.reason


def test_tied_errors_can_pin_a_median():
    errors = np.repeat([0.0, 1, 2], [100, 400, 100])
    assert interval("median_absolute_error", np.arange(600.0), np.arange(600) + errors).ends == (1, 1)


@pytest.mark.parametrize("method", ["auto", "bca"])
def test_a_minimum_gives_a_reason(method):
    found = interval(np.min, np.random.default_rng(0).random(50), method=method)
    assert found.ends is None
    assert "extreme" in found.reason


@pytest.mark.parametrize(("task", "name"), [("regression", "rmse"), ("binary", "roc_auc"), ("binary", "f1")])
def test_a_model_does_not_differ_from_itself(simulated, task, name):
    model = simulated(task, 300, np.random.default_rng(1))
    output = model.pred if model.score is None else model.score
    found = interval(name, model.truth, output, against=output)
    assert -0.03 < found.low <= 0 <= found.high < 0.03


def test_resamples_without_a_class_are_counted():
    truth = np.arange(40) < 2
    found = interval("balanced_accuracy", truth, np.arange(40) % 2 == 0, method="percentile")
    assert found.undefined_share == pytest.approx((38 / 40) ** 40, abs=0.025)
    assert "undefined" in found.unreliable


@pytest.mark.parametrize("name", ["roc_auc", "average_precision"])
def test_a_ranking_of_three_positives_is_unreliable(name):
    score = np.random.default_rng(2).random(40)
    assert "only 3" in interval(name, np.arange(40) < 3, score).unreliable
    assert interval(name, np.arange(40) < 5, score).unreliable is None


@pytest.mark.filterwarnings("error")
def test_a_class_of_vanishing_weight_still_counts_as_rows():
    truth, score = np.arange(40) % 2, np.random.default_rng(2).random(40)
    weighted = interval("roc_auc", truth, score, weight=np.where(truth, 1, 1e-17))
    assert weighted.ends == pytest.approx(interval("roc_auc", truth, score).ends, abs=0.01)


def test_four_clusters_run_and_are_unreliable():
    found = interval("accuracy", *answers(150, 200), cluster=np.arange(200) % 4)
    assert found.low < 0.75 < found.high
    assert "4 clusters" in found.unreliable


def test_a_loss_that_a_few_rows_carry_is_unreliable():
    truth, errors = np.arange(200.0), np.random.default_rng(3).normal(size=200)
    assert interval("rmse", truth, truth + errors).unreliable is None
    errors[7] = 30
    assert "three rows carry" in interval("rmse", truth, truth + errors).unreliable
    assert interval("median_absolute_error", truth, truth + errors).unreliable is None


def test_one_certain_miss_makes_log_loss_unreliable_but_not_brier(simulated):
    model = simulated("binary", 200, np.random.default_rng(4))
    score = np.r_[1.0 - model.truth[0], model.score[1:]]
    assert interval("log_loss", model.truth, score).unreliable
    assert interval("brier", model.truth, score).unreliable is None


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("task", ["binary", "multiclass", "regression"])
def test_intervals_are_in_range_hold_the_estimate_nest_and_ignore_the_weights_scale(simulated, task):
    rng = np.random.default_rng(5)
    checked = 0
    for rows in (2, 3, 6, 12, 25, 60, 150, 400):
        first = simulated(task, rows, rng, decimals=rng.choice([1, 12]))
        order = np.where(rng.random(rows) < 0.7, np.arange(rows), rng.permutation(rows))
        second = type(first)(**vars(first.take(order)) | {"truth": first.truth})
        given = {
            "cluster": rng.integers(rows // 2 + 1, size=rows),
            "time": rng.integers(rows, size=rows) * 1.0,
        }
        given = {key: values for key, values in given.items() if rng.random() < 0.5}
        weight = rng.lognormal(size=rows) if rng.random() < 0.5 else np.ones(rows)

        def both(metric, confidence, scale, models=(first, second), given=given, weight=weight):
            design = make_design(len(weight), weight=scale * weight, watch=series_to_watch(models), **given)
            bootstrap = Bootstrap(design, Plan(resamples=200, confidence=confidence))
            one, other = bootstrap.run([metric.formula(model, design.weight) for model in models])
            return [(draws.statistic.bounds, interval_of(draws)) for draws in (one, difference(one, other))]

        for metric in (metric for metric in METRICS.values() if metric.why_not(first) is None):
            found = zip(both(metric, 0.95, 1), both(metric, 0.5, 1), both(metric, 0.95, 1e7), strict=True)
            for ((lowest, highest), wide), (_, narrow), (_, scaled) in found:
                if wide.ends is None or narrow.ends is None:
                    assert wide.reason or narrow.reason
                    continue
                checked += 1
                assert lowest <= wide.low <= narrow.low <= wide.value <= narrow.high <= wide.high <= highest
                assert rows < 60 or wide.ends != narrow.ends
                assert scaled.ends == pytest.approx(wide.ends, rel=1e-4, abs=1e-5)
    assert checked > 50


def test_newcombes_difference_of_independent_proportions():
    # Newcombe (1998), example (a): 56/70 against 48/80.
    found = independent_difference(*(interval("accuracy", *answers(*pair)) for pair in [(56, 70), (48, 80)]))
    assert found.ends == pytest.approx((0.0524, 0.3339), abs=1e-4)


def test_rows_to_settle_is_the_textbook_sample_size():
    spread, rows, gap = 2.0, 100, 0.1
    arm = 1.959964 * spread / np.sqrt(rows)
    needed = ((1.959964 + 0.841621) * spread / gap) ** 2
    assert rows_to_settle(Interval(value=gap, low=gap - arm, high=gap + arm), 0, rows) == pytest.approx(
        needed, rel=0.04
    )
    assert rows_to_settle(Interval(value=0, low=-1, high=1), 0, rows) is None

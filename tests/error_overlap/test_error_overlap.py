"""Errors that coincide, against brute force, identities and published values."""

import subprocess
import sys
from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from reportgen.analysis.error_overlap.outputs import MemberOutputs
from reportgen.analysis.error_overlap.overlap import error_overlap
from reportgen.analysis.error_overlap.votes import independent_counts, majority_error
from reportgen.stats.resampling.bootstrap import Bootstrap
from reportgen.stats.resampling.design import make_design
from reportgen.stats.resampling.plan import Plan
from reportgen.tasks import TASKS


def overlap_of(outputs, truth, classes=2, weight=None):
    task = {0: "regression", 2: "binary"}.get(classes, "multiclass")
    panel = MemberOutputs(
        TASKS[task], [f"m{place}" for place in range(len(outputs))], list(outputs), truth, weight
    )
    return error_overlap(
        panel, classes, Bootstrap(make_design(len(truth), weight=weight), Plan(resamples=400))
    )


def failures(rng, members=5, rows=300, hard=0.6):
    """A fifth of the rows are hard for every member."""
    return (rng.random((members, rows)) < np.where(rng.random(rows) < 0.2, hard, 0.1)).astype(int)


def test_a_pair_has_the_ratio_of_the_worked_example():
    wrong = np.repeat([[1, 1, 0, 0], [1, 0, 1, 0]], [7, 5, 6, 122], axis=1)
    assert overlap_of(wrong, np.zeros(140, dtype=int)).joint_error_ratio == pytest.approx(
        0.05 / (12 * 13 / 140**2)
    )


def test_independent_votes_follow_the_binomial():
    assert majority_error(independent_counts(np.full(15, 0.0781)), 15) == pytest.approx(
        stats.binom.sf(7, 15, 0.0781)
    )
    assert majority_error(independent_counts(np.full(15, 0.2)), 3) == pytest.approx(stats.binom.sf(1, 3, 0.2))
    assert majority_error(independent_counts(np.array([0.1, 0.3])), 2) == pytest.approx(0.2)


def test_figures_equal_brute_force():
    wrong = failures(np.random.default_rng(0))
    overlap, errors, pairs = (
        overlap_of(wrong, np.zeros(300, dtype=int)),
        wrong.mean(axis=1),
        list(combinations(range(5), 2)),
    )
    correlation = np.corrcoef(wrong)
    mean_correlation = np.mean([correlation[pair] for pair in pairs])
    joint = sum((wrong[i] * wrong[j]).mean() for i, j in pairs) / sum(errors[i] * errors[j] for i, j in pairs)
    assert overlap.joint_error_ratio == pytest.approx(joint)
    assert overlap.effective_members == pytest.approx(5 / (1 + 4 * mean_correlation))
    assert overlap.most_redundant[0].correlation == pytest.approx(max(correlation[pair] for pair in pairs))
    assert overlap.most_complementary[0].correlation == pytest.approx(correlation.min())
    assert overlap.diversity["kohavi_wolpert"] == pytest.approx(overlap.diversity["disagreement"] * 4 / 10)
    of_three = np.mean([wrong[list(some)].sum(axis=0) >= 2 for some in combinations(range(5), 3)])
    assert overlap.error_by_size.y[::2] == pytest.approx([errors.mean(), of_three, overlap.vote_error])


def test_a_weight_of_two_is_a_repeated_row():
    rng = np.random.default_rng(0)
    wrong, times = failures(rng), rng.integers(1, 3, 300)
    weighted = overlap_of(wrong, np.zeros(300, dtype=int), weight=times * 1.0)
    repeated = overlap_of(wrong.repeat(times, axis=1), np.zeros(times.sum(), dtype=int))
    assert weighted.diversity == pytest.approx(repeated.diversity)
    assert weighted.joint_error_ratio == pytest.approx(repeated.joint_error_ratio)


def test_the_truth_can_win_a_split_vote():
    votes = np.array([[0, 0, 1, 2, 3], [0, 0, 1, 1, 2], [0, 1, 1, 2, 3], [1, 1, 1, 1, 1]]).T
    overlap = overlap_of(votes, np.zeros(4, dtype=int), classes=4)
    assert overlap.vote_error == pytest.approx((0 + 0.5 + 1 + 1) / 4) and overlap.independence_is_upper_bound


def test_residuals_of_regression():
    rng = np.random.default_rng(0)
    truth = rng.normal(size=500)
    outputs = truth + rng.normal(size=500) + rng.normal(size=(4, 500))
    overlap = overlap_of(outputs, truth, classes=0)
    assert overlap.mean_correlation == pytest.approx((np.corrcoef(outputs - truth).sum() - 4) / 12)
    assert overlap.vote_error == pytest.approx(((outputs.mean(axis=0) - truth) ** 2).mean())
    assert overlap.error_by_size.y[-1] == pytest.approx(overlap.vote_error)
    assert overlap.independent_vote_error == pytest.approx(overlap.member_error / 4, rel=0.02)


def test_members_that_are_never_wrong_give_reasons_not_nan():
    truth = np.arange(30) % 2
    overlap = overlap_of([truth, truth], truth)
    assert (overlap.joint_error_ratio, overlap.effective_members, overlap.distinct_members) == (None, None, 1)
    assert overlap.reason and overlap.vote_error == 0


def test_members_that_differ_only_in_a_late_row_are_distinct():
    outputs = np.zeros((3, 5000), dtype=int)
    outputs[2, -1] = 1
    assert overlap_of(outputs, np.arange(5000) % 2).distinct_members == 2


@pytest.mark.parametrize(("members", "hard"), [(2, 0.6), (8, 0.6), (4, 0.1)])
def test_the_interval_of_the_ratio_covers(members, hard):
    truth = (0.2 * hard**2 + 0.8 * 0.1**2) / (0.2 * hard + 0.8 * 0.1) ** 2
    rng = np.random.default_rng(0)
    found = [overlap_of(failures(rng, members, hard=hard), np.zeros(300, dtype=int)) for _ in range(150)]
    assert np.mean([o.joint_error_interval.low <= truth <= o.joint_error_interval.high for o in found]) >= 0.9


def test_hundreds_of_members_keep_the_record_small():
    overlap = overlap_of(failures(np.random.default_rng(0), members=500), np.zeros(300, dtype=int))
    assert len(overlap.matrix.labels) == 20 and len(overlap.model_dump_json()) < 15_000


def test_only_shared_errors_are_noted(audit, severities):
    for shared, expected in ((0.95, "note"), (0.3, None)):
        truth, rng = np.arange(2000) % 2, np.random.default_rng(0)
        labels = truth ^ np.where(
            rng.random((3, 2000)) < shared, failures(rng, 1, 2000), failures(rng, 3, 2000)
        )
        report = audit(truth=truth, pred=dict(zip("abc", labels, strict=True)))
        assert severities(report).get("correlated-errors") == expected


def test_prediction_columns_load_no_learning_library():
    code = (
        "import sys, reportgen; y = [0, 1, 1, 0] * 9\n"
        "assert reportgen.audit(truth=y, pred={'a': y[::-1], 'b': sorted(y)}).error_overlap\n"
        "assert not {'sklearn', 'joblib', 'scipy.stats'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)

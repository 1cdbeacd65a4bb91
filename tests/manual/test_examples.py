"""The conclusions that the examples draw."""

import pytest
from sklearn.linear_model import LogisticRegression, Ridge

from examples import credit_pipeline, disc, penguins, pure_noise, ten_networks, tree_against_forest


def part(report, loss="zero_one"):
    return next(found for found in report.decompositions if found.loss == loss)


@pytest.mark.slow
def test_a_forest_is_higher_and_narrower_than_a_tree():
    report = tree_against_forest.audit(refits=100, trees=10)
    tree = next(score for score in report.refits if (score.model, score.metric) == ("tree", "r2"))
    assert tree.oob_mean == pytest.approx(0.27, abs=0.03)
    assert tree.oob_range == pytest.approx((0.07, 0.42), abs=0.08)
    paired = report.stability.comparisons[0]
    assert paired.outcome == "better" and paired.spread_ratio.high < 1


@pytest.mark.parametrize("seed", range(3))
def test_a_stump_is_weak_and_a_tree_unsteady(severities, seed):
    stump, tree = (severities(disc.audit(name, 100, seed)) for name in ("stump", "tree"))
    assert stump["high-bias"] == "warning" and "high-variance" not in stump
    assert tree["high-variance"] == "warning" and "high-bias" not in tree


@pytest.mark.slow
def test_bagging_does_not_help_a_stump_but_boosting_does(severities):
    stump, bagged, boosted = (disc.audit(name, 25) for name in ("stump", "bagged stumps", "boosted stumps"))
    assert part(bagged).bias == pytest.approx(part(stump).bias, abs=0.04) and "high-bias" in severities(
        bagged
    )
    assert part(boosted).bias < part(stump).bias / 2


@pytest.mark.slow
def test_bagged_trees_are_steadier_but_fail_together(severities):
    tree, bagged = (disc.audit(name, 30) for name in ("tree", "bagged trees"))
    assert part(bagged, "brier").variance < part(tree, "brier").variance * 0.6
    (overlap,) = bagged.error_overlap
    assert overlap.joint_error_ratio > 3 and overlap.vote_error > 100 * overlap.independent_vote_error
    assert overlap.excess_ratio.low > 3
    is_hardly_worth_it = overlap.gain.value < 0.25 * overlap.member_error
    assert ("correlated-errors" in severities(bagged)) == is_hardly_worth_it


def test_stumps_on_the_same_rows_are_one_member(severities):
    report = disc.audit("copied stumps", 2)
    assert (
        report.error_overlap[0].distinct_members == 1 and severities(report)["correlated-errors"] == "warning"
    )


@pytest.mark.parametrize("copies", [1, 3])
def test_noise_scores_near_chance(copies):
    report = pure_noise.audit(copies, clustered=copies > 1, refits=25)
    for score in (score for score in report.refits if score.metric == "accuracy"):
        assert score.apparent == 1
        assert (score.oob_mean, score.point632_plus) == pytest.approx((0.5, 0.5), abs=0.07)
    assert {finding.model for finding in report.findings if finding.code == "overfitting"} == set(
        pure_noise.RECIPES
    )


def test_sound_recipes_pass_every_check(audit, numbers, classes):
    for data, recipe in ((numbers, Ridge()), (classes, LogisticRegression())):
        checks = {check.code: check.status for check in audit(*data, estimator=recipe).checks}
        codes = ("high-bias", "high-variance", "overfitting", "train-test-overlap", "leaking-feature")
        assert {checks[code] for code in codes} == {"passed"}


def test_a_handful_of_rows_cannot_show_overfitting(audit, classes):
    checks = audit(classes[0][:12], [0, 1] * 6, estimator=LogisticRegression(), holdout=0, refits=2).checks
    assert [check.status for check in checks if check.code == "overfitting"] == ["undecided"]


def test_penguins_give_the_errors_of_ipred(reference):
    score = penguins.audit(reference / "penguins.csv", refits=200).refits[0]
    assert 1 - score.apparent == pytest.approx(0.0931, abs=5e-5)
    assert (1 - score.leave_one_out, 1 - score.point632_plus) == pytest.approx((0.106, 0.102), abs=0.004)


def test_ten_networks_give_the_measures_of_pyensemble(reference):
    (overlap,) = ten_networks.audit(reference / "ecg_1dAVb_ten_seeds.csv").error_overlap
    assert overlap.diversity == pytest.approx(
        {
            "q": 0.998118,
            "correlation": 0.731380,
            "disagreement": 0.00510547,
            "double_fault": 0.00663711,
            "entropy": 0.00628779,
            "kohavi_wolpert": 0.00229746,
            "kappa": 0.719646,
            "difficulty": 0.00680793,
            "generalised_diversity": 0.277778,
            "coincident_failure": 0.583333,
        },
        rel=3e-6,
    )


def test_the_credit_pipeline_runs_without_alarm(reference, severities):
    report = credit_pipeline.audit(reference / "credit_data.csv", refits=5)
    assert 0.8 < report.refits[0].oob_mean < 0.87 and report.stability.comparisons[0].value > 0
    assert not {"train-test-overlap", "leaking-feature", "overfitting", "failed-refits"} & set(
        severities(report)
    )

"""Where each rule on predictions draws its line. tests/findings/test_study.py plants the plain cases."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score

from benchmarks import findings as worlds
from tests.analysis.audits import audit, calibrated, check, finding, severities

TRUTH, SCORE = calibrated(2000)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def with_accuracy(share_right):
    """Labels that are right in exactly that share of each hundred rows, however the shares vary."""
    place = np.arange(len(share_right))
    truth = place // 100 % 2
    return {
        "truth": truth,
        "pred": np.where(place % 100 < 100 * share_right, truth, 1 - truth),
        "metric": "accuracy",
    }


def test_a_sound_model_passes_every_check():
    result = audit(truth=TRUTH, score=SCORE)
    assert result.findings == []
    assert {check.status for check in result.checks} == {"passed"}


def test_an_inverted_score_is_never_flipped_and_is_the_only_finding():
    result = audit(truth=TRUTH, score=1 - SCORE)
    assert result.estimate("roc_auc").value == pytest.approx(1 - roc_auc_score(TRUTH, SCORE))
    assert severities(result) == {"inverted-score": "critical"}


def test_an_inverted_score_is_found_without_auc_among_the_metrics_and_in_another_model():
    assert "inverted-score" in severities(audit(truth=TRUTH, score=-SCORE, metric="average_precision"))
    other = finding(audit(truth=TRUTH, score={"new": SCORE, "old": 1 - SCORE}), "inverted-score")
    assert (other.model, other.severity) == ("old", "warning")


@pytest.mark.parametrize(
    "model",
    [
        {"score": np.full(2000, 0.5)},
        {"pred": np.ones(2000, dtype=int)},
        {"pred": np.full(2000, round(TRUTH.mean())), "metric": "accuracy"},
        {"truth": SCORE, "pred": np.full(2000, SCORE.mean())},
        {"truth": SCORE, "pred": SCORE[::-1]},
    ],
)
def test_a_trivial_model_is_no_better_than_the_baseline(model):
    assert severities(audit(**{"truth": TRUTH} | model))["no-better-than-baseline"] == "critical"


def test_a_real_lead_too_small_to_matter_is_a_warning():
    result = audit(**with_accuracy(np.where(np.arange(200_000) < 100_000, 0.5, 0.51)))
    assert "barely better" in finding(result, "no-better-than-baseline").message


def test_a_recipe_without_a_holdout_is_judged_on_its_refits():
    def result(estimator):
        return audit(logit(SCORE[:300, None]), TRUTH[:300], estimator=estimator, holdout=0, refits=10)

    assert "no-better-than-baseline" in severities(result(DummyClassifier(strategy="stratified")))
    sound = result(LogisticRegression())
    assert check(sound, "no-better-than-baseline").status == "passed"
    assert sound.estimates == []
    assert check(sound, "miscalibrated") is None


def test_perfection_is_suspicious_only_on_enough_rows(rng):
    assert severities(audit(truth=TRUTH, pred=TRUTH)) == {"suspiciously-perfect": "warning"}
    assert severities(audit(truth=SCORE, pred=SCORE)) == {"suspiciously-perfect": "warning"}
    assert severities(audit(truth=TRUTH[:12], pred=TRUTH[:12])) == {"few-rows": "warning"}
    assert "suspiciously-perfect" not in severities(audit(**worlds.binary(rng, 5000, auc=0.99)))


@pytest.mark.parametrize(("rows", "severity"), [(45, "note"), (150, "warning")])
def test_a_few_dozen_right_answers_can_be_luck(rows, severity):
    truth = np.arange(rows) % 3
    assert severities(audit(truth=truth, pred=truth))["suspiciously-perfect"] == severity


def test_one_misranked_pair_in_a_small_holdout_is_no_warning():
    truth, score = 1 * (np.arange(140) >= 50), np.arange(140.0)
    score[[49, 50]] = 50, 49
    assert severities(audit(truth=truth, score=score))["suspiciously-perfect"] == "note"


def test_perfect_precision_from_a_few_alarms_is_not_suspicious():
    result = audit(truth=TRUTH, pred=TRUTH * (SCORE > 0.9), metric=["precision", "f1"])
    assert check(result, "suspiciously-perfect").status == "passed"


@pytest.mark.parametrize(("rows", "severity"), [(30, "warning"), (80, "note"), (300, None)])
def test_few_rows(rng, rows, severity):
    assert severities(audit(**worlds.regression(rng, rows))).get("few-rows") == severity


def test_few_rows_names_the_rare_class(rng):
    options = worlds.binary(rng, 1000) | {"truth": 1 * (np.arange(1000) < 6)}
    assert "6 rows of “1”" in finding(audit(**options), "few-rows").message


def test_imbalance_is_a_note_unless_accuracy_hides_it(rng):
    rare = worlds.binary(rng, 5000, prevalence=0.03)
    assert severities(audit(**rare)) == {"class-imbalance": "note"}
    assert severities(audit(**rare | {"metric": "accuracy"})) == {"class-imbalance": "warning"}


@pytest.mark.parametrize(("gaps", "severity"), [(20, "note"), (200, "warning")])
def test_rows_without_a_prediction(gaps, severity):
    found = finding(audit(truth=TRUTH, score=np.where(np.arange(2000) < gaps, np.nan, SCORE)), "rows-dropped")
    assert found.severity == severity
    assert f"{gaps} rows" in found.message


def test_dependent_rows_need_errors_that_go_with_the_id_and_no_cluster(rng):
    group, noise = worlds.shared_noise(rng, 2000, 200, 0.3)
    table = pd.DataFrame({"y": 9 * SCORE, "p": 9 * SCORE + noise, "patient_id": group})
    unclustered = audit(table, "y", pred="p", cluster="none")
    assert '--cluster "patient_id"' in finding(unclustered, "dependent-rows").advice
    assert check(audit(table, "y", pred="p", cluster="patient_id"), "dependent-rows") is None
    shuffled = table.assign(patient_id=rng.permutation(group))
    assert check(audit(shuffled, "y", pred="p"), "dependent-rows").status == "passed"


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


def test_a_clear_fall_of_modest_size_is_a_note_not_a_pass():
    late = np.arange(40_000) >= 20_000
    result = audit(**with_accuracy(np.where(late, 0.655, 0.695)), time=2023 + late)
    assert finding(result, "performance-shift").severity == "note"


def test_a_rise_over_time_is_a_note():
    late = np.arange(4000) >= 2000
    found = finding(audit(**with_accuracy(np.where(late, 0.9, 0.7)), time=2023 + late), "performance-shift")
    assert found.severity == "note"
    assert "better from 2024 on" in found.message


def test_miscalibration_that_is_clear_but_tiny_passes():
    truth, score = calibrated(100_000)
    result = audit(truth=truth, score=expit(logit(score) + 0.07), metric="brier")
    assert result.calibration.intercept.high < 0
    assert check(result, "miscalibrated").status == "passed"


def test_a_rare_outcome_is_miscalibrated_by_a_small_absolute_gap(rng):
    options = worlds.binary(rng, 20_000, prevalence=0.01)
    result = audit(**options | {"score": expit(logit(options["score"]) + np.log(2))})
    assert result.calibration.ece < 0.02
    assert "too high" in finding(result, "miscalibrated").message


@pytest.mark.parametrize(("stretch", "words"), [(2, "more sure"), (0.5, "less sure")])
def test_miscalibration_says_which_way(stretch, words):
    assert words in finding(audit(truth=TRUTH, score=expit(stretch * logit(SCORE))), "miscalibrated").message


def test_calibration_of_a_ranking_is_listed_as_not_checked():
    skipped = check(audit(truth=TRUTH, score=logit(SCORE)), "miscalibrated")
    assert skipped.status == "skipped"
    assert "not probabilities" in skipped.reason


@pytest.mark.parametrize(("rows", "severity"), [(200, "warning"), (2000, "note")])
def test_probability_zero_on_the_true_class_gives_the_clipped_loss_and_that_rows_share(rows, severity):
    truth, score = TRUTH[:rows], SCORE[:rows].copy()
    score[6] = 1 - truth[6]
    result = audit(truth=truth, score=score)
    assert result.estimate("log_loss").value == pytest.approx(log_loss(truth, score))
    share = -np.log(np.finfo(float).eps) / log_loss(truth, score, normalize=False)
    assert result.certain_misses[0].share_of_log_loss == pytest.approx(share)
    assert finding(result, "certain-miss").severity == severity
    assert "row 7 " in finding(result, "certain-miss").advice


@pytest.mark.parametrize(
    ("wrong", "headline", "severity"),
    [(3, "roc_auc", "note"), (3, "log_loss", "warning"), (35, "roc_auc", "warning")],
)
def test_a_vote_that_is_sure_and_seldom_wrong_warns_only_where_that_sets_the_score(wrong, headline, severity):
    truth, score = TRUTH[:200], SCORE[:200].copy()
    score[:100] = np.where(np.arange(100) < wrong, 1 - truth[:100], truth[:100])
    result = audit(truth=truth, score=score, metric=headline)
    assert result.certain_misses[0].sure_rows == 100 and result.certain_misses[0].share_of_log_loss > 0.5
    assert finding(result, "certain-miss").severity == severity


def test_a_sure_guesser_is_told_only_that_it_guesses():
    result = audit(truth=TRUTH, score=1.0 * (np.arange(2000) % 2))
    assert "no-better-than-baseline" in severities(result)
    assert check(result, "certain-miss").status == "explained"


def test_a_small_holdout_is_offered_all_the_rows():
    result = audit(logit(SCORE[:120, None]), TRUTH[:120], estimator=LogisticRegression(), refits=2)
    assert "--holdout 0" in finding(result, "few-rows").advice
    assert "--holdout" not in finding(audit(truth=TRUTH[:30], score=SCORE[:30]), "few-rows").advice


def test_an_accurate_multiclass_model_is_not_held_to_a_finer_calibration():
    truth = np.arange(20_000) % 3
    answer = np.where(np.arange(20_000) % 100 < 3, (truth + 1) % 3, truth)
    result = audit(truth=truth, score=0.0075 + 0.9775 * np.eye(3)[answer], classes=[0, 1, 2], metric="brier")
    assert result.calibration.ece == pytest.approx(0.015) and result.calibration.ece_p_value < 0.003
    assert check(result, "miscalibrated").status == "passed"


def test_two_models_that_share_hard_rows_are_no_finding(rng):
    result = audit(truth=TRUTH, score={"new": SCORE, "old": expit(logit(SCORE) + rng.normal(0, 0.5, 2000))})
    assert result.error_overlap[0].excess_ratio.low > 1 and "correlated-errors" not in severities(result)


def test_a_slice_with_two_positives_is_never_more_than_a_note():
    order = np.argsort(SCORE)
    small = np.zeros(2000, dtype=bool)
    small[order[TRUTH[order] == 1][:2]] = small[np.flatnonzero(TRUTH == 0)[:60]] = True
    result = audit(
        truth=TRUTH, score=SCORE, by={"part": np.where(small, "small", "the rest")}, metric="roc_auc"
    )
    assert result.slice_gaps[0].unreliable
    assert severities(result)["weak-slice"] == "note"

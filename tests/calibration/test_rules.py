"""Where the rules on miscalibration and on certain misses draw their lines."""

import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn.metrics import log_loss

from benchmarks import findings as worlds
from tests.support.audits import audit, calibrated, check, finding, severities

TRUTH, SCORE = calibrated(2000)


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


@pytest.mark.parametrize(("stretch", "words"), [(2, "overconfident"), (0.5, "underconfident")])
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


def test_an_accurate_multiclass_model_is_not_held_to_a_finer_calibration():
    truth = np.arange(20_000) % 3
    answer = np.where(np.arange(20_000) % 100 < 3, (truth + 1) % 3, truth)
    result = audit(truth=truth, score=0.0075 + 0.9775 * np.eye(3)[answer], classes=[0, 1, 2], metric="brier")
    assert result.calibration.ece == pytest.approx(0.015) and result.calibration.ece_p_value < 0.003
    assert check(result, "miscalibrated").status == "passed"

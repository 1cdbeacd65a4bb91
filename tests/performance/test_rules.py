"""Where the rules on inverted, trivial and perfect models draw their lines."""

import numpy as np
import pytest
from scipy.special import logit
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from benchmarks import findings as worlds
from tests.support.audits import audit, calibrated, check, finding, severities, with_accuracy

TRUTH, SCORE = calibrated(2000)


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
    assert sound.judged == "recipe" and sound.fit_estimates == []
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

"""Top-K accuracy and Spearman's correlation against scikit-learn and SciPy, and metrics' near names."""

import numpy as np
import pytest
from scipy.stats import spearmanr
from sklearn.metrics import top_k_accuracy_score

import reportgen
from reportgen import InputError
from reportgen.metrics.predictions import Predictions
from reportgen.metrics.spearman import Spearman

RNG = np.random.default_rng(0)
TRUTH, SCORES = RNG.integers(6, size=200), RNG.multinomial(8, [1 / 6] * 6, size=200) / 8  # with many ties
TIMES = RNG.integers(1, 4, size=200)
AMOUNT = RNG.normal(size=200).round(1)
GUESS = (AMOUNT + RNG.normal(size=200)).round(0) + 0.5


@pytest.mark.parametrize("weight", [None, TIMES])
def test_top_k_accuracy_is_scikit_learns(weight):
    found = reportgen.interval("top_2_accuracy", TRUTH, SCORES, weight=weight, resamples=50)
    assert found.value == pytest.approx(top_k_accuracy_score(TRUTH, SCORES, k=2, sample_weight=weight))
    assert found.low < found.value < found.high


def test_top_k_accuracy_is_judged_against_the_commonest_classes():
    report = reportgen.audit(
        truth=TRUTH, score=SCORES, metric="top-3-accuracy", require="top_3_accuracy >= 0.9", resamples=50
    )
    assert (report.verdict, report.metrics[0].label) == ("fail", "Top-3 accuracy")
    assert report.baselines[0].value == pytest.approx(np.sort(np.bincount(TRUTH))[-3:].sum() / 200)
    with pytest.raises(InputError, match="always 1 with 6 classes"):
        reportgen.interval("top_6_accuracy", TRUTH, SCORES)


def test_spearman_is_scipys_and_a_weight_repeats_its_row():
    found = reportgen.interval("spearman", AMOUNT, GUESS, weight=TIMES, resamples=50)
    assert found.value == pytest.approx(spearmanr(AMOUNT.repeat(TIMES), GUESS.repeat(TIMES)).statistic)
    assert reportgen.interval("spearman", AMOUNT, np.full(200, 0.5), resamples=50).value is None


def test_a_perfect_order_of_few_rows_leaves_room_for_doubt():
    found = reportgen.interval("spearman", np.arange(12) / 7, np.arange(12) / 3, resamples=50)
    assert found.value == pytest.approx(1) and found.low == pytest.approx(12 / (12 + 1.96**2), abs=1e-3)


def test_spearmans_linear_form_follows_its_exact_value():
    statistic = Spearman(Predictions("regression", AMOUNT, GUESS), None)
    weights = 1 + 1e-5 * np.eye(200)[:20]
    linear = statistic.combine(np.array([statistic.totals_under(row) for row in weights]))
    assert linear - statistic.value == pytest.approx(statistic.exact(weights) - statistic.value, rel=1e-3)


@pytest.mark.parametrize(
    ("name", "near"),
    [
        ("f1_wieghted", ["f1_weighted", "f1_macro"]),
        ("macro-f1", ["f1_macro"]),
        ("top3", ["top_3_accuracy"]),
        ("acuracy", ["accuracy"]),
        ("auc", ["roc_auc"]),
        ("bleu", ["spearman", "top_K_accuracy"]),
    ],
)
def test_an_unknown_metrics_message_lists_the_near_ones(name, near):
    with pytest.raises(InputError) as raised:
        reportgen.interval(name, TRUTH, SCORES)
    assert all(metric in str(raised.value) for metric in near)


def test_an_estimate_formats_as_a_number():
    found = reportgen.interval("accuracy", [0, 1] * 50, [0, 1, 1, 1] * 25, resamples=50)
    assert (f"{found:.1%}", float(found), round(found, 1), f"{found}") == ("75.0%", 0.75, 0.8, str(found))
    assert f"{found.model_copy(update={'value': None}):.3f}" == "nan"

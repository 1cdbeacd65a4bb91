"""What the allowance for a long tail costs, and what a verdict says about it."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk

from reportgen import audit, interval

BY_SCIKIT_LEARN = {
    "rmse": lambda truth, pred: sk.mean_squared_error(truth, pred) ** 0.5,
    "mae": sk.mean_absolute_error,
    "r2": sk.r2_score,
    "mape": sk.mean_absolute_percentage_error,
}


def long_tailed(rows, seed=0):
    rng = np.random.default_rng(seed)
    truth = rng.normal(100, 10, rows)
    return pd.DataFrame({"y": truth, "p": truth + rng.laplace(0, 2, rows)})


def audited(table, **options):
    return audit(table, "y", pred="p", resamples=400, jobs=1, quiet=True, **options).result


def test_the_allowance_fades_as_the_sample_grows():
    def rows_needed(rows):
        tables = [long_tailed(rows, seed) for seed in range(9)]
        found = [interval("rmse", table.y, table.p, resamples=300) for table in tables]
        return (
            np.median([(ci.high - ci.value) / (ci.ends_without_allowance[1] - ci.value) for ci in found]) ** 2
        )

    assert rows_needed(200) > 2
    assert rows_needed(5000) < 1.5
    assert rows_needed(50_000) < 1.05


def test_only_errors_that_three_rows_mostly_carry_are_marked():
    errors = np.random.default_rng(0).normal(size=500)
    for largest, is_marked in ((15, False), (25, True)):  # 57% and 79% of the squared error
        errors[:3] = largest
        assert bool(interval("rmse", errors, np.zeros(500)).unreliable) == is_marked


def test_a_verdict_says_when_the_allowance_alone_blocks_a_pass():
    table = long_tailed(400)
    score = audited(table).score("rmse")
    plain = score.ends_without_allowance[1]
    assert plain == pytest.approx(score.bca[1], rel=0.03)
    bounds = (plain + score.high) / 2, (score.value + plain) / 2
    blocked, open_anyway = audited(table, require=[f"rmse <= {bound}" for bound in bounds]).requirements
    assert blocked.verdict == open_anyway.verdict == "inconclusive"
    assert "only because it allows for errors larger" in blocked.explanation and not blocked.is_plain
    assert "only because" not in open_anyway.explanation


@pytest.mark.parametrize("rule", ["rmse <= 5", "mae <= 3", "r2 >= 0.8", "mape <= 0.03"])
def test_one_more_error_of_the_stated_size_takes_the_score_past_the_bound(rule):
    table, (metric, sign, bound) = long_tailed(1000), rule.split()
    table.iloc[:2] += 100  # far-out truths, so that their range rules out no error
    (requirement,) = audited(table, require=rule).requirements
    assert requirement.verdict == "pass" and not requirement.is_plain
    size = float(re.search(r"one more error of ([\d,.]+)", requirement.explanation)[1].replace(",", ""))

    def is_met(error):
        score = BY_SCIKIT_LEARN[metric]([*table.y, 100], [*table.p, 100 + error])
        return score <= float(bound) if sign == "<=" else score >= float(bound)

    assert is_met(0.88 * size) and not is_met(size)


def test_the_rows_that_would_settle_it_count_on_the_allowance_fading():
    table = long_tailed(400)
    rule = f"rmse <= {1.1 * np.sqrt(np.mean((table.y - table.p) ** 2))}"
    result = audited(table, require=rule)
    score, needed = result.score("rmse"), result.requirements[0].rows_to_settle
    by_the_root_of_the_rows = 400 * (2.8 / 1.96 * (score.high - score.value) / (0.1 * score.value)) ** 2
    assert needed < 0.8 * by_the_root_of_the_rows
    rng, scale = np.random.default_rng(1), score.value / np.sqrt(2)  # so that the estimate is the truth
    later = [
        interval("rmse", rng.laplace(0, scale, needed), np.zeros(needed), resamples=200) for _ in range(40)
    ]
    assert np.mean([ci.high <= 1.1 * score.value for ci in later]) >= 0.75


def test_counted_rows_give_the_same_overturning_error():
    table = long_tailed(500).assign(n=2)
    counted = audited(table, count="n", require="rmse <= 5").requirements[0]
    rows = audited(pd.concat([table, table])[["y", "p"]], cluster="none", require="rmse <= 5").requirements[0]
    assert counted.explanation.split("long tail")[1] == rows.explanation.split("long tail")[1]


def test_a_pass_on_normal_errors_says_nothing_of_a_tail():
    truth, noise = np.random.default_rng(0).normal(size=(2, 2000))
    (requirement,) = audited(pd.DataFrame({"y": truth, "p": truth + noise}), require="rmse <= 2").requirements
    assert requirement.verdict == "pass" and requirement.is_plain


def test_rmse_and_r2_agree_on_whether_a_model_beats_the_average():
    """Counts with a long tail, of which the model explains a few per cent."""
    outcomes = set()
    for seed in range(12):
        rng = np.random.default_rng(seed)
        mean = 5 * rng.lognormal(0, 0.3, 800)
        result = audited(pd.DataFrame({"y": mean * rng.gamma(0.8, 1.25, 800), "p": mean}))
        assert result.baseline("rmse").outcome == result.baseline("r2").outcome
        outcomes.add(result.baseline("rmse").outcome)
    assert outcomes == {"better", "indistinguishable"}

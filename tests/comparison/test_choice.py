"""Which model should ship."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.tree import ExtraTreeRegressor

from benchmarks.choice import equal_in_folds, equal_recipes, linear_world, twenty


def runs(trial, count, *arguments):
    return pd.DataFrame([trial(np.random.default_rng(seed), *arguments) for seed in range(count)]).mean()


@pytest.mark.slow
def test_equals_seldom_get_a_winner():
    assert runs(equal_recipes, 10, 0.25)["winner"] <= 0.2
    assert runs(equal_in_folds, 20, 3)["winner"] <= 0.15


@pytest.mark.slow
def test_the_leader_of_twenty_equals_is_not_flattered():
    found = runs(twenty, 25, 300, 0)
    assert found["seen"] > 0.025 and abs(found["corrected"]) < 0.012 and found["left out"] <= 0.08


def test_a_requirement_between_recipes_is_judged_on_their_refits(audit):
    recipes = {"line": Ridge(), "tree": ExtraTreeRegressor()}
    report = audit(
        *linear_world(np.random.default_rng(0)), estimator=recipes, metric="rmse", require="rmse < tree"
    )
    (paired,) = report.stability.comparisons
    (judged,) = report.result.contests()
    assert report.verdict == "pass" and (judged.value, judged.ends) == (paired.value, paired.ends)
    assert [(one.model, one.could_be_best) for one in report.ranking] == [("line", True), ("tree", False)]
    assert report.leader.from_refits and "“line” is clearly better than “tree”" in repr(report)


def test_combining_is_judged_on_rows_that_did_not_choose(audit):
    rng = np.random.default_rng(0)
    truth = rng.normal(size=600)
    models = {f"m{at}": truth + rng.normal(0, 1 if at < 2 else 3, 600) for at in range(6)}
    together = audit(truth=truth, pred=models, metric="rmse").combination
    assert (together.members, together.outcome) in [(pair, "better") for pair in (["m0", "m1"], ["m1", "m0"])]
    assert together.value == pytest.approx(np.sqrt(np.mean(((models["m0"] + models["m1"]) / 2 - truth) ** 2)))
    labels = rng.integers(2, size=100)
    noise = [
        audit(truth=labels, pred=dict(enumerate(rng.integers(2, size=(12, 100)))), metric="accuracy")
        for _ in range(8)
    ]
    assert np.mean([report.combination.value for report in noise]) == pytest.approx(0.5, abs=0.04)


def test_ninety_models_are_ranked_on_a_page(audit):
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=400)
    models = {f"m{at}": truth ^ (rng.random(400) < 0.1 + at / 300) for at in range(90)}
    report = audit(truth=truth, pred=models, metric="accuracy", review="m80")
    assert [one.value for one in report.ranking] == sorted(
        (np.mean(m == truth) for m in models.values()), reverse=True
    )
    assert (
        "is clearly not the best" in " ".join(repr(report).split()) and report.agreement.all_wrong.value == 0
    )

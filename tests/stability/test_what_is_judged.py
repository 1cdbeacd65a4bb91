"""A recipe is judged on its expected score, and a fit on its own; every part of the report agrees."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.random_projection import GaussianRandomProjection
from sklearn.tree import DecisionTreeRegressor

import reportgen
from reportgen.analysis.refits.movement import Movement
from reportgen.analysis.refits.sampling import Sampler
from reportgen.inputs.dataset import Rows
from reportgen.metrics.catalogue import METRICS
from reportgen.metrics.predictions import Predictions
from reportgen.stats.resampling.design import make_design
from reportgen.tasks import BINARY

SLOPES = np.array([1, -1, 0.5])


def world(rng, rows):
    features = rng.normal(size=(rows, 3))
    return features, features @ SLOPES + rng.normal(size=rows)


def table_of(rows, seed=0):
    features, truth = world(np.random.default_rng(seed), rows)
    return pd.DataFrame(features, columns=list("abc")).assign(y=truth)


@pytest.mark.parametrize("holdout", [0, 0.25])
def test_the_expected_score_is_that_of_every_rows_prediction_out_of_fold(audit, spy, holdout):
    recipe, fits = spy
    rng = np.random.default_rng(0)
    truth, weight = rng.normal(size=100), rng.uniform(0.2, 3, 100)
    report = audit(
        np.arange(100.0)[:, None],
        truth,
        estimator=recipe,
        metric=["r2", "rmse"],
        weight=weight,
        holdout=holdout,
    )
    folds = [(trained, predicted[0]) for trained, predicted in fits if len(trained) == 90]
    predictions = np.full((3, 100), np.nan)
    for index, (trained, scored) in enumerate(folds):
        predictions[index // 10, scored] = truth[trained].mean()
    for name, oracle in (("r2", metrics.r2_score), ("rmse", metrics.root_mean_squared_error)):
        expected = np.mean([oracle(truth, repeat, sample_weight=weight) for repeat in predictions])
        assert report.estimate(name).value == pytest.approx(expected) and report.estimate(name).n == 100
    assert report.judged == "recipe" and (report.fit_estimate("r2") is None) == (holdout == 0)


def test_roc_auc_does_not_rank_one_folds_scores_against_anothers(audit):
    """Each fit gives every row its own share of events, which is lowest when its fold holds the most."""
    table = table_of(200).assign(y=np.arange(200) < 55)
    report = audit(table, "y", estimator=DummyClassifier(), metric="roc_auc")
    assert report.estimate("roc_auc").value == pytest.approx(0.5)


def test_the_verdict_the_ranking_the_baseline_and_the_history_use_one_figure(audit, tmp_path):
    options = {"metric": "mae", "history": tmp_path / "runs", "require": "mae < 2"}
    recipes = {"line": Ridge(), "tree": DecisionTreeRegressor()}
    first = audit(table_of(200), "y", estimator=recipes, **options)
    report = audit(table_of(200, seed=1), "y", estimator=recipes, **options)
    score, rival = report.estimate("mae"), report.estimate("mae", "tree")

    assert score.value != report.fit_estimate("mae").value
    assert [(one.value, one.ends) for one in report.ranking] == [
        (one.value, one.ends) for one in (score, rival)
    ]
    assert report.refit("mae").expected.ends == score.ends
    assert report.comparisons[0].value == pytest.approx(score.value - rival.value)
    assert report.baselines[0].lead.value == pytest.approx(score.value - report.baselines[0].value)
    assert f"{score.value:.2f}" in report.requirements[0].explanation
    (change,) = report.since_last_run.changes
    assert (change.before, change.now) == (first.estimate("mae").value, score.value)


def test_a_changed_recipe_on_the_same_rows_is_paired_with_the_last_run(audit, tmp_path):
    for alpha in (1, 150):
        report = audit(table_of(400), "y", estimator=Ridge(alpha), metric="mae", history=tmp_path / "runs")
    (change,) = report.since_last_run.changes
    assert report.since_last_run.is_paired and change.outcome == "worse"


def test_what_is_about_the_held_out_fit_says_so(audit, tmp_path):
    table = table_of(300).assign(y=lambda table: table["y"] > 0, part=np.arange(300) % 2)
    report = audit(table, "y", estimator=LogisticRegression(), by="part")
    report.save(tmp_path / "audit.html", tmp_path / "audit.json")
    html = (tmp_path / "audit.html").read_text(encoding="utf-8")
    for section in ("performance", "calibration", "slices"):
        assert "is about one fit" in html.split(f'<section id="{section}"')[1].split("</section>")[0]
    assert "and not the expected score" in html and "cross-validation on all 300 rows" in html
    assert reportgen.load(tmp_path / "audit.json").estimate("roc_auc") == report.estimate("roc_auc")


@pytest.mark.parametrize("task", ["test", "time", "fitted rival"])
def test_a_task_for_one_fit_judges_that_fit(audit, task):
    table = table_of(160)
    options = {
        "test": {"test": table_of(60, seed=1)},
        "time": {"time": np.arange(160)},
        "fitted rival": {"pred": {"old": table["a"].to_numpy()}, "review": "line"},
    }[task]
    report = audit(table, "y", estimator={"line": Ridge()}, metric="mae", **options)
    assert report.judged == "fit" and not report.fit_estimates
    assert report.estimate("mae") == report.fit_estimate("mae") and report.estimate("mae").n == report.rows


def test_with_a_test_set_recipes_are_compared_as_their_fits_are(audit, tmp_path):
    train, test = table_of(150), table_of(150, seed=1)
    recipes = {"line": Ridge(), "tree": DecisionTreeRegressor(random_state=0)}
    report = audit(train, "y", test=test, estimator=recipes, metric="mae")
    outputs = {
        name: recipe.fit(train[list("abc")], train["y"]).predict(test[list("abc")])
        for name, recipe in recipes.items()
    }
    of_fits = audit(truth=test["y"], pred=outputs, metric="mae")
    assert report.comparisons[0].ends == pytest.approx(of_fits.comparisons[0].ends)
    report.save(tmp_path / "audit.html")
    html = (tmp_path / "audit.html").read_text(encoding="utf-8")
    refit_table = html.split('data-table="refit_comparisons"')[1].split("</table>")[0]
    assert "The audit judges the single fits" in html and "Outcome" not in refit_table


def test_a_named_recipe_is_one_comparison(audit):
    recipes = {"line": Ridge(), "tree": DecisionTreeRegressor(), "shrunk": Ridge(300)}
    options = {"metric": "mae", "require": "mae < tree"}
    among_three = audit(table_of(150), "y", estimator=recipes, **options)
    alone = audit(table_of(150), "y", estimator=dict(list(recipes.items())[:2]), **options)
    assert among_three.comparisons[0].ends == pytest.approx(alone.comparisons[0].ends)
    assert [comparison.family for comparison in among_three.comparisons] == [1, 2]


def test_copies_in_a_cluster_add_no_precision(audit):
    table = table_of(100)
    copied = table.loc[table.index.repeat(4)].assign(person=lambda table: table.index)
    once = audit(table, "y", estimator=Ridge(), metric="mae").estimate("mae")
    four_times = audit(copied, "y", estimator=Ridge(), metric="mae", cluster="person").estimate("mae")
    assert four_times.high - four_times.low == pytest.approx(once.high - once.low, rel=0.25)


def test_a_part_of_a_folds_training_rows_avoids_the_fold_and_keeps_a_rare_class():
    truth = (np.arange(100) < 2).astype(int)
    sampler, rng = Sampler(Rows(truth, np.arange(100)), BINARY), np.random.default_rng(0)
    for fold in sampler.folds(rng, 10):
        part = sampler.subset(rng, 10, avoided=fold)
        assert part.sum() == 10 and not (part & fold).any() and truth[part].any()


@pytest.mark.parametrize("cluster_size", [1, 4])
def test_how_far_a_score_moves_leaves_out_the_noise_of_scoring(cluster_size):
    """Each fit's true MAE is 10 plus a normal offset with deviation 0.1. Its errors add noise to that."""
    rng, cluster = np.random.default_rng(0), np.arange(100).repeat(cluster_size)
    design = make_design(len(cluster), cluster=cluster if cluster_size > 1 else None)
    movement, difficulty, scores = Movement(METRICS["mae"], design), rng.normal(size=len(cluster)), []
    for _refit in range(200):
        errors = 10 + difficulty + rng.normal(0, 0.1) + rng.normal(0, 1.5, 100)[cluster]
        scores.append(errors.mean())
        movement.add(Predictions("regression", np.zeros(len(cluster)), errors), errors.mean())
    assert np.std(scores) > 0.15
    assert movement.reach() == pytest.approx(1.96 * 0.1, rel=0.35)  # about two standard errors


@pytest.mark.parametrize("varied", [False, True])
def test_variance_from_the_seed_is_neither_hidden_nor_blamed_on_the_rows(audit, varied):
    features, truth = world(np.random.default_rng(0), 400)
    recipe = make_pipeline(GaussianRandomProjection(2), LinearRegression())
    text = " ".join(repr(audit(features, truth, estimator=recipe, vary_model_seed=varied)).split())
    assert "It is stable" not in text
    if varied:
        assert "mostly from its random seed" in text and "depends on the training sample" not in text
    else:
        assert "Another seed moves its predictions more" in text


def test_a_seed_without_any_effect_is_not_mentioned(audit, numbers):
    report = audit(*numbers, estimator=Ridge())
    assert report.decompositions[0].fixed_seed_variance == 0 and "random seed" not in repr(report)

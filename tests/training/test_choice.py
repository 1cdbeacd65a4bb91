"""Which model should ship, and what would improve it."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import t
from sklearn.ensemble import RandomForestRegressor, VotingClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor, ExtraTreeRegressor

import reportgen
from benchmarks.choice import equal_in_folds, equal_recipes, linear_world, twenty
from reportgen import InputError
from reportgen.analysis.refits.more_data import projected_gain
from reportgen.render.formats.files import render


def runs(trial, count, *arguments):
    return pd.DataFrame([trial(np.random.default_rng(seed), *arguments) for seed in range(count)]).mean()


def test_equals_seldom_get_a_winner():
    assert runs(equal_recipes, 10, 0.25)["winner"] <= 0.2
    assert runs(equal_in_folds, 20, 3)["winner"] <= 0.15


def test_the_leader_of_twenty_equals_is_not_flattered():
    found = runs(twenty, 25, 300, 0)
    assert found["seen"] > 0.025 and abs(found["corrected"]) < 0.012 and found["left out"] <= 0.08


def test_a_requirement_between_recipes_is_judged_on_their_refits(audit):
    recipes = {"line": Ridge(), "tree": ExtraTreeRegressor()}
    report = audit(
        *linear_world(np.random.default_rng(0)), estimator=recipes, metric="rmse", require="rmse < tree"
    )
    (paired,) = report.stability.comparisons
    assert report.verdict == "pass" and report.result.contests() == [paired]
    assert [(one.model, one.could_be_best) for one in report.ranking] == [("line", True), ("tree", False)]
    assert report.leader.from_refits and "“line” is clearly better than “tree”" in repr(report)


@pytest.mark.parametrize(
    ("library", "recipe"),
    [
        ("xgboost", lambda m: m.XGBRegressor(n_estimators=2, subsample=0.5, seed=1)),
        ("lightgbm", lambda m: m.LGBMRegressor(n_estimators=2, subsample=0.5, subsample_freq=1, seed=1)),
        ("catboost", lambda m: m.CatBoostRegressor(2, random_seed=1, verbose=0, allow_writing_files=False)),
    ],
)
def test_seeds_under_other_names_are_varied(audit, numbers, library, recipe):
    given = recipe(pytest.importorskip(library))
    before = repr(given.get_params())
    report = audit(*numbers, estimator=given, vary_model_seed=True, refits=3)
    assert report.decompositions[0].seed_variance > 0 and repr(given.get_params()) == before


def test_a_frozen_model_is_no_recipe_and_frozen_members_are_read_right(audit, classes):
    frozen = pytest.importorskip("sklearn.frozen").FrozenEstimator
    features, labels = classes[0], np.array(["no", "yes"])[classes[1]]
    tree = DecisionTreeClassifier(max_depth=2).fit(features[:100], labels[:100])
    with pytest.raises(InputError, match="is frozen"):
        audit(features, labels, estimator=frozen(tree))
    vote = VotingClassifier([("old", frozen(tree)), ("new", LogisticRegression())], voting="soft")
    audit(features[100:], labels[100:], estimator=vote, refits=2, vary_model_seed=True)
    assert tree.random_state is None and "random_state" not in vars(vote.estimators[0][1])
    vote.fit(features[:100], labels[:100])
    (overlap,) = audit(features[100:], labels[100:], model=vote).error_overlap
    own = [
        tree.predict(features[100:]) != labels[100:],
        vote.estimators_[1].predict(features[100:]) != classes[1][100:],
    ]
    assert overlap.member_error == pytest.approx(np.mean(own))


def smooth(rows=1200):
    features = np.random.default_rng(0).uniform(size=(rows, 3))
    return features, features @ [3, 2, 1]


def test_variance_is_found_above_an_r2_of_095(audit, severities):
    report = audit(*smooth(), estimator=DecisionTreeRegressor(), metric="r2")
    assert report.estimate("r2").value > 0.95 and severities(report)["high-variance"] == "warning"
    assert {remedy.change for remedy in report.remedies} >= {"bagging", "more data"}


def test_advice_on_more_data_is_measured(audit):
    features, truth = smooth()
    (helps,) = audit(features, truth, estimator=KNeighborsRegressor(10)).more_data
    noisy = truth + np.random.default_rng(1).normal(size=len(truth))
    (little,) = audit(features, noisy, estimator=Ridge()).more_data
    assert (helps.outcome, little.outcome) == ("helps", "little")
    assert helps.curve.x == [90, 270, 810] and helps.curve.y == sorted(helps.curve.y, reverse=True)


def test_the_projection_is_exact_for_a_power_law():
    sizes = np.array([100, 300, 900, 3600])
    curve = 1 + 20 * sizes**-0.6
    assert projected_gain(np.tile(curve[:3], (10, 1)), 1 / 9).value == pytest.approx(1 - curve[3] / curve[2])


def test_a_forest_is_never_advised_to_bag(audit):
    report = audit(*smooth(400), estimator=RandomForestRegressor(2))
    assert "high-variance" in {finding.code for finding in report.findings}
    assert "bagging" not in {remedy.change for remedy in report.remedies} and "as a forest does" not in repr(
        report
    )


def test_each_refits_scores_are_in_a_frame(audit, numbers):
    report = audit(*numbers, estimator=Ridge(), metric="mae")
    frame, (refit,) = report.to_frame("refit_scores"), report.refits
    assert len(frame) == 30
    assert (frame["out_of_bag"].mean(), frame["held_out"].mean()) == pytest.approx(
        (refit.oob_mean, refit.holdout_mean)
    )


@pytest.mark.parametrize("is_number", [False, True])
def test_shuffled_predictions_share_no_errors_beyond_the_truth(audit, severities, is_number):
    rng = np.random.default_rng(0)
    risk = rng.beta(0.3, 6, 8000)
    truth, said = (
        (risk + rng.normal(0, 0.1, 8000), risk)
        if is_number
        else (1 * (rng.random(8000) < risk), 1 * (risk > 0.3))
    )
    report = audit(truth=truth, pred={"own": said, **{name: rng.permutation(said) for name in "ab"}})
    (overlap,) = report.error_overlap
    assert "correlated-errors" not in severities(report) and overlap.mean_correlation > 0.5
    assert (
        abs(overlap.excess_correlation) < 0.05
        if is_number
        else overlap.excess_ratio.low < 1 < overlap.excess_ratio.high
    )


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


def cross_validated(repeats=4):
    rng = np.random.default_rng(0)
    truth, case = rng.normal(size=200), np.tile(np.arange(200), repeats)
    fold = np.concatenate([rng.permutation(200) % 5 for _ in range(repeats)])
    table = pd.DataFrame(
        {"case": case, "Fold": fold, "rep": np.arange(repeats).repeat(200), "y": truth[case]}
    )
    luck = rng.normal(0, 0.4, 5 * repeats)[5 * table["rep"] + fold]
    return table.assign(a=0.5 * table["y"] + luck + rng.normal(0, 0.5, len(case)), b=0.2 * table["y"])


def test_folds_give_scores_a_corrected_t_and_a_variance(audit, severities):
    table = cross_validated()
    report = audit(table, "y", pred=["a", "b"], id="case", fold="Fold,rep", metric="mae")
    by_fold = table[["a", "b"]].sub(table["y"], axis=0).abs().groupby([table["rep"], table["Fold"]]).mean()
    assert report.folds.scores[0].values == pytest.approx(by_fold["a"].tolist())
    margin = t.isf(0.025, 19) * (by_fold["a"] - by_fold["b"]).std() * np.sqrt(1 / 20 + 1 / 4)
    (paired,) = report.comparisons
    assert paired.high - paired.value == pytest.approx(margin)
    assert report.decompositions[0].variance == pytest.approx(table.groupby("case")["a"].var().mean())
    assert severities(report)["high-variance"] == "warning" and "undeclared-folds" not in severities(report)
    assert "At least" in render(report.result, ".html").decode()


def test_folds_that_are_not_declared_get_a_finding(audit, severities):
    numbered = cross_validated(1).drop(columns="rep")
    table = numbered.drop(columns="Fold").assign(part=numbered["Fold"].map("Fold{}".format))
    assert severities(audit(table, "y", pred=["a", "b"]))["undeclared-folds"] == "warning"
    assert severities(audit(table, "y", pred="a"))["undeclared-folds"] == "note"


def test_a_column_that_is_only_named_like_folds_gets_a_remark_and_no_finding(audit, severities):
    table = cross_validated(1).drop(columns="rep")
    named, other = (audit(t, "y", pred=["a", "b"]) for t in (table, table.rename(columns={"Fold": "shop"})))
    assert severities(named) == severities(other)
    assert ['--fold "Fold"' in " ".join(one.data.notes) for one in (named, other)] == [True, False]


def test_repeats_without_an_id_are_refused(audit):
    table = (
        cross_validated()
        .drop(columns="case")
        .assign(y=lambda rows: 1 * (rows["y"] > 0), a=lambda rows: 1 * (rows["a"] > 0))
    )
    with pytest.raises(InputError, match="identifies it"):
        audit(table.drop(columns="b"), "y", pred="a", fold="Fold,rep")


def test_repeated_cross_validation_does_not_multiply_the_events():
    rng, case = np.random.default_rng(0), np.tile(np.arange(150), 6)
    repeat, truth = np.arange(900) // 150, 1 * (case < 7)
    score = 1 / (1 + np.exp(5 - 7 * truth - rng.normal(size=150)[case] - rng.normal(0, 0.1, 900)))
    table = pd.DataFrame({"y": truth, "p": score, "id": case, "repeat": repeat, "fold": (case + repeat) % 5})
    result = reportgen.audit(table, "y", score="p", fold="fold,repeat", id="id", resamples=200).result
    (found,) = (finding for finding in result.findings if finding.code == "few-rows")
    assert found.severity == "warning" and "only 7 rows of “1”" in found.message

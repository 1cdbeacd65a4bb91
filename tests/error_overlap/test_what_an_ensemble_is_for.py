"""An ensemble is judged by the loss that the audit's headline stands for, and not by its error rate alone."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.ensemble import AdaBoostClassifier, BaggingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.metrics import brier_score_loss, roc_auc_score

import reportgen

QUICK = {"resamples": 200, "jobs": 1, "quiet": True}


def events(intercept, rows=4000):
    rng = np.random.default_rng(0)
    features = rng.normal(size=(rows, 8))
    truth = (rng.random(rows) < expit(intercept + 0.6 * features[:, :4].sum(axis=1))).astype(int)
    return (features[:2000], truth[:2000]), (features[2000:], truth[2000:])


def concerns(report):
    return [finding.severity for finding in report.findings if finding.code == "correlated-errors"]


@pytest.fixture(scope="module")
def rare():
    train, test = events(-3.8)
    return RandomForestClassifier(12, min_samples_leaf=40, random_state=0).fit(*train), *test


@pytest.mark.parametrize("metric", ["roc_auc", "log_loss", "accuracy"])
def test_a_forest_that_ranks_better_than_its_trees_is_not_told_to_use_one(rare, metric):
    forest, features, truth = rare
    assert not any(tree.predict(features).any() for tree in forest.estimators_)
    report = reportgen.audit(features, truth, model=forest, metric=metric, **QUICK)
    assert concerns(report) == [] and report.error_overlap[0].distinct_members == 12


@pytest.mark.parametrize("is_weighted", [False, True])
def test_the_losses_are_those_of_scikit_learn(rare, is_weighted):
    forest, features, truth = rare
    weight = np.random.default_rng(1).uniform(0.2, 3, len(truth)) if is_weighted else None
    report = reportgen.audit(features, truth, model=forest, weight=weight, **QUICK)
    oracles = {
        "ranking": lambda score: 1 - roc_auc_score(truth, score, sample_weight=weight),
        "brier": lambda score: brier_score_loss(truth, score, sample_weight=weight),
    }
    for combined, (name, loss) in zip(report.error_overlap[0].score_losses, oracles.items(), strict=True):
        alone = np.mean([loss(tree.predict_proba(features)[:, 1]) for tree in forest.estimators_])
        together = loss(forest.predict_proba(features)[:, 1])
        assert combined.loss == name
        assert (combined.member, combined.ensemble) == pytest.approx((alone, together))
        assert combined.gain.value == pytest.approx(alone - together)


def test_page_one_and_the_figure_show_the_ranking(rare):
    forest, features, truth = rare
    report = reportgen.audit(features, truth, model=forest, **QUICK)
    auc = roc_auc_score(truth, forest.predict_proba(features)[:, 1])
    trees = [roc_auc_score(truth, tree.predict_proba(features)[:, 1]) for tree in forest.estimators_]
    assert f"ROC AUC of {auc:.2f}, against {np.mean(trees):.2f}" in " ".join(str(report).split())
    real, independent = report.figure("error_overlap").axes[1].lines
    assert np.array(real.get_ydata())[[0, -1]] == pytest.approx([1 - np.mean(trees), 1 - auc])
    assert independent.get_ydata()[-1] < real.get_ydata()[-1]


def test_near_copies_are_still_warned_about():
    train, test = events(-3)
    copies = BaggingClassifier(LogisticRegression(), 5, max_samples=0.95, bootstrap=False, random_state=0)
    assert concerns(reportgen.audit(*test, model=copies.fit(*train), **QUICK)) == ["warning"]


def test_members_without_probabilities_count_by_their_votes():
    train, (features, truth) = events(0)
    bag = BaggingClassifier(RidgeClassifier(), 5, max_samples=30, random_state=0).fit(*train)
    ranking = reportgen.audit(features, truth, model=bag, **QUICK).error_overlap[0].score_losses[0]
    pairs = zip(bag.estimators_, bag.estimators_features_, strict=True)
    aucs = [roc_auc_score(truth, member.predict(features[:, columns])) for member, columns in pairs]
    assert ranking.member == pytest.approx(1 - np.mean(aucs))


@pytest.mark.parametrize(("language", "first_row"), [("en", "round 1"), ("zh", "轮次 1")])
def test_a_boosters_figure_marks_its_own_error_and_its_offsetting_rounds(language, first_row):
    train, (features, truth) = events(-2)
    booster = AdaBoostClassifier(n_estimators=8, random_state=0).fit(*train)
    report = reportgen.audit(features, truth, model=booster, metric="accuracy", language=language, **QUICK)
    cells, by_size = report.figure("error_overlap").axes
    assert by_size.lines[-1].get_xydata()[0] == pytest.approx([8, 1 - booster.score(features, truth)])
    assert cells.get_yticklabels()[0].get_text() == first_row
    mesh = cells.collections[0]
    assert mesh.get_array().min() < -0.2 and mesh.to_rgba(-0.6) != mesh.to_rgba(0.0)
    if language == "en":
        assert by_size.lines[0].get_label() == "unweighted vote"

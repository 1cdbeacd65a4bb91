"""Warnings on ensembles, and what bagging would save, on real tables: `python -m benchmarks.ensembles`.

It writes the tables of docs/studies/ensembles.md.
"""

from functools import cache

import numpy as np
from sklearn.base import clone
from sklearn.ensemble import AdaBoostClassifier, BaggingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.preprocessing import scale as standardised
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from benchmarks.real_data.populations import SOURCES, rows_of
from benchmarks.study import audit, main

ENSEMBLES = {
    "forest, leaves of 20": RandomForestClassifier(15, min_samples_leaf=20),
    "forest, full trees": RandomForestClassifier(15),
    "AdaBoost": AdaBoostClassifier(n_estimators=12),
    "bagged linear models": BaggingClassifier(LogisticRegression(), 5),
    "linear models on 95% of the rows": BaggingClassifier(
        LogisticRegression(), 5, max_samples=0.95, bootstrap=False
    ),
    "small trees on 99% of the rows": BaggingClassifier(
        DecisionTreeClassifier(max_depth=3), 5, max_samples=0.99, bootstrap=False
    ),
}
USEFUL, USELESS = 0.1, 0.02
"""An ensemble is useful if it takes the first share off its average member's misranked pairs, and consists of
near copies if it takes off less than the second."""
BAGGING_TABLES = ("computer prices", "wages", "hotel rates", "late flights")
ROWS, TRUTH_ROWS = 1000, 4000


@cache
def table(name):
    """Returns a real table's standardised columns and its truth."""
    source = next(source for source in SOURCES if source.name == name)
    features, truth, _ = rows_of(source)
    return standardised(features), truth.astype(float if source.task == "regression" else int)


def _true_gain(ensemble, features, truth):
    """Returns the share of the average member's 1 − AUC that the ensemble takes off, on these rows."""
    columns = getattr(ensemble, "estimators_features_", [slice(None)] * len(ensemble.estimators_))
    alone = [
        1 - roc_auc_score(truth, member.predict_proba(features[:, own])[:, 1])
        for member, own in zip(ensemble.estimators_, columns, strict=True)
    ]
    return 1 - (1 - roc_auc_score(truth, ensemble.predict_proba(features)[:, 1])) / np.mean(alone)


def _audited_ensemble(name, recipe, run):
    """Returns a fitted ensemble's true gain, and the severity of `correlated-errors` in its audit."""
    features, truth = table(name)
    order = np.random.default_rng([2, run]).permutation(len(truth))
    train, scored, others = order[:1500], order[1500:3000], order[3000:13_000]
    ensemble = clone(recipe).set_params(random_state=run).fit(features[train], truth[train])
    result = audit(features[scored], truth[scored], model=ensemble, metric="roc_auc", seed=run)
    found = [finding.severity for finding in result.findings if finding.code == "correlated-errors"]
    return _true_gain(ensemble, features[others], truth[others]), found


def warnings(scale):
    """Yields how often useful ensembles, and those of near copies, are told to use just one member."""
    names = [
        source.name for source in SOURCES if source.task == "binary" and len(table(source.name)[1]) > 6000
    ]
    runs = [
        _audited_ensemble(name, recipe, run)
        for name in names
        for recipe in ENSEMBLES.values()
        for run in range(round(3 * scale))
    ]
    for kind, low, high in (
        ("useful", USEFUL, 1),
        ("between", USELESS, USEFUL),
        ("near copies", -1, USELESS),
    ):
        found = [severities for gain, severities in runs if low <= gain < high]
        yield {
            "ensemble": kind,
            "tables": len(names),
            "audits": len(found),
            "warning": sum("warning" in severities for severities in found),
            "note": sum("note" in severities for severities in found),
        }


def _recipes(is_number):
    """Returns the recipes whose bagging is studied, by name."""
    near, tree, linear = (
        (KNeighborsRegressor, DecisionTreeRegressor, Ridge)
        if is_number
        else (KNeighborsClassifier, DecisionTreeClassifier, LogisticRegression)
    )
    return {"neighbours": near(5), "tree": tree(min_samples_leaf=3, random_state=0), "linear": linear()}


def _true_saving(recipe, train, others, rng):
    """Returns the share of one fit's squared error on other rows that a bag of very many fits takes off."""
    (features, truth), (new_features, new_truth) = train, others

    def predicted(rows):
        fit = clone(recipe).fit(features[rows], truth[rows])
        has_classes = hasattr(fit, "predict_proba")
        return fit.predict_proba(new_features)[:, 1] if has_classes else fit.predict(new_features)

    bag = np.array([predicted(rng.integers(len(truth), size=len(truth))) for _ in range(12)])
    # A larger bag would lose the variance that the mean of these few fits still has.
    bagged = np.mean((bag.mean(axis=0) - new_truth) ** 2) - bag.var(axis=0, ddof=1).mean() / len(bag)
    return 1 - bagged / np.mean((predicted(slice(None)) - new_truth) ** 2)


def _audited_recipe(name, recipe, run):
    """Returns the true saving of bagging, the reported one, and whether bagging is advised."""
    features, truth = table(name)
    rng = np.random.default_rng([3, run])
    order = rng.permutation(len(truth))
    drawn, others = order[:ROWS], order[ROWS : ROWS + TRUTH_ROWS]
    holdout = 0.25 * (run % 2)
    result = audit(features[drawn], truth[drawn], estimator=recipe, holdout=holdout, refits=25, seed=run)
    true = _true_saving(recipe, (features[drawn], truth[drawn]), (features[others], truth[others]), rng)
    saving = result.stability.recipes[0].bagging_over_one_fit
    is_advised = any(remedy.change == "bagging" for remedy in result.remedies)
    return true, 1 - saving.after / saving.before, is_advised


def bagging(scale):
    """Yields for each table and recipe what bagging truly saves, beside what the audits say."""
    audits = round(4 * scale)
    for name in BAGGING_TABLES:
        for recipe_name, recipe in _recipes(table(name)[1].dtype == float).items():
            true, reported, advised = np.mean(
                [_audited_recipe(name, recipe, run) for run in range(audits)], 0
            )
            yield {
                "table": name,
                "recipe": recipe_name,
                "true saving": f"{true:z.0%}",
                "reported": f"{reported:z.0%}",
                "bagging is advised": f"{round(advised * audits)} of {audits}",
            }


if __name__ == "__main__":
    main("ensembles.md", warnings, bagging)

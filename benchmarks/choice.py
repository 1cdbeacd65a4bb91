"""Winners, the set that could be best, and advice on more data: `python -m benchmarks.choice [--scale 1]`.

It writes the tables of docs/studies/choice.md.
"""

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import RepeatedKFold
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor, ExtraTreeRegressor

from benchmarks.real_data.populations import SOURCES, rows_of
from benchmarks.study import audit, main, repeated, share

TABLES = ("diamond prices", "computer prices", "wages", "hotel rates", "card defaults", "late flights")
ROWS, FRESH_SETS = 1000, 16


def linear_world(rng, rows=300, columns=8):
    features = rng.normal(size=(rows, columns))
    return features, features.sum(axis=1) + rng.normal(size=rows)


def equal_recipes(rng, holdout):
    """A tree that looks at one column a split, so that its seed matters much."""
    recipe = ExtraTreeRegressor(max_features=1, max_depth=4)
    result = audit(
        *linear_world(rng),
        estimator={"a": recipe, "b": clone(recipe)},
        holdout=holdout,
        refits=50,
        metric="rmse",
    )
    outcomes = [c.outcome for c in (*result.comparisons, *result.stability.comparisons)]
    return {"winner": any(o != "indistinguishable" for o in outcomes) or not result.ranking[1].could_be_best}


def equal_in_folds(rng, repeats):
    """Two trees on different, equally good columns."""
    features, truth = linear_world(rng, 200)
    parts, tree = [], DecisionTreeRegressor(max_depth=3, random_state=0)
    for fold, (train, test) in enumerate(
        RepeatedKFold(n_splits=5, n_repeats=repeats, random_state=0).split(truth)
    ):
        said = {
            name: tree.fit(own[train], truth[train]).predict(own[test])
            for name, own in (("a", features[:, :4]), ("b", features[:, 4:]))
        }
        parts.append(pd.DataFrame({"case": test, "fold": fold, "y": truth[test], **said}))
    result = audit(
        pd.concat(parts, ignore_index=True), "y", pred=["a", "b"], id="case", fold="fold", metric="rmse"
    )
    return {"winner": result.comparisons[0].outcome != "indistinguishable"}


def winners(scale):
    for name, trial, argument in (
        ("equal recipes, a quarter held out", equal_recipes, 0.25),
        ("equal recipes, none held out", equal_recipes, 0),
        ("equal models, five folds", equal_in_folds, 1),
        ("equal models, five folds ten times", equal_in_folds, 10),
    ):
        yield {"audit": name, "names a winner": f"{share(trial, 200 * scale, argument):.1%}"}


def twenty(rng, rows, lead):
    """All are right in 80% of the rows, but the one that is truly best, which has `lead` more."""
    truth, best, hard = rng.integers(2, size=rows), rng.integers(20), rng.random(rows)
    skill = 0.8 + lead * (np.arange(20) == best)
    draws = np.where(rng.random((20, rows)) < 0.5, hard, rng.random((20, rows)))
    models = {f"m{at}": truth ^ (draws[at] >= skill[at]) for at in range(20)}
    result = audit(truth=truth, pred=models, metric="accuracy")
    own, leader = skill[int(result.leader.model[1:])], result.leader
    return {
        "left out": not next(one for one in result.ranking if one.model == f"m{best}").could_be_best,
        "size": sum(one.could_be_best for one in result.ranking),
        "seen": result.ranking[0].value - own,
        "corrected": leader.value - own,
        "holds": leader.low <= own <= leader.high,
    }


def ranking(scale):
    for rows, lead in ((100, 0), (1000, 0), (1000, 0.02), (1000, 0.08)):
        runs = repeated(twenty, round(200 * scale), rows, lead).mean()
        yield {
            "rows": rows,
            "true lead": lead,
            "best is left out": f"{runs['left out']:.1%}",
            "models in the set": f"{runs['size']:.1f}",
            "leader's score less its truth": f"{runs['seen']:+.4f}",
            "corrected": f"{runs['corrected']:+.4f}",
            "its interval holds": f"{runs['holds']:.1%}",
        }


def recipes(is_number):
    linear, near, tree, forest = (
        (Ridge, KNeighborsRegressor, DecisionTreeRegressor, RandomForestRegressor)
        if is_number
        else (LogisticRegression, KNeighborsClassifier, DecisionTreeClassifier, RandomForestClassifier)
    )
    return {
        "linear": make_pipeline(StandardScaler(), linear()),
        "neighbours": make_pipeline(StandardScaler(), near(10)),
        "tree": tree(min_samples_leaf=3),
        "forest": forest(12, max_features=0.5, min_samples_leaf=2),
    }


def _seeded(recipe, seed):
    return clone(recipe).set_params(**{name: seed for name in recipe.get_params() if name == "random_state"})


def _truth(features, truth, recipe, is_number):
    """From fresh training sets: the share of error that four times the rows save, and that of variance."""
    rng, scored = np.random.default_rng(0), slice(len(truth) // 5)
    errors = {}
    for rows in (4 * ROWS, ROWS):
        sets = [
            scored.stop + rng.choice(len(truth) - scored.stop, rows, replace=False) for _ in range(FRESH_SETS)
        ]
        fits = [_seeded(recipe, seed).fit(features[drawn], truth[drawn]) for seed, drawn in enumerate(sets)]
        said = np.array(
            [
                f.predict(features[scored]) if is_number else f.predict_proba(features[scored])[:, 1]
                for f in fits
            ]
        )
        squared = ((said - truth[scored]) ** 2).mean(axis=1)
        errors[rows] = np.mean(
            np.sqrt(squared) if is_number else [1 - roc_auc_score(truth[scored], one) for one in said]
        )
    return 1 - errors[4 * ROWS] / errors[ROWS], said.var(axis=0, ddof=1).mean() / squared.mean()


def _advised(name, recipe_name, audits):
    source = next(source for source in SOURCES if source.name == name)
    (features, truth, _), is_number = rows_of(source), source.task == "regression"
    truth, recipe, runs = truth.astype(float if is_number else int), recipes(is_number)[recipe_name], []
    gain, variance = _truth(features, truth, recipe, is_number)
    for run in range(audits):
        drawn = np.random.default_rng([1, run]).choice(len(truth), ROWS, replace=False)
        metric = "rmse" if is_number else "roc_auc"
        result = audit(
            features[drawn], truth[drawn], estimator=recipe, holdout=0, refits=75, metric=metric, seed=run
        )
        (more,), parts = (
            result.more_data,
            next(d for d in result.decompositions if d.loss in ("squared", "brier")),
        )
        runs.append((more.outcome, more.gain.value, parts.variance / parts.total))
    outcomes, projected, shares = zip(*runs, strict=True)
    return {
        "table": name,
        "recipe": recipe_name,
        "true gain": f"{gain:.0%}",
        "projected": f"{np.median([value for value in projected if value is not None]):.0%}",
        **{outcome: outcomes.count(outcome) for outcome in ("helps", "little", "unclear")},
        "true variance": f"{variance:.0%}",
        "measured": f"{np.mean(shares):.0%}",
    }


def advice(scale):
    yield from Parallel(-1)(
        delayed(_advised)(name, recipe, round(12 * scale)) for name in TABLES for recipe in recipes(True)
    )


if __name__ == "__main__":
    main("choice.md", winners, ranking, advice)

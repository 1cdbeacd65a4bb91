"""The findings on recipes, measured like a classifier, and the coverage of their intervals.

python -m benchmarks.training_findings [findings | coverage] [--scale 1] [--seed 0]

Prints the tables of docs/studies/refits.md.
"""

import argparse
import zlib
from collections import Counter
from functools import partial

import numpy as np
from joblib import Parallel, delayed
from scipy import special
from sklearn.base import clone, is_classifier
from sklearn.ensemble import BaggingClassifier, GradientBoostingRegressor, RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import reportgen
from examples.disc import points
from reportgen.findings import boosting, error_overlap, leakage, stability

CODES = {rule.code for topic in (stability, leakage, error_overlap, boosting) for rule in topic.RULES}
AUDITS, DATA_SETS = 20, 150


def linear(rng, rows, noise=1.0, clusters=None):
    features = rng.normal(size=(rows, 6))
    errors = rng.normal(size=rows)
    if clusters is not None:
        features += rng.normal(size=(clusters.max() + 1, 6))[clusters]
        errors += rng.normal(size=clusters.max() + 1)[clusters]
    return features, features[:, :4] @ [1, -0.7, 0.5, 0.3] + noise * errors


def logistic(rng, rows, strength=1.0, offset=0.0):
    features, signal = linear(rng, rows, noise=0)
    return features, (rng.random(rows) < special.expit(strength * signal + offset)).astype(int)


def few_values(rng, rows):
    features, truth = logistic(rng, rows)
    return (features > 0).astype(float), truth


def curved(rng, rows):
    features = rng.normal(size=(rows, 4))
    return features, features[:, 0] + features[:, 1] ** 2 + rng.normal(size=rows) / 2


def rare_in_the_middle(rng, rows):
    features = rng.normal(size=(rows, 4))
    return features, (rng.random(rows) < special.expit(-6 * features[:, 0] ** 2)).astype(int) * (
        rng.random(rows) < 0.5
    )


def disc(rng, rows):
    return points(rows, rng)


def copied(rng, rows):
    features, truth = logistic(rng, rows)
    again = np.r_[np.arange(rows), np.arange(rows // 5)]
    return features[again], truth[again]


def leaky(rng, rows):
    features, truth = logistic(rng, rows)
    return np.c_[features, truth + rng.normal(size=rows) / 6], truth


STUMP, TREE = DecisionTreeClassifier(max_depth=1), DecisionTreeClassifier()
FOREST = RandomForestClassifier(15, min_samples_leaf=5)

SOUND = {
    "ridge, 100 rows": (linear, 100, Ridge()),
    "ridge, 2,000 rows": (linear, 2000, Ridge()),
    "logistic regression, 100 rows": (logistic, 100, LogisticRegression()),
    "logistic regression, strong signal, 300 rows": (
        partial(logistic, strength=5),
        300,
        LogisticRegression(),
    ),
    "logistic regression, 5% positives, 2,000 rows": (
        partial(logistic, offset=-3.7),
        2000,
        LogisticRegression(),
    ),
    "naive Bayes on six yes/no columns, 500 rows": (few_values, 500, GaussianNB()),
    "support vectors on the disc, 260 rows": (disc, 260, SVC()),
    "forest with leaves of 5, 400 rows": (logistic, 400, FOREST),
    "slow boosting, 400 rows": (curved, 400, GradientBoostingRegressor(n_estimators=50, max_depth=2)),
}
FAULTY = {
    "stump on the disc, 260 rows": ("high-bias", disc, 260, STUMP),
    "straight line through a curve, 400 rows": ("high-bias", curved, 400, Ridge()),
    "linear model, rare class in the middle, 1,000 rows": (
        "high-bias",
        rare_in_the_middle,
        1000,
        LogisticRegression(),
    ),
    "full tree on the disc, 260 rows": ("high-variance", disc, 260, TREE),
    "full regression tree, 400 rows": ("high-variance", linear, 400, DecisionTreeRegressor()),
    "one neighbour on noise, 400 rows": (
        "overfitting",
        partial(logistic, strength=0),
        400,
        KNeighborsClassifier(1),
    ),
    "full tree on a weak signal, 400 rows": ("overfitting", partial(logistic, strength=0.5), 400, TREE),
    "a fifth of 400 rows copied": ("train-test-overlap", copied, 400, GaussianNB()),
    "a column made from the truth, 400 rows": ("leaking-feature", leaky, 400, GaussianNB()),
    "five stumps on the same rows, 260 rows": (
        "correlated-errors",
        disc,
        260,
        BaggingClassifier(STUMP, 5, bootstrap=False),
    ),
    "fast boosting on noisy data, 600 rows": (
        "late-rounds-hurt",
        partial(linear, noise=2),
        600,
        GradientBoostingRegressor(n_estimators=80, learning_rate=1.0, max_features=2),
    ),
}


def findings_of(world, rows, recipe, seed):
    """The severity of each code that fired. Half the audits have no holdout."""
    rng = np.random.default_rng(seed)
    options = {"holdout": 0.25 * (seed[-1] % 2), "refits": 30, "resamples": 500, "seed": seed[-1]}
    report = reportgen.audit(*world(rng, rows), estimator=recipe, jobs=1, quiet=True, **options)
    return {finding.code: finding.severity for finding in report.findings if finding.code in CODES}


def repeated(work, name, times, seed):
    return Parallel(n_jobs=-1)(delayed(work)([seed, zlib.crc32(name.encode()), run]) for run in range(times))


def print_findings(audits, seed):
    print("| sound recipe | audits with a warning | codes |\n|---|---|---|")
    for name, case in SOUND.items():
        runs = repeated(partial(findings_of, *case), name, audits, seed)
        warned = [[code for code, severity in run.items() if severity != "note"] for run in runs]
        codes = ", ".join(f"`{code}`" for code in Counter(code for run in warned for code in run))
        print(f"| {name} | {sum(map(bool, warned))} of {audits} | {codes} |", flush=True)
    print("\n| planted fault | code | found | as a warning or worse |\n|---|---|---|---|")
    for name, (code, *case) in FAULTY.items():
        found = [
            run[code] for run in repeated(partial(findings_of, *case), name, audits, seed) if code in run
        ]
        print(
            f"| {name} | `{code}` | {len(found)} of {audits} | {len(found) - found.count('note')} |",
            flush=True,
        )


def in_clusters(rng, rows):
    return linear(rng, rows, clusters=np.arange(rows) // 5)


REGRESSORS = {"linear": LinearRegression(), "tree": DecisionTreeRegressor(max_depth=3, random_state=0)}
CLASSIFIERS = {"Bayes": GaussianNB(), "tree": DecisionTreeClassifier(max_depth=3, random_state=0)}


def far_apart(rng, rows):
    truth = np.arange(rows) % 2
    return rng.normal(size=(rows, 2)) + 2.8 * truth[:, None], truth


CELLS = {
    "MAE, 100 rows": (linear, 100, REGRESSORS),
    "MAE, 40 clusters of 5": (in_clusters, 200, REGRESSORS),
    "accuracy near 0.7, 100 rows": (logistic, 100, CLASSIFIERS),
    "accuracy near 0.97, 60 rows": (far_apart, 60, CLASSIFIERS),
}


def expected_scores(world, rows, recipes, seed):
    """The truth: the mean score on fresh rows, over fresh training sets of nine tenths of the size."""
    rng, scores = np.random.default_rng(seed), []
    for _ in range(1000):
        train, (features, truth) = world(rng, rows * 9 // 10), world(rng, 1000)
        outputs = [(clone(recipe).fit(*train).predict(features), recipe) for recipe in recipes.values()]
        scores.append(
            [np.mean(out == truth if is_classifier(r) else np.abs(out - truth)) for out, r in outputs]
        )
    first, second = np.mean(scores, axis=0)
    return first, second, first - second


def intervals_of(world, rows, recipes, seed):
    metric = "accuracy" if is_classifier(recipes["tree"]) else "mae"
    report = reportgen.audit(
        *world(np.random.default_rng(seed), rows),
        estimator=recipes,
        cluster=np.arange(rows) // 5 if world is in_clusters else None,
        metric=metric,
        holdout=0,
        refits=100,
        resamples=500,
        seed=seed[-1],
        jobs=1,
        quiet=True,
    )
    own = [score.expected for score in report.refits if score.metric == metric]
    return [interval.ends for interval in (*own, report.stability.comparisons[0])]


def print_coverage(data_sets, seed):
    print("| case | steady recipe | tree | their difference |\n|---|---|---|---|")
    for name, case in CELLS.items():
        truths, shown = expected_scores(*case, seed), []
        runs = repeated(partial(intervals_of, *case), name, data_sets, seed)
        for truth, intervals in zip(truths, zip(*runs, strict=True), strict=True):
            given = [low <= truth <= high for low, high in filter(None, intervals)]
            shown.append(f"{np.mean(given):.0%} of {len(given)}")
        print(f"| {name} | {' | '.join(shown)} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["findings", "coverage"])
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if arguments.part != "coverage":
        print_findings(round(AUDITS * arguments.scale), arguments.seed)
    if arguments.part != "findings":
        print()
        print_coverage(round(DATA_SETS * arguments.scale), arguments.seed)

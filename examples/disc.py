"""Weak or unsteady? Stumps, trees, bagging and boosting on points inside and outside a disc.

python examples/disc.py
"""

import numpy as np
from sklearn.ensemble import AdaBoostClassifier, BaggingClassifier
from sklearn.tree import DecisionTreeClassifier

import reportgen

RADIUS = 1.1
STUMP, TREE = DecisionTreeClassifier(max_depth=1), DecisionTreeClassifier()
RECIPES = {
    "stump": STUMP,
    "bagged stumps": BaggingClassifier(STUMP, 15),
    "copied stumps": BaggingClassifier(STUMP, 15, bootstrap=False),
    "boosted stumps": AdaBoostClassifier(STUMP, n_estimators=40),
    "tree": TREE,
    "bagged trees": BaggingClassifier(TREE, 15),
}


def points(rows=260, seed=0):
    """Uniform in a square three times the disc's area, so two thirds lie outside."""
    half_side = RADIUS * np.sqrt(3 * np.pi) / 2
    features = np.random.default_rng(seed).uniform(-half_side, half_side, (rows, 2))
    return features, np.hypot(*features.T) > RADIUS


def audit(name, refits=200, seed=0):
    features, is_outside = points(seed=seed)
    return reportgen.audit(
        features,
        is_outside,
        estimator={name: RECIPES[name]},
        metric="accuracy",
        holdout=0,
        refits=refits,
        seed=seed,
    )


if __name__ == "__main__":
    for name in RECIPES:
        report = audit(name)
        error = next(part for part in report.decompositions if part.loss == "zero_one")
        print(f"{name}: error {error.total:.3f} = bias {error.bias:.3f} + variance {error.net_variance:.3f}")
        for overlap in report.error_overlap:
            print(
                f"  {overlap.distinct_members} distinct; joint errors {overlap.joint_error_ratio:.1f} "
                f"times those of independent ones; error of the vote {overlap.vote_error:.2g} "
                f"against {overlap.independent_vote_error:.2g}"
            )
        for finding in report.findings:
            print(f"  {finding.severity}: {finding.code}")
        report.save(f"disc_{name.replace(' ', '_')}.html")

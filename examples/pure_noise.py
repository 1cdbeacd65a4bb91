"""Models that learn coin flips by heart score near chance out of bag, also when rows come in copies.

python examples/pure_noise.py
"""

import numpy as np
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

import reportgen

RECIPES = {"nearest neighbour": KNeighborsClassifier(1), "full tree": DecisionTreeClassifier()}


def audit(copies=1, clustered=False, cases=400, refits=200, seed=0):
    rng = np.random.default_rng(seed)
    case = np.arange(cases).repeat(copies)
    features, flips = rng.normal(size=(cases, 5))[case], rng.integers(2, size=cases)[case]
    return reportgen.audit(
        features,
        flips,
        estimator=RECIPES,
        cluster=case if clustered else None,
        metric="accuracy",
        holdout=0,
        refits=refits,
        seed=seed,
    )


if __name__ == "__main__":
    for title, report in {
        "Single rows": audit(),
        "Each row three times": audit(copies=3),
        "Each row three times, copies kept together": audit(copies=3, clustered=True),
    }.items():
        print(f"{title}: {', '.join(sorted({finding.code for finding in report.findings}))}")
        for score in report.refits:
            if score.metric == "accuracy":
                print(f"  {score.model}: {score.apparent:.2f} in training, {score.oob_mean:.2f} out of bag")

"""Is a forest better than one tree on the diabetes data, and is it steadier?

python examples/tree_against_forest.py
"""

from sklearn.datasets import load_diabetes
from sklearn.ensemble import RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor

import reportgen


def audit(refits=2000, trees=50, seed=0):
    features, progression = load_diabetes(return_X_y=True, as_frame=True)
    recipes = {
        "forest": RandomForestRegressor(trees, max_features=1 / 3, min_samples_leaf=5),
        "tree": DecisionTreeRegressor(max_depth=4),
    }
    return reportgen.audit(
        features, progression, estimator=recipes, metric=["r2", "rmse"], holdout=0, refits=refits, seed=seed
    )


if __name__ == "__main__":
    report = audit()
    for score in report.refits:
        if score.metric == "r2":
            low, high = score.oob_range
            print(f"{score.model}: out-of-bag R² {score.oob_mean:.2f}, from {low:.2f} to {high:.2f}")
    paired = report.stability.comparisons[0]
    print(f"The forest is {paired.outcome}: by {paired.value:.2f} ({paired.low:.2f} to {paired.high:.2f}).")
    print(f"Its scores vary {paired.spread_ratio.value:.2f} times as much as the tree's.")
    report.save("tree_against_forest.html")

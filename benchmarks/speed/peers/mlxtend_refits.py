"""mlxtend's out-of-bag score, .632+ and bias-variance decomposition, 2,000 refits each, in seconds."""

import time

from mlxtend.evaluate import bias_variance_decomp, bootstrap_point632_score
from sklearn.datasets import load_diabetes
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeRegressor

features, truth = load_diabetes(return_X_y=True)
tree = DecisionTreeRegressor(max_depth=4, random_state=0)
train, test, train_truth, test_truth = train_test_split(features, truth, random_state=0)
start = time.perf_counter()
for method in ("oob", ".632+"):
    bootstrap_point632_score(tree, features, truth, n_splits=2000, method=method, random_seed=0)
bias_variance_decomp(tree, train, train_truth, test, test_truth, loss="mse", num_rounds=2000, random_seed=0)
print(time.perf_counter() - start)

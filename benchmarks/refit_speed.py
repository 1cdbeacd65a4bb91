"""What refits and error overlap cost, beside the bare work that they cannot avoid.

python -m benchmarks.refit_speed [overhead | cores | memory | members | columns]
"""

import argparse
import time
import tracemalloc

import numpy as np
from sklearn.base import clone
from sklearn.datasets import load_diabetes, make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import reportgen


def seconds(work, repeats=1):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def bare_refits(recipe, features, truth, refits):
    rng = np.random.default_rng(0)
    for _ in range(refits):
        bag = rng.integers(len(truth), size=len(truth))
        clone(recipe).fit(features[bag], truth[bag]).predict(
            features[np.bincount(bag, minlength=len(truth)) == 0]
        )


def overhead():
    """Print an audit's time against that of its bare refits. The audit also makes 86 further fits."""
    data, tree = load_diabetes(return_X_y=True), DecisionTreeRegressor(max_depth=4)
    bare = seconds(lambda: bare_refits(tree, *data, 2000), 3)
    for jobs in (1, None):
        whole = seconds(
            lambda j=jobs: reportgen.audit(*data, estimator=tree, holdout=0, refits=2000, jobs=j), 3
        )
        print(f"2,000 refits, jobs={jobs}: {whole:.2f} s, {whole / bare:.2f} times the bare {bare:.2f} s")


def cores():
    """Print how much faster refits of about 50 ms are on every core than on one."""
    tree = DecisionTreeClassifier()
    for rows in (2000, 3000, 4000, 6000, 8000, 12_000, 16_000):
        data = make_classification(rows, random_state=0)
        if (fit := seconds(lambda d=data: bare_refits(tree, *d, 5)) / 5) >= 0.05:
            break
    one, every = (
        seconds(lambda j=j: reportgen.audit(*data, estimator=tree, holdout=0, jobs=j)) for j in (1, None)
    )
    print(
        f"Refits of {fit:.3f} s: {one:.1f} s on one core, {every:.1f} s by default: {one / every:.2f} times"
    )


def memory():
    data = make_classification(100_000, n_informative=8, n_classes=10, random_state=0)
    tracemalloc.start()
    took = seconds(lambda: reportgen.audit(*data, estimator=GaussianNB(), jobs=1))
    peak = tracemalloc.get_traced_memory()[1] / 2**20
    tracemalloc.stop()
    print(f"200 refits, 100,000 rows, 10 classes: {peak:.0f} MiB at most, in {took:.0f} s while traced")


def members():
    features, truth = make_classification(102_000, random_state=0)
    forest = RandomForestClassifier(500, random_state=0).fit(features[:2000], truth[:2000])
    for rows in (200, 10_000, 100_000):
        scored = features[-rows:], truth[-rows:]
        bare = seconds(lambda s=scored: forest.predict_proba(s[0]))
        whole = seconds(lambda s=scored: reportgen.audit(*s, model=forest))
        print(f"A forest of 500 on {rows:,} rows: {whole:.2f} s; predicting once takes {bare:.2f} s")


def columns():
    rng = np.random.default_rng(0)
    for rows in (100_000, 1_000_000):
        truth = rng.integers(2, size=rows)
        labels = {f"model {index}": truth ^ (rng.random(rows) < 0.2) for index in range(90)}
        took = seconds(lambda t=truth, p=labels: reportgen.audit(truth=t, pred=p))
        print(f"90 columns of {rows:,} predictions: {took:.1f} s")


if __name__ == "__main__":
    cases = {case.__name__: case for case in (overhead, cores, memory, members, columns)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", nargs="?", choices=cases)
    chosen = parser.parse_args().case
    reportgen.audit(
        *load_diabetes(return_X_y=True), estimator=DecisionTreeRegressor(), refits=2
    )  # the imports
    for name, case in cases.items():
        if chosen in (None, name):
            case()

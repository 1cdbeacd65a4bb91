"""The slice search and the fairness table, from a frame in memory: groups.py search|fairness TOOL."""

import sys
import time

import numpy as np
import pandas as pd

work, tool = sys.argv[1:]
rng = np.random.default_rng(0)
rows = 100_000 if work == "search" else 10_000
columns = pd.DataFrame(rng.integers(5, size=(rows, 20)), columns=[f"c{i}" for i in range(20)])
truth = rng.integers(2, size=rows)
wrong = rng.random(rows) < np.where((columns["c3"] == 1) & (columns["c7"] == 4), 0.3, 0.1)
pred, group = truth ^ wrong, columns["c3"].map(dict(enumerate("abcde")))

if tool == "reportgen":
    from reportgen import audit

    audit(truth=truth[:200], pred=pred[:200], quiet=True)  # loads what the first call imports
    start = time.perf_counter()
    if work == "search":
        first = audit(columns, truth, pred=pred, search="all", quiet=True).found_slices[0]
        answer = [(condition.column, condition.value) for condition in first.conditions]
    else:
        options = {"protected": {"g": "a"}, "favourable": "flagged", "metric": "accuracy", "quiet": True}
        found = audit(group.to_frame("g"), truth, pred=pred, **options).fairness
        answer = [round(one.rate.value, 6) for one in found if one.group == "b"]
elif tool == "sliceline":
    from sliceline import Slicefinder

    start = time.perf_counter()
    first = (
        Slicefinder(alpha=0.95, k=3, max_l=2, min_sup=20, verbose=False)
        .fit(columns, wrong * 1.0)
        .top_slices_[0]
    )
    answer = [(name, str(value)) for name, value in zip(columns, first, strict=True) if value is not None]
else:
    from fairlearn.metrics import MetricFrame, false_positive_rate, selection_rate, true_positive_rate
    from sklearn.metrics import precision_score

    metrics = dict(enumerate([selection_rate, true_positive_rate, false_positive_rate, precision_score]))
    start = time.perf_counter()
    table = MetricFrame(
        metrics={str(place): metric for place, metric in metrics.items()},
        y_true=truth,
        y_pred=pred,
        sensitive_features=group,
        n_boot=200,
        ci_quantiles=[0.025, 0.975],
    )
    answer = table.by_group.loc["b"].round(6).tolist()
print(f"{time.perf_counter() - start:.3f}", answer)

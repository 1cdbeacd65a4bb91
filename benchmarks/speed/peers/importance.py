"""A fitted forest's report with permutation importance, to HTML: importance.py TOOL HTML.

It prints the seconds that the report takes once the forest is fitted, with the tool's own imports.
"""

import sys
import time
from pathlib import Path

import pandas as pd
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier

tool, page = sys.argv[1:]
values, truth = make_classification(25_000, 30, n_informative=8, n_redundant=0, random_state=0)
inputs = pd.DataFrame(values).add_prefix("x")
forest = RandomForestClassifier(random_state=0).fit(inputs[20_000:], truth[20_000:])
inputs, truth = inputs[:20_000], truth[:20_000]

start = time.perf_counter()
if tool == "reportgen":
    import reportgen

    report = reportgen.audit(inputs, truth, model=forest, quiet=True)
    report.save(page)
    assert len(report.importance) == 30
else:
    from skore import EstimatorReport

    report = EstimatorReport(forest, X_test=inputs, y_test=truth, pos_label=1)
    table = report.inspection.permutation_importance(seed=0).frame()
    Path(page).write_text(report._repr_html_() + table.to_html(), encoding="utf-8")
print(f"{time.perf_counter() - start:.2f}")

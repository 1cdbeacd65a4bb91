"""Importance beside scikit-learn's, and its cost on large tables: `python -m benchmarks.speed.importance`.

Times are the processor's, on one thread. Ours is that of the whole topic, with its intervals and curves.
"""

import time

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from benchmarks.speed.timing import print_header, print_row
from reportgen.analysis import importance
from reportgen.pipeline import read
from reportgen.settings import Settings

TRAINING_ROWS = 2000


def seconds(work, *arguments):
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def fitted_with_rows(model, rows, columns):
    values, truth = make_classification(
        TRAINING_ROWS + rows, columns, n_informative=8, n_redundant=0, random_state=0
    )
    inputs, scored = pd.DataFrame(values).add_prefix("x"), np.arange(TRAINING_ROWS, TRAINING_ROWS + rows)
    return model.fit(inputs[:TRAINING_ROWS], truth[:TRAINING_ROWS]), inputs.iloc[scored], truth[scored]


def ours(model, inputs, truth):
    context, _heading = read(Settings(data=inputs, truth=truth, model=model, quiet=True, jobs=1), [], None)
    return seconds(importance.measure, context)


if __name__ == "__main__":
    with threadpool_limits(1):
        print_header("model", "reportgen", "scikit-learn", "share of its time")
        for model in (RandomForestClassifier(), HistGradientBoostingClassifier(), LogisticRegression()):
            case = fitted_with_rows(model, 20_000, 30)
            own, theirs = ours(*case), seconds(permutation_importance, *case)
            print_row(type(model).__name__, f"{own:.2f} s", f"{theirs:.2f} s", f"{own / theirs:.2f}")
        print_header("rows", "inputs", "seconds")
        for rows, columns in ((200, 10), (500_000, 30), (5000, 2000)):
            case = fitted_with_rows(LogisticRegression(), rows, columns)
            print_row(f"{rows:,}", f"{columns:,}", f"{ours(*case):.2f}")

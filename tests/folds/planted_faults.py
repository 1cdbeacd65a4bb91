"""An audit with the fault that each rule on folds looks for."""

import numpy as np
import pandas as pd

import reportgen


def two_models_and_an_unused_column_of_folds():
    truth, a, b = np.random.default_rng(0).normal(size=(3, 200))
    folds = [f"Fold{row % 5}" for row in range(200)]
    table = pd.DataFrame({"y": truth, "a": truth + a / 2, "b": truth + b, "part": folds})
    return reportgen.audit(table, "y", pred=["a", "b"], resamples=400)


FAULTS = {"undeclared-folds": two_models_and_an_unused_column_of_folds}

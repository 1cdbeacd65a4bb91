"""skore's report: CSV HTML. It takes a model, so it gets one that hands back the score column."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from skore import EstimatorReport


class ScoreColumn(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.classes_ = np.array([0, 1])
        return self

    def predict_proba(self, X):
        return np.c_[1 - X["score"], X["score"]]

    def predict(self, X):
        return (X["score"].to_numpy() >= 0.5).astype(int)


table = pd.read_csv(sys.argv[1])
report = EstimatorReport(
    ScoreColumn().fit(None, None), X_test=table[["score"]], y_test=table["truth"], pos_label=1
)
Path(sys.argv[2]).write_text(report._repr_html_(), encoding="utf-8")

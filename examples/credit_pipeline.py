"""A pipeline on mixed types with gaps. Are the columns on income and assets worth collecting?

python examples/credit_pipeline.py credit_data.csv

The file is `credit_data` from the R package modeldata.
"""

import sys

from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import reportgen


def recipe():
    numbers = make_pipeline(SimpleImputer(strategy="median", add_indicator=True), StandardScaler())
    columns = make_column_transformer(
        (numbers, make_column_selector(dtype_include="number")),
        (OneHotEncoder(handle_unknown="ignore"), make_column_selector(dtype_exclude="number")),
    )
    return make_pipeline(columns, LogisticRegression())


def audit(path, refits=200, seed=0):
    return reportgen.audit(
        path,
        "Status",
        positive="bad",
        estimator={"all columns": recipe(), "without means": recipe()},
        exclude={"without means": ["Income", "Assets"]},
        refits=refits,
        seed=seed,
    )


if __name__ == "__main__":
    report = audit(sys.argv[1])
    paired = report.stability.comparisons[0]
    print(f"With them: {paired.outcome}, AUC {paired.value:+.3f} ({paired.low:+.3f} to {paired.high:+.3f}).")
    report.save("credit_pipeline.html")

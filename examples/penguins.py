"""The apparent, leave-one-out bootstrap and .632+ errors of LDA for the sex of the Palmer penguins.

python examples/penguins.py penguins.csv
"""

import sys

import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import reportgen

MEASUREMENTS = ["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"]


def audit(path, refits=1000, seed=0):
    return reportgen.audit(
        pd.read_csv(path).dropna(subset=[*MEASUREMENTS, "sex"]),
        "sex",
        positive="male",
        estimator={"lda": LinearDiscriminantAnalysis()},
        features=MEASUREMENTS,
        metric="accuracy",
        holdout=0,
        refits=refits,
        seed=seed,
    )


if __name__ == "__main__":
    report = audit(sys.argv[1])
    accuracy = report.refits[0]
    for name in ("apparent", "leave_one_out", "point632_plus"):
        print(f"{name} error: {1 - getattr(accuracy, name):.4f}")
    report.save("penguins.html")

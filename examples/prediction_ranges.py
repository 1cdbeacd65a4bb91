"""Quantile boosting on the diabetes data. Its ranges fit the training rows, and are too narrow for new ones.

python examples/prediction_ranges.py report.pdf
"""

import sys

from sklearn.datasets import load_diabetes
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.model_selection import cross_val_predict

import reportgen

features, progress = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
quantiles = {
    level: cross_val_predict(
        GradientBoostingRegressor(loss="quantile", alpha=level, random_state=0), features, progress
    )
    for level in (0.1, 0.5, 0.9)
}
report = reportgen.audit(
    features.assign(progress=progress),
    "progress",
    quantile=quantiles,
    by="sex",
    require="coverage >= 0.75",
    title="Ranges for the progress of diabetes",
)
print(report)
report.save(*sys.argv[1:] or ["prediction_ranges.html"])

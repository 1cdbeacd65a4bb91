"""A recipe on a handful of rows gives a report, or a stop that names the cause."""

from pathlib import Path

import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from reportgen import InputError, audit

EIGHT_ROWS = pd.read_csv(Path(__file__).parents[1] / "cases" / "tables" / "eight_rows.csv")
TRUTHS = {"regression": EIGHT_ROWS.y, "binary": [0, 1] * 4, "multiclass": [0, 1, 2, 0, 1, 2, 0, 1]}


def audited(task, holdout):
    recipe = DecisionTreeRegressor() if task == "regression" else DecisionTreeClassifier()
    options = {"features": "x,x2", "holdout": holdout, "refits": 6, "resamples": 200, "jobs": 1}
    return audit(EIGHT_ROWS.assign(y=TRUTHS[task]), "y", task=task, estimator=recipe, **options)


@pytest.mark.parametrize("holdout", [0, 0.5])
@pytest.mark.parametrize("task", TRUTHS)
def test_eight_rows_give_a_report(task, holdout, tmp_path):
    audited(task, holdout).save(tmp_path / "report.html")
    assert "DecisionTree" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("task", TRUTHS)
def test_too_few_rows_to_train_on_stop_the_audit(task):
    with pytest.raises(InputError, match="smaller holdout"):
        audited(task, 0.8)

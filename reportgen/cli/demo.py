"""The demo: a forest against a single tree, on the Wisconsin breast cancer data in scikit-learn."""

from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from reportgen.wording import _


def demo_options(folder: Path) -> dict[str, Any]:
    """Writes the table into `folder`, so that the demo takes the same path as a user's file."""
    bundled = load_breast_cancer(as_frame=True)
    table = bundled.data.assign(
        diagnosis=bundled.target_names[bundled.target],
        size=pd.cut(bundled.data["mean radius"], [0, 15, 100], labels=["small", "large"]).astype(str),
    )
    table.to_csv(folder / "breast_cancer.csv", index=False)
    return {
        "data": folder / "breast_cancer.csv",
        "truth": "diagnosis",
        "positive": "malignant",
        "exclude": ["size"],
        "estimator": {
            "forest": RandomForestClassifier(n_estimators=40, min_samples_leaf=5),
            "tree": DecisionTreeClassifier(),
        },
        "by": ["size"],
        "metric": ["recall", "precision", "accuracy", "roc_auc", "specificity", "brier"],
        "holdout": 0.5,
        "refits": 50,
        "require": ["recall >= 0.75", "accuracy >= 0.85"],
        "cases": _("tumours"),
        "events": _("cancers"),
        "title": _("Telling malignant from benign breast tumours"),
        "model_name": _("Random forest of 40 trees"),
        "intended_use": _("A demonstration of reportgen; not for clinical use."),
        "data_source": _("Wisconsin diagnostic breast cancer data (Wolberg, Street and Mangasarian, 1995)."),
        "known_limits": [_("All samples come from one hospital.")],
        "sign_off": [_("Model owner"), _("Independent reviewer")],
    }

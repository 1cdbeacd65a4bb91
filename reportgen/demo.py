"""The demo: a forest against a single tree, on the Wisconsin breast cancer data in scikit-learn."""

from typing import Any

import pandas as pd
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier


def demo_options() -> dict[str, Any]:
    bundled = load_breast_cancer(as_frame=True)
    table = bundled.data.assign(
        diagnosis=bundled.target_names[bundled.target],
        texture=pd.qcut(bundled.data["mean texture"], 2, labels=["even", "uneven"]).astype(str),
    )
    return {
        "data": table,
        "truth": "diagnosis",
        "positive": "malignant",
        "features": list(bundled.data.columns),
        "estimator": {
            "forest": RandomForestClassifier(n_estimators=25, min_samples_leaf=3),
            "tree": DecisionTreeClassifier(),
        },
        "by": ["texture"],
        "holdout": 0.5,
        "refits": 60,
        "require": ["roc_auc >= 0.9", "roc_auc >= tree - 0.01"],
        "title": "Telling malignant from benign breast tumours",
        "model_name": "Random forest of 25 trees",
        "intended_use": "A demonstration of reportgen; not for clinical use.",
        "data_source": "Wisconsin diagnostic breast cancer data (Wolberg, Street and Mangasarian, 1995).",
        "known_limits": ["All samples come from one hospital."],
        "sign_off": ["Model owner", "Independent reviewer"],
    }

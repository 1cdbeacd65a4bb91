"""A pytest test that stops a model from shipping unless the evidence supports it."""

from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import reportgen


def test_the_candidate_may_replace_the_current_model(tmp_path):
    X, y = load_breast_cancer(return_X_y=True, as_frame=True)
    X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.5, stratify=y, random_state=0)
    candidate = make_pipeline(StandardScaler(), LogisticRegression()).fit(X_train, y_train)
    current = DecisionTreeClassifier(max_depth=2, random_state=0).fit(X_train, y_train)

    report = reportgen.audit(
        X_test,
        y_test,
        model={"candidate": candidate, "current": current},
        require=["accuracy >= 0.9", "accuracy >= current - 0.02", "no critical findings"],
        out=tmp_path / "audit.html",
    )

    # Not `!= "fail"`: too few rows to tell is no reason to ship.
    assert report.verdict == "pass", report

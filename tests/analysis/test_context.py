"""Every topic is measured from one context, which computes what they share only once."""

import subprocess
import sys

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

import reportgen
from reportgen.analysis.shared import context


def loans(rows=1200):
    """Returns loans from 14 branches, whose outcomes go together within a branch."""
    rng = np.random.default_rng(1)
    signal, noise = rng.normal(size=(2, rows))
    branch = rng.integers(14, size=rows)
    return pd.DataFrame(
        {
            "default": 1 * (signal + noise + rng.normal(size=14)[branch] > 0),
            "signal": signal,
            "new": 1 / (1 + np.exp(-signal)),
            "old": rng.random(rows),
            "branch": [f"b{code}" for code in branch],
            "region": rng.choice(["north", "south"], rows),
        }
    )


def test_the_topics_share_one_bootstrap_and_their_estimates_keep_their_order(monkeypatch):
    made, bootstrap_for = [], context.bootstrap_for
    monkeypatch.setattr(context, "bootstrap_for", lambda *given: made.append(given) or bootstrap_for(*given))
    result = reportgen.audit(
        loans(), truth="default", score=["old", "new"], review="new", by="region", resamples=100, quiet=True
    ).result
    assert len(made) == 1
    kinds = ["slice" if estimate.slice else estimate.model for estimate in result.estimates]
    assert kinds == sorted(kinds, key=["new", "old", "slice"].index) and len(set(kinds)) == 3


def test_the_judgement_for_new_groups_fits_nothing(monkeypatch):
    fits, fit = [], LogisticRegression.fit
    monkeypatch.setattr(LogisticRegression, "fit", lambda *given: fits.append(1) or fit(*given))
    fits_before, for_new_groups = [], context.Context.for_new_groups
    monkeypatch.setattr(
        context.Context,
        "for_new_groups",
        lambda *given: fits_before.append(len(fits)) or for_new_groups(*given),
    )
    reportgen.audit(
        loans()[["default", "signal", "branch"]],
        truth="default",
        estimator={"free": LogisticRegression(), "shrunk": LogisticRegression(C=0.01)},
        features=["signal"],
        require=["roc_auc >= 0.55"],
        refits=4,
        resamples=100,
        jobs=1,
        quiet=True,
    )
    assert fits and fits_before == [len(fits)]


def test_loading_every_topic_imports_no_slow_library():
    program = (
        "import sys; from reportgen.result.topics import topics_in; topics_in('reportgen.analysis'); "
        "print(sorted({'sklearn', 'joblib', 'scipy.stats'} & sys.modules.keys()))"
    )
    printed = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert printed.stdout.strip() == "[]"

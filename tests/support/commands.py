"""The repository's folders, a table of predictions, and the installed command."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

ROOT = Path(__file__).parents[2]
FIXTURES = ROOT / "tests" / "fixtures"
COMMAND = Path(sys.executable).with_name("reportgen")
AUDIT = ("audit", "data.csv", "--truth", "outcome", "--score", "risk", "--resamples", "200")


def predictions(seed=0, rows=400):
    """A calibrated score with a ROC AUC of 5/6, and a weaker one."""
    rng = np.random.default_rng(seed)
    risk = rng.random(rows)
    return pd.DataFrame(
        {
            "outcome": (rng.random(rows) < risk).astype(int),
            "risk": risk,
            "old": (risk + 2 * rng.random(rows)) / 3,
            "region": rng.choice(["north", "south"], rows),
        }
    )


def installed(*arguments, env=None, **options):
    """The command as a user runs it."""
    environment = os.environ | (env or {})
    return subprocess.run([COMMAND, *arguments], capture_output=True, text=True, env=environment, **options)

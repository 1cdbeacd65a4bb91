"""Patients with exact five-year risks, and follow-up of uneven length."""

import numpy as np
import pandas as pd
from scipy.special import expit, logit

import reportgen


def patients(rows=800, seed=0, longest=9.0, competing=0.0):
    """A status of 1 is the event, 2 a competing one, and 0 the end of follow-up."""
    rng = np.random.default_rng(seed)
    hazard = -np.log1p(-expit(logit(0.4) + rng.normal(0, 0.9, rows))) / 5
    total = hazard + competing
    first, leaves = rng.exponential(1 / total), rng.uniform(0.5, longest, rows)
    kind = np.where(rng.random(rows) < hazard / total, 1, 2)
    return pd.DataFrame(
        {
            "status": kind * (first <= leaves),
            "years": np.minimum(first, leaves),
            "risk": hazard / total * -np.expm1(-5 * total),
            "site": rng.choice(["north", "south"], rows),
        }
    )


def audit(table, **options):
    defaults = {"score": "risk", "follow_up": "years", "horizon": 5, "resamples": 400}
    return reportgen.audit(table, "status", **defaults | options)

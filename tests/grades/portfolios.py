"""Loans whose true risks are known, on a scale of seven grades."""

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

GRADES = np.array(list("ABCDEFG"))
EDGES = np.array([0.01, 0.02, 0.04, 0.08, 0.15, 0.3])


def loans(rng, rows, *, times_the_risk=None, correlation=0.0):
    """`pd` is exact, but for the grades in `times_the_risk`. A borrower has five loans, of like risk."""
    borrower = np.arange(rows) // 5
    latent = rng.normal(size=rows)[borrower] + 0.2 * rng.normal(size=rows)
    stated = ndtr(-1.6 + 0.6 * latent)
    place = np.searchsorted(EDGES, stated)
    table = pd.DataFrame({"pd": stated, "grade": GRADES[place], "borrower": borrower})
    table["risk"] = (stated * table.grade.map(times_the_risk or {}).fillna(1)).clip(0, 1)
    luck = correlation**0.5 * rng.normal(size=rows)[borrower] + (1 - correlation) ** 0.5 * rng.normal(
        size=rows
    )
    return table.assign(
        bad=1 * (luck < ndtri(table.risk)),
        overridden=GRADES[(place + rng.choice([-1, 0, 1], rows, p=[0.08, 0.84, 0.08])).clip(0, 6)],
        branch=rng.choice(["north", "south"], rows),
        weight=rng.choice([1.0, 2.0, 5.0], rows),
    )

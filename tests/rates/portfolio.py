"""A book of motor policies whose true claim rates are known, and the same book in other arrangements."""

import numpy as np
import pandas as pd

import reportgen

FACTORS = ["age", "car", "region"]


def policies(rows, seed=0, level=0.3):
    """Returns a row for each policy. `rate` is its true rate, and `old` ignores the driver's age."""
    rng = np.random.default_rng(seed)
    book = pd.DataFrame(
        {
            "age": rng.integers(0, 6, rows),
            "car": rng.integers(0, 3, rows),
            "region": rng.choice(list("abcd"), rows),
            "years": rng.uniform(0.05, 1, rows).round(3),
        }
    )
    old = level * np.exp(0.25 * (book.car - 1))
    rate = old * np.exp(-0.3 * (book.age - 2.5) + 0.2 * (book.region == "a") - 0.18)
    proneness = rng.gamma(1, 1, rows)  # which no model sees, and which makes the counts overdispersed
    return book.assign(rate=rate, old=old, claims=rng.poisson(rate * book.years * proneness))


def audit(table, **options):
    defaults = {"pred": "rate", "exposure": "years", "resamples": 500, "quiet": True}
    return reportgen.audit(table, "claims", **defaults | options)


def alarms(report):
    return {finding.code: finding for finding in report.findings if finding.severity != "note"}


def in_periods(book):
    """Returns each policy as two rows, with its claims dealt out between them."""
    early = np.random.default_rng(0).binomial(book.claims, 0.3)
    parts = (early, 0.3), (book.claims - early, 0.7)
    periods = [book.assign(claims=claims, years=share * book.years) for claims, share in parts]
    return pd.concat(periods, ignore_index=True)


def in_cells(book):
    """Returns a row for each combination of the rating factors."""
    return book.groupby([*FACTORS, "rate", "old"], as_index=False)[["years", "claims"]].sum()

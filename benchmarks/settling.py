"""Do the rows that an undecided check asks for settle it? `python -m benchmarks.settling [--scale 1]`.

It writes the tables of docs/studies/settling.md.
"""

import numpy as np
import pandas as pd
from scipy.special import expit, ndtri, softmax

from benchmarks.study import audit, main, repeated


def risks(rng, rows, mean=-1.0, spread=1.2):
    """Return a table with exact probabilities, and columns that have nothing to do with the errors."""
    risk = expit(rng.normal(mean, spread, rows))
    columns = {"site": rng.choice(list("abcd"), rows), "sex": rng.choice(["f", "m"], rows)}
    return pd.DataFrame({"y": rng.random(rows) < risk, "p": risk, "day": np.arange(rows), **columns})


def of_risks(rng, rows, **options):
    return audit(risks(rng, rows), "y", score="p", metric="roc_auc", resamples=200, **options)


def of_rare_events(rng, rows):
    return audit(risks(rng, rows, -3, 1), "y", score="p", metric="roc_auc", resamples=200)


def of_weighted_rows(rng, rows):
    return of_risks(rng, rows, weight=rng.lognormal(0, 0.6, rows))


def of_repeated_cases(rng, rows):
    table = risks(rng, rows // 3).rename_axis("case").reset_index()
    return audit(pd.concat([table] * 3), "y", score="p", metric="roc_auc", cluster="case", resamples=200)


def of_three_classes(rng, rows):
    score = softmax(rng.normal(0, 1.5, (rows, 3)), axis=1)
    truth = (rng.random((rows, 1)) > score.cumsum(axis=1)).sum(axis=1)
    return audit(truth=truth, score=score, classes=[0, 1, 2], metric="accuracy", resamples=200)


def of_sites(rng, rows):
    return of_risks(rng, rows, by="site")


def of_sexes(rng, rows):
    return of_risks(rng, rows, protected="sex", favourable="unflagged")


def of_days(rng, rows):
    return of_risks(rng, rows, time="day")


def of_a_weak_score(rng, rows):
    return audit(risks(rng, rows, 0, 0.3), "y", score="p", metric="roc_auc", resamples=200)


def of_numbers(rng, rows):
    pred = rng.normal(0, 2, rows)
    return audit(truth=pred + rng.normal(size=rows), pred=pred, metric="mae", resamples=200)


def of_ranges(rng, rows):
    centre = rng.normal(0, 2, rows)
    table = pd.DataFrame({"y": centre + rng.normal(size=rows)})
    table = table.assign(low=centre + ndtri(0.05), high=centre + ndtri(0.95))
    return audit(table, "y", quantile={0.05: "low", 0.95: "high"}, resamples=200)


CASES = (
    ("miscalibrated", "risks", of_risks, 300),
    ("miscalibrated", "risks", of_risks, 1000),
    ("miscalibrated", "rare events", of_rare_events, 1000),
    ("miscalibrated", "weighted rows", of_weighted_rows, 1000),
    ("miscalibrated", "each case three times", of_repeated_cases, 1500),
    ("miscalibrated", "three classes", of_three_classes, 1000),
    ("weak-slice", "four sites", of_sites, 1000),
    ("slice-miscalibrated", "four sites", of_sites, 500),
    ("group-disparity", "two groups", of_sexes, 1000),
    ("performance-shift", "risks", of_days, 1000),
    ("inverted-score", "an AUC of 0.58", of_a_weak_score, 100),
    ("systematic-error", "normal errors", of_numbers, 40),
    ("undercovering-range", "90% ranges", of_ranges, 100),
)
MOST_ROWS = 200_000


def check_of(result, code):
    return next(check for check in result.checks if check.code == code)


class Trial:
    """One audit, and where its check is undecided a fresh one with the rows that it asks for."""

    def __init__(self, code, make):
        self.code, self.make, self.__name__ = code, make, f"{code} {make.__name__}"

    def __call__(self, rng, rows):
        first = check_of(self.make(rng, rows), self.code)
        asked = first.rows_to_settle
        then = check_of(self.make(rng, min(asked, MOST_ROWS)), self.code).status if asked else None
        return {
            "undecided": first.status == "undecided",
            "asked": asked,
            "passes": then and then == "passed",
            "fires": then and then == "fired",
        }


def settling(scale):
    for code, data, make, rows in CASES:
        runs = repeated(Trial(code, make), round(60 * scale), rows)
        yield {
            "check": code,
            "data": data,
            "rows": f"{rows:,}",
            "undecided": f"{runs['undecided'].mean():.0%}",
            "with a number": f"{runs['asked'].count() / runs['undecided'].sum():.0%}",
            "rows asked for": f"{runs['asked'].median():,.0f}",
            "then passes": f"{runs['passes'].mean():.0%}",
            "then fires": f"{runs['fires'].mean():.0%}",
        }


if __name__ == "__main__":
    main("settling.md", settling)

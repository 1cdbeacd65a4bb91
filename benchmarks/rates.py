"""Coverage, false warnings and power for predicted rates. It writes docs/studies/rates.md.

python -m benchmarks.rates
"""

from functools import cache

import numpy as np
import pandas as pd
from sklearn.metrics import auc, mean_poisson_deviance

from benchmarks.study import alarms, audit, main, repeated
from reportgen.analysis.shared.scoring import ScoredModel, bootstrap_for
from reportgen.inputs.dataset import Rows
from reportgen.metrics.predictions import Predictions
from reportgen.stats.resampling.plan import Plan
from reportgen.tasks import RATES

# Each world has a typical rate, and a proneness of mean 1 that no model sees.
WORLDS = {
    "Poisson, rate 0.2": (0.2, lambda rng, n: 1.0),
    "gamma, rate 0.2": (0.2, lambda rng, n: rng.gamma(1, 1, n)),
    "gamma, rate 3": (3.0, lambda rng, n: rng.gamma(0.5, 2, n)),
    "lognormal, rate 1": (1.0, lambda rng, n: rng.lognormal(-0.5, 1, n)),
    "amounts, rate 0.5": (0.5, lambda rng, n: 1.0),
}
FAULTS = {
    "30% too high": lambda book: book.rate * 1.3,
    "twice too spread": lambda book: book.rate**2 * (book.rate @ book.years) / (book.rate**2 @ book.years),
    "one region 40% too low": lambda book: book.rate * np.where(book.region == "a", 0.6, 1),
}
ABOUT_THE_SAMPLE = {"few-rows", "influential-rows", "unreliable-interval", "no-better-than-baseline"}
"""These say that the rows are too few to show much, which can be true of an exact model."""


def draw(rng, world, rows):
    level, proneness = WORLDS[world]
    risk, years = rng.normal(0, 0.6, rows).round(1), rng.uniform(0.05, 1, rows)
    rate = level * np.exp(risk)
    claims = rng.poisson(rate * years * proneness(rng, rows))
    if world.startswith("amounts"):  # each claim has a gamma size of mean 1
        claims = rng.gamma(1.5 * claims, 1 / 1.5)
    return pd.DataFrame(
        {"claims": claims, "years": years, "rate": rate, "region": rng.choice(list("abcd"), rows)}
    )


def gini(book):
    running = book.groupby("rate")[["years", "claims"]].sum().cumsum()
    return 1 - 2 * auc(*(np.r_[0, values / values.iloc[-1]] for _name, values in running.items()))


@cache
def population(world):
    """Returns the true values of the metrics, by scikit-learn on two million rows."""
    book = draw(np.random.default_rng(0), world, 2_000_000)
    deviance = mean_poisson_deviance(book.claims / book.years, book.rate, sample_weight=book.years)
    return {
        "gini": gini(book.assign(claims=book.rate * book.years)),
        "oe_ratio": 1.0,
        "poisson_deviance": deviance,
    }


def covers(rng, world, rows):
    book = draw(rng, world, rows)
    years, truth = book.years.to_numpy(), (book.claims / book.years).to_numpy()
    model = Predictions(RATES.name, truth, book.rate.to_numpy())
    sample = Rows(truth, np.arange(rows), {"model": model}, weight=years, exposure=years)
    scored = ScoredModel(model, bootstrap_for(sample, Plan(resamples=500, jobs=1)), RATES.default_metrics())
    intervals = {metric.name: scored.interval(metric) for metric in scored.metrics}
    return {name: found.low <= population(world)[name] <= found.high for name, found in intervals.items()}


def coverage(scale):
    for world in WORLDS:
        for rows, samples in ((300, 1000), (2000, 1000)):
            shares = repeated(covers, round(samples * scale), world, rows).mean()
            figures = {f"`{name}`": f"{share:.1%}" for name, share in shares.items()}
            yield {"world": world, "rows": rows, "samples": round(samples * scale), **figures}


def warns(rng, world, rows, fault=None, in_cells=False):
    book = draw(rng, world, rows)
    if fault:
        book["rate"] = FAULTS[fault](book)
    if in_cells:
        book = book.groupby(["rate", "region"], as_index=False).sum()
    codes = alarms(audit(book, "claims", pred="rate", exposure="years", by="region"))
    return {"a fault": bool(codes - ABOUT_THE_SAMPLE), "too little data": bool(codes & ABOUT_THE_SAMPLE)}


def false_warnings(scale):
    cases = [(world, 300, False) for world in WORLDS]
    cases += [(world, 5000, in_cells) for world in list(WORLDS)[1:3] for in_cells in (False, True)]
    for world, rows, in_cells in cases:
        shares = repeated(warns, round(200 * scale), world, rows, None, in_cells).mean()
        figures = {name: f"{share:.0%}" for name, share in shares.items()}
        yield {"world": world, "policies": rows, "a row is": "a cell" if in_cells else "a policy", **figures}


def exact_and_shuffled(rng, world):
    book = draw(rng, world, 300)
    return {"exact": gini(book), "shuffled": gini(book.assign(rate=rng.permutation(book.rate)))}


def exact_test(scale):
    """How often a test that knows the Gini's distribution under chance fails to clear an exact model."""
    for world in list(WORLDS)[:2]:
        ginis = repeated(exact_and_shuffled, round(4000 * scale), world)
        missed = (ginis["exact"] < ginis["shuffled"].quantile(0.975)).mean()
        yield {"world": world, "policies": 300, "not shown to beat a flat rate": f"{missed:.0%}"}


def power(scale):
    for fault in FAULTS:
        shares = {
            name: repeated(warns, round(30 * scale), "gamma, rate 0.2", 10_000, fault, in_cells)[
                "a fault"
            ].mean()
            for name, in_cells in (("as policies", False), ("as cells", True))
        }
        yield {"fault": fault, **{name: f"{share:.0%}" for name, share in shares.items()}}


if __name__ == "__main__":
    main("rates.md", coverage, false_warnings, exact_test, power)

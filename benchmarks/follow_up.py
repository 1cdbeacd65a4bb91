"""Do intervals cover, and do exact risks escape a warning, when rows are censored?

    python -m benchmarks.follow_up

The truth of each metric is its value on 400,000 rows without any censoring. That of the C-index is its
value under the same censoring, on which Harrell's C depends.
"""

from functools import cache

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit, logit
from sklearn import metrics

from benchmarks.study import alarms, audit, main, repeated
from reportgen.analysis.shared.scoring import ScoredModel
from reportgen.metrics.catalogue import METRICS as CATALOGUE
from reportgen.metrics.follow_up import C_INDEX
from reportgen.metrics.predictions import Predictions
from reportgen.stats.censoring import FollowUp
from reportgen.stats.resampling.bootstrap import Bootstrap
from reportgen.stats.resampling.design import make_design
from reportgen.stats.resampling.plan import Plan

HORIZON, THRESHOLD = 5, 0.3
METRICS = [
    "roc_auc",
    "c_index",
    "brier",
    "oe_ratio",
    "calibration_slope",
    "net_benefit",
    "recall",
    "precision",
]
EVENLY = "60%, by the end of a study"
"""Patients join at an even rate, so few reach the horizon. Elsewhere they leave at a steady hazard."""
WORLDS = {
    # The share censored in each of two slices, how far their log odds lie apart, and the competing hazard.
    "10%": ((0.1, 0.1), 0, 0),
    "60%": ((0.6, 0.6), 0, 0),
    EVENLY: ((0.6, 0.6), 0, 0),
    "10% and 60%": ((0.1, 0.6), 0, 0),
    "10% and 60%, the second riskier": ((0.1, 0.6), 1, 0),
    "35%, competing events": ((0.35, 0.35), 0, 0.08),
}
ABOUT_THE_SAMPLE = {"few-rows", "few-resamples"}


def uncensored(rng, rows, world):
    """Each row's slice, exact risk, and the time and kind of its first event."""
    _shares, apart, competing = WORLDS[world]
    site = rng.integers(0, 2, rows)
    hazard = -np.log1p(-expit(logit(0.3) + apart * (site - 0.5) + rng.normal(0, 1, rows))) / HORIZON
    total = hazard + competing
    risk = hazard / total * -np.expm1(-total * HORIZON)
    status = np.where(rng.random(rows) < hazard / total, 1, 2)
    return pd.DataFrame({"site": site, "risk": risk, "years": rng.exponential(1 / total), "status": status})


@cache
def rates_of_leaving(world):
    """The rate of censoring that gives each slice its share."""
    table = uncensored(np.random.default_rng(0), 20_000, world)

    def excess(rate, site):
        watched = table["years"][table["site"] == site].clip(upper=HORIZON)
        left = np.minimum(rate * watched, 1) if world == EVENLY else -np.expm1(-rate * watched)
        return left.mean() - WORLDS[world][0][site]

    return np.array([brentq(excess, 0, 10, args=(site,)) for site in (0, 1)])


def followed(rng, rows, world):
    table = uncensored(rng, rows, world)
    draws = rng.random(rows) if world == EVENLY else rng.exponential(size=rows)
    leaves = draws / rates_of_leaving(world)[table["site"]]
    return table.assign(
        status=table["status"] * (table["years"] <= leaves), years=np.minimum(table["years"], leaves)
    )


@cache
def truths(world, site=None):
    rng = np.random.default_rng(1)
    table = uncensored(rng, 400_000, world)
    table = table if site is None else table[table["site"] == site]
    event, risk = ((table["status"] == 1) & (table["years"] <= HORIZON)).to_numpy(), table["risk"].to_numpy()
    flagged = risk >= THRESHOLD
    return {
        "roc_auc": metrics.roc_auc_score(event, risk),
        "c_index": None if site is not None else concordance(followed(rng, 150_000, world)),
        "brier": np.mean(risk * (1 - risk)),
        "oe_ratio": 1,
        "calibration_slope": 1,
        "net_benefit": np.mean(flagged * (risk - (1 - risk) * THRESHOLD / (1 - THRESHOLD))),
        "recall": risk[flagged].sum() / risk.sum(),
        "precision": risk[flagged].mean(),
    }


def concordance(table):
    status = table["status"].to_numpy()
    follow_up = FollowUp(HORIZON, table["years"].to_numpy(), status == 1, status == 2)
    return C_INDEX.value(Predictions("binary", status, score=table["risk"].to_numpy(), follow_up=follow_up))


def audited(table, **options):
    competing = [2] if (table["status"] == 2).any() else []
    options |= {"follow_up": "years", "horizon": HORIZON, "competing": competing, "threshold": THRESHOLD}
    return audit(table.assign(site=table["site"].astype(str)), "status", score="risk", by="site", **options)


def exact_model(rng, rows, world, wanted):
    result = audited(followed(rng, rows, world), metric=METRICS)
    seen = {"warned": bool(alarms(result) - ABOUT_THE_SAMPLE)}
    for estimate in result.estimates:
        site = estimate.slice and estimate.slice.value
        truth = wanted[site].get(estimate.metric) if site in wanted else None
        if truth is not None and estimate.ends and not estimate.unreliable:
            seen[estimate.metric + (" in a slice" if site else "")] = estimate.low <= truth <= estimate.high
    return seen


class Truths(dict):
    """It stays out of the name of the random streams."""

    shape = ()


def coverage(scale):
    """The share of intervals that hold the truth, and of audits that warn. The slice is the second."""
    for world in WORLDS:
        wanted = Truths({None: truths(world), "1": truths(world, 1)})
        # A bias would show best in a larger sample.
        for rows, audits in [(300, 250), *([(1200, 150)] if WORLDS[world][1] else [])]:
            count = round(scale * audits)
            seen = repeated(exact_model, count, rows, world, wanted).mean()
            shown = [*METRICS, "roc_auc in a slice", "oe_ratio in a slice", "warned"]
            yield {"censored": world, "rows": rows, "audits": count} | {
                name: f"{seen[name]:.1%}" for name in shown
            }


def overall_only(rng, rows, world, wanted):
    table = followed(rng, rows, world)
    options = {"follow_up": "years", "horizon": HORIZON, "threshold": THRESHOLD, "metric": list(wanted)}
    result = audit(table, "status", score="risk", **options)
    return {e.metric: e.low <= wanted[e.metric] <= e.high for e in result.estimates}


def closer_look(scale):
    """The hardest world of `coverage` again, with more audits and new draws."""
    world, count = "10% and 60%, the second riskier", round(600 * scale)
    wanted = Truths({name: truths(world)[name] for name in ("c_index", "brier", "net_benefit", "precision")})
    for rows in (300, 1200):
        seen = repeated(overall_only, count, rows, world, wanted).mean()
        yield {"rows": rows, "audits": count} | {name: f"{share:.1%}" for name, share in seen.items()}


def brier_covers(rng, rows, world):
    table, brier = followed(rng, rows, world), CATALOGUE["brier"]
    years, status, risk = (table[name].to_numpy() for name in ("years", "status", "risk"))
    seen = FollowUp(HORIZON, years, status == 1, status == 2, risk=risk)
    model = Predictions(
        "binary", 1 * seen.is_event, score=risk, n_classes=2, is_probability=True, follow_up=seen
    )
    bootstrap = Bootstrap(make_design(rows).followed(seen), Plan(resamples=500, jobs=1))
    found = ScoredModel(model, bootstrap, [brier]).interval(brier)
    return {"covers": found.low <= truths(world)["brier"] <= found.high}


def brier_alone(scale):
    """The Brier score's interval in that world, without the rest of an audit, so that samples can be many."""
    count = round(3000 * scale)
    for rows in (300, 1200, 5000):
        share = repeated(brier_covers, count, rows, "10% and 60%, the second riskier")["covers"].mean()
        yield {"rows": rows, "samples": count, "brier": f"{share:.1%}"}


def too_high(rng, rows, world):
    table = followed(rng, rows, world)
    return {"found": "miscalibrated" in alarms(audited(table.assign(risk=expit(logit(table["risk"]) + 0.5))))}


def power(scale):
    """How often risks that are too high by 0.5 in the log odds are warned about."""
    for world in ("10%", "60%"):
        found = {
            f"{rows} rows": repeated(too_high, round(25 * scale), rows, world)["found"].mean()
            for rows in (300, 1200)
        }
        yield {"censored": world} | {name: f"{share:.0%}" for name, share in found.items()}


if __name__ == "__main__":
    main("follow-up.md", coverage, closer_look, brier_alone, power)

"""Samples of a population as audits, and how each one's interval lies against the truth."""

import zlib

import numpy as np

from benchmarks.coverage_study.worlds import STUDIED, by_scikit_learn
from benchmarks.real_data.populations import population_of, role_of
from benchmarks.real_data.standards import standard_ends, standard_for
from reportgen.stats.intervals.interval import interval_of
from reportgen.stats.resampling.bootstrap import Bootstrap, difference
from reportgen.stats.resampling.design import make_design
from reportgen.stats.resampling.plan import Plan
from reportgen.tasks import series_to_watch

PAIRED = ("rmse", "mae", "roc_auc", "brier", "accuracy")
POWER = 0.8


def samples(source, rows, count):
    """The models and the design of each. Clusters are drawn whole; a sample with one class is no audit."""
    population = population_of(source)
    rng = np.random.default_rng([zlib.crc32(source.name.encode()), rows])
    everyone = len(population.model)
    if population.cluster is not None:
        order = np.argsort(population.cluster, kind="stable")
        members = np.split(order, np.bincount(population.cluster).cumsum()[:-1])
    while count:
        drawn, cluster = rng.integers(everyone, size=rows), None
        if population.cluster is not None:
            chosen = [members[i] for i in rng.integers(len(members), size=rows * len(members) // everyone)]
            drawn, cluster = np.concatenate(chosen), np.arange(len(chosen)).repeat([*map(len, chosen)])
        models = [model.take(drawn) for model in (population.model, population.rival) if model is not None]
        if np.ptp(models[0].truth):
            count -= 1
            yield models, make_design(len(drawn), cluster=cluster, watch=series_to_watch(models))


def audit_cell(source, rows, audits, resamples, metrics=None):
    """One record for each metric, and for some metrics' differences from the rival."""
    population = population_of(source)
    names = [name for name in metrics or STUDIED if STUDIED[name].why_not(population.model) is None]
    paired = [name for name in names if name in PAIRED and population.rival is not None]
    seen = {(name, False): [] for name in names} | {(name, True): [] for name in paired}
    for index, (models, design) in enumerate(samples(source, rows, audits if names else 0)):
        bootstrap = Bootstrap(design, Plan(resamples=resamples, seed=index // 20, jobs=1))
        own, rival = (
            dict(zip(asked, bootstrap.run([STUDIED[n].formula(model, None) for n in asked]), strict=True))
            for model, asked in ((models[0], names), (models[-1], paired))
        )
        for (name, is_paired), found in seen.items():
            draws = difference(own[name], rival[name]) if is_paired else own[name]
            method = standard_for(source, name, is_paired)
            found.append((interval_of(draws), standard_ends(method, name, models[0], draws)))

    records = []
    for (name, is_paired), found in seen.items():
        truth = by_scikit_learn(name, population.model)
        truth -= by_scikit_learn(name, population.rival) if is_paired else 0
        intervals, standard = zip(*found, strict=True)
        cell = {"population": source.name, "table": source.table, "tables": role_of(source), "rows": rows}
        cell |= {"metric": name, "paired": is_paired, "standard": standard_for(source, name, is_paired)}
        figures = _misses(intervals, truth, name) | _against_standard(intervals, standard, truth, name)
        figures["kurtosis"] = kurtosis_of(population.model)
        records.append(cell | {key: float(f"{value:.4g}") for key, value in figures.items()})
    return records


def kurtosis_of(model):
    """Return the kurtosis of a regression's errors about zero, or NaN for another task."""
    if model.task != "regression":
        return np.nan
    squares = (model.pred - model.truth) ** 2
    return (squares**2).mean() / squares.mean() ** 2


def _shortfalls(ends, truth, metric):
    """Return how far each interval's worse end lies on the worse side of the truth.

    A sample passes every bound that is more lenient than the truth by more than this. Without ends it passes
    none. For a metric without a better side, the bound is an upper one.
    """
    low, high = np.array(ends, dtype=float).T
    shortfalls = truth - low if STUDIED[metric].better == "higher" else high - truth
    return np.where(np.isnan(shortfalls), np.inf, shortfalls)


def _against_standard(intervals, standard, truth, metric):
    """Return the rows needed, as a multiple of those that the standard method needs.

    Each method has a nearest bound that it passes in four samples of five. Such a distance shrinks with the
    root of the rows, so the squared ratio of the two distances is the ratio of the rows.
    """
    usable = [one.ends if one.ends and not one.unreliable else (np.nan, np.nan) for one in intervals]
    ours, theirs = (_shortfalls(ends, truth, metric) for ends in (usable, standard))

    def rows_needed(power):
        own, other = (np.quantile(side, power, method="inverted_cdf") for side in (ours, theirs))
        return (max(own, 0) / other) ** 2 if 0 < other < np.inf else np.nan

    return {
        "audits_for_rows": len(intervals),
        "rows_needed": rows_needed(POWER),
        "rows_needed_for_half": rows_needed(0.5),
        "standard_false_pass": (theirs < -1e-12).mean(),
    }


def _misses(intervals, truth, metric):
    """A marked or missing interval passes nothing, so it is no false pass; `marked` counts both."""
    low, high = np.array([interval.ends or (np.nan, np.nan) for interval in intervals]).T
    is_marked = np.array([bool(interval.unreliable) or not interval.ends for interval in intervals])
    above, below = ((side & ~is_marked).mean() for side in (truth > high + 1e-12, truth < low - 1e-12))
    flattering, harsh = {
        "higher": (below, above),
        "lower": (above, below),
        None: (max(above, below), min(above, below)),
    }[STUDIED[metric].better]
    return {
        "audits": len(intervals),
        "false_pass": flattering,
        "other_side": harsh,
        "covered": ((low <= truth + 1e-12) & (truth - 1e-12 <= high)).mean(),
        "marked": is_marked.mean(),
        "truth": truth,
        "width": np.nanmedian(high - low),
    }

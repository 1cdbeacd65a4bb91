"""Samples of a population as audits, and how each one's interval lies against the truth."""

import zlib

import numpy as np

from benchmarks.coverage_study.worlds import STUDIED, by_scikit_learn
from benchmarks.real_data.populations import population_of
from reportgen.stats.intervals.interval import interval_of
from reportgen.stats.resampling.bootstrap import Bootstrap, difference
from reportgen.stats.resampling.design import make_design
from reportgen.stats.resampling.plan import Plan
from reportgen.tasks import series_to_watch

PAIRED = ("rmse", "mae", "roc_auc", "brier", "accuracy")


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
        for (name, is_paired), intervals in seen.items():
            intervals.append(interval_of(difference(own[name], rival[name]) if is_paired else own[name]))

    def truth(name, is_paired):
        theirs = by_scikit_learn(name, population.rival) if is_paired else 0
        return by_scikit_learn(name, population.model) - theirs

    cell = {"population": source.name, "table": source.table, "held_back": source.held_back, "rows": rows}
    return [
        cell | {"metric": name, "paired": is_paired} | _misses(intervals, truth(name, is_paired), name)
        for (name, is_paired), intervals in seen.items()
    ]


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
    figures = {
        "false_pass": flattering,
        "other_side": harsh,
        "covered": ((low <= truth + 1e-12) & (truth - 1e-12 <= high)).mean(),
        "marked": is_marked.mean(),
        "truth": truth,
        "width": np.nanmedian(high - low),
    }
    return {"audits": len(intervals)} | {name: float(f"{value:.4g}") for name, value in figures.items()}

"""The cells of the study, and the simulation of one."""

import zlib
from dataclasses import dataclass, field

import numpy as np

from benchmarks.coverage_study.worlds import (
    POPULATION,
    STUDIED,
    Binary,
    Clustered,
    Independent,
    Multiclass,
    Oversampled,
    Panel,
    Regression,
    Timed,
    Weighted,
    true_value,
)
from reportgen.stats.intervals.interval import interval_of
from reportgen.stats.resampling.bootstrap import Bootstrap, difference
from reportgen.stats.resampling.design import make_design
from reportgen.stats.resampling.plan import Plan
from reportgen.tasks import series_to_watch

FEWEST_OF_A_CLASS = 5
METHODS = ("percentile", "bca", "auto")
SKILLS = {"one model": (1,), "paired, equal": (1, 1), "paired, unequal": (1, 0.75), "five, equal": (1,) * 5}


@dataclass(frozen=True)
class Cell:
    world: Binary | Multiclass | Regression
    rows: int
    design: Independent | Clustered | Timed | Weighted | Oversampled = field(default_factory=Independent)
    question: str = "one model"

    def __str__(self):
        return f"{self.question}; {self.rows} rows; {self.world}; {self.design}"


def _cells():
    sizes = [(20, 0.5), (30, 0.3), (60, 0.1), (200, 0.05), (200, 0.5), (500, 0.02), (2000, 0.02), (2000, 0.3)]
    for rows, prevalence in sizes:
        for auc in (0.65, 0.85, 0.99):
            yield Cell(Binary(prevalence, auc), rows)
    for rows, prevalence, auc in [(30, 0.5, 0.85), (100, 0.1, 0.95), (500, 0.1, 0.85)]:
        for spread in (0.5, 2):
            yield Cell(Binary(prevalence, auc, spread), rows)
    three, ten = (0.6, 0.3, 0.1), (0.1,) * 10
    for shares, rows in [((1 / 3,) * 3, 30), (three, 80), (three, 500), (ten, 120)]:
        for gap in (1.2, 3.5):
            yield Cell(Multiclass(shares, gap), rows)
    yield Cell(Multiclass((1 / 60,) * 60, 2.5), 900)
    for rows in (20, 30, 200, 2000):
        for errors in ("normal", "laplace", "skewed", "lognormal"):
            yield Cell(Regression(errors, 0.7), rows)
    yield from (Cell(Regression("normal", r2), 30) for r2 in (0.1, 0.99))

    yield from (Cell(world, 10_000) for world in (Binary(0.002, 0.9), Regression("laplace", 0.7)))

    designs = [
        (200, Clustered(10)),
        (500, Clustered(20, 0.6)),
        (1000, Clustered(40, 0.05)),
        (1000, Clustered(200)),
        (400, Clustered(30, weighted=True)),
        (200, Timed(0.0)),
        (200, Timed(0.7)),
        (1000, Timed(0.4)),
        (1000, Timed(0.7)),
        (1000, Timed(0.95)),
        (1200, Panel(30)),
        (1200, Panel(100, 0.1)),
        (50, Weighted()),
        (500, Weighted()),
    ]
    for rows, design in designs:
        for world in (Binary(0.4, 0.8), Binary(0.15, 0.98), Regression("normal", 0.7)):
            yield Cell(world, rows, design)
    yield Cell(Multiclass(three, 2), 400, Clustered(20))
    yield from (Cell(Binary(0.05, auc), 200, Oversampled()) for auc in (0.8, 0.98))

    for question in ("paired, equal", "paired, unequal"):
        for world, rows in [
            (Binary(0.5, 0.8), 20),
            (Binary(0.1, 0.95), 100),
            (Binary(0.5, 0.99), 200),
            (Binary(0.3, 0.8), 500),
            (Multiclass(three, 2), 100),
            (Regression("normal", 0.7), 30),
            (Regression("laplace", 0.7), 200),
        ]:
            yield Cell(world, rows, question=question)
        for rows, design in [(200, Clustered(10)), (300, Timed(0.7)), (200, Weighted())]:
            yield from (
                Cell(world, rows, design, question)
                for world in (Binary(0.3, 0.85), Regression("normal", 0.7))
            )
    yield Cell(Binary(0.3, 0.85), 200, question="five, equal")
    yield Cell(Regression("normal", 0.7), 100, question="five, equal")


CELLS = list(_cells())


def _data_set(cell, rng):
    while True:
        models, keywords = cell.design.draw(cell.world, cell.rows, SKILLS[cell.question], rng)
        first = models[0]
        if (
            not first.n_classes
            or np.bincount(first.truth, minlength=first.n_classes).min() >= FEWEST_OF_A_CLASS
        ):
            return models, make_design(len(first), watch=series_to_watch(models), **keywords)


def _truth(cell, metric, population):
    first, *others = SKILLS[cell.question]
    if others and others[0] == first:
        return 0.0
    value = true_value(cell.world, first, metric, population)
    return value - true_value(cell.world, others[0], metric, population) if others else value


def simulate(cell, data_sets, resamples, metrics=None, seed=0, population=POPULATION):
    """One record a metric. An interval that is missing though the estimate exists counts as a miss."""
    rng = np.random.default_rng([seed, zlib.crc32(str(cell).encode())])
    sample = _data_set(cell, rng)[0][0]
    names = [name for name in metrics or STUDIED if STUDIED[name].why_not(sample) is None]
    seen = {name: [] for name in names}
    for index in range(data_sets if names else 0):
        models, design = _data_set(cell, rng)
        bootstrap = Bootstrap(design, Plan(resamples=resamples, seed=index // 20, jobs=1))
        first, *others = (
            bootstrap.run([STUDIED[n].formula(m, design.weight) for n in names]) for m in models
        )
        for at, name in enumerate(names):
            asked = [difference(first[at], other[at]) for other in others] or [first[at]]
            intervals = [interval_of(draws, len(asked)) for draws in asked]
            if all(interval.value is not None for interval in intervals):
                seen[name].append(intervals)
    return [_record(cell, name, seen[name], _truth(cell, name, population)) for name in names]


def _record(cell, metric, runs, truth):
    record = {
        "question": cell.question,
        "rows": cell.rows,
        "world": str(cell.world),
        "design": str(cell.design),
        "metric": metric,
        "data_sets": len(runs),
    }
    marked = np.array([any(interval.unreliable for interval in run) for run in runs])
    for method in METHODS:
        name = "ends" if method == "auto" else method
        ends = np.array([[getattr(interval, name) or (np.nan, np.nan) for interval in run] for run in runs])
        covered = ((ends[..., 0] <= truth + 1e-12) & (truth - 1e-12 <= ends[..., 1])).all(axis=1)
        record[method] = round(float(covered.mean()), 4)
        record[f"{method}_width"] = float(f"{np.median(np.nan_to_num(ends[..., 1] - ends[..., 0])):.4g}")
    record["marked"] = round(float(marked.mean()), 4)
    record["missed_unmarked"] = round(float((~covered & ~marked).mean()), 4)
    return record

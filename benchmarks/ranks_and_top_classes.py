"""How often the intervals of Spearman's correlation, weighted F1 and top-K accuracy hold the truth."""

import numpy as np
from scipy.stats import spearmanr
from sklearn.metrics import f1_score, top_k_accuracy_score

from benchmarks.coverage_study.worlds import Clustered, Independent, Multiclass, Regression, Weighted
from benchmarks.study import main
from reportgen.inputs.models.metrics import named_metric
from reportgen.stats.intervals.interval import unrounded_interval_of
from reportgen.stats.resampling.bootstrap import Bootstrap, difference
from reportgen.stats.resampling.design import make_design
from reportgen.stats.resampling.plan import Plan

DATA_SETS, POPULATION, SKILLS = 600, 400_000, (1, 0.8)
UNEVEN = Multiclass((0.4, 0.25, 0.15, 0.1, 0.06, 0.04), 1.5)
ORACLES = {
    "spearman": lambda model: spearmanr(model.truth, model.pred).statistic,
    "f1_weighted": lambda model: f1_score(model.truth, model.pred, average="weighted"),
    "top_3_accuracy": lambda model: top_k_accuracy_score(model.truth, model.score, k=3),
}
WORLDS = (
    ("spearman", Regression("normal", 0.1)),
    ("spearman", Regression("lognormal", 0.9)),
    ("f1_weighted", UNEVEN),
    ("top_3_accuracy", UNEVEN),
)
SAMPLES = ((Independent(), 30), (Independent(), 200), (Clustered(20), 300), (Weighted(), 200))


def covers(metric, world, sampling, rows, truths, rng):
    """Whether the intervals of one model, and of its difference from another, hold the truth."""
    models, described = sampling.draw(world, rows, SKILLS, rng)
    design = make_design(rows, **described)
    bootstrap = Bootstrap(design, Plan(resamples=500, seed=int(rng.integers(2**31)), jobs=1))
    draws = bootstrap.run([named_metric(metric).formula(model, design.weight) for model in models])
    found = unrounded_interval_of(draws[0]), unrounded_interval_of(difference(*draws))
    return [bool(x.ends and x.low <= truth <= x.high) for x, truth in zip(found, truths, strict=True)]


def ranks_and_top_classes(scale):
    rng = np.random.default_rng(0)
    for metric, world in WORLDS:
        first, second = map(ORACLES[metric], Independent().draw(world, POPULATION, SKILLS, rng)[0])
        row = {"metric": metric, "world": str(world)}
        for sampling, rows in SAMPLES:
            cell = (metric, world, sampling, rows, (first, first - second), rng)
            alone, paired = np.mean([covers(*cell) for _ in range(round(DATA_SETS * scale))], axis=0)
            row[f"{rows} rows, {sampling}"] = f"{alone:.1%}, {paired:.1%}"
        yield row


if __name__ == "__main__":
    main("coverage.md", ranks_and_top_classes)

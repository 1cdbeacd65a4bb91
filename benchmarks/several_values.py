"""Coverage for item scores, several labels and quantiles: the last table of docs/studies/coverage.md."""

import numpy as np
from scipy.special import expit, ndtri

from benchmarks.study import main, repeated
from reportgen.analysis.shared.scoring import ScoredModel, bootstrap_for
from reportgen.inputs.assemble import read_dataset
from reportgen.inputs.models.metrics import check_metrics
from reportgen.settings import Settings
from reportgen.stats.intervals.interval import interval_of
from reportgen.stats.resampling.bootstrap import difference
from reportgen.stats.resampling.plan import Plan

SIZES, POPULATION = (50, 200, 1000), 200_000


def answers(skill, samples):
    def world(rng, rows):
        ease = rng.normal(skill, 2, (rows, 1))
        chances = {
            name: expit(ease + lead + rng.normal(0, 0.7, (rows, 1))) for name, lead in (("a", 0), ("b", -0.4))
        }
        return {"item_score": {name: 1.0 * (rng.random((rows, samples)) < p) for name, p in chances.items()}}

    return world


def ratings(rng, rows):
    ease = rng.normal(4.3, 1, rows)
    return {"item_score": {name: (ease + rng.normal(0, 0.7, rows)).round().clip(1, 5) for name in "ab"}}


def tags(rarest, skill):
    def world(rng, rows):
        cuts = ndtri(1 - np.geomspace(0.4, rarest, 8))
        has = (rng.normal(size=(rows, 8)) + rng.normal(size=(rows, 1))) / np.sqrt(2) > cuts
        shared = rng.normal(size=(rows, 8))
        noise = (0.8 * shared + 0.6 * rng.normal(size=(rows, 8)) for _ in "ab")
        scores = {name: expit(skill * (has - 0.65) + own) for name, own in zip("ab", noise, strict=True)}
        return {"truth": 1 * has, "score": scores, "task": "multilabel"}

    return world


def ranges(spread):
    def world(rng, rows):
        centre, levels = rng.normal(size=rows), (0.05, 0.5, 0.95)
        grown = np.exp if spread else np.asarray
        models = {
            name: {level: grown((spread or 1) * (centre + lean + ndtri(level))) for level in levels}
            for name, lean in (("a", 0), ("b", rng.normal(0, 0.4, rows)))
        }
        return {"truth": grown((spread or 1) * (centre + rng.normal(size=rows))), "quantile": models}

    return world


OF_SETS = ("f1_micro", "f1_macro", "subset_accuracy", "roc_auc")
WORLDS = {
    "one answer an item, 77% right": (answers(2, 1), ("mean_score",)),
    "ten samples, 50% right": (answers(0, 10), ("mean_score", "pass_at_5")),
    "ten samples, 92% right": (answers(4, 10), ("mean_score", "pass_at_5")),
    "a judge's 1 to 5": (ratings, ("mean_score",)),
    "eight labels, 15% to 40%": (tags(0.15, 2.5), OF_SETS),
    "eight labels, 2% to 40%": (tags(0.02, 2.5), OF_SETS),
    "the same, a strong tagger": (tags(0.02, 5), OF_SETS),
    "normal ranges": (ranges(0), ("pinball", "coverage")),
    "log-normal ranges": (ranges(0.5), ("pinball", "coverage", "interval_width")),
}


def scored(name, rng, size):
    world, names = WORLDS[name]
    rows = read_dataset(Settings(**world(rng, size))).rows
    return rows, check_metrics(names, [], rows.predictions)


def covered(rng, name, size, truths):
    rows, metrics = scored(name, rng, size)
    bootstrap = bootstrap_for(rows, Plan(resamples=500, jobs=1, seed=int(rng.integers(2**31))))
    a, b = (ScoredModel(model, bootstrap, metrics) for model in rows.predictions.values())
    held = []
    for metric, (own, other) in zip(metrics, truths, strict=True):
        gap = interval_of(difference(a.draws[metric], b.draws[metric]))
        pairs = ((a.interval(metric), own), (gap, own - other))
        held += [one.low <= truth <= one.high if one.ends else np.nan for one, truth in pairs]
    return held


def several_values(scale):
    for name in WORLDS:
        rows, metrics = scored(name, np.random.default_rng(0), POPULATION)
        truths = [[metric.value(model) for model in rows.predictions.values()] for metric in metrics]
        rates = {size: repeated(covered, round(600 * scale), name, size, truths).mean() for size in SIZES}
        for place, metric in enumerate(metrics):
            cells = {
                f"{size:,} rows": f"{own[2 * place]:.0%}, {own[2 * place + 1]:.0%}"
                for size, own in rates.items()
            }
            yield {"world": name, "metric": metric.name} | cells


if __name__ == "__main__":
    main("coverage.md", several_values)

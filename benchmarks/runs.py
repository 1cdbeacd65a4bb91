"""Do equal groups of training runs get a winner, and does a group's interval hold its recipe's score?

python -m benchmarks.runs
"""

import os
import warnings
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.datasets import load_digits
from sklearn.neural_network import MLPClassifier

from benchmarks.study import main
from reportgen.analysis.shared.scoring import ScoredModel
from reportgen.metrics.catalogue import METRICS
from reportgen.metrics.predictions import Predictions
from reportgen.stats.intervals.interval import interval_of
from reportgen.stats.resampling.bootstrap import Bootstrap, difference
from reportgen.stats.resampling.design import make_design
from reportgen.stats.resampling.plan import Plan

AUDITS, POOL = 400, 100
SIZES = [(3, 3), (5, 5), (10, 10), (2, 10)]


def simulated(rng, rows, seed_spread, skill=1.0):
    """Returns a function that gives runs on one sample of rows, and their recipe's true accuracy."""
    ease = rng.normal(size=rows)

    def group(count, lead=0.0):
        skills = skill + lead + rng.normal(0, seed_spread, (count, 1))
        right = skills + ease + rng.normal(0, 0.5, (count, rows)) > 0
        return [Predictions("binary", np.ones(rows, np.intp), 1 * run, n_classes=2) for run in right]

    return group, stats.norm.cdf(skill / np.sqrt(1.25 + seed_spread**2))


@cache
def networks(hidden):
    """Returns many small networks' predictions of the digits that they were not trained on."""
    pixels, digit = load_digits(return_X_y=True)
    train, test = np.split(np.random.default_rng(0).permutation(len(digit)), [500])
    pool = []
    for seed in range(POOL):
        with warnings.catch_warnings(action="ignore"):
            network = MLPClassifier(
                hidden, learning_rate_init=0.01, batch_size=100, max_iter=20, random_state=seed
            )
            score = network.fit(pixels[train] / 16, digit[train]).predict_proba(pixels[test] / 16)
        pool.append(Predictions("multiclass", digit[test], score.argmax(axis=1), score, 10, True))
    return pool


def electrocardiograms():
    """Returns ten published networks' predictions, or none if the reference files are absent."""
    path = Path(os.environ.get("REPORTGEN_REFERENCE_DATA", "")) / "ecg_1dAVb_ten_seeds.csv"
    if not path.exists():
        return []
    truth, *scores = (column.to_numpy() for _name, column in pd.read_csv(path).items())
    return [Predictions("binary", truth, 1 * (score >= 0.124), score, 2, True) for score in scores]


def judged(rng, first, second, metric, truth):
    """Returns what an audit of the two groups says, and what it would say without the seeds' luck."""
    bootstrap = Bootstrap(
        make_design(len(first[0])), Plan(resamples=300, seed=int(rng.integers(2**31)), jobs=1)
    )
    ours, theirs = (ScoredModel(Predictions.of_runs(runs), bootstrap, [metric]) for runs in (first, second))
    gap, score = interval_of(difference(ours.draws[metric], theirs.draws[metric])), ours.interval(metric)
    of_rows = ours.draws[metric].of_rows - theirs.draws[metric].of_rows
    own = [[run.value for run in model.draws[metric].runs] for model in (ours, theirs)]
    with warnings.catch_warnings(action="ignore"):
        welch = stats.ttest_ind(*own, equal_var=False).pvalue < 0.05
    return {
        "winner": gap.ends is not None and not gap.low <= 0 <= gap.high,
        "by the rows alone": abs(gap.value) > 1.96 * np.nanstd(of_rows),
        "by the seeds alone": welch,
        "score covered": score.ends is not None and score.low <= truth <= score.high,
    }


def of_simulated(rng, sizes, rows, seed_spread, skill=1.0, lead=0.0):
    group, truth = simulated(rng, rows, seed_spread, skill)
    return judged(rng, group(sizes[0]), group(sizes[1], lead), METRICS["accuracy"], truth)


def of_pools(rng, sizes, rows, metric, truth, pool, other=None):
    """Draws different runs from the pool, and rows with replacement from those that they predicted."""
    sample, order = rng.integers(len(pool[0]), size=rows), rng.permutation(len(pool))
    first = [pool[at].take(sample) for at in order[: sizes[0]]]
    second = [(other or pool)[at].take(sample) for at in order[sizes[0] : sum(sizes)]]
    return judged(rng, first, second, metric, truth)


def row(world, trial, scale, sizes, *arguments):
    rng = np.random.default_rng([sum(world.encode()), *sizes])
    shares = pd.DataFrame(trial(rng, sizes, *arguments) for _ in range(round(AUDITS * scale))).mean()
    return {"runs of": world, "runs": "{} and {}".format(*sizes), **shares.map("{:.1%}".format)}


def mean_of(metric, pool):
    return metric.value(Predictions.of_runs(pool))


def equal_groups(scale):
    worlds = {
        "simulated, 2,000 rows, seeds differ much": (2000, 0.1),
        "simulated, 500 rows, seeds differ little": (500, 0.02),
        "simulated, 100 rows, accuracy 0.96": (100, 0.1, 2.0),
    }
    for world, arguments in worlds.items():
        yield from (row(world, of_simulated, scale, sizes, *arguments) for sizes in SIZES)
    pools = [("digits", networks(16), 1000, name) for name in ("accuracy", "log_loss")]
    pools += [("electrocardiograms", electrocardiograms(), 827, name) for name in ("roc_auc", "f1")]
    for world, pool, rows, name in pools:
        for sizes in (sizes for sizes in SIZES[:3] if sum(sizes) <= len(pool)):
            metric = METRICS[name]
            yield row(f"{world}, {name}", of_pools, scale, sizes, rows, metric, mean_of(metric, pool), pool)


def unequal_groups(scale):
    accuracy, narrow, wide = METRICS["accuracy"], networks(16), networks(32)
    truth = mean_of(accuracy, narrow)
    world = f"digits, 16 or 32 hidden units: {truth:.3f} and {mean_of(accuracy, wide):.3f}"
    for sizes in SIZES[:3]:
        yield row(world, of_pools, scale / 2, sizes, 1000, accuracy, truth, narrow, wide)
    for sizes in SIZES[:3]:
        yield row(
            "simulated, 2,000 rows: 0.814 and 0.857", of_simulated, scale / 2, sizes, 2000, 0.1, 1.0, 0.2
        )


if __name__ == "__main__":
    main("runs.md", equal_groups, unequal_groups)

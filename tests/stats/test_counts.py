"""A table gives the same intervals as rows and as counts, apart from the luck of resampling."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from reportgen.metrics.catalogue import METRICS
from reportgen.metrics.label_sets import AUC_OF_SETS, MACRO_F1_OF_SETS
from reportgen.metrics.predictions import Predictions
from reportgen.stats.intervals.interval import interval_of
from reportgen.stats.resampling.bootstrap import Bootstrap, difference
from reportgen.stats.resampling.design import make_design
from reportgen.stats.resampling.plan import Plan
from reportgen.tasks import series_to_watch

ROWS, MOST_COPIES = 20_000, 10


def rare_events(rng):
    risk = expit(rng.normal(-6.5, 1.5, ROWS))
    truth = (rng.random(ROWS) < risk).astype(int)
    scores = (np.exp(np.log(risk**power).round(1)).clip(0, 0.99) for power in (1, 1.1))
    return [Predictions("binary", truth, (p >= 0.01).astype(int), p, 2, True, 0.01) for p in scores]


def equal_counts(rng):
    return [Predictions("binary", np.arange(ROWS) % 2, np.arange(ROWS) // 2 % 2, None, 2)]


def rare_classes(rng):
    truth = np.repeat(np.arange(6), [ROWS - 9075, 5000, 4000, 25, 25, 25])
    pred = np.where(rng.random(ROWS) < 0.9, truth, 0)
    return [Predictions("multiclass", truth, pred, np.eye(6)[pred] * 0.7 + 0.05, 6, True)]


def long_tail(rng):
    truth, errors = rng.integers(1, 4, ROWS) * 10.0, rng.lognormal(0, 1.3, ROWS)
    others = 0.9 * errors + rng.integers(-1, 2, ROWS)
    return [Predictions("regression", truth, truth + e.round()) for e in (errors, others)]


def median_at_a_step(rng):
    return [Predictions("regression", np.full(ROWS, 9.0), np.where(np.arange(ROWS) < 0.502 * ROWS, 8.0, 5.0))]


def several_labels(rng):
    has = rng.random((ROWS, 2)) < [0.3, 0.003]
    given = has ^ (rng.random((ROWS, 2)) < [0.1, 0.0005])
    parts = {"has": has, "given": given}
    return [
        Predictions("multilabel", has @ [1, 2], given @ [1, 2], given * 0.8, parts=parts, form=("a", "b"))
    ]


def intervals_of(models, **sampling):
    design = make_design(len(models[0]), watch=series_to_watch(models), **sampling)
    bootstrap = Bootstrap(design, Plan(resamples=1000, jobs=1))
    metrics = [m for m in (*METRICS.values(), AUC_OF_SETS, MACRO_F1_OF_SETS) if m.lack(models[0]) is None]
    own, *others = (bootstrap.run([m.formula(model, design.weight) for m in metrics]) for model in models)
    found = {metric.name: interval_of(draws) for metric, draws in zip(metrics, own, strict=True)}
    for other in others:
        pairs = zip(metrics, own, other, strict=True)
        found |= {f"{metric.name}, paired": interval_of(difference(a, b)) for metric, a, b in pairs}
    return found


def counted(columns):
    """Return up to ten copies of each distinct row, by position, and how many rows each copy stands for."""
    table = pd.DataFrame(np.column_stack([column for column in columns if column is not None]))
    cell = table.groupby(list(table)).ngroup()
    copy = cell * MOST_COPIES + table.groupby(cell).cumcount() % MOST_COPIES
    _copies, rows, times = np.unique(copy, return_index=True, return_counts=True)
    return rows, times.astype(float)


@cache
def models_of(world):
    return world(np.random.default_rng(0))


@pytest.mark.parametrize("design", ["rows", "clusters", "weights"])
@pytest.mark.parametrize(
    "world", [rare_events, equal_counts, rare_classes, long_tail, median_at_a_step, several_labels]
)
def test_every_metric_is_the_same_as_rows_and_as_counts(world, design):
    models, rng = models_of(world), np.random.default_rng(1)
    cluster = rng.integers(30, size=ROWS) if design == "clusters" else None
    weight = rng.integers(1, 3, ROWS).astype(float) if design == "weights" else None
    rows, times = counted([cluster, weight, *(x for m in models for x in (m.truth, m.pred, m.score))])
    as_rows = intervals_of(models, cluster=cluster, weight=weight)
    as_counts = intervals_of(
        [model.take(rows) for model in models],
        cluster=None if cluster is None else cluster[rows],
        weight=times if weight is None else times * weight[rows],
        times=times,
    )
    for name, expected in as_rows.items():
        found = as_counts[name]
        assert found.value == pytest.approx(expected.value), name
        assert (found.unreliable, found.allowance) == (expected.unreliable, expected.allowance), name
        assert (found.ends is None) == (expected.ends is None), name
        if expected.ends:
            # Two influential rows that fall into one random group can move an end by an eighth of the width.
            luck = 0.15 * (expected.high - expected.low)
            luck += 3 * np.hypot(expected.monte_carlo_error, found.monte_carlo_error)
            assert found.ends == pytest.approx(expected.ends, abs=luck + 1e-9), name

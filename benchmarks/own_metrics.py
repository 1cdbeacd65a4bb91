"""Do a user's own metrics cover on slices, which get fewer resamples? `python -m benchmarks.own_metrics`"""

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.study import audit, main, repeated
from reportgen import Metric

ROWS, POPULATION = 3000, 2_000_000


def risks(*shifts):
    """The log odds of each slice are moved by its shift, and the model knows it."""

    def world(rng, rows):
        group = rng.integers(len(shifts), size=rows)
        risk = expit(rng.normal(size=rows) * 1.5 + np.array(shifts)[group])
        return pd.DataFrame({"truth": 1 * (rng.random(rows) < risk), "score": risk, "slice": group})

    return world


def amounts(*scales, skew=0.0):
    def world(rng, rows):
        group, pred = rng.integers(len(scales), size=rows), rng.normal(50, 10, rows)
        error = rng.normal(size=rows) * np.exp(skew * rng.normal(size=rows)) * np.array(scales)[group]
        return pd.DataFrame({"truth": pred + error, "pred": pred, "slice": group})

    return world


def cost(truth, labels):
    return (5 * (truth > labels) + (truth < labels)).mean()


def found(truth, labels):
    return labels[truth == 1].mean()


def top_tenth(truth, score):
    return truth[score >= np.quantile(score, 0.9)].mean()


def squared(truth, pred):
    return ((truth - pred) ** 2).mean()


def ninth_decile(truth, pred):
    return np.quantile(np.abs(truth - pred), 0.9)


WORLDS = {
    "cost of mistakes": (risks(-1, -1, -1, -1), cost, "labels"),
    "recall, most events in one slice": (risks(0, -4, -4, -4), found, "labels"),
    "events in the top tenth": (risks(-2, -2, -2, -2), top_tenth, "scores"),
    "squared error, one slice twice as wide": (amounts(2, 1, 1, 1), squared, "numbers"),
    "squared error, a long tail": (amounts(1, 1, 1, 1, skew=0.5), squared, "numbers"),
    "90th percentile of the error": (amounts(1, 1, 1, 1), ninth_decile, "numbers"),
}


def covered(rng, name, inside, outside):
    world, function, needs = WORLDS[name]
    table = world(rng, ROWS)
    output = table.columns[1]
    metric, seed = Metric(function, needs=needs), int(rng.integers(2**31))
    result = audit(table, "truth", by="slice", metric=metric, resamples=2000, seed=seed, **{output: output})
    own = [one for one in result.estimates if one.slice and one.metric == function.__name__]
    gaps = [one for one in result.slice_gaps if one.metric == function.__name__]
    assert len(own) == len(gaps) == len(inside)

    def held(intervals, truths):
        return [one.low <= truths[int(one.slice.value)] <= one.high for one in intervals if one.ends]

    of_slices = held(own, inside)
    return sum(of_slices), len(of_slices), all(held(gaps, np.subtract(inside, outside)))


def own_metrics(scale):
    for name, (world, function, needs) in WORLDS.items():
        table = world(np.random.default_rng(0), POPULATION)
        truth, output, group = (table[column].to_numpy() for column in table)
        output = 1 * (output >= 0.5) if needs == "labels" else output
        inside, outside = (
            [float(function(truth[rows], output[rows])) for rows in (side(group, k) for k in range(4))]
            for side in (np.equal, np.not_equal)
        )
        held, given, gaps = repeated(covered, round(400 * scale), name, inside, outside).mean()
        yield {
            "function": name,
            "slices with an interval": f"{given / 4:.0%}",
            "which holds the truth": f"{held / given:.1%}",
            "all the gaps hold": f"{gaps:.1%}",
        }


if __name__ == "__main__":
    main("coverage.md", own_metrics)

"""What is pinned: an interval for every route, and a few whole audits.

After a deliberate change, `python -m tests.pins.pinned` writes the files anew. Their diff shows what moved.
"""

import json
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LinearRegression, LogisticRegression

import reportgen
from benchmarks.coverage_study.worlds import (
    Binary,
    Clustered,
    Independent,
    Multiclass,
    Panel,
    Regression,
    Timed,
    Weighted,
)
from reportgen.stats.intervals.retraining import corrected_t

FOLDER = Path(__file__).parent
SCORED = ("roc_auc", "average_precision", "brier", "log_loss")
FOR_RISKS = ("ks", "gini", "oe_ratio", "calibration_slope")
OF_CLASSES = ("accuracy", "recall", "f1", "balanced_accuracy", "mcc", *SCORED)
OF_NUMBERS = ("rmse", "mae", "r2", "mean_error", "median_absolute_error", "mape")
ROWS = Independent()
ZIPF = tuple((shares := 1 / np.arange(1, 31) ** 1.5) / shares.sum())
SETTINGS = [
    (Binary(0.3, 0.99), 30, ROWS, OF_CLASSES),
    (Binary(0.05, 0.8), 80, ROWS, OF_CLASSES),
    (Binary(0.15, 0.98), 200, ROWS, OF_CLASSES),
    (Binary(0.4, 0.85), 320, ROWS, OF_CLASSES),
    (Binary(0.05, 0.7), 1000, ROWS, OF_CLASSES),
    (Binary(0.3, 0.8), 2500, ROWS, OF_CLASSES),
    (Binary(0.2, 0.98), 200, Clustered(9), OF_CLASSES),
    (Binary(0.2, 0.9), 100, Weighted(), OF_CLASSES),
    (Binary(0.4, 0.8), 600, Timed(0.9), ("accuracy", "roc_auc")),
    (Multiclass((0.7, 0.25, 0.05), 2), 400, ROWS, ("balanced_accuracy", "f1_macro", "roc_auc", "brier")),
    (Multiclass(ZIPF, 3), 300, ROWS, ("balanced_accuracy", "f1_macro", "roc_auc")),
    (Multiclass((1 / 60,) * 60, 2.5), 400, ROWS, ("balanced_accuracy",)),
    (Regression("normal", 0.7), 6, ROWS, OF_NUMBERS),
    (Regression("normal", 0.7), 30, ROWS, OF_NUMBERS),
    *((Regression("laplace", 0.7), rows, ROWS, OF_NUMBERS) for rows in (24, 200, 1000)),
    *((Regression("lognormal", 0.7), rows, ROWS, OF_NUMBERS) for rows in (40, 150, 300, 500, 1000, 3000)),
    (Regression("lognormal", 0.7), 300, Clustered(15, 0.6), OF_NUMBERS),
    (Regression("laplace", 0.7), 600, Clustered(120, 0.6), OF_NUMBERS),
    (Regression("normal", 0.7), 1200, Panel(30), ("rmse", "mean_error")),
    *((Regression("normal", 0.7), 2000, Timed(rho), ("rmse", "mean_error")) for rho in (0.3, 0.7)),
    (Binary(0.2, 0.75), 150, ROWS, (*FOR_RISKS, "kappa", "quadratic_kappa")),
]


def mean_square(truth, pred):
    return np.mean((truth - pred) ** 2)


def _intervals():
    for place, (world, rows, design, metrics) in enumerate(SETTINGS):
        models, keywords = design.draw(world, rows, (1, 0.8), np.random.default_rng(place))
        ask = partial(reportgen.interval, resamples=300, jobs=1, **keywords)
        for metric in metrics:
            own, other = (model.score if metric in SCORED + FOR_RISKS else model.pred for model in models)
            options = {"task": "multiclass"} if world.columns > 1 else {}
            options |= {"classes": list(range(world.columns))} if own.ndim > 1 else {}
            call, name = (
                partial(ask, metric, models[0].truth, own, **options),
                f"{rows} rows; {world}; {design}",
            )
            yield f"{metric}; {name}", call
            yield f"{metric}, paired; {name}", partial(call, against=other)
        if isinstance(world, Regression) and rows <= 200:
            yield f"a function; {name}", partial(ask, mean_square, models[0].truth, models[0].pred)
    rng = np.random.default_rng(0)
    truth, step = rng.normal(size=4000), np.arange(4000)
    faint = truth + rng.normal(size=4000) + 0.17 * np.sin(step / 60)
    yield "a faint drift", partial(reportgen.interval, "mean_error", truth, faint, time=step, resamples=300)
    walk = truth[:200].cumsum()
    yield (
        "a random walk",
        partial(reportgen.interval, "mean_error", truth[:200], walk, time=step[:200], resamples=300),
    )
    labels = np.arange(40) % 2
    sure = np.abs(labels - np.linspace(0.001, 0.02, 40))
    for metric in ("brier", "log_loss"):
        yield f"{metric} without a miss", partial(reportgen.interval, metric, labels, sure, resamples=300)
    yield "a certain miss", partial(reportgen.interval, "log_loss", labels, np.r_[1, sure[1:]], resamples=300)
    spiked = np.random.default_rng(80).standard_t(4, 200)
    yield "a tame tail", partial(reportgen.interval, "rmse", truth[:200], truth[:200] + spiked, resamples=300)
    grades = np.repeat(np.arange(9), [150, 100, 70, 40, 20, 10, 4, 3, 2])
    guesses = np.where(step[: len(grades)] % 5, grades, 0)
    yield "scarce classes", partial(reportgen.interval, "balanced_accuracy", grades, guesses, resamples=300)
    pairs = step[:120] // 2
    even = partial(reportgen.interval, "balanced_accuracy", pairs, np.where(step[:120] % 5, pairs, 0))
    yield "two rows a class", partial(even, task="multiclass", resamples=300)
    flawless = partial(reportgen.interval, lambda true, pred: np.mean(true == pred), labels, labels)
    yield "a function without a miss", partial(flawless, resamples=300)
    skewed = truth[:35] + np.linspace(0, 1, 35) ** 1.9
    for metric in ("rmse", "mae"):
        yield f"{metric}, skewed", partial(reportgen.interval, metric, truth[:35], skewed, resamples=300)
    small = np.linspace(0.01, 1, 200)
    yield "truths near zero", partial(reportgen.interval, "mape", small, small + 0.1, resamples=300)
    few = partial(
        reportgen.interval, "roc_auc", step[:40] == 25, step[:40], resamples=20, method="percentile"
    )
    yield "few resamples", few


INTERVALS = dict(_intervals()) | {
    f"corrected t; {splits} splits": partial(corrected_t, np.linspace(0.7, 0.8, splits), 1 / 9, 0.025)
    for splits in (4, 5)
}


def pin_of(interval):
    ends = [None if end is None else float(f"{end:.8g}") for end in (interval.low, interval.high)]
    return [interval.method, *ends, interval.unreliable]


def _audits():
    rng = np.random.default_rng(0)
    a, b, noise = rng.normal(size=(3, 400))
    table = pd.DataFrame(
        {"a": a, "b": b, "region": np.resize(["north", "south"], 400), "day": np.arange(400)}
    )
    table = table.assign(ill=rng.random(400) < expit(2 * a + b), cost=10 + 2 * a + b * b + noise)
    table = table.assign(new=expit(2 * a + b), old=expit(a), grade=np.digitize(a + noise / 2, [-0.5, 0.8]))
    audit = partial(reportgen.audit, table, resamples=400, jobs=1)
    rules = ["roc_auc > old", "recall >= 0.7 in every slice", "no miscalibrated"]
    refit = {"features": ["a", "b"], "refits": 25}
    return {
        "two scores": partial(audit, "ill", score=["new", "old"], by="region", time="day", require=rules),
        "a regression": partial(audit, "cost", estimator=LinearRegression(), **refit),
        "three classes": partial(audit, "grade", estimator=LogisticRegression(tol=1e-10), holdout=0, **refit),
    }


AUDITS = _audits()


def figures_of(report):
    """Each leaf of the result by its path, without what names the run and without the points of charts."""

    def leaves(node, path):
        if isinstance(node, dict):
            for key in (key for key in node if key not in ("provenance", "histogram")):
                yield from leaves(node[key], f"{path}.{key}")
        elif isinstance(node, list) and len(node) > 4 and all(isinstance(item, int | float) for item in node):
            yield from leaves({"count": len(node), "sum": sum(node)}, path)
        elif isinstance(node, list):
            for place, item in enumerate(node):
                yield from leaves(item, f"{path}.{place}")
        else:
            yield path[1:], float(f"{node:.7g}") if isinstance(node, float) else node

    return dict(leaves(report.result.model_dump(mode="json", exclude_defaults=True), ""))


def _write(name, pins):
    lines = (f"{json.dumps(key)}: {json.dumps(pin, ensure_ascii=False)}" for key, pin in pins.items())
    (FOLDER / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


@cache
def read(name):
    return json.loads((FOLDER / f"{name.replace(' ', '-')}.json").read_text(encoding="utf-8"))


def about(pin, rel):
    return pytest.approx(pin, rel=rel, abs=rel / 1000) if isinstance(pin, float) else pin


def has_moved(name):
    return pin_of(INTERVALS[name]()) != [about(pin, 1e-5) for pin in read("intervals")[name]]


if __name__ == "__main__":
    _write("intervals", {name: pin_of(call()) for name, call in INTERVALS.items()})
    for name, call in AUDITS.items():
        _write(name.replace(" ", "-"), figures_of(call()))

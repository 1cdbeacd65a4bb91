"""Seconds for one interval of 2,000 resamples: TOOL METRIC METHOD ROWS. Runs in the tool's venv."""

import sys
import time

import numpy as np

tool, metric, method, rows = *sys.argv[1:4], int(sys.argv[4])


def arrays(seed):
    rng = np.random.default_rng(seed)
    if metric in ("rmse", "r2", "mean_error"):
        truth = rng.normal(size=rows)
        return truth, truth + rng.normal(size=rows)
    truth = rng.random(rows) < 0.3
    score = 1 / (1 + np.exp(1.6 - 1.5 * truth - rng.normal(size=rows)))
    return truth, (score if metric in ("roc_auc", "average_precision", "brier") else score >= 0.5)


def with_reportgen(truth, output, seed):
    import reportgen

    reportgen.interval(metric, truth, output, method=method, seed=seed)


def with_scipy(truth, output, seed):
    from scipy.stats import bootstrap
    from sklearn.metrics import roc_auc_score

    bootstrap((truth, output), roc_auc_score, paired=True, vectorized=False, n_resamples=2000, rng=seed)


def with_rapidstats(truth, output, seed):
    import rapidstats

    kind, sampling = method.split("/")
    bootstrap = rapidstats.Bootstrap(2000, method=kind, sampling_method=sampling, seed=seed)
    if metric == "mean_error":
        return bootstrap.mean(output - truth)
    names = {"rmse": "root_mean_squared_error", "brier": "brier_loss"}
    return getattr(bootstrap, names.get(metric, metric), bootstrap.confusion_matrix)(truth, output)


run, times = globals()[f"with_{tool}"], []
# New data and a new seed each time, so that nothing is reused. The first run pays for the imports.
while len(times) < 4 and sum(times) < 10:
    given = arrays(len(times))
    start = time.perf_counter()
    run(*given, seed=len(times))
    times.append(time.perf_counter() - start)
print(min(times))

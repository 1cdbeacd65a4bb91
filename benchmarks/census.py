"""The expected ROC AUC beside NannyML's CBPE, on its census data: docs/studies/monitoring.md."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

CHUNK, TRUTH, SCORE = 5000, "employed", "predicted_probability"


def ours(reference, today):
    import reportgen

    options = {"score": SCORE, "metric": "roc_auc", "quiet": True}
    fixed = reportgen.audit(reference[[TRUTH, SCORE]], TRUTH, **options)
    chunks = (today[[SCORE]][start : start + CHUNK] for start in range(0, len(today) - CHUNK + 1, CHUNK))
    return [reportgen.audit(chunk, TRUTH, reference=fixed, **options).expected[0].value for chunk in chunks]


def theirs(reference, today):
    import nannyml

    today = today[: len(today) // CHUNK * CHUNK]
    estimator = nannyml.CBPE(
        y_pred_proba=SCORE,
        y_pred="prediction",
        y_true=TRUTH,
        metrics=["roc_auc"],
        chunk_size=CHUNK,
        problem_type="classification_binary",
    )
    nannyml.UnivariateDriftCalculator([SCORE], chunk_size=CHUNK).fit(reference).calculate(today)
    return (
        estimator.fit(reference)
        .estimate(today)
        .filter(period="analysis")
        .to_df()["roc_auc", "value"]
        .tolist()
    )


def estimate(side, folder):
    import pandas as pd

    tables = (pd.read_parquet(f"{folder}/employment_MA_{part}.pq") for part in ("reference", "analysis"))
    print(json.dumps({"reportgen": ours, "NannyML": theirs}[side](*tables)))


def census(_scale):
    import numpy as np
    import pandas as pd
    from sklearn.metrics import roc_auc_score

    where = "import importlib.util as u; print(u.find_spec('nannyml').origin)"
    folder = Path(subprocess.check_output([PEER, "-c", where], text=True).strip()).parent / "datasets/data"
    score = pd.read_parquet(folder / "employment_MA_analysis.pq")[SCORE]
    truth = pd.read_parquet(folder / "employment_MA_analysis_target.pq")[TRUTH]
    starts = range(0, len(score) - CHUNK + 1, CHUNK)
    real = np.array([roc_auc_score(truth[at : at + CHUNK], score[at : at + CHUNK]) for at in starts])
    for side, python in (("reportgen", sys.executable), ("NannyML", PEER)):
        seconds = []
        for _ in range(3):
            start = time.perf_counter()
            printed = subprocess.check_output([python, "-m", "benchmarks.census", side, folder], text=True)
            seconds.append(time.perf_counter() - start)
        error = np.abs(json.loads(printed.splitlines()[-1]) - real).mean()
        yield {
            "tool": side,
            "chunks": len(real),
            "mean error in ROC AUC": f"{error:.4f}",
            "seconds": f"{min(seconds):.1f}",
        }


if __name__ == "__main__":
    os.environ["NML_DISABLE_USAGE_LOGGING"] = "1"  # or NannyML reports each call to its makers
    if len(sys.argv) == 3:
        estimate(*sys.argv[1:])
    else:
        from benchmarks.study import main

        PEER = sys.argv.pop()
        main("monitoring.md", census)

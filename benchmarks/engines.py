"""Do the engines give the plain audit of a large table, and do the intervals of their samples cover?

python -m benchmarks.engines agreement FOLDER [ENGINE ...]
python -m benchmarks.engines coverage
"""

import argparse
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import duckdb
import numpy as np
import pandas as pd
from scipy.special import expit

import reportgen
from benchmarks.speed.timing import print_header, print_row
from reportgen.result.digits import decimals_for

AUDITS = {
    "classifier": {"truth": "y", "score": "p", "by": "region", "require": ["roc_auc>=0.79", "no warnings"]},
    "regression": {
        "truth": "amount",
        "pred": "guess",
        "by": "region",
        "cluster": "customer",
        "require": "mae<=1.2",
    },
}


def loans(rows, seed):
    """Customers have five rows each and share a part of their errors. The small region errs far more."""
    rng = np.random.default_rng(seed)
    customer = rng.permutation(rows) // 5
    region = rng.choice(["north", "south", "isles"], rows // 5, p=[0.6, 0.39, 0.01])[customer]
    chance, guess = expit(rng.normal(-3, 1.4, rows)), rng.normal(10, 3, rows)
    error = (rng.normal(size=rows // 5)[customer] + rng.normal(size=rows)) * np.where(region == "isles", 5, 1)
    truths = {"y": (rng.random(rows) < chance).astype(np.int8), "amount": guess + error}
    return pd.DataFrame({"customer": customer, "region": region, "p": chance, "guess": guess, **truths})


@contextmanager
def opened(engine, file):
    if engine == "duckdb":
        yield duckdb.read_parquet(str(file))
    elif engine == "polars":
        import polars

        yield polars.scan_parquet(file)
    elif engine == "dask":
        import dask.dataframe
        from distributed import Client

        with Client(n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None):
            yield dask.dataframe.read_parquet(file, split_row_groups=True)
    else:
        from pyspark.sql import SparkSession

        settings = {
            "spark.driver.host": "127.0.0.1",
            "spark.ui.enabled": "false",
            "spark.driver.memory": "2g",
        }
        settings |= {"spark.sql.shuffle.partitions": "4"}
        with SparkSession.builder.master("local[2]").config(map=settings).getOrCreate() as session:
            yield session.read.parquet(str(file))


def by_key(report):
    return {(one.metric, one.slice and one.slice.value): one for one in report.estimates}


def agreement(folder, engines):
    """Prints how each engine's audit of five million rows differs from the plain one, which FOLDER keeps."""
    file = folder / "loans.parquet"
    if not file.exists():
        folder.mkdir(parents=True, exist_ok=True)
        loans(5_000_000, seed=0).to_parquet(file)
        for name, options in AUDITS.items():
            reportgen.audit(file, **options, quiet=True, out=folder / f"{name}.json")
    of_estimates = ("estimates", "printed alike", "largest gap, in last digits", "within the interval")
    print_header("engine", "audit", "read as", *of_estimates, "verdict", "plain verdict")
    for engine in engines:
        with opened(engine, file) as frame:
            for name, options in AUDITS.items():
                plain, report = (
                    reportgen.load(folder / f"{name}.json"),
                    reportgen.audit(frame, **options, quiet=True),
                )
                trusted = {key: one for key, one in by_key(plain).items() if one.ends and not one.unreliable}
                reduced = by_key(report)
                pairs = [(one, reduced[key]) for key, one in trusted.items()]
                alike = sum(
                    round(a.value, decimals_for(a)) == round(b.value, decimals_for(a)) for a, b in pairs
                )
                gap = max(abs(a.value - b.value) * 10 ** decimals_for(a) for a, b in pairs)
                within = sum(b.low <= a.value <= b.high for a, b in pairs)
                method = report.data.reduction.method
                digits = (alike, f"{gap:.2f}") if method == "counts" else ("", "")
                print_row(engine, name, method, len(pairs), *digits, within, report.verdict, plain.verdict)


def coverage(runs):
    """Prints how often a sample of 1,000 rows from a new table of 20,000 covers the population's score."""
    population = loans(1_000_000, seed=runs)
    small = {"limits.MOST_COLLECTED": 1000, "engines.counting.MOST_LINES": 10}
    small |= {"engines.sampling.SAMPLE_ROWS": 1000, "engines.sampling.ROWS_OF_A_GROUP": 200}
    metrics = {"classifier": ["roc_auc", "brier"], "regression": ["mae", "rmse"]}
    print_header("audit", "metric", "rows", "covered")
    for name, options in AUDITS.items():
        options = options | {"require": None, "metric": metrics[name], "resamples": 400, "quiet": True}
        truths = by_key(reportgen.audit(population, **options | {"resamples": 20}))
        covered = dict.fromkeys(truths, 0)
        for run in range(runs):
            patches = [mock.patch(f"reportgen.inputs.{limit}", value) for limit, value in small.items()]
            with patches[0], patches[1], patches[2], patches[3]:
                found = by_key(reportgen.audit(duckdb.from_df(loans(20_000, run)), seed=run, **options))
            for key, truth in truths.items():
                covered[key] += bool(found[key].ends and found[key].low <= truth.value <= found[key].high)
        for (metric, region), hits in covered.items():
            print_row(name, metric, region or "all", f"{hits / runs:.1%}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    studies = parser.add_subparsers(dest="study", required=True)
    of_engines = studies.add_parser("agreement")
    of_engines.add_argument("folder", type=Path)
    of_engines.add_argument("engines", nargs="*", default=["duckdb", "polars", "dask", "spark"])
    studies.add_parser("coverage").add_argument("--runs", type=int, default=200)
    arguments = parser.parse_args()
    if arguments.study == "agreement":
        agreement(arguments.folder, arguments.engines)
    else:
        coverage(arguments.runs)


if __name__ == "__main__":
    main()

"""Every feature at three sizes, by command and from Python: `python -m benchmarks.speed.features`."""

import argparse
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv

import reportgen
from benchmarks.speed import inputs
from benchmarks.speed.timing import REPORTGEN, compile_bytecode, print_header, print_row, timed

SIZES = (200, 10_000, 1_000_000)
SCORE = {"score": ["score"]}


@dataclass(frozen=True)
class Case:
    table: Callable
    options: dict
    sizes: tuple[int, ...] = SIZES
    suffix: str = ".csv"
    second: tuple[str, Callable] | None = None
    """An option that takes another table, and that table from the first."""


def in_context(**options):
    return Case(lambda rows: inputs.with_context(inputs.binary(rows))[["truth", "score", *options.values()]],
                SCORE | {option: [column] for option, column in options.items()})  # fmt: skip


def models(count, sizes):
    return Case(lambda rows: inputs.binary(rows, count), {"score": list(inputs.binary(1, count))[1:]}, sizes)


def in_four_slices(metric):
    return Case(inputs.customers, SCORE | {"metric": [metric], "by": ["amount0"]}, (3000,))


def write_csv(table, path):
    """By Arrow, which is ten times as quick as pandas."""
    pyarrow.csv.write_csv(pa.table(table), path, pyarrow.csv.WriteOptions(quoting_style="none"))


def classes(count):
    return {"score": [",".join(f"class{k}" for k in range(count))]}


SMALLER = (200, 10_000, 100_000)
CASES = {
    "binary": Case(inputs.binary, SCORE),
    "heavy ties": Case(lambda rows: inputs.binary(rows, decimals=1), SCORE),
    "regression": Case(inputs.regression, {"pred": ["pred"]}),
    "100 classes": Case(lambda rows: inputs.labels(rows, 100), {"pred": ["pred"]}, (1000, *SIZES[1:])),
    "1,000 classes": Case(
        lambda rows: inputs.labels(rows, 1000), {"pred": ["pred"]}, (10_000, 100_000, 1_000_000)
    ),
    "100 class probabilities": Case(
        lambda rows: inputs.probabilities(rows, 100), classes(100), (1000, *SMALLER[1:])
    ),
    "1,000 class probabilities": Case(
        lambda rows: inputs.probabilities(rows, 1000), classes(1000), (10_000,)
    ),
    "60 models": models(60, (400_000,)),
    "90 models": models(90, SIZES),
    "50 slices": in_context(by="region"),
    "clusters of ten": in_context(cluster="patient"),
    "time blocks": in_context(time="day"),
    "weights": in_context(weight="weight"),
    "a user's metric": Case(inputs.binary, SCORE | {"metric": [f"{inputs.__file__}:expected_cost"]}),
    "scikit-learn's AUC, four slices": in_four_slices("sklearn.metrics:roc_auc_score"),
    "a function that calls it, four slices": in_four_slices(f"{inputs.__file__}:wrapped_auc"),
    "500-tree forest": Case(inputs.training, {"model": [f"{inputs.__file__}:forest"]}),
    "200 refits": Case(inputs.training, {"estimator": [f"{inputs.__file__}:logistic"]}, SMALLER),
    "500 columns": Case(inputs.wide, SCORE, SMALLER),
    "xlsx": Case(inputs.binary, SCORE, SMALLER, ".xlsx"),
    "Parquet": Case(inputs.customers, SCORE, suffix=".parquet"),
    "JSON Lines": Case(inputs.binary, SCORE, suffix=".jsonl"),
    "20 other columns and an id": Case(inputs.customers, SCORE),
    "--where": Case(inputs.customers, SCORE | {"where": ["kind2!=k1", "amount0>5"]}),
    "--truth-from": Case(
        inputs.customers,
        SCORE | {"id": ["id"]},
        second=("truth_from", lambda t: t[["id", "truth"]][::-1].reset_index(drop=True)),
    ),
    "--model-column": Case(inputs.long, {"score": ["p"], "model_column": ["name"], "id": ["id"]}),
    "--count": Case(inputs.counted, SCORE | {"count": ["n"]}),
    "a bound on every slice": Case(
        inputs.customers, SCORE | {"by": ["kind3", "amount0"], "require": ["roc_auc >= 0.5 in every slice"]}
    ),
    "--search of 20 columns": Case(inputs.customers, SCORE | {"search": ["all"]}),
    "--protected and --cost": Case(
        inputs.customers,
        SCORE | {"protected": ["kind0", "kind1"], "favourable": ["unflagged"], "cost": ["fn=5,fp=1"]},
    ),
    "--fold": Case(
        inputs.folds, {"score": ["score", "score1", "score2"], "fold": ["fold,repeat"], "id": ["id"]}
    ),
    "--reference and --watch": Case(
        inputs.customers,
        SCORE | {"watch": ["all"]},
        second=("reference", lambda table: inputs.customers(len(table) + 1)),
    ),
    "no labels yet": Case(
        lambda rows: inputs.binary(rows).assign(truth=None),
        SCORE,
        second=("reference", lambda table: inputs.binary(len(table) + 1)),
    ),
    "item scores": Case(
        inputs.marks, {"truth": [], "item_score": ["mark"], "model_column": ["system"], "id": ["item"]}
    ),
    "20 labels": Case(inputs.tags, {"pred": ["pred"]}),
    "quantiles": Case(inputs.quantiles, {"quantile": ["0.1=low", "0.5=pred", "0.9=high"]}),
}
WRITERS = {
    ".csv": write_csv,
    ".xlsx": partial(pd.DataFrame.to_excel, index=False),
    ".parquet": pd.DataFrame.to_parquet,
    ".jsonl": partial(pd.DataFrame.to_json, orient="records", lines=True),
}


def through_command(case, table, second, folder):
    options = {"truth": ["truth"]} | case.options
    WRITERS[case.suffix](table, data := folder / f"data{case.suffix}")
    for option, other in second.items():
        write_csv(other, path := folder / "second.csv")
        options[option] = [path]
    flags = [
        f"--{option.replace('_', '-')}={value}" for option, values in options.items() for value in values
    ]
    return timed(REPORTGEN, "audit", data, *flags, "--out", folder / "audit.html")


def through_python(case, table, second):
    """Seconds from a frame to a result, with the imports done."""
    given = {"truth": ["truth"]} | case.options
    options = {name: values[0] if len(values) == 1 else values for name, values in given.items() if values}
    start = time.perf_counter()
    reportgen.audit(table, quiet=True, **options, **second)
    return time.perf_counter() - start


def history(folder):
    runs = folder / "runs"
    reportgen.audit(inputs.binary(2000), "truth", score="score", history=runs)
    (stored,) = runs.glob("*.json")
    for copy in range(999):
        shutil.copy(stored, stored.with_stem(f"{stored.stem}{copy}"))
    run = timed(REPORTGEN, "history", runs, "--out", folder / "history.html")
    print_row("the history page", "1,000 runs", f"{run.seconds:.1f}", "", f"{run.mebibytes:.0f}")


def measure(case, rows):
    table = case.table(rows)
    second = {case.second[0]: case.second[1](table)} if case.second else {}
    with tempfile.TemporaryDirectory() as folder:
        return through_command(case, table, second, Path(folder)), through_python(case, table, second)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--case", action="append", choices=[*CASES, "history"])
    parser.add_argument("--most-rows", type=int, default=sys.maxsize)
    options = parser.parse_args()
    compile_bytecode()
    through_python(CASES["binary"], inputs.binary(100), {})
    print_header("case", "rows", "command", "Python", "MiB")
    for name in options.case or [*CASES, "history"]:
        if name == "history":
            with tempfile.TemporaryDirectory() as folder:
                history(Path(folder))
            continue
        sizes = [rows for rows in CASES[name].sizes if rows <= options.most_rows]
        runs, seconds = zip(*(measure(CASES[name], rows) for rows in sizes), strict=True)
        print_row(
            name,
            " / ".join(f"{rows:,}" for rows in sizes),
            " / ".join(f"{run.seconds:.1f}" for run in runs),
            " / ".join(f"{one:.2f}" for one in seconds),
            f"{runs[-1].mebibytes:.0f}",
        )

"""Every feature at three sizes, by command and from Python: `python -m benchmarks.speed.features`."""

import argparse
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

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


def in_context(**options):
    return Case(lambda rows: inputs.with_context(inputs.binary(rows))[["truth", "score", *options.values()]],
                SCORE | {option: [column] for option, column in options.items()})  # fmt: skip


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
    "90 models": Case(lambda rows: inputs.binary(rows, 90), {"score": list(inputs.binary(1, 90))[1:]}),
    "50 slices": in_context(by="region"),
    "clusters of ten": in_context(cluster="patient"),
    "time blocks": in_context(time="day"),
    "weights": in_context(weight="weight"),
    "a user's metric": Case(inputs.binary, SCORE | {"metric": [inputs.expected_cost]}),
    "500-tree forest": Case(inputs.training, {"model": [f"{inputs.__file__}:forest"]}),
    "200 refits": Case(inputs.training, {"estimator": [f"{inputs.__file__}:logistic"]}, SMALLER),
    "500 columns": Case(inputs.wide, SCORE, SMALLER),
    "xlsx": Case(inputs.binary, SCORE, SMALLER, ".xlsx"),
}


def through_command(case, table, folder):
    if any(callable(value) for values in case.options.values() for value in values):
        return "n/a"
    data = folder / f"data{case.suffix}"
    (table.to_csv if case.suffix == ".csv" else table.to_excel)(data, index=False)
    flags = [
        word for option, values in case.options.items() for value in values for word in (f"--{option}", value)
    ]
    run = timed(REPORTGEN, "audit", data, "--truth", "truth", *flags, "--out", folder / "audit.html")
    return f"{run.seconds:.1f} s, {run.mebibytes:.0f} MiB"


def through_python(case, table):
    """A frame to a result, with the imports done."""
    options = {name: values[0] if len(values) == 1 else values for name, values in case.options.items()}
    start = time.perf_counter()
    reportgen.audit(table, "truth", quiet=True, **options)
    return f"{time.perf_counter() - start:.2f} s"


def history(folder):
    runs = folder / "runs"
    reportgen.audit(inputs.binary(2000), "truth", score="score", history=runs)
    (stored,) = runs.glob("*.json")
    for copy in range(999):
        shutil.copy(stored, stored.with_stem(f"{stored.stem}{copy}"))
    run = timed(REPORTGEN, "history", runs, "--out", folder / "history.html")
    print_row("history", "1,000 runs", f"{run.seconds:.1f} s, {run.mebibytes:.0f} MiB", "n/a")


def measure(name, rows):
    case = CASES[name]
    through_python(CASES["binary"], inputs.binary(100))
    table = case.table(rows)
    with tempfile.TemporaryDirectory() as folder:
        print_row(name, f"{rows:,}", through_command(case, table, Path(folder)), through_python(case, table))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--case", action="append", choices=[*CASES, "history"])
    parser.add_argument("--most-rows", type=int, default=sys.maxsize)
    options = parser.parse_args()
    compile_bytecode()
    print_header("case", "rows", "command, file to HTML", "Python, frame to result")
    for name in options.case or [*CASES, "history"]:
        if name == "history":
            with tempfile.TemporaryDirectory() as folder:
                history(Path(folder))
            continue
        for rows in CASES[name].sizes:
            if rows <= options.most_rows:
                measure(name, rows)

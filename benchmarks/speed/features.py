"""Every feature at three sizes, by command and from Python: `python -m benchmarks.speed.features`.

`--case` and `--rows` choose a part. `--against FOLDER` times the command against another checkout, such as an
earlier release from `git archive`, whose dependencies must be installed here.
"""

import argparse
import shutil
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv

import reportgen
from benchmarks.speed import inputs
from benchmarks.speed.timing import REPORTGEN, compile_bytecode, installed, print_header, print_row, timed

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
    writes: tuple[str, str] | None = None
    """An option that names a file, and its suffix. The file is written from Python too."""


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


RUNS = list(inputs.binary(1, 10))[1:]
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
    "--count with BCa": Case(inputs.counted, SCORE | {"count": ["n"], "method": ["bca"]}, (475_000,)),
    "--count with 50 slices": Case(
        lambda rows: inputs.with_context(inputs.counted(rows))[["truth", "score", "n", "region"]],
        SCORE | {"count": ["n"], "by": ["region"]},
    ),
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
    "--follow-up": Case(inputs.patients, SCORE | {"follow_up": ["years"], "horizon": [5]}),
    "--exposure": Case(inputs.policies, {"pred": ["pred"], "exposure": ["years"]}),
    "--grade": Case(inputs.graded, SCORE | {"grade": ["grade"]}),
    "--runs, two groups of five": Case(
        lambda rows: inputs.binary(rows, 10),
        {"score": RUNS, "runs": [f"new={','.join(RUNS[:5])}", f"old={','.join(RUNS[5:])}"]},
    ),
    "--checked": Case(inputs.judged, {"truth": [], "item_score": ["judge"], "checked": ["people"]}),
    "importance of 30 inputs": Case(inputs.features, {"model": [f"{inputs.__file__}:booster"]}, SMALLER),
    "--mistakes as CSV": Case(inputs.customers, SCORE | {"id": ["id"]}, writes=("mistakes", ".csv")),
    "--mistakes as a workbook": Case(inputs.binary, SCORE, SMALLER, writes=("mistakes", ".xlsx")),
    "Word, 50 slices": replace(in_context(by="region"), writes=("out", ".docx")),
    "workbook, 50 slices": replace(in_context(by="region"), writes=("out", ".xlsx")),
}
WRITERS = {
    ".csv": write_csv,
    ".xlsx": partial(pd.DataFrame.to_excel, index=False),
    ".parquet": pd.DataFrame.to_parquet,
    ".jsonl": partial(pd.DataFrame.to_json, orient="records", lines=True),
}


def prepared(case, rows, folder):
    """Returns the command, with its files written, and the keywords of the same audit in Python."""
    table, options = case.table(rows), {"truth": ["truth"]} | case.options
    if case.writes:
        options[case.writes[0]] = [folder / f"written{case.writes[1]}"]
    keywords = {name: values[0] if len(values) == 1 else values for name, values in options.items() if values}
    WRITERS[case.suffix](table, data := folder / f"data{case.suffix}")
    if case.second:
        option, second_from = case.second
        keywords[option], options[option] = second_from(table), [folder / "second.csv"]
        write_csv(keywords[option], folder / "second.csv")
    options.setdefault("out", [folder / "audit.html"])
    flags = [
        f"--{option.replace('_', '-')}={value}" for option, values in options.items() for value in values
    ]
    return (REPORTGEN, "audit", data, *flags), {"data": table, **keywords}


def through_python(keywords):
    """Seconds from a frame to a result, with the imports done."""
    start = time.perf_counter()
    reportgen.audit(**keywords, quiet=True)
    return time.perf_counter() - start


def history(folder):
    runs = folder / "runs"
    reportgen.audit(inputs.binary(2000), "truth", score="score", history=runs)
    (stored,) = runs.glob("*.json")
    for copy in range(999):
        shutil.copy(stored, stored.with_stem(f"{stored.stem}{copy}"))
    run = timed(REPORTGEN, "history", runs, "--out", folder / "history.html")
    print_row("the history page", "1,000 runs", f"{run.seconds:.1f}", "", f"{run.mebibytes:.0f}")


def both_ways(name, sizes, repeats):
    runs, seconds = [], []
    for rows in sizes:
        with tempfile.TemporaryDirectory() as folder:
            command, keywords = prepared(CASES[name], rows, Path(folder))
            runs.append(timed(*command, repeats=repeats))
            seconds.append(min(through_python(keywords) for _ in range(repeats)))
    print_row(
        name,
        " / ".join(f"{rows:,}" for rows in sizes),
        " / ".join(f"{run.seconds:.1f}" for run in runs),
        " / ".join(f"{one:.2f}" for one in seconds),
        f"{runs[-1].mebibytes:.0f}",
    )


def against(package, name, sizes, repeats):
    for rows in sizes:
        with tempfile.TemporaryDirectory() as folder:
            command, _keywords = prepared(CASES[name], rows, Path(folder))
            # The two take turns, so that a busy spell slows both.
            rounds = [(timed(*command), timed(*command, package=package)) for _ in range(repeats)]
        ours, theirs = map(min, zip(*rounds, strict=True))
        print_row(
            name,
            f"{rows:,}",
            f"{ours.seconds:.1f} / {theirs.seconds:.1f}",
            f"{ours.seconds / theirs.seconds:.2f}",
            f"{ours.processor_seconds:.1f} / {theirs.processor_seconds:.1f}",
            f"{ours.mebibytes:.0f} / {theirs.mebibytes:.0f}",
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--case", action="append", choices=[*CASES, "history"], help="repeats; write --case=--count"
    )
    parser.add_argument("--rows", action="append", type=int, help="in place of each case's sizes; repeats")
    parser.add_argument("--repeats", type=int, default=1, help="take the best of so many runs")
    parser.add_argument("--against", type=Path, metavar="FOLDER")
    options = parser.parse_args()
    names = options.case or [*CASES, "history"]
    sizes = {name: options.rows or CASES[name].sizes for name in names if name in CASES}
    compile_bytecode()
    if options.against:
        if not (options.against / "reportgen").is_dir():
            parser.error(f"{options.against} holds no checkout of reportgen")
        print_header("case", "rows", "seconds, here / there", "ratio", "processor seconds", "MiB")
        with installed(options.against) as package:
            for name in sizes:
                against(package, name, sizes[name], options.repeats)
        return
    through_python({"data": inputs.binary(100), "truth": "truth", "score": "score"})
    print_header("case", "rows", "command", "Python", "MiB")
    for name in sizes:
        both_ways(name, sizes[name], options.repeats)
    if "history" in names:
        with tempfile.TemporaryDirectory() as folder:
            history(Path(folder))


if __name__ == "__main__":
    main()

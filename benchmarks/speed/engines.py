"""A large folder of Parquet files to HTML, beside DuckDB's own GROUP BY and an audit of a plain table.

    python -m benchmarks.speed.engines FOLDER

The files take 1 GB. They are made in FOLDER on the first run, and kept for the next.
"""

import argparse
import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.speed.timing import REPORTGEN, compile_bytecode, print_header, print_row, timed

MONTHS, ROWS_OF_A_MONTH = 20, 5_000_000
OPTIONS = ("--truth", "y", "--score", "p", "--by", "region", "--quiet")
GROUP_BY = """
import duckdb, sys
rows = duckdb.read_parquet(sys.argv[1] + "/*/*.parquet")
rows.aggregate("y, round(p, 4), region, count(*)").df()
"""


def loans(rows, seed):
    rng = np.random.default_rng(seed)
    chance = expit(rng.normal(-1.5, 1.3, rows))
    regions = pd.Categorical.from_codes(rng.choice(5, rows, p=[0.4, 0.3, 0.2, 0.09, 0.01]), list("ABCDE"))
    amount = rng.integers(100, 5000, rows, dtype=np.int16)
    return pd.DataFrame(
        {"y": (rng.random(rows) < chance).astype(np.int8), "p": chance, "region": regions, "amount": amount}
    )


def make_files(folder):
    """Makes the folders `100` and `25`, named for their millions of rows, and a plain table."""
    for month in range(MONTHS):
        name = Path(f"month={2024 + month // 12}-{month % 12 + 1:02}", "rows.parquet")
        file, link = folder / "100" / name, folder / "25" / name
        if not file.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            loans(ROWS_OF_A_MONTH, month).to_parquet(file, use_dictionary=["y", "region", "amount"])
        if month < MONTHS / 4 and not link.exists():
            link.parent.mkdir(parents=True, exist_ok=True)
            link.hardlink_to(file)
    loans(100_000, MONTHS).to_parquet(folder / "plain.parquet")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--repeats", type=int, default=2)
    arguments = parser.parse_args()
    folder, repeats = arguments.folder, arguments.repeats
    make_files(folder)
    compile_bytecode()

    def audit(work, data, *more):
        outputs = ("--out", folder / "report.html", "--out", folder / "report.json")
        run = timed(REPORTGEN, "audit", folder / data, *OPTIONS, *more, *outputs, repeats=repeats)
        reduction = json.loads((folder / "report.json").read_text())["data"].get("reduction")
        print_row(
            work, reduction["method"] if reduction else "whole", f"{run.seconds:.1f}", f"{run.mebibytes:.0f}"
        )
        return run

    print_header("work", "read as", "seconds", "MiB")
    grouped = timed(sys.executable, "-c", GROUP_BY, folder / "100", repeats=repeats)
    print_row(
        "DuckDB's GROUP BY of 100 million rows", "", f"{grouped.seconds:.1f}", f"{grouped.mebibytes:.0f}"
    )
    plain = audit("a plain audit of 100,000 rows", "plain.parquet")
    audit("25 million rows", "25")
    large = audit("100 million rows", "100")
    audit("one month of five million rows among them", "100", "--where", "month=2024-03")
    audit("100 million rows, also sliced by an amount", "100", "--by", "amount")
    ratio = large.seconds / (grouped.seconds + plain.seconds)
    print(f"\n100 million rows take {ratio:.1f} times as long as the GROUP BY and the plain audit together.")


if __name__ == "__main__":
    main()

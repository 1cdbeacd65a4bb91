"""Run the study and write its tables: `python -m benchmarks.coverage_study`."""

import argparse
from pathlib import Path

import pandas as pd
from joblib import Parallel, delayed

from benchmarks.coverage_study.cells import CELLS, simulate
from benchmarks.coverage_study.tables import with_tables

DOCS = Path(__file__).parents[2] / "docs/studies"
KEY = ["question", "rows", "world", "design", "metric"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-sets", type=int, default=1000)
    parser.add_argument("--resamples", type=int, default=1000)
    parser.add_argument("--cells", default="", help="rerun only the cells whose description holds this text")
    parser.add_argument("--metric", action="append", help="rerun only this metric")
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()

    cells = [cell for cell in CELLS if options.cells in str(cell)]
    runs = Parallel(options.jobs, verbose=5)(
        delayed(simulate)(cell, options.data_sets, options.resamples, options.metric) for cell in cells
    )
    table, stored = pd.DataFrame([record for run in runs for record in run]), DOCS / "coverage.csv"
    if options.cells or options.metric:
        table = pd.concat([pd.read_csv(stored), table]).groupby(KEY, sort=False, as_index=False).last()
    table.to_csv(stored, index=False)
    page = DOCS / "coverage.md"
    page.write_text(with_tables(page.read_text(encoding="utf-8"), table), encoding="utf-8")


if __name__ == "__main__":
    main()

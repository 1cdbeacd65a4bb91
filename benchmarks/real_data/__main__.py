"""Run the study and write its tables: `python -m benchmarks.real_data`."""

import argparse
from pathlib import Path

import pandas as pd
from joblib import Parallel, delayed

from benchmarks.real_data.audits import audit_cell
from benchmarks.real_data.populations import SOURCES
from benchmarks.real_data.tables import with_tables

DOCS = Path(__file__).parents[2] / "docs/studies"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--audits", type=int, default=1000)
    parser.add_argument("--resamples", type=int, default=1000)
    parser.add_argument("--metric", action="append", help="rerun only this metric")
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()

    runs = Parallel(options.jobs, verbose=5)(
        delayed(audit_cell)(source, rows, options.audits, options.resamples, options.metric)
        for source in SOURCES
        for rows in source.sizes
    )
    table = pd.DataFrame([record for run in runs for record in run])
    if options.metric:
        table = pd.concat([pd.read_csv(DOCS / "real-data.csv"), table])
        table = table.groupby(["population", "rows", "metric", "paired"], sort=False, as_index=False).last()
    table.to_csv(DOCS / "real-data.csv", index=False)
    page = DOCS / "real-data.md"
    page.write_text(with_tables(page.read_text(encoding="utf-8"), table), encoding="utf-8")


if __name__ == "__main__":
    main()

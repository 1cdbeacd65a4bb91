"""Run the study and write its tables: `python -m benchmarks.real_data`."""

import argparse
from pathlib import Path

import pandas as pd
from joblib import Parallel, delayed

from benchmarks.real_data.audits import audit_cell
from benchmarks.real_data.populations import NEW_SOURCES, SOURCES
from benchmarks.real_data.tables import with_tables

DOCS = Path(__file__).parents[2] / "docs/studies"
KEY = ["population", "rows", "metric", "paired"]
OF_ROWS_NEEDED = ["standard", "audits_for_rows", "rows_needed", "rows_needed_for_half", "standard_false_pass"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--audits", type=int, default=1000)
    parser.add_argument("--resamples", type=int, default=1000)
    parser.add_argument("--metric", action="append", help="rerun only this metric")
    parser.add_argument("--task", action="append", help="rerun only the populations of this task")
    parser.add_argument("--new", action="store_true", help="rerun only the new populations")
    parser.add_argument(
        "--rows-needed", action="store_true", help="keep the stored false passes, which take more audits"
    )
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()

    runs = Parallel(options.jobs, verbose=5)(
        delayed(audit_cell)(source, rows, options.audits, options.resamples, options.metric)
        for source in (NEW_SOURCES if options.new else SOURCES + NEW_SOURCES)
        if source.task in (options.task or [source.task])
        for rows in source.sizes
    )
    table = pd.DataFrame([record for run in runs for record in run])
    if options.metric or options.task or options.new or options.rows_needed:
        stored = pd.read_csv(DOCS / "real-data.csv")
        order, stored, fresh = stored.columns, stored.set_index(KEY), table.set_index(KEY)
        table = pd.concat([stored, fresh[~fresh.index.isin(stored.index)]])
        columns = OF_ROWS_NEEDED if options.rows_needed else fresh.columns
        table.loc[fresh.index, columns] = fresh[columns]
        table = table.reset_index()[order]
    table = table.astype({"audits": "Int64", "audits_for_rows": "Int64"})
    table.to_csv(DOCS / "real-data.csv", index=False)
    page = DOCS / "real-data.md"
    page.write_text(with_tables(page.read_text(encoding="utf-8"), table), encoding="utf-8")


if __name__ == "__main__":
    main()

"""What the studies of whole audits share: repeated runs, and a command that writes their tables."""

import argparse
import importlib
import sys
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import reportgen
from benchmarks.markdown import filled, markdown

DOCS = Path(__file__).parents[1] / "docs/studies"


def audit(data=None, truth=None, **options):
    return reportgen.audit(data, truth, **{"resamples": 500, "jobs": 1, "quiet": True} | options).result


def alarms(result):
    return {finding.code for finding in result.findings if finding.severity != "note"}


def repeated(trial, count, *arguments):
    """A row for each run of `trial(rng, *arguments)`. Its name and arguments set the random streams."""
    stream = zlib.crc32(repr([trial.__name__, *(getattr(x, "shape", x) for x in arguments)]).encode())
    runs = Parallel(-1)(
        delayed(trial)(np.random.default_rng([stream, run]), *arguments) for run in range(count)
    )
    return pd.DataFrame(runs).astype(float)


def share(trial, count, *arguments):
    """The mean of a trial's one figure."""
    return repeated(trial, round(count), *arguments).iloc[:, 0].mean()


def main(page, *parts):
    """Each part yields the rows of the page's table of the same name."""
    parser = argparse.ArgumentParser(description=f"Run a study and write the tables of docs/studies/{page}.")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of audits")
    parser.add_argument("--only", action="append", choices=[part.__name__ for part in parts])
    options = parser.parse_args()
    # Workers cannot find the cached functions of `__main__`, so the study is imported again under its name.
    study = importlib.import_module(sys.modules["__main__"].__spec__.name)
    for part in (getattr(study, part.__name__) for part in parts):
        if part.__name__ in (options.only or [part.__name__]):
            print(table := markdown(pd.DataFrame(part(options.scale))), end="\n\n", flush=True)
            text = (DOCS / page).read_text(encoding="utf-8")
            (DOCS / page).write_text(filled(text, {part.__name__: table}), encoding="utf-8")

"""Runs and tables for the tests of monitoring."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

import reportgen
from tests.render.reading import Page
from tests.support.commands import ROOT

CASES = ROOT / "tests/cases/history"


def run(table, **options):
    table = CASES / f"{table}.csv" if isinstance(table, str) else table
    model = {} if "pred" in options else {"score": "p"}
    return reportgen.audit(table, "y", **{"history": "runs", "resamples": 500} | model | options)


def alarms(report):
    return {finding.code for finding in report.findings if finding.severity != "note"}


def history_page(command):
    assert command("history", "runs", "--out", "h.html").status == 0
    return Page(Path("h.html").read_text(encoding="utf-8")).text


def applicants(seed, rows=2000, shift=0.0, noise=0.0):
    rng = np.random.default_rng(seed)
    odds = rng.normal(-1.5 + shift, 1.3, rows)
    table = pd.DataFrame({"y": rng.random(rows) < expit(odds), "age": rng.normal(40, 10, rows)})
    shown = odds + noise * np.random.default_rng([seed, 1]).normal(size=rows)
    return table.assign(y=table.y.astype(int), p=expit(shown), plan=rng.choice(list("abc"), rows))

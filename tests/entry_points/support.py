"""What the tests of the doors and of scheduling share."""

import os
import shlex
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.cli import exit_status

ROOT = Path(__file__).parents[2]
FIXTURES = ROOT / "tests" / "fixtures"
COMMAND = Path(sys.executable).with_name("reportgen")
AUDIT = ("audit", "data.csv", "--truth", "outcome", "--score", "risk", "--resamples", "200")


def predictions(seed=0, rows=400):
    """A calibrated score with a ROC AUC of 5/6, and a weaker one."""
    rng = np.random.default_rng(seed)
    risk = rng.random(rows)
    return pd.DataFrame(
        {
            "outcome": (rng.random(rows) < risk).astype(int),
            "risk": risk,
            "old": (risk + 2 * rng.random(rows)) / 3,
            "region": rng.choice(["north", "south"], rows),
        }
    )


def installed(*arguments, env=None, **options):
    """The command as a user runs it."""
    environment = os.environ | (env or {})
    return subprocess.run([COMMAND, *arguments], capture_output=True, text=True, env=environment, **options)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working folder, holding data.csv."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.delenv("SOURCE_DATE_EPOCH", raising=False)
    predictions().to_csv("data.csv", index=False)
    return tmp_path


@pytest.fixture
def command(folder, capsys):
    """The command in this process, which spares the imports."""

    def run(*arguments):
        status = exit_status([str(argument) for argument in arguments])
        printed = capsys.readouterr()
        return SimpleNamespace(status=status, out=printed.out, err=printed.err)

    return run


@pytest.fixture
def no_audit(monkeypatch):
    """Fails the test if the long work starts."""
    monkeypatch.setattr("reportgen.run.job.run_audit", lambda settings: pytest.fail("The audit started."))


@pytest.fixture
def case(command):
    """Audits a file of tests/cases, named first in the line, through the command."""

    def run(line):
        name, *options = shlex.split(line)
        (file,) = ROOT.glob(f"tests/cases/*/{name}")
        done = command("audit", file, *options, "--out", "r.json")
        done.result = reportgen.load("r.json").result if Path("r.json").exists() else None
        return done

    return run

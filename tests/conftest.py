"""The fixtures that tests of several folders use. Plain functions that they share are in `support/`."""

import gc
import os
import shlex
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn.base import BaseEstimator, RegressorMixin

import reportgen
from reportgen.cli import exit_status
from reportgen.metrics.predictions import Predictions
from tests.support.commands import ROOT, predictions


def pytest_runtest_setup(item):
    if item.get_closest_marker("posix") and os.name != "posix":
        pytest.skip("needs a POSIX system")


def pytest_collection_finish():
    """The libraries' many objects live to the end, so the collector need not search them again."""
    gc.freeze()


@pytest.fixture(scope="session")
def reference():
    """The folder of real files with published answers, which are not part of the repository."""
    folder = os.environ.get("REPORTGEN_REFERENCE_DATA")
    if not folder:
        pytest.skip("REPORTGEN_REFERENCE_DATA is not set")
    return Path(folder)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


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


@pytest.fixture
def simulated():
    """Predictions of a fair model for a task; `decimals` rounds the scores, to make ties."""

    def make(task, rows, rng, decimals=12):
        if task == "regression":
            truth = 20 + 3 * rng.normal(size=rows)
            return Predictions(task, truth.round(decimals), (truth + rng.normal(size=rows)).round(decimals))
        if task == "rates":
            rate = rng.lognormal(0, 0.5, rows)
            return Predictions(task, rng.poisson(rate).astype(float), rate.round(decimals))
        if task == "binary":
            truth = (rng.random(rows) < 0.35).astype(int)
            score = expit(2 * truth - 1 + rng.normal(size=rows)).round(decimals)
            return Predictions(task, truth, (score >= 0.5).astype(int), score, 2, True, 0.5)
        truth = rng.choice(4, rows, p=[0.4, 0.3, 0.15, 0.15])
        score = softmax((rng.normal(size=(rows, 4)) + 1.5 * np.eye(4)[truth]).round(decimals - 1), axis=1)
        return Predictions(task, truth, score.argmax(axis=1), score, 4, True)

    return make


@pytest.fixture(scope="session")
def audit():
    """A small, quick audit, for tests that are about refits and not about resamples of the scored rows."""

    def run(*data, **options):
        return reportgen.audit(*data, **({"refits": 30, "resamples": 300, "jobs": 1} | options))

    return run


@pytest.fixture
def numbers():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(200, 3))
    return features, features @ [1, -1, 0.5] + rng.normal(size=200)


@pytest.fixture
def classes():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(300, 3))
    return features, (rng.random(300) < expit(features @ [2, -1, 0.5])).astype(int)


@pytest.fixture(scope="session")
def severities():
    return lambda report: {finding.code: finding.severity for finding in report.findings}


@pytest.fixture
def spy():
    """A recipe that notes, for each fit, the first column of the rows that it trains on and predicts."""
    fits = []

    class Spy(RegressorMixin, BaseEstimator):
        def fit(self, features, truth):
            self.mean_, self.predicted_ = np.mean(truth), []
            fits.append((np.asarray(features)[:, 0].astype(int), self.predicted_))
            return self

        def predict(self, features):
            self.predicted_.append(np.asarray(features)[:, 0].astype(int))
            return np.full(len(features), self.mean_)

    return Spy(), fits

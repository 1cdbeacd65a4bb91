"""What the tests of comments, Word files and workbooks share."""

from pathlib import Path

import pytest

import reportgen
from tests.support.commands import predictions


@pytest.fixture(scope="session")
def report():
    """A small audit that fails its requirement."""
    options = {"score": "risk", "by": "region", "require": "roc_auc>=0.99", "metric": "roc_auc"}
    return reportgen.audit(predictions(rows=200), "outcome", resamples=100, **options)


@pytest.fixture
def stored(folder, report):
    """The working folder holds that audit's result.json, and the reviewer's opinion.md."""
    report.save("result.json")
    Path("opinion.md").write_text("**Approved** in spite of 0.123.\n\n1. Recalibrate.\n2. Come back.\n")

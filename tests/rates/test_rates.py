"""The figures of predicted rates, against other software, and in every arrangement of the table."""

import numpy as np
import pytest
from sklearn.metrics import auc, mean_poisson_deviance

import reportgen
from tests.rates.portfolio import in_cells, in_periods, policies

BOOK = policies(3000)
RULES = ["gini >= 0.15", "oe_ratio between 0.8 and 1.25", "poisson_deviance < old"]


def audit(table, **options):
    defaults = {"pred": "rate", "exposure": "years", "resamples": 500, "quiet": True}
    return reportgen.audit(table, "claims", **defaults | options)


def alarms(report):
    return {finding.code: finding for finding in report.findings if finding.severity != "note"}


@pytest.fixture(scope="module")
def arranged():
    tables = BOOK, in_periods(BOOK), in_cells(BOOK)
    return [audit(table, pred=["rate", "old"], by="region", require=RULES).result for table in tables]


def test_the_deviance_is_scikit_learns(arranged):
    result, frequency = arranged[0], BOOK.claims / BOOK.years
    flat = np.full(len(BOOK), BOOK.claims.sum() / BOOK.years.sum())
    ours = result.estimate("poisson_deviance").value, result.baseline("poisson_deviance").value
    theirs = [mean_poisson_deviance(frequency, rate, sample_weight=BOOK.years) for rate in (BOOK.rate, flat)]
    assert ours == pytest.approx(theirs, rel=1e-12)


def test_the_gini_is_twice_the_area_above_the_lorenz_curve(arranged):
    running = BOOK.groupby("rate")[["years", "claims"]].sum().cumsum()
    x, y = (np.r_[0, running[name] / running[name].iloc[-1]] for name in ("years", "claims"))
    assert arranged[0].estimate("gini").value == pytest.approx(1 - 2 * auc(x, y))
    curve = arranged[0].rates.lorenz["rate"]
    assert curve.y == pytest.approx(np.interp(curve.x, x, y))


def test_every_arrangement_has_one_verdict(arranged):
    first, *others = arranged
    assert first.verdict == "pass" and not alarms(first)
    assert first.estimate("oe_ratio").value == pytest.approx(BOOK.claims.sum() / (BOOK.rate @ BOOK.years))

    def figures(result):
        scores = [e.value for e in result.estimates if e.metric != "poisson_deviance"]
        return [*scores, result.baseline("poisson_deviance").lead.value]

    for other in others:
        assert other.verdict == "pass" and not alarms(other)
        assert figures(other) == pytest.approx(figures(first))
        assert other.estimate("oe_ratio").ends == pytest.approx(first.estimate("oe_ratio").ends, abs=0.03)
    assert [band.events for band in others[0].rates.tenths] == [band.events for band in first.rates.tenths]

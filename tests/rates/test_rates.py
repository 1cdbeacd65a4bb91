"""The figures of predicted rates, against other software, and in every arrangement of the table."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2
from sklearn.metrics import auc, mean_poisson_deviance

from tests.rates.portfolio import alarms, audit, in_cells, in_periods, policies

BOOK = policies(3000)
RULES = ["gini >= 0.15", "oe_ratio between 0.8 and 1.25", "poisson_deviance < old"]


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


def test_the_deviance_is_glums():
    """glum 3.4.1: PoissonDistribution().deviance(claims / years, rate, sample_weight=years) / years.sum()"""
    claims, years = [0, 1, 0, 2, 0, 0, 3, 1, 0, 0, 1, 0], [1, 0.5, 0.25, 1, 0.75, 1, 2, 1, 0.1, 0.6, 0.3, 1]
    table = pd.DataFrame({"claims": claims, "years": years, "rate": np.arange(1, 13) / 10})
    assert audit(table).result.estimate("poisson_deviance").value == pytest.approx(1.5178288947028962)


@pytest.mark.parametrize("claims", [0, 12])
def test_counts_that_vary_less_than_poissons_get_the_exact_interval(claims):
    table = pd.DataFrame({"claims": 1 * (np.arange(2000) < claims), "years": 0.5, "rate": 0.02})
    exact = chi2.ppf(0.025, 2 * claims) / 40 if claims else 0, chi2.ppf(0.975, 2 * claims + 2) / 40
    assert audit(table).result.estimate("oe_ratio").ends == pytest.approx(exact, rel=0.005)


def test_claims_that_come_in_fours_tell_no_more_than_single_ones(arranged):
    fours = audit(BOOK.assign(claims=4 * BOOK.claims, rate=4 * BOOK.rate)).result
    assert fours.estimate("oe_ratio").ends == pytest.approx(arranged[0].estimate("oe_ratio").ends)
    assert fours.rates.dispersion == pytest.approx(4 * arranged[0].rates.dispersion)


def test_the_double_lift_sets_both_models_beside_what_happened(arranged):
    (lift,) = arranged[0].rates.double_lifts
    lowest = BOOK[(BOOK.rate / BOOK.old).rank(method="min") <= lift.bands[0].n]
    assert lift.bands[0].events == lowest.claims.sum()
    assert lift.rival_rates[0] == pytest.approx(np.average(lowest.old, weights=lowest.years))
    ratios = [band.predicted / rate for band, rate in zip(lift.bands, lift.rival_rates, strict=True)]
    assert ratios == sorted(ratios)


@pytest.mark.parametrize("arrange", [lambda book: book, in_cells], ids=["policies", "cells"])
@pytest.mark.parametrize(
    ("rate", "code", "words"),
    [
        ("1.4 * rate", "systematic-error", "too high"),
        ("2.7 * rate ** 2", "systematic-error", "too far apart"),
        ("0.56 * rate ** 0.5", "systematic-error", "too close together"),
        ("rate * (1 - 0.6 * (region == 'a'))", "slice-miscalibrated", "Where region is “a”"),
        ("0.3", "no-better-than-baseline", "the overall rate"),
    ],
)
def test_a_fault_is_found_in_any_arrangement(arrange, rate, code, words):
    table = arrange(BOOK).eval(f"rate = {rate}")
    assert words in alarms(audit(table, by="region" if "region" in rate else None))[code].message


def test_a_leak_is_too_good_but_huge_cells_are_not():
    assert "suspiciously-perfect" in alarms(audit(BOOK.eval("rate = claims / years + 0.0001")))
    cells = in_cells(BOOK).eval("years = years * 1000")
    assert not alarms(audit(cells.assign(claims=np.random.default_rng(0).poisson(cells.rate * cells.years))))


def test_shorter_rows_are_no_drop_even_by_the_deviance():
    halves = pd.concat([BOOK, in_periods(in_periods(BOOK))], ignore_index=True).reset_index()
    report = audit(halves, metric="poisson_deviance", time="index", reference=BOOK.reset_index())
    assert not alarms(report) and report.timeline.metric == "gini"


def test_a_tenth_that_is_off_is_named():
    is_middle = BOOK.rate.between(*BOOK.rate.quantile([0.45, 0.55]))
    finding = alarms(
        audit(BOOK.assign(rate=BOOK.rate.mask(is_middle, 0.26), claims=BOOK.claims * ~is_middle))
    )
    assert re.match(
        r"Where it predicts a rate of about 0\.2\d, .* too high", finding["systematic-error"].message
    )

"""A band of the score is no weak slice, whatever its column is called."""

import numpy as np
import pytest

import reportgen
from benchmarks.grades import loans

AUDIT = {"truth": "bad", "score": "pd", "threshold": 0.15, "resamples": 100}


@pytest.fixture(scope="module")
def book():
    return loans(np.random.default_rng(0), 4000)


def weak_slices(report):
    return [finding for finding in report.findings if finding.code == "weak-slice"]


@pytest.mark.parametrize(
    "spelt",
    [
        lambda book: book.grade,
        lambda book: book.grade.map(ord),
        lambda book: (600 - 50 * np.log(book.pd)).round(),
        lambda book: np.where(book.pd >= 0.15, "decline", "approve"),
        lambda book: book.overridden,
        lambda book: book.grade.mask(book.index % 20 == 0, "E"),
    ],
    ids=["letters", "numbers", "points", "decision", "overrides", "far overrides"],
)
def test_bands_get_no_finding_and_no_pass(book, spelt):
    report = reportgen.audit(book.assign(region=spelt(book)), by="region", **AUDIT)
    assert all(gap.is_band and gap.outcome is None for gap in report.slice_gaps)
    assert weak_slices(report) == []
    assert "bands of the score" in next(c.reason for c in report.checks if c.code == "weak-slice")
    assert "are bands of the model's own score" in " ".join(str(report).split())


def test_a_predictor_called_grade_is_no_band(book):
    noisy = np.log(book.pd) + np.random.default_rng(1).normal(0, 0.5, len(book))
    report = reportgen.audit(book.assign(grade=noisy), by="grade", **AUDIT)
    assert not any(gap.is_band for gap in report.slice_gaps)
    assert "It misses many cases" in weak_slices(report)[0].message


def test_a_band_that_ranks_backwards_is_still_weak(book):
    is_high = book.pd >= book.pd.median()
    scores = book.pd.mask(is_high, book.pd[is_high].rank(ascending=False) / len(book) + book.pd.median())
    report = reportgen.audit(book.assign(pd=scores, half=is_high), by="half", **AUDIT)
    assert all(gap.is_band for gap in report.slice_gaps)
    assert [finding.severity for finding in weak_slices(report)] == ["warning"]


@pytest.mark.parametrize("score_type", ["probability", "rank"])
def test_the_search_leaves_bands_out(book, score_type):
    table = book.rename(columns={"grade": "shelf"})
    report = reportgen.audit(table, search="shelf,branch", score_type=score_type, **AUDIT)
    assert report.search.left_out == {"shelf": "its values are bands of the score"}
    assert (report.search.columns, report.found_slices) == (["branch"], [])

"""A user's function is called sparingly on slices, and its intervals still agree with the built-in ones."""

import io
import logging
import sys

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.analysis.shared import progress


def table(shifts=(0, 0, 0, 0), rows=3000):
    rng = np.random.default_rng(0)
    group = rng.integers(len(shifts), size=rows)
    risk = 1 / (1 + np.exp(-2 * rng.normal(size=rows) - np.array(shifts)[group]))
    return pd.DataFrame({"y": 1 * (rng.random(rows) < risk), "p": risk, "g": group})


def right(truth, labels):
    return (truth == labels).mean()


def found(truth, labels):
    return labels[truth == 1].mean()


def audited(data, metric, **options):
    return reportgen.audit(data, "y", score="p", by="g", metric=metric, **options).result


def test_four_slices_take_fewer_calls_than_the_whole_unless_a_method_is_named():
    sizes = []

    def counted(truth, labels):
        sizes.append(len(truth))
        return right(truth, labels)

    audited(table(), counted)
    assert 2000 <= sum(size > 2500 for size in sizes) < 2300
    assert sum(size <= 2500 for size in sizes) < 2100
    sizes.clear()
    audited(table(), counted, method="bca", resamples=500)
    assert sum(size < 1000 for size in sizes) > 4 * (500 + 700)


@pytest.mark.parametrize(
    ("function", "name", "shifts"), [(right, "accuracy", (0, 0, 0, 0)), (found, "recall", (1, -4, -4, -4))]
)
def test_gaps_are_about_as_wide_as_those_of_the_same_built_in_metric(function, name, shifts):
    """With most events in one slice, the other rows are far less precise than their number suggests."""
    own, ours = (
        [gap for gap in audited(table(shifts), metric).slice_gaps if gap.metric == called]
        for metric, called in ((function, function.__name__), (name, name))
    )
    assert len(own) == len(ours) == 4
    for mine, theirs in zip(own, ours, strict=True):
        assert mine.value == pytest.approx(theirs.value)
        assert 0.85 < (mine.high - mine.low) / (theirs.high - theirs.low) < 1.35


def test_labels_reach_a_function_as_integers_that_do_not_overflow():
    def cost(truth, labels):
        return (1000 * labels * (1 - truth)).mean()

    data = table(rows=200)
    value = audited(data, cost, resamples=50).estimates[0].value
    assert value == pytest.approx(1000 * ((data.p >= 0.5) & (data.y == 0)).mean())


def test_the_calls_are_counted_on_a_terminal_and_in_the_log_elsewhere(monkeypatch, caplog):
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LINES", 0)
    monkeypatch.setattr(progress, "_SECONDS_BEFORE_BAR", 0)
    monkeypatch.setattr(sys, "stderr", screen := io.StringIO())
    with caplog.at_level(logging.INFO, "reportgen"):
        audited(table(rows=60), right, resamples=20)
    assert "your own metric: 20 calls so far" in caplog.text

    screen.isatty, before = lambda: True, screen.getvalue()
    audited(table(rows=60), right, resamples=20, quiet=True)
    audited(table(rows=60), "accuracy", resamples=20)
    assert screen.getvalue() == before
    audited(table(rows=60), right, resamples=20)
    assert "Resampling your own metric" in screen.getvalue().removeprefix(before)

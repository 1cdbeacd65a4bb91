"""A small seeded part of the coverage study, on the cases where the textbook interval is too short."""

import numpy as np
import pytest

from benchmarks.coverage_study.cells import Cell, simulate
from benchmarks.coverage_study.worlds import Binary, Clustered, Multiclass, Regression, Timed, Weighted

DATA_SETS = 500


def study(cell, metric):
    (record,) = simulate(cell, DATA_SETS, resamples=300, metrics=[metric], population=200_000)
    return record


def floor(aim):
    return aim - 2 * np.sqrt(aim * (1 - aim) / DATA_SETS)


@pytest.mark.parametrize(
    ("cell", "metric"),
    [
        (Cell(Binary(0.5, 0.99), 30), "accuracy"),
        (Cell(Binary(0.1, 0.95), 60), "recall"),
        (Cell(Binary(0.1, 0.99), 60), "balanced_accuracy"),
        (Cell(Binary(0.1, 0.95, spread=2), 100), "roc_auc"),
        (Cell(Binary(0.3, 0.99), 30), "brier"),
        (Cell(Multiclass((0.6, 0.3, 0.1), 3.5), 80), "f1_macro"),
        (Cell(Regression("normal", 0.7), 30), "rmse"),
        (Cell(Binary(0.4, 0.8), 200, Clustered(12)), "accuracy"),
        (Cell(Binary(0.15, 0.98), 50, Weighted()), "mcc"),
    ],
    ids=str,
)
def test_auto_covers_where_the_textbook_interval_does_not(cell, metric):
    record = study(cell, metric)
    assert record["auto"] >= floor(0.93)
    assert record["auto"] > record["percentile"]
    assert record["marked"] < 0.1


def test_autocorrelated_errors():
    assert study(Cell(Regression("normal", 0.7), 300, Timed(0.7)), "mean_error")["auto"] >= floor(0.90)


def test_heavy_tails_beat_bca_and_seldom_miss_unmarked():
    record = study(Cell(Regression("lognormal", 0.7), 200), "rmse")
    assert record["auto"] > record["bca"]
    assert record["missed_unmarked"] < 0.07
    assert record["marked"] < 0.15


@pytest.mark.parametrize("metric", ["roc_auc", "mcc", "brier"])
def test_coverage_is_not_bought_with_width(metric):
    record = study(Cell(Binary(0.5, 0.85), 200), metric)
    assert record["auto_width"] <= 1.15 * record["bca_width"]


@pytest.mark.parametrize(("question", "metric"), [("paired, equal", "roc_auc"), ("five, equal", "brier")])
@pytest.mark.slow
def test_equal_models_are_seldom_called_different(question, metric):
    assert study(Cell(Binary(0.3, 0.85), 100, question=question), metric)["auto"] >= floor(0.94)

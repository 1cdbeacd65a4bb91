"""Real files with values from other software, through the command."""

import subprocess
import sys

import pandas as pd
import pytest

import reportgen
from tests.support.audits import audit, severities


@pytest.fixture
def command(reference, tmp_path):
    def run(file, options):
        out = tmp_path / "audit.json"
        arguments = ["audit", reference / file, *options.split(), "--out", out, "--quiet"]
        subprocess.run([sys.executable, "-m", "reportgen", *arguments], check=True)
        return reportgen.load(out).result

    return run


def values(result, *metrics):
    return [result.estimate(metric).value for metric in metrics]


def within_monte_carlo_error(ends):
    return pytest.approx(ends, abs=0.05 * (ends[1] - ends[0]))


def test_two_classes(command):
    result = command("two_class_example.csv", "--truth truth --score Class1")
    assert values(result, "roc_auc", "accuracy", "brier") == pytest.approx(
        [0.939313857, 0.838, 0.10561859], abs=5e-9
    )
    assert result.estimate("roc_auc").ends == pytest.approx(
        (0.92027, 0.95836), abs=0.01
    )  # DeLong's is symmetric


def test_four_classes_whose_columns_are_not_in_alphabetical_order(command):
    result = command("hpc_cv.csv", "--truth obs --score VF,F,M,L --by Resample --resamples 400")
    accuracy, brier = values(result, "accuracy", "brier")
    assert accuracy == pytest.approx(0.708681858, abs=5e-10)
    assert brier / 2 == pytest.approx(0.21083946, abs=5e-9)  # yardstick prints half of it
    assert sum(c.precision.value for c in result.classification.per_class) / 4 == pytest.approx(
        0.631, abs=5e-4
    )
    assert len(result.slice_gaps) == 10
    assert "weak-slice" not in severities(result)  # the folds are random


def test_regression(command):
    result = command("solubility_test.csv", "--truth solubility --pred prediction --resamples 20000")
    assert values(result, "rmse", "mae", "r2") == pytest.approx(
        [0.722110650, 0.545070906, 0.878913529], abs=5e-10
    )
    assert result.estimate("rmse").percentile == within_monte_carlo_error((0.6516, 0.7942))
    assert result.estimate("rmse").bca == within_monte_carlo_error((0.6574, 0.8016))


def test_top_label_calibration_error(reference):
    table = pd.read_csv(reference / "snacks_confidence.csv")
    result = audit(truth=table.true_label == table.pred_label, score=table.confidence)
    assert result.calibration.ece == pytest.approx(0.0244, abs=5e-5)


def test_forecasts_in_time_order_without_the_draws(command):
    result = command("nfl_elo_games.csv", "--truth result1 --score elo_prob1 --time date --drop-truth 0.5")
    assert values(result, "roc_auc", "brier") == pytest.approx([0.709285804, 0.211704960], abs=5e-10)
    assert result.data.sampling.unit == "time blocks"
    assert severities(result)["rows-dropped"] == "note"
    assert "miscalibrated" not in severities(result)

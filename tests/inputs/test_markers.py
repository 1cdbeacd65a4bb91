"""Numbers that stand for "missing" or "ignore" stop the audit, and real negative numbers do not."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score

from reportgen import InputError, audit, interval


def guessed(classes, rows=300):
    """Returns a truth drawn from the classes, and predictions that are mostly right."""
    rng = np.random.default_rng(0)
    truth = rng.choice(classes, rows)
    return truth, np.where(rng.random(rows) < 0.9, truth, rng.choice(classes, rows))


@pytest.mark.parametrize("task", [None, "multiclass"])
@pytest.mark.parametrize(
    ("marker", "classes"),
    [(-100, range(10)), (-100, range(2)), (-999, range(1, 6)), (-1, range(1, 6)), (255, range(19))],
)
def test_a_marker_does_not_become_a_class(marker, classes, task, refusal):
    truth, pred = guessed(classes)
    truth[::3] = marker
    message = refusal(truth=truth, pred=pred, task=task)
    assert f"'{marker}'" in message and ("marker" in message or "--task" in message)


def test_the_advice_about_an_ignored_label_works_both_ways(read, refusal):
    truth, pred = guessed(range(10))
    truth[::3] = -100
    assert "--drop-truth -100" in refusal(truth=truth, pred=pred)
    assert "marker" in refusal(truth=truth, pred=np.where(truth < 0, -100, pred))
    with pytest.raises(InputError, match="marker"):
        interval("accuracy", truth, pred)
    report = audit(truth=truth, pred=pred, drop_truth=-100, metric="accuracy", resamples=200)
    assert report.estimate("accuracy").value == pytest.approx(
        accuracy_score(truth[truth >= 0], pred[truth >= 0])
    )
    assert read(truth=truth, pred=pred, classes=[-100, *range(10)]).target.classes[0] == "-100"


@pytest.mark.parametrize(
    "classes", [[-1, 1], [-1, 0, 1], [-2, -1, 1, 2], [-1, 0, 1, 2], [-100, 0, 100], [-1, 1, 3], [-1, 1, 2]]
)
def test_negative_classes_that_are_predicted_are_classes(classes, read):
    truth, pred = guessed(classes)
    assert sorted(map(int, read(truth=truth, pred=pred).target.classes)) == classes


def test_minus_one_does_not_enter_a_mean_of_marks(read, refusal):
    marks = np.random.default_rng(0).integers(1, 11, 200)
    marks[7] = -1
    table = pd.DataFrame({"mark": marks, "item": np.arange(200) // 4, "guess": 5.5})
    assert "row 8: '-1' stands apart" in refusal(table, item_score="mark")
    assert "row 8: '-1' stands apart" in refusal(table, item_score="mark", id="item")
    assert "row 8: '-1' stands apart" in refusal(table, "mark", pred="guess")
    (kept,) = read(table, item_score="mark", where="mark!=-1").rows.predictions.values()
    assert kept.pred[kept.pred > 0].mean() == pytest.approx(marks[marks > 0].mean()) == kept.pred.mean()


@pytest.mark.parametrize(
    "values",
    [
        [-1, 1],
        [-1, 0, 1],
        [-1, 0, 0.5, 1],
        range(-1, 6),
        range(-5, 6),
        [-100, -40, 0, 5],
        np.linspace(-1, 1, 41),
    ],
)
def test_real_negative_marks_are_marks(values, read):
    marks = np.resize(list(values), 120)
    (model,) = read(item_score=marks).rows.predictions.values()
    np.testing.assert_allclose(model.pred, marks)


def test_one_cold_day_among_measurements_is_not_a_marker(read):
    dew_points = np.r_[-1, 17:66]
    assert read(truth=dew_points, pred=dew_points + 0.5).rows.truth.min() == -1

"""Quadratic kappa measures a miss on the scale of the ratings, also where some ratings do not occur."""

from pathlib import Path

import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

import reportgen
from tests.support.audits import audit

RATINGS = pd.read_csv(Path(__file__).parents[1] / "cases/verdicts/skipped_ratings.csv")
WORDS = {1: "poor", 2: "fair", 3: "good", 4: "fine", 5: "great", 6: "best"}


def on_scale(labels):
    return cohen_kappa_score(RATINGS.human, RATINGS.machine, labels=labels, weights="quadratic")


def test_steps_follow_the_numbers():
    result = audit(RATINGS, "human", pred="machine", metric="quadratic_kappa", require="quadratic_kappa>=0.7")
    assert result.estimates[0].value == pytest.approx(on_scale(range(1, 7))) == pytest.approx(0.697, abs=5e-4)
    assert result.requirements[0].verdict == "inconclusive"


@pytest.mark.parametrize(
    ("names", "classes", "labels"),
    [
        ({}, "1,2,3,6", [1, 2, 3, 6]),
        ({}, [6, 5, 4, 3, 2, 1], range(1, 7)),
        ({}, [1, 6, 2, 3], range(1, 7)),
        ({1: 1000, 2: 1010, 3: 1020, 6: 1050}, None, range(1, 7)),
        (WORDS, list(WORDS.values()), range(1, 7)),
        (WORDS, "poor,fair,good,best", [1, 2, 3, 6]),
    ],
)
def test_steps_follow_the_listed_classes_unless_those_are_numbers_out_of_order(names, classes, labels):
    table = RATINGS.map(lambda rating: names.get(rating, rating))
    kappa = reportgen.interval("quadratic_kappa", table.human, table.machine, classes=classes)
    assert kappa.value == pytest.approx(on_scale(labels))


def test_a_class_without_a_place_is_named():
    table = RATINGS.map(WORDS.get)
    with pytest.raises(reportgen.InputError, match="lacks 'best'"):
        reportgen.interval("quadratic_kappa", table.human, table.machine, classes="poor,fair,good")

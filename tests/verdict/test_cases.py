"""Small tables on which a pass was once unearned, or a person was shown. Each goes through the command."""

import json
from pathlib import Path

import pandas as pd
import pytest

from tests.support.commands import ROOT

CASES = ROOT / "tests" / "cases" / "verdicts"


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        (
            "stores70.csv --truth y --pred pred --by store --require 'accuracy>=0.8 in every slice'",
            3,
            "store69",
        ),
        (
            "stores_numeric.csv --truth y --pred pred --by store --require 'accuracy>=0.8 in every slice'",
            3,
            "“107”",
        ),
        (
            "slice_unscored.csv --truth y --pred pred --by region --require 'accuracy>=0.9 in every slice'",
            4,
            "islands",
        ),
        ("positives_unscored.csv --truth fraud --score p --require recall>=0.9", 4, "rows-dropped"),
        ("underpd.csv --truth y --score p --require 'no miscalibrated'", 4, "cannot rule it out"),
    ],
)
def test_no_pass(case, line, status, words):
    done = case(line)
    assert done.status == status
    assert words in done.result.requirements[0].explanation


def test_the_unscored_frauds_are_counted(case):
    doubts = case("positives_unscored.csv --truth fraud --score p").result.doubts()
    assert "190 of 300 rows have no prediction" in {f.code: f.message for f in doubts}["rows-dropped"]


def test_a_recipe_that_exits_is_an_error(case):
    Path("exits.py").write_text(
        "import sys\nfrom sklearn.linear_model import LogisticRegression\n"
        "class Model(LogisticRegression):\n    def fit(self, X, y):\n        sys.exit()\n"
    )
    done = case("train.csv --truth y --estimator exits.py:Model --require roc_auc>=0.99")
    assert (done.status, done.result) == (2, None) and "sys.exit" in done.err


def test_a_bound_that_means_percent_is_refused(case):
    done = case("mape50.csv --truth y --pred p --require mape<=10")
    assert done.status == 2 and "Did you mean 10%?" in done.err
    assert case("mape50.csv --truth y --pred p --require mape<=10%").status == 3


def test_repeated_cross_validation_counts_its_cases(case):
    found = case("repeated_cv.csv --truth obs --score Yes")
    given, refused = (
        case(f"repeated_cv.csv --truth obs --score Yes --cluster {c}") for c in ("rowIndex", "none")
    )
    assert found.result.estimates == given.result.estimates
    assert "14 cases" in " ".join(found.out.split())
    assert refused.result.estimate("roc_auc").ends == pytest.approx((0.69, 0.91), abs=0.01)


def test_a_metric_of_labels_gets_labels(case):
    Path("own.py").write_text("def share_flagged(truth, x):\n    return (x == 1).mean()\n")
    done = case(
        "selection.csv --truth repaid --score m=chance --pred m=approved --metric own.py:share_flagged"
    )
    assert done.result.estimate("share_flagged").value == pytest.approx(0.42)
    assert "from the predicted labels" in done.out


def test_no_figure_is_given_for_a_small_group(case):
    result = case("leak_small_groups.csv --truth hiv --score p --by eth --by dob").result
    assert {e.slice.column for e in result.estimates if e.slice} == {"eth", "dob"}
    assert min(record.n for record in (*result.estimates, *result.slice_gaps)) >= 10
    assert min(result.calibration.bin_rows) >= 10


def numbers_in(value):
    if isinstance(value, dict | list):
        return [
            n for item in (value.values() if isinstance(value, dict) else value) for n in numbers_in(item)
        ]
    return [value] if isinstance(value, float) else []


def test_no_salary_is_in_the_result(case):
    case("leak_salary.csv --truth salary --pred pred --metric rmse,mae,r2,mape")  # a median is a row's
    table, stored = pd.read_csv(CASES / "leak_salary.csv"), json.loads(Path("r.json").read_text())
    own = {round(abs(x), 2) for x in (*table.salary, *table.pred, *(table.pred - table.salary))}
    assert 1234567 in own
    assert not own & {round(abs(x), 2) for x in numbers_in(stored)}

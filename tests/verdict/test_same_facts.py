"""Markers, stray answers, the order of rows and a column's name do not change a verdict."""

import uuid

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score

from reportgen import InputError, audit

QUICK = {"resamples": 200, "quiet": True, "waive": "few-resamples=For speed."}
ROWS = 600


@pytest.fixture
def loans():
    rng = np.random.default_rng(0)
    risk = expit(rng.normal(0, 1.5, ROWS))
    return pd.DataFrame({"y": (rng.random(ROWS) < risk).astype(int), "p": risk})


def outcome(report):
    return report.verdict, report.result.data.drop_reasons, {finding.code for finding in report.findings}


@pytest.mark.parametrize("markers", [[-1], [-9], [-100], [-999], [-9, -100]])
def test_a_marker_among_probabilities_stops_and_then_counts_as_a_blank(loans, markers):
    is_hard = (loans.y - loans.p).abs() > 0.6
    marked = loans.assign(p=loans.p.mask(is_hard, np.resize(markers, ROWS)))
    options = QUICK | {"score": "p", "metric": "roc_auc", "require": "roc_auc >= 0.87"}
    with pytest.raises(InputError, match=f"p!={min(markers)}"):
        audit(marked, "y", **options)
    advised = audit(marked, "y", where=[f"p!={marker}" for marker in markers], **options)
    assert outcome(advised) == outcome(audit(loans.assign(p=loans.p.mask(is_hard)), "y", **options))
    assert advised.verdict == "inconclusive"


@pytest.mark.parametrize("column", ["y", "p"])
@pytest.mark.parametrize("marker", [-1, -9, -100])
def test_a_marker_among_marks_stops_and_then_counts_as_a_blank(column, marker):
    rng = np.random.default_rng(0)
    marks = pd.DataFrame({"y": rng.integers(1, 11, ROWS)})
    marks["p"] = (marks.y + rng.integers(-2, 3, ROWS)).clip(1, 10)
    is_hard = marks.p > 8
    marked, blank = (marks.assign(**{column: marks[column].mask(is_hard, cell)}) for cell in (marker, np.nan))
    options = QUICK | {"pred": "p", "task": "regression", "metric": "mae", "require": "mae <= 2"}
    with pytest.raises(InputError, match="looks like a marker"):
        audit(marked, "y", **options)
    advised = audit(marked, "y", where=f"{column}!={marker}", **options)
    assert outcome(advised) == outcome(audit(blank, "y", **options))
    assert advised.verdict == "inconclusive"


def test_a_dropped_marker_is_a_blank_truth_and_a_dropped_class_is_not(loans):
    options = QUICK | {"score": "p", "metric": "roc_auc", "require": "roc_auc >= 0.5"}

    def audited(cell, **more):
        return audit(loans.assign(y=loans.y.mask(loans.p < 0.3, cell)), "y", **options | more)

    marked = audited(-100, drop_truth="-100")
    assert outcome(marked) == outcome(audited(np.nan))
    assert marked.verdict == "inconclusive" and not marked.result.unused_options
    assert audited(-1, drop_truth="-1").verdict == "pass"


def test_a_condition_on_real_negative_predictions_leaves_their_rows_out():
    table = pd.DataFrame({"y": np.arange(-120, 120) + 0.5, "p": np.arange(-120, 120)})
    data = audit(table, "y", pred="p", where="p>=0", metric="mae", **QUICK).result.data
    assert (data.rows_not_chosen, data.drop_reasons) == (120, {})


def test_the_order_of_a_long_table_does_not_choose_the_model_that_is_judged(loans, tmp_path):
    long = pd.concat([loans.assign(model="new"), loans.assign(model="old", p=loans.p[::-1].to_numpy())])
    long = long.rename_axis("case").reset_index()
    options = QUICK | {"score": "p", "model_column": "model", "id": "case", "metric": "roc_auc"}
    for at_stake in ({"require": "roc_auc > 0.7"}, {"history": tmp_path}, {"reference": long}):
        with pytest.raises(InputError, match="Name the one under review"):
            audit(long, "y", **options | at_stake)
    for table in (long, long[::-1]):
        assert audit(table, "y", review="new", require="roc_auc > 0.7", **options).verdict == "pass"


def answers(seed, classes, strays=0, skill=0.85):
    rng = np.random.default_rng(seed)
    truth, guess = rng.choice(classes, (2, 1500)).astype(object)
    pred = np.where(rng.random(1500) < skill, truth, guess)
    pred[:strays] = [f"I cannot say, {row}" for row in range(strays)]
    return pd.DataFrame({"y": truth, "p": pred})


@pytest.mark.parametrize("classes", [["no", "yes"], ["no", "yes", "maybe"]])
@pytest.mark.parametrize(("skill", "verdict"), [(0.85, "pass"), (0.6, "fail")])
def test_a_run_with_stray_answers_compares_with_one_without(classes, skill, verdict, tmp_path):
    options = QUICK | {"pred": "p", "history": tmp_path, "require": "no performance-drop"}
    audit(answers(1, classes), "y", **options)
    today = answers(2, classes, 4, skill)
    report = audit(today, "y", **options)
    assert report.verdict == verdict
    assert report.estimate("accuracy").value == pytest.approx(accuracy_score(today.y, today.p))
    assert "I cannot say" not in report.result.model_dump_json()


@pytest.mark.parametrize("name", ["customer_id", "x"])
def test_watch_all_tells_ids_by_their_values_alone(loans, name, tmp_path):
    rng = np.random.default_rng(1)
    few = rng.integers(0, 12, ROWS)
    columns = {
        "points": rng.normal(650, 60, ROWS).round(),
        "loan": 10_000 + 2500 * few,
        "shop": [f"shop {n}" for n in few],
        "patient": [f"P{n + 4100}" for n in few],
        "account": 73_000_017 + 1009 * few,
        "email": [f"user{n}@example.org" for n in few],
        "key": [str(uuid.uuid5(uuid.NAMESPACE_OID, str(n))) for n in few],
    }
    table = loans.assign(**{f"{kind}_{name}": values for kind, values in columns.items()})
    result = audit(table, "y", score="p", metric="roc_auc", watch="all", history=tmp_path, **QUICK).result
    assert {one.column.partition("_")[0] for one in result.profile.watched} == {"points", "loan", "shop"}
    assert not any(text in result.model_dump_json() for text in ("P4100", "73000017", "@example.org"))


def test_page_one_says_which_file_trained_and_which_was_scored(loans, tmp_path):
    loans[:400].to_csv(tmp_path / "dev.csv", index=False)
    loans[400:].to_csv(tmp_path / "val.csv", index=False)
    recipe = {"estimator": LogisticRegression(), "refits": 2, "test": tmp_path / "val.csv"}
    text = " ".join(str(audit(tmp_path / "dev.csv", "y", **recipe, **QUICK)).split())
    assert "trained on 400 rows from dev.csv, and scored on 200 separate test rows from val.csv" in text

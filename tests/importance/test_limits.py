"""What is left out for wide tables, slow or failing models and inputs that are no table, and what is said."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.analysis.importance import runner
from reportgen.analysis.shared import progress
from reportgen.pipeline import run_audit
from reportgen.settings import Settings
from tests.importance.support import line, measured, of, rows_for_line


def test_in_a_wide_table_the_few_inputs_that_count_are_found():
    inputs, predicted = np.random.default_rng(0).normal(size=(120, 600)), []

    def model(rows):
        predicted.append(len(rows))
        return 3 * rows[:, 577] + 2 * rows[:, 5]

    part = measured(inputs, 3 * inputs[:, 577] + 2 * inputs[:, 5], model=model, resamples=100)
    assert [one.features for one in part.importance if one.matters] == [["column 577"], ["column 5"]]
    assert part.reliance[0].left_out[0].startswith("500 inputs were not measured")
    assert sum(predicted) < 600 * 120 * 5 / 2


@pytest.fixture
def slow(monkeypatch):
    """Returns a maker of models that take so long for each row, by a clock that only they move."""
    now = [0.0]
    monkeypatch.setattr(runner, "time", type("Clock", (), {"perf_counter": staticmethod(lambda: now[0])}))

    def with_pace(seconds):
        def model(rows):
            now[0] += seconds * len(rows)
            return line(rows)

        return model

    return with_pace, now


def test_a_slow_model_is_measured_on_fewer_rows(slow):
    with_pace, now = slow
    part = measured(rows_for_line(3000), model=with_pace(0.004))
    assert now[0] - 3000 * 0.004 < 35 and of(part, "a").matters
    assert part.reliance[0].left_out[0].startswith("The model is slow, so a random")


def test_a_very_slow_model_is_given_up_in_time(slow):
    with_pace, now = slow
    part = measured(rows_for_line(300), model=with_pace(0.5))
    assert now[0] - 300 * 0.5 < 60 and not part.importance
    assert "predicts too slowly" in part.reliance[0].left_out[0]


def test_when_the_time_runs_out_the_inputs_that_were_not_reached_are_named(slow):
    with_pace, now = slow
    more = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 40))).add_prefix("x")
    part = measured(rows_for_line(100).join(more), model=with_pace(0.05))
    assert now[0] - 100 * 0.05 < 70 and of(part, "a").matters and not part.reliance[0].is_complete
    assert part.reliance[0].left_out[0].startswith("Not measured, because the model predicts too slowly: “x")


@pytest.mark.parametrize(("then", "now"), [(0.02, 0), (0, 0.5), (0.02, 0.5)])
def test_an_audit_is_repeated_exactly_at_another_pace(slow, then, now):
    with_pace, _now = slow
    options = {"data": rows_for_line(200), "truth": "y", "resamples": 50, "quiet": True}
    first = run_audit(Settings(model=with_pace(then), **options))
    again = run_audit(Settings(model=with_pace(now), **options), repeats=first)
    assert (first.reliance[0].prediction_limit is not None) == bool(then) and first.importance
    assert (again.reliance, again.importance, again.effects) == (
        first.reliance,
        first.importance,
        first.effects,
    )


def test_a_report_from_a_slower_machine_is_verified(command, monkeypatch):
    rows_for_line(100).to_csv("data.csv", index=False)
    Path("models.py").write_text("def line(rows):\n    return 2 * rows['a'] + rows['b']\n", encoding="utf-8")
    model = ("--model", "models.py:line")
    with monkeypatch.context() as hurried:
        hurried.setattr("reportgen.analysis.importance.SECONDS", 1e-9)
        command("audit", "data.csv", "--truth", "y", *model, "--resamples", "50", "--out", "r.json")
    assert "predicts too slowly" in Path("r.json").read_text(encoding="utf-8")
    assert command("verify", "r.json", "data.csv", *model).status == 0


def test_a_time_budget_shortens_the_work_or_allows_all_of_it(slow):
    with_pace, now = slow
    part = measured(rows_for_line(3000), model=with_pace(0.001), time_budget=8)
    assert now[0] - 3000 * 0.001 < 8 and of(part, "a").matters
    (reliance,) = measured(rows_for_line(3000), model=with_pace(0.004), time_budget=3600).reliance
    assert (reliance.rows, reliance.left_out) == (3000, [])


def test_a_direction_is_checked_on_every_row_of_a_slow_model_or_earns_no_pass(slow):
    with_pace, now = slow
    table, options = rows_for_line(1000), {"model": with_pace(0.5), "monotone": "a=up", "explain": 0}
    report = reportgen.audit(
        table, "y", time_budget=600, require="no wrong-direction", resamples=50, **options
    )
    assert report.verdict == "inconclusive" and now[0] < 500 + 600 + 150 and not report.unused_options
    assert measured(table, **options).directions[0].rows == 1000


def test_progress_is_logged(monkeypatch, caplog):
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LINES", 0)
    with caplog.at_level(logging.INFO, "reportgen"):
        measured(rows_for_line(50), model=line, quiet=False)
    assert "Shuffling: 3 of 3 inputs" in caplog.text


def test_inputs_that_the_model_refuses_are_named_and_the_rest_are_measured():
    def strict(rows):
        if (rows["start"] > rows["end"]).any():
            raise ValueError(f"row with secret {rows['start'].iloc[0]} ends before it starts")
        return line(rows)

    table = rows_for_line(200)
    table = table.assign(start=table["unused"], end=table["unused"] + 5 * table["b"].abs()).drop(
        columns="unused"
    )
    report = reportgen.audit(table, "y", model=strict, resamples=200)
    assert [one.features for one in report.importance] == [["a"], ["b"]]
    assert report.reliance[0].left_out == [
        "Not measured, because the model raised ValueError on the changed rows: “start” and “end”."
    ]
    assert "Of the inputs that could be measured" in " ".join(str(report).split())


def test_a_model_that_cannot_be_run_again_leaves_the_audit_whole(tmp_path):
    table = rows_for_line(120)
    options = {"monotone": "a=up", "require": "no wrong-direction", "resamples": 200}
    report = reportgen.audit(table, "y", model=lambda _rows: line(table).to_numpy(), **options)
    assert report.verdict == "inconclusive" and not report.importance and report.estimates
    report.save(tmp_path / "audit.html")
    assert "Its inputs were not measured" in (tmp_path / "audit.html").read_text(encoding="utf-8")


def test_images_and_texts_get_no_importance():
    images = np.random.default_rng(0).normal(size=(40, 4, 4))
    options = {"model": lambda rows: rows.sum(axis=(1, 2)), "explain": 2, "resamples": 100}
    report = reportgen.audit(images, images[:, 0, 0], **options)
    assert not report.reliance and [unused.option for unused in report.unused_options] == ["explain"]
    texts = pd.DataFrame({"text": [f"a {'long ' * n}story" for n in range(40)], "y": np.arange(40) / 3})
    assert not measured(texts, model=lambda rows: rows["text"].str.len() / 15).reliance


def test_with_explain_0_the_model_is_run_once_and_the_table_is_never_changed():
    table, calls = rows_for_line(60), []
    before = table.copy()
    measured(table, model=lambda rows: calls.append(1) or line(rows), explain=0)
    measured(table, model=line)
    assert len(calls) == 1 and table.equals(before)


def test_columns_of_every_type_reach_the_model_as_they_were_given():
    table = rows_for_line(200)
    table = table.assign(
        count=(20 * table["unused"]).round().astype("Int64").mask(table["a"] > 1.5),
        word=pd.array(["p", "q", None, "p"] * 50, dtype="string"),
        kind=pd.Categorical([1, 2, 3, 4, 5] * 40),
        b=table["b"].astype("float32"),
    ).drop(columns="unused")
    seen = set()

    def model(rows):
        seen.add(str(rows.dtypes))
        return line(rows)

    part = measured(table, model=model, explain=5)
    assert len(seen) == 1 and len(part.effects) == 5 and not part.reliance[0].left_out


def test_before_the_outcomes_arrive_a_declared_direction_is_named_as_unused_and_earns_no_pass():
    table = rows_for_line(100)
    options = {"monotone": "a=up", "require": "no wrong-direction", "resamples": 100}
    report = reportgen.audit(table.assign(y=np.nan), "y", model=line, reference=table, **options)
    assert report.verdict == "inconclusive" and [one.option for one in report.unused_options] == ["monotone"]

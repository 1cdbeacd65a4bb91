"""`--each` gives what one command for each period would, and adds only what is new."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.history.store import entries_in, opened
from reportgen.inputs.each import Log
from reportgen.run.options import audit_settings
from reportgen.run.verify.differences import differences_between
from tests.support.commands import predictions

OPTIONS = {"truth": "outcome", "score": "risk", "time": "day", "resamples": 20, "metric": "accuracy"}
MONTHS = ["2026-01", "2026-02", "2026-03"]


def log_of(days=90, rows=270):
    dates = pd.Timestamp("2026-01-01") + pd.to_timedelta(np.arange(rows) * days // rows, "D")
    return predictions(rows=rows).assign(day=dates, release=np.where(dates < "2026-02-15", "1.9", "1.10"))


def backfill(table, **options):
    table.to_csv("log.csv", index=False)
    return reportgen.audit("log.csv", **OPTIONS | {"each": "month", "history": "runs"} | options)


def stored(folder="runs"):
    return [opened(file) for file in sorted(Path(folder).glob("*.json"))]


def periods_of(table, each, **options):
    return Log.of(audit_settings(OPTIONS | {"data": table, "each": each, "history": "runs"} | options))


def test_a_backfill_reads_once_and_equals_one_command_for_each_period(folder, monkeypatch):
    from reportgen.inputs.readers import sources

    reads, read_files = [], sources.read_files
    monkeypatch.setattr(sources, "read_files", lambda *given: reads.append(1) or read_files(*given))
    latest = backfill(log_of(), watch="old", model_version="release", out=["{period}.json", "last.json"])
    assert len(reads) == 1
    for month, version in zip(MONTHS, ["1.9", "1.9 + 1.10", "1.10"], strict=True):
        one = {"period": month, "where": "day={period}", "model_version": version, "watch": "old"}
        alone = reportgen.audit("log.csv", **OPTIONS, history="alone", **one).result
        assert differences_between(reportgen.load(f"{month}.json").result, alone) == [
            'The setting each is "month" in the report, and not set when audited again.'
        ]
    assert reportgen.load("last.json").result == latest.result == stored()[-1]
    assert latest.since_last_run.name == "2026-02" and latest.provenance.inputs[0].name == "log.csv"


def test_running_again_adds_only_what_is_new_or_has_changed(folder):
    table, seen = log_of(), 0

    def added(rows, **options):
        nonlocal seen
        backfill(rows, **options)
        runs, seen = stored()[seen:], len(stored())
        return [run.review.period for run in runs]

    assert added(table[:150]) == MONTHS[:2]
    assert added(table[:150][::-1], out="again.json") == []
    assert reportgen.load("again.json").result == stored()[-1]
    assert added(table) == MONTHS[1:]  # February has grown
    table.loc[100, "risk"] = 0.5
    assert added(table) == MONTHS[1:]  # March was compared with the February that is now restated
    assert added(table, threshold=0.4, period="2026-3") == MONTHS[2:]
    for column in ("old", "risk"):  # the same columns are read, in other roles
        assert added(table, score=[column, *{"old", "risk"} - {column}], period="2026-03") == MONTHS[2:]
    assert sum(not entry.is_restated for entry in entries_in(Path("runs"))) == 3


def test_truths_that_arrive_restate_their_period_alone_whatever_their_own_dates(folder):
    table = log_of(59, 120).assign(case=range(120))
    truths = table[["case", "outcome"]].assign(day="2026-06-30")
    for arrived in (100, 120):
        truths[:arrived].to_csv("truths.csv", index=False)
        backfill(table.drop(columns="outcome"), truth_from="truths.csv", id="case")
    assert [(run.review.period, run.rows) for run in stored()] == [
        ("2026-01", 64),
        ("2026-02", 36),
        ("2026-02", 56),
    ]


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%d/%m/%Y"])
def test_a_date_in_the_id_still_matches_the_truths(folder, form):
    table = log_of(59, 118).assign(site=[0, 1] * 59, day=lambda rows: rows.day.dt.strftime(form))
    table[["day", "site", "outcome"]][::-1].to_csv("truths.csv", index=False)
    latest = backfill(table.drop(columns="outcome"), truth_from="truths.csv", id="day,site")
    february = table[62:]
    assert latest.estimate("accuracy").value == pytest.approx(
        np.mean(february.outcome == (february.risk >= 0.5))
    )


def test_a_period_that_cannot_be_audited_is_an_error_and_costs_no_other(command):
    table = log_of().astype({"risk": object})
    table.loc[table.day.dt.month == 2, "risk"] = "broken"
    table.loc[0, "day"] = pd.Timestamp("2025-12-31")
    table.to_csv("log.csv", index=False)
    flags = [part for name, value in OPTIONS.items() for part in (f"--{name}", value)]
    ran = command("audit", "log.csv", *flags, "--each", "month", "--history", "runs", "--out", "a.json")
    assert ran.status == 2 and "2026-02 could not be audited" in ran.err and "Left out 2025-12" in ran.err
    assert [run.review.period for run in stored()] == ["2026-01", "2026-03"]


@pytest.mark.parametrize(
    ("each", "labels"),
    [
        ("day", ["2026-12-27", "2026-12-31", "2027-01-03", "2027-01-04"]),
        ("week", ["2026-W52", "2026-W53", "2027-W01"]),
        ("month", ["2026-12", "2027-01"]),
        ("quarter", ["2026-Q4", "2027-Q1"]),
    ],
)
@pytest.mark.parametrize("form", ["%Y-%m-%d", "%d/%m/%Y", "%Y%m%d", "%Y-%m-%dT00:30:00+02:00"])
def test_each_periods_condition_chooses_its_rows_however_dates_are_written(each, labels, form):
    from reportgen.inputs.shapes.where import Condition

    days = pd.to_datetime(["2027-01-04", "2026-12-27", "2027-01-03", "2026-12-31"]).strftime(form)
    log = periods_of(predictions(rows=4).assign(day=days), each)
    assert list(log.periods) == labels
    for label, rows in log.periods.items():
        (condition,) = log.settings_for(label).where
        assert np.flatnonzero(Condition.of(condition).holds(log.table)).tolist() == rows.tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"time": None}, "needs the column of dates"),
        ({"history": None}, "needs a folder"),
        ({"time": "old"}, "holds plain numbers"),
        ({"period": "2025-01"}, "runs from 2026-01 to 2026-03"),
        ({"history": "runs/{period}"}, "one for all periods"),
        ({"each": None, "where": "day={period}"}, "period is not set"),
        ({"score": "rsk"}, "has no column 'rsk'"),
    ],
)
def test_mistakes_are_named(folder, options, message):
    with pytest.raises(reportgen.InputError, match=message):
        backfill(log_of(), **options)


def test_the_column_of_versions_is_neither_a_shift_nor_a_broken_input(folder):
    latest = backfill(log_of(rows=900), watch="all", model_version="release")
    for run in stored()[1:]:
        assert "old" in run.columns_checked and not run.breaks
        assert "release" not in [one.column for one in (*run.drift, *run.uncompared)]
    # Each run has the condition of its own period.
    assert not any("not limited" in note for note in latest.since_last_run.notes)

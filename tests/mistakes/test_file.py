"""The file of mistakes: what it holds, where it may go, and that its rows go nowhere else."""

import csv
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import reportgen
from tests.support.commands import predictions

FLAGS = ("--truth", "outcome", "--score", "risk", "--resamples", "20", "--out", "r.json")
AUDIT = {"truth": "outcome", "score": "risk", "resamples": 20}


@pytest.fixture
def table(command):
    table = predictions(rows=60)[["outcome", "risk"]].assign(
        key=[f"{number:06}" for number in range(9100, 9160)]
    )
    table.to_csv("data.csv", index=False)
    return table


def test_the_rows_go_to_the_file_and_to_nothing_else(command, table):
    flags = ("--id", "key", "--history", "runs", "--out", "r.md", "--mistakes", "worst.csv")
    done = command("audit", "data.csv", *FLAGS, *flags)
    worst = pd.read_csv("worst.csv", dtype={"key": str})
    order = (table.outcome - table.risk).abs().sort_values(ascending=False).index
    assert worst.key.tolist() == table.key[order].tolist()
    assert worst.source.tolist() == [f"line {row + 2} of data.csv" for row in order]
    others = [path for path in Path().rglob("*.*") if path.suffix != ".csv"]
    texts = [done.out, done.err, *(path.read_text(encoding="utf-8") for path in others)]
    assert len(others) >= 3
    assert not [key for key in table.key for text in texts if f'"{key}' in text or f" {key}" in text]


def test_each_period_has_its_own_list(command, table):
    table.assign(day=["2026-01-05", "2026-02-05"] * 30).to_csv("data.csv", index=False)
    flags = ("--time", "day", "--each", "month", "--history", "runs", "--mistakes", "{period}.csv")
    assert command("audit", "data.csv", *FLAGS, *flags).status == 0
    assert set(pd.read_csv("2026-02.csv").source) == {f"line {line} of data.csv" for line in range(3, 62, 2)}


def test_the_result_is_the_same_without_the_file(table, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "0")
    assert reportgen.audit(table, mistakes="m.csv", **AUDIT).result == reportgen.audit(table, **AUDIT).result


def test_text_stays_text(table):
    formulas = ["=1+1", "@SUM(A1)", '-2+3,"x"', "+cmd"]
    table = table.assign(**{"=id": formulas + table.key.tolist()[4:]})
    table.index = pd.Index([f"=A{row}" for row in range(60)], name="@name")
    reportgen.mistakes(table, id=["=id"], mistakes="m.csv", **AUDIT)
    with Path("m.csv").open(encoding="utf-8", newline="") as file:
        cells = [cell for line in csv.reader(file) for cell in line]
    assert not [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))]
    assert {f"'{text}" for text in (*formulas, "=id", "@name", "=A0")} <= set(cells)


def test_a_workbook_keeps_ids_as_they_are_and_runs_no_formula(table):
    openpyxl = pytest.importorskip("openpyxl")
    table = table.assign(key=["=1+1", *table.key[1:]], card=np.arange(60) + 4_000_000_000_000_001)
    worst = reportgen.mistakes(table, id=["key", "card"], mistakes="m.xlsx", **AUDIT)
    columns = {head.value: cells for head, *cells in openpyxl.load_workbook("m.xlsx")["mistakes"].columns}
    assert list(columns) == worst.columns.tolist()
    for name in ("key", "card"):
        assert [(cell.value, cell.data_type) for cell in columns[name]] == [
            (str(x), "s") for x in worst[name]
        ]
    assert [cell.value for cell in columns["loss"]] == pytest.approx(worst.loss.tolist())


def test_parquet_keeps_the_values_and_the_index_as_they_are(table):
    table.index = pd.MultiIndex.from_arrays(
        [table.key, pd.date_range("2026-01-01", periods=60)], names=["key", "day"]
    )
    worst = reportgen.mistakes(table.drop(columns="key"), id="key", mistakes="m.parquet", **AUDIT)
    stored = pd.read_parquet("m.parquet")
    assert stored.columns.tolist() == ["day", *worst.columns]
    assert list(zip(stored.key, stored.day, strict=True)) == worst.index.tolist()


@pytest.mark.parametrize(
    ("data", "flags", "reason"),
    [
        ("data.csv", ("--mistakes", "data.csv"), "one of the inputs"),
        ("data.csv", ("--mistakes", "link.csv"), "one of the inputs"),
        ("data.csv", ("--reference", "parts/a.csv", "--mistakes", "parts/a.csv"), "one of the inputs"),
        ("parts/*.csv", ("--mistakes", "parts/worst.csv"), "matches the pattern"),
        ("parts", ("--mistakes", "parts/worst.csv"), "part of that input"),
        ("data.csv", ("--history", "parts", "--mistakes", "parts/worst.csv"), "holds no single rows"),
        ("data.csv", ("--export", "parts", "--mistakes", "parts/worst.csv"), "hold no single rows"),
        ("data.csv", ("--mistakes", "worst.html"), "must end in .csv, .parquet or .xlsx"),
        ("data.csv", ("--out", "both.xlsx", "--mistakes", "./both.xlsx"), "also a report"),
    ],
)
def test_the_file_replaces_no_input_and_lies_among_no_shared_files(command, table, data, flags, reason):
    Path("parts").mkdir()
    table.to_csv("parts/a.csv", index=False)
    Path("link.csv").symlink_to("data.csv")
    before = {path: path.read_bytes() for path in Path().rglob("*.csv")}
    done = command("audit", data, *FLAGS, *flags)
    assert done.status == 2
    assert reason in done.err
    assert {path: path.read_bytes() for path in Path().rglob("*.csv")} == before


def test_the_function_replaces_no_input_either(table):
    with pytest.raises(reportgen.OutputError, match="another name for mistakes"):
        reportgen.mistakes("data.csv", mistakes="data.csv", **AUDIT)


def test_before_the_labels_arrive_no_older_list_is_left_in_place(table):
    Path("m.csv").write_text("last week's rows", encoding="utf-8")
    report = reportgen.audit(table.assign(outcome=np.nan), reference=table, mistakes="m.csv", **AUDIT)
    assert pd.read_csv("m.csv").loss.empty
    assert [unused.option for unused in report.unused_options] == ["mistakes"]

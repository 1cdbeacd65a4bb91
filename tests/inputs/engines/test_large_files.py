"""Files past the limit go through DuckDB, and give what the same files give below it."""

import gzip
import json
import sys

import pandas as pd
import pytest

import reportgen
from reportgen.errors import InputError
from reportgen.inputs.engines.find import lazy_table
from reportgen.inputs.options import FormatOptions
from reportgen.inputs.readers.table import Wanted
from tests.inputs.engines.support import BINARY, limits, loans, values_of

pytest.importorskip("duckdb")


@pytest.fixture
def table():
    table = loans(2400)
    return table.assign(month=table.day.dt.strftime("%m"))[["y", "p", "region", "day", "month"]]


def assert_same_when_large(source, **options):
    small = reportgen.audit(source, **BINARY | options)
    with limits(files=2000, whole=100):
        large = reportgen.audit(source, **BINARY | options)
    assert values_of(large) == pytest.approx(values_of(small), abs=2e-5)
    assert large.data.model_dump(include={"source", "rows_read", "rows_not_chosen"}) == small.data.model_dump(
        include={"source", "rows_read", "rows_not_chosen"}
    )
    return large


def coarse(table):
    return table.assign(p=table.p.round(2))


def test_a_folder_is_counted_with_its_partitions(table, tmp_path):
    coarse(table).to_parquet(tmp_path / "it's [new]", partition_cols=["month"])
    assert assert_same_when_large(tmp_path / "it's [new]", by="month").data.reduction.method == "counts"


def test_one_month_is_read_whole_and_the_others_are_not_opened(table, tmp_path):
    table.assign(row=range(2400)).to_parquet(tmp_path / "log", partition_cols=["month"])
    assert assert_same_when_large(tmp_path / "log", where="month=02").data.reduction is None
    (file,) = (tmp_path / "log/month=03").iterdir()
    content = file.read_bytes()
    file.write_bytes(content[:4] + bytes(9000) + content[9004:])  # its rows are lost, and its footer stays
    with limits(files=2000):
        assert reportgen.audit(tmp_path / "log", where="month=02", **BINARY).rows == sum(table.month == "02")
        with pytest.raises(InputError, match="The engine could not read log"):
            reportgen.audit(tmp_path / "log", where="month=03", **BINARY)


@pytest.mark.slow
def test_days_are_those_of_the_files_own_zone(table, tmp_path):
    table.assign(day=table.day.dt.tz_localize("Asia/Tokyo")).to_parquet(tmp_path / "log.parquet")
    assert_same_when_large(tmp_path / "log.parquet", where="day=2024-02")


@pytest.mark.slow
@pytest.mark.parametrize("configuration", [{}, {"delta.enableDeletionVectors": "true"}])
def test_a_delta_table_gives_only_its_current_rows(table, tmp_path, configuration):
    deltalake = pytest.importorskip("deltalake")
    rows = coarse(table).drop(columns="day")
    deltalake.write_deltalake(tmp_path / "delta", rows, partition_by=["month"], configuration=configuration)
    deltalake.DeltaTable(tmp_path / "delta").delete("region = 'isles'")
    assert assert_same_when_large(tmp_path / "delta").data.reduction.rows == sum(table.region != "isles")
    assert_same_when_large(tmp_path / "delta", where="month=02")


def as_people_save(table):
    """Returns the text of a spreadsheet's export in Europe."""
    rows = coarse(table).rename(columns=str.upper).assign(Y=table.y.map({0: "no", 1: "Yes"}))
    rows.loc[::7, "Y"] = rows.Y.str.upper()
    rows.loc[::50, "P"] = None
    rows.loc[::3, "REGION"] = "Süd; Ost"
    text = rows.to_csv(sep=";", decimal=",", index=False, na_rep="n/a", lineterminator="\r\n")
    return "Scores of the loans\r\n\r\n" + text + "\r\n"


SAVED = {
    "spreadsheet.csv": lambda table: as_people_save(table).encode("utf-8-sig"),
    "latin-1.csv": lambda table: as_people_save(table).encode("latin-1"),
    "utf-16.txt": lambda table: as_people_save(table).encode("utf-16"),
    "tabs.tsv.gz": lambda table: gzip.compress(coarse(table).to_csv(sep="\t").encode()),
    "from R.csv": lambda table: coarse(table).to_csv(quoting=2, index_label=False).encode(),
    "joined.csv": lambda table: (coarse(table).to_csv(index=False) * 2).encode(),
    "percent.csv": lambda table: table.assign(p=table.p.map("{:.0%}".format)).to_csv().encode(),
}


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.slow] * bool(place)) for place, name in enumerate(SAVED)]
)
def test_text_files_as_people_save_them(table, tmp_path, name):
    (tmp_path / name).write_bytes(SAVED[name](table))
    encoding = name.partition(".")[0] if "-1" in name else None
    large = assert_same_when_large(tmp_path / name, by="region", where="day>=2024-01-05", encoding=encoding)
    assert large.data.reduction.method == "counts"


@pytest.mark.slow
def test_text_files_may_order_their_columns_differently(table, tmp_path):
    coarse(table)[:1200].to_csv(tmp_path / "a.csv", index=False)
    coarse(table)[1200:].iloc[:, ::-1].rename(columns=str.upper).to_csv(tmp_path / "b.csv", index=False)
    assert assert_same_when_large(tmp_path / "*.csv").data.reduction.rows == 2400


@pytest.mark.parametrize(
    ("last_line", "message"),
    [
        ("1,high", "'high' is not a finite number"),
        ("1,0.5,0.5", "The engine could not read log.csv .*Line: 2402"),
    ],
)
def test_a_bad_line_far_down_is_named(table, tmp_path, last_line, message):
    (tmp_path / "log.csv").write_text(coarse(table)[["y", "p"]].to_csv(index=False) + last_line + "\n")
    with pytest.raises(InputError, match=message), limits(files=2000):
        reportgen.audit(tmp_path / "log.csv", **BINARY)


def test_the_refusal_names_the_extra(table, tmp_path, monkeypatch):
    table.to_parquet(tmp_path / "log.parquet")
    monkeypatch.setitem(sys.modules, "duckdb", None)
    with limits(files=2000), pytest.raises(InputError, match=r"reportgen-audit\[large\]"):
        reportgen.audit(tmp_path / "log.parquet", **BINARY)


def test_duckdb_may_fetch_no_extension(table, tmp_path):
    table.to_parquet(tmp_path / "log.parquet")
    with limits(files=2000):
        relation = lazy_table(tmp_path / "log.parquet", Wanted(), FormatOptions()).frame.to_native()
    settings = "current_setting('autoinstall_known_extensions'), current_setting('autoload_known_extensions')"
    assert relation.select(settings).limit(1).fetchall() == [(False, False)]


@pytest.mark.slow
def test_a_sampled_report_is_verified_and_a_changed_file_is_not(tmp_path, command):
    data, report = tmp_path / "log.parquet", tmp_path / "report.json"
    loans(2400).to_parquet(data)
    with limits(files=2000, lines=500):
        reportgen.audit(
            data, truth="amount", pred="guess", by="region", out=report, resamples=100, quiet=True
        )
        assert json.loads(report.read_text())["data"]["reduction"]["method"] == "rows"
        assert command("verify", report, data).status == 0
        pd.read_parquet(data)[1:].to_parquet(data)
        assert command("verify", report, data).status == 3

"""Each way of saving a table gives the values of the frame that it was saved from."""

import csv
import gzip
import io
import re
import unicodedata
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest

from reportgen.inputs.options import FormatOptions, SourceOptions
from reportgen.inputs.readers.sources import read_data
from reportgen.inputs.readers.table import Wanted
from tests.inputs.dropped import dropped

ROLES = {
    "truth": "ill",
    "score": "risk",
    "by": "region",
    "cluster": "patient",
    "time": "day",
    "weight": "share",
}


def check(dataset, visits):
    rows = dataset.rows
    assert dropped(dataset) == {}
    assert rows.numbers.tolist() == list(range(1, len(visits) + 1))
    assert rows.truth.tolist() == visits.ill.tolist()
    assert next(iter(rows.predictions.values())).score.tolist() == visits.risk.tolist()
    assert rows.weight.tolist() == visits.share.tolist()
    assert rows.cluster.tolist() == pd.factorize(visits.patient)[0].tolist()
    assert rows.time.tolist() == [pd.Timestamp(day).timestamp() for day in visits.day]
    (regions,) = rows.by.values()
    assert [regions.labels[code] for code in regions.codes] == visits.region.tolist()


def text(frame, **options):
    return frame.to_csv(**{"index": False, "lineterminator": "\n"} | options)


def inserted(frame, line, row):
    lines = text(frame).splitlines()
    return "\n".join([*lines[:line], row, *lines[line:]]) + "\n"


def dated(frame, form):
    return text(frame.assign(day=pd.to_datetime(frame.day).dt.strftime(form)))


def serials(frame):
    return text(frame.assign(day=(pd.to_datetime(frame.day) - pd.Timestamp("1899-12-30")).dt.days))


def as_r_writes(frame, **options):
    return text(frame.rename(index=lambda i: str(i + 1)), index=True, quoting=csv.QUOTE_NONNUMERIC, **options)


FORMS = {
    "clean": text,
    "crlf": lambda f: text(f, lineterminator="\r\n"),
    "cr": lambda f: text(f, lineterminator="\r"),
    "no final line end": lambda f: text(f).rstrip(),
    "bom": lambda f: "\ufeff" + text(f),
    "tabs": lambda f: text(f, sep="\t"),
    "pipes": lambda f: text(f, sep="|"),
    "spaces": lambda f: text(f, sep=" "),
    "aligned": lambda f: f.to_string(index=False),
    "semicolons and decimal commas": lambda f: text(f, sep=";", decimal=","),
    "quoted decimal commas": lambda f: text(f, decimal=","),
    "sep line": lambda f: "sep=;\n" + text(f, sep=";"),
    "titles": lambda f: 'Who is ill, by region\nThe "final cut\n\nrisk\n' + text(f),
    "empty rows": lambda f: text(f).replace("\n", "\n\n"),
    "row of spaces": lambda f: inserted(f, 9, "   "),
    "bare separators": lambda f: inserted(f, 9, ",,,,,") + ",,,,,\n,,\n",
    "one row of bare separators": lambda f: inserted(f, 9, ",,,,,"),
    "trailing separators": lambda f: text(f).replace("\n", ",,\n"),
    "trailing separators below the header": lambda f: text(f).replace("\n", ",\n").replace(",\n", "\n", 1),
    "empty last cells left off": lambda f: text(f.assign(remark=["x", *[""] * 39])).replace(",\n", "\n"),
    "all quoted": lambda f: text(f, quoting=csv.QUOTE_ALL),
    "spaces around values": lambda f: text(f).replace(",", " , "),
    "spaces before quotes": lambda f: text(f, quoting=csv.QUOTE_ALL).replace(",", ", "),
    "header in capitals": lambda f: text(f.rename(columns=lambda name: f" {name.upper()} ")),
    "row names": as_r_writes,
    "row names without a header cell": lambda f: as_r_writes(f, index_label=False),
    "write.table": lambda f: as_r_writes(f, index_label=False, sep=" "),
    "exponents": lambda f: text(f, float_format="%.3E"),
    "percent": lambda f: text(f.assign(risk=[f"{100 * p:.0f}%" for p in f.risk])),
    "labels as floats": lambda f: text(f.assign(ill=np.where(f.index % 2, f.ill.astype(str), f.ill * 1.0))),
    "decomposed accents": lambda f: text(f[:20]) + unicodedata.normalize("NFD", text(f[20:], header=False)),
    "line break in a cell": lambda f: text(f.assign(remark="one\ntwo, three")),
    "line break in a name": lambda f: text(pd.concat([pd.Series(1, f.index, name="a\nb"), f], axis=1)),
    "unused duplicate": lambda f: text(pd.concat([f, f.ill.rename("x"), f.ill.rename("x")], axis=1)),
    "units": lambda f: inserted(f, 1, ",,,0/1,%,kg"),
    "totals": lambda f: text(f) + f"Total,,,{f.ill.sum()},{f.risk.sum()},{f.share.sum()}\n",
    "totals on top": lambda f: inserted(f, 1, f"Total,,,{f.ill.sum()},{f.risk.sum()},{f.share.sum()}"),
    "unlabelled totals": lambda f: text(f) + f",,,{f.ill.sum()},{f.risk.sum()},{f.share.sum()}\n",
    "means": lambda f: text(f) + f"Mean,,,{f.ill.mean():.2f},{f.risk.mean():.2f},{f.share.mean():.2f}\n",
    "footnote": lambda f: text(f) + "\nSource: the ward's records\n",
    "code fence": lambda f: f"```\n{text(f)}```\n",
    "joined with cat": lambda f: text(f[:20]) + text(f[20:]),
    "day first": lambda f: dated(f, "%d/%m/%Y"),
    "month first": lambda f: dated(f, "%m/%d/%y 12:00 AM"),
    "dots": lambda f: dated(f, "%d.%m.%Y"),
    "month names": lambda f: dated(f, "%d %b %Y"),
    "long dates": lambda f: dated(f, "%B %d, %Y"),
    "year first": lambda f: dated(f, "%Y/%m/%d"),
    "compact dates": lambda f: dated(f, "%Y%m%d"),
    "time zones": lambda f: dated(f, "%Y-%m-%dT02:00:00+02:00"),
    "serials": serials,
    "gzip": lambda f: gzip.compress(text(f).encode()),
    "json lines": lambda f: f.to_json(orient="records", lines=True),
    "parquet": lambda f: f.to_parquet(),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_values_of_the_frame(form, visits, read, write):
    dataset = read(write(FORMS[form](visits)), **ROLES)
    check(dataset, visits)
    assert dataset.origin.data_hash == read(visits, **ROLES).origin.data_hash


@pytest.mark.parametrize(
    "convert",
    [
        pl.from_pandas,
        lambda f: pl.from_pandas(f).lazy(),
        lambda f: f.to_dict("list"),
        lambda f: f.to_dict("records"),
        lambda f: f.convert_dtypes(),
        lambda f: f.convert_dtypes(dtype_backend="pyarrow"),
        lambda f: f.astype("category"),
        lambda f: f.astype(object),
        lambda f: f.assign(day=pd.to_datetime(f.day, utc=True)).set_index("day"),
    ],
)
def test_frames(convert, visits, read):
    check(read(convert(visits), **ROLES), visits)


def test_standard_input(visits, read, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(text(visits).encode()))))
    dataset = read("-", **ROLES)
    check(dataset, visits)
    assert dataset.origin.source == "standard input"


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_named_not_guessed(encoding, visits, read, refusal, write):
    path = write(text(visits).encode(encoding))
    assert re.search("--encoding.*cp1252.*utf-16", refusal(path, **ROLES))
    check(read(path, encoding=encoding, **ROLES), visits)


def test_workbook_sheets(visits, read, refusal, tmp_path):
    path = tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"About": ["Who is ill"]}).to_excel(book, sheet_name="Cover")
        visits.assign(day=pd.to_datetime(visits.day)).to_excel(
            book, sheet_name="Data", startrow=3, startcol=2
        )
    check(read(path, **ROLES), visits)
    with pd.ExcelWriter(path, mode="a") as book:
        visits[:30].to_excel(book, sheet_name="Old")
    assert "--sheet" in refusal(path, **ROLES)
    assert "Did you mean 'Data'" in refusal(path, sheet="Dta", **ROLES)
    check(read(path, sheet="old", **ROLES), visits[:30])


def test_merged_cells_hold_for_all_their_rows(visits, read, tmp_path):
    ordered = visits.sort_values("region").reset_index(drop=True)
    ordered.set_index(["region", "day"]).to_excel(tmp_path / "book.xlsx", merge_cells=True)
    check(read(tmp_path / "book.xlsx", **ROLES), ordered)


@pytest.mark.parametrize(
    ("cell", "message"),
    [("E5", "row 5 of sheet 'Sheet1' of book.xlsx: '#DIV/0!'"), ("XFD90000", "stray cells")],
)
def test_faults_in_a_workbook(cell, message, visits, refusal, tmp_path):
    visits.to_excel(path := tmp_path / "book.xlsx", index=False)
    book = openpyxl.load_workbook(path)
    book.active[cell] = "#DIV/0!"
    book.save(path)
    assert message in refusal(path, **ROLES)


def test_glob_joins_files_by_column_name(visits, read, refusal, write, tmp_path):
    write(text(visits[25:].iloc[:, ::-1], sep=";"), "day2.csv")
    write(text(visits[:25]), "day1.csv")
    write(text(visits[:0]), "day3.csv")
    dataset = read(tmp_path / "day*.csv", **ROLES)
    check(dataset, visits)
    assert dataset.origin.source == "day*.csv (3 files)"

    write(text(visits.assign(risk="high")), "day4.csv")
    assert "line 2 of day4.csv" in refusal(tmp_path / "day*.csv", **ROLES)
    write(text(visits.drop(columns="risk")), "day4.csv")
    assert "day4.csv has no column 'risk'" in refusal(tmp_path / "day*.csv", **ROLES)
    assert "No file matches" in refusal(tmp_path / "week*.csv", **ROLES)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no rows of data"),
        ("y,p\n", "no rows of data"),
        ("y;prob\n1;0.5\n0;0.4\n", "no column 'p'. The columns are 'y', 'prob'"),
        ("y,p,p \n1,.5,.5\n0,.4,.4\n", "2 columns called 'p'"),
        ("Title\n\ny,p\n1,0.5\n\n0,abc\n", "Column 'p', line 6 of table.csv: 'abc'"),
        ('y,p,n\n1,0.5,"a\nb"\n0,inf,c\n', "line 4 of table.csv: 'inf'"),
        ("y,p\n1,0.5\n0,1e999\n", "line 3 of table.csv: '1e999'"),
        ("y,p\n1,0.5\n0,0,25\n1,0.7\n", "3 cells in line 3"),
        ("y,p\n1,0,5\n0,0,25\n1,0,7\n", "3 cells in line 2"),
        ("y,p,q\n1,0.5,0.1\n0,0.3\n1,0.2,0.9\n", "2 cells in line 3"),
        ("y,p\n1,0.5\n0,0.١٢\n", "line 3"),
        ("y p q\n1 0.5 1\n0  0.3\n1 0.2 3\n", "2 cells in line 3"),
        ('y,p,n\n1,0.5,a\n0,0.1,"b\n1,0.7,c\n0,0.2,d\n', "quote that opens in line 3"),
        ("y,p\n1,0.5\n0,\x1b[31mred\n", r"'\x1b[31mred'"),
        ('{"y": 1, "p": 0.5}\n{"y": 0, "p"\n', "Line 2 of table.csv is not a whole JSON object"),
        (b"PAR1 cut short", "Parquet"),
        (b"PK\x03\x04 cut short", "workbook"),
        (gzip.compress(b"y,p\n1,0.5\n" * 50, mtime=0)[:-9], "gzip"),
    ],
)
def test_faults_are_named_with_their_place(content, message, refusal, write):
    assert message in refusal(write(content), "y", score="p")


def test_damaged_text_in_a_parquet_file(visits, refusal, write):
    content = visits.to_parquet(compression=None).replace(b"2024-01-09", b"2024-01\xff09")
    assert "Export it again" in refusal(write(content), **ROLES)


def test_missing_files_and_names_get_suggestions(visits, refusal, write, tmp_path):
    path = write(text(visits))
    assert "Did you mean 'risk'" in refusal(path, "ill", score="rsk")
    assert "Did you mean 'table.csv'" in refusal(tmp_path / "tabel.csv", **ROLES)
    assert "give a glob" in refusal(tmp_path, **ROLES)


@pytest.mark.parametrize(
    ("cells", "comma", "dot"),
    [
        (["1,234", "12,500", "980"], [1.234, 12.5, 980], [1234, 12500, 980]),
        (["1.234", "12.500", "980"], [1234, 12500, 980], [1.234, 12.5, 980]),
    ],
)
def test_a_number_that_reads_two_ways_needs_decimal(cells, comma, dot, read, refusal, write):
    path = write("y;p\n" + "".join(f"{cell};{i}\n" for i, cell in enumerate(cells)))
    options = {"truth": "y", "pred": "p", "task": "regression"}
    assert re.search("line 2.*--decimal", refusal(path, **options))
    assert read(path, decimal=",", **options).rows.truth.tolist() == comma
    assert read(path, decimal=".", **options).rows.truth.tolist() == dot


@pytest.mark.parametrize(
    "cells", [["1,234.5", "2,000", "−3"], ["1.234,5", "2.000", "-3"], ["1 234,5", "2\u00a0000", "-3,0"]]
)
def test_other_cells_settle_the_thousands(cells, read):
    assert read(truth=cells, pred=[1, 2, 3]).rows.truth.tolist() == [1234.5, 2000, -3]


def test_swappable_dates_need_date_order(read, refusal):
    options = {"truth": [0, 1, 1], "pred": [0, 1, 0], "time": ["01/01/2024", "02/03/2024", "04/03/2024"]}
    assert re.search("row 2: '02/03/2024'.*--date-order", refusal(**options))
    assert read(date_order="dmy", **options).rows.time[1] == pd.Timestamp("2024-03-02").timestamp()
    assert read(date_order="mdy", **options).rows.time[1] == pd.Timestamp("2024-02-03").timestamp()
    assert "not a date" in refusal(**options | {"time": ["13/01/2024", "01/14/2024", "15/01/2024"]})
    assert "not a date" in refusal(**options | {"time": ["May", "June", "July"]})


def test_only_the_bare_na_of_r_is_a_missing_label(read, write):
    from_r = '"y","p"\n"EU","EU"\n"NA","NA"\nNA,"EU"\n"AS","NA"\n'
    for content in (from_r, from_r + "  \n\n" + '"EU"\n'):
        dataset = read(write(content), "y", pred="p")
        assert dataset.target.classes == ("AS", "EU", "NA")
        assert dropped(dataset)["no truth"] == 1
    assert dropped(read(write("y,p\nEU,EU\nNA,NA\nAS,EU\n"), "y", pred="p")) == {}


@pytest.mark.parametrize("name", ["Max", "average", "total knee", "All"])
def test_data_that_sounds_like_a_total_is_kept(name, read, write):
    path = write("who,y,p\n" + "".join(f"n{i},{i}.5,{i * i}\n" for i in range(9)) + f"{name},2.25,7\n")
    assert len(read(path, "y", pred="p").rows) == 10


def test_subtotals_are_left_out_and_noted(read, write):
    path = write(
        "area,y,p\nN,1.5,2\nN,2,3\nN,4,4\nN Total,7.5,9\nS,3,3\nS,5,6\nS Total,8,9\nGrand Total,15.5,18\n"
    )
    dataset = read(path, "y", pred="p")
    assert dataset.rows.truth.tolist() == [1.5, 2, 4, 3, 5]
    assert "a totals row in line 5" in dataset.notes[0]


def test_a_slip_in_the_first_row_is_not_a_row_of_units(refusal, write):
    assert "line 2" in refusal(write("y,p\nyes,oops\nno,0.1\nyes,0.7\nno,0.4\n"), "y", score="p")


@pytest.mark.parametrize("form", [text, pd.DataFrame.to_parquet, FORMS["json lines"]])
def test_only_needed_columns_and_rows_are_read(form, write):
    wide = pd.DataFrame(
        np.full((30, 40), 0.5), columns=[f"c{i}" for i in range(30)] + [f"{c}_id" for c in "abcdefghij"]
    )
    source = SourceOptions(data=write(form(wide)))
    table = read_data(source, Wanted(frozenset({"c7"})), FormatOptions())
    assert [table.header[i] for i in table.cells] == ["c0", "c7"]
    sample = read_data(source, Wanted(frozenset({"c7"}), everything=True, rows=5), FormatOptions())
    assert (sample.rows, list(sample.header)) == (5, list(wide))


def with_totals(visits):
    sums = visits[["ill", "risk", "share"]].sum()
    return pd.concat([visits, sums.to_frame().T], ignore_index=True)


@pytest.mark.parametrize("name", ["table.parquet", "table.jsonl"])
def test_a_totals_row_in_a_typed_file_is_left_out(name, read, visits, tmp_path):
    frame = with_totals(visits)
    frame.to_parquet(tmp_path / "table.parquet")
    frame.to_json(tmp_path / "table.jsonl", orient="records", lines=True)
    dataset = read(tmp_path / name, **ROLES)
    check(dataset, visits)
    assert "a totals row" in dataset.notes[0]


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.from_pandas])
def test_a_totals_row_in_a_frame_is_left_out_unless_arrays_go_with_it(kind, read, refusal, visits):
    frame = kind(with_totals(visits))
    assert "totals row" in refusal(frame, "risk", pred="share", weight=[1] * len(frame))
    assert len(read(frame, "risk", pred="share").rows) == len(visits)


@pytest.mark.parametrize("name", ["prices.xls", "prices.ods"])
def test_other_workbooks(name, read):
    """Each holds a title, an empty row, and the table below with its days as date cells."""
    rows = read(Path(__file__).with_name(name), "price", pred="estimate", time="day").rows
    assert rows.truth.tolist() == [10.5, 20, 31.25]
    assert rows.predictions["estimate"].pred.tolist() == [11, 19.5, 30]
    assert rows.time.tolist() == [pd.Timestamp(2024, 1, day).timestamp() for day in (2, 3, 4)]


def test_a_frames_own_columns_are_names(read, visits):
    dataset = read(visits, "ill", score=visits.columns[4:], by=visits.columns[2:3])
    assert (list(dataset.rows.predictions), list(dataset.rows.by)) == (["risk", "share"], ["region"])


def test_more_classes_than_a_byte_holds(read, write):
    truth = np.arange(1200) % 300
    path = write(text(pd.DataFrame({"y": truth, "p": truth[::-1]})))
    rows = read(path, "y", pred="p", task="multiclass").rows
    assert (rows.truth * 300 + rows.predictions["p"].pred).tolist() == (truth * 300 + truth[::-1]).tolist()


def test_ids_may_be_bytes(read, visits, tmp_path):
    path = tmp_path / "table.parquet"
    visits.assign(patient=[b"\xff" + name.encode() for name in visits.patient]).to_parquet(path)
    check(read(path, **ROLES), visits)
    assert "patient" in read(path, "ill", score="risk").rows.groupings


@pytest.mark.parametrize("name", ["table.csv.zip", "table.csv.bz2"])
def test_other_packing_is_named_as_the_cause(name, refusal, visits, tmp_path):
    visits.to_csv(tmp_path / name)
    assert "Unpack it" in refusal(tmp_path / name, **ROLES)


@pytest.mark.parametrize("last", ["0.25", " 0.25", '"0.25"', "25%", "2.5e-1"])
@pytest.mark.parametrize("gap", ["", "NA", "null", " "])
def test_scores_are_the_same_whether_or_not_they_can_be_read_straight_as_numbers(read, write, last, gap):
    """The odd cells lie below the first block, and below the rows from which the layout is judged."""
    scores = np.random.default_rng(0).random(60_000).round(15)
    lines = "".join(f"{row % 2},{score:.15f}\n" for row, score in enumerate(scores))
    dataset = read(write(f"y,p\n{lines},\n1,{gap}\n0,{last}\n\n"), "y", score="p")
    assert np.array_equal(dataset.rows.predictions["p"].score, [*scores, 0.25])
    assert [(part.reason, part.rows) for part in dataset.left_out.dropped] == [("no prediction", 1)]


def test_json_lines_may_gain_fields_late_and_a_broken_line_is_named(read, refusal, write):
    lines = [f'{{"y": {row % 2}, "p": 0.{row}}}' for row in range(1, 500)]
    late = [f'{{"g": "a", "y": {row % 2}, "p": 0.5}}' for row in range(20)]
    rows = read(write("\n".join([*lines, "", *late]), "t.jsonl"), "y", score="p", by="g").rows
    assert np.bincount(rows.by["g"].codes).tolist() == [20, 499]
    for broken in ('{"y": 1}, {"y": 0}', '{"y": 1,', "[1]"):
        file = write("\n".join([*lines[:300], broken, *lines[300:]]), "t.jsonl")
        assert "Line 301 of" in refusal(file, "y", score="p")


def test_an_unlabelled_last_row_of_rounded_means_is_left_out(read, write):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"y": 1 * (rng.random(307) < 0.3), "p": rng.random(307).round(4)})
    file = write(table.to_csv(index=False) + f"{table.y.mean():.3f},{table.p.mean():.3f}\n")
    assert len(read(file, "y", score="p").rows) == 307

"""The workbook of a report's tables, and the Office files of a history and a portfolio."""

import io
import zipfile
from pathlib import Path

import docx
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

import reportgen
from reportgen.render.contents import TABLES
from reportgen.render.formats.files import render
from reportgen.render.formats.workbook import Sheet, workbook
from tests.render.made_up import full
from tests.support.commands import predictions


def sheets_of(content):
    """Read by another library than the one that wrote them."""
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    return {
        name: book.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in book.sheet_names
    }


def test_each_table_is_a_sheet_with_its_numbers_unrounded(report):
    sheets = sheets_of(render(report.result, ".xlsx"))
    assert list(sheets) == report.tables and max(map(len, TABLES)) <= 31  # Excel's limit for a name
    for name, (header, *rows) in sheets.items():
        frame = report.to_frame(name)
        assert header == list(frame.columns) and len(rows) == len(frame)
        for column in frame.select_dtypes("number").dropna(axis="columns"):
            cells = [row[header.index(column)] for row in rows]
            assert cells == pytest.approx(list(frame[column]), rel=1e-15)


def test_text_stays_the_same_text():
    typed = ["=1+1", "+A1", "@SUM(A1)", "-1", "007", "#N/A", "TRUE", "2026-01", "_x0041_", "名"]
    content = workbook([Sheet("a", ["=header"], [[text] for text in [*typed, "\x1b"]])], "")
    assert [row[0] for row in sheets_of(content)["a"]] == ["=header", *typed, "\\x1b"]
    assert b"<f" not in zipfile.ZipFile(io.BytesIO(content)).read("xl/worksheets/sheet1.xml")


def test_a_workbook_never_replaces_the_one_that_was_audited(command):
    predictions(rows=40).to_excel("loans.xlsx")
    before = Path("loans.xlsx").read_bytes()
    audit = ("audit", "loans.xlsx", "--truth", "outcome", "--score", "risk", "--resamples", "50")
    assert command(*audit, "--out", "result.json").status == 0
    for start in (audit, ("render", "result.json")):
        assert command(*start, "--out", "loans.xlsx").status == 2
    assert Path("loans.xlsx").read_bytes() == before


def test_a_history_and_a_portfolio_take_both_formats(command):
    options = {"score": "risk", "metric": "recall", "resamples": 50}
    recalls = [
        reportgen.audit(predictions(seed, 60), "outcome", history=name, period=period, **options).estimates[0]
        for seed, (name, period) in enumerate([("a", "2026-01"), ("a", "2026-02"), ("b", "2026-02")])
    ]
    assert command("history", "a", "--out", "a.xlsx", "--out", "a.docx").status == 0
    assert command("history", "a", "b", "--out", "all.xlsx", "--out", "all.docx").status == 0

    estimates = pd.read_excel("a.xlsx", "estimates", engine="openpyxl")
    assert list(estimates.period) == ["2026-01", "2026-02"]
    assert list(estimates.value) == pytest.approx([one.value for one in recalls[:2]])
    scores = pd.read_excel("all.xlsx", "scores", engine="openpyxl")
    assert sorted(scores.value) == pytest.approx(sorted(one.value for one in recalls))
    assert [cell.text for cell in docx.Document("a.docx").tables[-1].columns[0].cells][1:] == [
        "2026-02",
        "2026-01",
    ]
    assert len(docx.Document("all.docx").tables[0].rows) == 3


@pytest.mark.parametrize("name", ["findings", "checks"])
def test_findings_and_checks_have_their_codes(name):
    result = full()
    codes = [one.code for one in getattr(result, name)]
    assert codes and sorted(reportgen.Report(result).to_frame(name)["code"]) == sorted(codes)

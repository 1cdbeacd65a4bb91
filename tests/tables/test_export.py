"""`--export`: what is written, what a spreadsheet makes of it, and what is never touched."""

import csv
import inspect
import io
from pathlib import Path

import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix, precision_score

import reportgen
from reportgen.render.contents import TABLES
from reportgen.settings import Settings
from tests.support.commands import AUDIT, FIXTURES, predictions

pytestmark = pytest.mark.usefixtures("folder")


@pytest.fixture
def no_charts(monkeypatch):
    """Spares the time of drawing, where only the tables matter."""
    monkeypatch.setattr("reportgen.run.export.figure_files", lambda result, templates: {})


def test_the_frames_agree_with_scikit_learn():
    table = predictions()
    report = reportgen.audit(table, "outcome", score="risk", resamples=50)
    counts = report.to_frame("confusion").pivot_table("n", "truth", "predicted")
    assert counts.to_numpy().tolist() == confusion_matrix(table.outcome, table.risk >= 0.5).tolist()
    for cut in report.to_frame("cut_offs").itertuples():
        assert cut.precision_value == pytest.approx(
            precision_score(table.outcome, table.risk >= cut.threshold)
        )
    bins = report.to_frame("calibration_bins")
    assert (bins.n * bins.observed).sum() == pytest.approx(table.outcome.sum())
    assert (bins.n * bins.predicted).sum() == pytest.approx(table.risk.sum())


@pytest.mark.parametrize("version", [1, 2, 3, 4])
def test_a_stored_result_gives_every_table_with_its_columns(version):
    report = reportgen.load(FIXTURES / f"result-v{version}.json")
    for name, table in TABLES.items():
        frame = report.to_frame(name)
        assert list(frame) == list(table.columns) and (len(frame) > 0) == (name in report.tables)


@pytest.mark.usefixtures("no_charts")
def test_each_file_holds_its_frame_unrounded(reports):
    for name, report in reports.items():
        report.save(export=name)
        assert {file.stem for file in Path(name).glob("*.csv")} == set(report.tables)
        for table in report.tables:
            figures = report.to_frame(table).select_dtypes("number")
            read = pd.read_csv(f"{name}/{table}.csv")
            pd.testing.assert_frame_equal(read[list(figures)], figures, rtol=1e-12, atol=0)


@pytest.mark.usefixtures("no_charts")
def test_text_is_never_a_formula_and_negative_numbers_stay_numbers():
    names = ["=1+1", "+A1", "@SUM(A1)", "-2+3", "＝2+2", 'a;=1+1,"b"', "-1", "北"]
    table = predictions().assign(region=names * 50)
    reportgen.audit(table, "outcome", score="risk", by="region", resamples=50, export="out")
    content = Path("out/slice_gaps.csv").read_bytes()
    assert content.startswith(b"\xef\xbb\xbf") and b'"a;=1+1,""b"""' in content
    rows = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
    assert {row["slice_value"] for row in rows} == {f"'{name}" for name in names[:5]} | set(names[5:])
    assert min(float(row["low"]) for row in rows) < 0


@pytest.mark.usefixtures("no_charts")
def test_only_unchanged_files_of_the_last_export_are_cleared_away(reports):
    reports["monitored"].save(export="out")
    Path("out/drift.csv").write_text("edited")
    Path("out/notes.csv").write_text("mine")
    reports["labels"].save(export="out")
    assert {file.stem for file in Path("out").glob("*.csv")} == {*reports["labels"].tables, "drift", "notes"}
    assert not list(Path("out").glob("*.tmp"))


@pytest.mark.usefixtures("no_audit")
@pytest.mark.parametrize(
    ("data", "export", "reason"),
    [
        ("data.csv", "data.csv", "a file is in the place of the folder"),
        ("data.csv", "data.csv/below", "not a directory"),
        ("scores.csv", ".", "scores.csv, and it is one of the inputs"),
        ("*.csv", ".", "input"),
        ("data.csv", "linked", "findings.csv is a link"),
    ],
)
@pytest.mark.posix
def test_a_bad_folder_is_refused_before_the_audit(command, data, export, reason):
    predictions().to_csv("scores.csv", index=False)
    Path("linked").mkdir()
    Path("linked/findings.csv").symlink_to("../scores.csv")
    done = command("audit", data, *AUDIT[2:], "--export", export)
    assert done.status == 2 and reason in done.err and "--export" in done.err


@pytest.mark.usefixtures("no_charts")
def test_a_stored_result_spares_the_table_that_it_was_made_from():
    predictions().to_csv("scores.csv", index=False)
    before = Path("scores.csv").read_bytes()
    reportgen.audit("scores.csv", "outcome", score="risk", resamples=50, out="r.json", export="out")
    reportgen.load("r.json").save(export="out")  # the scores.csv there is the export's own
    with pytest.raises(reportgen.OutputError, match="one of the inputs"):
        reportgen.load("r.json").save(export=".")
    assert Path("scores.csv").read_bytes() == before


@pytest.mark.usefixtures("no_charts")
def test_the_key_is_relative_to_its_file_and_render_writes_the_same(command):
    Path("job").mkdir()
    keys = {"data": "../data.csv", "truth": "outcome", "score": "risk", "out": "r.json", "export": "a"}
    Path("job/audit.toml").write_text("\n".join(f'{key} = "{value}"' for key, value in keys.items()))
    assert command("run", "job/audit.toml").status == 0
    assert command("render", "job/r.json", "--out", "r.md", "--export", "b").status == 0
    first, second = (
        {file.name: file.read_bytes() for file in Path(name).iterdir()} for name in ("job/a", "b")
    )
    assert "estimates.csv" in first and first == second


def test_every_chart_is_written_in_both_formats(reports):
    report = reports["classes"]
    report.save(export="out")
    assert "calibration" in report.figures
    for suffix, start in ((".png", b"\x89PNG"), (".svg", b"<")):
        files = list(Path("out").glob(f"*{suffix}"))
        assert {file.stem for file in files} == set(report.figures)
        assert all(file.read_bytes().startswith(start) for file in files)


def test_help_says_what_every_keyword_means():
    text = inspect.getdoc(reportgen.audit)
    assert all(f"\n{name}" in text for name in Settings.model_fields)
    assert "holdout : SHARE\n    Rows kept from training" in text

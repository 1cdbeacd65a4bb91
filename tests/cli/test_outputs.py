import errno
import os
from pathlib import Path

import pytest

import reportgen
from reportgen.output.writing import write_whole
from tests.support.commands import AUDIT, FIXTURES

pytestmark = pytest.mark.usefixtures("folder")


@pytest.mark.parametrize(
    ("victim", "flags"),
    [
        ("data.csv", []),
        ("later.csv", ["--test", "later.csv"]),
        ("logo.svg", ["--logo", "logo.svg"]),
        ("m.skops", ["--model", "new=m.skops"]),
        ("m.py", ["--estimator", "m.py:forest"]),
        ("m.py", ["--estimator", "new=m:forest"]),
        ("style.css", ["--templates", "."]),
    ],
)
@pytest.mark.posix
def test_an_output_never_replaces_an_input_through_a_link(command, no_audit, victim, flags):
    Path(victim).write_text("precious")
    Path("out.html").symlink_to(victim)
    done = command(*AUDIT, *flags, "--out", "out.html")
    assert done.status == 2 and "one of the inputs" in done.err
    assert Path(victim).read_text() == "precious"


def test_a_hard_link_to_a_table_is_refused_and_one_to_code_leaves_the_code_whole(command):
    os.link("data.csv", "out.html")
    assert "one of the inputs" in command(*AUDIT, "--out", "out.html").err
    Path("m.py").write_text(code := "from sklearn.metrics import f1_score")
    os.link("m.py", "out.json")
    assert command(*AUDIT, "--metric", "m.py:f1_score", "--out", "out.json").status == 0
    assert Path("m.py").read_text() == code


@pytest.mark.parametrize(
    ("pattern", "out"),
    [("in/*.json", "in/a.json"), ("in/*.json", "in/../in/new.json"), ("in/**/*.json", "in/new.json")],
)
def test_an_output_may_not_match_the_glob_of_inputs(command, no_audit, pattern, out):
    Path("in").mkdir()
    Path("in/a.json").write_text("precious")
    done = command("audit", pattern, *AUDIT[2:], "--out", out)
    assert done.status == 2 and "input" in done.err


def test_the_settings_file_is_an_input(command, no_audit):
    Path("audit.md").write_text('data = "data.csv"\ntruth = "outcome"\nscore = "risk"\nout = "audit.md"')
    assert "one of the inputs" in command("run", "audit.md").err


def test_stored_runs_are_never_outputs(command, no_audit):
    assert "stored runs" in command(*AUDIT, "--history", "runs", "--out", "runs/a.json").err


def test_a_result_is_an_input_of_render_and_load(command):
    Path("r.json").write_bytes((FIXTURES / "result-v1.json").read_bytes())
    assert "one of the inputs" in command("render", "r.json", "--out", "./r.json").err
    with pytest.raises(reportgen.OutputError, match="one of the inputs"):
        reportgen.load("r.json").save("r.json")


def test_save_remembers_the_inputs_after_a_change_of_folder(folder, monkeypatch):
    Path("data.csv").rename("data.md")
    report = reportgen.audit("data.md", "outcome", score="risk", resamples=50)
    monkeypatch.chdir(folder.parent)
    with pytest.raises(reportgen.OutputError, match="one of the inputs"):
        report.save(folder / "data.md")


@pytest.mark.posix
def test_every_bad_output_is_named_before_the_work_starts(command, no_audit):
    Path("folder.html").mkdir()
    Path("loop.html").symlink_to("loop.html")
    outputs = ["a.pptx", "folder.html", "missing/a.html", "data.csv/a.html", "loop.html", "x" * 300 + ".html"]
    done = command(*AUDIT, *(word for out in outputs for word in ("--out", out)))
    assert done.status == 2
    assert all(f"Cannot write {out}:" in done.err for out in outputs)


def test_a_bad_history_folder_is_named_before_the_work_starts(command, no_audit):
    assert "Cannot store runs" in command(*AUDIT, "--history", "data.csv").err


def test_a_full_disk_leaves_the_old_report_and_no_litter(folder, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    Path("a.html").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(reportgen.OutputError, match="no space left"):
        write_whole(Path("a.html"), b"new")
    assert Path("a.html").read_text() == "old"
    assert sorted(path.name for path in folder.iterdir()) == ["a.html", "data.csv"]


@pytest.mark.posix
def test_replacing_a_report_keeps_its_link_and_its_permissions():
    Path("real.html").touch(0o600)
    Path("latest.html").symlink_to("real.html")
    write_whole(Path("latest.html"), b"new")
    assert Path("latest.html").is_symlink() and Path("real.html").read_text() == "new"
    assert Path("real.html").stat().st_mode & 0o777 == 0o600

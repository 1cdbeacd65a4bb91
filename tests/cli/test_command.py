import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from sklearn.metrics import roc_auc_score

from reportgen.cli import cli
from reportgen.errors import OutputError
from reportgen.settings import Settings
from tests.support.commands import AUDIT, COMMAND, installed, predictions


@pytest.mark.parametrize(
    ("bound", "status", "verdict"), [(0.6, 0, "pass"), (0.97, 3, "fail"), (None, 4, "inconclusive")]
)
def test_the_verdict_is_the_exit_status_and_the_report_is_written_anyway(folder, bound, status, verdict):
    table = predictions()
    rule = f"roc_auc>={bound or roc_auc_score(table.outcome, table.risk)}"
    done = installed(*AUDIT, "--require", rule, "--out", "audit.json", env={"PYTHONIOENCODING": "ascii"})
    assert done.returncode == status, done.stderr
    assert json.loads(Path("audit.json").read_text())["verdict"] == verdict
    assert verdict.upper() in done.stdout
    assert "\r" not in done.stderr and "\x1b" not in done.stderr


def test_bad_input_is_status_2_with_one_message(folder):
    done = installed("audit", "data.csv", "--truth", "outcme", "--score", "risk")
    assert (done.returncode, done.stdout) == (2, "")
    assert "'outcome'" in done.stderr and "Traceback" not in done.stderr
    assert os.listdir() == ["data.csv"]  # noqa: PTH208


def test_a_fault_of_ours_is_status_1_without_a_traceback(folder):
    Path("sitecustomize.py").write_text("import reportgen.history.stored as s; del s.Result")
    Path("result.json").write_text("{}")
    done = installed("render", "result.json", env={"PYTHONPATH": str(folder), "REPORTGEN_DEBUG": ""})
    assert done.returncode == 1
    assert "fault in reportgen: NameError at stored.py" in done.stderr
    assert "Traceback" not in done.stderr and os.sep not in done.stderr


@pytest.mark.posix
def test_ctrl_c_ends_cleanly_and_writes_nothing(folder):
    Path("slow.py").write_text("import time\nprint('waiting', flush=True)\ntime.sleep(600)")
    with subprocess.Popen(
        [COMMAND, "audit", "data.csv", "--truth", "outcome", "--estimator", "slow.py:recipe"],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    ) as running:
        assert "waiting\n" in running.stderr
        running.send_signal(signal.SIGINT)
        assert running.stderr.read().strip() == "Interrupted."
    assert running.returncode == 130
    assert sorted(path.name for path in folder.iterdir()) == ["data.csv", "slow.py"]


@pytest.mark.posix
def test_a_closed_pipe_does_not_hide_the_verdict(folder):
    reading, writing = os.pipe()
    os.close(reading)
    arguments = [COMMAND, *AUDIT, "--require", "roc_auc>=0.97", "--out", "a.json"]
    assert subprocess.run(arguments, stdout=writing, stderr=writing).returncode == 3
    os.close(writing)


def test_help_imports_no_numerical_library():
    script = (
        "import sys; from reportgen.cli import cli, exit_status\n"
        "assert not any(exit_status([*name, '--help']) for name in [[], *([c] for c in cli.commands)])\n"
        "assert not {'numpy', 'pandas', 'sklearn', 'scipy', 'jinja2'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)


def test_every_setting_is_a_flag(command):
    assert set(cli.commands) == {"demo", "audit", "run", "init", "render", "history", "verify"}
    text = command("run", "--help").out
    assert all(f"--{name.replace('_', '-')} " in text for name in Settings.model_fields)


def test_all_mistakes_come_at_once_with_suggestions(command, no_audit):
    done = command(
        *("audit", "data.csv", "--method", "percentil", "--confidence", "95", "--resamples", "many"),
        *("--time", "a", "--time", "b", "--require", "recall=1", "--waive", "stale-dta=why"),
    )
    assert done.status == 2
    for words in (
        *("8 mistakes", "Did you mean 'percentile'?", "Did you mean 0.95?", "resamples cannot be 'many'"),
        *("--time is given 2 times", "use >=", "mean 'stale-data'?", "truth is not set", "no model"),
    ):
        assert words in done.err


def test_an_unknown_flag_gets_a_suggestion(command):
    done = command("audit", "data.csv", "--truht", "outcome")
    assert done.status == 2 and "--truth" in done.err


def test_colour_codes_in_an_error_are_spelled_out(command):
    done = command(*AUDIT, "--out", "\x1b[31m.txt")
    assert done.status == 2 and "\\x1b[31m" in done.err


def test_quiet_speaks_only_of_unmet_requirements(command):
    met = command(*AUDIT, "--quiet", "--require", "roc_auc>=0.6", "--out", "a.json")
    assert (met.status, met.out, met.err) == (0, "", "")
    unmet = command(*AUDIT, "--quiet", "--require", "roc_auc>=0.97", "--out", "a.json")
    assert (unmet.status, unmet.out) == (3, "")
    assert unmet.err.startswith("FAIL: ROC AUC is at least 0.97.")


def test_without_pango_the_other_formats_are_still_written(command, monkeypatch):
    def no_pango(*_arguments):
        raise OutputError("Install Pango.")

    monkeypatch.setattr("reportgen.render.formats.files.Typesetter", no_pango)
    done = command(*AUDIT, "--out", "a.pdf", "--out", "a.md", "--history", "runs")
    assert done.status == 2 and "Install Pango." in done.err and "ROC AUC" in done.out
    assert Path("a.md").exists() and not Path("a.pdf").exists()
    assert len(list(Path("runs").glob("*.json"))) == 1


def test_render_rebuilds_the_same_report_without_the_data(command):
    assert command(*AUDIT, "--by", "region", "--out", "a.html", "--out", "a.json").status == 0
    Path("data.csv").unlink()
    assert command("render", "a.json").status == 0
    assert Path("audit.html").read_bytes() == Path("a.html").read_bytes()


def test_the_demo_shows_all_three_analyses(command):
    done = command("demo", "--out", "demo.json")
    assert done.status == 0, done.err
    result = json.loads(Path("demo.json").read_text())
    assert result["verdict"] == "pass"
    assert all(result[part] for part in ("comparisons", "decompositions", "error_overlap", "slice_gaps"))
    assert not [check["code"] for check in result["checks"] if check["status"] == "undecided"]


def test_an_ascii_terminal_loses_no_sign(folder):
    done = installed(
        *AUDIT, "--title", "“Zürich” −1 中", "--out", "a.json", env={"PYTHONIOENCODING": "ascii"}
    )
    assert '"Zurich" -1 Zhong' in done.stdout

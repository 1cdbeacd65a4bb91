import errno
import os
import random
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import unquote

import pytest

import reportgen
from reportgen.history.earlier import Earlier
from reportgen.history.store import entries_before, read_history, store_run
from reportgen.history.stored import read_result
from tests.support.commands import AUDIT, FIXTURES, predictions

FIXTURE = FIXTURES / "result-v1.json"

# Stores runs told apart by their row count, all made in the same second, and prints each once it is stored.
WRITER = """
import sys
from pathlib import Path
from reportgen.history.store import store_run
from reportgen.history.stored import read_result

result, first, count = read_result(Path(sys.argv[1])), int(sys.argv[2]), int(sys.argv[3])
print("ready", flush=True)
sys.stdin.read()
for rows in range(first, first + count):
    store_run(Path("runs"), result.model_copy(update={"rows": rows}))
    sys.stdout.write(f"{rows}\\n")
    sys.stdout.flush()
"""


def eight_writers(count):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    commands = [[sys.executable, "-c", WRITER, FIXTURE, str(n * count), str(count)] for n in range(8)]
    writers = [subprocess.Popen(command, **pipes) for command in commands]
    assert all(writer.stdout.readline() == "ready\n" for writer in writers)
    return writers


def last_stored():
    return Earlier(entries_before(Path("runs"), None), "", None).last


def stored_rows():
    runs, skipped = read_history(Path("runs"))
    assert not skipped
    return sorted(result.rows for _, result in runs)


@pytest.mark.slow
def test_eight_runs_at_once_lose_none(folder):
    writers = eight_writers(10)
    for writer in writers:
        writer.stdin.close()
    assert [writer.wait() for writer in writers] == [0] * 8
    assert stored_rows() == list(range(80))


def test_runs_killed_at_random_moments_leave_every_stored_run_whole(folder):
    rng, finished = random.Random(0), set()
    for writer in eight_writers(10_000):
        writer.stdin.close()
        finished.add(int(writer.stdout.readline()))
        time.sleep(rng.uniform(0, 0.03))
        writer.kill()
        finished.update(map(int, writer.stdout))
        writer.wait()
    assert finished <= set(stored_rows())


def test_a_failed_write_spares_the_stored_runs_and_the_report(command, monkeypatch):
    first = store_run(Path("runs"), read_result(FIXTURE))
    before = first.read_bytes()

    def full(self, target):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "hardlink_to", full)
    monkeypatch.setattr(Path, "rename", full)
    done = command(*AUDIT, "--history", "runs", "--out", "a.md")
    assert done.status == 2 and "no space left" in done.err
    assert list(Path("runs").iterdir()) == [first] and first.read_bytes() == before
    assert Path("a.md").exists()


def test_a_file_system_without_hard_links(folder, monkeypatch):
    def unsupported(self, target):
        raise OSError(errno.EPERM, os.strerror(errno.EPERM))

    monkeypatch.setattr(Path, "hardlink_to", unsupported)
    for rows in range(3):
        store_run(Path("runs"), read_result(FIXTURE).model_copy(update={"rows": rows}))
    assert stored_rows() == [0, 1, 2] and last_stored().rows == 2


def test_the_last_run_is_the_last_stored_even_if_its_clock_was_behind(folder, monkeypatch):
    for rows, epoch in ((100, "1700000000"), (200, "1600000000")):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", epoch)
        reportgen.audit(predictions(rows=rows), "outcome", score="risk", resamples=50, history="runs")
    assert last_stored().rows == 200


def test_the_history_links_to_each_runs_own_report_and_names_a_damaged_file(command):
    for title in ("First week", "Second week"):
        assert command(*AUDIT, "--history", "my runs", "--title", title, "--summary").status == 0
    Path("my runs/broken.json").write_text('{"schema_version": 1, "ta')
    Path("site").mkdir()
    done = command("history", "my runs", "--out", "site/index.html")
    page = Path("site/index.html").read_text()
    assert done.status == 0 and "broken.json" in done.err and "broken.json" in page
    links = sorted({unquote(link) for link in re.findall(r'href="([^"#]+\.html)"', page)})
    first, second = (Path("site", link).read_text() for link in links)
    assert "First week" in first and "Second week" in second


def test_the_history_as_pdf(command):
    Path("runs").mkdir()
    shutil.copy(FIXTURE, "runs")
    assert command("history", "runs", "--out", "h.pdf").status == 0
    assert Path("h.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(("name", "words"), [(".", "no stored run"), ("missing", "Cannot read the history")])
def test_a_folder_without_runs_is_an_error(command, name, words):
    done = command("history", name)
    assert done.status == 2 and words in done.err

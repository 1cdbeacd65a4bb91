"""Workers, Dask, the time budget and Ctrl-C."""

import io
import logging
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

import joblib
import psutil
import pytest
from sklearn.tree import ExtraTreeRegressor
from threadpoolctl import threadpool_info

from reportgen import InputError
from reportgen.analysis.refits import dispatch, schedule, time_limit
from reportgen.analysis.shared import progress, split
from tests.support.local_cluster import LOCAL_CLUSTER


def waits_for_a_worker(folder, in_worker=lambda: None):
    """A recipe, defined here as in a notebook, that is slow in this process until another has fitted it."""
    home = os.getpid()

    class Patient(ExtraTreeRegressor):
        def fit(self, features, truth):
            if os.getpid() != home:
                (folder / f"threads {max(pool['num_threads'] for pool in threadpool_info())}").touch()
                in_worker()
            elif not any(folder.iterdir()):
                time.sleep(0.3)
            return super().fit(features, truth)

    return {"tree": Patient()}


@pytest.fixture(scope="module")
def scheduler():
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(n_workers=1, threads_per_worker=2, **LOCAL_CLUSTER) as cluster:
        yield cluster.scheduler_address


def figures(report):
    return report.refits, report.decompositions, report.stability


@pytest.mark.slow
def test_one_job_two_jobs_and_dask_give_equal_numbers(audit, numbers, tmp_path, scheduler):
    recipe, options = waits_for_a_worker(tmp_path), {"refits": 100, "vary_model_seed": True}
    in_two = audit(*numbers, estimator=recipe, jobs=2, **options)
    assert [path.name for path in tmp_path.iterdir()] == ["threads 1"]
    in_one = audit(*numbers, estimator=recipe, jobs=1, **options)
    on_dask = audit(*numbers, estimator=recipe, scheduler=scheduler, **options)
    assert figures(in_one) == figures(in_two) == figures(on_dask)


@pytest.mark.slow
def test_the_work_of_a_worker_that_dies_is_done_here(audit, numbers, tmp_path):
    recipe = waits_for_a_worker(tmp_path, lambda: os._exit(1))
    interrupted = audit(*numbers, estimator=recipe, jobs=2, refits=100)
    assert any(tmp_path.iterdir())
    assert figures(interrupted) == figures(audit(*numbers, estimator=recipe, refits=100))


def test_work_that_cannot_be_sent_is_done_here(monkeypatch, caplog):
    monkeypatch.setattr(dispatch, "_SECONDS_OF_WORK_PER_WORKER", 0.01)
    lock = threading.Lock()

    def work(task):
        with lock:
            time.sleep(0.01)
        return task

    assert list(dispatch.results_in_order(work, 80, jobs=2)) == list(range(80))
    assert "go on in one process" in caplog.text


def test_quick_work_starts_no_worker():
    assert set(dispatch.results_in_order(lambda task: os.getpid(), 5000, jobs=8)) == {os.getpid()}


def test_one_job_under_a_budget_runs_one_task_at_a_time_in_workers_that_then_end():
    def work(task):
        start = time.time()
        time.sleep(0.05)
        return start, time.time(), os.getpid()

    limit = time_limit.TimeLimit(60, grace=5)
    starts, ends, workers = zip(*dispatch.results_in_order(work, 12, jobs=1, limit=limit), strict=True)
    assert all(end <= start for end, start in zip(ends, starts[1:], strict=False))
    assert not any(psutil.pid_exists(worker) for worker in workers)


def test_the_callers_own_joblib_loop_goes_on_around_the_workers():
    naps = (joblib.delayed(time.sleep)(0.1) for _nap in range(12))
    callers_loop = joblib.Parallel(n_jobs=2, return_as="generator", timeout=60)(naps)
    next(callers_loop)
    limit = time_limit.TimeLimit(60, grace=5)
    assert list(dispatch.results_in_order(abs, 3, jobs=1, limit=limit)) == [0, 1, 2]
    assert len(list(callers_loop)) == 11


def test_joblib_reads_its_timeout_anew_for_each_result():
    """The wait for a fit that hangs shrinks with the budget, through `Parallel.timeout`."""
    limit = time_limit.TimeLimit(30, grace=0.3)
    results = dispatch.results_in_order(lambda task: time.sleep(600 * task), 2, jobs=2, limit=limit)
    next(results)
    limit.seconds, start = 0, time.monotonic()
    with pytest.raises(time_limit.FitHung):
        next(results)
    assert time.monotonic() - start < 15


def test_joblibs_private_dask_backend_uses_a_lone_worker_and_reports_its_death():
    """Guards `joblib._dask.DaskDistributedBackend`, and the two methods of it that we override."""
    distributed = pytest.importorskip("distributed")
    import dask

    home = os.getpid()

    def work(task):
        if task == 30 and os.getpid() != home:
            time.sleep(1)  # lets the earlier results be fetched
            os._exit(1)
        return os.getpid(), joblib.effective_n_jobs(None)

    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        distributed.LocalCluster(n_workers=1, threads_per_worker=1, **LOCAL_CLUSTER) as cluster,
    ):
        results = dispatch.results_in_order(work, 31, jobs=None, scheduler=cluster.scheduler_address)
        worker, nested_jobs = next(results)
        assert worker != os.getpid() and nested_jobs == 1
        with pytest.raises(InputError, match="could not run the refits"):
            list(results)


def test_a_bad_scheduler_address_is_bad_input(audit, numbers):
    pytest.importorskip("distributed")
    with pytest.raises(InputError, match="scheduler="):
        audit(*numbers, estimator=ExtraTreeRegressor(), scheduler="nonsense://127.0.0.1")


@pytest.mark.slow
def test_a_spent_budget_stops_early_and_says_so(audit, numbers, severities):
    recipes = {"one": ExtraTreeRegressor(), "other": ExtraTreeRegressor(max_depth=2)}
    report = audit(*numbers, estimator=recipes, refits=5000, time_budget=1e-9, sweep="max_depth=1,2")
    assert [(s.made, s.requested, s.stopped_early) for s in report.stability.recipes] == [(2, 5000, True)] * 2
    assert "refits-cut-short" in severities(report) and report.decompositions[0].total > 0
    assert {check.status for check in report.checks if check.code == "high-bias"} == {"skipped"}


def test_the_budget_counts_the_first_fit(audit, numbers, monkeypatch):
    monkeypatch.setattr(split, "within", lambda budget, fit, name: (*fit()[:-1], 3600))
    (study,) = audit(*numbers, estimator=ExtraTreeRegressor(), time_budget=3000).stability.recipes
    assert (study.made, study.stopped_early) == (2, True)


def hangs_after(fits, folder):
    class Hanging(ExtraTreeRegressor):
        def fit(self, features, truth):
            (folder / str(count := len(list(folder.iterdir())))).touch()
            time.sleep(600 * (count >= fits))
            return super().fit(features, truth)

    return Hanging()


@pytest.mark.slow
def test_the_budget_ends_a_fit_that_hangs(audit, numbers, severities, tmp_path, monkeypatch):
    monkeypatch.setattr(schedule, "GRACE", 1)
    report = audit(*numbers, estimator=hangs_after(12, tmp_path), time_budget=3)
    assert report.stability.recipes[0].made >= 2 and severities(report)["refits-cut-short"] == "warning"


@pytest.mark.slow
def test_a_first_fit_that_hangs_is_an_error(audit, numbers, tmp_path, monkeypatch):
    monkeypatch.setattr(time_limit, "GRACE", 0.2)
    with pytest.raises(InputError, match="did not end"):
        audit(*numbers, estimator=hangs_after(0, tmp_path), time_budget=0.1)


def test_progress_is_a_bar_on_a_terminal_and_lines_elsewhere(monkeypatch, caplog):
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LINES", 0)
    monkeypatch.setattr(progress, "_SECONDS_BEFORE_BAR", 0)
    monkeypatch.setattr(sys, "stderr", screen := io.StringIO())
    with caplog.at_level(logging.INFO, "reportgen"):
        assert list(progress.with_progress(range(2), 2, quiet=False)) == [0, 1]
    assert "1 of 2 fits, about" in caplog.text

    screen.isatty = lambda: True
    before = screen.getvalue()
    list(progress.with_progress(range(2), 2, quiet=True))
    assert screen.getvalue() == before
    list(progress.with_progress(range(2), 2, quiet=False))
    assert "0 of 2 fits" in screen.getvalue()


SLOW = """
import os, pathlib, time
from sklearn.dummy import DummyRegressor

class Slow(DummyRegressor):
    def fit(self, features, truth):
        pathlib.Path(f"pid{os.getpid()}").touch()
        time.sleep(0.2)
        return super().fit(features, truth)
"""


@pytest.mark.posix
@pytest.mark.parametrize(
    ("send", "ending", "status"), [("killpg", signal.SIGINT, 130), ("kill", signal.SIGTERM, -15)]
)
@pytest.mark.slow
def test_a_signal_leaves_no_traceback_no_report_and_no_worker(tmp_path, send, ending, status):
    (tmp_path / "slow.py").write_text(SLOW)
    (tmp_path / "data.csv").write_text("x,y\n" + "".join(f"{row % 7},{row / 3}\n" for row in range(40)))
    arguments = ["audit", "data.csv", "--truth=y", "--estimator=slow.py:Slow", "--jobs=2", "--refits=1000"]
    with subprocess.Popen(
        [sys.executable, "-m", "reportgen", *arguments],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as run:
        while len(list(tmp_path.glob("pid*"))) < 2 and run.poll() is None:
            time.sleep(0.1)
        getattr(os, send)(run.pid, ending)
        errors = run.communicate(timeout=60)[1]
    assert run.returncode == status and "Traceback" not in errors and not (tmp_path / "audit.html").exists()
    for marker in tmp_path.glob("pid*"):
        with suppress(psutil.NoSuchProcess):  # an orphan stays a zombie until the system reaps it
            assert psutil.Process(int(marker.name[3:])).status() == psutil.STATUS_ZOMBIE

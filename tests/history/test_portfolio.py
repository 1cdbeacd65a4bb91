"""One page for several models: the worst first, and none that has stopped running looks well."""

import json
import runpy
import sys
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

import reportgen
from reportgen.history.rhythm import rhythm_of
from reportgen.history.store import store_run
from tests.support.commands import ROOT, predictions

NOW = datetime(2027, 4, 10, tzinfo=UTC)


@pytest.fixture(scope="module")
def results():
    def run(bound, table):
        return reportgen.audit(table, "outcome", score="risk", require=bound).result

    table = predictions(rows=1000)
    return {
        "pass": run("roc_auc >= 0.6", table),
        "fail": run("roc_auc >= 0.95", table),
        "warned": run("roc_auc >= 0.6", table.assign(risk=table.risk / 3)),
    }


def keep(folder, result, *periods, **review):
    for period in periods:
        store_run(
            Path(folder),
            result.model_copy(
                update={"review": result.review.model_copy(update=review | {"period": period})}
            ),
        )


@pytest.fixture
def models(command, results, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", str(int(NOW.timestamp())))
    keep("a", results["pass"], "2027-02", "2027-03", owner="<b>Ana</b>")
    keep("b", results["pass"], "2027-01")
    keep("b", results["warned"], "2027-02", "2027-03")
    keep("c", results["pass"], "2026-11", "2026-12")
    keep("d", results["fail"], "2027-03", model_name="Fraud")


def listed():
    return json.loads(Path("p.json").read_text())["models"]


def test_the_worst_come_first_with_what_is_open(command, models, results):
    assert command("history", *"abcd", "data.csv", "--out", "p.json", "--out", "p.html").status == 0
    assert [(one["name"], one["period"], one["verdict"], one["overdue"]) for one in listed()] == [
        ("Fraud", "2027-03", "fail", False),
        ("c", "2026-12", "pass", True),
        ("b", "2027-03", "pass", False),
        ("a", "2027-03", "pass", False),
    ]
    warned = listed()[2]
    assert {one["code"]: one["since"] for one in warned["warnings"]}["miscalibrated"] == "2027-02"
    assert warned["scores"][0]["value"] == results["pass"].estimate("roc_auc").value
    page = Path("p.html").read_text()
    assert "3 of 4 models need attention. Failed: Fraud. Overdue: c. Other open points: b." in page
    assert "With only one run, and so no trend: Fraud." in page
    assert "&lt;b&gt;Ana" in page and "due 2027-02-01" in page


def test_a_history_that_cannot_be_read_is_listed_and_is_an_error(command, models):
    sorted(Path("a").glob("*.json"))[-1].write_text("{")
    ran = command("history", "a", "b", "gone", "--out", "p.json")
    assert ran.status == 2 and "gone: Its history cannot be read" in ran.err
    assert "Cannot read the history gone" in ran.err
    assert [(one["name"], bool(one["problem"])) for one in listed()] == [
        ("gone", True),
        ("a", True),
        ("b", False),
    ]


def test_namesakes_are_told_apart_and_one_folder_gives_the_same_form(command, results):
    keep("x/runs", results["pass"], "2027-01")
    keep("y/runs", results["pass"], "2027-01")
    command("history", "x/runs", "y/runs", "--out", "p.json")
    assert [one["name"] for one in listed()] == ["runs (x/runs)", "runs (y/runs)"]
    command("history", "x/runs", "--out", "p.json")
    assert [one["name"] for one in listed()] == ["runs"]


def test_the_json_is_never_written_among_the_runs(command, models):
    ran = command("history", "a", "b", "--out", "b/p.json")
    assert ran.status == 2 and "for stored runs" in ran.err


def ago(days):
    return NOW - timedelta(days=days)


@pytest.mark.parametrize(
    ("runs", "is_overdue"),
    [
        ([("2027-01", ago(67)), ("2027-02", ago(39))], False),  # March's is nine days late
        ([("2026-12", ago(98)), ("2027-01", ago(67))], True),
        ([("2026-12", ago(0)), ("2027-01", ago(0))], True),  # a backfill of a log that has stopped
        ([("2026-01", ago(67)), ("2026-02", ago(39)), ("2026-03", ago(8))], False),  # outcomes take a year
        ([("2026-01", ago(128)), ("2026-02", ago(98)), ("2026-03", ago(67))], True),
        (
            [("2026-10", ago(159)), ("2026-11", ago(129)), ("2026-12", ago(0))],
            True,
        ),  # one late run is no habit
        ([("2026-Q4", ago(95))], False),
        ([("2026-09", ago(0)), ("2026-12", ago(0))], False),  # every third month
        ([("2027-W12", ago(12)), ("2027-W13", ago(5))], False),
        ([("2027-W11", ago(19)), ("2027-W12", ago(12))], True),
        ([("202612", ago(0))], True),
        ([(None, ago(days)) for days in (23, 16, 9)], False),
        ([(f"week {n}", ago(days)) for n, days in enumerate((25, 18, 11))], True),
        ([(None, ago(days)) for days in (10, 7, 6, 5, 4, 3)], False),  # no runs at weekends
        ([(None, ago(days)) for days in (6, 5, 4, 3)], True),
    ],
)
def test_a_model_is_overdue_when_it_misses_its_own_rhythm(runs, is_overdue):
    assert rhythm_of(runs).is_missed_at(NOW) == is_overdue


def test_a_few_runs_in_one_sitting_show_no_rhythm():
    assert rhythm_of([(None, ago(100 - minutes / 1440)) for minutes in range(5)]) is None


def run_example(name, monkeypatch):
    monkeypatch.setattr(sys, "argv", [name, "p.json"])
    runpy.run_path(str(ROOT / "examples" / "scheduled" / name), run_name="__main__")


def test_the_example_for_prometheus(command, models, results, monkeypatch, capsys):
    keep("e", results["fail"], "2027-03", model_name='The "new" one')
    command("history", *"abcde", "gone", "--out", "p.json")
    run_example("to_prometheus.py", monkeypatch)
    assert {
        'reportgen_failed{model="The \\"new\\" one",owner=""} 1.0',
        'reportgen_overdue{model="c",owner=""} 1.0',
        'reportgen_overdue{model="a",owner="<b>Ana</b>"} 0.0',
        'reportgen_unreadable{model="gone",owner=""} 1.0',
    } <= set(capsys.readouterr().out.splitlines())


@pytest.mark.slow
def test_the_example_for_a_chat_posts_only_when_there_is_cause(command, models, monkeypatch):
    posted = []

    class Webhook(BaseHTTPRequestHandler):
        def do_POST(self):
            posted.append(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["text"])
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Webhook) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        monkeypatch.setenv("WEBHOOK_URL", f"http://127.0.0.1:{server.server_port}/hook")
        monkeypatch.setenv("no_proxy", "*")
        for folders in ("a", "acd"):
            command("history", *folders, "--out", "p.json")
            run_example("to_chat.py", monkeypatch)
        server.shutdown()
    assert posted == [
        "Needing attention: 2 of 3\nFraud (no owner): fail\nc (no owner): overdue since 2027-02-01"
    ]

"""The order of the runs in a history, and which of them a run is set against."""

import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import reportgen
from tests.support.commands import ROOT
from tests.support.monitoring import applicants, history_page, run

pytestmark = pytest.mark.usefixtures("folder")

NO_DROP = "no performance-drop"


def test_a_damaged_only_run_is_no_first_run():
    run("week1", pred="pred")
    (stored,) = Path("runs").glob("*.json")
    stored.write_bytes(stored.read_bytes()[:500])
    assert run("week2", pred="pred", require=NO_DROP).verdict == "inconclusive"


@pytest.mark.parametrize("months", [(1, 2, 3, 2), (1, 3, 2), (3, 1, 2)])
def test_a_period_audited_before_the_one_before_it_is_named(command, monkeypatch, months):
    for day, month in enumerate(months):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", str(1_800_000_000 + 86_400 * day))
        run(applicants(day), period=f"2027-0{month}", require=NO_DROP)
    text = history_page(command)
    assert "Audit 2027-03 again" in text and "the run before" not in text and "Its verdict" not in text
    # January cannot be compared when March is stored first.
    assert f"3 runs since 2027-01: {2 if months[0] == 3 else 3} passed" in text
    run(applicants(months.index(3)), period="2027-03", require=NO_DROP)
    text = history_page(command)
    assert "again, so that" not in text and "not clearly different from the run before" in text


def test_periods_order_the_history_and_a_rerun_restates_one(command):
    run(applicants(0), period="2027-01")
    run(applicants(2), period="2027-03")
    assert run(applicants(1).drop(columns="y"), period="2027-02").since_last_run.name == "2027-01"
    assert run(applicants(1), period="2027-2").since_last_run.name == "2027-01"
    assert run(applicants(3), period="2027-04").since_last_run.name == "2027-03"
    assert len(list(Path("runs").glob("*.json"))) == 5
    text = history_page(command)
    assert "restated" in text.lower() and "2027-04" in text


@pytest.mark.parametrize("seconds_later", [0, 86_400])
def test_a_rerun_without_outcomes_does_not_displace_them(command, monkeypatch, seconds_later):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1800000000")
    run(applicants(0), period="2027-01")
    labelled = run(applicants(1), period="2027-02")
    monkeypatch.setenv("SOURCE_DATE_EPOCH", str(1_800_000_000 + seconds_later))
    run(applicants(1).drop(columns="y"), period="2027-02")
    assert "of 2027-02, scores" in history_page(command)
    (change, *_others) = run(applicants(2), period="2027-03").since_last_run.changes
    assert change.before == labelled.score(change.metric).value


def test_a_late_run_reads_its_own_periods_file(command):
    Path("data").mkdir()
    applicants(0, 300).to_csv("data/2026-W07.csv")
    Path("audit.toml").write_text(
        'period = "{date:%G-W%V}"\ndata = "data/{period}.csv"\ntruth = "y"\nscore = "p"'
    )
    assert "2026-W07.csv" in command("run", "--period", "2026-W07").out


def test_junit_has_a_test_for_each_requirement():
    rules = ["roc_auc >= 0.6", "roc_auc >= 0.95", "roc_auc >= previous - 0.1"]
    run(applicants(0), require=rules, title="<b>\x01&").save("a.xml")
    cases = ElementTree.parse("a.xml").findall(".//testcase")
    assert [case.get("name") for case in cases] == rules
    assert [[one.get("type") for one in case.findall("failure")] for case in cases] == [
        [],
        ["fail"],
        ["inconclusive"],
    ]


def test_a_history_of_the_first_release_goes_on():
    first = json.loads((ROOT / "tests/fixtures/result-v1.json").read_text(encoding="utf-8"))
    Path("runs").mkdir()
    Path("runs/000001-20260101T000000Z.json").write_text(json.dumps(first))
    truth, model = first["data"]["truth"], first["reviewed"]
    labels = np.array([one["label"] for one in first["data"]["classes"]])
    today = applicants(0).assign(**{truth: lambda t: labels[t.y]})
    report = reportgen.audit(today, truth, score={model: "p"}, positive=labels[1], history="runs")
    assert (
        report.since_last_run.changes
        and report.since_last_run.previous_created == first["provenance"]["created"]
    )

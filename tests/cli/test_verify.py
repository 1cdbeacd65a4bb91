"""`verify` accepts an untouched report, names what was changed, and runs nothing on a report's word."""

import hashlib
import json
from pathlib import Path

import pandas as pd
import pytest
from pydantic import create_model

import reportgen
from reportgen.inputs.provenance import WITHOUT_BEARING, recorded_options
from reportgen.render.formats.pdf import Typesetter
from reportgen.settings import OPTIONS, Settings
from tests.support.commands import predictions

AUDIT = {"truth": "outcome", "score": "risk", "resamples": 20, "metric": "accuracy", "out": "a.json"}
MODEL = "open('ran', 'w').close()\ndef predict(table):\n    return table['risk'].to_numpy()\n"


def alter(change):
    result = json.loads(Path("a.json").read_text())
    change(result)
    Path("a.json").write_text(json.dumps(result))


@pytest.fixture
def audited(folder):
    predictions(1).to_csv("before.csv", index=False)
    options = {"threshold": 0.4, "reference": "before.csv", "watch": "old", "require": "accuracy >= 0.9"}
    return reportgen.audit(folder / "data.csv", **AUDIT, **options)


def test_every_setting_is_recorded_and_each_value_shows():
    defaults = recorded_options(Settings(), 100)
    assert defaults.keys() == Settings.model_fields.keys()
    unseen = {
        name
        for name in Settings.model_fields
        if recorded_options(Settings().model_copy(update={name: "other"}), 100)[name] == defaults[name]
    }
    assert (
        unseen
        == WITHOUT_BEARING
        == {"jobs", "scheduler"} | {n for n in OPTIONS if OPTIONS[n].group == "Output"}
    )
    assert recorded_options(create_model("Later", __base__=Settings, new=(int, 7))(), 100)["new"] == 7


def test_the_record_holds_no_folder_no_query_and_no_rows():
    rows = {"outcome": [0, 1], "name": ["Ann", "Bob"]}
    files = ("data", "test", "truth_from", "history", "logo", "templates", "model", "estimator")
    options = dict.fromkeys(files, "/private/x.csv") | {
        "query": "select 'private'",
        "database_env": "private",
    }
    options |= {"reference": rows, "by": rows["name"], "watch": rows["name"], "scheduler": "private:8786"}
    recorded = json.dumps(recorded_options(Settings(**options), 2))
    assert "private" not in recorded and "Ann" not in recorded


def test_an_untouched_report_is_verified_also_with_its_data_renamed(command, audited, folder):
    run = audited.provenance
    digests = {
        name: hashlib.sha256(Path(name).read_bytes()).hexdigest() for name in ("data.csv", "before.csv")
    }
    assert {file.name: file.sha256 for file in run.inputs} == digests
    assert (run.settings["reference"], run.settings["watch"]) == ("before.csv", "old")
    assert str(folder) not in Path("a.json").read_text()
    assert command("verify", "a.json").status == 0
    Path("data.csv").rename("moved.csv")
    assert "Name that table" in command("verify", "a.json").err
    assert command("verify", "a.json", "moved.csv").status == 0


@pytest.mark.parametrize(
    ("file", "column"), [("data.csv", "risk"), ("data.csv", "region"), ("before.csv", "old")]
)
def test_one_changed_cell_is_named_by_its_file(command, audited, file, column):
    table = pd.read_csv(file, dtype=str)
    table.loc[7, column] = "0.123"
    table.to_csv(file, index=False)
    ran = command("verify", "a.json", "data.csv")
    assert ran.status == 3 and ran.out.splitlines()[1].startswith(f"  {file} (")
    assert ("The audited values differ" in ran.out) == (column == "risk")


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda r: r["provenance"]["settings"].update(threshold=0.5), "The setting threshold is 0.5 in"),
        (lambda r: r["provenance"]["options"].update(seed=1), "The setting seed"),
        (lambda r: r["provenance"]["settings"].update(reference="other.csv"), "The setting reference"),
        (lambda r: r["review"].update(owner="Someone else"), "The setting owner"),
        (lambda r: r["estimates"][0].update(low=0.9), "estimates[accuracy, risk].low is 0.9 in"),
        (lambda r: r.update(verdict="pass"), 'verdict is "pass" in the report, and "fail"'),
    ],
)
def test_one_changed_setting_or_figure_is_named(command, audited, change, named):
    alter(change)
    ran = command("verify", "a.json", "data.csv")
    assert ran.status == 3 and named in ran.out.splitlines()[1]


def test_a_settings_file_must_agree_with_the_report(command):
    Path("audit.toml").write_text(
        "\n".join(f"{k} = {json.dumps(v)}" for k, v in (AUDIT | {"data": "data.csv"}).items())
    )
    command("run")
    assert command("verify", "a.json", "audit.toml").status == 0
    assert "The setting resamples" in command("verify", "a.json", "audit.toml", "--resamples", "30").out


def test_a_run_is_verified_against_the_history_as_it_was_then(command):
    predictions(rows=180).assign(day=pd.date_range("2026-01-01", periods=90).repeat(2)).to_csv(
        "log.csv", index=False
    )
    reportgen.audit("log.csv", **AUDIT | {"out": "{period}.json"}, time="day", each="month", history="runs")
    before = sorted(Path().rglob("*"))
    assert command("verify", "2026-02.json").status == 0
    assert sorted(Path().rglob("*")) == before
    min(Path("runs").glob("*.json")).unlink()
    assert "since_last_run" in command("verify", "2026-02.json").out


def test_code_runs_only_if_it_is_given_again_and_its_file_is_compared(command):
    Path("m.py").write_text(MODEL)
    reportgen.audit("data.csv", **AUDIT | {"score": None}, model="m.py:predict", features="risk")
    Path("ran").unlink()
    ran = command("verify", "a.json")
    assert ran.status == 2 and "--model (m.py:predict)" in ran.err and not Path("ran").exists()
    assert command("verify", "a.json", "--model", "m.py:predict").status == 0
    Path("m.py").write_text(MODEL + "# changed\n")
    assert "m.py (model) is not the file" in command("verify", "a.json", "--model", "m.py:predict").out


@pytest.mark.parametrize("option", ["estimator", "metric", "model"])
def test_a_report_cannot_choose_code_or_a_file_to_write(command, audited, option):
    Path("m.py").write_text(MODEL)
    alter(lambda r: r["provenance"]["options"].update({option: ["m.py:predict"], "out": "ran.json"}))
    assert command("verify", "a.json").status == 2 and not list(Path().glob("ran*"))


def test_a_result_of_an_earlier_format_is_not_verified(command, audited):
    alter(lambda r: r["provenance"].pop("options"))
    ran = command("verify", "a.json")
    assert ran.status == 2 and "cannot be verified" in ran.err


@pytest.mark.slow
def test_a_boosters_file_and_library_are_recorded_and_it_is_found_by_its_name(command):
    lightgbm = pytest.importorskip("lightgbm")
    table = predictions()
    rows = lightgbm.Dataset(table[["risk"]], table.outcome)
    lightgbm.train({"objective": "binary", "verbose": -1, "num_threads": 1}, rows, 3).save_model("m.txt")
    report = reportgen.audit("data.csv", **AUDIT | {"score": None}, model="m.txt")
    assert report.provenance.versions["lightgbm"] == lightgbm.__version__
    ran = command("verify", "a.json")
    assert ran.status == 0 and "m.txt (model) is the file" in ran.out


@pytest.mark.slow
def test_a_pdf_is_verified_and_so_are_the_numbers_on_its_pages(command, audited):
    Path("own").mkdir()
    template = "<p>Accuracy {{ result.estimates[0].value }} on {{ result.rows }} rows"
    Path("own/report.html").write_text(template)
    value, attached = audited.estimates[0].value, Path("a.json").read_bytes()
    for text, status, said in [
        (f"Accuracy {value} on 400 rows", 0, "Its pages have the words and numbers"),
        (f"Accuracy {value} on 900 rows", 3, "Page 1 prints 900 where the attached result gives 400"),
        ("Accuracy was 0.987", 3, "Page 1 prints 0.987, which"),
        (f"Accuracy was {value}", 0, "The words of page 1 differ"),
    ]:
        Path("a.pdf").write_bytes(Typesetter().pdf(f"<p>{text}", "", attached))
        ran = command("verify", "a.pdf", "data.csv", "--templates", "own")
        assert ran.status == status and said in ran.out


@pytest.mark.slow
def test_an_untouched_pdf_is_verified(command):
    reportgen.audit("data.csv", item_score="risk", resamples=20, out="a.pdf")
    ran = command("verify", "a.pdf", "data.csv")
    assert ran.status == 0 and "Its pages have the words and numbers" in ran.out

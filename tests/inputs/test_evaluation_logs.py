"""JSON documents, and the logs of promptfoo and lm-evaluation-harness."""

import json

import numpy as np
import pytest

import reportgen
from reportgen import InputError
from tests.support.evaluation_logs import write_harness, write_promptfoo

NEW, OLD = np.arange(60) % 5 > 0, np.arange(60) % 10 > 3


def audit(data, **options):
    return reportgen.audit(data, resamples=20, **options)


def means(report):
    return {x.model: pytest.approx(x.value) for x in report.estimates if x.slice is None}


@pytest.mark.parametrize("indent", [2, None])
def test_one_system_of_promptfoo_needs_only_its_mark(tmp_path, indent):
    write_promptfoo(path := tmp_path / "results.json", {"a": NEW}, indent)
    report = audit(path, item_score="success")
    assert (report.rows, means(report)) == (60, {"success": 0.8})


def test_each_provider_and_prompt_is_a_system(tmp_path):
    write_promptfoo(path := tmp_path / "results.json", {"a/1": NEW, "a/2": OLD, "b": ~OLD})
    report = audit(path, item_score="success", model_column="system", id="testIdx", review="b")
    assert means(report) == {"a, prompt 1": 0.8, "a, prompt 2": 0.6, "b": 0.4}
    assert "secret" not in report.result.model_dump_json()
    with pytest.raises(InputError, match="Add model_column='system'"):
        audit(path, item_score="success")


@pytest.mark.parametrize("indent", [1, None])
def test_a_list_of_records_is_a_table(tmp_path, indent):
    (path := tmp_path / "rows.txt").write_text(json.dumps([{"mark": int(x)} for x in NEW], indent=indent))
    assert means(audit(path, item_score="mark")) == {"mark": 0.8}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"a": [{"mark": 1}], "b": [{"mark": 0}]}', "several lists of such records: 'a', 'b'"),
        ('{\n"a": [{"mark": 1},', "not whole JSON"),
        ('{"a": [{"marks": 1}]}', "Did you mean 'marks'"),
        ('[{"mark": 1},\n{"mark": "?!"}]', "record 2 of"),
    ],
)
def test_json_that_cannot_be_read_is_explained(tmp_path, text, message):
    (path := tmp_path / "rows.json").write_text(text)
    with pytest.raises(InputError, match=message):
        audit(path, item_score="mark")


@pytest.mark.parametrize("pattern", ["", "*/samples_*.jsonl"])
def test_the_harness_has_a_folder_for_each_model_and_a_file_for_each_task(tmp_path, pattern):
    write_harness(tmp_path, {"org__new": NEW, "org__old": OLD})
    report = audit(tmp_path / pattern, item_score="acc", model_column="file", id="doc_id", by="task")
    assert (report.rows, means(report)) == (60, {"org__new": 0.8, "org__old": 0.6})
    assert {x.slice.value: x.n for x in report.estimates if x.slice} == {"mmlu_anatomy": 20, "mmlu_law": 40}


def test_the_harnesss_models_and_runs_are_never_pooled(tmp_path):
    write_harness(tmp_path, {"new": NEW, "old": OLD})
    assert means(audit(tmp_path / "old", item_score="acc")) == {"acc": 0.6}
    with pytest.raises(InputError, match="scored as one"):
        audit(tmp_path, item_score="acc")
    write_harness(tmp_path, {"old": NEW}, stamp="2027-01-05T10-00-00.000001")
    with pytest.raises(InputError, match="several logs of 'mmlu_anatomy'"):
        audit(tmp_path, item_score="acc", model_column="file", id="doc_id")


def test_promptfoos_repeats_are_samples_of_one_item(tmp_path):
    write_promptfoo(path := tmp_path / "results.json", {"a": np.repeat(NEW[:20], 5)}, tries=5)
    report = audit(path, item_score="success", id="testIdx")
    assert (report.rows, means(report)["success"]) == (20, 0.8)
    with pytest.raises(InputError, match="several tries of the same tests"):
        audit(path, item_score="success")


def test_a_call_that_failed_is_no_wrong_answer(tmp_path):
    limited = np.where(np.arange(60) < 20, -1, NEW)
    write_promptfoo(path := tmp_path / "results.json", {"a": NEW, "b": limited})
    report = audit(
        path, item_score="success", model_column="system", id="testIdx", review="a", require="mean_score > b"
    )
    assert (report.rows, means(report)) == (40, {"a": 0.8, "b": 0.8})
    assert report.verdict != "pass" and "rows-dropped" in [finding.code for finding in report.findings]


def test_promptfoos_json_lines_are_read_as_its_json_is(tmp_path):
    write_promptfoo(path := tmp_path / "results.jsonl", {"a": NEW, "b": OLD})
    path.write_text("\n".join(map(json.dumps, json.loads(path.read_text())["results"]["results"])))
    report = audit(path, item_score="success", model_column="system", id="testIdx")
    assert means(report) == {"a": 0.8, "b": 0.6}
    with pytest.raises(InputError, match="scored as one"):
        audit(path, item_score="success")


def test_tasks_with_another_mark_are_named(tmp_path):
    write_harness(tmp_path, {"new": NEW})
    (law,) = tmp_path.glob("new/samples_mmlu_law*")
    law.write_text(law.read_text().replace('"acc"', '"exact_match"'))
    with pytest.raises(InputError, match="'mmlu_anatomy' have 'acc', but not those of 'mmlu_law'"):
        audit(tmp_path, item_score="acc")


def test_a_field_within_a_field_keeps_its_spelling(tmp_path):
    (path := tmp_path / "rows.json").write_text(json.dumps([{"namedScores": {"Faith": int(x)}} for x in NEW]))
    assert audit(path, measure="namedScores.Faith").metrics[0].label == "namedScores.Faith"

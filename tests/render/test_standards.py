"""The index to standards appears when it is asked for, and credits only what the audit did."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import reportgen
from reportgen.errors import InputError
from tests.render.reading import page_of
from tests.support.commands import FIXTURES

BOTH = ["tripod", "ai-act"]
DEVELOPMENT, CLUSTERS = "The data against those of development", "Heterogeneity between clusters"
MONITORING, SUBGROUPS = "Monitoring of performance from run to run", "Performance in subgroups"


def patients(seed, n=400):
    rng = np.random.default_rng(seed)
    age = rng.normal(size=n)
    risk = 1 / (1 + np.exp(-age))
    columns = {"age": age, "risk": risk, "ill": (rng.random(n) < risk).astype(int)}
    return pd.DataFrame(columns).assign(
        sex=rng.choice(["f", "m"], n),
        centre=rng.choice([f"centre {letter}" for letter in "abcdefghij"], n),
        grade=pd.cut(risk, [0, 0.35, 0.5, 0.65, 1], labels=list("ABCD")),
    )


def credited(data, **options):
    """Returns what the index of this audit points to a section for."""
    options = options if "estimator" in options else {"score": "risk", **options}
    report = reportgen.audit(data, "ill", standard=BOTH, resamples=100, metric="roc_auc", **options)
    return set(report.to_frame("standards").dropna(subset="see")["asks_for"])


def test_a_plain_audit_is_credited_with_nothing_more_for_a_comment_or_a_line_to_sign(tmp_path):
    (tmp_path / "c.md").write_text("It is fair, and meant for adults.")
    assert credited(patients(0), sign_off="Chair", comment={"fairness": tmp_path / "c.md"}) == {
        "The measures and plots used",
        "The model's output and its thresholds",
        "The numbers of participants and events",
        "Performance with intervals",
        "Limitations",
        "Test data and metrics",
        "Overall accuracy and its limits",
    }


@pytest.mark.parametrize(
    ("by", "expected"), [("grade", set()), ("sex", {SUBGROUPS}), ("centre", {SUBGROUPS, CLUSTERS})]
)
def test_grades_are_no_subgroups_and_subgroups_are_no_clusters(by, expected):
    assert credited(patients(0), by=by) & {SUBGROUPS, CLUSTERS} == expected


def test_the_last_run_is_monitoring_and_not_the_development_data(tmp_path):
    first, second = (credited(patients(week), history=tmp_path, watch="age") for week in range(2))
    assert second - first == {MONITORING}


@pytest.mark.slow
def test_a_reference_is_the_development_data_only_if_it_trained_the_model():
    training = patients(0)
    assert not credited(patients(1), reference=training, watch="age") & {DEVELOPMENT, MONITORING}
    recipe = {"estimator": LogisticRegression(), "features": "age", "refits": 5, "jobs": 1}
    found = credited(training, test=patients(1), reference=training, watch="age", **recipe)
    assert {DEVELOPMENT, "The relevance of the inputs"} <= found


@pytest.mark.slow
def test_render_adds_one_standard_to_an_old_result_that_has_no_index(command, tmp_path):
    stored = FIXTURES / "result-v1.json"
    report = reportgen.load(stored)
    assert "standards" not in report.tables and "TRIPOD" not in page_of(report.result).text
    command("render", stored, "--standard", "AI-Act", "--out", tmp_path / "r.json")
    text = page_of(reportgen.load(tmp_path / "r.json").result).text
    assert "Annex IV" in text and "not in this audit" in text and "TRIPOD" not in text


def test_an_unknown_standard_lists_the_known_ones():
    with pytest.raises(InputError, match=r"tripod.*ai-act"):
        reportgen.audit(patients(0), "ill", score="risk", standard="iso")

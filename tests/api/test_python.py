import json
import pickle
import re
from pathlib import Path

import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import reportgen
from tests.support.commands import AUDIT, ROOT, predictions


@pytest.fixture(scope="module")
def report():
    return reportgen.audit(predictions(), "outcome", score=["risk", "old"], by="region", resamples=200)


def test_the_two_doors_give_the_same_numbers_and_python_writes_nothing(command, folder):
    from_python = reportgen.audit("data.csv", "outcome", score="risk", resamples=200)
    assert [path.name for path in folder.iterdir()] == ["data.csv"]
    command(*AUDIT, "--out", "a.json")
    assert reportgen.load("a.json").estimates == from_python.estimates


def test_the_frame_is_tidy_and_right(report):
    frame = report.to_frame().query("model == 'risk' and metric == 'roc_auc' and slice_value == 'north'")
    north = predictions().query("region == 'north'")
    assert frame.value.item() == pytest.approx(roc_auc_score(north.outcome, north.risk))
    assert frame.n.item() == len(north)
    assert set(report.to_frame("comparisons").against) == {"old"}
    assert {"rule", "verdict"} <= set(report.to_frame("requirements").columns)
    with pytest.raises(reportgen.InputError, match="estimates"):
        report.to_frame("estimate")


def test_a_report_survives_saving_and_pickling(report, folder):
    report.save("a.json", folder / "a.md")
    assert reportgen.load("a.json").result == report.result == pickle.loads(pickle.dumps(report)).result
    assert "ROC AUC" in repr(report)
    assert report.rows == 400 and "findings" in dir(report) and not hasattr(report, "nothing")


def test_keyword_mistakes_are_one_input_error():
    with pytest.raises(ValueError, match="3 mistakes") as raised:
        reportgen.audit(predictions(), "outcome", score="risk", n_resamples=10, random_state=1, seed=-1)
    assert isinstance(raised.value, reportgen.InputError)
    assert "'resamples'?" in str(raised.value) and "'seed'?" in str(raised.value)


def test_settings_in_the_result_hold_no_rows_folders_or_addresses(folder):
    table = predictions(rows=60)
    ids = [f"patient-{number}" for number in range(60)]
    recipe = make_pipeline(FunctionTransformer(lambda x: x), LogisticRegression(C=0.5))
    Path("m.py").write_text("from sklearn.dummy import DummyClassifier as guess")
    report = reportgen.audit(
        table[["risk"]],
        table.outcome.tolist(),
        cluster=ids,
        estimator={"a": recipe, "b": f"{folder}/m.py:guess"},
        refits=3,
        resamples=50,
        jobs=1,
        history=folder / "runs",
    )
    text = json.dumps(report.provenance.settings)
    assert "LogisticRegression(C=0.5)" in text and "m.py:guess" in text
    assert not re.search("patient-|0x|jobs", text) and str(folder) not in report.result.model_dump_json()


@pytest.mark.parametrize(("content", "words"), [(None, "Cannot read the logo"), (b"GIF89a", "not a PNG")])
def test_a_bad_logo_is_named(folder, content, words):
    if content:
        Path("logo.png").write_bytes(content)
    with pytest.raises(reportgen.InputError, match=words):
        reportgen.audit("data.csv", "outcome", score="risk", logo="logo.png")


@pytest.mark.slow
def test_the_manual_runs(folder):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    names = {}
    exec("\n".join(blocks), names)
    assert names["ci"].value == pytest.approx(roc_auc_score(names["y"], names["new"]))


def test_a_message_that_names_a_flag_gives_its_keyword(folder):
    Path("model.pkl").touch()
    with pytest.raises(reportgen.InputError, match="Add allow_pickle= if"):
        reportgen.audit(predictions(), "outcome", model="model.pkl")


def test_a_models_key_stays_out_of_the_result():
    class Hosted(LogisticRegression):
        def __init__(self, api_key=None, max_iter=100):
            super().__init__(max_iter=max_iter)
            self.api_key = api_key

    table = predictions()
    model = Hosted("hunter2", max_iter=50).fit(table[["risk"]], table.outcome)
    text = reportgen.audit(table, "outcome", model=model, resamples=20).result.model_dump_json()
    assert "max_iter=50" in text and "hunter2" not in text

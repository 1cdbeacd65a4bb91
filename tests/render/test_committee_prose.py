"""The body of a report is for a committee: it has no command-line flag, and no empty section."""

import re

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import reportgen
from reportgen.render.charts.painter import Painter
from reportgen.render.formats.files import render
from reportgen.render.formats.terminal import terminal_summary
from reportgen.render.shared.text import without_flags
from tests.render.made_up import full, requirement, small
from tests.render.reading import Page
from tools.languages import source_messages

FLAG = re.compile(r"--[a-z][-a-z]*")
SECTION = re.compile(
    r'(?s)<section id="(\w+)"[^>]*>(?:(?!</section>).)*?<p class="lead">.*?</p>(.*?)</section>'
)


def loans(seed=0, n=480):
    rng = np.random.default_rng(seed)
    income = rng.normal(size=n)
    risk = 1 / (1 + np.exp(income))
    columns = {"income": income, "risk": risk, "bad": (rng.random(n) < risk).astype(int)}
    return pd.DataFrame(columns).assign(code=[f"c{number}" for number in rng.integers(0, 300, n)])


def of_scores(table, **options):
    return reportgen.audit(table, "bad", **{"score": "risk", "resamples": 100, **options}).result


def directions_alone():
    table = loans()
    model = LogisticRegression().fit(table[["income"]], table["bad"])
    return of_scores(loans(1), score=None, model=model, explain=0, monotone="income=down")


def long_explanations():
    unsettled = requirement("inconclusive") | {"explanation": 'Say which (--cluster "site").'}
    requirements = small(requirements=[unsettled] * 6).requirements
    return of_scores(loans()).model_copy(update={"requirements": requirements})


RESULTS = {
    "every section": full,
    "unsettled requirements": long_explanations,
    "few resamples": lambda: of_scores(loans(), resamples=20, confidence=0.99),
    "an inverted score": lambda: of_scores(loans().eval("risk = 1 - risk"), language="zh"),
    "an empty search": lambda: of_scores(loans(), search="income"),
    "a reference": lambda: of_scores(loans(), reference=loans(1), watch="all"),
    "directions alone": directions_alone,
}


@pytest.mark.slow
@pytest.mark.parametrize("name", RESULTS)
def test_the_body_has_no_flag_and_no_section_that_is_only_its_opening(name, monkeypatch):
    monkeypatch.setattr(Painter, "uri", lambda _self, _chart: "undrawn")
    body = render(RESULTS[name](), ".html").decode().partition('class="appendix">')[0]
    assert FLAG.findall(Page(body).text) == []
    sections = SECTION.findall(body)
    assert "limits" in dict(sections)
    assert [name for name, rest in sections if not (Page(rest).text or "<img" in rest)] == []


@pytest.mark.slow
def test_a_sentence_names_a_flag_only_in_brackets_that_can_be_left_out():
    texts = {text for entry in source_messages() for text in ([entry] if isinstance(entry, str) else entry)}
    assert [text for text in texts if FLAG.search(without_flags(text))] == []


@pytest.mark.parametrize(
    ("options", "sentence"),
    [
        ({}, "The model predicts the outcome “bad” = 1."),
        ({"events": "defaults"}, "The model predicts defaults (“bad” = 1)."),
    ],
)
def test_page_one_says_what_is_predicted(options, sentence):
    assert sentence in " ".join(terminal_summary(of_scores(loans(), **options)).split())


@pytest.mark.parametrize(
    ("outputs", "sentence"),
    [
        ({"truth": np.arange(60) % 2, "score": np.linspace(0, 1, 60)}, "predicts the class “1”."),
        (
            {"truth": np.arange(60) % 3, "pred": np.arange(60) // 20, "task": "multiclass"},
            "one of 3 classes.",
        ),
        ({"truth": np.linspace(0, 9, 60), "pred": np.linspace(1, 8, 60)}, "predicts a number."),
    ],
)
def test_a_bare_array_is_not_called_truth(outputs, sentence):
    summary = " ".join(terminal_summary(reportgen.audit(**outputs, resamples=20).result).split())
    assert sentence in summary and "“truth”" not in summary


@pytest.mark.slow
def test_the_winners_name_is_not_broken_in_a_word(tmp_path):
    truth = np.arange(300) % 2
    preds = {"Wide_Network_B": truth ^ (np.arange(300) < 20), "deep_network": truth ^ (np.arange(300) < 90)}
    reportgen.audit(truth=truth, pred=preds, resamples=100, out=tmp_path / "report.pdf")
    words = " ".join(page.extract_text() for page in PdfReader(tmp_path / "report.pdf").pages).split()
    assert words.count("Wide_Network_B") > 5
    assert [word for word in words if word.startswith("Wide_") and "Wide_Network_B" not in word] == []


@pytest.fixture(scope="module")
def rivals():
    """Two scores of a rare outcome, of which neither reaches the default threshold."""
    rng = np.random.default_rng(0)
    risk = rng.uniform(0, 0.3, 800)
    table = pd.DataFrame({"bad": rng.random(800) < risk, "risk": risk, "noise": rng.uniform(0, 0.3, 800)})
    return table, of_scores(table, score={"new": "risk", "old": "noise"}, metric="gini")


def test_page_one_names_neither_a_data_frame_nor_the_headline_twice(rivals):
    summary = " ".join(terminal_summary(rivals[1]).split())
    assert "It was scored on 800 rows." in summary
    assert summary.count("By Gini") == 1 and "By the same measure, “new” is clearly better" in summary


def test_rivals_are_not_called_alike_for_a_threshold_that_nobody_chose(rivals):
    text = render(rivals[1], ".html").decode()
    assert "make the same decisions at the default threshold" in text
    assert "the same predictions" not in text and "Every model is wrong" not in text


def test_the_roc_legend_gives_each_models_area_whatever_the_metrics(rivals):
    table, result = rivals
    areas = [roc_auc_score(table["bad"], table[column]) for column in ("risk", "noise")]
    labels = reportgen.Report(result).figure("roc").axes[0].get_legend_handles_labels()[1]
    shown = [float(label.rpartition(" ")[2]) for label in labels if "AUC" in label]
    assert shown == pytest.approx(areas, abs=0.005)

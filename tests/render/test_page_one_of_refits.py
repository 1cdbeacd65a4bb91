"""Page one says whether a refitted model is weak or unsteady, and whether its members fail together."""

from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from sklearn.ensemble import BaggingRegressor, RandomForestClassifier
from sklearn.linear_model import LinearRegression
from sklearn.tree import DecisionTreeRegressor

import reportgen
from reportgen.render.formats.files import render
from reportgen.render.formats.terminal import terminal_summary
from reportgen.render.page_one.page import page_one
from reportgen.result.digits import percent
from tests.render.made_up import small
from tests.render.reading import page_of, pdf_of


def test_a_line_through_a_parabola_is_weak_and_a_deep_tree_on_noise_is_unsteady():
    rng = np.random.default_rng(0)
    X, noise = rng.uniform(-1, 1, (600, 2)), rng.normal(size=600)

    def answer(truth, estimator):
        report = reportgen.audit(X, truth, estimator=estimator, refits=30, resamples=400)
        return page_one(report.result).steadiness

    line = answer((X**2).sum(axis=1) + 0.15 * noise, LinearRegression())
    assert line.sentences[0] == "It is stable, but underfitted." and line.findings[0].code == "high-bias"
    assert answer(X[:, 0] + noise, DecisionTreeRegressor()).sentences[0] == "It is unstable."
    # The right model has nearly all its error in the bias term, but that is noise.
    right = answer(X[:, 0] + noise, LinearRegression())
    assert right.sentences[0] == "It is stable." and "underfit" not in right.text and "noise" in right.text
    beside_a_tree = answer(X[:, 0] + noise, {"line": LinearRegression(), "tree": DecisionTreeRegressor()})
    assert beside_a_tree.sentences[0] == "It is stable."


def test_the_figures_on_a_forest_are_those_of_its_trees():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(900, 4))
    y = 1 * (X[:, 0] + X[:, 1] + rng.normal(size=900) > 0)
    forest = RandomForestClassifier(9, random_state=0).fit(X[:400], y[:400])
    wrong = np.array([tree.predict(X[400:]) != y[400:] for tree in forest.estimators_])
    pairs = list(combinations(wrong, 2))
    ratio = sum((a & b).mean() for a, b in pairs) / sum(a.mean() * b.mean() for a, b in pairs)
    report = reportgen.audit(X[400:], y[400:], model=forest, metric="accuracy", resamples=200)
    text = page_one(report.result).joint_failures.text
    assert f"two of its 9 members are both wrong {ratio:.1f} times" in text and "is normal" in text
    together = percent(1 - forest.score(X[400:], y[400:]))
    assert f"wrong on {together} of rows, against {percent(wrong.mean())} for" in text


@pytest.fixture(scope="module")
def bagged():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 3))
    recipe = BaggingRegressor(n_estimators=4)
    return reportgen.audit(
        X, X[:, 0] + rng.normal(size=300), estimator=recipe, refits=6, resamples=200
    ).result


def test_every_format_answers_both_questions_and_the_pdf_keeps_to_one_page(bagged):
    (sheet,) = pdf_of(bagged, summary=True).pages
    markdown = render(bagged, ".md").decode()
    for text in (
        page_of(bagged, summary=True).text,
        sheet.extract_text(),
        markdown,
        terminal_summary(bagged),
    ):
        flowed = " ".join(text.split())
        assert "Is it underfitted, or unstable?" in flowed and "Do its members fail together?" in flowed
        assert f"a correlation of {bagged.error_overlap[0].mean_correlation:.2f}" in flowed


def test_a_flexible_model_that_is_advised_is_not_also_said_to_gain_too_little():
    page = page_one(reportgen.load(Path(__file__).parents[1] / "fixtures" / "result-v4.json").result)
    assert any("help most is a large ensemble of deep" in action for action in page.actions)
    assert "A more flexible model takes about" in page.steadiness.text


def test_neither_question_is_asked_of_plain_predictions():
    text = terminal_summary(small())
    assert "unstable" not in text and "its members" not in text

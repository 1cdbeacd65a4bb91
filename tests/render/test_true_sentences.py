"""Page one says what is proven and then whether it matters, and an open check gives its real reason."""

from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import mean_poisson_deviance

import reportgen
from reportgen.inputs.columns.short_numbers import with_short_numbers
from reportgen.render.formats.files import render
from reportgen.render.formats.terminal import terminal_summary
from reportgen.render.page_one.page import ROOMS, page_one
from reportgen.render.sections.stability.wording import more_data
from reportgen.result.digits import percent, with_span
from reportgen.result.stability import MoreData
from reportgen.result.verdicts import Check
from reportgen.verdict.bounds import clause
from tests.render.made_up import finding, interval, requirement, small
from tests.render.reading import page_of

TESTS = Path(__file__).parents[1]
CASES = TESTS / "cases" / "verdicts"


def audit(*table, **options):
    return reportgen.audit(*table, resamples=500, **options).result


def texts(result):
    """Returns page one as HTML, as Markdown and in the terminal, each as one line of text."""
    pages = page_of(result, summary=True).text, render(result, ".md").decode(), terminal_summary(result)
    return [" ".join(text.split()) for text in pages]


def check_of(result, code):
    return next(check for check in result.checks if check.code == code)


@pytest.mark.parametrize(
    ("rows", "factor", "headline", "size"),
    [
        (9000, 1.11, "Some questions are open.", "Whether that is enough to matter is not settled."),
        (100_000, 1.04, "Nothing serious was found.", "That is too small to matter."),
    ],
)
def test_a_proven_lean_of_the_probabilities_is_told_before_its_size(rows, factor, headline, size):
    rng = np.random.default_rng(0)
    risk = rng.beta(1, 3.5, rows)
    truth = rng.random(rows) < risk
    result = audit(truth=truth, score=risk / factor)
    ratio, page = result.calibration.overall, page_one(result)
    assert ratio.low > 1 and ratio.value == pytest.approx(truth.sum() / (risk / factor).sum())
    assert page.decision == headline
    assert "clearly too low" in page.calibration.text
    assert f"{with_span(ratio)} times as common as expected. {size}" in page.calibration.text


def test_a_small_proven_lean_of_numbers_is_not_answered_with_yes():
    rng = np.random.default_rng(0)
    guess = rng.normal(size=5000)
    page = page_one(audit(truth=guess + rng.normal(size=5000), pred=guess + 0.1))
    assert page.calibration.text.startswith("On average the predictions are clearly too high")
    assert "too small to matter" in page.calibration.text and page.decision != "No fault was found."


def test_a_perfect_score_leads_with_the_doubt():
    score = ",".join(f"prediction_{k}" for k in range(4))
    result = audit(CASES / "perfect_multiclass.csv", "target", score=score)
    assert page_one(result).decision == "Too good to take on trust."
    assert page_one(result).failures.text == "It misses no row of any class."
    assert "right on every row" in check_of(result, "miscalibrated").reason
    assert "same outcome" not in page_of(result).text


def test_a_model_that_was_never_set_against_a_guess_is_not_cleared():
    rng = np.random.default_rng(0)
    rate = np.exp(rng.normal(-2, 0.3, 3000))
    claims, backwards = rng.poisson(rate).astype(float), rate.mean() / rate / np.mean(1 / rate)
    page = page_one(audit(truth=claims, pred=backwards, task="regression", metric=mean_poisson_deviance))
    assert (
        page.decision == "Some questions are open." and "whether the model beats the baseline" in page.verdict
    )
    assert "reportgen.Metric" in page.quality.text


@pytest.mark.parametrize(
    ("status", "findings", "headline"),
    [
        ("passed", [], "No fault was found."),
        ("undecided", [], "Some questions are open."),
        ("fired", [finding("a", "note")], "Nothing serious was found."),
        ("fired", [finding("a", "warning", waived="known")], "Every serious finding was waived."),
    ],
)
def test_the_headline_follows_from_the_checks(status, findings, headline):
    checks = [Check(code="a", question="Is it sound?", status=status)]
    assert page_one(small(checks=checks, findings=findings)).decision == headline


def test_an_open_doubt_about_the_audit_gives_its_own_reason_in_every_format():
    check = Check(
        code="a",
        question="Is it sound?",
        status="undecided",
        reason="Folds share their rows.",
        doubts_audit=True,
    )
    for text in texts(small(checks=[check])):
        assert "Is it sound?" in text and check.reason in text and "too few" not in text.lower()


def test_a_large_slice_that_is_clearly_worse_is_not_put_down_to_few_rows():
    rng = np.random.default_rng(0)
    is_new = np.arange(12_000) < 4000
    # The new rows are hard, and the model also tells them apart a little less well than it claims.
    signal = rng.normal(size=12_000)
    stated, real = (expit(-4 + signal * np.where(is_new, spread, 2)) for spread in (0.3, 0.15))
    table = pd.DataFrame(
        {"y": rng.random(12_000) < real, "p": stated, "kind": np.where(is_new, "new", "old")}
    )
    result = audit(table, "y", score="p", by="kind", require="no warnings")
    assert "clearly worse where kind is “new”" in check_of(result, "weak-slice").reason
    for text in texts(result):
        assert "less well where kind is “new”" in text and "too few" not in text.lower()
    first_open = next(check for check in result.checks if check.status == "undecided")
    assert first_open.reason in result.requirements[0].explanation


def test_a_clear_gap_that_is_small_is_told_as_both():
    rng = np.random.default_rng(0)
    part, guess = np.repeat(["a", "b"], 10_000), rng.normal(0, 3, 20_000)
    truth = guess + rng.normal(0, np.where(part == "a", 1.08, 1))
    text = page_one(audit(truth=truth, pred=guess, by=pd.Series(part, name="part"))).failures.text
    assert text.startswith("Its RMSE is clearly worse where part is “a”") and "too small to matter" in text


def test_the_one_undefined_measure_of_a_group_is_named():
    table = CASES / "group_without_events.csv"
    text = page_one(audit(table, "y", pred="p", protected="g", favourable="unflagged")).failures.text
    assert text == "Where g is “B”, the recall gap is undefined: a group has no true case."


def test_with_weights_the_cells_of_a_slice_give_its_ratio():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"p": rng.beta(2, 5, 800), "part": rng.choice(["a", "b"], 800)})
    table["y"] = rng.random(800) < table.p
    table["w"] = np.where(table.y, 1, 1.5)
    result, rows = audit(table, "y", score="p", weight="w", by="part"), table[table.part == "a"]
    observed, expected = (np.average(rows[name], weights=rows.w) for name in ("y", "p"))
    assert f"{percent(observed)} {percent(expected)} {observed / expected:.2f}" in page_of(result).text


def test_a_result_of_the_first_format_knows_its_slices_and_rules_nothing_out():
    page = page_one(reportgen.load(TESTS / "fixtures" / "result-v1.json").result)
    assert page.failures.text.startswith("No group by “region”") and "not ruled out" in page.failures.text
    assert "It is stable" not in page.steadiness.text and "to matter" not in page.steadiness.text


@pytest.mark.parametrize(
    ("outcome", "low", "high", "share"),
    [
        ("helps", 1, 1, "more than 50%"),
        ("helps", 0.3, 1, "30% or more"),
        ("helps", 0.199, 0.201, "about 20%"),
        ("helps", 0.1, 0.3, "10% to 30%"),
        ("little", -0.1, 0, "next to nothing"),
        ("unclear", -0.1, 0.25, "up to 25%"),
    ],
)
def test_a_projected_gain_is_a_real_range(outcome, low, high, share):
    record = MoreData(model="m", metric="rmse", outcome=outcome, gain=interval(low, low, high))
    assert more_data(record).endswith(f"take {share} off its error.")


def test_a_reason_inside_a_sentence_keeps_the_capitals_of_a_name():
    assert clause("ROC AUC is undefined.") == "ROC AUC is undefined"
    assert clause("The slices follow the outcome.") == "the slices follow the outcome"


def test_junit_has_the_explanation_in_the_text_of_a_failure():
    failed = requirement("fail") | {"explanation": "It is 0.52 (0.50 to 0.54)."}
    failure = ElementTree.fromstring(render(small(requirements=[failed]), ".xml")).find(".//failure")
    assert failed["explanation"] in failure.text and failure.get("message") == failed["explanation"]


def test_a_model_that_never_finds_a_class_is_not_cleared():
    truth = np.repeat(["a", "b", "c"], 300)
    page = page_one(audit(truth=truth, pred=np.where(truth == "c", "b", truth)))
    assert page.decision == "It misses a whole class." and "none of the rows of “c”" in page.verdict


def test_a_loose_fit_quotes_no_error_that_the_rows_rule_out():
    rng = np.random.default_rng(0)
    doubt, truth = rng.uniform(0.01, 0.05, 200), np.arange(200) % 3
    said = np.where(np.arange(200) % 40 == 0, (truth + 1) % 3, truth)
    score = np.where(np.eye(3)[said], 1 - doubt[:, None], doubt[:, None] / 2)
    result = audit(truth=truth, score=score)
    # It is 97% sure and 97.5% right, so its probabilities cannot be a tenth off on average.
    assert result.calibration.largest_gap > 0.1
    assert check_of(result, "miscalibrated").reason.startswith("An average error of 3.0 percentage points")


def test_a_finding_without_room_on_the_page_still_answers_its_question():
    rng = np.random.default_rng(0)
    guess = rng.normal(size=500)
    result = audit(truth=guess + rng.normal(size=500), pred=guess + 1)
    page = page_one(result, replace(ROOMS[0], findings=0))
    assert page.calibration.text.startswith("The predictions run too high")


def test_slices_are_not_named_with_all_the_digits_of_a_float():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"p": rng.normal(size=1500), "dose": rng.integers(0, 4, 1500) / 3})
    table["y"] = table.p + rng.normal(0, np.where(table.dose > 0.5, 3, 1))
    result = audit(table, "y", pred="p", by="dose", search="dose")
    assert {one.slice.value for one in result.estimates if one.slice} == {"0", "0.3333", "0.6667", "1"}
    assert result.found_slices[0].conditions[0].value == "0.6667 and over"


def test_close_numbers_keep_the_figures_that_tell_them_apart():
    labels = ["0.123411111111", "0.123422222222", "12345.678901234", "1.10", "(missing)"]
    assert with_short_numbers(labels) == ("0.12341", "0.12342", "12346", "1.10", "(missing)")

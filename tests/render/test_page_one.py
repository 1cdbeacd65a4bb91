import pytest

from reportgen.render.formats.files import render
from reportgen.render.formats.terminal import terminal_summary
from reportgen.render.frame import requirements as requirements_section
from reportgen.render.page_one.page import page_one
from reportgen.render.page_one.scope import scope
from tests.render.made_up import finding, full, interval, requirement, small
from tests.render.reading import page_of


def told(result):
    return " ".join(page_one(result).sentences)


def test_the_questions_come_in_order():
    text = page_of(full(), summary=True).text
    questions = (
        "Can it be used?",
        "How good is it?",
        "What matters most?",
        "Are the probabilities right?",
        "Is it underfitted, or unstable?",
        "What should be done?",
    )
    places = [text.index(question) for question in questions]
    assert places == sorted(places)


def test_an_unreliable_interval_is_not_passed_off_as_sound():
    result = small(estimates=[interval(model="new", metric="roc_auc", n=9, unreliable="four clusters")])
    assert "0.81 to 0.93†" in (text := page_of(result, summary=True).text) and "may be too narrow" in text


def test_a_drop_and_a_lost_comparison_are_told_with_their_metric():
    assert "Its ROC_AUC is clearly worse than in the run of 2026-02-22" in told(full())
    assert "By ROC_AUC it does worse than “old words”" in told(full())


def test_no_finding_is_no_approval():
    page = page_one(small())
    assert page.tone == "open" and "for you to judge" in page.verdict
    assert "was not looked into" in page.failures.text


def test_scope_names_the_scored_rows_and_those_left_out():
    told = scope(full())
    assert "500 rows held out" in told and "training on 1,500 rows" in told and "7 rows were left out" in told


def test_a_recipe_without_scored_rows_shows_its_expected_score():
    refit = dict.fromkeys(("apparent", "oob_mean", "point632", "point632_plus"), 0.8)
    refit |= {
        "model": "new",
        "metric": "roc_auc",
        "oob_range": (0.6, 0.9),
        "expected": interval(0.77, 0.7, 0.84),
    }
    data = {"source": "a.csv", "truth": "y", "scored": "none", "rows_read": 260, "training_rows": 260}
    text = page_of(small(rows=0, estimates=[], refits=[refit], data=data)).text
    assert "0.77 0.70 to 0.84" in text and "samples of the 260 rows" in text and " 0 rows" not in text


@pytest.mark.parametrize(
    ("verdicts", "text"),
    [
        ([], None),
        (["pass"], "The requirement is met."),
        (["pass"] * 3, "All 3 requirements are met."),
        (["inconclusive"], "These data cannot settle the requirement."),
        (
            ["pass", "fail", "inconclusive"],
            "Of 3 requirements, 1 is not met and 1 cannot be settled by these data.",
        ),
    ],
)
def test_verdict_sentence(verdicts, text):
    assert requirements_section.conclusion(small(requirements=[requirement(v) for v in verdicts])) == text


def test_the_gravest_news_comes_first_and_the_rest_is_counted():
    findings = [finding("waived", "critical", waived="known"), *[finding("aside", "note")] * 5]
    requirements = [requirement("pass")] * 6 + [requirement("fail")]
    page = page_one(small(findings=[*findings, finding("grave", "critical")], requirements=requirements))
    assert page.findings[0].code == "grave" and page.requirements[0].verdict == "fail"
    assert len(page.findings + page.more_findings) == len(page.requirements) + page.more_requirements == 7


def test_notes_do_not_crowd_page_one():
    notes = [finding("a", "note"), finding("a", "note"), finding("b", "note", model="rival")]
    result = small(findings=notes)
    assert page_one(result).findings == result.findings[:1]
    assert "2 more findings are in the full report: a, b (rival)" in terminal_summary(result)
    assert "No check found a problem" not in page_of(small(findings=notes[2:]), summary=True).text


def test_the_summary_is_page_one_alone():
    page = page_of(full(), summary=True)
    assert [section["id"] for section in page.all("section")] == ["page-one"]
    assert not [
        word for word in ("bootstrap", "bca", "main score", "data allow") if word in page.text.lower()
    ]


def test_markdown_and_the_terminal_say_what_page_one_says():
    for text in (render(full(), ".md").decode(), terminal_summary(full())):
        flowed = " ".join(text.split())
        assert all(
            sentence in flowed
            for sentence in (*page_one(full()).calibration.sentences, *page_one(full()).actions)
        )
        assert "verdict: fail" in flowed.lower() and "weak-slice" in flowed and "0.81 to 0.93" in flowed


def test_retraining_is_told_as_a_move_around_the_score():
    refit = full().refits[0].model_copy(update={"model": "new", "moves": 0.02})
    assert "by no more than 0.020 either way" in told(small(refits=[refit]))


def test_markdown_keeps_a_doubt_apart_from_its_range():
    result = small(estimates=[interval(model="new", metric="roc_auc", n=9, unreliable="four clusters")])
    assert "0.81 to 0.93 (may be too narrow) |" in render(result, ".md").decode()


def test_a_pass_owns_up_to_the_warnings_that_stand():
    def verdict(*findings):
        return page_one(small(verdict="pass", requirements=[requirement("pass")], findings=findings)).verdict

    assert verdict(finding("a", "warning")) == "The requirement is met. Even so, 1 finding needs attention."
    harmless = finding("a", "note"), finding("b", "warning", waived="known"), finding("c", model="rival")
    assert verdict(*harmless) == "The requirement is met."

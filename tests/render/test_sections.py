import re

import pytest
from pydantic import ValidationError

from reportgen.render.contents import sections_of
from reportgen.render.formats.files import render
from reportgen.render.formats.terminal import terminal_summary
from reportgen.render.sections import calibration, slices
from reportgen.render.shared import heat_maps
from reportgen.result.audit import Result
from reportgen.result.error_overlap import OverlapMatrix
from reportgen.result.performance import Confusion
from reportgen.result.voice import in_voice_of
from tests.render.made_up import finding, full, interval, small
from tests.render.reading import Page, page_of


def test_only_the_sections_that_apply_are_present():
    names = [section.name for section in sections_of(small())]
    assert names == [
        "performance",
        "limits",
        "data",
        "performance_details",
        "methods",
        "reproducibility",
    ]


def test_every_section_opens_with_its_conclusion_and_is_in_the_contents(full_html):
    with in_voice_of(full()):
        page, sections = Page(full_html), sections_of(full())
    assert {section.is_appendix for section in sections} == {False, True}
    assert [tag["id"] for tag in page.all("section")] == ["page-one", *(section.name for section in sections)]
    assert all(f"{section.title} {section.conclusion}" in page.text for section in sections)
    assert [link["href"] for link in page.all("a")] == [f"#{section.name}" for section in sections]


@pytest.mark.parametrize(
    "text",
    [
        "This warning was waived because: words",
        "Is it calibrated? Words. miscalibrated Could not run",
        "Unreliable: a few rows carry it (slope)",
        "Not given: the fit does not converge (intercept)",
        "A typical row moves the ROC_AUC by 0.00030",
        "row 41 (+0.010)",
        "90 made of 100 asked for. 2 failed",
        "fail together 6.3 times as often",
        "Sampling error only.",
        "ROC_AUC less that of old words BCa",
        "allow for 10 comparisons. Interval method: BCa.",
    ],
)
def test_what_a_reviewer_must_see_is_there(full_html, text):
    assert text in Page(full_html).text


def test_the_json_rebuilds_the_same_report(full_html):
    assert render(Result.model_validate_json(render(full(), ".json")), ".html").decode() == full_html


def test_a_rivals_row_names_the_winner_and_does_not_say_worse(full_html):
    assert "old words 0.88 (0.81 to 0.93) −0.10 (−0.15 to −0.05) old words" in Page(full_html).text


def test_a_clear_gap_that_is_no_finding_says_so():
    passed = [{"code": "weak-slice", "question": "?", "status": "passed"}]
    assert "not clearly large enough" in slices.conclusion(Result(**{**dict(full()), "checks": passed}))
    assert "not clearly large enough" not in slices.conclusion(full())


def test_miscalibration_that_ece_cannot_see_is_told_by_its_finding():
    result = Result(**{**dict(full()), "findings": [finding("miscalibrated")]})
    assert calibration.conclusion(result).endswith(result.findings[0].message)


def test_a_finding_about_another_model_names_it():
    result = small(findings=[finding(message="The model is unsteady.", model="old")])
    for text in (page_of(result, summary=True).text, terminal_summary(result)):
        assert "About “old”: the model is unsteady." in text
        assert "For “old” only, not for the model under review:" in text


def test_more_effective_than_distinct_members_are_explained_and_not_called_their_worth():
    fields = {"distinct_members": 2, "effective_members": 2.9}
    overlaps = [full().error_overlap[0].model_copy(update=fields)]
    text = page_of(full().model_copy(update={"error_overlap": overlaps})).text
    assert "Only 2 of them are distinct" in text and "offset each other" in text
    assert "equivalent to about 2.9" not in text


def test_a_map_of_correlations_has_no_empty_row():
    heat = heat_maps.of_correlations(OverlapMatrix(labels=list("abc"), values=[[0.5] * 3] * 3))
    assert [(name, len(cells)) for name, cells in heat.rows] == [("b", 1), ("c", 2)]


@pytest.mark.parametrize(("needed", "is_shown"), [(9_000, True), (74_000_000, False)])
def test_a_hopeless_number_of_rows_is_not_offered(needed, is_shown):
    fields = {"outcome": "indistinguishable", "largest_possible": 0.01, "rows_to_settle": needed}
    comparisons = [comparison.model_copy(update=fields) for comparison in full().comparisons]
    text = page_of(full().model_copy(update={"comparisons": comparisons})).text
    assert "could still differ" in text and (f"{needed:,} rows" in text) == is_shown


def test_ninety_models_are_all_listed_best_first():
    names, metrics = [f"m{number}x" for number in range(90)], ("roc_auc", "brier")
    gap = interval(-0.1, -0.15, -0.05, outcome="worse", model="m0x")
    result = small(
        "m0x",
        models=[{"name": name, "kind": "predictions", "description": "a column"} for name in names],
        estimates=[
            interval(0.81 + place / 1000, model=name, metric=metric, n=500)
            for place, name in enumerate(names)
            for metric in metrics
        ],
        comparisons=[{**gap, "against": name, "metric": metric} for name in names[1:] for metric in metrics],
    )
    text = page_of(result).text
    assert re.findall(r"(m\d+x) 0\.\d\d \(", text) == [names[0], *reversed(names[1:])]
    assert "does worse than all 89 other models" in text and "m7x 0.82↑" in text


def test_a_large_confusion_matrix_has_numbered_columns_and_percentages():
    labels = [f"class {letter}" for letter in "abcdefghijklmnopqrst"]
    counts = [[98_000 if i == j else 100 for j in range(20)] for i in range(20)]
    heat = heat_maps.of_confusion(Confusion(labels=labels, counts=counts))
    assert heat.in_percent and heat.columns[-1] == "20"
    assert heat.rows[0][0] == "1. class a" and heat.rows[0][1][:2] == [("98", 5), ("<1", 1)]


# What a result is never without, and lists that must be as long as each other.
FIXED = ("metrics", "provenance", "x", "y", "edges", "counts", "labels", "values")


def hollowed(node):
    """Copies of a JSON value with one thing made null, empty or zero; of a list, only the first item."""
    if isinstance(node, dict):
        for key, value in node.items():
            if key not in FIXED:
                yield from ({**node, key: changed} for changed in hollowed(value))
    elif isinstance(node, list) and node:
        yield []
        if isinstance(node[0], dict):
            yield from ([changed, *node[1:]] for changed in hollowed(node[0]))
    elif isinstance(node, int | float) and node:
        yield 0
    if node is not None:
        yield None


@pytest.mark.slow
def test_whatever_may_be_missing_can_be():
    rendered = 0
    for fields in hollowed(full().model_dump(mode="json")):
        try:
            result = Result.model_validate(fields)
        except ValidationError:
            continue
        html = render(result, ".html").decode()
        assert not re.search(r"\b(None|nan|False)\b", re.sub(r'src="[^"]*"', "", html))
        rendered += 1
    assert rendered > 200


def test_a_partial_list_of_rows_does_not_pass_for_the_whole():
    miss = {"model": "new", "count": 21, "rows": [3, 8], "share_of_log_loss": 0.9}
    assert "21 rows (rows 3, 8 and 19 more)" in page_of(small(certain_misses=[miss])).text


def test_refits_won_say_how_ties_count(full_html):
    assert "a tied refit counts as half won" in Page(full_html).text


@pytest.mark.parametrize(("name", "is_half"), [("north", True), ("a branch with a very long name", False)])
def test_a_lone_panel_takes_the_whole_width_for_long_slice_names(name, is_half):
    where = {"column": "branch", "value": name}
    sliced = [interval(model="new", metric=metric, n=50, slice=where) for metric in ("roc_auc", "recall")]
    tables = page_of(small(estimates=[*small().estimates, *sliced])).all("table")
    assert ["half" in table["class"] for table in tables if "panels" in table["class"]] == [is_half]

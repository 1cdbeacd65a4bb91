"""The reviewer's own words: where they stand, that they are inert, and that they change nothing else."""

from pathlib import Path

import pytest
from lxml import html

import reportgen
from reportgen.render.formats.files import render
from reportgen.result.provenance import Comment
from tests.render.made_up import small
from tests.support.commands import predictions

AUDIT = (
    "audit",
    "data.csv",
    "--truth",
    "outcome",
    "--score",
    "risk",
    "--resamples",
    "50",
    "--metric",
    "recall",
)
LIVE = """<script>alert(1)</script> <img src="chart.png"> {{ 7 * 7 }}

![the chart](chart.png) [the policy](policy.pdf "a title") <file:///notes.txt> [![in](a.png)](b.html)

[1]: minutes.pdf

```"><iframe>
</code><style>
```
"""


def commented(**texts):
    return small(comments=[Comment(section=section, text=text) for section, text in texts.items()])


def boxes(result, **options):
    """Each comment's text, by the section in which it stands."""
    page = html.fromstring(render(result, ".html", **options).decode())
    found = {}
    for box in page.find_class("comment"):
        section = next(box.iterancestors("section")).get("id")
        found[section] = found.get(section, "") + box.text_content()
    return found


def test_render_adds_comments_and_changes_nothing_else(command, stored, report):
    comments = ("--comment", "conclusion=opinion.md", "--comment", "All checks = opinion.md")
    assert command("render", "result.json", *comments, "--out", "reviewed.json").status == 0
    reviewed = reportgen.load("reviewed.json").result
    assert [comment.section for comment in reviewed.comments] == ["conclusion", "checks"]
    assert reviewed.verdict == "fail" and reviewed.model_copy(update={"comments": []}) == report.result


def test_a_comment_replaces_that_of_its_section_and_an_empty_one_removes_it(stored, report):
    Path("second.md").write_text("第二", encoding="utf-16")
    Path("empty.md").write_text("\n")
    report.save("first.json", comment=dict.fromkeys(("conclusion", "limits", "slices"), Path("opinion.md")))
    reportgen.load("first.json").save("second.json", comment=["limits=second.md", "slices=empty.md"])
    texts = {one.section: one.text for one in reportgen.load("second.json").comments}
    assert texts == {"conclusion": Path("opinion.md").read_text().strip(), "limits": "第二"}
    assert report.comments == []


def test_each_stands_in_its_section_as_the_reviewers_and_none_is_lost():
    found = boxes(commented(conclusion="Fit.", limits="Narrow.", grades="No grades?"))
    assert found.keys() == {"page-one", "limits", "review"}
    assert "Reviewer's conclusion" in found["page-one"] and "Fit." in found["page-one"]
    assert "Reviewer's comment" in found["limits"] and "Narrow." in found["limits"]
    assert "“grades”" in found["review"] and "No grades?" in found["review"]


@pytest.mark.parametrize("gap", ["\n\n", " ", "\n- "])
def test_a_long_conclusion_opens_on_page_one_and_is_given_whole(gap):
    result = commented(conclusion=gap.join(f"This is point {n} of the opinion." for n in range(60)))
    found = boxes(result)
    assert "point 0" in found["page-one"] and "point 59" not in found["page-one"]
    assert "Review and sign-off" in found["page-one"] and "point 59" in found["review"]
    assert "point 59" in boxes(result, summary=True)["page-one"]


def test_nothing_in_a_comment_is_live():
    result = commented(conclusion=LIVE)
    (box,) = html.fromstring(render(result, ".html", summary=True).decode()).find_class("comment")
    assert {element.tag for element in box.iter()} == {"div", "p", "strong", "pre", "code"}
    assert not box.xpath(".//@src | .//@href | .//@style")
    for words in (
        "<script>",
        "{{ 7 * 7 }}",
        "the chart (chart.png)",
        "the policy (policy.pdf)",
        "minutes.pdf",
    ):
        assert words in box.text_content()
    summary = render(result, ".md").decode()
    assert "the policy (policy.pdf)" in summary and "](" not in summary and "<script>" not in summary


@pytest.mark.parametrize(
    ("comment", "message"),
    [
        ("calibraton=opinion.md", "Did you mean 'calibration'? The sections are conclusion, requirements,"),
        ("opinion.md", "cannot be 'opinion.md': name a section and a Markdown file"),
        ("conclusion=Looks good to me", "Write your words in a Markdown file"),
        ("conclusion=latin.md", "not UTF-8"),
        ("conclusion=long.md", "over 200 kB"),
        ("conclusion=out.md", "it is one of the inputs"),
    ],
)
def test_a_mistake_is_refused_before_the_audit(command, stored, no_audit, comment, message):
    Path("latin.md").write_bytes("déjà".encode("latin-1"))
    Path("long.md").write_text("word " * 50_000)
    Path("out.md").write_text("Mine.")
    for start in (AUDIT, ("render", "result.json")):
        done = command(*start, "--comment", comment, "--out", "out.md")
        assert done.status == 2 and message in done.err
    assert Path("out.md").read_text() == "Mine."


def test_a_settings_file_names_comments_from_its_folder_and_verify_sets_them_apart(command):
    Path("review").mkdir()
    Path("review/opinion.md").write_text("Approved.")
    settings = 'data = "../data.csv"\ntruth = "outcome"\nscore = "risk"\nresamples = 50\n'
    Path("review/audit.toml").write_text(settings + 'out = "r.json"\n[comment]\nconclusion = "opinion.md"\n')
    assert command("run", "review/audit.toml").status == 0
    assert reportgen.load("review/r.json").comments[0].text == "Approved."
    assert "opinion.md" not in Path("review/r.json").read_text()
    Path("review/opinion.md").unlink()
    for data in ("data.csv", "review/audit.toml"):
        done = command("verify", "review/r.json", data)
        assert done.status == 0 and "comments (conclusion) are not verified" in done.out


def test_with_each_the_latest_period_takes_the_comment_and_none_is_audited_again(stored):
    log = predictions(rows=80).assign(day=["2026-01-05", "2026-02-05"] * 40)
    options = {"time": "day", "each": "month", "history": "runs", "resamples": 50, "metric": "recall"}
    reportgen.audit(log, "outcome", score="risk", **options)
    runs = sorted(Path("runs").glob("*.json"))
    latest = reportgen.audit(
        log, "outcome", score="risk", comment="conclusion=opinion.md", out="{period}.json", **options
    )
    assert latest.comments and reportgen.load("2026-02.json").comments
    assert not reportgen.load("2026-01.json").comments and sorted(Path("runs").glob("*.json")) == runs


@pytest.mark.slow
def test_a_pdf_that_was_commented_on_later_is_verified(command, stored):
    command(*AUDIT, "--out", "audit.json")
    command("render", "audit.json", "--comment", "conclusion=opinion.md", "--out", "audit.pdf")
    done = command("verify", "audit.pdf", "data.csv")
    assert done.status == 0 and "Its pages have the words" in done.out and "not verified" in done.out


def test_a_link_to_a_file_becomes_its_words_like_any_other():
    page = html.fromstring(render(commented(conclusion="[The policy](file:///policy.pdf)"), ".html"))
    (box,) = page.find_class("comment")
    assert "The policy (file:///policy.pdf)" in box.text_content() and not box.findall(".//a")

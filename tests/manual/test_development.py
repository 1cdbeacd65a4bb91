"""The page for developers names files that exist, and its example of a new analysis works as it stands."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.render.reading import Page
from tests.support.commands import ROOT
from tests.tables.printed import tables_in

PAGE = (ROOT / "docs/development.md").read_text(encoding="utf-8")
FILES = dict(re.findall(r"^### [^\n]*`(\S+)`\n.*?^```\w+\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE))
"""The code under each heading that names a file."""
LIST_OF_TOPICS = "reportgen/result/topics.py"

PROGRAM = """
from tests.negatives import expected_tables, test_negatives
from tests.negatives.planted_faults import FAULTS

test_negatives.test_the_share_honours_the_weights()
report = FAULTS["negative-predictions"]()
report.save("audit.html", "audit.json", "page-one.md")
report.figure("negatives").savefig("chart.svg")
report.to_frame("negatives").to_json("table.json", orient="records")
"""


def with_added_lines(source, diff):
    """Returns the source with each line that the diff adds, after the line that precedes it there."""
    lines, changes = source.splitlines(keepends=True), diff.splitlines(keepends=True)
    for place, change in enumerate(changes):
        if change.startswith("+"):
            lines.insert(lines.index(changes[place - 1][1:]) + 1, change[1:])
    return "".join(lines)


def add_the_example(folder):
    """Writes the page's files into a copy of the repository."""
    for name, code in FILES.items():
        file = folder / name
        file.parent.mkdir(exist_ok=True)
        source = with_added_lines(file.read_text(encoding="utf-8"), code) if name == LIST_OF_TOPICS else code
        file.write_text(source, encoding="utf-8")


def test_the_example_takes_its_own_files_and_two_lines():
    assert [name for name in FILES if "negatives" not in name or (ROOT / name).exists()] == [LIST_OF_TOPICS]
    assert re.findall(r"^[-+]", FILES[LIST_OF_TOPICS], re.MULTILINE) == ["+", "+"]


@pytest.mark.slow
def test_the_example_adds_a_record_a_finding_a_chart_a_table_a_sentence_and_a_section(tmp_path):
    for name in ("reportgen", "templates", "tests/tables"):
        shutil.copytree(ROOT / name, tmp_path / name)
    shutil.copy(ROOT / "tests/__init__.py", tmp_path / "tests")
    add_the_example(tmp_path)
    (tmp_path / "templates").rename(tmp_path / "reportgen/templates")  # where the wheel puts them
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    subprocess.run([sys.executable, "-c", PROGRAM], cwd=tmp_path, env=environment, check=True)

    def read(name):
        return (tmp_path / name).read_text(encoding="utf-8")

    result, html = json.loads(read("audit.json")), read("audit.html")
    share = result["negatives"]["share"]
    assert share["low"] < share["value"] == pytest.approx(1 / 6) and share["high"] > 1 / 6
    assert ("negative-predictions", "warning") in [(f["code"], f["severity"]) for f in result["findings"]]

    sentence = "No true value is below zero, but 16.7% ("
    assert sentence in read("page-one.md") and "Over 2% of the predictions are negative." in read(
        "page-one.md"
    )
    section = re.search(r'(?s)<section[^>]* id="negatives".*?</section>', html)[0]
    assert "Negative predictions" in Page(section).text and sentence in Page(section).text
    assert 'alt="Histogram of the predictions, with a line at zero."' in section and "<svg" in read(
        "chart.svg"
    )
    (table,) = tables_in(section)
    assert table.names == "negatives" and table.rows[0][1].startswith("16.7% (")
    assert json.loads(read("table.json"))[0]["share_value"] == pytest.approx(1 / 6)


@pytest.mark.parametrize("page", ["docs/development.md", "CONTRIBUTING.md"])
def test_every_path_that_a_page_for_developers_names_exists(page):
    prose = re.sub(r"(?ms)^```.*?^```", "", (ROOT / page).read_text(encoding="utf-8"))
    words = {word for code in re.findall(r"`([^`]+)`", prose) for word in code.split()}
    paths = {word for word in words if re.fullmatch(r"[a-z.][\w./-]*(/[\w.-]*|\.(py|md|po|yml))", word)}
    made_by_a_command = {"site/", "htmlcov/"}
    folders = [ROOT, ROOT / "reportgen", ROOT / "docs"]
    missing = [
        path
        for path in paths - FILES.keys() - made_by_a_command
        if not any(list(folder.glob(re.sub("TOPIC|CODE", "*", path))) for folder in folders)
    ]
    assert len(paths) > 3 and missing == []

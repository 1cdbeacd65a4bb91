"""Every table of the HTML holds the result's figures, and can be had as data."""

from collections import defaultdict

import pytest

from reportgen.render.contents import TABLES
from reportgen.render.formats.files import render
from reportgen.render.formats.templating import BUILT_IN
from tests.render.made_up import full
from tests.tables.expected import EXPECTED, Derived
from tests.tables.printed import figures_of, shows, tables_in


def printed_rows(result, templates=None):
    """Return the rows of the report's tables, by section and name."""
    rows = defaultdict(list)
    for table in tables_in(render(result, ".html", templates=templates).decode()):
        rows[table.section, table.names] += table.rows
    return rows


def paired(rows, expected):
    """Yield each printed cell with what it should show."""
    if isinstance(expected, dict):
        for heading, cells in expected.items():
            row = next((row for row in rows if row[0].startswith(heading)), [heading, "(no such row)"])
            yield from zip(row[1:], cells if isinstance(cells, list) else [cells], strict=False)
        return
    expected = list(expected)
    yield str(len(rows)), Derived(len(expected))
    for row, cells in zip(rows, expected, strict=False):
        yield from zip(row[: len(cells)], cells, strict=True)


def wrong_cells(result, key, rows):
    return [(cell, right) for cell, right in paired(rows, EXPECTED[key](result)) if not shows(cell, right)]


@pytest.fixture(scope="module")
def printed(reports):
    """For each section and name, every report that has such tables, with their rows."""
    found = defaultdict(list)
    for report in reports.values():
        for key, rows in printed_rows(report.result).items():
            found[key].append((report, rows))
    return found


def test_every_table_is_named_and_read_back(printed):
    assert set(printed) == set(EXPECTED)
    for _section, names in [*printed, *printed_rows(full())]:
        assert names and set(names.split()) <= set(TABLES)


@pytest.mark.parametrize("key", EXPECTED, ids=" ".join)
def test_the_cells_are_the_results(printed, key):
    for report, rows in printed[key]:
        assert not wrong_cells(report.result, key, rows)


@pytest.mark.parametrize("key", EXPECTED, ids=" ".join)
def test_the_frames_hold_each_printed_figure_unrounded(printed, key):
    for report, rows in printed[key]:
        assert set(key[1].split()) & set(report.tables)
        frames = [report.to_frame(name).select_dtypes("number") for name in key[1].split()]
        held = {figure for frame in frames for figure in frame.to_numpy().ravel()}
        cells = [right for _cell, right in paired(rows, EXPECTED[key](report.result))]
        assert {x for cell in cells for x in figures_of(cell) if not isinstance(x, Derived)} <= held


@pytest.mark.parametrize(
    ("template", "right", "wrong"),
    [
        ("sections/fairness.html", "marks.share(disparity.rate)", "marks.share(disparity.reference_rate)"),
        (
            "sections/fairness.html",
            "marks.percentage(disparity.rate)",
            "marks.percentage(disparity.reference_rate)",
        ),
        ("sections/thresholds_details.html", "marks.share(row.recall)", "marks.share(row.precision)"),
        ("sections/changes.html", "change.before | number", "change.now | number"),
        ("sections/calibration.html", "marks.both(record.slope)", "marks.both(record.intercept)"),
        ("forests.html", 'difference.outcome == "better" else', 'difference.outcome == "worse" else'),
    ],
)
def test_a_planted_fault_is_seen(reports, tmp_path, template, right, wrong):
    source = (BUILT_IN / template).read_text(encoding="utf-8")
    assert right in source
    (tmp_path / "sections").mkdir()
    (tmp_path / template).write_text(source.replace(right, wrong), encoding="utf-8")
    result = reports["monitored"].result
    assert any(wrong_cells(result, key, rows) for key, rows in printed_rows(result, tmp_path).items())

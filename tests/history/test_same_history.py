"""A mistyped period, a rival or a condition does not switch off the comparison with earlier runs."""

import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import reportgen
from tests.history.test_unchecked import NO_DROP, loans, run, verdicts

pytestmark = pytest.mark.usefixtures("folder")
GATES = [NO_DROP, "no population-shift", "no stale-data", "no warnings"]


def test_a_period_before_all_stored_ones_is_not_the_first_run():
    for month in (1, 2):
        run(loans(month), history="runs", period=f"2026-0{month}")
    for _attempt in range(2):  # a retry finds its own period stored, and must not pass either
        mistyped = run(loans(3), history="runs", period="2025-03", require=GATES)
        assert verdicts(mistyped) == ["inconclusive"] * 4
        assert "2 periods after 2025-03 and none before" in mistyped.requirements[0].explanation


def test_the_period_that_began_the_history_can_be_restated():
    for month in (1, 2):
        run(loans(month), history="runs", period=f"2026-0{month}")
    assert run(loans(1), history="runs", period="2026-1", require=NO_DROP).verdict == "pass"


@pytest.mark.parametrize("period", ["4", "week 9", "2026", "2026-Q2", "2026-W14", "2026-04-01", "202604"])
def test_a_period_of_another_form_is_refused(period):
    run(loans(1, rows=300), history="runs", period="2026-03")
    with pytest.raises(reportgen.InputError, match="such as 2026-03"):
        run(loans(2, rows=300), history="runs", period=period)


@pytest.mark.parametrize("added", [{"score": ["p", "old"]}, {"time": "income"}])
def test_a_rival_or_a_time_does_not_hide_stale_data(added):
    table = loans(1).assign(old=loans(1, noise=1).p)
    run(table, history="runs")
    assert run(table.iloc[::-1], history="runs", require="no stale-data", **added).verdict == "fail"
    fresh = loans(2).assign(old=table.old)
    assert run(fresh, history="runs", require="no stale-data", **added).verdict == "pass"


@pytest.mark.parametrize("reference_columns", [{"month": 1}, {}])
def test_a_condition_that_only_picks_todays_rows_lets_a_recipe_use_its_reference(reference_columns):
    march, reference = loans(1, rows=600).assign(month=3), loans(2, rows=600).assign(**reference_columns)
    upside_down = loans(3, rows=2000).assign(month=2, y=lambda table: 1 - table.y)
    options = {"estimator": LogisticRegression(), "features": "p", "refits": 2, "reference": reference}
    chosen = run(pd.concat([march, upside_down], ignore_index=True), where="month=3", **options)
    alone = run(march, **options)
    before = [report.result.since_reference.changes[0].before for report in (chosen, alone)]
    assert before[0] == pytest.approx(before[1])
    assert before[0] > 0.7

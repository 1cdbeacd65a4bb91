"""The table of cases by the --by columns."""

import pandas as pd

from tests.follow_up.patients import audit, patients


def test_each_value_and_the_gaps_are_counted_and_a_few_rows_keep_their_outcomes():
    table = patients(300).assign(arm=["a", "b", None] * 100)
    table.loc[:3, "site"] = None
    counts = audit(table, by=["site", "arm"], metric="brier").to_frame("case_counts")
    counts = counts.set_index(["column", "value"])
    early = table["years"] < 5
    outcomes = pd.DataFrame(
        {"n": 1, "events": early & (table["status"] == 1), "censored": early & (table["status"] == 0)}
    )
    for column in ("site", "arm"):
        for value, expected in outcomes.groupby(table[column].fillna("(missing)")).sum().iterrows():
            if expected["n"] >= 10:
                assert counts.loc[column, value].tolist() == expected.tolist()
    assert counts.loc["site", "(missing)"]["n"] == 4
    assert counts.loc["site", "(missing)"][["events", "censored"]].isna().all()

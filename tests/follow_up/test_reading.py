"""Follow-up as people give it, and what is refused."""

import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from reportgen.errors import InputError
from tests.follow_up.patients import audit, patients

TABLE = patients(300, competing=0.08)
TWO_LABELS = TABLE.assign(status=1 * (TABLE["status"] == 1))


def with_years(years):
    return TWO_LABELS.assign(years=years)


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (with_years(TABLE["years"].mask(TABLE.index == 4, -2)), {}, "row 5: .*-2.* is a negative time"),
        (with_years(TABLE["years"].mask(TABLE.index == 4)), {}, "Every row needs its follow-up"),
        (with_years(pd.Timestamp("2020-01-01")), {}, "as a number in the unit"),
        (with_years(pd.to_timedelta(TABLE["years"], unit="D")), {}, "as a number in the unit"),
        (TWO_LABELS, {"horizon": 1826}, "beyond all follow-up.* in the unit of that column"),
        (with_years(365 * TABLE["years"]), {}, "events come by horizon=5.* in the unit of that column"),
        (TWO_LABELS, {"horizon": None}, "needs horizon"),
        (TWO_LABELS, {"horizon": -1}, "horizon"),
        (TWO_LABELS, {"follow_up": None}, "needs follow_up"),
        (TWO_LABELS, {"follow_up": "risk"}, "one role"),
        (TWO_LABELS, {"task": "regression"}, "binary task"),
        (TWO_LABELS, {"estimator": LogisticRegression()}, "censored row had no event"),
        (TWO_LABELS, {"follow_up": None, "horizon": None, "metric": "c_index"}, "each row was followed"),
        (TABLE, {}, "rules the event out with competing"),
        (TABLE, {"competing": 2, "positive": 2}, "both positive.* and competing"),
    ],
)
def test_mistakes_are_named(table, options, message):
    with pytest.raises(InputError, match=message):
        audit(table, **options)


def test_words_and_several_competing_events_read_as_codes_do():
    words = TABLE["status"].map({0: "alive", 1: "relapse", 2: "died"})
    words = words.mask((words == "died") & (TABLE.index % 2 == 0), "transplant")
    in_words = audit(
        TABLE.assign(status=words), positive="relapse", competing=["died", "transplant"], metric="brier"
    )
    assert in_words.data.classes[0].label == "alive / died / transplant"
    assert in_words.follow_up == audit(TABLE, competing=2, metric="brier").follow_up


def test_every_row_may_end_in_the_event_or_a_competing_one():
    table = TABLE.query("status > 0")
    overall = audit(table, competing=2, metric="brier").follow_up.overall
    assert overall.observed.value == pytest.approx(((table["status"] == 1) & (table["years"] <= 5)).mean())


def test_a_competing_label_that_no_row_has_is_named():
    assert [unused.option for unused in audit(TWO_LABELS, competing=9, metric="brier").unused_options] == [
        "competing"
    ]

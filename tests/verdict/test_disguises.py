"""The same fault in another form earns no pass either."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import recall_score, roc_curve

from reportgen import InputError, audit
from tests.support.audits import calibrated, finding


@pytest.fixture
def table():
    truth, score = calibrated(2000)
    return pd.DataFrame({"y": truth, "p": score, "label": 1 * (score >= 0.9)})


def test_a_models_own_labels_are_no_rival(table):
    for given in ({"score": "p", "pred": "label"}, {"score": table.p, "pred": table.label}):
        report = audit(table, "y", **given)
        assert len(report.models) == 1
        assert report.estimate("recall").value == pytest.approx(recall_score(table.y, table.label))


def test_labels_that_are_named_are_a_rival_and_others_must_go_with_the_score(table):
    assert len(audit(table, "y", score="p", pred="rule=label").models) == 2
    with pytest.raises(InputError, match="two models, name them"):
        audit(table.assign(label=table.index % 2), "y", score="p", pred="label")


def test_the_same_rows_in_another_order_clear_no_drop(table, tmp_path):
    worse = table.assign(p=np.where(table.index % 2, table.p, np.roll(table.p, 2)))
    runs = (table, worse, worse.sample(frac=1, random_state=0))
    *_, last = (audit(rows, "y", score="p", history=tmp_path, require="no performance-drop") for rows in runs)
    assert last.verdict == "fail" and finding(last, "stale-data").severity == "warning"


@pytest.mark.parametrize("headline", ["brier", "log_loss", "recall"])
def test_a_perfect_ranking_is_seen_under_any_headline(table, headline):
    table["p"] = 0.35 + 0.2 * table.y + table.p / 10
    assert audit(table, "y", score="p", metric=headline, require="roc_auc>=0.9").verdict == "inconclusive"


def test_a_fraction_with_a_percent_sign_is_refused(table):
    with pytest.raises(InputError, match=r"Did you mean 0\.8"):
        audit(table, "y", score="p", require="accuracy>=0.8%")


def test_a_period_without_any_truth_is_not_passed_over(table):
    table["day"] = np.where(table.index < 200, "2024-03-05", "2024-02-05")
    table["y"] = table.y.mask(table.index < 200)
    report = audit(table, "y", score="p", by="day", require="accuracy>=0.3 in every slice")
    assert report.verdict == "inconclusive"


def test_a_tuned_threshold_applied_strictly_is_seen(table):
    table = table[:200]
    alarms, found, cuts = roc_curve(table.y, table.p)
    labels = 1 * (table.p > cuts[np.argmax(found - alarms)])
    assert audit(truth=table.y, score=table.p, pred=labels).tuned_threshold
